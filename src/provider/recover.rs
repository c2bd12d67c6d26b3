//! Asking a question, and changing the request when a server turns part of it down.

use bytes::Bytes;
use memchr::memmem;
use serde_json::{Value, json};

use super::fault::Kind;
use super::{OnText, Provider, Question, Reply};
use crate::records::{Failure, Image, Message, Role};
use crate::settings::{Endpoint, Var};
use crate::sync::lock;

/// More than enough for every change to be tried.
const MAX_CHANGES: usize = 12;

/// What one model's server cannot take, learned from its refusals.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Quirks {
    pub no_tools: bool,
    pub no_stream_options: bool,
    pub portable_formats: bool,
    pub completion_tokens: bool,
    pub needs_reasoning: bool,
    pub json_mode: JsonMode,
    pub max_request_bytes: Option<u64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum JsonMode {
    #[default]
    Schema,
    Object,
    PromptOnly,
}

impl JsonMode {
    pub fn format(self, schema: &Value) -> Option<Value> {
        match self {
            // Not `strict`, which takes only a subset of JSON Schema. Answers are checked here.
            Self::Schema => Some(
                json!({"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}),
            ),
            Self::Object => Some(json!({"type": "json_object"})),
            Self::PromptOnly => None,
        }
    }
}

impl Provider {
    pub async fn ask(
        &self,
        mut question: Question<'_>,
        on_text: OnText<'_>,
    ) -> Result<Reply, Failure> {
        let model = question.model;
        let endpoint = self.settings.endpoint(&model.id)?;
        let mut refused = Vec::new();
        let (mut previous, mut changes) = (None::<(Bytes, Failure)>, 0);
        loop {
            let sent_with = self.quirks(model);
            let body = Bytes::from(self.request(&question).await?);
            if let Some((_, failure)) = previous.take().filter(|(earlier, _)| *earlier == body) {
                return Err(failure);
            }
            let fault = match self.send(&question, &endpoint, body.clone(), on_text).await {
                Ok(reply) => return Ok(Reply { refused, ..reply }),
                Err(fault) => fault,
            };
            let failure = fault.explain(&endpoint, model, has(&body, r#""type":"image_url""#));
            changes += 1;
            if changes > MAX_CHANGES {
                return Err(failure);
            }
            if !self.learn(fault.kind, &question, &sent_with, &body) {
                if fault.kind != Kind::BadImage || !question.may_leave_out {
                    return Err(failure);
                }
                for image in self.culprits(&question, &endpoint).await? {
                    let (label, name, why) = (image.label(), image.name(), fault.reason(&endpoint));
                    self.events.warn(format!(
                        "{label} ({name}) was refused and is left out from now on: {why}"
                    ));
                    question
                        .messages
                        .iter_mut()
                        .for_each(|m| m.leave_out(image.number(), Image::REFUSED));
                    refused.push(image.number());
                }
                if model.vision.is_none() && !refused.is_empty() {
                    let id = &model.id;
                    self.events.warn(format!(
                        "if {id} cannot see at all, set its capabilities.vision to false"
                    ));
                }
            }
            previous = Some((body, failure));
        }
    }

    /// Notes what the server turned down, if the request can do without it.
    fn learn(&self, kind: Kind, question: &Question<'_>, sent_with: &Quirks, body: &[u8]) -> bool {
        let mut all = lock(&self.quirks);
        let quirks = all.entry(question.model.id.clone()).or_default();
        let before = quirks.clone();
        let news = match kind {
            Kind::NoTools if !question.tools.is_empty() => {
                quirks.no_tools = true;
                Some("takes no tools, so it is asked without them")
            }
            Kind::BadImage if has(body, "data:image/webp;") || has(body, "data:image/gif;") => {
                quirks.portable_formats = true;
                Some("refused an image's format, so the image goes again as PNG")
            }
            Kind::TooLarge if has(body, ";base64,") => {
                let smaller = body.len() as u64 * 2 / 3;
                quirks.max_request_bytes =
                    Some(quirks.max_request_bytes.map_or(smaller, |b| b.min(smaller)));
                Some(
                    "refused the request as too large, so the oldest images are shed and the newest compressed",
                )
            }
            Kind::NoJsonMode if question.schema.is_some() => {
                let is_first = sent_with.json_mode == JsonMode::Schema;
                let next = if is_first { JsonMode::Object } else { JsonMode::PromptOnly };
                quirks.json_mode = quirks.json_mode.max(next);
                Some("refused the response format, so it gets the schema in the prompt")
            }
            Kind::NoMaxTokens if self.settings.get(Var::MaxOutputTokens).is_some() => {
                quirks.completion_tokens = true;
                None
            }
            Kind::NoStreamOptions => {
                quirks.no_stream_options = true;
                None
            }
            Kind::NeedsReasoning => {
                quirks.needs_reasoning = true;
                None
            }
            _ => return false,
        };
        if let Some(news) = news.filter(|_| *quirks != before) {
            self.events.warn(format!("{} {news}", question.model.id));
        }
        quirks != sent_with
    }

    /// The images that the server refuses. It never says which, so each is tried alone,
    /// starting with those that have not been answered yet.
    async fn culprits(
        &self,
        question: &Question<'_>,
        endpoint: &Endpoint,
    ) -> Result<Vec<Image>, Failure> {
        let messages = &question.messages;
        let answered = messages.iter().rposition(|message| message.role == Role::Assistant);
        let (older, newer) = messages.split_at(answered.unwrap_or(0));
        let images = |messages: &[Message]| -> Vec<Image> {
            messages.iter().flat_map(Message::images).cloned().collect()
        };
        let (older, newer) = (images(older), images(newer));
        if older.len() + newer.len() == 1 {
            return Ok([older, newer].concat());
        }
        let mut culprits = Vec::new();
        for suspects in [newer, older] {
            for image in suspects.into_iter().rev().take(100) {
                let message = Message::new(Role::User, "Reply OK.").with_images([image.clone()]);
                let body = self.request(&Question::new(question.model, vec![message])).await?;
                self.pace.wait().await;
                // Dropping an accepted response ends it before the model writes much.
                let outcome = self.transport.post(endpoint, body.into()).await;
                culprits.extend(
                    outcome.is_err_and(|fault| fault.kind == Kind::BadImage).then_some(image),
                );
            }
            if !culprits.is_empty() {
                break;
            }
        }
        Ok(culprits)
    }
}

fn has(body: &[u8], text: &str) -> bool {
    memmem::find(body, text.as_bytes()).is_some()
}
