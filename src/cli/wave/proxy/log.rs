//! The proxy's warnings: each one once, and never over a client's screen.

use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex};

use crate::records::{Event, Events};
use crate::stderr::notice;
use crate::sync::lock;

/// The proxy may run for weeks, so it remembers only the latest.
const MAX_REMEMBERED: usize = 100;

#[derive(Default)]
pub struct Log(Mutex<State>);

#[derive(Default)]
struct State {
    warnings: Vec<String>,
    /// How many of them have been printed.
    printed: usize,
    is_held: bool,
}

impl Log {
    pub fn events(self: &Arc<Self>) -> Events {
        let log = Arc::clone(self);
        Events::new(move |event| {
            if let Event::Warning { message } = event {
                lock(&log.0).add(message);
            }
        })
    }

    /// On a terminal, warnings wait until `work` is done.
    pub async fn held_during<T>(&self, work: impl Future<Output = T>) -> T {
        lock(&self.0).is_held = io::stderr().is_terminal();
        let result = work.await;
        lock(&self.0).print();
        result
    }
}

impl State {
    fn add(&mut self, warning: String) {
        if self.warnings.contains(&warning) {
            return;
        }
        if self.warnings.len() == MAX_REMEMBERED {
            self.warnings.remove(0);
            self.printed = self.printed.saturating_sub(1);
        }
        self.warnings.push(warning);
        if !self.is_held {
            self.print();
        }
    }

    fn print(&mut self) {
        self.warnings[self.printed..].iter().for_each(notice);
        self.printed = self.warnings.len();
    }
}
