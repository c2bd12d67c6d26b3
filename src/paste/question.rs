//! What `wave PROMPT` makes of stdin: attachments or text, and never both.
//!
//! Text may be anyone's, so a record among other lines must not attach the file that it names.

use std::io::{self, BufReader, Read};

use memchr::memmem;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::sniff::{Sniffed, StreamKind};
use crate::records::{Code, Failure, Frames, Input, MAX_RECORD_BYTES};

/// More could never fit in a request.
const MAX_TEXT_BYTES: usize = 20_000_000;
const IMAGE_RECORD: &[u8] = br#"{"type":"image","#;

pub enum QuestionInput {
    Attachments(Vec<Input>),
    Text(String),
}

impl QuestionInput {
    /// With `wants_image`, an SVG is one. Otherwise its source is the text to ask about.
    pub fn read(stream: Sniffed, wants_image: bool) -> Result<Self, Failure> {
        let kind = stream.kind;
        if matches!(kind, StreamKind::File | StreamKind::DataUrl)
            || wants_image && kind == StreamKind::Markup
        {
            let data = stream.into_file().map_err(unreadable)?;
            return Ok(Self::Attachments(vec![Input::from_data(data)]));
        }
        let mut rest = stream.into_text().take(MAX_RECORD_BYTES as u64);
        let mut start = Vec::new();
        let limit = MAX_TEXT_BYTES as u64 + 1;
        rest.by_ref().take(limit).read_to_end(&mut start).map_err(unreadable)?;
        let is_long = start.len() > MAX_TEXT_BYTES;

        // Only records that carry their bytes have a reason to be longer than any text.
        if kind == StreamKind::Json && (!is_long || memmem::find(&start, br#""data""#).is_some()) {
            let frames = Frames::new(BufReader::new(start.as_slice().chain(&mut rest)));
            let records: Option<Vec<_>> = frames.map(|frame| record(&frame.ok()?.json)).collect();
            if let Some(records) = records.filter(|it| !it.is_empty() && rest.limit() > 0) {
                return Ok(Self::Attachments(records));
            }
        }
        match text(start) {
            Err(bytes) if kind == StreamKind::Binary && !looks_like_utf16(&bytes) => {
                // The check names what kind of file this is.
                Ok(Self::Attachments(vec![Input::from_data(Ok(bytes.into()))]))
            }
            _ if is_long => Err(too_long()),
            Ok(text) => Ok(Self::Text(text)),
            Err(bytes) => Err(not_utf8(&bytes)),
        }
    }

    /// Whether this is text in which someone may have meant an image to be attached.
    pub fn holds_unused_record(&self) -> bool {
        let is_record = |line: &str| line.as_bytes().starts_with(IMAGE_RECORD);
        matches!(self, Self::Text(text) if text.lines().any(is_record))
    }
}

/// Enough of an object to tell wave's records from other JSON, such as a log's errors.
#[derive(Deserialize)]
struct Outline {
    #[serde(rename = "type")]
    kind: String,
    data: Option<IgnoredAny>,
    /// A batch's results have one. Their errors are past, and stand in no image's place.
    key: Option<IgnoredAny>,
}

fn record(json: &[u8]) -> Option<Input> {
    let is_meant = match serde_json::from_slice::<Outline>(json) {
        Ok(outline) if outline.kind == "image" => outline.data.is_some(),
        Ok(outline) if outline.kind == "error" && outline.key.is_none() => false,
        Err(_) if json.starts_with(IMAGE_RECORD) => true,
        _ => return None,
    };
    // A damaged image record must stop the question, not pour its base64 into the prompt.
    Input::from_json(json).ok().or_else(|| {
        let message = "an image record on stdin is damaged";
        let failure = Failure::new(Code::BadRecord, message, "Run the pipeline again.");
        is_meant.then_some(Input::Bad(failure))
    })
}

fn text(bytes: Vec<u8>) -> Result<String, Vec<u8>> {
    if looks_like_utf16(&bytes) {
        return Err(bytes);
    }
    String::from_utf8(bytes).map_err(|error| error.into_bytes())
}

/// Without its byte order mark it passes for UTF-8, with a NUL beside each letter.
fn looks_like_utf16(bytes: &[u8]) -> bool {
    let pairs = bytes.as_chunks::<2>().0.iter().take(8);
    bytes.len() >= 4 && pairs.clone().all(|[first, second]| (*first == 0) != (*second == 0))
}

fn not_utf8(bytes: &[u8]) -> Failure {
    let valid = str::from_utf8(bytes).err().map_or(0, |error| error.valid_up_to());
    let line = memchr::memchr_iter(b'\n', &bytes[..valid]).count() + 1;
    Failure::new(
        Code::Unreadable,
        (
            format!("the text on stdin is not UTF-8, from line {line}"),
            format!("标准输入的文本不是 UTF-8 编码（第 {line} 行起）"),
        ),
        (
            "Pipe it through `iconv -f ENCODING -t UTF-8`, with CP1252, GB18030 or UTF-16LE, say.",
            "请先用 `iconv -f 编码 -t UTF-8` 转换，编码如 GB18030、BIG5 或 UTF-16LE。",
        ),
    )
}

fn too_long() -> Failure {
    let hint = "Pipe in less, or name the file so that the model can Read parts of it.";
    Failure::new(Code::TooLarge, "stdin holds more than a request can", hint)
}

fn unreadable(error: io::Error) -> Failure {
    super::stream::unreadable(&error)
}
