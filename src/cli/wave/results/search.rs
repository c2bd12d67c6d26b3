//! `wave results search`

use std::env;
use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use console::style;

use crate::cli::Status;
use crate::cli::output::Output;
use crate::cli::table::styled_table;
use crate::filters::{Filter, Invocation};
use crate::records::{Code, Failure, Record, text};
use crate::results::search::{Hit, Query, Search};
use crate::results::unreadable;
use crate::stderr::{notice, report, warnings_only};

/// How many matches a terminal gets unless `--limit` says otherwise.
const TABLE_ROWS: usize = 50;
const THUMBNAILS: usize = 10;
const THUMBNAIL_CELLS: &str = "40x10";
/// Characters shown before each match in an excerpt, and after each but the last.
const CONTEXT: usize = 8;
/// No line of a terminal holds more.
const MAX_EXCERPT_CHARS: usize = 240;
const NAMED_DAMAGES: usize = 5;

/// Find images by words in their descriptions or file names, best first
///
/// A terminal gets a table. A pipe gets image records, which keep their descriptions.
#[derive(clap::Args)]
pub struct Args {
    /// Words that must all occur, in any letter case; "double quotes" keep words together
    query: String,

    /// Results files; - is stdin
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    /// At most this many [default: 50 on a terminal, 10 with --show, else all]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<NonZeroUsize>,

    /// Draw a thumbnail of each
    #[arg(long)]
    show: bool,

    /// On a pipe, also give the matches whose file is missing
    #[arg(long)]
    all: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Status> {
        let query = Query::new(&self.query)?;
        let mut search = Search::new(&query);
        for path in &self.files {
            if path == Path::new("-") {
                search.read(io::stdin(), Path::new("stdin"))?;
            } else {
                search.read(File::open(path).map_err(|error| unreadable(path, &error))?, path)?;
            }
        }
        search.damaged.iter().take(NAMED_DAMAGES).for_each(report);
        let status = if search.damaged.is_empty() { Status::Success } else { Status::ItemFailed };

        let is_terminal = io::stdout().is_terminal();
        let usual = match (self.show, is_terminal) {
            (true, _) => THUMBNAILS,
            (false, true) => TABLE_ROWS,
            (false, false) => usize::MAX,
        };
        let wanted = self.limit.map_or(usual, usize::from);
        let (hits, count) = search.finish(wanted);
        if hits.is_empty() {
            let failure = Failure::new(Code::NoImage, "no description matches", "Try fewer words.");
            report(&failure);
            // Silence would let a later stage answer as if it had seen the images.
            if !is_terminal {
                Output::new().write(&Record::Error(failure))?;
            }
            return Ok(Status::ItemFailed);
        } else if !is_terminal && !self.show {
            return Ok(self.write_records(&hits, wanted)?.max(status));
        }

        let shown = &hits[..wanted.min(hits.len())];
        if self.show {
            shown.iter().try_for_each(|hit| draw(hit, &query))?;
        } else {
            let rows = shown.iter().map(|hit| row(hit, &query));
            let table = styled_table(["FILE", "DESCRIPTION"], rows, |cell| marked(cell, &query));
            io::stdout().write_all(table.as_bytes())?;
        }
        if shown.len() < count {
            notice(format_args!("{} of {count} matches; --limit shows more", shown.len()));
        }
        Ok(status)
    }

    fn write_records(&self, hits: &[Hit], wanted: usize) -> io::Result<Status> {
        // One missing file would make the next stage refuse a question about the others.
        let present = hits.partition_point(|hit| !hit.file_missing);
        let usable = if self.all || present == 0 { hits } else { &hits[..present] };
        if usable.len() < hits.len().min(wanted) {
            let count = hits.len() - present;
            notice(format_args!("{count} left out, whose file is missing; --all includes them"));
        }

        let (mut stdout, events) =
            (BufWriter::with_capacity(64 << 10, io::stdout()), warnings_only());
        let mut status = Status::Success;
        for hit in usable.iter().take(wanted) {
            if let Some(pieces) = hit.image_line() {
                pieces.iter().try_for_each(|piece| stdout.write_all(piece))?;
                continue;
            }
            let image = hit.image(&events).inspect_err(|failure| {
                report(failure);
                status = Status::ItemFailed;
            });
            serde_json::to_writer(&mut stdout, &Record::from(image))?;
            stdout.write_all(b"\n")?;
        }
        stdout.flush().map(|()| status)
    }
}

/// The file with its notes, and the part of the description that matches.
fn row(hit: &Hit, query: &Query) -> [String; 2] {
    let (words, notes) = hit.for_reading().unwrap_or_default();
    let notes: String = notes.iter().map(|note| format!(" [{note}]")).collect();
    let words = words.split_whitespace().collect::<Vec<_>>().join(" ");
    [format!("{}{notes}", shortened(&hit.path).display()), excerpt(&words, query)]
}

/// `path` from the working directory or from `~`, if it lies under one of them.
fn shortened(path: &Path) -> PathBuf {
    let from_here = || Some(path.strip_prefix(env::current_dir().ok()?).ok()?.to_owned());
    let from_home = || Some(Path::new("~").join(path.strip_prefix(env::home_dir()?).ok()?));
    from_here().or_else(from_home).unwrap_or_else(|| path.into())
}

/// `words` with long stretches cut out before and between the matches.
fn excerpt(words: &str, query: &Query) -> String {
    let (mut excerpt, mut from) = (String::new(), 0);
    for place in query.first_places(words) {
        let gap: Vec<char> = words[from..place.start].chars().collect();
        let kept = if from == 0 { 0 } else { CONTEXT };
        if gap.len() > kept + 2 * CONTEXT {
            excerpt.extend(gap[..kept].iter().chain(&['…']).chain(&gap[gap.len() - CONTEXT..]));
        } else {
            excerpt.extend(gap);
        }
        excerpt += &words[place.clone()];
        from = place.end;
    }
    excerpt.extend(words[from..].chars().take(MAX_EXCERPT_CHARS));
    excerpt
}

fn marked(cell: &str, query: &Query) -> String {
    let (mut marked, mut from) = (String::new(), 0);
    for place in query.places(cell) {
        marked += &cell[from..place.start];
        marked += &style(&cell[place.clone()]).yellow().bold().to_string();
        from = place.end;
    }
    marked + &cell[from..]
}

/// A thumbnail over its row. wave-shrink inherits the terminal, to ask which graphics that has.
fn draw(hit: &Hit, query: &Query) -> anyhow::Result<()> {
    if let Some(image) = hit.image(&warnings_only()).ok().filter(|_| !hit.file_missing) {
        let mut shrink =
            Invocation::new(Filter::Shrink).option("--show", Some(THUMBNAIL_CELLS)).command();
        let mut shrink =
            shrink.stdin(Stdio::piped()).spawn().map_err(|error| Filter::Shrink.unusable(error))?;
        // If it cannot draw the image it says why, and the row is still worth having.
        let _ = shrink
            .stdin
            .take()
            .map(|stdin| serde_json::to_writer(BufWriter::new(stdin), &Record::Image(image)));
        shrink.wait()?;
    }
    let [file, words] = row(hit, query).map(|cell| marked(&text::one_line(&cell), query));
    Ok(writeln!(io::stdout(), "{file}\n{words}\n")?)
}
