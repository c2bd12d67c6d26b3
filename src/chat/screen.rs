//! Events as a person sees them: the answer on stdout, and all else on stderr.

use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use console::style;
use indicatif::{ProgressBar, ProgressStyle};
use tokio::sync::Notify;

use crate::records::{Event, text};
use crate::stderr::{Warnings, notice};
use crate::sync::lock;
use crate::tools::describe_read;

/// Without a terminal a wait is a line in a log, which a short one does not deserve.
const LONG_WAIT: Duration = Duration::from_secs(1);

pub struct Screen {
    verbose: bool,
    /// Stops the turn, as when stdout takes no more.
    pub hang_up: Arc<Notify>,
    warnings: Warnings,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    wait: Option<Wait>,
    in_answer: bool,
    mid_line: bool,
    write_error: Option<io::Error>,
}

/// Shows that something is awaited, until it is dropped.
enum Wait {
    Spinner(ProgressBar),
    Timer { _cancel_on_drop: mpsc::Sender<()> },
}

impl Screen {
    pub fn new(verbose: bool) -> Self {
        Self {
            verbose,
            hang_up: Arc::default(),
            warnings: Warnings::default(),
            state: Mutex::default(),
        }
    }

    pub fn show(&self, event: Event) {
        match event {
            Event::Text { text } => self.answer(&text),
            Event::Request { model, agent: None } => self.wait(format!("{model} is at work")),
            Event::Request { model, agent: Some(agent) } => {
                self.wait(format!("{agent} ({model}) is at work"))
            }
            Event::AgentStart { agent, model, images } => {
                let with = match images {
                    0 => String::new(),
                    1 => " with 1 image".into(),
                    many => format!(" with {many} images"),
                };
                self.aside(&format!("→ {agent} ({model}){with}"));
            }
            Event::AgentEnd { agent, model, seconds, usage, ok } => {
                let outcome =
                    if ok { format!("{} tokens", usage.total_tokens) } else { "failed".into() };
                self.aside(&format!("← {agent} ({model}): {seconds:.1} s, {outcome}"));
            }
            Event::ToolCall { name, arguments, .. } if name != "Agent" => {
                self.aside(&format!(
                    "→ {name} {}",
                    describe_read(&name, &arguments).unwrap_or_default()
                ));
            }
            Event::ToolResult { name, text, is_error: true, .. } => {
                self.aside(&format!("← {name}: {}", console::truncate_str(&text, 600, "…")));
            }
            Event::Pipeline { command } if self.verbose => self.aside(&format!("+ {command}")),
            Event::Retry { .. } | Event::Warning { .. } => self.warn(&event),
            Event::Pipeline { .. } | Event::ToolCall { .. } | Event::ToolResult { .. } => {}
        }
    }

    /// Clears the status and ends the answer's line, so that something else can be printed.
    pub fn end_line(&self) {
        let mut state = lock(&self.state);
        (state.wait, state.in_answer) = (None, false);
        if std::mem::take(&mut state.mid_line) {
            drop(state);
            self.write(b"\n");
        }
    }

    /// A quiet line on stderr.
    pub fn aside(&self, line: &str) {
        self.end_line();
        let _ =
            writeln!(io::stderr(), "{}", style(text::one_line(line.trim_end())).dim().for_stderr());
    }

    /// A line on stdout, of which the caller has made the text safe.
    pub fn say(&self, line: &str) {
        self.end_line();
        self.write(format!("{line}\n").as_bytes());
    }

    pub fn write(&self, bytes: &[u8]) {
        let mut stdout = io::stdout().lock();
        if let Err(error) = stdout.write_all(bytes).and_then(|()| stdout.flush()) {
            lock(&self.state).write_error.get_or_insert(error);
            self.hang_up.notify_one();
        }
    }

    /// Why stdout took no more, if so.
    pub fn finish(&self) -> io::Result<()> {
        self.end_line();
        lock(&self.state).write_error.take().map_or(Ok(()), Err)
    }

    fn answer(&self, text: &str) {
        let text = text::printable(text);
        let mut state = lock(&self.state);
        let text = if state.in_answer { &text } else { text.trim_start_matches('\n') };
        if !text.is_empty() {
            (state.wait, state.in_answer, state.mid_line) = (None, true, !text.ends_with('\n'));
            drop(state);
            self.write(text.as_bytes());
        }
    }

    fn warn(&self, event: &Event) {
        if let Some(message) = self.warnings.first_time(event) {
            self.end_line();
            notice(message);
        }
    }

    fn wait(&self, what: String) {
        self.end_line();
        let what = text::one_line(&what);
        lock(&self.state).wait = Some(if io::stderr().is_terminal() {
            let style = ProgressStyle::with_template("{spinner} {msg:.dim} {elapsed:.dim}");
            let spinner = ProgressBar::new_spinner().with_message(what);
            spinner.set_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
            spinner.enable_steady_tick(Duration::from_millis(100));
            Wait::Spinner(spinner)
        } else {
            let (cancel, cancelled) = mpsc::channel();
            thread::spawn(move || {
                if cancelled.recv_timeout(LONG_WAIT) == Err(mpsc::RecvTimeoutError::Timeout) {
                    notice(what);
                }
            });
            Wait::Timer { _cancel_on_drop: cancel }
        });
    }
}

impl Drop for Wait {
    fn drop(&mut self) {
        if let Self::Spinner(spinner) = self {
            spinner.finish_and_clear();
        }
    }
}
