//! Keys and pastes, as they arrive.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use termina::{Event, EventReader, Parser, PlatformTerminal, Terminal};
use tokio::sync::oneshot;

use super::{Query, is_dumb};

/// With this on, the terminal marks what is pasted or dropped.
const MARK_PASTES: &str = "\x1b[?2004h";
const DO_NOT_MARK_PASTES: &str = "\x1b[?2004l";

/// Holds the terminal in raw mode until it is dropped.
pub struct Keyboard {
    #[cfg(unix)]
    mode: Option<super::Mode>,
    terminal: PlatformTerminal,
    arrived: VecDeque<Event>,
    waiter: Option<Waiter>,
}

/// A thread that waits for input. It runs only while input is wanted, so that it cannot take
/// what is meant for another reader.
struct Waiter {
    thread: JoinHandle<()>,
    events: oneshot::Receiver<io::Result<Vec<Event>>>,
}

impl Keyboard {
    pub fn open() -> io::Result<Self> {
        let mut keyboard = Self {
            #[cfg(unix)]
            mode: None,
            terminal: PlatformTerminal::new()?,
            arrived: VecDeque::new(),
            waiter: None,
        };
        keyboard.set_raw(true)?;
        Ok(keyboard)
    }

    /// Waits until there is an event to take. None is lost if the wait is cancelled.
    pub async fn wait(&mut self) -> io::Result<()> {
        while self.arrived.is_empty() {
            let reader = self.terminal.event_reader();
            let waiter = self.waiter.get_or_insert_with(|| Waiter::start(reader));
            let events = (&mut waiter.events).await;
            self.waiter = None;
            self.arrived.extend(events.map_err(io::Error::other)??);
        }
        Ok(())
    }

    /// The events that have arrived and are not taken yet.
    pub fn arrived(&mut self) -> &mut VecDeque<Event> {
        &mut self.arrived
    }

    /// Puts questions to the terminal, and keeps what is typed meanwhile.
    pub fn query<T>(&mut self, ask: impl FnOnce(&mut Query) -> T) -> Option<T> {
        self.stop_waiting();
        let mut query = Query::open().ok().filter(|_| !is_dumb())?;
        let answer = ask(&mut query);
        let mut parser = Parser::default();
        parser.parse(&query.into_typed(), false);
        self.arrived.extend(std::iter::from_fn(|| parser.pop()));
        Some(answer)
    }

    /// Leaves the terminal to `other`, such as an editor, in its usual mode.
    pub fn lend<T>(&mut self, other: impl FnOnce() -> T) -> io::Result<T> {
        self.stop_waiting();
        self.set_raw(false)?;
        let outcome = other();
        self.set_raw(true).map(|()| outcome)
    }

    fn stop_waiting(&mut self) {
        let Some(mut waiter) = self.waiter.take() else { return };
        if self.terminal.event_reader().waker().wake().is_ok() {
            let _ = waiter.thread.join();
        }
        self.arrived.extend(waiter.events.try_recv().into_iter().flatten().flatten());
    }

    fn set_raw(&mut self, is_raw: bool) -> io::Result<()> {
        if is_dumb() {
            return Ok(());
        }
        // termina's raw mode would throw away what was typed ahead.
        #[cfg(unix)]
        {
            self.mode = is_raw.then(super::Mode::raw).and_then(Result::ok);
            if is_raw && self.mode.is_none() {
                self.terminal.enter_raw_mode()?;
            }
        }
        #[cfg(not(unix))]
        if is_raw {
            self.terminal.enter_raw_mode()?;
        }
        if !is_raw {
            self.terminal.enter_cooked_mode()?;
        }
        self.terminal
            .write_all(if is_raw { MARK_PASTES } else { DO_NOT_MARK_PASTES }.as_bytes())?;
        self.terminal.flush()
    }
}

impl Drop for Keyboard {
    fn drop(&mut self) {
        self.stop_waiting();
        let _ = self.set_raw(false);
    }
}

impl Waiter {
    fn start(reader: EventReader) -> Self {
        let read = move || {
            let (mut events, mut timeout) = (Vec::new(), None);
            while reader.poll(timeout, |_| true)? {
                events.push(reader.read(|_| true)?);
                timeout = Some(Duration::ZERO);
            }
            Ok(events)
        };
        let (sender, events) = oneshot::channel();
        Self { thread: thread::spawn(move || drop(sender.send(read()))), events }
    }
}
