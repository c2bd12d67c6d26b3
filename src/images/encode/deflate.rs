use crate::images::fault::Fault;
use zlib_rs::{Deflate, DeflateConfig, DeflateFlush, Strategy};
pub fn general(bytes: &[u8], level: i32, strategy: Strategy) -> Result<Vec<u8>, Fault> {
    let config = DeflateConfig { level, strategy, window_bits: -15, ..DeflateConfig::default() };
    let mut deflate = Deflate::new_with_config(config);
    let mut packed = vec![0; zlib_rs::compress_bound(bytes.len()) + 16];
    deflate
        .compress(bytes, &mut packed, DeflateFlush::SyncFlush)
        .map_err(|e| Fault::damaged(e.as_str()))?;
    Ok(packed[..deflate.total_out() as usize].to_vec())
}
