//! The flags of `wave describe`.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::num::{NonZeroU16, NonZeroU32, NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::time::SystemTime;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use crate::cli::wave::history::age;
use crate::describe::{DEFAULT_PROMPT, Exclusions, Selection};
use crate::records::Failure;
use crate::results::report;

const AFTER_HELP: &str = "\
Examples:
  wave-paste | wave describe
  wave describe ~/Screenshots -j 16 -o results.jsonl --report report.html
  wave describe receipts --schema 'merchant, total float, date' --limit 3
  wave describe photos -o results.jsonl --requests batch
  find . -name '*.png' | wave describe --prompt 'Transcribe all text' | jq -r .text

Exit status:
  0    every image has a description
  1    some image or request failed; with -o, the same command retries it
  2    stopped: usage, settings, a wrong key, an empty balance, a dead server or a full disk
  130  interrupted";

const CHOOSING: &str = "Choosing what to pay for";
const BATCH_FILES: &str = "Through a batch API";

/// Describe many images, with one result each
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Images and folders; without any, records or paths on stdin
    #[arg(value_name = "FILE|DIR")]
    pub(super) inputs: Vec<PathBuf>,

    /// The model [default: the vision model, else the main model]
    #[arg(short, long)]
    pub(super) model: Option<String>,

    /// What to ask about each image
    #[arg(long, value_name = "TEXT", default_value = DEFAULT_PROMPT, hide_default_value = true, allow_hyphen_values = true)]
    pub(super) prompt: String,

    /// A JSON Schema, or fields such as 'merchant, total float'; results then have `json`
    #[arg(long, value_name = "FILE|FIELDS", value_hint = clap::ValueHint::FilePath)]
    pub(super) schema: Option<OsString>,

    /// Requests in flight
    #[arg(short, long, value_name = "N", default_value = "4")]
    pub(super) jobs: NonZeroU16,

    /// Start at most this many requests a minute
    #[arg(long, value_name = "N")]
    pub(super) rpm: Option<NonZeroU32>,

    /// Write results to this file as they finish, and skip what it already holds
    #[arg(short, long, value_name = "FILE")]
    pub(super) output: Option<PathBuf>,

    /// Also write a page of thumbnails and descriptions
    #[arg(long, value_name = "FILE.html")]
    pub(super) report: Option<PathBuf>,

    /// Also take HEIC, AVIF, TIFF, BMP, SVG and PDF, with one result for each page
    #[arg(long)]
    pub(super) convert: bool,

    /// Do not cut long images into readable slices
    #[arg(long)]
    pub(super) no_tile: bool,

    /// Keep metadata, trailing bytes and EXIF rotation
    #[arg(long)]
    pub(super) exact: bool,

    /// Keep every colour of a scaled PNG
    #[arg(long)]
    pub(super) lossless: bool,

    /// Print each pipeline of filters that is run
    #[arg(short, long)]
    pub(super) verbose: bool,

    /// Count the images, the calls and their input tokens, and make no call
    #[arg(long, help_heading = CHOOSING)]
    pub(super) dry_run: bool,

    /// Leave out files and folders that match, such as '*.gif' or 'raw/**' (repeatable)
    #[arg(long, value_name = "GLOB", help_heading = CHOOSING)]
    exclude: Vec<String>,

    /// Leave out files last changed before a date (2026-03-01) or an age (7d, 12h)
    #[arg(long, value_name = "DATE|AGE", value_parser = moment, help_heading = CHOOSING)]
    since: Option<SystemTime>,

    /// Stop after this many images that need a call
    #[arg(long, value_name = "N", help_heading = CHOOSING)]
    pub(super) limit: Option<NonZeroU64>,

    /// Name every skipped file on stderr
    #[arg(long, help_heading = CHOOSING)]
    pub(super) list_skipped: bool,

    /// Write what is still to do as a provider's batch files, and make no call
    #[arg(long, value_name = "DIR", requires = "output", conflicts_with = "dry_run", help_heading = BATCH_FILES)]
    pub(super) requests: Option<PathBuf>,

    /// At most this many requests in a file [default: the provider's limit]
    #[arg(long, value_name = "N", requires = "requests", help_heading = BATCH_FILES)]
    pub(super) per_file: Option<NonZeroUsize>,

    /// Check and file the output of those batches, and make no call
    #[arg(long, value_name = "FILE", num_args = 1.., requires = "output", help_heading = BATCH_FILES)]
    #[arg(conflicts_with_all = ["requests", "dry_run"])]
    pub(super) answers: Vec<PathBuf>,
}

impl Args {
    pub(super) fn check(&self) -> Result<(), Failure> {
        if self.inputs.is_empty() && io::stdin().is_terminal() {
            return Err(Failure::fatal(
                "there is nothing to describe",
                "Name files or folders, or pipe in paths.",
            ));
        }
        let Some(page) = &self.report else { return Ok(()) };
        report::check_target(page, self.output.as_deref())
    }

    pub(super) fn makes_calls(&self) -> bool {
        !self.dry_run && self.requests.is_none() && self.answers.is_empty()
    }

    pub(super) fn selection(&self) -> Result<Selection, Failure> {
        let exclusions = Exclusions::new(&self.exclude)?;
        Ok(Selection {
            arguments: self.inputs.clone(),
            exclusions,
            since: self.since,
            convert: self.convert,
        })
    }
}

/// A date or time, local unless it names an offset, or else an age.
fn moment(text: &str) -> Result<SystemTime, &'static str> {
    let text = text.trim();
    let local = || TimeZone::system().to_timestamp(text.parse::<DateTime>().ok()?).ok();
    let absolute =
        text.parse::<Timestamp>().ok().or_else(local).and_then(|time| time.try_into().ok());
    // A bare number could be a year as well as a count of days.
    let has_unit = text.ends_with(char::is_alphabetic);
    let relative = || SystemTime::now().checked_sub(age(text).ok().filter(|_| has_unit)?);
    absolute
        .or_else(relative)
        .ok_or("expected a date such as 2026-03-01, or an age such as 7d or 12h")
}
