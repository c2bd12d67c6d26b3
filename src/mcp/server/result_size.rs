//! Keeps a result's images within what MCP clients read as one message.

use std::iter;

use crate::filters::Ingest;
use crate::records::{Code, Failure, Image, base64_len};

/// The TypeScript SDK closes the connection at 10 MiB. The rest is room for the captions.
const MAX_BASE64: u64 = 9 << 20;
/// With less for each, text would not stay readable.
const MIN_SHARE: u64 = 200_000;

/// Compresses the largest images and slices again, just as far as the total needs.
pub fn fit(images: Vec<Image>, mut ingest: Ingest) -> Result<Vec<Image>, Failure> {
    let parts = images.iter().flat_map(|image| iter::once(image).chain(&image.slices));
    let sizes = parts.map(|part| base64_len(part.bytes.unwrap_or(0))).collect();
    match largest_share(sizes) {
        None => Ok(images),
        Some(..MIN_SHARE) => Err(Failure::new(
            Code::TooLarge,
            "these images are more than one result can hold",
            "Name fewer in each call.",
        )),
        Some(share) => {
            (ingest.fit.budget.max_bytes, ingest.fit.tile) = (share, false);
            ingest.records(images.into_iter().map(Ok).collect()).into_iter().collect()
        }
    }
}

/// The highest limit on each under which all fit; `None` if they do as they are.
fn largest_share(mut sizes: Vec<u64>) -> Option<u64> {
    sizes.sort_unstable();
    let mut room = MAX_BASE64;
    for (index, &size) in sizes.iter().enumerate() {
        let share = room / (sizes.len() - index) as u64;
        if size > share {
            return Some(share);
        }
        room -= size;
    }
    None
}
