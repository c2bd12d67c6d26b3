//! A running filter. No wait on it is without a limit, and it does not outlive its owner.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{env, thread};

use wait_timeout::ChildExt;

use super::{Filter, Invocation};

/// The largest image within the limits takes a few seconds, and the longest animation some more.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
/// Above the record of the largest file.
const MAX_LINE_BYTES: u64 = 512 << 20;
const MAX_STDERR_BYTES: u64 = 1 << 20;

/// The filter's stdin, which never blocks. Dropping it ends the input.
pub type Stdin = Sender<Vec<u8>>;

#[derive(Debug, thiserror::Error)]
pub enum Trouble {
    #[error("it wrote nothing for {} s, and was stopped", .0.as_secs_f64())]
    Hung(Duration),
    #[error("it died ({0})")]
    Died(ExitStatus),
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub struct Process {
    child: Child,
    lines: Receiver<Vec<u8>>,
    stderr: Receiver<Vec<u8>>,
    timeout: Duration,
}

impl Process {
    /// Each pipe gets a thread, which can be abandoned if the filter never lets go of it.
    pub fn start(invocation: &Invocation) -> io::Result<(Self, Stdin)> {
        let mut command = invocation.command();
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(mut stdin), Some(stdout), Some(mut stderr)) = pipes else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let (input, unwritten) = mpsc::channel::<Vec<u8>>();
        // A filter that stops reading says why in its own output.
        thread::spawn(move || unwritten.iter().try_for_each(|bytes| stdin.write_all(&bytes)));

        let (send_line, lines) = mpsc::sync_channel(0);
        thread::spawn(move || {
            let mut stdout = BufReader::with_capacity(64 << 10, stdout);
            let mut next = || {
                let mut line = Vec::new();
                let read = stdout.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line);
                read.is_ok_and(|length| length > 0).then_some(line)
            };
            while next().is_some_and(|line| send_line.send(line).is_ok()) {}
        });

        let (send_stderr, said) = mpsc::channel();
        thread::spawn(move || {
            let mut start = Vec::new();
            let _ = stderr.by_ref().take(MAX_STDERR_BYTES).read_to_end(&mut start);
            let _ = send_stderr.send(start);
            io::copy(&mut stderr, &mut io::sink())
        });
        Ok((Self { child, lines, stderr: said, timeout: timeout(invocation.filter()) }, input))
    }

    /// The next line of stdout with its line end, or `None` at the end.
    pub fn read_line(&mut self) -> Result<Option<Vec<u8>>, Trouble> {
        match self.lines.recv_timeout(self.timeout) {
            Err(RecvTimeoutError::Timeout) => Err(Trouble::Hung(self.timeout)),
            line => Ok(line.ok()),
        }
    }

    /// Once stdout has ended: one of the statuses that a filter gives itself, and its stderr.
    pub fn wait(mut self) -> Result<(ExitStatus, Vec<u8>), Trouble> {
        let hung = Trouble::Hung(self.timeout);
        let status = self.child.wait_timeout(self.timeout)?.ok_or(hung)?;
        match status.code() {
            Some(0..=2) => Ok((status, self.stderr.recv_timeout(self.timeout).unwrap_or_default())),
            _ => Err(Trouble::Died(status)),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Either call fails only if the filter has already ended.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn timeout(filter: Filter) -> Duration {
    let seconds = env::var("WAVE_FILTER_TIMEOUT").ok().and_then(|it| it.trim().parse::<u32>().ok());
    let usual =
        seconds.filter(|&it| it > 0).map_or(DEFAULT_TIMEOUT, |it| Duration::from_secs(it.into()));
    // wave-convert writes only once it has waited for wave-shrink, which may itself hang.
    if filter == Filter::Convert { 5 * usual } else { usual }
}
