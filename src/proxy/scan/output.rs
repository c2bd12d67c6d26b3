//! Images in a tool's output, whose shape is the tool's own.
//!
//! A string is an image if it is one from end to end, at any depth and through JSON in strings.
//! Base64 amid other text stays: it may be a source file that the model is about to edit.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::{Content, Form, Quote, Site, part};
use crate::proxy::json::{Document, Node};

/// Each level is another copy of the text.
const MAX_QUOTING: u8 = 8;
/// In base64, the magic bytes of PNG, JPEG, GIF, WebP, HEIF and AVIF, and TIFF. Those of other
/// formats are so short that ids would match, so they count only with a media type.
const SIGNATURES: [&str; 7] = ["iVBORw", "/9j", "R0lGOD", "UklGR", "GZ0eX", "SUkqA", "TU0AK"];
/// Every signature ends within this many bytes.
const SIGNATURE_REACH: usize = 12;

/// JSON that holds none of these is not worth parsing.
static CLUES: LazyLock<Vec<Finder<'static>>> =
    LazyLock::new(|| ["image"].into_iter().chain(SIGNATURES).map(Finder::new).collect());

/// The images in `value`. The strings of JSON that hold them are added to `quotes`.
pub fn images(value: Node<'_>, quotes: &mut Vec<Quote>) -> Vec<(Content, Site)> {
    let mut search = Search { quotes, found: Vec::new() };
    search.value(value, None, 0);
    search.found
}

/// The image that a string is, as a `data:` URL or as base64.
pub fn string(string: Node<'_>) -> Option<Content> {
    let opening = opening(string)?;
    let content = if opening.get(..5).is_some_and(|it| it.eq_ignore_ascii_case(b"data:")) {
        part::from_url(string.bytes().filter(|url| !url.trim_ascii().contains(&b' '))?)
    } else if has_signature(opening) {
        let text = string.bytes()?;
        let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/-_=\r\n".contains(byte);
        let encoded = Some(text.trim_ascii()).filter(|text| text.iter().all(is_base64))?;
        part::inline(text.slice_ref(encoded), "")
    } else {
        return None;
    };
    Some(content).filter(part::starts_as_image)
}

struct Search<'s> {
    quotes: &'s mut Vec<Quote>,
    found: Vec<(Content, Site)>,
}

impl Search<'_> {
    fn value(&mut self, value: Node<'_>, quote: Option<usize>, depth: u8) {
        let mut taken_until = 0;
        for node in value.descendants() {
            if node.span().start < taken_until {
                continue;
            }
            let (content, form) = match node.is_object() {
                true => (object(node), Form::Object),
                false => (string(node), Form::String),
            };
            if let Some(content) = content {
                taken_until = node.span().end;
                let site = Site { quote, marks: part::marks(node), ..Site::of(node, form) };
                self.found.push((content, site));
            } else if depth < MAX_QUOTING {
                self.quoted(node, quote, depth);
            }
        }
    }

    fn quoted(&mut self, string: Node<'_>, outer: Option<usize>, depth: u8) {
        let Some(opening @ ([b'[' | b'{', ..] | [b'\\', b'"', ..])) = opening(string) else {
            return;
        };
        if !CLUES.iter().any(|clue| clue.find(opening).is_some()) {
            return;
        }
        let Some(text) = string.bytes() else { return };
        let Ok(document) = Document::parse(text.clone()) else { return };
        let (index, found_before) = (self.quotes.len(), self.found.len());
        self.quotes.push(Quote { span: string.span(), outer, text });
        self.value(document.root(), Some(index), depth + 1);
        if self.found.len() == found_before {
            self.quotes.truncate(index);
        }
    }
}

/// An object that says it is an image goes whole, or its type would promise bytes that are gone.
fn object(object: Node<'_>) -> Option<Content> {
    let typed_bytes = || {
        let types = ["mimeType", "mime_type", "mediaType", "media_type"];
        let types = types.map(|name| object.string(name));
        let claimed = types.iter().find(|claimed| claimed.starts_with("image/"))?;
        let encoded = object.get("data").or_else(|| object.get("base64"))?.bytes()?;
        Some(part::inline(encoded, claimed))
    };
    let only_image = || {
        let mut images = object.fields().filter_map(|(_, value)| string(value));
        let first = object.string("type").starts_with("image").then(|| images.next())?;
        first.filter(|_| images.next().is_none())
    };
    let declared = part::read(object).map(|(content, _)| content).or_else(typed_bytes);
    declared.filter(part::starts_as_image).or_else(only_image)
}

/// A string as it was written, from its first character that is not white space.
fn opening(string: Node<'_>) -> Option<&[u8]> {
    let mut text = string.raw().strip_prefix(b"\"")?;
    while let [b' ', rest @ ..] | [b'\\', b'n' | b'r' | b't', rest @ ..] = text {
        text = rest;
    }
    Some(text)
}

fn has_signature(text: &[u8]) -> bool {
    let start = text.get(..SIGNATURE_REACH).unwrap_or_default();
    SIGNATURES.iter().any(|known| start.windows(known.len()).any(|it| it == known.as_bytes()))
}
