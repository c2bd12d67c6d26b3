//! What wave-convert reads: messages, a whole request body, or bare image records.

use std::io::{self, Read};

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::dialect::{self, Request};
use crate::paste::Stream;
use crate::records::{Code, Dialect, Failure, Frame, Image, Input, Message, Role};

#[derive(Default)]
pub struct ConvertInput {
    /// Messages and bodies. They are read once the model, and so the dialect, is known.
    frames: Vec<(Frame, Shape)>,
    /// With the prompt, these make one new user message.
    images: Vec<Image>,
    prompt: Option<String>,
    /// Error records, and input that is neither a message nor a record.
    pub rejected: Vec<Input>,
}

/// Enough of an object to tell what it is.
#[derive(Deserialize)]
struct Shape {
    model: Option<serde_json::Value>,
    messages: Option<IgnoredAny>,
    input: Option<IgnoredAny>,
    role: Option<IgnoredAny>,
    #[serde(rename = "type")]
    kind: Option<serde_json::Value>,
    path: Option<IgnoredAny>,
}

impl Shape {
    fn is_body(&self) -> bool {
        self.messages.is_some()
            || self.input.is_some() && self.kind.is_none() && self.path.is_none()
    }

    /// A message, or one of the other items that Responses has.
    fn is_entry(&self) -> bool {
        let kind = self.kind.as_ref().and_then(|kind| kind.as_str()).unwrap_or_default();
        self.role.is_some()
            || kind == "reasoning"
            || kind.ends_with("_call")
            || kind.ends_with("_call_output")
    }
}

impl ConvertInput {
    pub fn read(stdin: impl Read + Send + 'static, prompt: Option<String>) -> io::Result<Self> {
        let prompt = prompt.filter(|prompt| !prompt.trim().is_empty());
        let mut input = Self { prompt, ..Self::default() };
        match Stream::open(stdin)? {
            Stream::Json(frames) => {
                for frame in frames {
                    input.add_json(frame?);
                }
            }
            other => other.into_inputs().for_each(|record| input.add_record(record)),
        }
        Ok(input)
    }

    pub fn is_empty(&self) -> bool {
        self.frames.is_empty() && self.images.is_empty() && self.prompt.is_none()
    }

    /// The model that the body names.
    pub fn model(&self) -> Option<&str> {
        let (_, body) = self.frames.iter().rfind(|(_, shape)| shape.is_body())?;
        body.model.as_ref()?.as_str().filter(|id| !id.is_empty())
    }

    /// The request, and the index of the new message that the records and the prompt make.
    pub fn into_request(self, dialect: Dialect) -> Result<(Request, Option<usize>), Failure> {
        let (api, mut request, mut has_body) = (dialect::api(dialect), Request::default(), false);
        for (frame, shape) in self.frames {
            let (line, value) = (frame.line, serde_json::from_slice(&frame.json));
            drop(frame);
            let read = value.and_then(|value| match shape.is_body() {
                true => api.read_body(value).map(|mut body| {
                    body.messages.splice(..0, std::mem::take(&mut request.messages));
                    (request, has_body) = (body, true);
                }),
                false => api.read_message(value).map(|message| request.messages.push(message)),
            });
            read.map_err(|error| unusable(line, &error))?;
        }
        request.is_conversation =
            !has_body && request.messages.iter().any(|it| it.role == Role::Assistant);
        let question =
            (self.prompt.is_some() || !self.images.is_empty()).then_some(request.messages.len());
        if question.is_some() {
            request.messages.push(
                Message::new(Role::User, self.prompt.unwrap_or_default()).with_images(self.images),
            );
        }
        Ok((request, question))
    }

    fn add_json(&mut self, frame: Frame) {
        let record = match serde_json::from_slice::<Shape>(&frame.json) {
            Ok(shape) if shape.is_body() || shape.is_entry() => {
                return self.frames.push((frame, shape));
            }
            shape => shape.and_then(|_| Input::from_json(&frame.json)),
        };
        self.add_record(record.unwrap_or_else(|error| Input::Bad(unusable(frame.line, &error))));
    }

    fn add_record(&mut self, input: Input) {
        match input {
            Input::Image(image, _) => self.images.push(image),
            other => self.rejected.push(other),
        }
    }
}

fn unusable(line: usize, error: &serde_json::Error) -> Failure {
    Failure::new(
        Code::BadRecord,
        format!("the object on input line {line} cannot be used: {error}"),
        "Give messages with a `role`, image records, or a request body with its --dialect.",
    )
}
