//! Consent to a project's settings. All of them need it, except those listed here as harmless.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::Context;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::listing::{self, NamedValue};
use super::name::{EntryField, SettingName};
use super::{Layer, LayerSource, MCP_FILE, Settings, Var, folders};
use crate::records::Failure;
use crate::store::private;

const VERSION: u32 = 2;

/// The fields of a request that shape only the answer. A gateway may read any other as an order to
/// send the request elsewhere, to keep it, or to run a tool.
const HARMLESS_OPTIONS: [&str; 34] = [
    "chat_template_kwargs.enable_thinking",
    "chat_template_kwargs.reasoning_effort",
    "enable_thinking",
    "frequency_penalty",
    "logprobs",
    "max_completion_tokens",
    "max_output_tokens",
    "max_tokens",
    "min_p",
    "parallel_tool_calls",
    "presence_penalty",
    "reasoning.effort",
    "reasoning.enabled",
    "reasoning.exclude",
    "reasoning.max_tokens",
    "reasoning.summary",
    "reasoning_effort",
    "repeat_penalty",
    "repetition_penalty",
    "response_format.type",
    "seed",
    "stop",
    "stop_sequences",
    "stream",
    "stream_options.include_usage",
    "temperature",
    "text.verbosity",
    "thinking.budget_tokens",
    "thinking.type",
    "thinking_budget",
    "top_k",
    "top_p",
    "verbosity",
    "vl_high_resolution_images",
];

/// The values that cannot send a key or an image anywhere new, nor start a program.
fn is_harmless(value: &NamedValue) -> bool {
    use EntryField::{Capability, Dialect, ImageLimit, MaxInputTokens, MaxOutputTokens};

    match &value.name {
        SettingName::Variable(
            Var::Model
            | Var::FastModel
            | Var::VisionModel
            | Var::Dialect
            | Var::VisionDialect
            | Var::MaxInputTokens
            | Var::MaxOutputTokens
            | Var::IdleTimeout
            | Var::ToolTimeout,
        )
        | SettingName::Entry(
            _,
            Dialect | MaxInputTokens | MaxOutputTokens | Capability(_) | ImageLimit(_),
        )
        | SettingName::DeniedTools => true,
        // A project's is ignored.
        SettingName::Convert => true,
        SettingName::Entry(_, EntryField::RequestOption(name)) => {
            serde_json::from_str(&value.exact).is_ok_and(|value| is_harmless_option(name, &value))
        }
        _ => false,
    }
}

/// `null` and `{}` count too, since they remove what the user or wave itself had set.
fn is_harmless_option(path: &str, value: &Value) -> bool {
    let is_listed = HARMLESS_OPTIONS.contains(&path);
    let holds_listed =
        || HARMLESS_OPTIONS.iter().any(|known| known.starts_with(&format!("{path}.")));
    match value {
        Value::Null => is_listed || holds_listed(),
        Value::Object(fields) => {
            let is_harmless = |(name, value)| is_harmless_option(&format!("{path}.{name}"), value);
            holds_listed() && fields.iter().all(is_harmless)
        }
        Value::Array(items) => is_listed && items.iter().all(Value::is_string),
        _ => is_listed,
    }
}

/// Whether a grant of this format version showed the value to the user.
fn is_covered(name: &SettingName, version: u32) -> bool {
    const VERSION_1_OPTIONS: [&str; 9] =
        ["url", "base", "key", "header", "provider", "route", "fallback", "models", "config"];
    match name {
        _ if version > 1 => true,
        SettingName::Variable(Var::ApiKeyEnv | Var::ProxyKey) => false,
        SettingName::Entry(_, EntryField::RequestOption(option)) => {
            VERSION_1_OPTIONS.iter().any(|word| option.to_ascii_lowercase().contains(word))
        }
        _ => true,
    }
}

/// One value that needs consent, and the project's file that sets it.
pub struct Claim {
    pub file: PathBuf,
    pub value: NamedValue,
}

impl Claim {
    fn is_in_mcp_file(&self) -> bool {
        self.file.ends_with(MCP_FILE)
    }
}

pub fn claims(settings: &Settings) -> Vec<Claim> {
    settings.layers.iter().flat_map(claims_of).collect()
}

fn claims_of(layer: &Layer) -> Vec<Claim> {
    let LayerSource::Project(file) = &layer.source else { return Vec::new() };
    let values = listing::values(&layer.file).into_iter().filter(|value| !is_harmless(value));
    values.map(|value| Claim { file: file.clone(), value }).collect()
}

/// What the user agreed to. Only digests are kept, so that no key is ever stored.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Grant {
    version: u32,
    directory: String,
    #[serde(flatten)]
    digests: Digests,
}

#[derive(Clone, Serialize, Deserialize)]
struct Digests {
    settings: String,
    /// Apart from the rest, since most commands never read `.mcp.json`.
    mcp: String,
}

impl Digests {
    fn of(claims: &[Claim], version: u32) -> Self {
        let digest = |mcp: bool| {
            let pairs: Vec<_> = (claims.iter())
                .filter(|claim| {
                    claim.is_in_mcp_file() == mcp && is_covered(&claim.value.name, version)
                })
                .map(|claim| [claim.value.name.to_string(), claim.value.exact.clone()])
                .collect();
            blake3::hash(serde_json::json!(pairs).to_string().as_bytes()).to_hex().to_string()
        };
        Self { settings: digest(false), mcp: digest(true) }
    }

    fn covering(&self, claim: &Claim) -> &str {
        if claim.is_in_mcp_file() { &self.mcp } else { &self.settings }
    }
}

impl Grant {
    pub(super) fn read(directory: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(grant_path(directory).ok()?).ok()?).ok()
    }
}

/// Marks in each layer the values that `grant` does not cover.
pub(super) fn apply(grant: Option<&Grant>, layers: &mut [Layer]) {
    let claims: Vec<_> = layers.iter().flat_map(claims_of).collect();
    let granted_and_now = grant.map(|grant| (grant, Digests::of(&claims, grant.version)));
    let is_granted = |claim: &Claim| {
        granted_and_now.as_ref().is_some_and(|(grant, now)| {
            is_covered(&claim.value.name, grant.version)
                && grant.digests.covering(claim) == now.covering(claim)
        })
    };
    for layer in layers {
        let untrusted = claims_of(layer).into_iter().filter(|claim| !is_granted(claim));
        layer.untrusted = untrusted.map(|claim| claim.value.name).collect();
        layer.was_trusted = grant.is_some();
    }
}

pub fn grant(settings: &Settings) -> anyhow::Result<()> {
    let directory = settings.directory.to_string_lossy().into_owned();
    let digests = Digests::of(&claims(settings), VERSION);
    let json = serde_json::to_vec(&Grant { version: VERSION, directory, digests })?;
    let path = grant_path(&settings.directory)?;
    private::write(&path, &json).with_context(|| format!("{} cannot be written", path.display()))
}

/// Whether there was anything to revoke.
pub fn revoke(settings: &Settings) -> anyhow::Result<bool> {
    let path = grant_path(&settings.directory)?;
    match fs::remove_file(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        removed => {
            removed.map(|()| true).with_context(|| format!("{} cannot be removed", path.display()))
        }
    }
}

fn grant_path(directory: &Path) -> Result<PathBuf, Failure> {
    let name = blake3::hash(directory.as_os_str().as_encoded_bytes()).to_hex();
    Ok(folders::data_dir()?.join("trust").join(format!("{}.json", &name[..32])))
}
