//! Asking the terminal a question. Its replies arrive mixed with what the user types.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::time::{Duration, Instant};

use super::{Mode, variable};

const ESCAPE: u8 = 0x1b;
const CTRL_C: u8 = 0x03;
const BELL: u8 = 0x07;
/// Every terminal answers this, so its reply marks the end of all earlier ones.
const ASK_ATTRIBUTES: &str = "\x1b[c";
/// Long enough for a slow link.
const PATIENCE: Duration = Duration::from_secs(1);
const MAX_REPLY_BYTES: usize = 1 << 20;
const MAX_REPLIES: usize = 256;

pub struct Query {
    input: BufReader<File>,
    typed: Vec<u8>,
    mode: Mode,
}

impl Query {
    pub fn open() -> io::Result<Self> {
        let mode = Mode::polling()?;
        Ok(Self { input: BufReader::new(mode.tty().try_clone()?), typed: Vec::new(), mode })
    }

    /// Whether the terminal would print a question that it does not know.
    pub(super) fn is_misread() -> bool {
        variable("TERM_PROGRAM") == "Apple_Terminal" || variable("TERM") == "linux"
    }

    /// The replies to `questions`, and last the terminal's attributes.
    pub(super) fn ask(&mut self, questions: &str) -> Vec<String> {
        self.send(&[questions, ASK_ATTRIBUTES].concat());
        let mut replies: Vec<String> = Vec::new();
        while replies.len() < MAX_REPLIES && replies.last().and_then(|r| attributes(r)).is_none() {
            let Some(reply) = self.reply(PATIENCE) else { break };
            replies.push(reply);
        }
        replies
    }

    pub(super) fn send(&mut self, question: &str) {
        // A terminal that takes no question gives no reply, which every caller expects.
        let _ = self.mode.tty().write_all(question.as_bytes());
    }

    /// The next reply, without its first escape and its terminator. Esc and Ctrl+C end the wait.
    pub(super) fn reply(&mut self, patience: Duration) -> Option<String> {
        let deadline = Instant::now() + patience;
        loop {
            match self.byte(deadline)? {
                CTRL_C => return None,
                ESCAPE => match self.byte(Instant::now())? {
                    kind @ (b']' | b'_' | b'P') => return self.string(kind, deadline),
                    b'[' => match self.control_sequence(deadline)? {
                        reply if reply.starts_with("[?") || reply.ends_with('t') => {
                            return Some(reply);
                        }
                        key => self.typed.extend([&[ESCAPE], key.as_bytes()].concat()),
                    },
                    key => self.typed.extend([ESCAPE, key]),
                },
                key => self.typed.push(key),
            }
        }
    }

    /// What the user typed meanwhile.
    pub(super) fn into_typed(self) -> Vec<u8> {
        [&self.typed, self.input.buffer()].concat()
    }

    fn string(&mut self, kind: u8, deadline: Instant) -> Option<String> {
        let mut reply = vec![kind];
        while reply.len() < MAX_REPLY_BYTES {
            match self.byte(deadline)? {
                BELL => return String::from_utf8(reply).ok(),
                ESCAPE => return self.byte(deadline).and(String::from_utf8(reply).ok()),
                byte => reply.push(byte),
            }
        }
        None
    }

    fn control_sequence(&mut self, deadline: Instant) -> Option<String> {
        let mut sequence = String::from("[");
        while sequence.len() < MAX_REPLY_BYTES {
            let byte = self.byte(deadline)?;
            sequence.push(byte.into());
            if (b'@'..=b'~').contains(&byte) {
                return Some(sequence);
            }
        }
        None
    }

    fn byte(&mut self, deadline: Instant) -> Option<u8> {
        let mut byte = [0];
        while self.input.read(&mut byte).ok()? == 0 {
            if Instant::now() >= deadline {
                return None;
            }
        }
        Some(byte[0])
    }
}

/// The features that a terminal lists in its attributes, if `reply` is that list.
pub(super) fn attributes(reply: &str) -> Option<impl Iterator<Item = &str>> {
    Some(reply.strip_prefix("[?")?.strip_suffix('c')?.split(';').skip(1))
}
