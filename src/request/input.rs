//! What wave-convert reads: messages, a whole request body, or bare image records.

use std::io::{self, Read};

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::paste::Stream;
use crate::records::{Body, Code, Failure, Frame, Image, Input, Message, Role};

#[derive(Default)]
pub struct Source {
    body: Body,
    /// With the prompt, these make one new user message.
    pub(super) images: Vec<Image>,
    prompt: Option<String>,
    /// Error records, and input that is neither a message nor a record.
    pub rejected: Vec<Input>,
}

/// Enough of an object to tell what it is.
#[derive(Deserialize)]
struct Shape {
    messages: Option<IgnoredAny>,
    role: Option<IgnoredAny>,
}

impl From<Body> for Source {
    fn from(body: Body) -> Self {
        Self { body, ..Self::default() }
    }
}

impl Source {
    pub fn read(stdin: impl Read + Send + 'static, prompt: Option<String>) -> io::Result<Self> {
        let prompt = prompt.filter(|prompt| !prompt.trim().is_empty());
        let mut source = Self { prompt, ..Self::default() };
        match Stream::open(stdin)? {
            Stream::Json(frames) => {
                for frame in frames {
                    source.add_json(&frame?);
                }
            }
            other => other.into_inputs().for_each(|input| source.add_record(input)),
        }
        Ok(source)
    }

    pub fn is_empty(&self) -> bool {
        self.body == Body::default() && self.first_new_message().is_none()
    }

    /// The model that the body names.
    pub fn model(&self) -> Option<&str> {
        Some(self.body.model.as_str()).filter(|id| !id.is_empty())
    }

    pub(super) fn first_new_message(&self) -> Option<usize> {
        (self.prompt.is_some() || !self.images.is_empty()).then_some(self.body.messages.len())
    }

    pub(super) fn into_body(mut self) -> Body {
        if self.first_new_message().is_some() {
            let message = Message::new(Role::User, self.prompt.unwrap_or_default());
            self.body.messages.push(message.with_images(self.images));
        }
        self.body
    }

    fn add_json(&mut self, frame: &Frame) {
        let json = &frame.json;
        let added = serde_json::from_slice(json).and_then(|shape: Shape| {
            if shape.messages.is_some() {
                let mut body: Body = serde_json::from_slice(json)?;
                body.messages.splice(..0, std::mem::take(&mut self.body.messages));
                self.body = body;
            } else if shape.role.is_some() {
                self.body.messages.push(serde_json::from_slice(json)?);
            } else {
                self.add_record(Input::from_json(json)?);
            }
            Ok(())
        });
        if let Err(error) = added {
            self.rejected.push(Input::Bad(Failure::new(
                Code::BadRecord,
                format!("the object on input line {} cannot be used: {error}", frame.line),
                "Give messages with a `role`, a request body with `messages`, or image records.",
            )));
        }
    }

    fn add_record(&mut self, input: Input) {
        match input {
            Input::Image(image, _) => self.images.push(image),
            other => self.rejected.push(other),
        }
    }
}
