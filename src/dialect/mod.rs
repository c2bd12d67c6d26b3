//! The three APIs that wave speaks. Each module owns its path, authentication, request, stream
//! and errors, and turns them to and from neutral messages. Nothing here does any I/O.

mod answer;
pub mod chat;
mod content;
mod messages;
mod request;
mod responses;

use serde_json::Value;

pub use self::answer::{Finish, MAX_PARTS, Progress, ReadError, Reader};
pub use self::request::{Cap, JsonMode, Request, ToolSpec};
use crate::records::{Dialect, Message};

pub trait Api: Sync {
    /// What its makers call it.
    fn title(&self) -> &'static str;

    /// Where questions go, under the version's prefix.
    fn path(&self) -> &'static str;

    /// What must stand between `base_path` and any path of this API.
    fn prefix(&self, _base_path: &str) -> &'static str {
        ""
    }

    /// The headers that every call needs.
    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        key.map(|key| ("authorization", format!("Bearer {key}"))).into_iter().collect()
    }

    /// The cap on an answer that wave sends when the user sets none.
    fn default_cap(&self) -> Option<u64> {
        None
    }

    /// Renames the options that a user may have set while the model spoke another dialect.
    fn adopt_options(&self, request: &mut Request);

    /// The body for a request whose images have passed the gate.
    fn body(&self, request: &Request) -> Value;

    /// A message, or another entry of a body's list, as a client wrote it.
    fn read_message(&self, message: Value) -> serde_json::Result<Message>;

    /// A whole body as a client wrote it.
    fn read_body(&self, body: Value) -> serde_json::Result<Request>;

    /// Reads one answer, streamed or whole.
    fn reader(&self) -> Box<dyn Reader>;

    /// An error as this API's servers write one.
    fn error_body(&self, status: u16, message: &str) -> Value {
        let kind = match status {
            401 => "authentication_error",
            500.. => "server_error",
            _ => "invalid_request_error",
        };
        serde_json::json!({"error": {"message": message, "type": kind, "param": null, "code": null}})
    }
}

pub fn api(dialect: Dialect) -> &'static dyn Api {
    match dialect {
        Dialect::Chat => &chat::Chat,
        Dialect::Messages => &messages::Messages,
        Dialect::Responses => &responses::Responses,
    }
}
