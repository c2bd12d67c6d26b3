//! A server's address, with the key and headers that may go there.

use std::fmt;

use url::Url;

use super::providers::KnownProvider;
use super::{Secrets, secrets};
use crate::records::Dialect;

#[derive(Clone)]
pub struct Endpoint {
    pub(super) base: Url,
    pub key: Option<String>,
    pub headers: Vec<(String, String)>,
    /// The names that an error message should point to.
    pub url_setting: String,
    pub key_setting: String,
    pub model_setting: &'static str,
    /// A setting whose key is not sent, because it was set for another address.
    pub withheld_key: Option<String>,
}

impl Endpoint {
    /// The URL of `path` under the base, whose query stays.
    pub fn url(&self, path: &str) -> Url {
        let mut url = self.base.clone();
        url.set_path(&format!("{}/{path}", self.base.path().trim_end_matches('/')));
        url
    }

    pub fn shown(&self) -> String {
        shown_url(self.base.as_str())
    }

    /// `text` without the secrets that a server may have echoed.
    pub fn redact(&self, text: &str) -> String {
        let secrets = secrets::in_headers(&self.headers).chain(secrets::in_url(&self.base));
        Secrets::new(secrets.chain(self.key.clone())).hide(text)
    }

    /// The endpoint at another base. The key and headers go along only within the same server.
    pub(super) fn moved_to(&self, base: &str) -> Option<Self> {
        let base = parse_base(base)?;
        let mut moved = self.clone();
        if base.origin() != self.base.origin() {
            (moved.key, moved.headers) = (None, Vec::new());
        }
        Some(Self { base, ..moved })
    }

    /// Changes the path alone, so the key stays on its server.
    pub(super) fn for_dialect(&self, own: Dialect, wanted: Dialect) -> Self {
        let mut endpoint = self.clone();
        if own == wanted {
            return endpoint;
        }
        if let Some(provider) = KnownProvider::serving(&self.base) {
            endpoint.base.set_path(provider.path(wanted));
        } else if own == Dialect::Messages && !self.base.path().ends_with("/v1") {
            // Only a Messages base may leave out the version.
            endpoint.base = self.url("v1");
        }
        endpoint
    }
}

/// Shows no secret.
impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.shown())
    }
}

/// A URL without the password or query, either of which may be a key.
pub fn shown_url(text: &str) -> String {
    match Url::parse(text) {
        Ok(url) if url.has_host() => {
            format!("{}{}", url.origin().ascii_serialization(), url.path().trim_end_matches('/'))
        }
        _ => {
            let rest =
                text.rsplit('@').next().and_then(|rest| rest.split('?').next()).unwrap_or("");
            // People also put the key where its URL belongs, and no host has words so long.
            let mut words = rest.split(|c: char| !c.is_ascii_alphanumeric());
            if words.any(|word| word.len() > 18) { secrets::HIDDEN } else { rest }.into()
        }
    }
}

/// A base URL. People also paste the full URL from a provider's example.
pub fn parse_base(text: &str) -> Option<Url> {
    let mut url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    let path = url.path().trim_end_matches('/');
    let ends = ["/chat/completions", "/messages", "/responses"];
    let path = ends.iter().find_map(|end| path.strip_suffix(end)).unwrap_or(path).to_owned();
    url.set_path(&path);
    Some(url)
}

/// Whether two base URLs are one API's. The path counts, since a gateway may serve many providers.
pub fn is_same_base(one: &str, other: &str) -> bool {
    let without_version = |text| {
        let mut url = parse_base(text)?;
        url.set_path(url.clone().path().trim_end_matches("/v1"));
        Some(url)
    };
    without_version(one).is_some_and(|one| Some(one) == without_version(other))
}

/// One `Name: value` a line.
pub fn parse_headers(lines: &str) -> Vec<(String, String)> {
    let pairs = lines.lines().filter_map(|line| line.split_once(':'));
    pairs.map(|(name, value)| (name.trim().into(), value.trim().into())).collect()
}
