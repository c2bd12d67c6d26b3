//! The little of the settings that agents depend on, which wave hands down to wave-agents.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::settings::{Model, Settings, Var};

/// What agent files written for Claude Code say in place of a model's id. No server knows them.
const ALIASES: [&str; 7] = ["sonnet", "opus", "haiku", "fable", "opusplan", "default", "best"];

/// Holds no key and no address.
#[derive(Serialize, Deserialize)]
pub struct Surroundings {
    /// The project's. Unlike a path, this serialises whatever its bytes.
    directory: OsString,
    /// Empty when no main model is set.
    main_model: String,
    main_sees: bool,
    vision_model: Option<String>,
    fast_model: Option<String>,
    /// Every model that the settings name.
    configured: Vec<String>,
}

impl Surroundings {
    pub fn new(settings: &Settings, main: &Model) -> Self {
        Self {
            directory: settings.directory().into(),
            main_model: main.id.clone(),
            main_sees: main.sees(),
            vision_model: settings.get(Var::VisionModel).map(Into::into),
            fast_model: settings.get(Var::FastModel).map(Into::into),
            configured: settings.model_ids().into_iter().map(Into::into).collect(),
        }
    }

    pub(super) fn directory(&self) -> PathBuf {
        self.directory.clone().into()
    }

    pub(super) fn why_vision_is_gated(&self) -> Option<String> {
        if self.vision_model.is_none() {
            Some("WAVE_VISION_MODEL is not set".into())
        } else if self.main_sees {
            let name = if self.main_model.is_empty() { "the main model" } else { &self.main_model };
            Some(format!("{name} is not declared text-only (capabilities.vision: false)"))
        } else {
            None
        }
    }

    /// The id for the `model` of the agent in `file`.
    pub(super) fn model_for(&self, choice: Option<&str>, file: &Path) -> Option<String> {
        let id = choice.and_then(|choice| match choice.to_lowercase().as_str() {
            "inherit" => None,
            "visionmodel" => self.vision_model.as_deref(),
            "fastmodel" => self.fast_model.as_deref(),
            name if self.is_foreign(name, file) => {
                self.configured.iter().map(String::as_str).find(|id| id.eq_ignore_ascii_case(name))
            }
            _ => Some(choice),
        });
        Some(id.unwrap_or(&self.main_model).to_owned()).filter(|id| !id.is_empty())
    }

    /// An alias, also as `sonnet[1m]` or `opus-4.1`; or, in a file shared with Claude Code, a
    /// Claude model where the main server offers none.
    fn is_foreign(&self, name: &str, file: &Path) -> bool {
        let family = name.split(['[', '-', ' ']).next().unwrap_or_default();
        let is_shared = file.iter().any(|folder| folder == ".claude");
        let serves_claude = self.main_model.to_lowercase().starts_with("claude");
        ALIASES.contains(&name)
            || ALIASES[..3].contains(&family) && (is_shared || name.ends_with(']'))
            || family == "claude" && is_shared && !serves_claude
    }
}
