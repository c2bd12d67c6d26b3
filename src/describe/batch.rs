//! The loop of a batch: requests in flight, and each result to its place.

use std::collections::HashMap;
use std::io::{self, IsTerminal};
use std::time::Duration;

use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, Stream, StreamExt};
use tokio::sync::mpsc::Receiver;

use super::Progress;
use super::feed::{Task, Work};
use super::in_order::{InOrder, Print};
use super::interrupt::{interrupted, terminated};
use super::outage::{Outage, Start};
use crate::provider::{Blame, Unanswered};
use crate::records::{Failure, Image};
use crate::results::{Description, Digest, Key, Outcome, Results, Reused, Span, Subject};
use crate::stderr::{count_of, notice, report};

/// How long answers that are already paid for may still arrive once the batch must stop.
const GRACE: Duration = Duration::from_secs(60);
/// The same after an interrupt from a script, which cannot be asked whether to wait.
const SHORT_GRACE: Duration = Duration::from_secs(2);

/// What became of an image that needs a call.
pub enum Verdict {
    Described(Description),
    /// The call is not made in this run.
    Deferred,
    Failed(Unanswered),
}

impl Verdict {
    pub fn failed(failure: Failure, blame: Blame) -> Self {
        Self::Failed(Unanswered { failure, blame })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Finished,
    Interrupted,
}

/// A request that has come back.
struct Answered {
    subject: Subject,
    verdict: Verdict,
    start: Start,
}

pub struct Batch<'a> {
    results: &'a mut Results,
    progress: Progress,
    /// Where the results go if not only to a file.
    stdout: Option<InOrder<'a>>,
    outage: Outage,
    /// Inputs that wait for the verdict on an identical image.
    waiting: HashMap<Digest, Vec<Subject>>,
    /// The images that got no description: a failure, or nothing if they were deferred.
    undescribed: HashMap<Digest, Option<Failure>>,
}

impl<'a> Batch<'a> {
    pub fn new(results: &'a mut Results, progress: Progress, print: Option<Print<'a>>) -> Self {
        Self {
            results,
            progress,
            stdout: print.map(InOrder::new),
            outage: Outage::default(),
            waiting: HashMap::new(),
            undescribed: HashMap::new(),
        }
    }

    /// Has `ask` deal with each image that needs a call, `jobs` at a time. Fails only for what
    /// every later image would meet too: a wrong key, a dead server, a full disk.
    pub async fn run(
        &mut self,
        mut tasks: Receiver<Task>,
        jobs: usize,
        ask: impl AsyncFn(&Key, Image) -> Verdict,
    ) -> anyhow::Result<Ending> {
        let (ask, mut in_flight) = (&ask, FuturesUnordered::new());
        let mut interrupt = interrupted().boxed();
        let mut is_fed = false;
        let ending = loop {
            let running = in_flight.len();
            if is_fed && running == 0 {
                break Ok(Ending::Finished);
            }
            let may_start = running == 0
                || (running < jobs
                    && !self.outage.is_suspected()
                    && self.results.reserve(running + 1).is_ok());
            let step = tokio::select! {
                task = tasks.recv(), if may_start && !is_fed => match task {
                    Some(task) => self.take(task, running).map(|to_ask| {
                        let start = self.outage.start();
                        in_flight.extend(to_ask.map(|(subject, image)| async move {
                            Answered { verdict: ask(&subject.key, image).await, subject, start }
                        }));
                    }),
                    None => {
                        is_fed = true;
                        Ok(())
                    }
                },
                Some(answered) = in_flight.next() => self.receive(answered),
                () = &mut interrupt => break Ok(Ending::Interrupted),
            };
            let checked = step.and_then(|()| self.results.check()).map_err(anyhow::Error::from);
            if let Err(error) = checked.and_then(|()| self.print(InOrder::print_due)) {
                break Err(error);
            }
        };
        drop(tasks);
        if !in_flight.is_empty() {
            let grace = self.grace(&ending, in_flight.len());
            self.collect_late(in_flight, grace).await?;
        }
        let printed = self.print(InOrder::print_rest);
        ending.and_then(|ending| printed.map(|()| ending))
    }

    /// The results that stdout would not take.
    pub fn unprinted(&self) -> Vec<u8> {
        self.stdout.as_ref().map(|stdout| stdout.unprinted(self.results)).unwrap_or_default()
    }

    /// Does what needs no call, and otherwise gives the image to ask about.
    fn take(&mut self, task: Task, running: usize) -> Result<Option<(Subject, Image)>, Failure> {
        let Task { subject, work } = task;
        match work {
            // Other options may have led to the very same request.
            Work::Describe(_) if self.reuse(&subject)? => self.release(subject.key.image)?,
            Work::Describe(image) => {
                self.results.reserve(running + 1)?;
                return Ok(Some((subject, *image)));
            }
            Work::Reuse => self.follow_twin(subject)?,
            Work::Failed(failure) => self.fail(subject, failure)?,
            Work::Upstream(failure) => self.record_failure(subject, failure)?,
        }
        Ok(None)
    }

    fn receive(&mut self, answered: Answered) -> Result<(), Failure> {
        let Answered { mut subject, verdict, start } = answered;
        let image = subject.key.image.clone();
        match verdict {
            Verdict::Described(description) => {
                self.outage.note_answer();
                self.progress.update(|tally| tally.described += 1);
                self.record(subject, Outcome::Description(description))?;
            }
            Verdict::Deferred => {
                self.progress.update(|tally| tally.deferred += 1);
                self.undescribed.extend(image.clone().map(|image| (image, None)));
                self.results.defer(&subject);
            }
            Verdict::Failed(Unanswered { failure, blame }) => {
                subject.server_failed = blame == Blame::Server;
                match blame {
                    Blame::Settings | Blame::CannotSee => return Err(failure),
                    Blame::Request | Blame::Answer => self.outage.note_answer(),
                    // An image that it failed on before proves nothing, and must not stop each rerun.
                    Blame::Server if self.results.has_failed_server(&subject) => {}
                    Blame::Server | Blame::Unreachable => self.outage.note_failure(start),
                }
                if self.outage.is_certain() {
                    self.record_failure(subject, failure.clone())?;
                    return Err(server_is_down(failure));
                }
                return self.fail(subject, failure);
            }
        }
        self.release(image)
    }

    fn grace(&self, ending: &anyhow::Result<Ending>, running: usize) -> Duration {
        let cause = ending.as_ref().err().and_then(|error| error.downcast_ref::<io::Error>());
        let is_watched = io::stderr().is_terminal();
        if cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
            return Duration::ZERO;
        } else if is_watched {
            let line = format!(
                "stopping, with {} under way; Ctrl+C stops at once",
                count_of(running, "request")
            );
            self.progress.above(|| notice(line));
        }
        match ending {
            // The server is well, so every answer will come.
            Err(_) if cause.is_some() || self.results.check().is_err() => Duration::MAX,
            Ok(_) if !is_watched => SHORT_GRACE,
            _ => GRACE,
        }
    }

    /// Keeps the descriptions that still arrive. Failures are left for the next run.
    async fn collect_late(
        &mut self,
        in_flight: impl Stream<Item = Answered>,
        grace: Duration,
    ) -> Result<(), Failure> {
        let patience = tokio::time::timeout(grace, async {
            tokio::select! {
                Ok(()) = tokio::signal::ctrl_c() => {}
                // These often come twice, as from a terminal and its shell, so they show no haste.
                () = terminated().then(|()| tokio::time::sleep(SHORT_GRACE)) => {}
            }
        });
        let mut late = std::pin::pin!(in_flight.take_until(patience));
        while let Some(answered) = late.next().await {
            if matches!(answered.verdict, Verdict::Described(_)) {
                self.receive(answered)?;
            }
        }
        Ok(())
    }

    /// Gives `subject` whatever an identical image got, now or when that is known.
    fn follow_twin(&mut self, subject: Subject) -> Result<(), Failure> {
        let Some(image) = subject.key.image.clone() else { return Ok(()) };
        match self.undescribed.get(&image).cloned() {
            _ if self.reuse(&subject)? => {}
            Some(Some(failure)) => self.fail(subject, failure)?,
            Some(None) => {
                self.progress.update(|tally| tally.duplicates += 1);
                self.results.defer(&subject);
            }
            None => self.waiting.entry(image).or_default().push(subject),
        }
        Ok(())
    }

    fn release(&mut self, image: Option<Digest>) -> Result<(), Failure> {
        let twins = image.and_then(|image| self.waiting.remove(&image));
        twins.into_iter().flatten().try_for_each(|twin| self.follow_twin(twin))
    }

    /// Whether there was a description to give.
    fn reuse(&mut self, subject: &Subject) -> Result<bool, Failure> {
        let Some((how, span)) = self.results.reuse(subject)? else { return Ok(false) };
        self.progress.update(|tally| match how {
            Reused::Done => tally.resumed += 1,
            Reused::Copied => tally.duplicates += 1,
            Reused::Placed => tally.described += 1,
        });
        self.queue(subject.position, span);
        Ok(true)
    }

    fn fail(&mut self, subject: Subject, failure: Failure) -> Result<(), Failure> {
        let named = Failure { path: subject.path.clone(), ..failure.clone() };
        self.progress.above(|| report(&named));
        self.record_failure(subject, failure)
    }

    fn record_failure(&mut self, subject: Subject, failure: Failure) -> Result<(), Failure> {
        let image = subject.key.image.clone();
        self.progress.update(|tally| tally.failed += 1);
        self.undescribed.extend(image.clone().map(|image| (image, Some(failure.clone()))));
        self.record(subject, Outcome::Error(failure))?;
        self.release(image)
    }

    fn record(&mut self, subject: Subject, outcome: Outcome) -> Result<(), Failure> {
        let position = subject.position;
        self.results.add(subject, outcome).map(|span| self.queue(position, span))
    }

    fn queue(&mut self, position: usize, span: Span) {
        self.stdout.iter_mut().for_each(|stdout| stdout.add(position, span));
    }

    fn print(
        &mut self,
        which: fn(&mut InOrder<'a>, &Results) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        self.stdout.as_mut().map_or(Ok(()), |stdout| which(stdout, self.results))
    }
}

fn server_is_down(last: Failure) -> Failure {
    Failure::fatal(
        format!("stopped, because every request now fails: {}", last.message.localized()),
        format!("{} With -o, the same command goes on from here.", last.hint.localized()),
    )
}
