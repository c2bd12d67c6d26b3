//! `wave results prune`

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use super::resume;
use crate::cli::Status;
use crate::records::{Failure, text};
use crate::results::{Closed, Pruned, Results};
use crate::stderr::{count_of, notice};

/// How many folders are named when their results are kept.
const NAMED_FOLDERS: usize = 10;

pub fn run(file: &Path, vouched: &[PathBuf]) -> anyhow::Result<Status> {
    let unchanged = |why: &dyn std::fmt::Display, hint| {
        Failure::fatal(format!("nothing was dropped: {why}"), hint).at(file)
    };
    // Resuming would make the file.
    file.metadata().map_err(|error| Failure::io(file, &error))?;
    let mut results = resume(file, None)?;
    let pruned = results.prune(vouched);
    // Whoever asked for a copy of the dropped results must not lose both it and them.
    print(&results, &pruned)
        .map_err(|error| unchanged(&error, "Let it print all that it drops."))?;
    if let (Closed::Untidy(error), [_, ..]) = (results.close(), &pruned.dropped[..]) {
        let hint = "Check that its folder can be written to, and that the disk has room.";
        return Err(unchanged(&error, hint).into());
    }
    notice(format_args!("{} dropped", count_of(pruned.dropped.len(), "result")));
    Ok(Status::Success)
}

/// `--dry-run`
pub fn list(file: &Path, vouched: &[PathBuf]) -> anyhow::Result<Status> {
    let mut results = Results::read(file, None)?;
    let pruned = results.prune(vouched);
    print(&results, &pruned)?;
    notice(format_args!("{} would be dropped", count_of(pruned.dropped.len(), "result")));
    Ok(Status::Success)
}

fn print(results: &Results, pruned: &Pruned) -> anyhow::Result<()> {
    let (mut stdout, is_terminal) = (BufWriter::new(io::stdout()), io::stdout().is_terminal());
    for &span in &pruned.dropped {
        if is_terminal {
            let path = results.entry(span)?.path().unwrap_or(Path::new("")).to_owned();
            writeln!(stdout, "{}", text::one_line(&path.to_string_lossy()))?;
        } else {
            stdout.write_all(&results.line(span)?)?;
        }
    }
    stdout.flush()?;
    for folder in pruned.doubtful.iter().take(NAMED_FOLDERS) {
        notice(text::one_line(&format!("kept, as it may be unmounted: {}", folder.display())));
    }
    if !pruned.doubtful.is_empty() {
        let places = count_of(pruned.doubtful.len(), "such place");
        notice(format_args!("{places}; if the files there are deleted, add --under DIR"));
    }
    Ok(())
}
