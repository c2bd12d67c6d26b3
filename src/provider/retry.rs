//! Sending one request, again and within bounds while the fault is transient.

use std::time::Duration;

use bytes::Bytes;

use super::fault::{Fault, Kind};
use super::reply::Answer;
use super::{OnText, Provider, Question, Reply};
use crate::records::Event;
use crate::settings::Endpoint;
use crate::sync::lock;

/// A server that asks for a longer wait is not coming back in time.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

impl Provider {
    pub(super) async fn send(
        &self,
        question: &Question<'_>,
        endpoint: &Endpoint,
        body: Bytes,
        on_text: OnText<'_>,
    ) -> Result<Reply, Fault> {
        let model = &question.model.id;
        let mut attempt = 0;
        loop {
            self.pace.wait().await;
            let agent = question.agent.map(Into::into);
            self.events.emit(Event::Request { model: model.clone(), agent });
            let mut answer = Answer::default();
            let outcome = match self.transport.post(endpoint, body.clone()).await {
                Ok(response) => answer.read(response, on_text).await,
                Err(fault) => Err(fault),
            };
            let mut usage = answer.usage;
            usage.total_tokens =
                usage.total_tokens.max(usage.prompt_tokens.saturating_add(usage.completion_tokens));
            *lock(&self.used) += usage;
            let mut fault = match outcome {
                Ok(message) => {
                    self.pace.succeed();
                    return Ok(Reply { message, usage, refused: Vec::new() });
                }
                Err(fault) => fault,
            };
            // Text that was shown cannot be taken back, so from here on nothing is sent again.
            if !answer.text.is_empty() && !matches!(fault.kind, Kind::Length | Kind::Empty) {
                fault.kind = Kind::Cut;
                return Err(fault);
            }

            attempt += 1;
            let Some(delay) = delay(&fault, attempt, endpoint) else { return Err(fault) };
            let (reason, seconds) = (fault.reason(endpoint), delay.as_secs_f64());
            self.events.emit(Event::Retry { model: model.clone(), reason, seconds, attempt });
            match fault.kind {
                Kind::RateLimited | Kind::Quota => self.pace.back_off(delay),
                _ => tokio::time::sleep(delay).await,
            }
        }
    }
}

/// How long to wait before retry number `attempt`, if there is to be one.
fn delay(fault: &Fault, attempt: u32, endpoint: &Endpoint) -> Option<Duration> {
    let most = match fault.kind {
        Kind::Quota if endpoint.url("").host_str() == Some("api.openai.com") => 0,
        Kind::RateLimited | Kind::Quota => 6,
        Kind::Transient | Kind::Cut => 4,
        Kind::Idle => 1,
        _ => 0,
    };
    let backoff = || {
        let seconds = (0.25 * f64::from(1 << attempt)).min(8.0);
        Duration::from_secs_f64(seconds * (0.75 + fastrand::f64() / 4.0))
    };
    let delay = (attempt <= most).then(|| fault.retry_after.unwrap_or_else(backoff))?;
    (delay <= LONGEST_WAIT).then_some(delay)
}
