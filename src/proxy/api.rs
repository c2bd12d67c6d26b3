//! What a request's path says about it.

use hyper::http::request::Parts;
use hyper::{Method, StatusCode};

use super::refusal::Refusal;
use crate::records::Dialect;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    /// The body is a conversation that a model will read.
    Ask,
    /// The same body, but only its tokens are counted.
    Count,
    /// A conversation in the `params` of each of its `requests`.
    Batch,
    /// Anything else, which is only relayed.
    Other,
}

/// The path under `/v1/`.
pub fn path(request: &Parts) -> Result<&str, Refusal> {
    // The key must not reach whatever else the provider serves above its base.
    let is_plain = |segment: &str| {
        let decoded = segment.to_lowercase().replace("%2e", ".").replace("%2f", "/");
        !decoded.contains("..") && !decoded.contains('\\') && !decoded.contains("%5c")
    };
    let path = request.uri.path().strip_prefix("/v1/").map(|path| path.trim_matches('/'));
    path.filter(|path| is_plain(path)).ok_or_else(|| {
        let message =
            "no such path. It serves /v1/chat/completions, /v1/messages and /v1/responses.";
        Refusal::new(StatusCode::NOT_FOUND, message)
    })
}

pub fn dialect(request: &Parts) -> Dialect {
    match request.uri.path().split('/').find(|segment| !["", "v1"].contains(segment)) {
        Some("chat") => Dialect::Chat,
        Some("messages") => Dialect::Messages,
        Some("responses" | "conversations") => Dialect::Responses,
        // Both makers have `models` and `files`.
        _ if request.headers.contains_key("anthropic-version") => Dialect::Messages,
        _ => Dialect::Chat,
    }
}

pub fn operation(method: &Method, path: &str) -> Operation {
    match path {
        _ if method != Method::POST => Operation::Other,
        "chat/completions" | "messages" | "responses" | "responses/compact" => Operation::Ask,
        "messages/count_tokens" | "responses/input_tokens" => Operation::Count,
        "messages/batches" => Operation::Batch,
        _ => Operation::Other,
    }
}
