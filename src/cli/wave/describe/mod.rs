//! `wave describe`

mod args;
mod batch_files;
mod run;

use std::cell::Cell;
use std::sync::Arc;

use serde::Serialize;

pub use self::args::Args;
use self::run::Run;
use super::first_run;
use crate::cli::Status;
use crate::cli::output::Output;
use crate::describe::{Describer, Ending, Progress, Schema, Selection, Tally, Verdict};
use crate::provider::{Blame, Provider};
use crate::records::{Event, Events, Usage, text};
use crate::results::{FitOptions, Job, Key, Results};
use crate::settings::Settings;
use crate::stderr::{Warnings, count_of, notice};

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
    estimated_input_tokens: u64,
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
        if self.makes_calls() {
            model.endpoint()?;
        }
        let progress = Progress::new().listing_skips(self.list_skipped);
        let events = self.events(progress.clone());
        let provider = Provider::new(Arc::new(settings), events.clone(), self.exact)?
            .with_lossless(self.lossless);
        let describer =
            Describer { provider: provider.with_requests_per_minute(self.rpm), model, schema };
        let fit = FitOptions { tile: !self.no_tile, exact: self.exact, lossless: self.lossless };
        let job = Job { digest: describer.job_digest(&self.prompt), fit };
        let run = Run { args: self, describer, job, progress, events };
        match &run.args.requests {
            _ if run.args.dry_run => plan(&run, selection).await,
            Some(folder) => batch_files::write_requests(&run, selection, folder).await,
            None if run.args.answers.is_empty() => describe(&run, selection).await,
            None => batch_files::file_answers(&run, selection).await,
        }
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

async fn describe(run: &Run, selection: Selection) -> anyhow::Result<Status> {
    let mut results = run.open()?;
    let ask = async |_: &Key, image| {
        let described = run.describer.describe(&run.args.prompt, vec![image]).await;
        described.map_or_else(Verdict::Failed, Verdict::Described)
    };
    let jobs = run.args.jobs.get().into();
    let ended = run.work(&mut results, selection, Some(run.ingest()), jobs, ask).await;
    let (tally, seconds) = (run.progress.tally(), run.progress.elapsed().as_secs_f64());
    let tokens = tokens(run.describer.provider.used());
    let summary =
        format!("{} described{} in {seconds:.1} s; {tokens}", tally.described, tally.rest());
    run.conclude(results, ended, summary).await
}

/// Does all that a run does but call and write, so that its counts are the run's.
async fn plan(run: &Run, selection: Selection) -> anyhow::Result<Status> {
    let mut results = match run.args.output.as_deref().filter(|path| path.is_file()) {
        Some(path) => Results::read(path, Some(run.job.clone()))?,
        None => Results::scratch(run.job.clone()),
    };
    let estimate = Cell::new(0);
    let count = async |_: &Key, image| match run.describer.estimate_tokens(&run.args.prompt, image)
    {
        Ok(tokens) => {
            estimate.set(estimate.get() + tokens);
            Verdict::Deferred
        }
        Err(failure) => Verdict::failed(failure, Blame::Request),
    };
    let ended = run.work(&mut results, selection, Some(run.ingest()), 1, count).await;
    run.progress.close();
    if ended? == Ending::Interrupted {
        return Ok(Status::Interrupted);
    }
    let tally = run.progress.tally();
    let Tally { images, deferred: calls, duplicates, failed, skipped, .. } = tally;
    let (done, estimated_input_tokens) = (tally.resumed + tally.described, estimate.get());
    let plan = Plan { images, calls, done, duplicates, failed, skipped, estimated_input_tokens };
    Output::new().write(&plan)?;
    notice(format_args!(
        "{} for {}{}; an estimated {estimated_input_tokens} input tokens",
        count_of(calls, "call"),
        count_of(images, "image"),
        tally.rest()
    ));
    Ok(run.status())
}

fn tokens(Usage { prompt_tokens, completion_tokens, total_tokens, .. }: Usage) -> String {
    format!("{total_tokens} tokens ({prompt_tokens} in, {completion_tokens} out)")
}
