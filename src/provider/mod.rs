//! Talking to OpenAI-compatible servers, through their faults and dialects.
//!
//! `transport` makes one HTTP call, `reply` reads it, `fault` names what went wrong, `retry`
//! repeats what is transient, and `recover` changes the request for what is not.

mod fault;
pub mod ollama;
mod pace;
mod probe;
mod recover;
mod reply;
mod retry;
mod transport;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};

use self::pace::Pace;
pub use self::probe::VisionProbe;
use self::recover::Quirks;
use self::transport::Transport;
use crate::filters::{Filter, Invocation, Started, in_background};
use crate::records::{Body, Events, Extra, Failure, MediaType, Message, Role, Usage};
use crate::settings::{Model, Settings, Var};
use crate::sync::lock;

const IDLE_SECONDS: u64 = 300;

/// Hears the answer's text as it arrives.
pub type OnText<'a> = &'a mut (dyn FnMut(&str) + Send);

#[derive(Debug, Clone, Serialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub parameters: Value,
}

#[derive(Clone)]
pub struct Question<'a> {
    pub model: &'a Model,
    pub messages: Vec<Message>,
    /// The subagent that asks, for the status line.
    pub agent: Option<&'a str>,
    pub tools: &'a [ToolSpec],
    /// A JSON Schema that the answer should follow.
    pub schema: Option<&'a Value>,
    /// Whether an answer is worth having without an image that the server refuses.
    pub may_leave_out: bool,
}

impl<'a> Question<'a> {
    pub fn new(model: &'a Model, messages: Vec<Message>) -> Self {
        Self { model, messages, agent: None, tools: &[], schema: None, may_leave_out: false }
    }
}

pub struct Reply {
    pub message: Message,
    pub usage: Usage,
    /// The numbers of the images that had to be left out.
    pub refused: Vec<u32>,
}

pub struct Provider {
    settings: Arc<Settings>,
    events: Events,
    exact: bool,
    transport: Transport,
    pace: Pace,
    /// What each model's server has turned down so far.
    quirks: Mutex<HashMap<String, Quirks>>,
    used: Mutex<Usage>,
    standby: Mutex<Option<Started>>,
}

impl Provider {
    pub fn new(settings: Arc<Settings>, events: Events, exact: bool) -> Result<Self, Failure> {
        let idle = Duration::from_secs(settings.number(Var::IdleTimeout)?.unwrap_or(IDLE_SECONDS));
        let (transport, pace) = (Transport::new(idle), Pace::default());
        Ok(Self {
            settings,
            events,
            exact,
            transport,
            pace,
            quirks: Mutex::default(),
            used: Mutex::default(),
            standby: Mutex::default(),
        })
    }

    pub fn with_requests_per_minute(self, limit: Option<std::num::NonZeroU32>) -> Self {
        Self { pace: limit.map(Pace::per_minute).unwrap_or_default(), ..self }
    }

    /// The tokens of every call so far, also of those whose answer was no good.
    pub fn used(&self) -> Usage {
        *lock(&self.used)
    }

    /// The request body for `question`, as wave-convert writes it.
    pub async fn request(&self, question: &Question<'_>) -> Result<Vec<u8>, Failure> {
        let (model, quirks) = (question.model, self.quirks(question.model));
        let input = serde_json::to_vec(&self.body(question, &quirks)?)
            .map_err(|error| Filter::Convert.unusable(error))?;
        let convert = self.convert(model, &quirks);
        let standby = lock(&self.standby).take_if(|started| started.invocation == convert);
        let events = self.events.clone();
        in_background(move || standby.unwrap_or_else(|| convert.start()).answer(&input, &events))
            .await
    }

    /// Starts wave-convert for the next request now, while its images are still being fitted.
    pub fn prespawn_convert(&self, model: &Model) {
        *lock(&self.standby) = Some(self.convert(model, &self.quirks(model)).start());
    }

    fn convert(&self, model: &Model, quirks: &Quirks) -> Invocation {
        let portable = quirks.portable_formats.then(|| MediaType::list(&MediaType::PORTABLE));
        Invocation::new(Filter::Convert)
            .option("--model", Some(&model.id))
            .flag("--text-only", !model.sees())
            .flag("--exact", self.exact)
            .option("--accept", portable)
            .option("--max-request-bytes", quirks.max_request_bytes)
    }

    fn body(&self, question: &Question<'_>, quirks: &Quirks) -> Result<Body, Failure> {
        let model = question.model;
        let mut extra = Extra::new();
        let streams = model.options.get("stream").is_none_or(|stream| stream == true);
        if streams {
            extra.insert("stream".into(), true.into());
        }
        if streams && !quirks.no_stream_options && !model.options.contains_key("stream_options") {
            extra.insert("stream_options".into(), json!({"include_usage": true}));
        }
        if model.takes_tools && !quirks.no_tools && !question.tools.is_empty() {
            let tools =
                question.tools.iter().map(|tool| json!({"type": "function", "function": tool}));
            extra.insert("tools".into(), tools.collect());
        }
        if let Some(format) = question.schema.and_then(|schema| quirks.json_mode.format(schema)) {
            extra.insert("response_format".into(), format);
        }
        if let Some(cap) = self.settings.number::<u64>(Var::MaxOutputTokens)?
            && quirks.completion_tokens
        {
            extra.insert("max_completion_tokens".into(), cap.into());
        }
        let mut messages = question.messages.clone();
        for message in
            messages.iter_mut().filter(|m| quirks.needs_reasoning && m.role == Role::Assistant)
        {
            message.extra.entry("reasoning_content".into()).or_insert_with(|| "".into());
        }
        Ok(Body { model: model.id.clone(), messages, extra })
    }

    fn quirks(&self, model: &Model) -> Quirks {
        lock(&self.quirks).get(&model.id).cloned().unwrap_or_default()
    }
}
