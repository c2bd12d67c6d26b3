//! Records on stdout.

use std::io::{self, IsTerminal, Write};

use serde::Serialize;

use super::Status;
use crate::records::{Failure, Image, Input, Record, text};
use crate::stderr::report;
use crate::store::temp;

/// What became of one input.
pub enum Outcome {
    Done(Image),
    Failed(Failure),
    /// An earlier stage's error record, passed on without printing it again.
    Upstream(Failure),
}

impl Outcome {
    /// Applies a filter's `step` to an image, and lets errors through.
    pub fn of(input: Input, step: impl FnOnce(Image) -> Result<Image, Failure>) -> Self {
        match input {
            Input::Image(image, _) => step(image).into(),
            Input::Bad(failure) => Self::Failed(failure),
            Input::Upstream(failure) => Self::Upstream(failure),
        }
    }
}

impl From<Result<Image, Failure>> for Outcome {
    fn from(result: Result<Image, Failure>) -> Self {
        result.map_or_else(Self::Failed, Self::Done)
    }
}

/// Stdout as a stream of records, and the exit status that they add up to.
pub struct Output {
    terminal: bool,
    status: Status,
}

impl Output {
    pub fn new() -> Self {
        Self { terminal: io::stdout().is_terminal(), status: Status::Success }
    }

    pub fn status(&self) -> Status {
        self.status
    }

    pub fn emit(&mut self, outcome: Outcome) -> io::Result<()> {
        if let Outcome::Failed(failure) = &outcome {
            report(failure);
        }
        match outcome {
            Outcome::Done(mut image) => {
                if self.terminal {
                    name_files(&mut image);
                }
                self.write(&Record::Image(image))
            }
            Outcome::Failed(failure) | Outcome::Upstream(failure) => {
                self.status = Status::ItemFailed;
                self.write(&Record::Error(failure))
            }
        }
    }

    /// Writes one record at once, since the next stage may be waiting for it.
    pub fn write(&self, record: &impl Serialize) -> io::Result<()> {
        io::stdout().write_all(&self.format(record)?)
    }

    /// Writes a line of JSON that is already made.
    pub fn write_json(&self, line: &[u8]) -> io::Result<()> {
        if self.terminal {
            return self.write(&serde_json::from_slice::<serde_json::Value>(line)?);
        }
        io::stdout().write_all(line)
    }

    pub fn format(&self, record: &impl Serialize) -> io::Result<Vec<u8>> {
        let mut json = if self.terminal {
            escape_for_terminal(&serde_json::to_string_pretty(record)?).into_bytes()
        } else {
            serde_json::to_vec(record)?
        };
        json.push(b'\n');
        Ok(json)
    }
}

/// Spares a terminal megabytes of base64, unless the bytes cannot be saved.
fn name_files(image: &mut Image) {
    if let Some(file) = image.data.as_deref().and_then(|data| temp::save(data).ok()) {
        (image.file, image.data) = (Some(file), None);
    }
    image.slices.iter_mut().for_each(name_files);
}

/// JSON escapes only the ASCII controls; a terminal obeys more.
fn escape_for_terminal(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if text::steers_terminal(c) {
            escaped.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            escaped.push(c);
        }
    }
    escaped
}
