//! Helper programs, each run under a time limit.

use std::io::{self, Read};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use wait_timeout::ChildExt;

use super::{Offer, Problem};
use crate::images::MAX_FILE_BYTES;
use crate::paste::source::read_bounded;

/// Listing takes milliseconds, unless the clipboard's owner or the display hangs.
pub const TO_LIST: Duration = Duration::from_secs(3);
/// The owner may encode a large image only when it is asked for.
pub const TO_READ: Duration = Duration::from_secs(8);

pub struct WlPaste(pub PathBuf);

impl Offer for WlPaste {
    fn types(&mut self) -> Result<Vec<String>, Problem> {
        let listing = run(Command::new(&self.0).arg("--list-types"), TO_LIST);
        lines(listing, &["Nothing is copied", "No selection"])
    }

    fn read(&mut self, media_type: &str) -> Result<Vec<u8>, Problem> {
        run(Command::new(&self.0).args(["--no-newline", "--type", media_type]), TO_READ)
    }
}

pub struct Xclip(pub PathBuf);

impl Xclip {
    fn target(&self, target: &str, limit: Duration) -> Result<Vec<u8>, Problem> {
        run(Command::new(&self.0).args(["-selection", "clipboard", "-t", target, "-o"]), limit)
    }
}

impl Offer for Xclip {
    fn types(&mut self) -> Result<Vec<String>, Problem> {
        lines(self.target("TARGETS", TO_LIST), &["not available", "no owner"])
    }

    fn read(&mut self, media_type: &str) -> Result<Vec<u8>, Problem> {
        self.target(media_type, TO_READ)
    }
}

/// Both helpers fail on an empty clipboard, and only their words tell that from a fault.
fn lines(listing: Result<Vec<u8>, Problem>, when_empty: &[&str]) -> Result<Vec<String>, Problem> {
    match listing {
        Ok(bytes) => Ok(String::from_utf8_lossy(&bytes).lines().map(str::to_owned).collect()),
        Err(Problem::Failed(said)) if when_empty.iter().any(|words| said.contains(words)) => {
            Ok(Vec::new())
        }
        Err(problem) => Err(problem),
    }
}

/// The stdout of `command`, which is killed if it outlasts `limit`.
pub fn run(command: &mut Command, limit: Duration) -> Result<Vec<u8>, Problem> {
    let deadline = Instant::now() + limit;
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(Problem::failed)?;
    let (stdout, stderr) = (drain(child.stdout.take()), drain(child.stderr.take()));
    let Ok(Some(status)) = child.wait_timeout(limit) else {
        // Either call fails only if the helper has just ended by itself.
        let _ = child.kill().and_then(|()| child.wait());
        return Err(Problem::TimedOut(limit));
    };
    // A child of the helper may still hold the pipes open.
    let collect = |pipe: Receiver<io::Result<Vec<u8>>>| {
        let read = pipe.recv_timeout(deadline.saturating_duration_since(Instant::now()));
        read.map_err(|_| Problem::TimedOut(limit))?.map_err(Problem::failed)
    };
    let output = collect(stdout)?;
    // A helper that was cut off at the size limit is not at fault: the image is refused for that.
    if status.success() || output.len() as u64 > MAX_FILE_BYTES {
        return Ok(output);
    }
    let said = collect(stderr)?;
    Err(match String::from_utf8_lossy(&said).trim() {
        "" => Problem::failed(status),
        said => Problem::failed(said),
    })
}

fn drain(pipe: Option<impl Read + Send + 'static>) -> Receiver<io::Result<Vec<u8>>> {
    in_background(|| pipe.map_or(Ok(Vec::new()), read_bounded))
}

/// Runs `job` on a thread that can be abandoned.
pub fn in_background<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> Receiver<T> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(job()));
    receiver
}
