//! The loop of a batch: requests in flight, and each result to its place.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde::Serialize;

use super::feed::{self, InputId, Task, Work};
use super::record::{Description, Outcome};
use super::results::Span;
use super::{Describer, Progress, Results};
use crate::filters::Ingest;
use crate::images;
use crate::records::{Code, Failure, Usage};
use crate::stderr::report;

/// How long answers that are already paid for may still arrive once the batch must stop.
const GRACE: Duration = Duration::from_secs(2);

type Print<'a> = &'a dyn Fn(&[u8]) -> io::Result<()>;

/// What `--dry-run` counts.
#[derive(Serialize)]
#[serde(tag = "type", rename = "plan")]
pub struct Plan {
    pub images: u64,
    pub calls: u64,
    pub done: u64,
    pub duplicates: u64,
    pub failed: u64,
    pub skipped: u64,
}

pub struct Batch<'a> {
    results: &'a mut Results,
    progress: Progress,
    /// Takes each line in input order, unless a file takes them as they come.
    in_order: Option<Print<'a>>,
    early: BTreeMap<usize, Span>,
    next: usize,
    /// Inputs that wait for the result of an identical image.
    waiting: HashMap<String, Vec<InputId>>,
    failures: HashMap<String, Span>,
}

impl<'a> Batch<'a> {
    pub fn new(results: &'a mut Results, progress: Progress, in_order: Option<Print<'a>>) -> Self {
        Self {
            results,
            progress,
            in_order,
            early: BTreeMap::new(),
            next: 0,
            waiting: HashMap::new(),
            failures: HashMap::new(),
        }
    }

    pub fn plan(&self, arguments: Vec<PathBuf>) -> Plan {
        for Task { id, work } in
            feed::tasks(arguments, self.results.hashes(), self.progress.clone())
        {
            let checked = match work {
                Work::Reuse if self.results.is_done(&id) => {
                    self.progress.update(|tally| tally.resumed += 1);
                    continue;
                }
                Work::Reuse => {
                    self.progress.update(|tally| tally.duplicates += 1);
                    continue;
                }
                Work::Describe(image) => images::load(&image)
                    .and_then(|data| images::inspect(&data))
                    .map_err(|f| image.fail(f)),
                Work::Failed(failure) | Work::Upstream(failure) => Err(failure),
            };
            match checked {
                Ok(_) => self.progress.update(|tally| tally.described += 1),
                Err(failure) => self.count_failure(&failure, true),
            }
        }
        let tally = self.progress.tally();
        let (images, calls, done) = (tally.images, tally.described, tally.resumed);
        Plan {
            images,
            calls,
            done,
            duplicates: tally.duplicates,
            failed: tally.failed,
            skipped: tally.skipped,
        }
    }

    /// Ends early only for what every later request would meet too, such as a wrong key.
    pub async fn run(
        &mut self,
        arguments: Vec<PathBuf>,
        ingest: Ingest,
        describer: &Describer,
        prompt: &str,
        jobs: usize,
    ) -> anyhow::Result<()> {
        let tasks = feed::tasks(arguments, self.results.hashes(), self.progress.clone());
        let mut tasks = feed::fitted(tasks, ingest, jobs.min(16));
        let mut in_flight = FuturesUnordered::new();
        let fatal = loop {
            tokio::select! {
                Some(Task { id, work }) = tasks.recv(), if in_flight.len() < jobs => match work {
                    Work::Describe(image) => {
                        in_flight.push(async move { (id, describer.describe(prompt, vec![*image]).await) });
                    }
                    Work::Reuse => self.reuse(id)?,
                    Work::Failed(failure) => self.finish(id, Err(failure), true)?,
                    Work::Upstream(failure) => self.finish(id, Err(failure), false)?,
                },
                Some((id, result)) = in_flight.next() => match result {
                    Err(failure) if failure.code == Code::Fatal => break failure,
                    result => self.finish(id, result, true)?,
                },
                else => return Ok(()),
            }
        };
        let mut late = std::pin::pin!(in_flight.take_until(tokio::time::sleep(GRACE)));
        while let Some((id, result)) = late.next().await {
            if result.is_ok() {
                self.finish(id, result, true)?;
            }
        }
        Err(fatal.into())
    }

    /// Writes the results that still wait for an earlier one, which will now never come.
    pub fn flush(&mut self) -> io::Result<()> {
        std::mem::take(&mut self.early).into_values().try_for_each(|span| self.print(span))
    }

    fn finish(
        &mut self,
        id: InputId,
        result: Result<Description, Failure>,
        is_news: bool,
    ) -> io::Result<()> {
        let hash = id.hash.clone().unwrap_or_default();
        match result {
            Ok(description) => {
                self.progress.update(|tally| tally.described += 1);
                self.record(id, Outcome::Description(description))?;
            }
            Err(failure) => {
                self.count_failure(&Failure { path: id.path.clone(), ..failure.clone() }, is_news);
                let span = self.record(id, Outcome::Error(failure))?;
                self.failures.insert(hash.clone(), span);
            }
        }
        self.waiting.remove(&hash).into_iter().flatten().try_for_each(|twin| self.reuse(twin))
    }

    fn reuse(&mut self, id: InputId) -> io::Result<()> {
        if self.in_order.is_none() && self.results.is_done(&id) {
            self.results.reorder(&id);
            self.progress.update(|tally| tally.resumed += 1);
            return Ok(());
        }
        let hash = id.hash.clone().unwrap_or_default();
        let Some(span) = self.results.description_of(&hash).or(self.failures.get(&hash).copied())
        else {
            self.waiting.entry(hash).or_default().push(id);
            return Ok(());
        };
        match self.results.entry(span)?.outcome {
            Outcome::Description(description) => {
                self.progress.update(|tally| tally.duplicates += 1);
                let unpaid = Description { usage: Usage::default(), ..description };
                self.record(id, Outcome::Description(unpaid)).map(drop)
            }
            Outcome::Error(failure) => self.finish(id, Err(failure), true),
        }
    }

    fn record(&mut self, id: InputId, outcome: Outcome) -> io::Result<Span> {
        let position = id.position;
        let span = self.results.add(id, outcome)?;
        if self.in_order.is_some() {
            self.early.insert(position, span);
            while let Some(due) = self.early.remove(&self.next) {
                self.print(due)?;
                self.next += 1;
            }
        }
        Ok(span)
    }

    fn print(&mut self, span: Span) -> io::Result<()> {
        let line = self.results.line(span)?;
        self.in_order.map_or(Ok(()), |print| self.progress.above(|| print(&line)))
    }

    fn count_failure(&self, failure: &Failure, is_news: bool) {
        self.progress.update(|tally| tally.failed += 1);
        if is_news {
            self.progress.above(|| report(failure));
        }
    }
}
