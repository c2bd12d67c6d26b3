//! One image, in the shape that any of the three dialects gives it.

use std::ops::Range;

use bytes::Bytes;

use super::{Content, Inline, output};
use crate::proxy::json::Node;
use crate::records::Data;

const CACHE_MARKS: [&str; 2] = ["cache_control", "prompt_cache_breakpoint"];
/// Longer than any path or id: base64 that lacks its `data:` prefix.
const MAX_REFERENCE: usize = 4096;
const MAX_URL_HEADER: usize = 256;

/// An image part's content, and the value that holds it.
pub fn read(part: Node<'_>) -> Option<(Content, Range<usize>)> {
    let by_id =
        |holder: Node<'_>| (Content::Elsewhere(holder.string("file_id").into()), holder.span());
    match &*part.string("type") {
        "image" => {
            let source = part.get("source").filter(|source| source.is_object())?;
            let field = |name| source.get(name).and_then(Node::bytes);
            let content = match (field("data"), field("url").map(from_url)) {
                (Some(encoded), _) => inline(encoded, &source.string("media_type")),
                // Messages takes no `data:` URL. Without a type, it counts as needing repair.
                (None, Some(Content::Inline(found))) => inline(found.encoded, ""),
                (None, Some(elsewhere)) => elsewhere,
                (None, None) => return Some(by_id(source)),
            };
            Some((content, source.span()))
        }
        "image_url" | "input_image" | "computer_screenshot" => {
            let url = part.get("image_url").map(|url| url.get("url").unwrap_or(url));
            let by_url = url.and_then(|url| Some((from_url(url.bytes()?), url.span())));
            Some(by_url.unwrap_or_else(|| by_id(part)))
        }
        "file" | "input_file" => {
            let data = part.get("file").unwrap_or(part).get("file_data")?;
            Some((output::string(data)?, data.span()))
        }
        _ => None,
    }
}

/// In a tool's text, `"data": "..."` is more likely an example than a damaged image.
pub fn starts_as_image(content: &Content) -> bool {
    let Content::Inline(Inline { encoded, .. }) = content else { return false };
    // A `data:` URL with an unusual header is kept whole.
    let comma = encoded.iter().take(MAX_URL_HEADER).position(|&byte| byte == b',');
    let encoded =
        &encoded[comma.filter(|_| encoded.starts_with(b"data:")).map_or(0, |at| at + 1)..];
    let start = encoded.get(..32).and_then(|start| Data::from_base64(str::from_utf8(start).ok()?));
    start.is_some_and(|start| infer::is_image(&start))
}

pub fn from_url(url: Bytes) -> Content {
    let text = url.trim_ascii();
    if !text.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case(b"data:")) {
        let is_bare = text.len() > MAX_REFERENCE && memchr::memchr(b':', text).is_none();
        return match is_bare || text.is_empty() {
            true => inline(url, ""),
            false => Content::Elsewhere(String::from_utf8_lossy(text).into()),
        };
    }
    let comma = memchr::memchr(b',', text).unwrap_or(5);
    match text[5..comma].strip_suffix(b";base64") {
        Some(claimed) => {
            inline(url.slice_ref(&text[comma + 1..]), &String::from_utf8_lossy(claimed))
        }
        None => inline(url.slice_ref(text), ""),
    }
}

pub fn inline(encoded: Bytes, claimed: &str) -> Content {
    Content::Inline(Inline { encoded, claimed: claimed.into() })
}

pub fn marks(part: Node<'_>) -> Vec<u8> {
    let field =
        |name: &str| Some([b",\"", name.as_bytes(), b"\":", part.get(name)?.raw()].concat());
    CACHE_MARKS.into_iter().filter_map(field).flatten().collect()
}

/// Whether the client says that the image must keep its size.
pub fn forbids_resizing(part: Node<'_>) -> bool {
    let oversized = part.get("transformations").map(|wanted| wanted.string("oversized_image"));
    let details = [Some(part), part.get("image_url")].into_iter().flatten();
    oversized.is_some_and(|action| action == "error")
        || details.into_iter().any(|holder| holder.string("detail") == "original")
}
