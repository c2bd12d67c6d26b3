//! Reading an answer: a stream of events, or one JSON body from a server that ignores `stream`.

mod calls;

use std::error::Error;
use std::pin::pin;

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use reqwest::Response;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use sse_stream::SseByteStream;

use self::calls::{CallDelta, Calls};
use super::OnText;
use super::fault::{Fault, Kind};
use crate::records::message::{Content, or_default};
use crate::records::{Message, Role, Usage};

#[derive(Deserialize)]
struct Chunk {
    #[serde(default, deserialize_with = "or_default")]
    choices: Vec<Choice>,
    usage: Option<Usage>,
    /// Without choices, an error that is not wrapped in `error`.
    message: Option<IgnoredAny>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Choice {
    #[serde(default, deserialize_with = "or_default")]
    index: usize,
    delta: Option<Delta>,
    message: Option<Delta>,
    finish_reason: Option<String>,
    error: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Delta {
    content: Content,
    refusal: Option<String>,
    reasoning_content: Option<String>,
    reasoning_details: Option<Vec<Value>>,
    extra_content: Option<Value>,
    tool_calls: Option<Vec<CallDelta>>,
}

/// An answer as it comes together.
#[derive(Default)]
pub struct Answer {
    pub text: String,
    pub usage: Usage,
    reasoning: Option<String>,
    reasoning_details: Vec<Value>,
    extra_content: Option<Value>,
    calls: Calls,
    finish_reason: Option<String>,
}

impl Answer {
    pub async fn read(
        &mut self,
        mut response: Response,
        on_text: OnText<'_>,
    ) -> Result<Message, Fault> {
        let broken = |error| Fault::of_connection(&error, false);
        // Content types cannot be relied on, and some servers send blank lines while they think.
        let mut head = Vec::new();
        while head.iter().all(is_padding)
            && let Some(chunk) = response.chunk().await.map_err(broken)?
        {
            head.extend_from_slice(&chunk);
        }
        head.drain(..head.iter().take_while(|byte| is_padding(byte)).count());
        if !matches!(head.first(), Some(b'{' | b'[' | b'<')) {
            self.read_events(head.into(), response, on_text).await?;
            return self.finish();
        }
        let is_partial =
            response.headers().get("x-dashscope-partialresponse").is_some_and(|v| v == "true");
        // A server that hangs up rudely may have sent it all, and parsing will tell.
        while let Some(chunk) = response.chunk().await.transpose() {
            match chunk {
                Ok(chunk) => head.extend_from_slice(&chunk),
                Err(error) if error.is_timeout() => return Err(broken(error)),
                Err(_) => break,
            }
        }
        let body = String::from_utf8_lossy(&head);
        if body.starts_with('<') {
            return Err(Fault::of_web_page(&body));
        }
        self.add(&body, on_text)?;
        if is_partial {
            return Err(Fault::new(Kind::Cut, "the server ran out of time"));
        }
        self.finish()
    }

    async fn read_events(
        &mut self,
        head: Bytes,
        response: Response,
        on_text: OnText<'_>,
    ) -> Result<(), Fault> {
        // The blank line at the end releases a last event that lacks its own.
        let [head, tail] =
            [head, Bytes::from_static(b"\n\n")].map(|bytes| stream::iter([Ok(bytes)]));
        let mut events = pin!(SseByteStream::new(head.chain(response.bytes_stream()).chain(tail)));
        let fault = loop {
            let data = match events.next().await {
                Some(Ok(event)) if event.event.as_deref() == Some("ping") => continue,
                Some(Ok(event)) => event.data.unwrap_or_default(),
                Some(Err(error)) => break stream_fault(error),
                None => break Fault::new(Kind::Cut, "the stream ended early"),
            };
            match data.trim() {
                "" => {}
                "[DONE]" => return Ok(()),
                json => match self.add(json, on_text) {
                    Err(fault) if fault.kind == Kind::Cut => break fault,
                    added => added?,
                },
            }
        };
        // After the finish reason, only the token count can be lost.
        if self.finish_reason.is_some() { Ok(()) } else { Err(fault) }
    }

    fn add(&mut self, json: &str, on_text: OnText<'_>) -> Result<(), Fault> {
        let broken =
            |error| Fault::new(Kind::Cut, format!("the server sent broken JSON ({error})"));
        let parsed = serde_json::from_str::<Chunk>(json);
        let is_bare_error = |chunk: &Chunk| chunk.choices.is_empty() && chunk.message.is_some();
        if json.trim_start().starts_with('[') || parsed.as_ref().is_ok_and(is_bare_error) {
            return Err(Fault::of_error_object(&serde_json::from_str(json).map_err(broken)?));
        }
        let chunk = parsed.map_err(broken)?;
        self.usage = chunk.usage.unwrap_or(self.usage);
        let choice = chunk.choices.into_iter().find(|choice| choice.index == 0);
        if let Some(error) = chunk.error.as_ref().or(choice.as_ref().and_then(|c| c.error.as_ref()))
        {
            return Err(Fault::of_error_object(error));
        }
        let Some(choice) = choice else { return Ok(()) };
        let finish_reason = choice.finish_reason.filter(|reason| !reason.is_empty());
        self.finish_reason = finish_reason.or(self.finish_reason.take());

        let delta = choice.delta.or(choice.message).unwrap_or_default();
        let text = delta.content.text() + &delta.refusal.unwrap_or_default();
        if !text.is_empty() {
            on_text(&text);
            self.text += &text;
        }
        if let Some(reasoning) = delta.reasoning_content {
            self.reasoning.get_or_insert_default().push_str(&reasoning);
        }
        self.reasoning_details.extend(delta.reasoning_details.unwrap_or_default());
        self.extra_content = delta.extra_content.or(self.extra_content.take());
        delta.tool_calls.into_iter().flatten().for_each(|call| self.calls.add(call));
        Ok(())
    }

    fn finish(&mut self) -> Result<Message, Fault> {
        match self.finish_reason.as_deref() {
            Some("length" | "max_tokens" | "model_context_window_exceeded") => {
                return Err(Fault::new(Kind::Length, ""));
            }
            Some("content_filter") => {
                return Err(Fault::new(Kind::Refused, "a content filter stopped it"));
            }
            Some(reason @ ("error" | "insufficient_system_resource")) => {
                return Err(Fault::new(Kind::Cut, format!("the server stopped with `{reason}`")));
            }
            _ => {}
        }
        let mut message = Message::new(Role::Assistant, self.text.clone());
        message.tool_calls = std::mem::take(&mut self.calls).finish();
        if message.tool_calls.is_empty() && self.text.trim().is_empty() {
            return Err(Fault::new(Kind::Empty, ""));
        }
        let details = std::mem::take(&mut self.reasoning_details);
        let echoed = [
            ("reasoning_content", self.reasoning.take().map(Value::from)),
            ("reasoning_details", (!details.is_empty()).then_some(details.into())),
            ("extra_content", self.extra_content.take()),
        ];
        message.extra.extend(echoed.into_iter().filter_map(|(name, v)| Some((name.into(), v?))));
        Ok(message)
    }
}

fn stream_fault(error: sse_stream::Error) -> Fault {
    match error.source().and_then(|cause| cause.downcast_ref()) {
        Some(cause) => Fault::of_connection(cause, false),
        None => Fault::new(Kind::Cut, "the stream is not valid text"),
    }
}

/// Blank space, or part of a byte order mark.
fn is_padding(byte: &u8) -> bool {
    byte.is_ascii_whitespace() || "\u{feff}".as_bytes().contains(byte)
}
