//! What went wrong with a call.

mod error_body;
mod explain;
mod wordings;

use std::error::Error;
use std::time::Duration;

use jiff::Timestamp;
use reqwest::header::HeaderMap;
use serde_json::Value;

use self::error_body::{ErrorBody, page_title};
pub use self::explain::{Blame, Unanswered};
use crate::settings::shown_url;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    // Worth another try as it is.
    Transient,
    RateLimited,
    /// A throttle at some providers, and an empty balance at others.
    Quota,
    Idle,
    /// The stream ended before the answer did.
    Cut,
    /// A tool call cannot be run: it was written as text, or it did not arrive whole.
    Markup,
    // Refusals, which are worth another try with a changed request.
    ContextFull,
    TooLarge,
    TooManyImages,
    ImageTooLarge,
    ImageTooSmall,
    BadImage,
    BadImageOrNoVision,
    NoVision,
    NoToolImages,
    NoTools,
    NoToolsWhileReasoning,
    NoJsonMode,
    NoExtras,
    NoMaxTokens,
    CapTooHigh,
    NeedsReasoning,
    NoReasoning,
    Filtered,
    /// For a reason that wave does not know.
    Refused,
    // Wrong settings, which every later call would meet too.
    Key,
    Balance,
    UnknownModel,
    WrongAddress,
    BadHeader,
    Unreachable,
    // Answers that are no good.
    Length,
    /// The model stopped for a reason that is not known to be good.
    Stopped,
    Empty,
    /// The answer passed a bound on its size or its time.
    Endless,
}

impl Kind {
    pub fn is_refusal(self) -> bool {
        use Kind::*;
        match self {
            ContextFull
            | TooLarge
            | TooManyImages
            | ImageTooLarge
            | ImageTooSmall
            | BadImage
            | BadImageOrNoVision
            | NoVision
            | NoToolImages
            | NoTools
            | NoToolsWhileReasoning
            | NoJsonMode
            | NoExtras
            | NoMaxTokens
            | CapTooHigh
            | NeedsReasoning
            | NoReasoning
            | Filtered
            | Refused => true,
            Transient | RateLimited | Quota | Idle | Cut | Markup | Key | Balance
            | UnknownModel | WrongAddress | BadHeader | Unreachable | Length | Stopped | Empty
            | Endless => false,
        }
    }
}

#[derive(Debug, Clone, thiserror::Error)]
#[error("{detail}")]
pub struct Fault {
    pub kind: Kind,
    /// The server's own words, or the cause.
    detail: String,
    pub retry_after: Option<Duration>,
    /// The numbers in the server's words.
    pub numbers: Vec<u64>,
    /// Whatever its kind, something in this very request is a likely cause.
    pub may_be_refusal: bool,
    /// The server has said that no further try will help.
    pub is_final: bool,
}

impl Fault {
    pub fn new(kind: Kind, detail: impl Into<String>) -> Self {
        let detail = detail.into();
        Self {
            kind,
            detail,
            retry_after: None,
            numbers: Vec::new(),
            may_be_refusal: false,
            is_final: false,
        }
    }

    pub fn with_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub fn of_connection(error: &reqwest::Error, is_unreachable: bool) -> Self {
        let kind = match () {
            () if is_unreachable => Kind::Unreachable,
            () if error.is_timeout() && !error.is_connect() => Kind::Idle,
            () => Kind::Transient,
        };
        // Some servers hang up on a body that is too large.
        Self {
            may_be_refusal: kind == Kind::Transient && !error.is_connect(),
            ..Self::new(kind, cause(error))
        }
    }

    pub fn of_response(status: u16, headers: &HeaderMap, body: &[u8]) -> Self {
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).map(str::trim);
        let mut fault = Self::of_body(status, ErrorBody::read(&String::from_utf8_lossy(body)));
        fault.detail = match header("location").filter(|_| (300..400).contains(&status)) {
            Some(target) => format!("it redirects to {}", shown_url(target)),
            None => format!("HTTP {status} {}", fault.detail),
        };
        match (fault.kind, header("x-should-retry")) {
            (Kind::Transient | Kind::RateLimited | Kind::Quota, Some("false")) => {
                fault.is_final = true
            }
            (Kind::Refused, Some("true")) => fault.kind = Kind::Transient,
            _ => {}
        }
        let milliseconds = header("retry-after-ms").and_then(|ms| ms.parse::<f64>().ok());
        let seconds = milliseconds.map(|ms| ms / 1000.0).or_else(|| delay(header("retry-after")?));
        Self { retry_after: seconds.and_then(duration).or(fault.retry_after), ..fault }
    }

    /// An error that came under HTTP 200.
    pub fn of_error_object(error: &Value) -> Self {
        let body = ErrorBody::find(error);
        Self::of_body(body.implied_status(), body)
    }

    /// A reply that a filter may have stopped for what the request held.
    pub fn stopped(detail: String) -> Self {
        Self { may_be_refusal: true, ..Self::new(Kind::Stopped, detail) }
    }

    pub fn of_web_page(page: &str) -> Self {
        Self::new(Kind::WrongAddress, format!("it sent a web page {}", page_title(page)))
    }

    fn of_body(status: u16, body: ErrorBody) -> Self {
        let kind = wordings::kind(status, &body.words());
        Self {
            retry_after: body.retry_delay().and_then(duration),
            numbers: body.numbers(),
            // Firewalls answer 403 or 404 to a body that they dislike.
            may_be_refusal: matches!(
                (kind, status),
                (Kind::Transient, 500 | 502) | (Kind::Key, 403) | (Kind::WrongAddress, 404)
            ),
            is_final: status == 401 || (300..400).contains(&status),
            ..Self::new(kind, body.message)
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CannotSee {
    Surely,
    /// The server answers one bad image in the same words.
    Perhaps,
}

/// Whether a server's error means that its model takes no images at all.
pub fn cannot_see(status: u16, body: &[u8]) -> Option<CannotSee> {
    match Fault::of_response(status, &HeaderMap::new(), body).kind {
        Kind::NoVision => Some(CannotSee::Surely),
        Kind::BadImageOrNoVision => Some(CannotSee::Perhaps),
        _ => None,
    }
}

/// The innermost cause, which is the useful one, and unlike the outer never holds the URL.
pub fn cause(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(error.source(), |&cause| cause.source());
    causes.last().map_or("the connection failed".into(), ToString::to_string)
}

/// Seconds, or an HTTP date.
fn delay(value: &str) -> Option<f64> {
    value.parse().ok().or_else(|| {
        let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(value).ok()?;
        Some(date.duration_since(Timestamp::now()).as_secs_f64())
    })
}

fn duration(seconds: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(seconds).ok()
}
