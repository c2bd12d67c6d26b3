//! The one place that finds out what stdin, or a pipe like it, holds.

use std::io::{self, BufRead, BufReader, Read};

use super::locate::has_scheme;
use crate::images::{self, OtherFormat};
use crate::program::read_bounded;
use crate::records::{Code, Data, Failure, text};

const BUFFER: usize = 64 << 10;
/// Enough for any signature. Waiting for more would hold up a slow list of paths.
const SIGNATURE_LENGTH: usize = 12;

/// What a stream's first bytes look like. Each command decides what that means to it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StreamKind {
    /// An image or a document, by its signature.
    File,
    /// No known file, with bytes that text seldom has.
    Binary,
    /// A web page, an SVG or a Git LFS pointer: text, or a download in an image's place.
    Markup,
    DataUrl,
    Json,
    /// Paths or prose, in pieces that end with this byte.
    Lines(u8),
}

pub type Decoded = BufReader<Box<dyn Read + Send>>;

/// A stream whose start has been looked at, and none of it used up.
pub struct Sniffed {
    pub kind: StreamKind,
    bytes: Box<dyn Read + Send>,
}

impl Sniffed {
    pub fn open(source: impl Read + Send + 'static) -> io::Result<Self> {
        let mut source = BufReader::with_capacity(BUFFER, source);
        let (mut head, mut start) = (Vec::new(), Vec::new());
        while start.trim_ascii_start().len() < SIGNATURE_LENGTH && head.len() < BUFFER {
            let count = source.fill_buf()?.len();
            if count == 0 {
                break;
            }
            head.extend_from_slice(source.buffer());
            source.consume(count);
            start.clear();
            text::decoded(head.as_slice()).read_to_end(&mut start)?;
        }
        let kind = StreamKind::of(&head, start.trim_ascii_start());
        Ok(Self { kind, bytes: Box::new(io::Cursor::new(head).chain(source)) })
    }

    /// As UTF-8, unless it is not.
    pub fn into_text(self) -> Decoded {
        BufReader::with_capacity(BUFFER, Box::new(text::decoded(self.bytes)))
    }

    /// As one file's bytes. What is no image, even with `--convert`, is refused from its start.
    pub fn into_file(mut self) -> io::Result<Result<Data, Failure>> {
        if self.kind == StreamKind::DataUrl {
            let url = read_bounded(self.into_text())?;
            let url =
                images::check_length(url.len() as u64).map(|()| String::from_utf8_lossy(&url));
            return Ok(url.and_then(|url| decode_data_url(&url)));
        }
        let head = read_bounded(self.bytes.by_ref().take(4096))?;
        let whole = head.as_slice().chain(self.bytes);
        if OtherFormat::of(&head).is_none() {
            return images::read(whole, 0);
        }
        let bytes = read_bounded(whole)?;
        Ok(images::check_length(bytes.len() as u64).map(|()| bytes.into()))
    }
}

impl StreamKind {
    /// `start` is `head` as text, without leading space.
    fn of(head: &[u8], start: &[u8]) -> Self {
        let is_document = OtherFormat::of(head).is_some_and(|format| format != OtherFormat::Svg);
        if images::media_type(head).is_some() || is_document {
            Self::File
        } else if text::looks_binary(head) {
            Self::Binary
        } else if start.starts_with(b"<") || start.starts_with(b"version http") {
            Self::Markup
        } else if is_image_url(&String::from_utf8_lossy(&start[..start.len().min(64)])) {
            Self::DataUrl
        } else if starts_json(start) {
            Self::Json
        } else {
            Self::Lines(if start.contains(&0) { 0 } else { b'\n' })
        }
    }
}

/// Tells records from paths such as `[draft] a.png`.
fn starts_json(start: &[u8]) -> bool {
    let mut tokens = start.iter().filter(|byte| !byte.is_ascii_whitespace());
    matches!(
        (tokens.next(), tokens.next()),
        (Some(b'['), None | Some(b'{' | b']')) | (Some(b'{'), None | Some(b'"' | b'}'))
    ) || start.starts_with(b"{") && start.contains(&b':')
}

/// Tells a URL from `data: {...}`, which opens a stream of events or a YAML file.
fn is_image_url(start: &str) -> bool {
    ["data:image/", "data:applic", "data:;base64"].iter().any(|scheme| has_scheme(start, scheme))
}

pub fn decode_data_url(url: &str) -> Result<Data, Failure> {
    Data::from_url(url.trim()).ok_or_else(|| {
        Failure::new(
            Code::Corrupt,
            ("the data URL is not valid", "data URL 无效"),
            (
                "Copy it whole and quote it: 'data:image/png;base64,...'.",
                "请完整复制并加上引号：'data:image/png;base64,...'。",
            ),
        )
    })
}
