//! Where a model lives, and which key and headers were set for that place.

use std::env;

use url::Url;

use super::file::ModelEntry;
use super::listing::shown_variable;
use super::{LEAST_SECRET, Layer, Settings, Var, trust};
use crate::records::Failure;

/// Has no `Debug`, so that a key cannot slip into a message.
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
        let values = self.headers.iter().map(|(_, value)| value.as_str());
        let secrets = self.key.as_deref().into_iter().chain(self.base.password()).chain(values);
        let secrets =
            secrets.flat_map(str::split_whitespace).filter(|secret| secret.len() >= LEAST_SECRET);
        secrets.fold(text.into(), |text, secret| text.replace(secret, "(hidden)"))
    }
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

impl Settings {
    pub fn endpoint(&self, model: &str) -> Result<Endpoint, Failure> {
        let is_vision = self.get(Var::VisionModel) == Some(model);
        let own_url = self.model_setting(model, "baseURL", |entry| entry.base_url.as_deref());
        let vision_url = self.settings(Var::VisionBaseUrl).find(|_| is_vision);
        let specific = own_url.into_iter().chain(vision_url).min_by_key(|url| url.rank);
        let url = specific.or_else(|| self.settings(Var::BaseUrl).next()).ok_or_else(|| {
            Failure::fatal(
                format!("no server is set for {model}"),
                "Set WAVE_BASE_URL, for example to https://api.deepseek.com or \
                 http://localhost:11434/v1.",
            )
        })?;
        trust::require(self, &url.layer.source, "an endpoint")?;
        let base = parse_url(&url)?;

        let vision_key = self.set_for(&base, Var::VisionApiKey, Var::VisionBaseUrl);
        let (key_setting, key) =
            match (self.own_key(model, &base)?, vision_key.filter(|_| is_vision)) {
                (Some((rank, name, key)), vision)
                    if vision.as_ref().is_none_or(|v| rank <= v.rank) =>
                {
                    (name, Some(key))
                }
                (_, vision) => match vision
                    .or_else(|| self.set_for(&base, Var::ApiKey, Var::BaseUrl))
                {
                    Some(key) => (key.name.clone(), Some(self.trusted(&key, "a key")?.to_owned())),
                    None => (missing_key_setting(&url.name), None),
                },
            };
        let headers = match self.set_for(&base, Var::CustomHeaders, Var::BaseUrl) {
            Some(lines) => parse_headers(self.trusted(&lines, "headers")?),
            None => Vec::new(),
        };
        let model_setting = if is_vision { "WAVE_VISION_MODEL" } else { "WAVE_MODEL (or -m)" };
        Ok(Endpoint { base, key, headers, url_setting: url.name, key_setting, model_setting })
    }

    /// The highest value of `secret` that was set for `base`: the URL beside it in the same
    /// file, else the URL in force. So overriding only a URL never takes a key along.
    fn set_for(&self, base: &Url, secret: Var, url: Var) -> Option<Setting<'_>> {
        self.settings(secret).find(|setting| {
            match setting.layer.file.var(url).or(self.get(url)) {
                Some(intended) => normalize(intended).as_ref() == Some(base),
                // A vision key with no URL of its own is for wherever the vision model lives.
                None => secret == Var::VisionApiKey,
            }
        })
    }

    /// The key in the model's own entry, with its rank and its setting's name.
    fn own_key(&self, model: &str, base: &Url) -> Result<Option<(usize, String, String)>, Failure> {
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
        let value = self.trusted(&key, "a key")?;
        if key.name.ends_with("apiKey") {
            return Ok(Some((key.rank, key.name.clone(), value.into())));
        }
        match env::var(value).ok().filter(|secret| !secret.trim().is_empty()) {
            Some(secret) => Ok(Some((key.rank, value.into(), secret.trim().into()))),
            None => Err(Failure::fatal(
                format!(
                    "{} names the variable {}, which is not set",
                    key.name,
                    shown_variable(value)
                ),
                "Export the key under that name in your shell.",
            )),
        }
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
    let path = url.path().trim_end_matches('/').trim_end_matches("/chat/completions").to_owned();
    url.set_path(&path);
    Some(url)
}

/// One `Name: value` a line.
fn parse_headers(lines: &str) -> Vec<(String, String)> {
    let pairs = lines.lines().filter_map(|line| line.split_once(':'));
    pairs.map(|(name, value)| (name.trim().into(), value.trim().into())).collect()
}
