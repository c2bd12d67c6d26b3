//! Putting one question to the main model, and keeping the conversation valid whatever happens.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Notify;

use super::{Answer, Participant, Runtime};
use crate::paste::mentioned_paths;
use crate::records::{Event, Failure, Image, Message, Part, Role};
use crate::request::RequestBudget;
use crate::settings::Model;
use crate::store::{Conversation, with_hash};
use crate::subagents::VISION;
use crate::tools::ReadScope;

const CUT_OFF: &str = "\n[This answer was cut off here]";

#[derive(Default)]
pub struct Question {
    /// The user's own words. Only these can name files that `Read` may reach.
    pub prompt: String,
    /// Text from stdin, which may be anyone's.
    pub piped: String,
    pub images: Vec<Image>,
}

pub enum Stop {
    Interrupted,
    Failed(Failure),
}

pub struct Session {
    pub runtime: Runtime,
    pub model: Model,
    pub conversation: Conversation,
    pub auto_describe: bool,
    /// Stops the turn as Ctrl+C does.
    pub hang_up: Arc<Notify>,
}

impl Session {
    /// Does what needs no question yet, so that it can overlap with fitting the images.
    pub async fn prepare(&self) -> Result<Participant, Failure> {
        let participant = self.runtime.main_participant(&self.model).await;
        self.runtime.provider.prespawn_convert(&self.model);
        participant
    }

    /// Takes one turn. `participant` is the main model, if the caller has looked it up already.
    pub async fn ask(
        &mut self,
        question: Question,
        participant: Option<Participant>,
    ) -> Result<Answer, Stop> {
        let hang_up = Arc::clone(&self.hang_up);
        let mut shown = String::new();
        let outcome = tokio::select! {
            outcome = self.take_turn(question, participant, &mut shown) => outcome.map_err(Stop::Failed),
            Ok(()) = tokio::signal::ctrl_c() => Err(Stop::Interrupted),
            () = hang_up.notified() => Err(Stop::Interrupted),
        };
        if outcome.is_err() {
            self.keep_partial(&shown);
        }
        self.runtime.save(&mut self.conversation);
        self.conversation.unlock();
        outcome
    }

    /// The first request that `ask` would send.
    pub async fn dry_run(
        &mut self,
        question: Question,
        participant: Participant,
    ) -> Result<Vec<u8>, Failure> {
        self.check(&question, &participant)?;
        self.conversation.push(question.message(), Vec::new());
        self.runtime.provider.request(&participant.question(&self.conversation)).await
    }

    async fn take_turn(
        &mut self,
        mut question: Question,
        participant: Option<Participant>,
        shown: &mut String,
    ) -> Result<Answer, Failure> {
        self.runtime.settings.endpoint(&self.model.id)?;
        self.wait_for_lock().await;
        let participant = match participant {
            Some(participant) => participant,
            None => self.runtime.main_participant(&self.model).await?,
        };
        self.check(&question, &participant)?;
        question.images = question.images.into_iter().map(with_hash).collect();
        let (mut message, typed) = (question.message(), question.typed_paths());
        if self.auto_describe && participant.has_vision_agent() && !question.images.is_empty() {
            message.content.0.extend(self.describe(&question, &typed).await.map(Part::Text));
        }
        self.conversation.push(message, typed);

        let events = self.runtime.events.clone();
        let mut on_text = |text: &str| {
            shown.push_str(text);
            events.emit(Event::Text { text: text.into() });
        };
        self.runtime.take_turn(&participant, &mut self.conversation, &mut on_text).await
    }

    async fn wait_for_lock(&mut self) {
        let mut is_first = true;
        // Storage that cannot be locked cannot be written either, and saving will say so.
        while !self.conversation.try_lock().unwrap_or(true) {
            if std::mem::take(&mut is_first) {
                self.runtime
                    .events
                    .warn("waiting for another wave to finish its turn in this conversation");
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    async fn describe(&self, question: &Question, typed: &[PathBuf]) -> Option<String> {
        let scope = ReadScope::new(&self.runtime.roots, &self.conversation)
            .with_question(&question.images, typed);
        let task = match question.message().text().as_str() {
            "" => "Describe what you see.".into(),
            asked => format!("Describe what you see, with all that this question needs: {asked}"),
        };
        let images = Some(question.images.clone());
        match self.runtime.delegate(VISION, &self.model, task, images, &scope).await {
            Ok(description) => {
                Some(format!("[The vision subagent has looked, and reports: {description}]"))
            }
            Err(failure) => {
                self.runtime
                    .events
                    .warn(format!("--auto-describe failed: {}", failure.for_model()));
                None
            }
        }
    }

    fn check(&self, question: &Question, participant: &Participant) -> Result<(), Failure> {
        RequestBudget::admit(&self.model, question.images.len())?;
        let events = &self.runtime.events;
        let can_look = |agent| self.runtime.model_of(agent, &self.model).sees();
        if !question.images.is_empty() && !self.model.sees() {
            let id = &self.model.id;
            if !participant.agents.iter().any(can_look) {
                events.warn(format!("{id} cannot see, and no agent can look for it: set WAVE_VISION_MODEL to a model that sees"));
            } else if !self.model.takes_tools && !self.auto_describe {
                events.warn(format!(
                    "{id} cannot see, and takes no tools to delegate with: pass --auto-describe"
                ));
            }
        }
        for (image, rest) in
            question.images.iter().filter_map(|image| Some((image, image.omitted?)))
        {
            let name = image.name();
            events.warn(format!(
                "{name} is too long for its slices; the model can Read the region left out, {rest}"
            ));
        }
        Ok(())
    }

    /// Text that was shown stays, marked as unfinished. A question with no answer at all goes.
    fn keep_partial(&mut self, shown: &str) {
        let this_turn = self.conversation.history().rev().take_while(|m| m.role != Role::User);
        let answered =
            this_turn.filter(|m| m.role == Role::Assistant).map(|m| m.text().len()).sum();
        match shown.get(answered..).filter(|rest| !rest.trim().is_empty()) {
            Some(rest) => self
                .conversation
                .push(Message::new(Role::Assistant, format!("{rest}{CUT_OFF}")), Vec::new()),
            None => self.conversation.withdraw_question(),
        }
    }
}

impl Question {
    pub fn is_empty(&self) -> bool {
        self.message().content.0.is_empty()
    }

    fn message(&self) -> Message {
        let texts = [self.prompt.trim(), self.piped.trim_matches(['\r', '\n'])];
        let texts: Vec<_> = texts.into_iter().filter(|text| !text.trim().is_empty()).collect();
        Message::new(Role::User, texts.join("\n\n")).with_images(self.images.clone())
    }

    fn typed_paths(&self) -> Vec<PathBuf> {
        let mentions = mentioned_paths(&self.prompt).into_iter();
        mentions
            .filter_map(|mention| mention.path.canonicalize().ok())
            .filter(|p| p.to_str().is_some())
            .collect()
    }
}
