//! Where text goes: an answer to stdout, all else to stderr, and on a terminal what is still
//! changing to its last rows.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use console::{Style, Term, style, truncate_str};
use tokio::sync::Notify;

use crate::chat::markdown::Markdown;
use crate::records::{Text, text};
use crate::stderr::notice;
use crate::terminal::{Frame, Live, Mode};

/// Without a terminal a wait is a line in a log, which a short one does not deserve.
const LONG_WAIT: Duration = Duration::from_secs(1);
const SPINNER: [char; 10] = ['⠋', '⠙', '⠹', '⠸', '⠼', '⠴', '⠦', '⠧', '⠇', '⠏'];

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Stdout,
    Stderr,
}

pub struct Printer {
    live: Option<Live>,
    passage: Option<Passage>,
    /// The passage's lines that may still change.
    open_lines: Vec<String>,
    wait: Option<Wait>,
    /// The chat's prompt, which stays under all else.
    prompt: Frame,
    /// Since when the chat has been at work that Esc stops.
    busy_since: Option<Instant>,
    /// Echoed keys would land among the rows that are being redrawn.
    no_echo: Option<Mode>,
    write_error: Option<io::Error>,
    hang_up: Arc<Notify>,
}

/// Text that arrives in pieces: an answer on stdout, or reasoning on stderr.
struct Passage {
    stream: Stream,
    form: Form,
}

enum Form {
    Rendered { markdown: Markdown, has_grown: bool },
    Raw { is_mid_line: bool },
}

struct Wait {
    what: String,
    since: Instant,
    is_logged: bool,
}

impl Printer {
    /// `hang_up` is told when stdout takes no more.
    pub fn new(hang_up: Arc<Notify>) -> Self {
        Self {
            live: Live::on(Term::stdout()).or_else(|| Live::on(Term::stderr())),
            passage: None,
            open_lines: Vec::new(),
            wait: None,
            prompt: Frame::default(),
            busy_since: None,
            no_echo: None,
            write_error: None,
            hang_up,
        }
    }

    /// The columns and rows of the terminal, if there is one to redraw.
    pub fn size(&self) -> Option<(usize, usize)> {
        self.live.as_ref().map(|live| (live.columns(), live.rows()))
    }

    /// Adds to the passage on `stream`, or starts one.
    pub fn extend_passage(&mut self, stream: Stream, more: &str) {
        let mut more = &*text::printable(more);
        if self.passage.as_ref().is_none_or(|passage| passage.stream != stream) {
            more = more.trim_start_matches('\n');
            if more.is_empty() {
                return;
            }
            self.start_passage(stream);
        }
        match self.passage.as_mut().map(|passage| &mut passage.form) {
            Some(Form::Rendered { markdown, has_grown }) => {
                markdown.push(more);
                *has_grown = true;
            }
            Some(Form::Raw { is_mid_line }) if !more.is_empty() => {
                *is_mid_line = !more.ends_with('\n');
                self.write(stream, more.as_bytes());
            }
            _ => {}
        }
    }

    /// Ends the passage and the wait, so that something else can be printed.
    pub fn end_passage(&mut self) {
        let columns = self.size().unwrap_or_default().0;
        (self.wait, self.open_lines) = (None, Vec::new());
        match self.passage.take() {
            Some(Passage { form: Form::Rendered { markdown, .. }, stream }) => {
                let mut lines = markdown.finish(columns);
                // A blank line sets the reasoning apart from the answer.
                lines.extend((stream == Stream::Stderr).then(String::new));
                self.draw(&joined(lines));
            }
            Some(Passage { form: Form::Raw { is_mid_line: true }, stream }) => {
                self.write(stream, b"\n");
            }
            _ => self.draw(""),
        }
        self.no_echo = None;
    }

    pub fn start_wait(&mut self, what: &str) {
        self.end_passage();
        self.hide_typing();
        self.wait =
            Some(Wait { what: text::one_line(what), since: Instant::now(), is_logged: false });
        self.draw("");
    }

    /// Changes what the wait is called on a terminal.
    pub fn rename_wait(&mut self, what: &str) {
        if let (Some(wait), Some(_)) = (&mut self.wait, &self.live) {
            wait.what = text::one_line(what);
        }
    }

    /// Prints whole lines, which the caller has made safe.
    pub fn print(&mut self, stream: Stream, lines: &str) {
        self.end_passage();
        if self.is_live(stream) { self.draw(lines) } else { self.write(stream, lines.as_bytes()) }
    }

    /// Writes to stdout, with none of the redrawn rows in the way.
    pub fn write_apart(&mut self, bytes: &[u8]) {
        self.end_passage();
        if let Some(live) = &mut self.live {
            let _ = live.draw("", Frame::default());
        }
        self.write(Stream::Stdout, bytes);
        self.draw("");
    }

    pub fn write(&mut self, stream: Stream, bytes: &[u8]) {
        match stream {
            Stream::Stdout => {
                let mut stdout = io::stdout().lock();
                let written = stdout.write_all(bytes).and_then(|()| stdout.flush());
                self.check(written);
            }
            // A closed stderr must not stop the work.
            Stream::Stderr => drop(io::stderr().write_all(bytes)),
        }
    }

    pub fn set_prompt(&mut self, prompt: Frame) {
        // A terminal that cannot redraw echoes the typing itself, after a prompt printed once.
        if self.live.is_none() && self.prompt.lines.is_empty() {
            self.write(Stream::Stdout, prompt.lines.join("\n").as_bytes());
        }
        self.prompt = prompt;
        self.draw("");
    }

    pub fn set_busy(&mut self, is_busy: bool) {
        self.busy_since = is_busy.then(Instant::now);
    }

    pub fn clear_screen(&mut self) {
        let cleared = self.live.as_mut().map_or(Ok(()), Live::clear_screen);
        self.check(cleared);
    }

    /// Whether something on the screen changes with time.
    pub fn is_moving(&self) -> bool {
        let is_rendered = |passage: &Passage| matches!(passage.form, Form::Rendered { .. });
        self.wait.is_some()
            || self.busy_since.is_some()
            || self.passage.as_ref().is_some_and(is_rendered)
    }

    /// Catches up with the text that has arrived, and with the time.
    pub fn tick(&mut self) {
        let (columns, mut finished) = (self.size().unwrap_or_default().0, Vec::new());
        if let Some(Passage { form: Form::Rendered { markdown, has_grown }, .. }) =
            &mut self.passage
            && std::mem::take(has_grown)
        {
            let lines = markdown.advance(columns);
            (finished, self.open_lines) = (lines.finished, lines.open);
        }
        if let (Some(wait), None) = (&mut self.wait, &self.live)
            && wait.since.elapsed() >= LONG_WAIT
            && !std::mem::replace(&mut wait.is_logged, true)
        {
            notice(&wait.what);
        }
        self.draw(&joined(finished));
    }

    pub fn take_write_error(&mut self) -> Option<io::Error> {
        self.write_error.take()
    }

    fn start_passage(&mut self, stream: Stream) {
        self.end_passage();
        let form = if self.is_live(stream) {
            self.hide_typing();
            let plain = if stream == Stream::Stderr { Style::new().dim() } else { Style::new() };
            Form::Rendered { markdown: Markdown::new(plain), has_grown: false }
        } else {
            Form::Raw { is_mid_line: false }
        };
        self.passage = Some(Passage { stream, form });
    }

    /// The chat reads the keys itself. In a pipeline, the terminal's mode may be a pager's.
    fn hide_typing(&mut self) {
        if self.busy_since.is_none() && self.is_live(Stream::Stdout) {
            self.no_echo = Mode::without_echo().ok();
        }
    }

    fn is_live(&self, stream: Stream) -> bool {
        self.live.is_some()
            && match stream {
                Stream::Stdout => io::stdout().is_terminal(),
                Stream::Stderr => io::stderr().is_terminal(),
            }
    }

    fn draw(&mut self, finished: &str) {
        let Some((columns, rows)) = self.size() else { return };
        let on_screen = &self.open_lines[self.open_lines.len().saturating_sub(rows)..];
        let mut lines = on_screen.to_vec();
        lines.extend(self.status().map(|status| {
            let status = truncate_str(&status, columns.saturating_sub(1), "…");
            style(status).dim().for_stderr().to_string()
        }));
        let cursor = self.prompt.cursor.map(|(line, column)| (lines.len() + line, column));
        lines.extend_from_slice(&self.prompt.lines);
        let drawn = self.live.as_mut().map(|live| live.draw(finished, Frame { lines, cursor }));
        if self.is_live(Stream::Stdout) {
            self.check(drawn.unwrap_or(Ok(())));
        }
    }

    fn status(&self) -> Option<String> {
        let elapsed = self.wait.as_ref().map(|wait| wait.since).or(self.busy_since)?.elapsed();
        let spinner = SPINNER[(elapsed.as_millis() / 100) as usize % SPINNER.len()];
        let wait = self.wait.as_ref().map(|wait| format!("{} {}s", wait.what, elapsed.as_secs()));
        let key =
            self.busy_since.map(|_| Text::from(("Esc stops", "按 Esc 停止")).localized().into());
        Some(format!("{spinner} {}", wait.into_iter().chain(key).collect::<Vec<_>>().join(" · ")))
    }

    fn check(&mut self, written: io::Result<()>) {
        if let Err(error) = written {
            self.write_error.get_or_insert(error);
            self.hang_up.notify_one();
        }
    }
}

fn joined(lines: Vec<String>) -> String {
    lines.into_iter().map(|line| line + "\n").collect()
}
