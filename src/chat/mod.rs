//! Conversations: one question from the command line, or the interactive chat.

mod commands;
mod composer;
mod consent;
mod editor;
mod screen;
mod show;

use std::sync::{Arc, Mutex};

use console::style;

use self::commands::{Command, Flow};
use self::composer::Composer;
pub use self::consent::approver;
use self::editor::{Editor, Line};
pub use self::screen::Screen;
use crate::agent::{Question, Session, Stop};
use crate::filters::Ingest;
use crate::records::{Image, text};
use crate::stderr::report;
use crate::store::Archive;
use crate::sync::lock;

pub struct Chat {
    session: Session,
    screen: Arc<Screen>,
    archive: Archive,
    composer: Arc<Mutex<Composer>>,
}

impl Chat {
    pub fn new(session: Session, screen: Arc<Screen>, archive: Archive, ingest: Ingest) -> Self {
        let composer = Composer::new(ingest, &archive, &session);
        Self { session, screen, archive, composer: Arc::new(Mutex::new(composer)) }
    }

    /// Runs until the user leaves. `attached` start out in the prompt.
    pub async fn run(&mut self, attached: Vec<Image>) -> anyhow::Result<()> {
        let mut editor = Editor::new(&self.composer, &self.archive, &self.session)?;
        lock(&self.composer).append(attached);
        self.greet();
        let mut was_interrupted = false;
        loop {
            let line = editor.read()?;
            let asks_twice = std::mem::take(&mut was_interrupted);
            match line {
                Line::End => return Ok(()),
                Line::Interrupted if asks_twice => return Ok(()),
                Line::Interrupted => {
                    was_interrupted = true;
                    self.screen.aside(match lock(&self.composer).set_aside() {
                        true => "The draft is set aside: Enter brings it back. Ctrl+C again exits.",
                        false => "Ctrl+C again, or Ctrl+D, exits.",
                    });
                }
                Line::Text(text) => match Command::parse(&text) {
                    Some(command) => {
                        lock(&self.composer).bring_back();
                        match self.run_command(command).await {
                            Ok(Flow::Continue) => {}
                            Ok(Flow::Exit) => return Ok(()),
                            Err(failure) => report(&failure),
                        }
                    }
                    None if text.trim().is_empty() => lock(&self.composer).bring_back(),
                    None => self.send(&text).await,
                },
            }
        }
    }

    pub fn into_session(self) -> Session {
        self.session
    }

    async fn send(&mut self, text: &str) {
        let question = match lock(&self.composer).take(text) {
            Ok(question) => question,
            Err(failures) => return failures.iter().for_each(report),
        };
        for number in lock(&self.composer).dangling(text, &self.session.conversation) {
            self.screen.aside(&format!("[Image #{number}] has no image here, so it goes as text."));
        }
        let prompt = question.prompt.clone();
        let before = self.session.conversation.history().count();
        let outcome = self.session.ask(question, None).await;
        self.screen.end_line();
        match outcome {
            Ok(_) => {}
            Err(Stop::Interrupted) => self.screen.aside("Stopped."),
            Err(Stop::Failed(failure)) => report(&failure),
        }
        if self.session.conversation.history().count() <= before {
            lock(&self.composer).take_back(&prompt);
            self.screen
                .aside("That message got no answer, and is set aside: Enter brings it back.");
        }
        lock(&self.composer).follow(&self.archive, &self.session);
        self.screen.say("");
    }

    fn greet(&self) {
        let model = &self.session.model;
        let sight = if model.sees() { "" } else { " (text-only)" };
        self.screen.say(&format!(
            "{} · {}{sight}",
            style("wave").bold(),
            text::one_line(&model.id)
        ));
        self.screen.aside("Ctrl+V pastes an image. /help lists the keys and commands.");
        self.recap();
    }
}
