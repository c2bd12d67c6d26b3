//! Reading a server's error. Statuses alone mislead: "no vision" is a 400, a 404 or a 500.

use std::time::Duration;

use jiff::Timestamp;
use reqwest::header::HeaderMap;
use serde::Deserialize;
use serde_json::Value;

use super::{Fault, Kind};
use crate::records::message::json_text;

const OUT_OF_MONEY: &[&str] = &[
    "credit_balance_exhausted",
    "spend_limit_exceeded",
    "organization_usage_limit_exceeded",
    "arrearage",
    "insufficient balance",
];

/// Fragments of providers' messages. The first row that matches wins.
const FRAGMENTS: &[(Kind, &[&str])] = &[
    (Kind::Key, &["api key", "api_key", "apikey", "authentication"]),
    (
        Kind::NoVision,
        &[
            "unknown variant `image_url`",
            "not support image",
            "not support multimodal",
            "not support vision",
            "not accept image",
            "images are not supported",
            "vision is not supported",
            "not multimodal",
            "text-only",
            "support image input",
            "image input is not supported",
            "image_url is only supported",
            "not a multimodal model",
        ],
    ),
    (
        Kind::NoTools,
        &[
            "not support tool",
            "not support function",
            "support tool use",
            "tool call is not supported",
            "tools is not supported",
            "tools are not supported",
            "tools param requires",
            "tool choice requires",
        ],
    ),
    (Kind::NoJsonMode, &["response_format", "json_schema", "json_object"]),
    (Kind::NoStreamOptions, &["stream_options"]),
    (Kind::NoMaxTokens, &["max_completion_tokens", "unsupported_parameter max_tokens"]),
    (Kind::NeedsReasoning, &["must be passed back"]),
    (Kind::ContextFull, &["context size", "context length", "context_length", "context window"]),
    (
        Kind::TooLarge,
        &["request_too_large", "entity too large", "payload too large", "too many images"],
    ),
];
const NO_SUCH: &[&str] =
    &["not found", "not_found", "not exist", "unknown model", "invalid model", "not a valid model"];
const ABOUT_AN_IMAGE: &[&str] =
    &["image", "data-uri", "data_inspection_failed", "model restrictions"];
/// What shows that a 500 is the image's fault rather than the server's.
const UNREADABLE: &[&str] =
    &["load image", "decode", "invalid", "unsupported", "corrupt", "format"];
const ABOUT_CONTENT: &[&str] = &["moderat", "flagged", "content", "policy", "safety"];

#[derive(Default, Deserialize)]
#[serde(default)]
struct ErrorFields {
    #[serde(deserialize_with = "json_text", alias = "detail")]
    message: String,
    #[serde(deserialize_with = "json_text")]
    code: String,
    #[serde(deserialize_with = "json_text", rename = "type")]
    kind: String,
    #[serde(deserialize_with = "json_text")]
    param: String,
    /// OpenRouter puts the real provider's error here.
    #[serde(deserialize_with = "json_text")]
    metadata: String,
}

impl ErrorFields {
    /// Finds them in `{"error":{..}}`, `[{"error":{..}}]`, `{"error":".."}` or `{"message":".."}`.
    fn find(body: &Value) -> Self {
        match body.get(0).or_else(|| body.get("error")) {
            Some(Value::String(message)) => Self { message: message.clone(), ..Self::default() },
            Some(inner) if !inner.is_null() => Self::find(inner),
            _ => Self::deserialize(body).unwrap_or_default(),
        }
    }

    fn words(&self) -> String {
        let Self { message, code, kind, param, metadata } = self;
        format!("{message} {kind} {code} {param} {metadata}").to_lowercase()
    }
}

impl Fault {
    pub fn of_response(status: u16, headers: &HeaderMap, body: &[u8]) -> Self {
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).map(str::trim);
        let text = String::from_utf8_lossy(body);
        let fields = match serde_json::from_str(&text) {
            Ok(json) => ErrorFields::find(&json),
            // A web page's words say nothing about the request.
            Err(_) if text.trim_start().starts_with('<') => {
                ErrorFields { message: page_title(&text).into(), ..ErrorFields::default() }
            }
            Err(_) => ErrorFields { message: text.trim().into(), ..ErrorFields::default() },
        };
        let kind = match (classify(status, &fields.words()), header("x-should-retry")) {
            (Kind::Transient | Kind::RateLimited | Kind::Quota, Some("false")) => Kind::Refused,
            (Kind::Refused, Some("true")) => Kind::Transient,
            (kind, _) => kind,
        };
        let detail = match header("location").filter(|_| (300..400).contains(&status)) {
            Some(target) => format!("it redirects to {}", crate::settings::shown_url(target)),
            None => format!("HTTP {status} {}", fields.message),
        };
        let milliseconds = header("retry-after-ms").and_then(|ms| ms.parse::<f64>().ok());
        let seconds = milliseconds.map(|ms| ms / 1000.0).or_else(|| delay(header("retry-after")?));
        let retry_after = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        Self { kind, detail, retry_after }
    }

    /// An error that came under HTTP 200, whose code may be the real status.
    pub fn of_error_object(error: &Value) -> Self {
        let fields = match error {
            Value::String(message) => {
                ErrorFields { message: message.clone(), ..Default::default() }
            }
            object => ErrorFields::find(object),
        };
        let words = fields.words();
        let is_passing =
            ["overloaded", "server_error", "rate_limit"].iter().any(|w| words.contains(w));
        let implied = if is_passing { 500 } else { 400 };
        let status = fields.code.parse().ok().filter(|code| (400..600).contains(code));
        Self::new(classify(status.unwrap_or(implied), &words), fields.message)
    }

    pub fn of_web_page(page: &str) -> Self {
        Self::new(Kind::WrongAddress, format!("it sent a web page {}", page_title(page)))
    }
}

fn classify(status: u16, words: &str) -> Kind {
    let says = |fragments: &[&str]| fragments.iter().any(|fragment| words.contains(fragment));
    match status {
        402 => return Kind::Balance,
        _ if says(OUT_OF_MONEY) => return Kind::Balance,
        401 => return Kind::Key,
        413 => return Kind::TooLarge,
        429 if says(&["insufficient_quota"]) => return Kind::Quota,
        429 => return Kind::RateLimited,
        408 | 409 | 502.. => return Kind::Transient,
        _ => {}
    }
    match (FRAGMENTS.iter().find(|(_, fragments)| says(fragments)), status) {
        (Some(&(kind, _)), _) => kind,
        _ if says(&["model"]) && says(NO_SUCH) && !says(&["the image"]) => Kind::UnknownModel,
        (_, 300..400 | 404 | 405) => Kind::WrongAddress,
        _ if says(ABOUT_AN_IMAGE) && (status < 500 || says(UNREADABLE)) => Kind::BadImage,
        (_, 403) if !says(ABOUT_CONTENT) => Kind::Key,
        (_, 500) => Kind::Transient,
        _ => Kind::Refused,
    }
}

/// Seconds, or an HTTP date.
fn delay(value: &str) -> Option<f64> {
    value.parse().ok().or_else(|| {
        let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(value).ok()?;
        Some(date.duration_since(Timestamp::now()).as_secs_f64())
    })
}

fn page_title(page: &str) -> &str {
    let after = page.split_once("<title>").or_else(|| page.split_once("<h1>"));
    after.and_then(|(_, rest)| rest.split('<').next()).unwrap_or_default()
}
