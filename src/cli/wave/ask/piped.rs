//! Waiting for what `wave PROMPT` is given on stdin.

use std::io;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::paste::{QuestionInput, Sniffed};
use crate::records::Input;
use crate::stderr::notice;

const PATIENCE: Duration = Duration::from_secs(2);

/// At most one of the two holds anything.
#[derive(Default)]
pub struct Piped {
    pub attachments: Vec<Input>,
    pub text: String,
}

impl Piped {
    pub fn read(wants_image: bool) -> anyhow::Result<Self> {
        let (heard, listening) = mpsc::channel::<()>();
        thread::spawn(move || {
            if listening.recv_timeout(PATIENCE) == Err(mpsc::RecvTimeoutError::Timeout) {
                notice("waiting for stdin; Ctrl+D ends it, and -n skips it");
            }
        });
        let stream = Sniffed::open(io::stdin())?;
        drop(heard);
        let content = QuestionInput::read(stream, wants_image)?;
        if content.holds_unused_record() {
            notice("stdin mixes image records with other lines, so it is all taken as text");
        }
        Ok(match content {
            QuestionInput::Attachments(attachments) => Self { attachments, ..Self::default() },
            QuestionInput::Text(text) => Self { text, ..Self::default() },
        })
    }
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
