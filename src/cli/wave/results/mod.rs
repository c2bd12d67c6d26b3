//! `wave results`

mod prune;
mod search;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::cli::Status;
use crate::describe::interrupted;
use crate::filters::in_background;
use crate::records::{Events, Failure, text};
use crate::results::export::Table;
use crate::results::{Job, Results, report};
use crate::stderr::{count_of, notice, warnings_only};

const AFTER_HELP: &str = "\
FILE is what `wave describe -o` wrote. None of these needs a model.

Examples:
  wave results search 'login error' results.jsonl
  wave results search 发票 results.jsonl --limit 3 | wave 'Which is the latest?'
  wave results export --csv results.jsonl > results.csv
  wave results report results.jsonl
  wave results prune results.jsonl --dry-run

Exit status:
  0    done
  1    nothing matches, or a line could not be read
  2    could not run
  130  interrupted";

/// Search, export, show and prune the results of a batch
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP, mut_subcommands = |action| action.after_help(AFTER_HELP))]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    Search(search::Args),
    /// Write the results on stdout as a table for a spreadsheet
    Export {
        file: PathBuf,

        /// As CSV, with a column for each field of the schema (the default)
        #[arg(long)]
        csv: bool,
    },
    /// Make a page of thumbnails and descriptions
    Report {
        file: PathBuf,

        /// The page [default: beside FILE, ending in .html]
        #[arg(short, long, value_name = "FILE.html")]
        output: Option<PathBuf>,
    },
    /// Drop the results of deleted files, and print them
    Prune {
        file: PathBuf,

        /// Files missing under this folder are deleted, not on an unmounted drive (repeatable)
        #[arg(long, value_name = "DIR")]
        under: Vec<PathBuf>,

        /// Print them, and drop nothing
        #[arg(long)]
        dry_run: bool,
    },
}

impl Args {
    pub fn run(self) -> anyhow::Result<Status> {
        match self.action {
            Action::Search(args) => args.run(),
            Action::Export { file, csv: _ } => export(&file),
            Action::Report { file, output } => super::block_on(make_report(&file, output)),
            Action::Prune { file, under, dry_run: true } => prune::list(&file, &under),
            Action::Prune { file, under, dry_run: false } => prune::run(&file, &under),
        }
    }

    pub fn writes_records(&self) -> bool {
        matches!(self.action, Action::Search(_))
    }
}

/// Opens a results file to change it, and says what a kill had left in it.
pub fn resume(path: &Path, job: Option<Job>) -> Result<Results, Failure> {
    let results = Results::resume(path, job)?;
    for line in results.torn_lines() {
        let path = text::one_line(&path.to_string_lossy());
        notice(format_args!("{path}: line {line} has a record that was cut short; it is dropped"));
    }
    Ok(results)
}

fn export(file: &Path) -> anyhow::Result<Status> {
    let mut results = Results::read(file, None)?;
    results.mark_missing();
    let cut = Table::new(&results)?.write(io::stdout().lock())?;
    if cut > 0 {
        notice(format_args!("{} cut to Excel's 32,767 characters", count_of(cut, "cell")));
    }
    Ok(Status::Success)
}

async fn make_report(file: &Path, output: Option<PathBuf>) -> anyhow::Result<Status> {
    let beside = file.with_extension("html");
    if output.is_none() && beside.exists() && !report::is_report(&beside) {
        let hint = "Name the page with -o.";
        return Err(Failure::fatal("is not a report, so it is not replaced", hint)
            .at(&beside)
            .into());
    }
    let page = output.unwrap_or(beside);
    report::check_target(&page, Some(file))?;
    let status = write_report(&page, Results::read(file, None)?, &warnings_only()).await?;
    if status == Status::Success {
        notice(text::one_line(&format!("wrote {}", page.display())));
    }
    Ok(status)
}

/// Writes the page on another thread, so that Ctrl+C is heard and leaves no half of it behind.
pub async fn write_report(
    page: &Path,
    results: Results,
    events: &Events,
) -> Result<Status, Failure> {
    let stop = Arc::new(AtomicBool::new(false));
    let (page, events, flag) = (page.to_owned(), events.clone(), Arc::clone(&stop));
    let writing = in_background(move || report::write(&page, &results, &events, &flag));
    let mut writing = std::pin::pin!(writing);
    tokio::select! {
        written = &mut writing => written.map(|()| Status::Success),
        () = interrupted() => {
            stop.store(true, Ordering::Relaxed);
            tokio::select! {
                _ = writing => {}
                _ = tokio::signal::ctrl_c() => {}
            }
            Ok(Status::Interrupted)
        }
    }
}
