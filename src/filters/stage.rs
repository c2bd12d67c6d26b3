//! A long-running filter: if it dies or hangs, only the image that caused that suffers.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::thread;

use super::Invocation;
use super::process::{Process, Stdin, Trouble};
use crate::records::{Code, Failure, Image, Input, Record};
use crate::sync::lock;

/// How far the feeder may run ahead of the reader: this many inputs, or megabytes.
const WINDOW: usize = 64;

#[derive(Debug)]
pub enum Passed {
    Done(Image),
    Failed(Failure),
    /// The filter is missing, or this image kills or hangs it.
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
    stdin: Option<Stdin>,
    finished: bool,
}

impl<T: Send + 'static> Stage<T> {
    pub fn start(
        invocation: Invocation,
        inputs: impl Iterator<Item = Item<T>> + Send + 'static,
    ) -> Self {
        let (process, stdin) = Process::start(&invocation).ok().unzip();
        let feed = Arc::new(Mutex::new(Feed { stdin, finished: false }));
        let (send, sent) = mpsc::channel();
        let (take_permit, permits) = mpsc::sync_channel(WINDOW);
        let shared = Arc::clone(&feed);
        thread::spawn(move || {
            for item in inputs {
                if (0..weight(&item.1)).any(|_| take_permit.send(()).is_err()) {
                    return;
                }
                let line = item.1.as_ref().ok().map(to_line);
                // Queued and written under one lock, so that a restart finds both or neither.
                let feed = lock(&shared);
                let _ = send.send(item);
                if let (Some(stdin), Some(line)) = (&feed.stdin, line) {
                    let _ = stdin.send(line);
                }
            }
            *lock(&shared) = Feed { stdin: None, finished: true };
        });
        Self { invocation, process, feed, sent, permits, suspects: VecDeque::new() }
    }
}

impl<T> Stage<T> {
    fn run_in_turn(&mut self, image: Image) -> Passed {
        match self.process.as_mut().map(read_result) {
            Some(Ok(Some(passed))) => passed,
            // Results come in order, so a hang is this image's. A death may be a later one's.
            Some(Err(Trouble::Hung(_))) => {
                self.restart();
                Passed::Untouched(image)
            }
            _ => {
                self.restart();
                self.run_alone(image)
            }
        }
    }

    fn restart(&mut self) {
        self.process = None;
        let mut feed = lock(&self.feed);
        self.suspects.extend(self.sent.try_iter());
        if !feed.finished {
            (self.process, feed.stdin) = Process::start(&self.invocation).ok().unzip();
        }
    }

    fn run_alone(&self, image: Image) -> Passed {
        let started = Process::start(&self.invocation).ok();
        let answer = started.and_then(|(mut process, stdin)| {
            stdin.send(to_line(&image)).ok()?;
            drop(stdin);
            read_result(&mut process).ok()?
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
        self.permits.try_iter().take(weight(&input)).for_each(drop);
        let passed = match input {
            Err(failure) => Passed::Failed(failure),
            Ok(image) if is_suspect => self.run_alone(image),
            Ok(image) => self.run_in_turn(image),
        };
        Some((tag, passed))
    }
}

/// How much of the window an input takes up.
fn weight(input: &Result<Image, Failure>) -> usize {
    let views = input.iter().flat_map(|image| image.slices.iter().chain([image]));
    let bytes: usize = views.filter_map(|view| Some(view.data.as_ref()?.len())).sum();
    (bytes >> 20).clamp(1, WINDOW)
}

/// The next result, or `None` from a process that is dead or has gone wrong.
fn read_result(process: &mut Process) -> Result<Option<Passed>, Trouble> {
    Ok(process.read_line()?.and_then(|line| match Input::from_json(&line).ok()? {
        Input::Image(image, _) => Some(Passed::Done(image)),
        Input::Upstream(failure) | Input::Bad(failure) => {
            (failure.code != Code::Fatal).then_some(Passed::Failed(failure))
        }
    }))
}

fn to_line(image: &Image) -> Vec<u8> {
    // Should a record not serialise, the filter still gets a line, and refuses it.
    let mut line = serde_json::to_vec(&Record::Image(image.clone())).unwrap_or(b"{}".into());
    line.push(b'\n');
    line
}
