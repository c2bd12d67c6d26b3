//! How a batch is going: a bar on a terminal, and a closing line anywhere.

use std::sync::{Arc, Mutex};

use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

use crate::records::Usage;
use crate::sync::lock;

#[derive(Debug, Clone, Copy, Default)]
pub struct Tally {
    pub images: u64,
    pub described: u64,
    /// Done by an earlier run.
    pub resumed: u64,
    pub duplicates: u64,
    pub failed: u64,
    /// Files that are not images.
    pub skipped: u64,
}

#[derive(Clone)]
pub struct Progress {
    bar: ProgressBar,
    tally: Arc<Mutex<Tally>>,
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
        Self { bar, tally: Arc::default() }
    }

    pub fn update(&self, change: impl FnOnce(&mut Tally)) {
        let mut tally = lock(&self.tally);
        change(&mut tally);
        // What took no time would make the rate and the time left meaningless.
        self.bar.set_length(tally.images.saturating_sub(tally.resumed));
        self.bar.set_position(tally.described + tally.duplicates + tally.failed);
        self.bar.set_message(format!("{} failed", tally.failed));
    }

    pub fn tally(&self) -> Tally {
        *lock(&self.tally)
    }

    /// Lifts the bar while `print` writes.
    pub fn above<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }

    /// Clears the bar and gives the closing line.
    pub fn close(&self, used: Usage) -> String {
        self.bar.finish_and_clear();
        let Usage { prompt_tokens, completion_tokens, total_tokens } = used;
        let (tally, seconds) = (self.tally(), self.bar.elapsed().as_secs_f64());
        format!(
            "{} described{} in {seconds:.1} s; {total_tokens} tokens ({prompt_tokens} in, {completion_tokens} out)",
            tally.described,
            tally.rest()
        )
    }
}

impl Tally {
    /// The counts, other than the first, that are not zero.
    pub fn rest(&self) -> String {
        let counts = [
            (self.resumed, "already done"),
            (self.duplicates, "identical to another"),
            (self.failed, "failed"),
            (self.skipped, "skipped as not images"),
        ];
        counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!(", {count} {what}"))
            .collect()
    }
}
