//! The prompt: a line editor with paste keys, completion and a draft that follows each keystroke.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use console::style;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::{FileHistory, SearchDirection};
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{
    Cmd, CompletionType, ConditionalEventHandler, Config, Context, Event, EventContext,
    EventHandler, ExternalPrinter, KeyCode, KeyEvent, Modifiers, RepeatCount,
};

use super::commands::Command;
use super::{Composer, Session};
use crate::store::{Archive, private};
use crate::sync::lock;

const PROMPT: &str = "> ";

pub enum Line {
    Text(String),
    Interrupted,
    End,
}

pub struct Editor {
    inner: rustyline::Editor<Helper, FileHistory>,
    composer: Arc<Mutex<Composer>>,
    history: PathBuf,
    wants_exit: Arc<AtomicBool>,
}

impl Editor {
    pub fn new(
        composer: &Arc<Mutex<Composer>>,
        archive: &Archive,
        session: &Session,
    ) -> rustyline::Result<Self> {
        let config =
            Config::builder().completion_type(CompletionType::List).max_history_size(1000)?;
        let mut inner = rustyline::Editor::with_config(config.build())?;
        let settings = &session.runtime.settings;
        inner.set_helper(Some(Helper {
            composer: Arc::clone(composer),
            models: settings.model_ids().into_iter().map(Into::into).collect(),
            archive: archive.clone(),
        }));

        // The editor prints only between keys, so a key's handler must not wait for it.
        let (display, displays) = mpsc::channel();
        if let Ok(mut printer) = inner.create_external_printer() {
            thread::spawn(move || displays.iter().try_for_each(|text| printer.print(text)));
        }
        for key in [KeyEvent::ctrl('V'), KeyEvent::alt('v'), KeyEvent::alt('V')] {
            let paste = PasteKey { composer: Arc::clone(composer), display: display.clone() };
            inner.bind_sequence(key, EventHandler::Conditional(Box::new(paste)));
        }
        let wants_exit = Arc::default();
        let exit = ExitKey(Arc::clone(&wants_exit));
        inner.bind_sequence(KeyEvent::ctrl('D'), EventHandler::Conditional(Box::new(exit)));
        inner.bind_sequence(KeyEvent(KeyCode::Enter, Modifiers::ALT), Cmd::Newline);

        let history = archive.input_history();
        let _ = inner.load_history(&history);
        Ok(Self { inner, composer: Arc::clone(composer), history, wants_exit })
    }

    pub fn read(&mut self) -> rustyline::Result<Line> {
        let (before, after) = lock(&self.composer).initial();
        match self.inner.readline_with_initial(PROMPT, (&before, &after)) {
            Ok(text) => {
                self.remember(&text);
                Ok(Line::Text(text))
            }
            Err(ReadlineError::Interrupted) if self.wants_exit.load(Ordering::Relaxed) => {
                Ok(Line::End)
            }
            Err(ReadlineError::Interrupted) => Ok(Line::Interrupted),
            Err(ReadlineError::Eof) => Ok(Line::End),
            Err(error) => Err(error),
        }
    }

    /// Best effort: storage never gets in the way of sending.
    fn remember(&mut self, line: &str) {
        let _ = self.inner.add_history_entry(line);
        let _ = self.history.parent().map(private::create_dir);
        let _ = self.inner.append_history(&self.history);
    }
}

struct PasteKey {
    composer: Arc<Mutex<Composer>>,
    display: mpsc::Sender<String>,
}

impl ConditionalEventHandler for PasteKey {
    fn handle(&self, _: &Event, _: RepeatCount, _: bool, _: &EventContext<'_>) -> Option<Cmd> {
        let paste = lock(&self.composer).paste();
        if !paste.display.is_empty() {
            let _ = self.display.send(paste.display);
        }
        Some(if paste.insert.is_empty() { Cmd::Noop } else { Cmd::Insert(1, paste.insert) })
    }
}

/// Ctrl+D at the end of a line, where it has nothing to delete, exits and keeps the draft.
struct ExitKey(Arc<AtomicBool>);

impl ConditionalEventHandler for ExitKey {
    fn handle(&self, _: &Event, _: RepeatCount, _: bool, line: &EventContext<'_>) -> Option<Cmd> {
        let is_at_end = line.pos() == line.line().len();
        self.0.store(is_at_end, Ordering::Relaxed);
        is_at_end.then_some(Cmd::Interrupt)
    }
}

struct Helper {
    composer: Arc<Mutex<Composer>>,
    models: Vec<String>,
    archive: Archive,
}

impl rustyline::Helper for Helper {}

impl Hinter for Helper {
    type Hint = String;

    /// The one hook that runs after every change.
    fn hint(&self, line: &str, cursor: usize, context: &Context<'_>) -> Option<String> {
        // Looking through earlier input must not cost the draft.
        let recalled = context.history().get(context.history_index(), SearchDirection::Forward);
        if !recalled.is_ok_and(|found| found.is_some_and(|found| found.entry == line)) {
            lock(&self.composer).edited(line, cursor);
        }
        let mut names = Command::names().filter_map(|name| name.strip_prefix(line));
        names.next().filter(|_| line.len() > 1 && names.next().is_none()).map(Into::into)
    }
}

impl Completer for Helper {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = &line[..cursor];
        let (start, mut choices) = match typed.split_once(' ') {
            Some(("/model", _)) => ("/model ".len(), self.models.clone()),
            Some(("/resume", _)) => {
                let ids = self.archive.ids().unwrap_or_default().into_iter();
                ("/resume ".len(), ids.map(|(id, _)| id).collect())
            }
            None if typed.starts_with('/') => (0, Command::names().map(Into::into).collect()),
            _ => (0, Vec::new()),
        };
        choices.retain(|choice| choice.starts_with(&typed[start..]));
        Ok((start, choices))
    }
}

impl Highlighter for Helper {
    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        style(hint).dim().to_string().into()
    }
}

impl Validator for Helper {
    fn validate(&self, context: &mut ValidationContext<'_>) -> rustyline::Result<ValidationResult> {
        let goes_on = context.input().ends_with('\\');
        Ok(if goes_on { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}
