//! What reading an answer yields, whichever API it came from.

use serde_json::Value;

use crate::records::{Part, Usage};

/// The most blocks or tool calls in one answer.
pub const MAX_PARTS: usize = 1000;

pub trait Reader: Send {
    /// Takes one event of a stream, or a whole body.
    fn read(&mut self, json: &str, progress: &mut Progress) -> Result<(), ReadError>;

    /// The answer's parts, as they are to be stored.
    fn into_parts(self: Box<Self>) -> Vec<Part>;
}

#[derive(Debug, Default)]
pub struct Progress {
    /// Text that has arrived since the caller last took it.
    pub text: String,
    /// The same for reasoning.
    pub reasoning: String,
    /// The bytes of answer that the reader holds. Keep-alives add nothing to it.
    pub size: usize,
    /// The most parts, or tool calls, that the reader has held.
    pub parts: usize,
    pub usage: Usage,
    pub finish: Option<Finish>,
    /// The server has said that the answer has a tool call, whether or not one came.
    pub promises_call: bool,
    /// The stream has said that nothing more will come.
    pub has_ended: bool,
}

impl Progress {
    pub(super) fn add_text(&mut self, text: &str) {
        self.text += text;
        self.size += text.len();
    }

    pub(super) fn add_reasoning(&mut self, text: &str) {
        self.reasoning += text;
        self.size += text.len();
    }

    /// A later good reason does not mend what was cut short.
    pub(super) fn finish_as(&mut self, finish: Finish) {
        if matches!(self.finish, None | Some(Finish::Whole)) {
            self.finish = Some(finish);
        }
    }
}

/// Why the model stopped.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Finish {
    /// For a reason that is known to mean a whole answer.
    Whole,
    Length,
    /// For any other reason, in the server's word.
    Other(String),
}

#[derive(Debug)]
pub enum ReadError {
    /// The server sent this error in place of more answer.
    Server(Value),
    Malformed(serde_json::Error),
}

impl From<serde_json::Error> for ReadError {
    fn from(error: serde_json::Error) -> Self {
        Self::Malformed(error)
    }
}

/// About the bytes that fields take as JSON, whatever their shape.
pub(super) fn size_of<'a>(fields: impl IntoIterator<Item = (&'a String, &'a Value)>) -> usize {
    fields.into_iter().map(|(name, value)| name.len() + value.to_string().len()).sum()
}

/// An event or a body as JSON, unless it is an error in one of the shapes that gateways share.
pub(super) fn parse(json: &str) -> Result<Value, ReadError> {
    let value: Value = serde_json::from_str(json)?;
    let is_bare_error = value["message"].is_string() && value["choices"].get(0).is_none();
    // A failed Responses body also has `error`, and is no less an error for that.
    if value.is_array() || !value["error"].is_null() || value["type"] == "error" || is_bare_error {
        return Err(ReadError::Server(value));
    }
    Ok(value)
}
