//! The chat's slash commands.

use std::path::Path;

use console::style;

use super::{Chat, show};
use crate::records::{Failure, Image, Message, Role, text};
use crate::store::Conversation;
use crate::sync::lock;

/// Each command's name, argument and purpose.
const COMMANDS: [(&str, &str, &str); 9] = [
    ("/model", "[ID]", "show or switch the main model"),
    ("/agents", "", "list the subagents that it can call"),
    ("/images", "", "list this conversation's images"),
    ("/show", "N", "draw an image"),
    ("/drop", "N", "leave an image out of later requests"),
    ("/new", "", "start a new conversation"),
    ("/resume", "[ID]", "list the conversations here, or switch to one"),
    ("/help", "", "show this"),
    ("/exit", "", "leave; the draft is kept"),
];
const KEYS: [(&str, &str); 5] = [
    ("Ctrl+V, Alt+V", "paste the clipboard's image, or its text"),
    ("Alt+Enter", "start a new line, as does \\ before Enter"),
    ("Ctrl+C", "stop the answer, or set the draft aside to type a command"),
    ("Ctrl+D", "leave; the draft is kept"),
    ("Tab", "complete a command"),
];
const RECAP_MESSAGES: usize = 4;
const LISTED_CONVERSATIONS: usize = 10;

pub struct Command<'a> {
    name: &'a str,
    argument: &'a str,
}

pub enum Flow {
    Continue,
    Exit,
}

impl<'a> Command<'a> {
    pub fn names() -> impl Iterator<Item = &'static str> {
        COMMANDS.iter().map(|(name, ..)| *name)
    }

    /// A slash and letters. A dropped path also starts with a slash, but has more to it.
    pub fn parse(line: &'a str) -> Option<Self> {
        let (name, argument) =
            line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
        let is_word = name.strip_prefix('/')?.chars().all(|c| c.is_ascii_alphabetic());
        let is_ours = Self::names().any(|known| known.starts_with(name));
        (is_word && (is_ours || !Path::new(name).exists()))
            .then(|| Self { name, argument: argument.trim() })
    }
}

impl Chat {
    pub(super) async fn run_command(&mut self, command: Command<'_>) -> Result<Flow, Failure> {
        match (command.name.to_ascii_lowercase().as_str(), command.argument) {
            ("/model", "") => self.list_models(),
            ("/model", id) => self.switch_model(id).await?,
            ("/agents", _) => self.list_agents().await?,
            ("/images", _) => self.list_images(),
            ("/show", number) => self.say(&show::show(&self.image(number)?)?),
            ("/drop", number) => self.drop_image(number)?,
            ("/new", _) => {
                self.switch_to(self.archive.start(self.session.runtime.settings.directory()));
                self.screen.aside("This is a new conversation.");
            }
            ("/resume", "") => self.list_conversations(),
            ("/resume", id) => self.switch_to(
                self.archive.reopen(Some(id), self.session.runtime.settings.directory())?,
            ),
            ("/help" | "/", _) => self.help(),
            ("/exit" | "/quit", _) => return Ok(Flow::Exit),
            (name, _) => {
                return Err(Failure::fatal(
                    format!("there is no command {name}"),
                    "/help lists them.",
                ));
            }
        }
        Ok(Flow::Continue)
    }

    /// The last few messages, to pick up from.
    pub(super) fn recap(&self) {
        let conversation = &self.session.conversation;
        let Some(id) = conversation.id() else { return };
        self.screen
            .aside(&format!("Conversation {id}, {} messages:", conversation.history().count()));
        let spoken =
            conversation.history().rev().filter(|m| m.role != Role::Tool && !m.text().is_empty());
        for message in spoken.take(RECAP_MESSAGES).collect::<Vec<_>>().into_iter().rev() {
            let mark = if message.role == Role::User { "> " } else { "" };
            let line = format!("{mark}{}", text::one_line(&message.text()));
            self.screen.aside(&console::truncate_str(&line, 300, "…"));
        }
    }

    fn list_models(&self) {
        let (settings, current) = (&self.session.runtime.settings, &self.session.model);
        let others = settings.model_ids().into_iter().filter(|id| *id != current.id);
        for model in std::iter::once(current.clone()).chain(others.map(|id| settings.model(id))) {
            let mark = if model.id == current.id { "*" } else { " " };
            self.say(&format!(
                "{mark} {}{}",
                model.id,
                if model.sees() { "" } else { " (text-only)" }
            ));
        }
    }

    async fn switch_model(&mut self, id: &str) -> Result<(), Failure> {
        let runtime = &self.session.runtime;
        runtime.settings.endpoint(id)?;
        let participant = runtime.main_participant(&runtime.settings.model(id)).await?;
        let sight = match (participant.model.sees(), participant.has_vision_agent()) {
            (true, _) => "images go to it directly",
            (false, true) => "it is text-only, and the vision subagent looks for it",
            (false, false) => "it is text-only, and WAVE_VISION_MODEL is not set",
        };
        self.say(&format!("The model is now {id}: {sight}."));
        self.session.model = participant.model;
        Ok(())
    }

    async fn list_agents(&self) -> Result<(), Failure> {
        let agents = self.session.runtime.agents(&self.session.model).await?;
        if agents.is_empty() {
            self.say("No subagents are available. `wave agents list --all` says why.");
        }
        for agent in agents {
            let line = format!(
                "{} ({}): {}",
                agent.name,
                agent.model.unwrap_or_default(),
                agent.description
            );
            self.say(&console::truncate_str(&line, 200, "…"));
        }
        Ok(())
    }

    fn list_images(&self) {
        let conversation = &self.session.conversation;
        let sent = conversation.messages_for(Some(&self.session.model.id));
        let is_sent = |image: &Image| {
            sent.iter().flat_map(Message::images).any(|i| i.number() == image.number())
        };
        let stored = conversation.history().flat_map(Message::images);
        let mut lines: Vec<_> = stored
            .map(|image| {
                (image.number(), image.caption() + if is_sent(image) { "" } else { " (left out)" })
            })
            .chain(
                lock(&self.composer)
                    .pending()
                    .iter()
                    .map(|i| (i.number(), i.caption() + " (not sent yet)")),
            )
            .collect();
        lines.sort();
        lines.dedup();
        if lines.is_empty() {
            self.say("There are no images yet. Ctrl+V pastes one.");
        }
        lines.iter().for_each(|(_, line)| self.say(line));
    }

    fn image(&self, argument: &str) -> Result<Image, Failure> {
        let number = argument.trim_matches(|c: char| !c.is_ascii_digit()).parse().ok();
        let find = |number| {
            let stored = self.session.conversation.image(number).cloned();
            stored.or_else(|| lock(&self.composer).image(number).cloned())
        };
        let missing = || {
            Failure::fatal(format!("there is no image #{argument}"), "/images lists their numbers.")
        };
        number.and_then(find).ok_or_else(missing)
    }

    fn drop_image(&mut self, argument: &str) -> Result<(), Failure> {
        let image = self.image(argument)?;
        let conversation = &mut self.session.conversation;
        if conversation.image(image.number()).is_none() {
            return Err(Failure::fatal(
                format!("{} is not sent yet", image.label()),
                "Delete its label instead.",
            ));
        }
        conversation.drop_image(image.number());
        self.session.runtime.save(conversation);
        conversation.unlock();
        self.say(&format!(
            "{} is left out of later requests, and stays in the history.",
            image.label()
        ));
        Ok(())
    }

    fn list_conversations(&self) {
        let ids =
            self.archive.ids_in(self.session.runtime.settings.directory()).into_iter().flatten();
        let summaries: Vec<_> =
            ids.take(LISTED_CONVERSATIONS).flat_map(|id| self.archive.summary(&id)).collect();
        for summary in &summaries {
            self.say(&format!("{}  {}  {}", summary.id, summary.updated_here(), summary.title));
        }
        self.screen.aside(match summaries.is_empty() {
            true => "There are no conversations in this directory yet.",
            false => "/resume ID switches to one; the start of an id is enough.",
        });
    }

    fn switch_to(&mut self, conversation: Conversation) {
        self.session.conversation = conversation;
        lock(&self.composer).switch(&self.archive, &self.session);
        self.recap();
    }

    fn help(&self) {
        let commands =
            COMMANDS.map(|(name, argument, purpose)| (format!("{name} {argument}"), purpose));
        for (what, purpose) in
            commands.into_iter().chain(KEYS.map(|(key, purpose)| (key.into(), purpose)))
        {
            self.screen.say(&format!("{} {purpose}", style(format!("{what:<15}")).bold()));
        }
        self.screen.aside("An image file that you drop on the prompt is attached when you send.");
    }

    fn say(&self, line: &str) {
        self.screen.say(&text::one_line(line));
    }
}
