//! From the selected inputs to fitted images, a little ahead of the requests.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::mpsc;
use std::{iter, thread};

use tokio::sync::mpsc::{Receiver, channel};

use super::identity::{Identifier, Stamp, checksum, is_whole_original};
use super::{Progress, Selection};
use crate::filters::Ingest;
use crate::images;
use crate::records::{Extra, Failure, Image, Input};
use crate::results::{Digest, Job, Subject};

/// Paths are counted this far ahead, so that the progress bar knows the time left.
const PATHS_AHEAD: usize = 30_000;
/// Images that come with their bytes are not.
const INLINE_AHEAD: usize = 4;
/// Fitted images that wait for a free request.
const FITTED_AHEAD: usize = 16;

type Inputs = Box<dyn Iterator<Item = Input> + Send>;
/// A task that is not fitted yet, and the state of its file when that was hashed.
type Unfitted = (Task, Option<Stamp>);

/// One input, and what there is to do for it.
pub struct Task {
    pub subject: Subject,
    pub work: Work,
}

pub enum Work {
    Describe(Box<Image>),
    /// The same bytes are described already, or on their way.
    Reuse,
    Failed(Failure),
    /// An earlier stage's error, which that stage has printed.
    Upstream(Failure),
}

pub struct Feed {
    pub selection: Selection,
    pub job: Job,
    /// The images that need no call.
    pub described: HashSet<Digest>,
    /// The images that failed in earlier runs. The longer ago, the lower the number.
    pub failed: HashMap<Digest, u64>,
    /// The feed ends before the image that would need one call more than this.
    pub limit: Option<u64>,
    pub progress: Progress,
}

impl Feed {
    /// Starts reading the inputs on other threads. Images are fitted if there is an `ingest`.
    pub fn start(self, ingest: Option<Ingest>) -> Receiver<Task> {
        let (ready, receiver) = channel(FITTED_AHEAD);
        let mut tasks = self.tasks();
        let Some(ingest) = ingest else {
            thread::spawn(move || tasks.try_for_each(|(task, _)| ready.blocking_send(task).ok()));
            return receiver;
        };
        let bypass = ready.clone();
        let unfitted = tasks.map_while(move |(task, stamp)| match task.work {
            Work::Describe(image) => Some(Some(((task.subject, stamp), Ok(*image)))),
            _ => bypass.blocking_send(task).ok().map(|()| None),
        });
        thread::spawn(move || {
            ingest.stream(unfitted.flatten()).try_for_each(|((mut subject, stamp), fitted)| {
                let fitted = stamp.map_or(Ok(()), |stamp| stamp.check()).and(fitted);
                subject.key.sent = fitted.as_ref().ok().map(checksum);
                let work = fitted.map_or_else(Work::Failed, |image| Work::Describe(image.into()));
                ready.blocking_send(Task { subject, work }).ok()
            })
        });
        receiver
    }

    /// The tasks in input order, but for the retries under a limit, which come last.
    fn tasks(self) -> impl Iterator<Item = Unfitted> + Send {
        let Self { selection, job, described, failed, limit, progress } = self;
        let identifier = Identifier::new(selection.convert);
        let inputs = counted(selection, progress.clone());
        let inputs = if limit.is_some() { inputs } else { read_ahead(inputs) };
        let mut inputs = inputs.enumerate().fuse();
        let retries = BTreeMap::new();
        let mut sorter =
            Sorter { identifier, job, described, failed, left: limit, retries, is_limited: false };
        let (mut given, mut is_full) = (0, false);
        let batches = iter::from_fn(move || {
            let tasks = match if is_full { None } else { inputs.next() } {
                Some((position, input)) => {
                    let tasks = sorter.sort(position, input);
                    is_full = tasks.is_none();
                    Some(tasks.unwrap_or_default())
                }
                None => sorter.next_retry(),
            };
            match &tasks {
                Some(tasks) => given += tasks.len() as u64,
                None if sorter.is_limited => {
                    progress.update(|tally| (tally.images, tally.is_limited) = (given, true));
                }
                None => {}
            }
            tasks
        });
        batches.flatten()
    }
}

/// Decides what each input needs.
struct Sorter {
    identifier: Identifier,
    job: Job,
    described: HashSet<Digest>,
    failed: HashMap<Digest, u64>,
    /// The calls that the limit still allows.
    left: Option<u64>,
    /// Images that failed before, each with its twins. They get only the calls that the untried
    /// ones leave, and take turns, or a few that always fail would use up every run.
    retries: BTreeMap<u64, Vec<Unfitted>>,
    /// The limit has left an image out.
    is_limited: bool,
}

impl Sorter {
    /// The tasks that are due now, or nothing if the limit allows no call for this input.
    fn sort(&mut self, position: usize, input: Input) -> Option<Vec<Unfitted>> {
        let (path, extra, key) = (None, Extra::new(), self.job.key());
        let mut subject = Subject { position, path, key, extra, server_failed: false };
        let due = |subject, work, stamp| Some(vec![(Task { subject, work }, stamp)]);
        let mut image = match input {
            Input::Image(image, _) => image,
            Input::Bad(failure) => return Some(vec![failed(subject, failure, Work::Failed)]),
            Input::Upstream(failure) => {
                return Some(vec![failed(subject, failure, Work::Upstream)]);
            }
        };
        let stamp = image.source_file().filter(|_| image.data.is_none()).map(Stamp::of);
        let digest = match self.identifier.identify(&mut image, &mut subject) {
            Ok(digest) => digest,
            Err(failure) => return due(subject, Work::Failed(failure), None),
        };
        if self.described.contains(&digest) {
            return due(subject, Work::Reuse, None);
        }
        // A smaller copy shows nothing that its original did not.
        let is_described = |source: &mut Digest| self.described.contains(&*source);
        if is_whole_original(&image)
            && let Some(source) = subject.key.source.take_if(is_described)
        {
            subject.key.image = Some(source);
            return due(subject, Work::Reuse, None);
        }
        // A file that is plainly bad costs no call, so it does not count towards the limit.
        let is_sound = || {
            self.identifier.will_convert(&image)
                || images::load(&image).and_then(|data| images::inspect(&data)).is_ok()
        };
        match (self.left.filter(|_| is_sound()), self.failed.get(&digest)) {
            (Some(left), Some(&turn)) => {
                let twins = self.retries.entry(turn).or_default();
                let work =
                    if twins.is_empty() { Work::Describe(image.into()) } else { Work::Reuse };
                twins.push((Task { subject, work }, stamp));
                // Those that cannot get a call are not held in memory.
                while self.retries.len() as u64 > left {
                    self.retries.pop_last();
                    self.is_limited = true;
                }
                return Some(Vec::new());
            }
            (Some(0), None) => {
                self.is_limited = true;
                return None;
            }
            (Some(left), None) => self.left = Some(left - 1),
            (None, _) => {}
        }
        self.described.insert(digest);
        due(subject, Work::Describe(image.into()), stamp)
    }

    fn next_retry(&mut self) -> Option<Vec<Unfitted>> {
        let (_, twins) = self.retries.pop_first()?;
        let left = self.left?.checked_sub(1);
        self.is_limited |= left.is_none();
        self.left = Some(left?);
        Some(twins)
    }
}

fn failed(subject: Subject, failure: Failure, work: fn(Failure) -> Work) -> Unfitted {
    let subject = Subject { path: failure.path.clone(), extra: failure.extra.clone(), ..subject };
    (Task { subject, work: work(failure) }, None)
}

fn counted(selection: Selection, progress: Progress) -> Inputs {
    Box::new(selection.choices().filter_map(move |choice| match choice {
        Ok(input) => {
            progress.update(|tally| tally.images += 1);
            Some(input)
        }
        Err((path, why)) => {
            progress.skip(&path, why);
            None
        }
    }))
}

fn read_ahead(inputs: Inputs) -> Inputs {
    let (send, queue) = mpsc::sync_channel(PATHS_AHEAD);
    let (take_permit, permits) = mpsc::sync_channel(INLINE_AHEAD);
    let is_inline = |input: &Input| matches!(input, Input::Image(image, _) if image.data.is_some());
    thread::spawn(move || {
        for input in inputs {
            if is_inline(&input) {
                take_permit.send(()).ok()?;
            }
            send.send(Box::new(input)).ok()?;
        }
        Some(())
    });
    Box::new(queue.into_iter().map(move |input| {
        if is_inline(&input) {
            let _ = permits.try_recv();
        }
        *input
    }))
}
