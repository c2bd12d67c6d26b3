//! How a batch is going: a bar on a terminal, and a closing line anywhere.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

use super::select::Skip;
use crate::records::text;
use crate::stderr::notice;
use crate::sync::lock;

/// How many of the files that were skipped for one reason are named at the end.
const NAMED_SKIPS: usize = 5;

#[derive(Debug, Clone, Copy, Default)]
pub struct Tally {
    pub images: u64,
    pub described: u64,
    /// They need a call that this run does not make.
    pub deferred: u64,
    /// Done by an earlier run.
    pub resumed: u64,
    pub duplicates: u64,
    pub failed: u64,
    /// Files and folders that were passed over.
    pub skipped: u64,
    /// `--limit` ended the batch before its inputs did.
    pub is_limited: bool,
}

#[derive(Clone)]
pub struct Progress {
    bar: ProgressBar,
    tally: Arc<Mutex<Tally>>,
    skips: Arc<Mutex<BTreeMap<Skip, Skipped>>>,
    lists_skips: bool,
}

#[derive(Default)]
struct Skipped {
    count: usize,
    first_names: Vec<String>,
}

impl Progress {
    /// Hidden unless stderr is a terminal.
    pub fn new() -> Self {
        let template = "{wide_bar} {pos}/{len}  {rate}  {eta} left  {msg}";
        let style =
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let style =
            style.with_key("rate", |state: &ProgressState, to: &mut dyn std::fmt::Write| {
                let _ = write!(to, "{:.1}/s", state.per_sec());
            });
        let bar = ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear);
        Self { bar, tally: Arc::default(), skips: Arc::default(), lists_skips: false }
    }

    /// Names each skipped file as it is met, rather than a few at the end.
    pub fn listing_skips(self, lists_skips: bool) -> Self {
        Self { lists_skips, ..self }
    }

    pub fn skip(&self, path: &Path, why: Skip) {
        self.update(|tally| tally.skipped += 1);
        if self.lists_skips {
            let line = format!("skipped as {}: {}", reason(why), path.display());
            return self.above(|| notice(text::one_line(&line)));
        }
        let mut skips = lock(&self.skips);
        let skipped = skips.entry(why).or_default();
        skipped.count += 1;
        if skipped.count <= NAMED_SKIPS {
            skipped.first_names.push(path.file_name().unwrap_or_default().display().to_string());
        }
    }

    pub fn update(&self, change: impl FnOnce(&mut Tally)) {
        let mut tally = lock(&self.tally);
        change(&mut tally);
        // What took no time would make the rate and the time left meaningless.
        self.bar.set_length(tally.images.saturating_sub(tally.resumed));
        self.bar.set_position(tally.described + tally.deferred + tally.duplicates + tally.failed);
        self.bar.set_message(format!("{} failed", tally.failed));
    }

    pub fn tally(&self) -> Tally {
        *lock(&self.tally)
    }

    /// Lifts the bar while `print` writes.
    pub fn above<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }

    pub fn elapsed(&self) -> Duration {
        self.bar.elapsed()
    }

    /// Clears the bar, and says what was skipped.
    pub fn close(&self) {
        self.bar.finish_and_clear();
        for (why, Skipped { count, first_names }) in lock(&self.skips).iter() {
            let more = match count - first_names.len() {
                0 => String::new(),
                more => format!(" and {more} more (--list-skipped names them)"),
            };
            let names = text::one_line(&first_names.join(", "));
            notice(format_args!("{count} skipped as {}: {names}{more}", reason(*why)));
        }
    }
}

fn reason(why: Skip) -> &'static str {
    match why {
        Skip::Convertible => "needing --convert",
        Skip::NotImage => "not images",
        Skip::SystemFolder => "thumbnails or trash",
        Skip::Excluded => "excluded",
        Skip::Older => "older than --since",
    }
}

impl Tally {
    /// The counts that every kind of run has, where they are not zero.
    pub fn rest(&self) -> String {
        let counts = [
            (self.resumed, "already done"),
            (self.duplicates, "identical to another"),
            (self.failed, "failed"),
            (self.skipped, "skipped"),
        ];
        counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!(", {count} {what}"))
            .collect()
    }
}
