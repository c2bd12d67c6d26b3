//! One look at one image, by the `vision` agent.
//!
//! The agent gets no tools here: a client's image must not be able to make it read a file.

use std::sync::Arc;
use std::time::Duration;

use blake3::Hash;

use super::scan::Inline;
use super::{cache, notes, repair};
use crate::filters::{Ingest, in_background};
use crate::images::{Fit, HARD_SIDE_LIMIT};
use crate::provider::{Provider, Question};
use crate::records::{Code, Event, Events, Failure, Image, Message, Role};
use crate::request::{self, budget_under};
use crate::settings::{Endpoint, Model, Settings, Var};
use crate::subagents::{Roster, VISION};

const TASK: &str = "Report this image to a model that cannot see it. Give its text exactly, \
                    and then its layout.";
/// A server's error that shares this many characters in a row with the prompt is quoting it.
const QUOTE_CHARS: usize = 12;

pub struct Looker {
    model: Model,
    system: String,
    identity: Hash,
    provider: Provider,
    time_limit: Duration,
    events: Events,
}

impl Looker {
    /// None when no model that sees is set for the agent.
    pub fn new(
        settings: &Arc<Settings>,
        time_limit: Duration,
        events: &Events,
    ) -> Result<Option<Self>, Failure> {
        let roster = Roster::load(settings, &Model { vision: Some(false), ..Model::default() });
        let Ok(agent) = roster.find(VISION) else { return Ok(None) };
        let id = agent.model.as_deref().or(settings.get(Var::VisionModel));
        let Some(model) = id.map(|id| settings.model(id)).filter(Model::sees) else {
            return Ok(None);
        };
        let system = agent.prompt.clone().unwrap_or_default();
        let listener = events.clone();
        // A retry's reason is the server's own text, which may quote the prompt.
        let warnings = Events::new(move |event| {
            if matches!(event, Event::Warning { .. }) {
                listener.emit(event);
            }
        });
        Ok(Some(Self {
            identity: cache::key(&[model.id.as_bytes(), system.as_bytes()]),
            provider: Provider::new(Arc::clone(settings), warnings, false)?,
            model,
            system,
            time_limit,
            events: events.clone(),
        }))
    }

    pub fn endpoint(&self) -> Result<&Endpoint, Failure> {
        self.model.endpoint()
    }

    /// Changes with the model and with the agent's prompt.
    pub fn identity(&self) -> &Hash {
        &self.identity
    }

    /// The text that stands for `image` from now on. An error is worth another try.
    pub async fn look(
        &self,
        image: Inline,
        question: &str,
        may_slice: bool,
    ) -> Result<String, Failure> {
        let fit = Fit {
            tile: may_slice,
            no_save: true,
            budget: budget_under(&self.model.image),
            ..Fit::default()
        };
        let ingest = Ingest { fit, english: true, convert: false, events: self.events.clone() };
        let fitted = in_background(move || ingest.one(Image::from_data(repair::decode(&image)?)));
        let image = match fitted.await {
            Ok(image) => image,
            Err(failure) if repair::is_damage(&failure) => {
                return Ok(request::notes::damaged(&failure));
            }
            Err(failure) => return Err(failure),
        };
        if image.size().0.max(image.size().1) > HARD_SIDE_LIMIT {
            return Err(Failure::new(
                Code::TooLarge,
                "it could not be fitted",
                "Run `wave doctor`.",
            ));
        }
        let report = tokio::time::timeout(self.time_limit, self.ask(image.clone(), question)).await;
        let report = report.unwrap_or_else(|_| {
            let message = format!("{} took over {} s", self.model.id, self.time_limit.as_secs());
            Err(Failure::new(Code::RequestFailed, message, "Raise --vision-timeout."))
        });
        Ok(notes::report(&image, &report.map_err(|failure| without_prompt(failure, question))?))
    }

    async fn ask(&self, image: Image, question: &str) -> Result<String, Failure> {
        let task = match question {
            "" => TASK.into(),
            asked => format!("{TASK} Last, answer what this asks about it:\n{asked}"),
        };
        let system = (!self.system.is_empty()).then(|| Message::new(Role::System, &self.system));
        let messages =
            system.into_iter().chain([Message::new(Role::User, task).with_images(vec![image])]);
        let question =
            Question { writes_files: false, ..Question::new(&self.model, messages.collect()) };
        let report = self.provider.ask(question, None).await?.message.text();
        if report.trim().is_empty() {
            let message = format!("{} answered with no text", self.model.id);
            return Err(Failure::new(Code::BadAnswer, message, "Try another vision model."));
        }
        Ok(report)
    }
}

/// The failure goes to stderr, where no prompt may.
fn without_prompt(failure: Failure, question: &str) -> Failure {
    let said = failure.message.english();
    let characters: Vec<_> = question.chars().collect();
    if characters.windows(QUOTE_CHARS).any(|run| said.contains(&String::from_iter(run))) {
        let message = "the vision model's server refused it, in words that quote the prompt";
        return Failure { message: message.into(), ..failure };
    }
    failure
}
