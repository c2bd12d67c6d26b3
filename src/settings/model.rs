//! What the settings declare about a model. Nothing is guessed from its name.

use std::num::{NonZeroU32, NonZeroU64};
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, de};

use super::endpoint::no_server;
use super::{Endpoint, Settings, Var};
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
    pub resolved: ResolvedEndpoint,
}

/// A model's endpoint, or why it has none. Only a command that sends a request minds the reason.
#[derive(Debug, Clone, Default)]
pub struct ResolvedEndpoint(Option<Arc<Result<Endpoint, Failure>>>);

impl Model {
    pub fn sees(&self) -> bool {
        self.vision != Some(false)
    }

    /// Where its requests go, as found and trusted when the model was made.
    pub fn endpoint(&self) -> Result<&Endpoint, Failure> {
        match self.resolved.0.as_deref() {
            Some(resolved) => resolved.as_ref().map_err(Clone::clone),
            None => Err(no_server(&self.id)),
        }
    }

    /// The same server's endpoint for `dialect`, with the same key and headers.
    pub fn endpoint_for(&self, dialect: Dialect) -> Result<Endpoint, Failure> {
        Ok(self.endpoint()?.for_dialect(self.dialect, dialect))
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
    if !MediaType::PORTABLE.iter().any(|format| formats.contains(format)) {
        return Err(de::Error::custom("`formats` must include png or jpeg"));
    }
    Ok(Some(formats))
}

impl Settings {
    /// The entries for `id` in every file, merged key by key.
    pub fn model(&self, id: &str) -> Model {
        let tokens = |var| self.number(var).ok().flatten();
        let mut model = Model {
            id: id.into(),
            dialect: self.dialect(id),
            max_input_tokens: tokens(Var::MaxInputTokens),
            max_output_tokens: tokens(Var::MaxOutputTokens),
            takes_tools: true,
            resolved: ResolvedEndpoint(Some(Arc::new(self.endpoint(id)))),
            ..Model::default()
        };
        for entry in self.layers.iter().rev().filter_map(|layer| layer.file.model_entry(id)) {
            model.vision = entry.capabilities.vision.or(model.vision);
            model.takes_tools = entry.capabilities.tools.unwrap_or(model.takes_tools);
            model.max_input_tokens =
                entry.max_input_tokens.map(u64::from).or(model.max_input_tokens);
            model.max_output_tokens =
                entry.max_output_tokens.map(u64::from).or(model.max_output_tokens);
            model.options.extend(entry.options.clone());
            model.image = entry.image.clone().or(model.image);
        }
        model
    }

    /// The model that `-m` names, else the settings', under `--text-only` if given.
    pub fn main_model(&self, flag: Option<&str>, text_only: bool) -> Result<Model, Failure> {
        let id = flag.map(str::trim).filter(|id| !id.is_empty()).or(self.get(Var::Model));
        let id = id.ok_or_else(|| {
            Failure::fatal(
                "no model is set",
                "Pass -m MODEL, set WAVE_MODEL, or put \"model\" in ~/.wave/settings.json.",
            )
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
        let chosen = [Var::Model, Var::VisionModel, Var::FastModel].map(|var| self.get(var));
        let declared = self.layers.iter().flat_map(|layer| layer.file.models.keys());
        let mut ids = Vec::new();
        for id in chosen.into_iter().flatten().chain(declared.map(String::as_str)) {
            if !ids.contains(&id) {
                ids.push(id);
            }
        }
        ids
    }
}
