//! A long-running filter under supervision: if it dies, only the image that killed it suffers.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::thread;

use super::Invocation;
use crate::records::{Code, Failure, Image, Input, Record};
use crate::sync::lock;

/// How far the feeder may run ahead of the reader.
const WINDOW: usize = 64;

#[derive(Debug)]
pub enum Passed {
    Done(Image),
    Failed(Failure),
    /// The filter is missing, or this image kills it.
    Untouched(Image),
}

type Item<T> = (T, Result<Image, Failure>);

/// Yields one result per input, in order. A tag of type `T` rides along with each.
pub struct Stage<T> {
    invocation: Invocation,
    process: Option<Process>,
    feed: Arc<Mutex<Feed>>,
    sent: Receiver<Item<T>>,
    permits: Receiver<()>,
    /// What a dead process had been given. Each gets a process of its own.
    suspects: VecDeque<Item<T>>,
}

struct Feed {
    stdin: Option<ChildStdin>,
    finished: bool,
}

impl<T: Send + 'static> Stage<T> {
    pub fn start(
        invocation: Invocation,
        inputs: impl Iterator<Item = Item<T>> + Send + 'static,
    ) -> Self {
        let (process, stdin) = Process::start(&invocation).unzip();
        let feed = Arc::new(Mutex::new(Feed { stdin, finished: false }));
        let (send, sent) = mpsc::channel();
        let (take_permit, permits) = mpsc::sync_channel(WINDOW);
        let shared = Arc::clone(&feed);
        thread::spawn(move || {
            for item in inputs {
                let line = item.1.as_ref().ok().map(to_line);
                if take_permit.send(()).is_err() {
                    return;
                }
                // Queued and written under one lock, so that a restart finds both or neither.
                let mut feed = lock(&shared);
                let _ = send.send(item);
                if let (Some(stdin), Some(line)) = (&mut feed.stdin, line) {
                    let _ = stdin.write_all(&line);
                }
            }
            *lock(&shared) = Feed { stdin: None, finished: true };
        });
        Self { invocation, process, feed, sent, permits, suspects: VecDeque::new() }
    }
}

impl<T> Stage<T> {
    fn restart(&mut self) {
        // Killed first, which frees a feeder that holds the lock while the pipe is full.
        self.process = None;
        let mut feed = lock(&self.feed);
        self.suspects.extend(self.sent.try_iter());
        if !feed.finished {
            (self.process, feed.stdin) = Process::start(&self.invocation).unzip();
        }
    }

    fn run_alone(&self, image: Image) -> Passed {
        let answer = Process::start(&self.invocation).and_then(|(mut process, mut stdin)| {
            stdin.write_all(&to_line(&image)).ok()?;
            drop(stdin);
            process.read()
        });
        answer.unwrap_or(Passed::Untouched(image))
    }
}

impl<T> Iterator for Stage<T> {
    type Item = (T, Passed);

    fn next(&mut self) -> Option<Self::Item> {
        let suspect = self.suspects.pop_front();
        let is_suspect = suspect.is_some();
        let (tag, input) = suspect.or_else(|| self.sent.recv().ok())?;
        let _ = self.permits.try_recv();
        let passed = match input {
            Err(failure) => Passed::Failed(failure),
            Ok(image) if is_suspect => self.run_alone(image),
            Ok(image) => self.process.as_mut().and_then(Process::read).unwrap_or_else(|| {
                self.restart();
                self.run_alone(image)
            }),
        };
        Some((tag, passed))
    }
}

struct Process {
    child: Child,
    stdout: BufReader<ChildStdout>,
}

impl Process {
    fn start(invocation: &Invocation) -> Option<(Self, ChildStdin)> {
        let mut command = invocation.command();
        // Its errors arrive as records, and the caller decides who hears of them.
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().ok()?;
        let (stdin, stdout) = (child.stdin.take()?, child.stdout.take()?);
        Some((Self { child, stdout: BufReader::with_capacity(64 << 10, stdout) }, stdin))
    }

    /// The next result, or nothing from a process that is dead or has gone wrong.
    fn read(&mut self) -> Option<Passed> {
        let mut line = Vec::new();
        self.stdout.read_until(b'\n', &mut line).ok()?;
        match Input::from_json(&line).ok()? {
            Input::Image(image, _) => Some(Passed::Done(image)),
            Input::Upstream(failure) | Input::Bad(failure) => {
                (failure.code != Code::Fatal).then_some(Passed::Failed(failure))
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn to_line(image: &Image) -> Vec<u8> {
    // Should a record not serialise, the filter still gets a line, and refuses it.
    let mut line = serde_json::to_vec(&Record::Image(image.clone())).unwrap_or(b"{}".into());
    line.push(b'\n');
    line
}
