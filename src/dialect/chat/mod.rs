//! OpenAI's Chat Completions, which is also the form of `wave history export`.

mod calls;
mod read;
mod stream;
mod write;

use serde_json::Value;

pub use self::read::message as read_message;
pub(super) use self::read::{
    body as read_body, image as read_image, portable_message as read_portable_message,
};
pub use self::write::message as write_message;
use super::{Api, Reader, Request};
use crate::records::Message;

/// The fields in which providers keep a message's reasoning.
const REASONING_FIELDS: [&str; 3] = ["reasoning_content", "reasoning_details", "extra_content"];

pub(super) struct Chat;

impl Api for Chat {
    fn title(&self) -> &'static str {
        "Chat Completions"
    }

    fn path(&self) -> &'static str {
        "chat/completions"
    }

    fn adopt_options(&self, request: &mut Request) {
        if request.options.contains_key("max_output_tokens") {
            request.name_cap_option("max_tokens");
        }
    }

    fn body(&self, request: &Request) -> Value {
        write::body(request)
    }

    fn read_message(&self, message: Value) -> serde_json::Result<Message> {
        read::message(message)
    }

    fn read_body(&self, body: Value) -> serde_json::Result<Request> {
        read::body(body, read::message)
    }

    fn reader(&self) -> Box<dyn Reader> {
        Box::<stream::Stream>::default()
    }
}
