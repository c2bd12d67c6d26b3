//! What the user is told of a fault, and what they can do about it.

use super::{Fault, Kind};
use crate::dialect;
use crate::provider::transport::proxy_for;
use crate::records::{Code, Dialect, Failure, text};
use crate::settings::Model;

/// Why a question got no answer.
#[derive(Debug, Clone)]
pub struct Unanswered {
    pub failure: Failure,
    pub blame: Blame,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Blame {
    /// Every call would fail alike.
    Settings,
    /// So would every call with an image.
    CannotSee,
    Unreachable,
    /// The server failed, also when asked again.
    Server,
    /// The server refuses something in this request.
    Request,
    /// The server took the request, and the answer was no good.
    Answer,
}

impl From<Failure> for Unanswered {
    fn from(failure: Failure) -> Self {
        let blame = if failure.code == Code::Fatal { Blame::Settings } else { Blame::Request };
        Self { failure, blame }
    }
}

impl From<Unanswered> for Failure {
    fn from(unanswered: Unanswered) -> Self {
        unanswered.failure
    }
}

impl Fault {
    /// The detail as one short line without secrets.
    pub fn reason(&self, model: &Model) -> String {
        let hidden =
            model.endpoint().map_or_else(|_| self.detail.clone(), |at| at.redact(&self.detail));
        text::one_line(&hidden)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .chars()
            .take(400)
            .collect()
    }

    pub fn explain(&self, model: &Model, had_images: bool) -> Unanswered {
        let reason = self.reason(model);
        let (blame, what, mut hint) = self.advise(model, &reason);
        let (id, url) = (&model.id, model.endpoint().ok().map(|endpoint| endpoint.url("")));
        // Servers have many ways to say that they take no images, and not all say so.
        let is_vague = matches!(
            self.kind,
            Kind::Refused
                | Kind::Transient
                | Kind::WrongAddress
                | Kind::BadImage
                | Kind::BadImageOrNoVision
        );
        if had_images && is_vague && model.vision.is_none() {
            hint +=
                &format!(" If {id} cannot see, set models[\"{id}\"].capabilities.vision to false.");
        }
        let lacks_version =
            url.as_ref().is_some_and(|url| url.path() == "/") && model.dialect != Dialect::Messages;
        if lacks_version && matches!(self.kind, Kind::WrongAddress | Kind::Refused) {
            hint = format!("The base URL has no path, and most servers need one: add /v1. {hint}");
        }
        if let Some(proxy) = url.as_ref().and_then(proxy_for).filter(|_| blame != Blame::Answer) {
            hint +=
                &format!(" The request went through the proxy {proxy}; NO_PROXY turns that off.");
        }
        let code = match blame {
            Blame::Settings | Blame::CannotSee => Code::Fatal,
            Blame::Unreachable | Blame::Server | Blame::Request => Code::RequestFailed,
            Blame::Answer => Code::BadAnswer,
        };
        let message = if reason.is_empty() { what } else { format!("{what}: {reason}") };
        Unanswered { failure: Failure::new(code, message, hint), blame }
    }

    /// Whose fault it is, what happened, and the next step.
    fn advise(&self, model: &Model, reason: &str) -> (Blame, String, String) {
        use Blame::{Answer, CannotSee, Request, Server, Settings, Unreachable};

        let (id, endpoint) = (&model.id, model.endpoint().ok());
        let server = endpoint.map_or("the server".into(), |at| at.shown());
        let url_setting = endpoint.map_or("the base URL", |at| &at.url_setting);
        let key_setting = endpoint.map_or("the key", |at| &at.key_setting);
        let entry = format!("models[\"{id}\"]");
        match self.kind {
            Kind::Key if endpoint.is_some_and(|at| at.key.is_none()) => (
                Settings,
                format!("{server} wants a key"),
                format!(
                    "Set {key_setting}. A key that is set beside another URL is not sent here."
                ),
            ),
            Kind::Key => {
                (Settings, format!("{server} refused the key"), format!("Check {key_setting}."))
            }
            Kind::Balance | Kind::Quota => (
                Settings,
                format!("the account at {server} is out of balance or quota"),
                format!("Top it up, or change {key_setting}."),
            ),
            Kind::UnknownModel => (
                Settings,
                format!("{server} does not know the model {id}"),
                format!(
                    "Check {}; `wave models` lists the server's.",
                    endpoint.map_or("-m", |at| at.model_setting)
                ),
            ),
            Kind::NoVision => (
                CannotSee,
                format!("{id} cannot see images"),
                format!(
                    "Set {entry}.capabilities.vision to false (or pass --text-only), and \
                     WAVE_VISION_MODEL to one that can."
                ),
            ),
            Kind::WrongAddress => (
                Settings,
                format!(
                    "{server} does not answer as a {} server",
                    dialect::api(model.dialect).title()
                ),
                format!("Check {url_setting}, which often ends in /v1, and the model's `dialect`."),
            ),
            Kind::BadHeader => (
                Settings,
                "a setting has characters that an HTTP header cannot hold".into(),
                "Set it again, without line breaks or quotes.".into(),
            ),
            Kind::Unreachable if reason.contains("certificate") => (
                Unreachable,
                format!("cannot trust {server}"),
                format!("Check {url_setting}, or add its authority to the system's certificates."),
            ),
            Kind::Unreachable => (
                Unreachable,
                format!("cannot reach {server}"),
                format!("Check {url_setting}, and that the server is running."),
            ),
            Kind::Idle => (
                Server,
                format!("{id} went silent"),
                "Try again, or allow more seconds with WAVE_IDLE_TIMEOUT.".into(),
            ),
            Kind::Transient | Kind::RateLimited => {
                (Server, format!("the request to {id} failed"), "Try again later.".into())
            }
            Kind::ContextFull => (
                Request,
                format!("the question is too long for {id}, even without earlier turns"),
                "Send less at once, or give the model a larger context.".into(),
            ),
            Kind::TooLarge => (
                Request,
                format!("the request is too large for {server}"),
                format!("Send less, or set {entry}.image.maxRequestBytes."),
            ),
            Kind::TooManyImages => (
                Request,
                format!("the question has more images than {server} takes"),
                "Attach fewer, or use `wave describe`.".into(),
            ),
            Kind::BadImage
            | Kind::BadImageOrNoVision
            | Kind::ImageTooLarge
            | Kind::ImageTooSmall => (
                Request,
                format!("{server} refused the image"),
                format!("Try another, or set the limits of {id} under {entry}.image."),
            ),
            Kind::Filtered => (
                Request,
                format!("{server} refused the request for its content"),
                "Ask in other words, or without that image or file.".into(),
            ),
            Kind::NoToolsWhileReasoning => (
                Request,
                format!("{server} refused the request"),
                format!("Set {entry}.dialect to \"responses\"."),
            ),
            Kind::Refused
            | Kind::NoToolImages
            | Kind::NoTools
            | Kind::NoJsonMode
            | Kind::NoExtras
            | Kind::NoMaxTokens
            | Kind::CapTooHigh
            | Kind::NeedsReasoning
            | Kind::NoReasoning => (
                Request,
                format!("{server} refused the request"),
                format!("Check {entry}.options; `wave --dry-run` prints the request."),
            ),
            Kind::Cut | Kind::Stopped => {
                (Answer, format!("the answer of {id} was cut off"), "Ask again.".into())
            }
            Kind::Length => (
                Answer,
                format!("the answer of {id} was cut off at its length limit"),
                "Raise WAVE_MAX_OUTPUT_TOKENS or the model's context, or ask for less.".into(),
            ),
            Kind::Endless => (
                Answer,
                format!("the answer of {id} was cut off, since it did not end"),
                "Ask again. WAVE_MAX_OUTPUT_TOKENS stops a model that loops sooner.".into(),
            ),
            Kind::Empty => (Answer, format!("{id} gave an empty answer"), "Ask again.".into()),
            Kind::Markup => (
                Answer,
                format!("{id} gave no answer that can be used"),
                "Ask again, or check that its server is set up to parse tool calls.".into(),
            ),
        }
    }
}
