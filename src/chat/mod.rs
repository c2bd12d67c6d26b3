//! The terminal side of a conversation: the chat, and how an answer is shown.

mod commands;
mod consent;
mod labels;
mod markdown;
mod offer;
mod prompt;
mod screen;
mod turn;
mod wrap;

use std::sync::Arc;

use console::style;

use self::commands::{Command, Flow};
pub use self::consent::approver;
pub use self::offer::offer_vision;
use self::prompt::{Attacher, Composer, Input, Prompt};
pub use self::screen::Screen;
use crate::agent::{Question, Session};
use crate::filters::Ingest;
use crate::records::{Failure, Image, text};
use crate::store::{Archive, Conversation};

pub struct Chat<'a> {
    session: &'a mut Session,
    screen: Arc<Screen>,
    archive: Archive,
    prompt: Prompt,
    /// Conversations that the user has left, and that could not be written yet.
    unsaved: Vec<Conversation>,
    /// The user has heard that leaving now would lose turns.
    is_warned: bool,
    aside: Aside,
    /// Models that were declared text-only after the settings had been read.
    found_text_only: Vec<String>,
}

/// Why a message is set aside, if one is.
#[derive(Default)]
enum Aside {
    /// It made room for a command.
    #[default]
    Draft,
    Unanswered,
    /// `/undo` took it out of the conversation.
    Undone(Question),
}

impl<'a> Chat<'a> {
    pub fn open(
        session: &'a mut Session,
        screen: &Arc<Screen>,
        archive: Archive,
        ingest: Ingest,
    ) -> anyhow::Result<Self> {
        let composer = Composer::new(&archive, session.runtime.settings.directory());
        Ok(Self {
            prompt: Prompt::open(composer, Attacher::new(ingest), screen, &archive)?,
            screen: Arc::clone(screen),
            session,
            archive,
            unsaved: Vec::new(),
            is_warned: false,
            aside: Aside::Draft,
            found_text_only: Vec::new(),
        })
    }

    /// Runs until the user leaves. `attached` start out in the prompt.
    pub async fn run(mut self, attached: Vec<Image>) -> Result<(), Failure> {
        tokio::select! {
            biased;
            Some(()) = told_to_end() => {}
            left = self.converse(attached) => return left,
        }
        self.prompt.close();
        // A turn that was under way is given up. Its question is still in the draft.
        self.session.conversation.withdraw_question();
        self.session.conversation.end_retry(false);
        self.save_all()?;
        Err(Failure::fatal(("a signal ended the chat", "对话被信号终止"), ""))
    }

    async fn converse(&mut self, attached: Vec<Image>) -> Result<(), Failure> {
        self.greet();
        // A new question about given images is not mixed with a draft, which waits for the next chat.
        if attached.is_empty() || self.session.conversation.id().is_some() {
            self.take_up_conversation();
        }
        self.prompt.append(attached);
        let mut was_interrupted = false;
        loop {
            let input = self.prompt.read().await;
            let is_interrupt = matches!(input, Input::Interrupt);
            let flow = match input {
                Input::Interrupt if was_interrupted && self.prompt.composer.is_empty() => {
                    Ok(Flow::Exit)
                }
                input => self.handle(input).await,
            };
            was_interrupted = is_interrupt;
            match flow {
                Ok(Flow::Continue) => {}
                Ok(Flow::Exit) => match self.save_all() {
                    Err(failure) if !self.is_warned => self.warn_of_loss(failure),
                    saved => return saved,
                },
                Err(failure) => self.screen.report(&failure),
            }
        }
    }

    async fn handle(&mut self, input: Input) -> Result<Flow, Failure> {
        match input {
            Input::Line(line) => match Command::parse(&line) {
                Some(command) => return self.run_command(command).await,
                None if line.is_empty() => self.bring_back(),
                None => self.send(line).await,
            },
            Input::Interrupt => self.set_draft_aside(),
            Input::OpenEditor => self.prompt.edit_externally()?,
            Input::ListModels => self.complete_model().await,
            Input::Escape => {}
            Input::End => return Ok(Flow::Exit),
        }
        Ok(Flow::Continue)
    }

    fn bring_back(&mut self) {
        self.prompt.composer.bring_back();
        if self.prompt.composer.aside().is_empty() {
            self.aside = Aside::Draft;
        }
    }

    fn set_draft_aside(&mut self) {
        if self.prompt.composer.make_room() {
            self.aside = Aside::Draft;
        }
        self.screen.aside(match self.prompt.composer.aside() {
            "" => ("Ctrl+C again, or Ctrl+D, exits.", "再按 Ctrl+C，或按 Ctrl+D 退出。"),
            _ => (
                "The draft is set aside: Enter brings it back. Ctrl+C again exits.",
                "草稿已暂存：按 Enter 取回，再按 Ctrl+C 退出。",
            ),
        });
    }

    /// Writes the turns that a full disk held up.
    fn save_all(&mut self) -> Result<(), Failure> {
        let save = |conversation: &mut Conversation| {
            let saved = conversation.save();
            conversation.unlock();
            saved.err()
        };
        let all = self.unsaved.iter_mut().chain([&mut self.session.conversation]);
        let errors: Vec<_> = all.filter_map(save).collect();
        errors.first().map_or(Ok(()), |error| {
            let message = (
                format!("the latest turns could not be saved: {error}"),
                format!("最近的对话未能保存：{error}"),
            );
            Err(Failure::fatal(message, ""))
        })
    }

    fn warn_of_loss(&mut self, failure: Failure) {
        let hint = (
            "Make room, then exit again. If they still cannot be saved, they are lost.",
            "请腾出空间后再退出；若届时仍无法保存，这些对话将丢失。",
        );
        self.screen.report(&Failure { hint: hint.into(), ..failure });
        self.is_warned = true;
    }

    fn greet(&self) {
        let model = text::one_line(&commands::model_name(&self.session.model));
        self.screen.print(&format!("{} · {model}\n", style("wave").bold()));
        self.screen.aside((
            "Ctrl+V pastes an image. /help lists the keys and commands.",
            "按 Ctrl+V 粘贴图片。/help 列出按键和命令。",
        ));
    }
}

/// Waits for SIGHUP or SIGTERM, which would otherwise leave no time to save or to clean up.
#[cfg(unix)]
async fn told_to_end() -> Option<()> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut hang_up = signal(SignalKind::hangup()).ok()?;
    let mut terminate = signal(SignalKind::terminate()).ok()?;
    tokio::select! {
        heard = hang_up.recv() => heard,
        heard = terminate.recv() => heard,
    }
}

#[cfg(not(unix))]
async fn told_to_end() -> Option<()> {
    tokio::signal::windows::ctrl_close().ok()?.recv().await
}
