//! What the settings declare about a model. Nothing is guessed from its name.

use std::borrow::Cow;
use std::collections::HashSet;
use std::num::{NonZeroU32, NonZeroU64};
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, de};

use super::name::{EntryField, SettingName};
use super::pairing::{Pairing, no_server, not_a_url};
use super::secrets::without_secrets;
use super::{Endpoint, Layer, LayerSource, Settings, Var};
use crate::records::{Dialect, Extra, Failure, MediaType};

/// A model with all that a request needs. As JSON it holds no address and no key, so it can be
/// handed to a child process.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Model {
    pub id: String,
    pub dialect: Dialect,
    /// The size of its context, if declared.
    pub max_input_tokens: Option<u64>,
    pub max_output_tokens: Option<u64>,
    /// `capabilities.vision`, if declared.
    pub vision: Option<bool>,
    pub takes_tools: bool,
    /// Fields for the request body, where `null` removes one.
    pub options: Extra,
    pub image: ImageLimits,
    #[serde(skip)]
    pub resolved: Resolved,
}

/// What only a command that builds or sends a request minds, so a failure waits here until then.
#[derive(Debug, Clone, Default)]
pub struct Resolved {
    endpoint: Option<Arc<Result<Endpoint, Failure>>>,
    untrusted_option: Option<Failure>,
    /// An option whose key was set for another URL.
    withheld_option: Option<String>,
}

impl Model {
    pub fn sees(&self) -> bool {
        self.vision != Some(false)
    }

    /// Where its requests go, as found and trusted when the model was made.
    pub fn endpoint(&self) -> Result<&Endpoint, Failure> {
        self.require_trusted_options()?;
        match self.resolved.endpoint.as_deref() {
            Some(resolved) => resolved.as_ref().map_err(Clone::clone),
            None => Err(no_server(&self.id)),
        }
    }

    /// Fails if `options` lacks a project's value, because that one is not trusted.
    pub fn require_trusted_options(&self) -> Result<(), Failure> {
        self.resolved.untrusted_option.clone().map_or(Ok(()), Err)
    }

    fn at(mut self, endpoint: Result<Endpoint, Failure>) -> Self {
        self.resolved.endpoint = Some(Arc::new(endpoint));
        self
    }

    /// Takes the values of one layer's entry, over those of lower layers.
    fn merge(&mut self, layer: &Layer, rank: usize, pairing: &Pairing<'_>) {
        let Some((id, entry)) = layer.file.model_entry(&self.id) else { return };
        self.vision = entry.capabilities.vision.or(self.vision);
        self.takes_tools = entry.capabilities.tools.unwrap_or(self.takes_tools);
        self.max_input_tokens = entry.max_input_tokens.map(u64::from).or(self.max_input_tokens);
        self.max_output_tokens = entry.max_output_tokens.map(u64::from).or(self.max_output_tokens);
        self.image = entry.image.clone().or(self.image.clone());
        for (name, value) in &entry.options {
            let setting = SettingName::Entry(id.clone(), EntryField::RequestOption(name.clone()));
            match layer.require_trust(&setting) {
                Ok(()) if pairing.is_for_another_url(&setting, rank) => {
                    let rest = without_secrets(name, value);
                    if rest.as_ref() != Some(value) {
                        self.resolved.withheld_option = Some(setting.to_string());
                    }
                    self.options.extend(rest.map(|rest| (name.clone(), rest)));
                }
                Ok(()) => drop(self.options.insert(name.clone(), value.clone())),
                Err(failure) => self.resolved.untrusted_option = Some(failure),
            }
        }
    }
}

/// A model's `image` settings, which can only tighten the budget.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object of image limits")]
pub struct ImageLimits {
    pub max_side: Option<NonZeroU32>,
    pub min_side: Option<u32>,
    pub max_bytes: Option<NonZeroU64>,
    #[serde(deserialize_with = "formats")]
    pub formats: Option<Vec<MediaType>>,
    pub max_request_bytes: Option<NonZeroU64>,
    pub max_images: Option<NonZeroU32>,
}

impl ImageLimits {
    fn or(self, lower: Self) -> Self {
        Self {
            max_side: self.max_side.or(lower.max_side),
            min_side: self.min_side.or(lower.min_side),
            max_bytes: self.max_bytes.or(lower.max_bytes),
            formats: self.formats.or(lower.formats),
            max_request_bytes: self.max_request_bytes.or(lower.max_request_bytes),
            max_images: self.max_images.or(lower.max_images),
        }
    }
}

/// A provider's own list may name more, such as BMP, than wave ever sends.
fn formats<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<MediaType>>, D::Error> {
    let Some(names) = Option::<Vec<String>>::deserialize(deserializer)? else { return Ok(None) };
    let formats: Vec<_> = names.iter().filter_map(|name| name.parse().ok()).collect();
    if !MediaType::any_portable(&formats) {
        return Err(de::Error::custom("`formats` must include png or jpeg"));
    }
    Ok(Some(formats))
}

impl Settings {
    /// The entries for `id` in every file, merged key by key.
    pub fn model(&self, id: &str) -> Model {
        let (tokens, pairing) = (|var| self.number(var).ok().flatten(), Pairing::new(self, id));
        let mut model = Model {
            id: id.into(),
            dialect: pairing.dialect(),
            max_input_tokens: tokens(Var::MaxInputTokens),
            max_output_tokens: tokens(Var::MaxOutputTokens),
            takes_tools: true,
            ..Model::default()
        };
        for (rank, layer) in self.layers.iter().enumerate().rev() {
            model.merge(layer, rank, &pairing);
        }
        let endpoint = pairing.endpoint().map(|mut endpoint| {
            endpoint.withheld_key = endpoint.withheld_key.or(model.resolved.withheld_option.take());
            endpoint
        });
        model.at(endpoint)
    }

    /// The model as reached in `dialect`, whichever its own is. An `upstream` replaces its base,
    /// or acts as `WAVE_BASE_URL` if it has none.
    pub fn model_in(
        &self,
        id: &str,
        dialect: Dialect,
        upstream: Option<&str>,
    ) -> Result<Model, Failure> {
        let mut settings = Cow::Borrowed(self);
        if let Some(url) = upstream.filter(|_| Pairing::new(self, id).url().is_none()) {
            let layer = Layer::of_variables(LayerSource::Environment, [(Var::BaseUrl, url.into())]);
            settings.to_mut().layers.insert(0, layer);
        }
        let model = settings.model(id);
        let endpoint = match upstream {
            Some(url) => {
                model.endpoint()?.moved_to(url).ok_or_else(|| not_a_url("--upstream", url))?
            }
            None => model.endpoint()?.for_dialect(model.dialect, dialect),
        };
        Ok(Model { dialect, ..model }.at(Ok(endpoint)))
    }

    /// The model that `-m` names, else the settings', under `--text-only` if given.
    pub fn main_model(&self, flag: Option<&str>, text_only: bool) -> Result<Model, Failure> {
        let id = flag.map(str::trim).filter(|id| !id.is_empty()).or(self.get(Var::Model));
        let id = id.ok_or_else(|| {
            Failure::fatal("no model is set", "Run `wave setup`, pass -m MODEL, or set WAVE_MODEL.")
        })?;
        let model = self.model(id);
        Ok(Model { vision: if text_only { Some(false) } else { model.vision }, ..model })
    }

    /// The model for commands that only look: `-m`, else the vision model, else the main one.
    pub fn seeing_model(&self, flag: Option<&str>) -> Result<Model, Failure> {
        let model = self.main_model(flag.or(self.get(Var::VisionModel)), false)?;
        if !model.sees() {
            return Err(Failure::fatal(
                format!("{} is declared text-only, so it cannot describe images", model.id),
                "Set WAVE_VISION_MODEL to a model that sees, or pass one with -m.",
            ));
        }
        Ok(model)
    }

    /// Every model that the settings name, the main one first.
    pub fn model_ids(&self) -> Vec<&str> {
        let declared = self.layers.iter().flat_map(|layer| layer.file.models.keys());
        let mut seen = HashSet::new();
        let ids = self.chosen_models().chain(declared.map(|id| id.trim()));
        ids.filter(|id| seen.insert(id.to_ascii_lowercase())).collect()
    }

    /// The main, vision and fast models, where they are set.
    pub fn chosen_models(&self) -> impl Iterator<Item = &str> {
        [Var::Model, Var::VisionModel, Var::FastModel].into_iter().filter_map(|var| self.get(var))
    }
}
