//! From the selected inputs to fitted images, a little ahead of the requests.

use std::collections::HashSet;
use std::sync::mpsc;
use std::thread;

use tokio::sync::mpsc::{Receiver, channel};

use super::identity::{Identifier, Stamp, checksum};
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

    /// The tasks in input order, not fitted yet.
    fn tasks(self) -> impl Iterator<Item = (Task, Option<Stamp>)> + Send {
        let Self { selection, job, mut described, mut limit, progress } = self;
        let mut identifier = Identifier::new(selection.convert);
        let inputs = counted(selection, progress.clone());
        let inputs = if limit.is_some() { inputs } else { read_ahead(inputs) };
        inputs.enumerate().map_while(move |(position, input)| {
            let (path, extra, key) = (None, Extra::new(), job.key());
            let mut subject = Subject { position, path, key, extra };
            let mut image = match input {
                Input::Image(image, _) => image,
                Input::Bad(failure) => return Some(failed(subject, failure, Work::Failed)),
                Input::Upstream(failure) => return Some(failed(subject, failure, Work::Upstream)),
            };
            let stamp = image.source_file().filter(|_| image.data.is_none()).map(Stamp::of);
            let digest = match identifier.identify(&mut image, &mut subject) {
                Ok(digest) => digest,
                Err(failure) => return Some((Task { subject, work: Work::Failed(failure) }, None)),
            };
            if described.contains(&digest) {
                return Some((Task { subject, work: Work::Reuse }, None));
            }
            // A file that is plainly bad costs no call, so it does not count towards the limit.
            let is_sound = || {
                identifier.will_convert(&image)
                    || images::load(&image).and_then(|data| images::inspect(&data)).is_ok()
            };
            match limit.as_mut().filter(|_| is_sound()) {
                Some(0) => {
                    progress
                        .update(|tally| (tally.images, tally.is_limited) = (position as u64, true));
                    return None;
                }
                Some(left) => *left -= 1,
                None => {}
            }
            described.insert(digest);
            Some((Task { subject, work: Work::Describe(image.into()) }, stamp))
        })
    }
}

fn failed(subject: Subject, failure: Failure, work: fn(Failure) -> Work) -> (Task, Option<Stamp>) {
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
