//! What went wrong with a call, and what the user can do about it.

mod classify;

use std::error::Error;
use std::time::Duration;

use crate::records::{Code, Failure, text};
use crate::settings::{Endpoint, Model};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    // Worth another try as it is.
    Transient,
    RateLimited,
    /// A throttle at some providers, and an empty balance at others.
    Quota,
    Idle,
    // Worth another try with a changed request.
    TooLarge,
    BadImage,
    NoTools,
    NoJsonMode,
    NoStreamOptions,
    NoMaxTokens,
    NeedsReasoning,
    // Wrong settings, which every later call would meet too.
    Key,
    Balance,
    UnknownModel,
    NoVision,
    WrongAddress,
    BadHeader,
    // The rest.
    Unreachable,
    ContextFull,
    Refused,
    /// The stream ended before the answer did.
    Cut,
    Length,
    Empty,
}

#[derive(Debug, Clone)]
pub struct Fault {
    pub kind: Kind,
    /// The server's own words, or the cause.
    detail: String,
    pub retry_after: Option<Duration>,
}

impl Fault {
    pub fn new(kind: Kind, detail: impl Into<String>) -> Self {
        Self { kind, detail: detail.into(), retry_after: None }
    }

    pub fn of_connection(error: &reqwest::Error, is_unreachable: bool) -> Self {
        // The innermost cause is the useful one, and unlike the outer it never holds the URL.
        let causes = std::iter::successors(error.source(), |&cause| cause.source());
        let cause = causes.last().map_or("the connection failed".into(), ToString::to_string);
        let kind = match () {
            () if is_unreachable => Kind::Unreachable,
            () if error.is_timeout() && !error.is_connect() => Kind::Idle,
            () => Kind::Transient,
        };
        Self::new(kind, cause)
    }

    /// The detail as one short line without secrets.
    pub fn reason(&self, endpoint: &Endpoint) -> String {
        let line = text::one_line(&endpoint.redact(&self.detail));
        line.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(400).collect()
    }

    pub fn explain(&self, endpoint: &Endpoint, model: &Model, had_images: bool) -> Failure {
        let Endpoint { url_setting, key_setting, model_setting, .. } = endpoint;
        let (id, server, reason) = (&model.id, endpoint.shown(), self.reason(endpoint));
        let declare = format!("models[\"{id}\"].capabilities.vision to false");
        let (code, what, hint) = match self.kind {
            Kind::Key if endpoint.key.is_none() => (
                Code::Fatal,
                format!("{server} wants a key"),
                format!(
                    "Set {key_setting}. A key that is set beside another URL is not sent here."
                ),
            ),
            Kind::Key => {
                (Code::Fatal, format!("{server} refused the key"), format!("Check {key_setting}."))
            }
            Kind::Balance | Kind::Quota => (
                Code::Fatal,
                format!("the account at {server} is out of balance or quota"),
                format!("Top it up, or change {key_setting}."),
            ),
            Kind::UnknownModel => (
                Code::Fatal,
                format!("{server} does not know the model {id}"),
                format!("Check {model_setting}."),
            ),
            Kind::NoVision => (
                Code::Fatal,
                format!("{id} cannot see images"),
                format!(
                    "Set {declare} (or pass --text-only), and WAVE_VISION_MODEL to one that can."
                ),
            ),
            Kind::WrongAddress => (
                Code::Fatal,
                format!("{server} does not answer as a Chat Completions server"),
                format!("Check {url_setting}; it often ends in /v1."),
            ),
            Kind::BadHeader => {
                let message = format!("{reason} has characters that an HTTP header cannot hold");
                return Failure::fatal(message, "Set it again, without line breaks or quotes.");
            }
            Kind::Unreachable if reason.contains("certificate") => (
                Code::RequestFailed,
                format!("cannot trust {server}"),
                format!("Check {url_setting}, or add its authority to the system's certificates."),
            ),
            Kind::Unreachable => (
                Code::RequestFailed,
                format!("cannot reach {server}"),
                format!("Check {url_setting}, and that the server is running."),
            ),
            Kind::Idle => (
                Code::RequestFailed,
                format!("{id} went silent"),
                "Try again, or allow more seconds with WAVE_IDLE_TIMEOUT.".into(),
            ),
            Kind::ContextFull => (
                Code::RequestFailed,
                format!("the conversation is too long for {id}"),
                "Start a new one, drop images with /drop, or give the model a larger context."
                    .into(),
            ),
            Kind::TooLarge => (
                Code::RequestFailed,
                format!("the request is too large for {server}"),
                format!("Send less, or set models[\"{id}\"].image.maxRequestBytes."),
            ),
            Kind::BadImage => (
                Code::RequestFailed,
                format!("{server} refused the image"),
                format!("Set the limits of {id} under models[\"{id}\"].image."),
            ),
            Kind::Cut => {
                (Code::BadAnswer, format!("the answer of {id} was cut off"), "Ask again.".into())
            }
            Kind::Length => (
                Code::BadAnswer,
                format!("the answer of {id} was cut off at its length limit"),
                "Raise WAVE_MAX_OUTPUT_TOKENS or the model's context, or ask for less.".into(),
            ),
            Kind::Empty => {
                (Code::BadAnswer, format!("{id} gave an empty answer"), "Ask again.".into())
            }
            Kind::Transient | Kind::RateLimited => (
                Code::RequestFailed,
                format!("the request to {id} failed"),
                "Try again later.".into(),
            ),
            _ => (
                Code::RequestFailed,
                format!("{server} refused the request"),
                format!("Check models[\"{id}\"].options; `wave --dry-run` prints the request."),
            ),
        };
        // Servers have many ways to say that they take no images, and not all say so.
        let is_vague = matches!(
            self.kind,
            Kind::Refused | Kind::Transient | Kind::WrongAddress | Kind::BadImage
        );
        let hint = match had_images && is_vague && model.vision.is_none() {
            true => format!("{hint} If {id} cannot see, set {declare}."),
            false => hint,
        };
        Failure::new(code, if reason.is_empty() { what } else { format!("{what}: {reason}") }, hint)
    }
}
