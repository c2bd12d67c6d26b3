//! Reading a client's body, within a limit.

use std::io::Read;
use std::time::Duration;

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use hyper::header::CONTENT_ENCODING;
use hyper::{HeaderMap, StatusCode};
use tokio::time::timeout;

use super::refusal::Refusal;
use crate::filters::in_background;

const READ_LIMIT: Duration = Duration::from_secs(300);
const DISCARD_LIMIT: Duration = Duration::from_secs(5);

pub async fn read(body: &mut Incoming, limit: usize) -> Result<Bytes, Refusal> {
    let declared = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
    if declared > limit {
        return Err(too_large(limit));
    }
    let mut bytes = Vec::with_capacity(declared);
    let all = async {
        while let Some(frame) = body.frame().await {
            let frame = frame.map_err(|_| Refusal::bad_request("the body is cut short"))?;
            let data = frame.into_data().unwrap_or_default();
            if bytes.len() + data.len() > limit {
                return Err(too_large(limit));
            }
            bytes.extend_from_slice(&data);
        }
        Ok(())
    };
    let late = |_| Refusal::new(StatusCode::REQUEST_TIMEOUT, "the body took too long to arrive");
    timeout(READ_LIMIT, all).await.map_err(late)??;
    Ok(bytes.into())
}

/// Closing on a client that is still sending would give it a reset, and not the refusal.
pub fn discard(mut body: Incoming) {
    let rest = async move { while let Some(Ok(_)) = body.frame().await {} };
    tokio::spawn(timeout(DISCARD_LIMIT, rest));
}

/// `body` without the compression that `headers` name, or None if it has none.
pub async fn decompress(
    headers: &HeaderMap,
    body: &Bytes,
    limit: usize,
) -> Result<Option<Bytes>, Refusal> {
    let Some(encoding) = headers.get(CONTENT_ENCODING) else { return Ok(None) };
    let damaged = |_| Refusal::bad_request("the body cannot be decompressed");
    let compressed = std::io::Cursor::new(body.clone());
    let decoder: Box<dyn Read + Send> = match &*encoding.as_bytes().to_ascii_lowercase() {
        b"" | b"identity" => return Ok(None),
        b"gzip" | b"x-gzip" => Box::new(flate2::bufread::MultiGzDecoder::new(compressed)),
        b"zstd" => Box::new(zstd::Decoder::with_buffer(compressed).map_err(damaged)?),
        _ => {
            let message = "the body's Content-Encoding must be gzip, zstd or none";
            return Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, message));
        }
    };
    in_background(move || {
        let mut plain = Vec::new();
        decoder.take(limit as u64 + 1).read_to_end(&mut plain).map_err(damaged)?;
        if plain.len() > limit { Err(too_large(limit)) } else { Ok(Some(plain.into())) }
    })
    .await
}

fn too_large(limit: usize) -> Refusal {
    let message = format!(
        "the body is over the limit of {limit} bytes. Compact the conversation, or raise \
         --max-body-bytes."
    );
    Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message)
}
