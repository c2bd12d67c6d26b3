//! What every kind of run shares: its results file, its batch, and its closing words.

use super::Args;
use crate::cli::Status;
use crate::cli::output::Output;
use crate::cli::runner::is_closed_pipe;
use crate::cli::wave::results::{resume, write_report};
use crate::describe::{Batch, Describer, Ending, Feed, Progress, Selection, Verdict};
use crate::filters::Ingest;
use crate::images::Fit;
use crate::records::{Events, Failure, Image};
use crate::request::budget_under;
use crate::results::{Closed, FitOptions, Job, Key, Results};
use crate::stderr::{count_of, notice};

pub struct Run {
    pub args: Args,
    pub describer: Describer,
    pub job: Job,
    pub progress: Progress,
    pub events: Events,
}

impl Run {
    pub fn open(&self) -> Result<Results, Failure> {
        let Some(path) = &self.args.output else { return Ok(Results::scratch(self.job.clone())) };
        survive_file_size_limit();
        resume(path, Some(self.job.clone()))
    }

    pub fn ingest(&self) -> Ingest {
        let FitOptions { tile, exact, lossless } = self.job.fit;
        let budget = budget_under(&self.describer.model.image);
        let fit = Fit { budget, tile, exact, lossless, ..Fit::default() };
        Ingest { fit, english: false, convert: self.args.convert, events: self.events.clone() }
    }

    /// Takes the selected images through a batch, in which `ask` gets those that need a call.
    pub async fn work(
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
            failed: results.failed(),
            // The command that wrote the requests is repeated to file their answers, all of them.
            limit: self.args.limit.filter(|_| self.args.answers.is_empty()).map(u64::from),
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
    pub async fn conclude(
        &self,
        mut results: Results,
        ended: anyhow::Result<Ending>,
        summary: String,
    ) -> anyhow::Result<Status> {
        let is_finished = matches!(ended, Ok(Ending::Finished));
        let followed = results.follow_moves(is_finished);
        let missing = if is_finished { results.mark_missing() } else { 0 };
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
                "no file for {}; see `wave results prune`",
                count_of(missing, "result")
            ));
        }
        notice(summary);
        let is_saved = matches!(closed, Closed::Tidy | Closed::Untidy(_));
        explain(closed);
        if ended? == Ending::Interrupted {
            return Ok(Status::Interrupted);
        }
        followed.and(if is_saved { Ok(()) } else { writable })?;
        match &self.args.report {
            Some(page) => Ok(write_report(page, results, &self.events).await?.max(self.status())),
            None => Ok(self.status()),
        }
    }

    pub fn status(&self) -> Status {
        if self.progress.tally().failed > 0 { Status::ItemFailed } else { Status::Success }
    }
}

/// Says what is amiss with a closed results file.
fn explain(closed: Closed) {
    match closed {
        Closed::Tidy => {}
        Closed::Untidy(error) => {
            notice(format_args!("the file holds every result, but could not be tidied: {error}"));
        }
        Closed::SetAside(spare) => notice(format_args!(
            "the results that did not fit wait in {}, where the next run finds them",
            spare.display()
        )),
        Closed::Unsaved(lines) => {
            notice("the results that did not fit follow on stdout; append them to the file");
            let mut lines =
                lines.split_inclusive(|&byte| byte == b'\n').filter(|line| line.len() > 1);
            let _ = lines.try_for_each(|line| Output::new().write_json(line));
        }
    }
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
