//! What a person sees of a question or a chat.

mod events;
mod printer;

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use console::style;
use tokio::sync::{Notify, mpsc, oneshot};

use self::printer::{Printer, Stream};
use crate::records::{Failure, Text, text};
use crate::stderr::{Warnings, explanation, notice_line};
use crate::sync::lock;
use crate::terminal::Frame;

/// An answer is laid out this often rather than for each piece, which bounds the work.
const TICK: Duration = Duration::from_millis(30);

pub struct Screen {
    /// Stops the turn, as when stdout takes no more.
    pub hang_up: Arc<Notify>,
    verbose: bool,
    shows_reasoning: AtomicBool,
    warnings: Warnings,
    printer: Arc<Mutex<Printer>>,
    ticker: OnceLock<thread::Thread>,
    /// While a chat reads the keys, it is the one to ask the user.
    inquiries: OnceLock<mpsc::UnboundedSender<Inquiry>>,
}

/// A question to the user, to be answered in one line.
pub struct Inquiry {
    pub question: String,
    pub answer: oneshot::Sender<String>,
}

impl Screen {
    pub fn new(verbose: bool) -> Self {
        let hang_up = Arc::default();
        Self {
            printer: Arc::new(Mutex::new(Printer::new(Arc::clone(&hang_up)))),
            hang_up,
            verbose,
            shows_reasoning: AtomicBool::new(false),
            warnings: Warnings::default(),
            ticker: OnceLock::new(),
            inquiries: OnceLock::new(),
        }
    }

    pub fn shows_reasoning(&self) -> bool {
        self.shows_reasoning.load(Ordering::Relaxed)
    }

    pub fn show_reasoning(&self, is_shown: bool) {
        self.shows_reasoning.store(is_shown, Ordering::Relaxed);
    }

    /// Clears the status and ends the answer's line, so that something else can be printed.
    pub fn end_line(&self) {
        lock(&self.printer).end_passage();
    }

    /// Bytes on stdout, as they are.
    pub fn write(&self, bytes: &[u8]) {
        lock(&self.printer).write_apart(bytes);
    }

    /// Why stdout took no more, if so.
    pub fn finish(&self) -> io::Result<()> {
        self.end_line();
        lock(&self.printer).take_write_error().map_or(Ok(()), Err)
    }

    /// Asks on the terminal, and blocks until the user answers. No answer is an empty one.
    pub(super) fn inquire(&self, question: &str) -> String {
        self.end_line();
        if let Some(chat) = self.inquiries.get() {
            let (answer, answered) = oneshot::channel();
            let _ = chat.send(Inquiry { question: question.into(), answer });
            return answered.blocking_recv().unwrap_or_default();
        }
        // What was typed while the model worked is no answer to this question.
        #[cfg(unix)]
        let _ = rustix::termios::tcflush(io::stdin(), rustix::termios::QueueSelector::IFlush);
        lock(&self.printer).write(Stream::Stderr, question.as_bytes());
        io::stdin().lines().next().and_then(Result::ok).unwrap_or_default()
    }

    pub(super) fn take_inquiries(&self) -> mpsc::UnboundedReceiver<Inquiry> {
        let (sender, receiver) = mpsc::unbounded_channel();
        let _ = self.inquiries.set(sender);
        receiver
    }

    /// One line on stdout.
    pub(super) fn say(&self, line: impl Into<Text>) {
        self.print(&(text::one_line(line.into().localized()) + "\n"));
    }

    /// A quiet line on stderr.
    pub(super) fn aside(&self, line: impl Into<Text>) {
        let line = style(text::one_line(line.into().localized().trim_end())).dim().for_stderr();
        lock(&self.printer).print(Stream::Stderr, &format!("{line}\n"));
    }

    /// Whole lines on stdout, which the caller has made safe.
    pub(super) fn print(&self, lines: &str) {
        lock(&self.printer).print(Stream::Stdout, lines);
    }

    pub(super) fn report(&self, failure: &Failure) {
        lock(&self.printer).print(Stream::Stderr, &notice_line(explanation(failure)));
    }

    /// The terminal's columns and rows, if it can be redrawn.
    pub(super) fn size(&self) -> Option<(usize, usize)> {
        lock(&self.printer).size()
    }

    pub(super) fn set_prompt(&self, prompt: Frame) {
        lock(&self.printer).set_prompt(prompt);
    }

    /// Shows that something is awaited, until anything else is printed.
    pub(super) fn wait(&self, what: impl Into<Text>) {
        self.animate(|printer| printer.start_wait(what.into().localized()));
    }

    pub(super) fn set_busy(&self, is_busy: bool) {
        self.animate(|printer| printer.set_busy(is_busy));
    }

    pub(super) fn clear(&self) {
        lock(&self.printer).clear_screen();
    }

    /// Makes a change after which the screen may have to be redrawn as time passes.
    fn animate(&self, change: impl FnOnce(&mut Printer)) {
        let mut printer = lock(&self.printer);
        change(&mut printer);
        if printer.is_moving() {
            self.ticker.get_or_init(|| self.start_ticker()).unpark();
        }
    }

    fn start_ticker(&self) -> thread::Thread {
        let printer = Arc::clone(&self.printer);
        let tick = move || {
            let mut cost = Duration::ZERO;
            loop {
                // A huge block is laid out less often, which leaves time for the stream and the keys.
                thread::sleep(TICK.max(cost * 4));
                let start = Instant::now();
                lock(&printer).tick();
                cost = start.elapsed();
                if !lock(&printer).is_moving() {
                    thread::park();
                }
            }
        };
        thread::spawn(tick).thread().clone()
    }
}

impl Drop for Screen {
    /// Gives the terminal its echo back, however the run ends.
    fn drop(&mut self) {
        self.end_line();
    }
}
