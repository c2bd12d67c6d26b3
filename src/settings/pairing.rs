//! Pairs a model's URL with the key, headers and dialect that were set for that URL.
//!
//! A value belongs to the URL that is found from its own layer downwards; only if there is none
//! does it belong to the URL in force. So a higher layer that names another URL, or another vision
//! model, never takes a key somewhere new.

use super::endpoint::{Endpoint, is_same_base, parse_base, parse_headers, shown_url};
use super::file::ModelEntry;
use super::listing::shown_variable;
use super::name::{EntryField, SettingName};
use super::secrets::exported;
use super::{Layer, Settings, Var};
use crate::records::{Dialect, Failure};

/// The rank of the highest layer, from which every layer is seen.
const TOP: usize = 0;

/// One value, with the layer that set it.
#[derive(Clone)]
struct LayerValue<'a> {
    name: SettingName,
    value: &'a str,
    rank: usize,
    layer: &'a Layer,
}

impl<'a> LayerValue<'a> {
    fn trusted(&self) -> Result<&'a str, Failure> {
        self.layer.require_trust(&self.name).map(|()| self.value)
    }
}

pub struct Pairing<'a> {
    layers: &'a [Layer],
    model: &'a str,
    is_vision: bool,
    url: Option<LayerValue<'a>>,
}

impl<'a> Pairing<'a> {
    pub fn new(settings: &'a Settings, model: &'a str) -> Self {
        let is_vision = settings.get(Var::VisionModel) == Some(model);
        let pairing = Self { layers: &settings.layers, model, is_vision, url: None };
        Self { url: pairing.url_from(TOP, model, is_vision), ..pairing }
    }

    pub fn url(&self) -> Option<&'a str> {
        self.url.as_ref().map(|url| url.value)
    }

    pub fn endpoint(&self) -> Result<Endpoint, Failure> {
        let url = self.url.as_ref().ok_or_else(|| no_server(self.model))?;
        let place = || format!("{} in {}", url.name, url.layer.source);
        let base = parse_base(url.trusted()?).ok_or_else(|| not_a_url(&place(), url.value))?;
        let keys = self.keys();
        let key = self.first_for_url(&keys)?.map(read_key).transpose()?;
        let headers: Vec<_> = self.variable(Var::CustomHeaders).collect();
        let headers = self.first_for_url(&headers)?.map(|lines| parse_headers(lines.value));
        let (key_setting, key) = key.unzip();
        Ok(Endpoint {
            base,
            headers: headers.unwrap_or_default(),
            url_setting: url.name.to_string(),
            key_setting: key_setting.unwrap_or_else(|| key_beside(&url.name).to_string()),
            model_setting: if self.is_vision { "WAVE_VISION_MODEL" } else { "WAVE_MODEL (or -m)" },
            withheld_key: keys.first().filter(|_| key.is_none()).map(|key| key.name.to_string()),
            key,
        })
    }

    /// The entry's or the vision model's own dialect, else the one that was set for the URL.
    pub fn dialect(&self) -> Dialect {
        let own = self.entry(self.model, EntryField::Dialect, |entry| Some(entry.dialect?.name()));
        let vision = self.variable(Var::VisionDialect).filter(|_| self.is_vision);
        let mut specific: Vec<_> = own.chain(vision).collect();
        specific.sort_by_key(|found| found.rank);
        specific.retain(|found| {
            // An entry with no URL of its own speaks of the model, wherever that is served.
            let entry = found.layer.file.model_entry(self.model);
            let has_no_url = entry.is_some_and(|(_, entry)| entry.base_url.is_none());
            matches!(found.name, SettingName::Entry(..)) && has_no_url
                || self.set_for(found).is_none_or(|url| self.is_url(&url))
        });
        let general = self.variable(Var::Dialect).filter(|found| {
            self.set_for(found).map_or(self.url.is_none(), |url| self.is_url(&url))
        });
        let mut all = specific.into_iter().chain(general);
        all.find_map(|found| found.value.parse().ok()).unwrap_or_default()
    }

    /// Whether the option `name`, in the layer of this rank, was set for another URL.
    pub fn is_for_another_url(&self, name: &SettingName, rank: usize) -> bool {
        let Some(layer) = self.layers.get(rank) else { return false };
        let option = LayerValue { name: name.clone(), value: "", rank, layer };
        self.set_for(&option).is_some_and(|url| !self.is_url(&url))
    }

    /// The keys that might be the model's, best first: its own, then the main one.
    fn keys(&self) -> Vec<LayerValue<'a>> {
        let literal = self.entry(self.model, EntryField::ApiKey, |entry| entry.api_key.as_deref());
        let named = self.entry(self.model, EntryField::ApiKeyEnv, |e| e.api_key_env.as_deref());
        let vision = self.variable(Var::VisionApiKey).filter(|_| self.is_vision);
        let mut own: Vec<_> = literal.chain(named).chain(vision).collect();
        let mut main: Vec<_> =
            self.variable(Var::ApiKey).chain(self.variable(Var::ApiKeyEnv)).collect();
        own.sort_by_key(|key| key.rank);
        main.sort_by_key(|key| key.rank);
        [own, main].concat()
    }

    /// The first of `secrets` that was set for the model's URL.
    fn first_for_url<'s>(
        &self,
        secrets: &'s [LayerValue<'a>],
    ) -> Result<Option<&'s LayerValue<'a>>, Failure> {
        for secret in secrets {
            if let Some(url) = self.set_for(secret).filter(|url| self.is_url(url)) {
                url.trusted()?;
                secret.trusted()?;
                return Ok(Some(secret));
            }
        }
        Ok(None)
    }

    fn is_url(&self, other: &LayerValue<'_>) -> bool {
        self.url.as_ref().is_some_and(|url| is_same_base(url.value, other.value))
    }

    /// The URL that a value was set for.
    fn set_for(&self, value: &LayerValue<'a>) -> Option<LayerValue<'a>> {
        let vision_model = self.vision_model_beside(value);
        let from = |rank| match &value.name {
            SettingName::Entry(..) => {
                self.url_from(rank, self.model, vision_model == Some(self.model))
            }
            SettingName::Variable(Var::VisionApiKey | Var::VisionDialect) => {
                let beside = self.variable_from(rank, Var::VisionBaseUrl);
                match vision_model {
                    Some(model) => beside
                        .filter(|url| url.rank == rank)
                        .or_else(|| self.url_from(rank, model, true)),
                    // The project chose the model, so only a URL that it needs trust for will do.
                    None => {
                        beside.or_else(|| self.url.clone().filter(|url| url.layer.is_project()))
                    }
                }
            }
            _ => self.variable_from(rank, Var::BaseUrl),
        };
        from(value.rank).or_else(|| from(TOP))
    }

    /// The vision model that whoever set `value` had in mind. Any project may choose one, so its
    /// choice says nothing of the user's own values.
    fn vision_model_beside(&self, value: &LayerValue<'a>) -> Option<&'a str> {
        let counts = |model: &LayerValue<'_>| value.layer.is_project() || !model.layer.is_project();
        let chosen = || self.variable(Var::VisionModel).filter(counts);
        let nearest = chosen().find(|model| model.rank >= value.rank).or_else(|| chosen().next());
        nearest.map(|model| model.value)
    }

    /// A model's URL, were there no layer above `rank`.
    fn url_from(&self, rank: usize, model: &'a str, is_vision: bool) -> Option<LayerValue<'a>> {
        let mut own = self.entry(model, EntryField::BaseUrl, |entry| entry.base_url.as_deref());
        let vision = self.variable_from(rank, Var::VisionBaseUrl).filter(|_| is_vision);
        let specific = own.find(|url| url.rank >= rank).into_iter().chain(vision);
        specific.min_by_key(|url| url.rank).or_else(|| self.variable_from(rank, Var::BaseUrl))
    }

    fn variable_from(&self, rank: usize, var: Var) -> Option<LayerValue<'a>> {
        self.variable(var).find(|found| found.rank >= rank)
    }

    /// Every value of `var`, highest first.
    fn variable(&self, var: Var) -> impl Iterator<Item = LayerValue<'a>> + use<'a> {
        self.layers.iter().enumerate().filter_map(move |(rank, layer)| {
            Some(LayerValue {
                name: SettingName::Variable(var),
                value: layer.file.var(var)?,
                rank,
                layer,
            })
        })
    }

    /// Every value of one field in a model's entries, highest first.
    fn entry(
        &self,
        model: &'a str,
        field: EntryField,
        read: fn(&ModelEntry) -> Option<&str>,
    ) -> impl Iterator<Item = LayerValue<'a>> + use<'a> {
        self.layers.iter().enumerate().filter_map(move |(rank, layer)| {
            let (id, entry) = layer.file.model_entry(model)?;
            let name = SettingName::Entry(id.clone(), field.clone());
            Some(LayerValue { name, value: read(entry)?, rank, layer })
        })
    }
}

/// Where the key is kept, for error messages, and the key.
fn read_key(key: &LayerValue<'_>) -> Result<(String, String), Failure> {
    let (SettingName::Variable(Var::ApiKeyEnv) | SettingName::Entry(_, EntryField::ApiKeyEnv)) =
        key.name
    else {
        return Ok((key.name.to_string(), key.value.into()));
    };
    exported(key.value).map(|secret| (key.value.into(), secret)).ok_or_else(|| {
        let variable = shown_variable(key.value);
        let message = format!("{} names the variable {variable}, which is not set", key.name);
        Failure::fatal(message, "Export the key under that name in your shell.")
    })
}

/// Where a key for the URL with this name would be set.
fn key_beside(url: &SettingName) -> SettingName {
    match url {
        SettingName::Entry(model, _) => SettingName::Entry(model.clone(), EntryField::ApiKeyEnv),
        SettingName::Variable(Var::VisionBaseUrl) => SettingName::Variable(Var::VisionApiKey),
        _ => SettingName::Variable(Var::ApiKey),
    }
}

pub fn no_server(model: &str) -> Failure {
    Failure::fatal(
        format!("no server is set for {model}"),
        "Run `wave setup`, or set WAVE_BASE_URL, for example to http://localhost:11434/v1.",
    )
}

pub fn not_a_url(place: &str, text: &str) -> Failure {
    Failure::fatal(
        format!("{place} is `{}`, which is not a web address", shown_url(text)),
        "Write it in full, starting with https:// or http://.",
    )
}
