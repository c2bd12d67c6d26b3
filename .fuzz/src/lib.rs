//! The modules of wave that read untrusted bytes. They are private there, so they are built here.

#![allow(dead_code, unused_imports, reason = "the targets use only a part of each module")]

#[path = "../../src/images/mod.rs"]
pub mod images;
#[path = "../../src/records/mod.rs"]
pub mod records;
#[path = "../../src/sync.rs"]
mod sync;

/// Gives a PNG's chunks their right checksums, which no mutation would get past.
pub fn with_true_checksums(bytes: &[u8]) -> Vec<u8> {
    let mut file = bytes.to_vec();
    let mut at = if file.starts_with(b"\x89PNG") { 8 } else { file.len() };
    while let Some(&length) = file.get(at..).and_then(<[u8]>::first_chunk) {
        let end = at + 8 + u32::from_be_bytes(length) as usize;
        if end + 4 > file.len() {
            break;
        }
        let checksum = crc32fast::hash(&file[at + 4..end]);
        file[end..end + 4].copy_from_slice(&checksum.to_be_bytes());
        at = end + 4;
    }
    file
}
