//! `wave describe`

mod args;

use std::io::{self, Write};
use std::sync::Arc;

use serde::Serialize;

pub use self::args::Args;
use super::first_run;
use super::results::write_report;
use crate::cli::Status;
use crate::cli::output::Output;
use crate::cli::runner::is_closed_pipe;
use crate::describe::{
    Batch, Blame, Describer, Ending, Feed, Progress, Schema, Selection, Tally, Verdict,
};
use crate::filters::Ingest;
use crate::images::Fit;
use crate::provider::Provider;
use crate::records::{Code, Event, Events, Failure, Image, Usage, text};
use crate::request::budget_under;
use crate::results::{Closed, FitOptions, Job, Key, Results};
use crate::settings::Settings;
use crate::stderr::{Warnings, notice};

/// What `--dry-run` counts.
#[derive(Serialize)]
#[serde(tag = "type", rename = "plan")]
struct Plan {
    images: u64,
    calls: u64,
    done: u64,
    duplicates: u64,
    failed: u64,
    skipped: u64,
}

/// One run of the command, ready to start.
struct Run {
    args: Args,
    describer: Describer,
    job: Job,
    progress: Progress,
    events: Events,
}

impl Args {
    pub async fn run(mut self) -> anyhow::Result<Status> {
        self.check()?;
        let schema = self.schema.as_deref().map(Schema::from_arg).transpose()?;
        let mut settings = Settings::load()?;
        self.convert |= settings.converts();
        let selection = self.selection()?;
        first_run::complete(&mut settings, self.model.as_deref()).await?;
        let model = settings.seeing_model(self.model.as_deref())?;
        if !self.dry_run {
            model.endpoint()?;
        }
        let progress = Progress::new().listing_skips(self.list_skipped);
        let events = self.events(progress.clone());
        let provider = Provider::new(Arc::new(settings), events.clone(), self.exact)?;
        let describer =
            Describer { provider: provider.with_requests_per_minute(self.rpm), model, schema };
        let fit = FitOptions { tile: !self.no_tile, exact: self.exact };
        let job = Job { digest: describer.job_key(&self.prompt), fit };
        let run = Run { args: self, describer, job, progress, events };
        if run.args.dry_run { run.plan(selection).await } else { run.describe(selection).await }
    }

    fn events(&self, progress: Progress) -> Events {
        let (warnings, verbose) = (Warnings::default(), self.verbose);
        Events::new(move |event| {
            let line = match &event {
                Event::Pipeline { command } if verbose => {
                    Some(text::one_line(&format!("+ {command}")))
                }
                event => warnings.first_time(event),
            };
            line.into_iter().for_each(|line| progress.above(|| notice(line)));
        })
    }
}

impl Run {
    async fn describe(&self, selection: Selection) -> anyhow::Result<Status> {
        let mut results = self.open()?;
        let ask = async |_: &Key, image| match self
            .describer
            .describe(&self.args.prompt, vec![image])
            .await
        {
            Ok(description) => Verdict::Described(description),
            Err(failure) if failure.code == Code::Fatal => {
                Verdict::Failed(failure, Blame::Settings)
            }
            Err(failure) if failure.message.english().starts_with("cannot reach") => {
                Verdict::Failed(failure, Blame::Connection)
            }
            Err(failure) if failure.message.english().starts_with("the request to") => {
                Verdict::Failed(failure, Blame::Server)
            }
            Err(failure) => Verdict::Failed(failure, Blame::Request),
        };
        let jobs = self.args.jobs.get().into();
        let ended = self.work(&mut results, selection, Some(self.ingest()), jobs, ask).await;
        let Usage { prompt_tokens, completion_tokens, total_tokens, .. } =
            self.describer.provider.used();
        let (tally, seconds) = (self.progress.tally(), self.progress.elapsed().as_secs_f64());
        let summary = format!(
            "{} described{} in {seconds:.1} s; {total_tokens} tokens ({prompt_tokens} in, {completion_tokens} out)",
            tally.described,
            tally.rest()
        );
        self.conclude(results, ended, summary).await
    }

    /// Does all that a run does but call and write, so that its counts are the run's.
    async fn plan(&self, selection: Selection) -> anyhow::Result<Status> {
        let mut results = match self.args.output.as_deref().filter(|path| path.is_file()) {
            Some(path) => Results::read(path, Some(self.job.clone()))?,
            None => Results::scratch(self.job.clone()),
        };
        let count = async |_: &Key, _| Verdict::Deferred;
        let ended = self.work(&mut results, selection, Some(self.ingest()), 1, count).await;
        self.progress.close();
        if ended? == Ending::Interrupted {
            return Ok(Status::Interrupted);
        }
        let tally = self.progress.tally();
        let Tally { images, deferred: calls, duplicates, failed, skipped, .. } = tally;
        let done = tally.resumed + tally.described;
        Output::new().write(&Plan { images, calls, done, duplicates, failed, skipped })?;
        notice(format_args!("{images} images need {calls} calls{}", tally.rest()));
        Ok(self.status())
    }

    fn open(&self) -> Result<Results, Failure> {
        let Some(path) = &self.args.output else { return Ok(Results::scratch(self.job.clone())) };
        survive_file_size_limit();
        let results = Results::resume(path, Some(self.job.clone()))?;
        for line in results.torn_lines() {
            let path = text::one_line(&path.to_string_lossy());
            notice(format_args!(
                "{path}: line {line} has a record that was cut short; it is dropped"
            ));
        }
        Ok(results)
    }

    fn ingest(&self) -> Ingest {
        let FitOptions { tile, exact } = self.job.fit;
        let budget = budget_under(&self.describer.model.image);
        let fit = Fit { budget, tile, exact, ..Fit::default() };
        Ingest { fit, english: false, convert: self.args.convert, events: self.events.clone() }
    }

    /// Takes the selected images through a batch, in which `ask` gets those that need a call.
    async fn work(
        &self,
        results: &mut Results,
        selection: Selection,
        ingest: Option<Ingest>,
        jobs: usize,
        ask: impl AsyncFn(&Key, Image) -> Verdict,
    ) -> anyhow::Result<Ending> {
        let feed = Feed {
            selection,
            job: self.job.clone(),
            described: results.described(),
            limit: self.args.limit.map(u64::from),
            progress: self.progress.clone(),
        };
        let output = Output::new();
        let print = |line: &[u8]| self.progress.above(|| output.write_json(line));
        let prints = self.args.output.is_none() && !self.args.dry_run;
        let mut batch = Batch::new(results, self.progress.clone(), prints.then_some(&print));
        let ended = batch.run(feed.start(ingest), jobs, ask).await;
        let unprinted = batch.unprinted();
        if !unprinted.is_empty() && !ended.as_ref().is_err_and(is_closed_pipe) {
            self.progress.above(|| match Results::set_aside(&unprinted) {
                Some(path) => notice(format_args!("the last results are in {}", path.display())),
                None => notice(format_args!(
                    "the last results:\n{}",
                    String::from_utf8_lossy(&unprinted)
                )),
            });
        }
        ended
    }

    /// Closes the results however the batch `ended`, and makes the report.
    async fn conclude(
        &self,
        mut results: Results,
        ended: anyhow::Result<Ending>,
        summary: String,
    ) -> anyhow::Result<Status> {
        let followed = results.follow_moves();
        let missing =
            if matches!(ended, Ok(Ending::Finished)) { results.mark_missing() } else { 0 };
        let writable = results.check();
        let closed = results.close();
        if ended.as_ref().is_err_and(is_closed_pipe) {
            return Ok(Status::Success);
        }
        self.progress.close();
        if self.progress.tally().is_limited {
            notice("stopped at --limit; more images remain");
        }
        if missing > 0 {
            notice(format_args!(
                "{missing} results are of missing files; see `wave results prune`"
            ));
        }
        notice(summary);
        let is_saved = explain(closed);
        if ended? == Ending::Interrupted {
            return Ok(Status::Interrupted);
        }
        followed.and(if is_saved { Ok(()) } else { writable })?;
        match &self.args.report {
            Some(page) => Ok(write_report(page, results, &self.events).await?.max(self.status())),
            None => Ok(self.status()),
        }
    }

    fn status(&self) -> Status {
        if self.progress.tally().failed > 0 { Status::ItemFailed } else { Status::Success }
    }
}

/// Says what is amiss with a closed results file, and whether it holds every result.
fn explain(closed: Closed) -> bool {
    match closed {
        Closed::Tidy => return true,
        Closed::Untidy(error) => {
            notice(format_args!("the file holds every result, but could not be tidied: {error}"));
            return true;
        }
        Closed::SetAside(spare) => notice(format_args!(
            "the results that did not fit wait in {}, where the next run finds them",
            spare.display()
        )),
        Closed::Unsaved(lines) => {
            notice("the results that did not fit follow on stdout; append them to the file");
            let _ = io::stdout()
                .write_all(text::printable(&String::from_utf8_lossy(&lines)).as_bytes());
        }
    }
    false
}

/// Makes a write past `ulimit -f` fail as on a full disk. By default it ends the process.
fn survive_file_size_limit() {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        // The handler stays for the life of the process.
        let _ = signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()));
    }
}
