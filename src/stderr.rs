//! Messages for people.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{LazyLock, Mutex};

use crate::records::{Event, Events, Failure, text};
use crate::sync::lock;

static PROGRAM: LazyLock<String> = LazyLock::new(|| {
    let called_as = std::env::args_os().next().unwrap_or_default();
    Path::new(&called_as).file_stem().unwrap_or_default().to_string_lossy().into_owned()
});

/// Prints one line on stderr, under the program's name.
pub fn notice(message: impl Display) {
    // A closed stderr must not stop the work.
    let _ = io::stderr().write_all(notice_line(message).as_bytes());
}

pub fn notice_line(message: impl Display) -> String {
    text::printable(&format!("{}: {message}\n", *PROGRAM)).into()
}

/// `1 image`, `2 images`.
pub fn count_of(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

pub fn report(failure: &Failure) {
    notice(explanation(failure));
}

/// A failure's cause, and under it the next step.
pub fn explanation(failure: &Failure) -> String {
    let cause = text::one_line(&failure.to_string());
    match failure.hint.localized() {
        "" => cause,
        hint => format!("{cause}\n  hint: {}", text::printable(hint)),
    }
}

/// The warnings given so far. One about old history would otherwise come with every request.
#[derive(Default)]
pub struct Warnings(Mutex<HashSet<String>>);

impl Warnings {
    /// The line for `event`, if the user must hear of it and has not yet.
    pub fn first_time(&self, event: &Event) -> Option<String> {
        let line = match event {
            Event::Warning { message } if lock(&self.0).insert(message.clone()) => message.clone(),
            Event::Retry { model, reason, seconds, attempt } => {
                format!("{model}: {reason}; retry {attempt} in {seconds:.1} s")
            }
            _ => return None,
        };
        Some(text::one_line(&line))
    }
}

/// Events of which only the warnings are heard.
pub fn warnings_only() -> Events {
    let warnings = Warnings::default();
    Events::new(move |event| warnings.first_time(&event).into_iter().for_each(notice))
}
