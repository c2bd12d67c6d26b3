//! Putting one question to the main model, and keeping the conversation valid whatever happens.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::Notify;

use super::{Answer, Participant, Runtime};
use crate::describe::Schema;
use crate::paste::mentioned_paths;
use crate::provider::{Blame, Hold, Listener, Unanswered};
use crate::records::{Failure, Image, Message, Part, Role, Usage};
use crate::request::{RequestBudget, undeclared_warning};
use crate::settings::{Model, Secrets, Var};
use crate::store::{Conversation, Instructions, with_hash};
use crate::subagents::VISION;
use crate::tools::ReadScope;

const CUT_OFF: &str = "\n[This answer was cut off here]";
const STOPPED: &str = "\n[This answer was cut off here by the server]";

#[derive(Clone, Default)]
pub struct Question {
    /// The user's own words. Only these can name files that `Read` may reach.
    pub prompt: String,
    /// Text from stdin, which may be anyone's.
    pub piped: String,
    pub images: Vec<Image>,
    /// More files that `Read` may reach: those of a question that is asked again.
    pub typed: Vec<PathBuf>,
    pub schema: Option<Arc<Schema>>,
}

pub enum Stop {
    Interrupted,
    Failed(Failure),
    /// The model turned out not to take images.
    CannotSee(Failure),
}

impl From<Unanswered> for Stop {
    fn from(Unanswered { failure, blame }: Unanswered) -> Self {
        if blame == Blame::CannotSee { Self::CannotSee(failure) } else { Self::Failed(failure) }
    }
}

pub struct Session {
    pub runtime: Runtime,
    pub model: Model,
    pub conversation: Conversation,
    /// From the command line. They replace the conversation's own.
    pub instructions: Instructions,
    pub auto_describe: bool,
    /// How long text that may still be reasoning waits before it is shown.
    pub hold: Hold,
    /// Stops the turn as Ctrl+C does.
    pub hang_up: Arc<Notify>,
}

impl Session {
    /// Does what needs no question yet, so that it can overlap with fitting the images.
    pub async fn prepare(&self) -> Result<Participant, Failure> {
        let participant = self.participant(&self.model).await;
        self.runtime.provider.prespawn_convert();
        participant
    }

    /// Takes one turn. `participant` is the main model, if the caller has looked it up already.
    pub async fn ask(
        &mut self,
        question: Question,
        participant: Option<Participant>,
    ) -> Result<Answer, Stop> {
        let before = self.runtime.provider.used();
        let mut listener = Listener::new(self.runtime.events.clone(), self.hold());
        let hang_up = Arc::clone(&self.hang_up);
        let outcome =
            until_stopped(&hang_up, self.take_turn(question, participant, &mut listener)).await;
        match &outcome {
            Some(Ok(_)) => {}
            // Text that was shown stays, marked as unfinished.
            _ if !listener.shown.trim().is_empty() => {
                let mark = if listener.was_stopped { STOPPED } else { CUT_OFF };
                self.conversation
                    .push(Message::new(Role::Assistant, listener.shown + mark), Vec::new());
            }
            None
            | Some(Err(Unanswered {
                blame: Blame::Settings | Blame::Unreachable | Blame::Server,
                ..
            })) => {
                self.conversation.withdraw_question();
            }
            // What this turn added may be the cause, and must not spoil the next.
            Some(Err(_)) => {
                self.conversation.withdraw_question();
                self.conversation.withhold_results();
            }
        }
        self.end_turn(before);
        Ok(outcome.ok_or(Stop::Interrupted)??)
    }

    /// Has the model summarise the conversation, and sends that in its place from now on.
    /// Returns how many turns that covers.
    pub async fn compact(&mut self) -> Result<usize, Stop> {
        let (before, hang_up) = (self.runtime.provider.used(), Arc::clone(&self.hang_up));
        let outcome = until_stopped(&hang_up, async {
            self.wait_for_lock().await;
            let participant = self.participant(&self.model).await?;
            let trim =
                self.runtime.provider.compact(&participant.question(&self.conversation)).await?;
            let turns = trim.summarised_turns;
            self.conversation.set_trim(None, trim);
            Ok(turns)
        });
        let outcome = outcome.await;
        self.end_turn(before);
        outcome.ok_or(Stop::Interrupted)?.map_err(Stop::Failed)
    }

    /// `model` as it would take the next turn.
    pub async fn participant(&self, model: &Model) -> Result<Participant, Failure> {
        let instructions = self.conversation.instructions(&self.instructions);
        self.runtime.main_participant(model, instructions).await
    }

    fn end_turn(&mut self, used_before: Usage) {
        self.conversation
            .add_usage(&self.model.id, self.runtime.provider.used().since(used_before));
        self.runtime.save(&mut self.conversation);
        self.conversation.unlock();
    }

    /// A filter that has stopped an answer may stop the next, and a model whose reasoning came
    /// inside its text last time will do that again.
    fn hold(&self) -> Hold {
        let was_stopped = |it: &Message| it.role == Role::Assistant && it.text().ends_with(STOPPED);
        if self.conversation.history().any(was_stopped) {
            return Hold::UntilChecked;
        }
        let is_own = |message: &&Message| {
            message.author.as_ref().is_some_and(|it| it.model == self.model.id)
        };
        let mut parts =
            self.conversation.history().rfind(is_own).into_iter().flat_map(|it| &it.parts);
        let was_inline =
            parts.any(|part| matches!(part, Part::Reasoning(it) if it.original.is_empty()));
        if was_inline { Hold::UntilSure } else { self.hold }
    }

    /// The first request that `ask` would send.
    pub async fn dry_run(
        &mut self,
        question: Question,
        mut participant: Participant,
    ) -> Result<Bytes, Failure> {
        self.check(&question, &participant)?;
        let question = question.without(&self.runtime.settings.known_secrets());
        self.conversation.push(question.message(), Vec::new());
        participant.hold_to(question.schema.as_deref(), &self.conversation);
        self.runtime.provider.first_request(&participant.question(&self.conversation)).await
    }

    async fn take_turn(
        &mut self,
        mut question: Question,
        participant: Option<Participant>,
        listener: &mut Listener,
    ) -> Result<Answer, Unanswered> {
        self.model.endpoint()?;
        self.wait_for_lock().await;
        let participant = match participant {
            Some(participant) => participant,
            None => self.participant(&self.model).await?,
        };
        self.check(&question, &participant)?;
        question = question.without(&self.runtime.settings.known_secrets());
        question.images = question.images.into_iter().map(with_hash).collect();
        let (mut message, typed) = (question.message(), question.typed_paths());
        if self.auto_describe && participant.has_vision_agent() && !question.images.is_empty() {
            message.parts.push(Part::text(self.describe(&question, &typed).await?));
        }
        self.conversation.instruct(&self.instructions);
        self.conversation.push(message, typed);
        let conversation = &mut self.conversation;
        match &question.schema {
            Some(schema) => {
                self.runtime.take_turn_for_schema(participant, conversation, schema).await
            }
            None => self.runtime.take_turn(&participant, conversation, Some(listener)).await,
        }
    }

    /// Takes the conversation for a turn, and reads what other processes have added to it.
    pub async fn wait_for_lock(&mut self) {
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

    /// Fails if the subagent does, since the main model would then answer without the images.
    async fn describe(&self, question: &Question, typed: &[PathBuf]) -> Result<String, Failure> {
        let scope = ReadScope::new(&self.runtime.roots, &self.conversation)
            .with_question(&question.images, typed);
        let task = match question.text().as_str() {
            "" => "Describe what you see.".into(),
            asked => format!("Describe what you see, with all that this question needs: {asked}"),
        };
        let images = Some(question.images.clone());
        let report = self
            .runtime
            .delegate(VISION, &self.model, task, images, &scope)
            .await
            .map_err(|it| it.failure)?;
        Ok(format!("[The vision subagent has looked, and reports: {report}]"))
    }

    fn check(&self, question: &Question, participant: &Participant) -> Result<(), Failure> {
        RequestBudget::admit(&self.model, question.images.len())?;
        let events = &self.runtime.events;
        if !question.images.is_empty() {
            let vision_model = self.runtime.settings.get(Var::VisionModel);
            undeclared_warning(&self.model, vision_model)
                .into_iter()
                .for_each(|it| events.warn(it));
        }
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
}

/// The result of `work`, unless Ctrl+C or `hang_up` comes first.
async fn until_stopped<T>(hang_up: &Notify, work: impl Future<Output = T>) -> Option<T> {
    tokio::select! {
        result = work => Some(result),
        Ok(()) = tokio::signal::ctrl_c() => None,
        () = hang_up.notified() => None,
    }
}

impl Question {
    pub fn is_empty(&self) -> bool {
        self.text().is_empty() && self.images.is_empty()
    }

    /// A piped log or environment may well hold a key.
    fn without(self, secrets: &Secrets) -> Self {
        Self { prompt: secrets.hide(&self.prompt), piped: secrets.hide(&self.piped), ..self }
    }

    fn message(&self) -> Message {
        let text = self.schema.iter().fold(self.text(), |text, schema| schema.request(&text));
        Message::new(Role::User, text).with_images(self.images.clone())
    }

    fn text(&self) -> String {
        let texts = [self.prompt.trim(), self.piped.trim_matches(['\r', '\n'])];
        let texts: Vec<_> = texts.into_iter().filter(|text| !text.trim().is_empty()).collect();
        texts.join("\n\n")
    }

    fn typed_paths(&self) -> Vec<PathBuf> {
        let mentions = mentioned_paths(&self.prompt).into_iter();
        mentions
            .filter_map(|mention| mention.path.canonicalize().ok())
            .filter(|p| p.to_str().is_some())
            .chain(self.typed.clone())
            .collect()
    }
}
