//! Sending one request, again and within bounds while the fault is transient.

use std::time::Duration;

use bytes::Bytes;

use super::answer::{Answer, Listener};
use super::fault::{Fault, Kind};
use super::{Provider, Question, transport};
use crate::dialect;
use crate::records::{Event, Part, Usage};
use crate::settings::Endpoint;
use crate::sync::lock;

/// A server that asks for a longer wait is not coming back in time.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
pub const TRANSIENT_RETRIES: u32 = 4;
/// Servers count a few tokens even for a reply that holds nothing.
const BLANK_TOKENS: u64 = 16;

/// One body on its way to a server.
pub struct Call<'a> {
    pub question: &'a Question<'a>,
    pub endpoint: &'a Endpoint,
    pub body: Bytes,
    pub may_retry: bool,
}

impl Call<'_> {
    /// The answer's parts. `used` gains the tokens of every try.
    pub async fn send(
        &self,
        provider: &Provider,
        mut listener: Option<&mut Listener>,
        used: &mut Usage,
    ) -> Result<Vec<Part>, Fault> {
        let Question { model, agent, tools, .. } = self.question;
        let url = transport::url(self.endpoint, model.dialect, dialect::api(model.dialect).path());
        let mut attempt = 0;
        loop {
            provider.pace.wait().await;
            provider
                .events
                .emit(Event::Request { model: model.id.clone(), agent: agent.map(Into::into) });
            listener.iter_mut().for_each(|listener| listener.start_reply());
            let mut answer = Answer::new(model.dialect, !tools.is_empty(), listener.as_deref_mut());
            let body = Some(self.body.clone());
            let read = match provider
                .transport
                .call(self.endpoint, model.dialect, url.clone(), body)
                .await
            {
                Ok(response) => answer.receive(response, provider.idle).await,
                Err(fault) => Err(fault),
            };
            *used += answer.usage();
            *lock(&provider.used) += answer.usage();
            let has_written = answer.usage().completion_tokens > BLANK_TOKENS;
            let outcome = answer.finish(read);
            if !matches!(&outcome, Err(Fault { kind: Kind::Stopped, .. })) {
                listener.iter_mut().for_each(|listener| listener.show_withheld());
            }
            let mut fault = match outcome {
                Ok(parts) => {
                    provider.pace.succeed();
                    return Ok(parts);
                }
                Err(fault) => fault,
            };
            // Text that was shown cannot be taken back. Only what leads up to a call may come twice.
            if let Some(listener) = listener.as_mut().filter(|it| !it.shown.is_empty())
                && fault.kind != Kind::Markup
            {
                listener.was_stopped = fault.kind == Kind::Stopped;
                let is_about_answer =
                    matches!(fault.kind, Kind::Length | Kind::Stopped | Kind::Endless);
                fault.kind = if is_about_answer { fault.kind } else { Kind::Cut };
                fault.is_final = true;
                return Err(fault);
            }
            // Some servers answer a full context with a reply of nothing.
            fault.may_be_refusal |=
                matches!(fault.kind, Kind::Length | Kind::Empty) && !has_written;
            fault.is_final |= fault.retry_after.is_some_and(|wait| wait > LONGEST_WAIT);

            attempt += 1;
            let Some(delay) = self.delay(&fault, attempt) else { return Err(fault) };
            let reason = fault.reason(model);
            let seconds = delay.as_secs_f64();
            provider.events.emit(Event::Retry {
                model: model.id.clone(),
                reason,
                seconds,
                attempt,
            });
            match fault.kind {
                Kind::RateLimited | Kind::Quota => provider.pace.back_off(delay),
                _ => tokio::time::sleep(delay).await,
            }
        }
    }

    /// How long to wait before retry number `attempt`, if there is to be one.
    fn delay(&self, fault: &Fault, attempt: u32) -> Option<Duration> {
        let most = match fault.kind {
            _ if fault.is_final || !self.may_retry => 0,
            Kind::Quota if self.endpoint.url("").host_str() == Some("api.openai.com") => 0,
            Kind::RateLimited | Kind::Quota => 6,
            Kind::Transient | Kind::Cut => TRANSIENT_RETRIES,
            Kind::Idle | Kind::Markup => 1,
            _ => 0,
        };
        let backoff = || {
            let seconds = (0.25 * f64::from(1 << attempt)).min(8.0);
            Duration::from_secs_f64(seconds * (0.75 + fastrand::f64() / 4.0))
        };
        (attempt <= most).then(|| fault.retry_after.unwrap_or_else(backoff))
    }
}
