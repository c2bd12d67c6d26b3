//! Keys that wave ignores, and what each was probably meant to be.

use std::env;
use std::sync::LazyLock;

use serde_json::json;

use super::lenient::{self, Section, folded};
use super::{LayerSource, Settings, SettingsFile, Var};

/// Stands for a model's id in a path.
const ANY_MODEL: &str = "ID";

/// The sections that a misplaced key may belong in.
static SECTIONS: LazyLock<Vec<Section>> = LazyLock::new(|| {
    let entry = json!({"capabilities": {}, "image": {}});
    let outline = json!({"models": {ANY_MODEL: entry}, "permissions": {}});
    lenient::read::<SettingsFile>(&outline).map(|(_, sections)| sections).unwrap_or_default()
});

#[derive(Debug, Clone)]
pub struct UnknownKey {
    /// With the keys that lead to it.
    pub name: String,
    /// The setting that it nearly spells, or the place where it belongs.
    pub meant: Option<String>,
}

impl Settings {
    pub fn unknown_keys(&self) -> Vec<(UnknownKey, &LayerSource)> {
        let mut found = Vec::new();
        for layer in &self.layers {
            let in_sections = layer.file.sections.iter().flat_map(|section| {
                section.unknown_keys.iter().map(move |key| in_section(section, key))
            });
            let variables: Vec<_> = match layer.source {
                // Most of the environment is other programs', so only near misses matter.
                LayerSource::Environment => (env::vars_os())
                    .filter_map(|(name, _)| variable(name.to_str()?, "", |var| name == var.name()))
                    .filter(|key| key.meant.is_some())
                    .collect(),
                _ => (layer.file.env.keys())
                    .filter_map(|name| variable(name, "env.", |var| var.is_named(name)))
                    .collect(),
            };
            found.extend(in_sections.chain(variables).map(|key| (key, &layer.source)));
        }
        found
    }

    /// The id of an entry that nearly spells `model`, which has no entry of its own.
    pub fn entry_like(&self, model: &str) -> Option<&str> {
        let files = || self.layers.iter().map(|layer| &layer.file);
        let ids = files().flat_map(|file| file.models.keys()).map(String::as_str);
        files().all(|file| file.model_entry(model).is_none()).then(|| closest(model, ids))?
    }
}

fn variable(name: &str, place: &str, is_known: impl Fn(Var) -> bool) -> Option<UnknownKey> {
    let meant = || closest(name, Var::ALL.map(Var::name)).map(|var| format!("{place}{var}"));
    let is_unknown = !Var::ALL.into_iter().any(is_known);
    is_unknown.then(|| UnknownKey { name: format!("{place}{name}"), meant: meant() })
}

fn in_section(section: &Section, key: &str) -> UnknownKey {
    let fields = || section.fields.iter().copied();
    let part_of_field =
        || fields().find(|field| key.len() > 2 && folded(field).contains(&folded(key)));
    let here = closest(key, fields()).or_else(part_of_field);
    let meant = here.map(|field| dotted(&section.path, field)).or_else(|| elsewhere(section, key));
    UnknownKey { name: dotted(&section.path, key), meant }
}

/// The other section, or the variable, where `key` would count.
fn elsewhere(section: &Section, key: &str) -> Option<String> {
    let model = match section.path.as_slice() {
        [first, model, ..] if first == "models" => model.as_str(),
        // Other programs read these too, and have keys of their own.
        [first, ..] if first == "mcpServers" => return None,
        _ => ANY_MODEL,
    };
    let as_variable = || {
        let names = || Var::ALL.map(Var::name);
        let var = closest(key, names()).or_else(|| closest(&format!("WAVE_{key}"), names()))?;
        Some(format!("env.{var}"))
    };
    let as_field = || {
        SECTIONS.iter().find_map(|other| {
            let field = closest(key, other.fields.iter().copied())?;
            Some(dotted(&other.path, field).replacen(ANY_MODEL, model, 1))
        })
    };
    if section.path.is_empty() { as_variable().or_else(as_field) } else { as_field() }
}

/// The candidate that one slip of the hand turns into `word`; two, if the word is long.
fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = folded(word);
    let slips = if word.len() > 6 { 2 } else { 1 };
    let near = candidates.into_iter().filter_map(|candidate| {
        let other = folded(candidate);
        let distance = (word.len().abs_diff(other.len()) <= slips)
            .then(|| strsim::osa_distance(&word, &other))?;
        (distance <= slips).then_some((distance, candidate))
    });
    near.min().map(|(_, candidate)| candidate)
}

fn dotted(path: &[String], key: &str) -> String {
    path.iter().map(String::as_str).chain([key]).collect::<Vec<_>>().join(".")
}
