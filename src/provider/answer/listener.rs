//! Showing an answer as it arrives.
//!
//! Some models end their reasoning with `</think>` and never open it, so text that looks like the
//! answer may turn out not to be. What is shown cannot be taken back, so it is held for a while.

use std::time::Duration;

use tokio::time::Instant;

use super::splitter::Splitter;
use crate::records::{Event, Events};

const HOLD: Duration = Duration::from_millis(400);

/// How long text waits while it may still be reasoning.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hold {
    /// A moment, for a person who is watching.
    Briefly,
    /// For as long as it keeps coming, for a program that takes all output as the answer.
    UntilPause,
    /// To the end, for a model that has done this before.
    UntilSure,
    /// Until the reply is known not to be stopped by a filter, so that it can be asked for again.
    UntilChecked,
}

pub struct Listener {
    events: Events,
    pub hold: Hold,
    /// The text of this reply that has been shown.
    pub shown: String,
    /// Whether a filter stopped the reply after some of it was shown.
    pub was_stopped: bool,
    /// The answer so far, under [`Hold::UntilChecked`].
    withheld: String,
    /// The bytes of the splitter's answer and thought that have been passed on.
    passed: (usize, usize),
    /// Where each piece of held text ends, so that it is passed on as it came.
    held_ends: Vec<usize>,
    held_since: Option<Instant>,
}

impl Listener {
    pub fn new(events: Events, hold: Hold) -> Self {
        Self {
            events,
            hold,
            shown: String::new(),
            was_stopped: false,
            withheld: String::new(),
            passed: (0, 0),
            held_ends: Vec::new(),
            held_since: None,
        }
    }

    pub fn start_reply(&mut self) {
        *self = Self::new(self.events.clone(), self.hold);
    }

    /// When held text is shown if nothing more has come.
    pub(super) fn release_time(&self) -> Option<Instant> {
        let is_timed = matches!(self.hold, Hold::Briefly | Hold::UntilPause);
        self.held_since.filter(|_| is_timed).map(|since| since + HOLD)
    }

    pub(super) fn reasoning(&self, text: &str) {
        if !text.is_empty() {
            self.events.emit(Event::Reasoning { text: text.into() });
        }
    }

    /// Passes on what is new in `splitter`, unless it must still wait.
    pub(super) fn follow(&mut self, splitter: &Splitter) {
        let thought = &splitter.thought[self.passed.1..];
        if !thought.is_empty() && !self.shown.is_empty() {
            self.events.warn("the text so far was the model's reasoning; its answer follows");
            (self.shown, self.passed.0) = (String::new(), 0);
        } else {
            self.reasoning(thought);
        }
        if !thought.is_empty() {
            (self.passed.1, self.held_ends) = (splitter.thought.len(), Vec::new());
            if !std::mem::take(&mut self.withheld).is_empty() {
                self.passed.0 = 0;
            }
        }
        self.held_ends.push(splitter.answer.len());

        let is_due = self.release_time().is_some_and(|time| time <= Instant::now())
            && self.hold == Hold::Briefly;
        if !splitter.is_in_doubt() || !self.shown.is_empty() || is_due {
            self.release(splitter);
        } else if !splitter.answer.is_empty()
            && (self.held_since.is_none() || self.hold == Hold::UntilPause)
        {
            self.held_since = Some(Instant::now());
        }
    }

    pub(super) fn release(&mut self, splitter: &Splitter) {
        self.held_since = None;
        for end in std::mem::take(&mut self.held_ends) {
            if let Some(text) =
                splitter.answer.get(self.passed.0..end).filter(|text| !text.is_empty())
            {
                self.withheld += text;
                self.passed.0 = end;
                if self.hold != Hold::UntilChecked {
                    self.show_withheld();
                }
            }
        }
    }

    pub fn show_withheld(&mut self) {
        if !self.withheld.is_empty() {
            self.shown += &self.withheld;
            self.events.emit(Event::Text { text: std::mem::take(&mut self.withheld) });
        }
    }
}
