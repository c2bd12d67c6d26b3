//! `wave describe`

use std::fs::File;
use std::io::{self, IsTerminal};
use std::num::{NonZeroU16, NonZeroU32};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;

use super::first_run;
use crate::cli::Status;
use crate::cli::output::Output;
use crate::cli::runner::is_closed_pipe;
use crate::describe::{Batch, DEFAULT_PROMPT, Describer, Progress, Results, Schema, report};
use crate::filters::{Fit, Ingest};
use crate::provider::Provider;
use crate::records::{Event, Events, Failure, text};
use crate::request::budget_under;
use crate::settings::Settings;
use crate::stderr::{Warnings, notice};

const AFTER_HELP: &str = "\
Examples:
  wave-paste | wave describe
  wave describe ~/Screenshots -j 16 -o results.jsonl --report report.html
  find . -name '*.png' | wave describe --prompt 'Transcribe all text' | jq -r .text

Exit status:
  0    every image has a description
  1    some image or request failed; with -o, the same command retries it
  2    stopped: usage, settings, a wrong key, an unknown model or an empty balance
  130  interrupted";

/// Describe many images, with one result each
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Images and folders; without any, records or paths on stdin
    #[arg(value_name = "FILE|DIR")]
    inputs: Vec<PathBuf>,

    /// The model [default: the vision model, else the main model]
    #[arg(short, long)]
    model: Option<String>,

    /// What to ask about each image
    #[arg(long, value_name = "TEXT", default_value = DEFAULT_PROMPT, hide_default_value = true, allow_hyphen_values = true)]
    prompt: String,

    /// A JSON Schema; results then have `json` in place of `text`
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,

    /// Requests in flight
    #[arg(short, long, value_name = "N", default_value = "4")]
    jobs: NonZeroU16,

    /// Start at most this many requests a minute
    #[arg(long, value_name = "N")]
    rpm: Option<NonZeroU32>,

    /// Write results to this file as they finish, and skip what it already holds
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Also write a page of thumbnails and descriptions
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    /// Count the images and the calls, and make none
    #[arg(long)]
    dry_run: bool,

    /// Do not cut long images into readable slices
    #[arg(long)]
    no_tile: bool,

    /// Keep location metadata, trailing bytes and EXIF rotation
    #[arg(long)]
    exact: bool,

    /// Print each pipeline of filters that is run
    #[arg(short, long)]
    verbose: bool,
}

impl Args {
    pub async fn run(self) -> anyhow::Result<Status> {
        self.check()?;
        let mut settings = Settings::load()?;
        first_run::complete(&mut settings, self.model.as_deref()).await?;
        let model = settings.seeing_model(self.model.as_deref())?;
        if !self.dry_run {
            settings.endpoint(&model.id)?;
        }
        let schema = self.schema.as_deref().map(Schema::read).transpose()?;
        let progress = Progress::new();
        let events = self.events(progress.clone());
        let provider = Provider::new(Arc::new(settings), events.clone(), self.exact)?;
        let describer =
            Describer { provider: provider.with_requests_per_minute(self.rpm), model, schema };
        let mut results = Results::new(describer.job_key(&self.prompt))?;
        if self.dry_run {
            return self.plan(results, &progress);
        }

        if let Some(path) = &self.output {
            results.resume(path)?;
        }
        let ended = self.describe(&describer, &mut results, &progress, &events).await;
        let closing = progress.close(describer.provider.used());
        results
            .compact()
            .context("the results file could not be tidied; it still holds every result")?;
        if !ended.as_ref().is_err_and(is_closed_pipe) {
            notice(closing);
        }
        let status = ended?;
        if let (Some(path), false) = (&self.report, status == Status::Interrupted) {
            report::write(path, &results, events).context("the report could not be written")?;
        }
        Ok(status)
    }

    fn check(&self) -> Result<(), Failure> {
        if self.inputs.is_empty() && io::stdin().is_terminal() {
            return Err(Failure::fatal(
                "there is nothing to describe",
                "Name files or folders, or pipe in paths.",
            ));
        }
        if self.report.is_some() && self.report == self.output {
            return Err(Failure::fatal(
                "the report would replace the results",
                "Give each a name of its own.",
            ));
        }
        self.report.as_deref().map_or(Ok(()), report::check_target)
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

    fn plan(self, mut results: Results, progress: &Progress) -> anyhow::Result<Status> {
        if let Some(path) = self.output.filter(|path| path.is_file()) {
            results.load(File::open(&path).map_err(|error| Failure::io(&path, &error))?, &path)?;
        }
        let plan = Batch::new(&mut results, progress.clone(), None).plan(self.inputs);
        progress.close(Default::default());
        Output::new().write(&plan)?;
        notice(format_args!(
            "{} images need {} calls{}",
            plan.images,
            plan.calls,
            progress.tally().rest()
        ));
        Ok(if plan.failed > 0 { Status::ItemFailed } else { Status::Success })
    }

    async fn describe(
        &self,
        describer: &Describer,
        results: &mut Results,
        progress: &Progress,
        events: &Events,
    ) -> anyhow::Result<Status> {
        let budget = budget_under(&describer.model.image);
        let fit = Fit { budget, tile: !self.no_tile, exact: self.exact, ..Fit::default() };
        let ingest = Ingest { fit, english: false, convert: false, events: events.clone() };
        let output = Output::new();
        let print = |line: &[u8]| output.write_json(line);
        let mut batch =
            Batch::new(results, progress.clone(), self.output.is_none().then_some(&print));
        let ended = tokio::select! {
            ended = batch.run(self.inputs.clone(), ingest, describer, &self.prompt, self.jobs.get().into()) => {
                ended.map(|()| if progress.tally().failed > 0 { Status::ItemFailed } else { Status::Success })
            }
            Ok(()) = tokio::signal::ctrl_c() => Ok(Status::Interrupted),
        };
        batch.flush()?;
        ended
    }
}
