//! Where a model lives, and which key and headers were set for that place.

use std::{env, fmt};

use url::Url;

use super::file::ModelEntry;
use super::listing::shown_variable;
use super::providers::KnownProvider;
use super::{Layer, Secrets, Settings, Source, Var, trust};
use crate::records::{Dialect, Failure};

#[derive(Clone)]
pub struct Endpoint {
    base: Url,
    pub key: Option<String>,
    pub headers: Vec<(String, String)>,
    /// The names that an error message should point to.
    pub url_setting: String,
    pub key_setting: String,
    pub model_setting: &'static str,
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
        let headers = self.headers.iter().map(|(_, value)| value.as_str());
        let query = self.base.query().into_iter().flat_map(|query| query.split(['&', '=']));
        let secrets = self.key.as_deref().into_iter().chain(self.base.password());
        let words = secrets.chain(headers).chain(query).flat_map(str::split_whitespace);
        Secrets::new(words.map(String::from)).hide(text)
    }

    /// The endpoint at another base. The key and headers go along only within the same server.
    pub fn moved_to(&self, base: &str) -> Option<Self> {
        let base = normalize(base)?;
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

pub(super) fn no_server(model: &str) -> Failure {
    Failure::fatal(
        format!("no server is set for {model}"),
        "Set WAVE_BASE_URL, for example to https://api.deepseek.com or http://localhost:11434/v1.",
    )
}

/// A URL without the password or query, either of which may be a key.
pub fn shown_url(text: &str) -> String {
    match Url::parse(text) {
        Ok(url) if url.has_host() => {
            format!("{}{}", url.origin().ascii_serialization(), url.path().trim_end_matches('/'))
        }
        _ => text.rsplit('@').next().and_then(|rest| rest.split('?').next()).unwrap_or("").into(),
    }
}

/// One value, with the layer that set it.
struct Setting<'a> {
    name: String,
    value: &'a str,
    rank: usize,
    layer: &'a Layer,
}

struct Key {
    setting: String,
    secret: String,
    rank: usize,
}

impl Settings {
    pub fn endpoint(&self, model: &str) -> Result<Endpoint, Failure> {
        let is_vision = self.get(Var::VisionModel) == Some(model);
        let url = self.url_of(model, is_vision).ok_or_else(|| no_server(model))?;
        self.trusted(&url, "an endpoint")?;
        for layer in &self.layers {
            let mut options =
                layer.file.model_entry(model).into_iter().flat_map(|e| e.options.keys());
            if options.any(|name| trust::is_routing_option(name)) {
                trust::require(self, &layer.source, "an endpoint or a key under `options`")?;
            }
        }
        let base = parse_url(&url)?;

        let vision_key = if is_vision { self.set_for(&base, Var::VisionApiKey)? } else { None };
        let specific = self.own_key(model, &base)?.into_iter().chain(vision_key);
        let key = match specific.min_by_key(|key| key.rank) {
            None => self.set_for(&base, Var::ApiKey)?,
            key => key,
        };
        let headers = self.set_for(&base, Var::CustomHeaders)?;
        Ok(Endpoint {
            base,
            headers: headers.map(|lines| parse_headers(&lines.secret)).unwrap_or_default(),
            key_setting: key.as_ref().map_or(missing_key_setting(&url.name), |k| k.setting.clone()),
            key: key.map(|key| key.secret),
            url_setting: url.name,
            model_setting: if is_vision { "WAVE_VISION_MODEL" } else { "WAVE_MODEL (or -m)" },
        })
    }

    /// The entry's own dialect, else the one that was set for the model's URL.
    pub(super) fn dialect(&self, model: &str) -> Dialect {
        let is_vision = self.get(Var::VisionModel) == Some(model);
        let base = self.url_of(model, is_vision).and_then(|url| normalize(url.value));
        let set_for_base = |var, like| {
            let meant = |rank| self.meant_for(like, rank).and_then(|url| normalize(url.value));
            let setting = self.settings(var).find(|setting| meant(setting.rank) == base)?;
            Some((setting.rank, setting.value.parse().ok()?))
        };
        let mut layers = self.layers.iter().enumerate();
        let own =
            layers.find_map(|(rank, layer)| Some((rank, layer.file.model_entry(model)?.dialect?)));
        let vision = set_for_base(Var::VisionDialect, Var::VisionApiKey).filter(|_| is_vision);
        let specific = own.into_iter().chain(vision).min_by_key(|(rank, _)| *rank);
        let found = specific.or_else(|| set_for_base(Var::Dialect, Var::ApiKey));
        found.map(|(_, dialect)| dialect).unwrap_or_default()
    }

    fn url_of(&self, model: &str, is_vision: bool) -> Option<Setting<'_>> {
        let own = self.model_setting(model, "baseURL", |entry| entry.base_url.as_deref());
        let vision = self.settings(Var::VisionBaseUrl).find(|_| is_vision);
        let specific = own.into_iter().chain(vision).min_by_key(|url| url.rank);
        specific.or_else(|| self.settings(Var::BaseUrl).next())
    }

    /// The highest value of `secret` that was set for `base`.
    fn set_for(&self, base: &Url, secret: Var) -> Result<Option<Key>, Failure> {
        for setting in self.settings(secret) {
            let url = self.meant_for(secret, setting.rank);
            if let Some(url) = url.filter(|url| normalize(url.value).as_ref() == Some(base)) {
                self.trusted(&url, "an endpoint")?;
                let secret = self.trusted(&setting, "a key or headers")?.into();
                return Ok(Some(Key { setting: setting.name, secret, rank: setting.rank }));
            }
        }
        Ok(None)
    }

    /// The URL that a layer's secret was set for: the one beside it, else the one in force. So
    /// overriding only a URL, or only the vision model, never takes a key somewhere new.
    fn meant_for(&self, secret: Var, rank: usize) -> Option<Setting<'_>> {
        let beside = |var| self.settings(var).find(|setting| setting.rank == rank);
        if secret != Var::VisionApiKey {
            return beside(Var::BaseUrl).or_else(|| self.settings(Var::BaseUrl).next());
        }
        beside(Var::VisionBaseUrl).or_else(|| {
            let is_users = |model: &Setting<'_>| !matches!(model.layer.source, Source::Project(_));
            let users = || self.settings(Var::VisionModel).find(is_users);
            let named = beside(Var::VisionModel).or_else(users).map(|model| model.value);
            self.url_of(named.or(self.get(Var::VisionModel))?, true)
        })
    }

    /// The key in the model's own entry.
    fn own_key(&self, model: &str, base: &Url) -> Result<Option<Key>, Failure> {
        let literal = self.model_setting(model, "apiKey", |entry| entry.api_key.as_deref());
        let named = self.model_setting(model, "apiKeyEnv", |entry| entry.api_key_env.as_deref());
        let is_for_base = |key: &Setting<'_>| {
            let beside = key.layer.file.model_entry(model).and_then(|e| e.base_url.as_deref());
            beside.is_none_or(|intended| normalize(intended).as_ref() == Some(base))
        };
        let Some(key) = literal.into_iter().chain(named).filter(is_for_base).min_by_key(|k| k.rank)
        else {
            return Ok(None);
        };
        let (value, rank) = (self.trusted(&key, "a key")?, key.rank);
        if key.name.ends_with("apiKey") {
            return Ok(Some(Key { setting: key.name, secret: value.into(), rank }));
        }
        let secret = env::var(value).unwrap_or_default().trim().to_owned();
        if secret.is_empty() {
            let variable = shown_variable(value);
            let message = format!("{} names the variable {variable}, which is not set", key.name);
            return Err(Failure::fatal(message, "Export the key under that name in your shell."));
        }
        Ok(Some(Key { setting: value.into(), secret, rank }))
    }

    fn trusted<'a>(&self, setting: &Setting<'a>, what: &str) -> Result<&'a str, Failure> {
        trust::require(self, &setting.layer.source, what).map(|()| setting.value)
    }

    fn settings(&self, var: Var) -> impl Iterator<Item = Setting<'_>> {
        self.layers.iter().enumerate().filter_map(move |(rank, layer)| {
            Some(Setting { name: var.name().into(), value: layer.file.var(var)?, rank, layer })
        })
    }

    fn model_setting(
        &self,
        model: &str,
        key: &str,
        field: fn(&ModelEntry) -> Option<&str>,
    ) -> Option<Setting<'_>> {
        self.layers.iter().enumerate().find_map(|(rank, layer)| {
            let value = field(layer.file.model_entry(model)?)?;
            Some(Setting { name: format!("models[\"{model}\"].{key}"), value, rank, layer })
        })
    }
}

fn missing_key_setting(url_setting: &str) -> String {
    url_setting.replace("BASE_URL", "API_KEY").replace(".baseURL", ".apiKeyEnv")
}

fn parse_url(setting: &Setting<'_>) -> Result<Url, Failure> {
    let Setting { name, value, layer, .. } = setting;
    let source = &layer.source;
    normalize(value).ok_or_else(|| {
        Failure::fatal(
            format!("{name} is `{}` in {source}, which is not a web address", shown_url(value)),
            "Write it in full, starting with https:// or http://.",
        )
    })
}

/// People also paste the full URL from a provider's example.
fn normalize(text: &str) -> Option<Url> {
    let mut url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    let path = url.path().trim_end_matches('/');
    let ends = ["/chat/completions", "/messages", "/responses"];
    let path = ends.iter().find_map(|end| path.strip_suffix(end)).unwrap_or(path).to_owned();
    url.set_path(&path);
    Some(url)
}

/// One `Name: value` a line.
fn parse_headers(lines: &str) -> Vec<(String, String)> {
    let pairs = lines.lines().filter_map(|line| line.split_once(':'));
    pairs.map(|(name, value)| (name.trim().into(), value.trim().into())).collect()
}
