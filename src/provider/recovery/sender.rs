//! The requests that one answer may take.

use bytes::Bytes;

use super::cuts::{Cuts, Quirks};
use crate::provider::answer::Listener;
use crate::provider::fault::{Fault, Kind};
use crate::provider::retry::{Call, TRANSIENT_RETRIES};
use crate::provider::{Provider, Question};
use crate::records::{Failure, Message, Part, Role, Usage};
use crate::request::{Manifest, tokens};
use crate::settings::Model;

/// With those that find a bad image or write a summary.
pub const MAX_REQUESTS: usize = 8;

#[derive(Debug, Clone, Copy, Default)]
pub struct Size {
    pub images: usize,
    pub bytes: u64,
    pub tokens: u64,
}

/// One form of a request.
#[derive(Clone)]
pub struct Attempt {
    pub cuts: Cuts,
    pub manifest: Manifest,
    pub size: Size,
}

pub struct Sender<'a> {
    pub provider: &'a Provider,
    model: &'a Model,
    /// A hash of the server's address.
    pub server: String,
    /// Those of the question's latest form, which a request beside it needs too.
    pub quirks: Quirks,
    pub requests_left: usize,
    may_retry: bool,
    pub usage: Usage,
}

impl<'a> Sender<'a> {
    pub fn new(provider: &'a Provider, model: &'a Model, quirks: Quirks) -> Self {
        let address = model.endpoint().map(|at| at.url("").origin().ascii_serialization());
        let server = blake3::hash(address.unwrap_or_default().as_bytes()).to_hex()[..16].into();
        let (requests_left, usage) = (MAX_REQUESTS, Usage::default());
        Self { provider, model, server, quirks, requests_left, may_retry: true, usage }
    }

    pub async fn build(
        &self,
        question: &Question<'_>,
        cuts: Cuts,
    ) -> Result<(Attempt, Bytes), Failure> {
        let job = cuts.job(question, &self.server);
        let tokens =
            tokens::of_request(&job.request.messages, &job.request.tools, &job.converter.model);
        let (manifest, body) = self.provider.build(job).await?;
        let size = Size { images: manifest.images, bytes: body.len() as u64, tokens };
        Ok((Attempt { cuts, manifest, size }, body))
    }

    pub async fn send(
        &mut self,
        question: &Question<'_>,
        body: Bytes,
        listener: Option<&mut Listener>,
    ) -> Result<Vec<Part>, Fault> {
        let unset = |failure: Failure| Fault::new(Kind::WrongAddress, failure.to_string());
        let endpoint = self.model.endpoint().map_err(unset)?;
        self.requests_left = self.requests_left.saturating_sub(1);
        let call = Call { question, endpoint, body, may_retry: self.may_retry };
        call.send(self.provider, listener, &mut self.usage).await
    }

    /// Counts the retries that a failing server has had, and gives it no more.
    pub fn stop_retrying(&mut self) {
        if std::mem::take(&mut self.may_retry) {
            self.requests_left = self.requests_left.saturating_sub(TRANSIENT_RETRIES as usize);
        }
    }

    /// The answer to one message beside the question, which is not shown.
    pub async fn ask_aside(&mut self, purpose: &str, message: Message) -> Result<String, Kind> {
        let question =
            Question { agent: Some(purpose), ..Question::new(self.model, vec![message]) };
        // Nothing but an image itself may be left to refuse.
        let no_extras = self.quirks.no_extras
            || question.messages.iter().flat_map(Message::images).next().is_some();
        let quirks = Quirks { portable_formats: true, no_extras, ..self.quirks.clone() };
        let built = self.build(&question, Cuts { quirks, ..Cuts::default() }).await;
        let (_, body) = built.map_err(|_| Kind::TooManyImages)?;
        match self.send(&question, body, None).await {
            Ok(parts) => Ok(Message::of(Role::Assistant, parts).text()),
            Err(Fault { kind: kind @ (Kind::Transient | Kind::Length | Kind::Empty), .. }) => {
                Err(kind)
            }
            Err(fault) if fault.may_be_refusal => Err(Kind::Refused),
            Err(fault) => Err(fault.kind),
        }
    }
}
