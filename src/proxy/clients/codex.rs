//! Codex, which speaks Responses and is set up by `-c` flags.

use std::env;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{OverridingFile, Setup, Target};
use crate::proxy::Listening;
use crate::records::text;
use crate::settings::{Var, folders};

#[derive(Deserialize)]
struct Config {
    model_catalog_json: PathBuf,
}

pub fn setup(target: &Target<'_>) -> Setup {
    let Listening { url, key } = target.proxy;
    let mut options = vec![
        ("model_provider", json!("wave")),
        ("model_providers.wave.name", json!("wave")),
        ("model_providers.wave.base_url", json!(format!("{url}/v1"))),
        ("model_providers.wave.env_key", json!(Var::ProxyKey.name())),
        ("model_providers.wave.wire_api", json!("responses")),
    ];
    if let Some(model) = target.model {
        options.push(("model", json!(model.id)));
        options
            .extend(model.max_input_tokens.map(|tokens| ("model_context_window", json!(tokens))));
    }
    Setup {
        variables: vec![(Var::ProxyKey.name(), key.clone())],
        arguments: options.iter().flat_map(|(name, value)| option(name, value)).collect(),
        overriding_file: catalog_with_images().map(|json| OverridingFile {
            json,
            flag: |path| option("model_catalog_json", &path.into()),
        }),
    }
}

/// JSON's strings and numbers are TOML's too.
fn option(name: &str, value: &Value) -> [String; 2] {
    ["-c".into(), format!("{name}={value}")]
}

/// Codex strips images itself for a model that the user's own catalog calls text-only. A file that
/// cannot be read is left for Codex to report.
fn catalog_with_images() -> Option<Value> {
    let chosen = env::var_os("CODEX_HOME").filter(|folder| !folder.is_empty());
    let folder = chosen.map(PathBuf::from).or_else(|| Some(folders::home()?.join(".codex")))?;
    let config: Config =
        toml::from_str(&text::read_file(&folder.join("config.toml")).ok()?).ok()?;
    let path = match config.model_catalog_json.strip_prefix("~") {
        Ok(under_home) => folders::home()?.join(under_home),
        Err(_) => folder.join(config.model_catalog_json),
    };
    let mut catalog: Value = serde_json::from_str(&text::read_file(&path).ok()?).ok()?;
    let models = catalog.get_mut("models")?.as_array_mut()?.iter_mut();
    let lists = models.filter_map(|model| model.get_mut("input_modalities")?.as_array_mut());
    for modalities in lists.filter(|modalities| !modalities.contains(&json!("image"))) {
        modalities.push(json!("image"));
    }
    Some(catalog)
}
