//! What `wave PROMPT` is given on stdin: attachments, text, or both.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use serde::Deserialize;

use crate::images;
use crate::records::{Code, Failure, Frames, Input, text};
use crate::stderr::notice;

const PATIENCE: Duration = Duration::from_secs(2);
/// Room for the base64 of the largest image.
const MAX_BYTES: u64 = 384 << 20;
/// More could never fit in a request.
const MAX_TEXT_BYTES: usize = 20_000_000;

#[derive(Default)]
pub struct Piped {
    pub attachments: Vec<Input>,
    pub text: String,
}

/// Enough of an object to tell wave's records from other JSON, such as a log's errors.
#[derive(Deserialize)]
struct Shape {
    #[serde(rename = "type")]
    kind: String,
    data: Option<serde::de::IgnoredAny>,
}

impl Piped {
    pub fn read() -> anyhow::Result<Self> {
        let mut stdin = BufReader::new(io::stdin().take(MAX_BYTES + 1));
        let (heard, listening) = mpsc::channel::<()>();
        thread::spawn(move || {
            if listening.recv_timeout(PATIENCE) == Err(mpsc::RecvTimeoutError::Timeout) {
                notice("waiting for stdin; Ctrl+D ends it, and -n skips it");
            }
        });
        let is_image = images::media_type(stdin.fill_buf()?).is_some();
        drop(heard);
        if is_image {
            return Ok(Self::of_image(stdin)?);
        }

        let mut bytes = Vec::new();
        stdin.read_to_end(&mut bytes)?;
        let is_cut = bytes.len() as u64 > MAX_BYTES;
        let piped = Self::parse(bytes)?;
        if is_cut || piped.text.len() > MAX_TEXT_BYTES {
            let hint = "Pipe in less, or name the file so that the model can Read parts of it.";
            return Err(
                Failure::new(Code::TooLarge, "stdin holds more than a request can", hint).into()
            );
        }
        Ok(piped)
    }

    fn of_image(stream: impl Read) -> io::Result<Self> {
        Ok(Self {
            attachments: vec![Input::from_data(images::read(stream, 0)?)],
            ..Self::default()
        })
    }

    fn parse(bytes: Vec<u8>) -> io::Result<Self> {
        if text::looks_binary(&bytes) && str::from_utf8(&bytes).is_err() {
            return Self::of_image(bytes.as_slice());
        }
        let mut decoded = Vec::new();
        text::decoded(bytes.as_slice()).read_to_end(&mut decoded)?;
        let records: Option<Vec<_>> =
            Frames::new(decoded.as_slice()).map(|frame| record(&frame.ok()?.json)).collect();
        if let Some(attachments) = records.filter(|records| !records.is_empty()) {
            return Ok(Self { attachments, ..Self::default() });
        }
        let mut piped = Self::default();
        for line in decoded.split_inclusive(|&byte| byte == b'\n') {
            match record(line) {
                Some(input) => piped.attachments.push(input),
                None => piped.text += &String::from_utf8_lossy(line),
            }
        }
        Ok(piped)
    }
}

fn record(json: &[u8]) -> Option<Input> {
    let is_cut_record = json.starts_with(br#"{"type":"image","#);
    let is_meant = match serde_json::from_slice::<Shape>(json) {
        Ok(shape) if shape.kind == "image" => shape.data.is_some(),
        Ok(shape) if shape.kind == "error" => false,
        Err(_) if is_cut_record => true,
        _ => return None,
    };
    // A damaged image record must stop the question, not pour its base64 into the prompt.
    Input::from_json(json).ok().or_else(|| {
        let failure = Failure::new(
            Code::BadRecord,
            "an image record on stdin is damaged",
            "Run the pipeline again.",
        );
        is_meant.then_some(Input::Bad(failure))
    })
}

/// Whether stdin is a pipe or a file, rather than a terminal or the null device.
#[cfg(unix)]
pub fn is_redirected() -> bool {
    use rustix::fs::{FileType, fstat};

    let kind = fstat(io::stdin()).map(|stat| FileType::from_raw_mode(stat.st_mode));
    matches!(kind, Ok(FileType::Fifo | FileType::RegularFile | FileType::Socket))
}

#[cfg(not(unix))]
pub fn is_redirected() -> bool {
    !io::IsTerminal::is_terminal(&io::stdin())
}
