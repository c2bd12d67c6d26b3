//! Putting a question to a model's server, through its faults.
//!
//! `transport` makes one HTTP call, `answer` reads it, `fault` names what went wrong, `retry`
//! repeats what is transient, and `recovery` changes the request for what is not.

mod answer;
mod catalogue;
mod fault;
pub mod ollama;
mod pace;
mod probe;
mod recovery;
mod retry;
pub mod transport;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use serde_json::Value;

use self::answer::Answer;
pub use self::answer::{Hold, Listener, make_arguments_valid};
pub use self::catalogue::{Catalogue, ListedModel};
use self::fault::Fault;
pub use self::fault::{Blame, CannotSee, Unanswered, cannot_see, cause};
use self::pace::Pace;
pub use self::probe::VisionProbe;
pub use self::recovery::Cuts;
use self::recovery::{Lessons, Recovery};
use self::transport::Transport;
pub use crate::dialect::ToolSpec;
use crate::filters::{Started, in_background};
use crate::records::{Event, Events, Failure, Message, Role, Trim, Usage};
use crate::request::{Job, Manifest, tokens};
use crate::settings::{Model, Settings, Var};
use crate::sync::lock;

const IDLE_SECONDS: u64 = 300;

#[derive(Clone)]
pub struct Question<'a> {
    pub model: &'a Model,
    pub messages: Vec<Message>,
    /// The subagent that asks, for the status line.
    pub agent: Option<&'a str>,
    pub tools: &'a [ToolSpec],
    /// A JSON Schema that the answer should follow.
    pub schema: Option<&'a Value>,
    /// Each user's message opens a turn, and earlier turns may give way to the last.
    /// Otherwise all the messages are one question.
    pub is_conversation: bool,
    /// What earlier requests have had to do without.
    pub cuts: Cuts,
    /// Whether an image without a path is saved to a temporary file, so that it has one.
    pub writes_files: bool,
}

impl<'a> Question<'a> {
    pub fn new(model: &'a Model, messages: Vec<Message>) -> Self {
        let cuts = Cuts::default();
        Self {
            model,
            messages,
            agent: None,
            tools: &[],
            schema: None,
            is_conversation: false,
            cuts,
            writes_files: true,
        }
    }

    pub fn estimated_tokens(&self) -> u64 {
        tokens::of_request(&self.messages, self.tools, self.model)
    }
}

pub struct Reply {
    pub message: Message,
    /// Of every request that it took.
    pub usage: Usage,
    /// For the next request of the same turn.
    pub cuts: Cuts,
    /// The numbers of the old images that the server refused, each on its own.
    pub refused: Vec<u32>,
    /// What had to give way to a full context, if that has changed.
    pub trim: Option<Trim>,
}

pub struct Provider {
    events: Events,
    exact: bool,
    lossless: bool,
    idle: Duration,
    transport: Transport,
    pace: Pace,
    /// What each model's server has turned down so far.
    lessons: Mutex<HashMap<String, Lessons>>,
    used: Mutex<Usage>,
    /// Whether bodies are built by wave-convert, rather than by its library in this process.
    runs_wave_convert: bool,
    prespawned: Mutex<Option<Started>>,
}

impl Provider {
    pub fn new(settings: Arc<Settings>, events: Events, exact: bool) -> Result<Self, Failure> {
        let idle = Duration::from_secs(settings.number(Var::IdleTimeout)?.unwrap_or(IDLE_SECONDS));
        Ok(Self {
            events,
            exact,
            lossless: false,
            idle,
            transport: Transport::new(idle),
            pace: Pace::default(),
            lessons: Mutex::default(),
            used: Mutex::default(),
            runs_wave_convert: false,
            prespawned: Mutex::default(),
        })
    }

    /// For the images that must be fitted again, to a model's tighter limits.
    pub fn with_lossless(self, lossless: bool) -> Self {
        Self { lossless, ..self }
    }

    pub fn with_requests_per_minute(self, limit: Option<std::num::NonZeroU32>) -> Self {
        Self { pace: limit.map(Pace::per_minute).unwrap_or_default(), ..self }
    }

    /// For a question or a chat, whose long history then costs this process no memory.
    pub fn with_wave_convert(self) -> Self {
        Self { runs_wave_convert: true, ..self }
    }

    /// Starts wave-convert for the next request now, while its images are still being fitted.
    pub fn prespawn_convert(&self) {
        *lock(&self.prespawned) = Some(Job::invocation().start());
    }

    /// The tokens of every call so far, also of those whose answer was no good.
    pub fn used(&self) -> Usage {
        *lock(&self.used)
    }

    /// A whole answer, in at most eight requests and their retries.
    pub async fn ask(
        &self,
        question: Question<'_>,
        listener: Option<&mut Listener>,
    ) -> Result<Reply, Unanswered> {
        Recovery::new(self, &question).run(listener).await
    }

    /// The body that `ask` would send first.
    pub async fn first_request(&self, question: &Question<'_>) -> Result<Bytes, Failure> {
        Recovery::new(self, question).first_request().await
    }

    /// A body that asks for no stream, for a provider's batch API.
    pub async fn batch_request(&self, question: &Question<'_>) -> Result<Bytes, Failure> {
        let mut model = question.model.clone();
        model.options.insert("stream".into(), Value::Null);
        self.first_request(&Question { model: &model, ..question.clone() }).await
    }

    /// Puts a summary in place of every turn of a conversation.
    pub async fn compact(&self, question: &Question<'_>) -> Result<Trim, Failure> {
        Recovery::new(self, question).compact().await
    }

    async fn build(&self, mut job: Job) -> Result<(Manifest, Bytes), Failure> {
        job.converter.exact = self.exact;
        job.converter.lossless = self.lossless;
        if !self.runs_wave_convert {
            return in_background(move || job.run_here()).await;
        }
        self.events.emit(Event::Pipeline { command: Job::invocation().to_string() });
        let prespawned = lock(&self.prespawned).take();
        in_background(move || job.run_in(prespawned.unwrap_or_else(|| Job::invocation().start())))
            .await
    }
}

/// Checks an answer that came out of a provider's batch, as a live one is checked.
pub fn check_answer(
    model: &Model,
    status: u16,
    body: &str,
) -> Result<(Message, Usage), Unanswered> {
    let mut answer = Answer::new(model.dialect, false, None);
    let read = match status {
        200..300 => answer.add(body),
        _ => Err(Fault::of_response(status, &Default::default(), body.as_bytes())),
    };
    let usage = answer.usage();
    let parts = answer.finish(read).map_err(|fault| fault.explain(model, true))?;
    Ok((Message::of(Role::Assistant, parts), usage))
}
