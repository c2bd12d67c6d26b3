//! Anthropic's Messages.

mod stream;
mod write;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Api, Reader, Request, chat, content};
use crate::records::{Data, ImageLocation, Message, Role, WireImage};

pub(super) struct Messages;

impl Api for Messages {
    fn title(&self) -> &'static str {
        "Messages"
    }

    fn path(&self) -> &'static str {
        "messages"
    }

    /// Providers document their base URL without it, and people add it anyway.
    fn prefix(&self, base_path: &str) -> &'static str {
        if base_path.trim_end_matches('/').ends_with("/v1") { "" } else { "v1/" }
    }

    /// Anthropic reads the key from either header; other servers from only one of the two.
    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        let key =
            key.map(|key| [("x-api-key", key.into()), ("authorization", format!("Bearer {key}"))]);
        key.into_iter().flatten().chain([("anthropic-version", "2023-06-01".into())]).collect()
    }

    fn default_cap(&self) -> Option<u64> {
        Some(write::DEFAULT_CAP)
    }

    fn adopt_options(&self, request: &mut Request) {
        request.name_cap_option("max_tokens");
    }

    fn body(&self, request: &Request) -> Value {
        write::body(request)
    }

    /// Its own blocks are kept as they are, and what only Chat Completions has is translated.
    fn read_message(&self, message: Value) -> serde_json::Result<Message> {
        chat::read_portable_message(message)
    }

    fn read_body(&self, body: Value) -> serde_json::Result<Request> {
        let request = chat::read_body(body, chat::read_portable_message)?;
        let is_chat =
            |message: &Message| message.role == Role::Tool || message.tool_calls().next().is_some();
        Ok(Request { is_native: !request.messages.iter().any(is_chat), ..request })
    }

    fn reader(&self) -> Box<dyn Reader> {
        Box::<stream::Stream>::default()
    }

    fn error_body(&self, status: u16, message: &str) -> Value {
        let kind = match status {
            401 => "authentication_error",
            403 => "permission_error",
            404 => "not_found_error",
            413 => "request_too_large",
            429 => "rate_limit_error",
            500.. => "api_error",
            _ => "invalid_request_error",
        };
        json!({"type": "error", "error": {"type": kind, "message": message}})
    }
}

pub(super) fn read_image(part: Value) -> serde_json::Result<WireImage> {
    let mut extra = content::fields(part, &["type"]);
    let mut source = content::fields(extra.remove("source").unwrap_or_default(), &["media_type"]);
    let mut take = |name: &str| source.remove(name).unwrap_or_default();
    let location = match take("type").as_str() {
        Some("url") => ImageLocation::Url(String::deserialize(take("url"))?),
        Some("file") => ImageLocation::FileId(String::deserialize(take("file_id"))?),
        _ => ImageLocation::Unchecked(Data::deserialize(take("data"))?),
    };
    Ok(WireImage { location, detail: None, inner_extra: source, extra })
}
