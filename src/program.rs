//! Other people's programs, each run without a shell and under limits on time and output.

use std::io::{self, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use wait_timeout::ChildExt;

use crate::images::MAX_FILE_BYTES;
use crate::records::text;

/// Enough of a program's stderr to say what went wrong.
const MAX_STDERR_BYTES: u64 = 64 << 10;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum RunError {
    /// In the program's own words, if it left any.
    #[error("{0}")]
    Failed(String),
    #[error("it did not finish within {} s", .0.as_secs())]
    TimedOut(Duration),
}

impl From<io::Error> for RunError {
    fn from(error: io::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

/// The stdout of `command`, which is killed if it outlasts `limit`.
pub fn run(command: &mut Command, limit: Duration) -> Result<Vec<u8>, RunError> {
    finish(start(command, Stdio::null())?, limit)
}

pub fn start(command: &mut Command, stdin: Stdio) -> io::Result<Child> {
    command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
}

pub fn finish(mut child: Child, limit: Duration) -> Result<Vec<u8>, RunError> {
    let deadline = Instant::now() + limit;
    let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
    let stdout = on_thread(|| stdout.map_or(Ok(Vec::new()), read_bounded));
    let stderr = on_thread(|| stderr.map_or(Ok(Vec::new()), read_start));
    let Ok(Some(status)) = child.wait_timeout(limit) else {
        // Either call fails only if the program has just ended by itself.
        let _ = child.kill().and_then(|()| child.wait());
        return Err(RunError::TimedOut(limit));
    };
    // A child of the program may still hold the pipes open.
    let collect = |pipe: Receiver<io::Result<Vec<u8>>>| {
        let read = pipe.recv_timeout(deadline.saturating_duration_since(Instant::now()));
        Ok::<_, RunError>(read.map_err(|_| RunError::TimedOut(limit))??)
    };
    let output = collect(stdout)?;
    // A program that was cut off at the size limit is not at fault: the image is refused for that.
    if status.success() || output.len() as u64 > MAX_FILE_BYTES {
        return Ok(output);
    }
    Err(RunError::Failed(match String::from_utf8_lossy(&collect(stderr)?).trim() {
        "" => status.to_string(),
        said => text::one_line(said).chars().take(300).collect(),
    }))
}

/// Stops just past the limit on an image, which is enough for it to be refused.
pub fn read_bounded(stream: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Reads to the end, since a closed pipe would kill a program that only warns a lot.
fn read_start(mut stream: impl Read) -> io::Result<Vec<u8>> {
    let start = read_bounded(stream.by_ref().take(MAX_STDERR_BYTES))?;
    io::copy(&mut stream, &mut io::sink()).map(|_| start)
}

/// Runs `job` on a thread that can be abandoned.
pub fn on_thread<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> Receiver<T> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(job()));
    receiver
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_hangs_is_killed() {
        let limit = Duration::from_millis(50);
        assert_eq!(run(Command::new("sleep").arg("600"), limit), Err(RunError::TimedOut(limit)));
    }
}
