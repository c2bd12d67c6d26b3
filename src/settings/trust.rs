//! Consent to the parts of a project's settings that could redirect a key or start a program.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::listing::{shown_option, shown_variable};
use super::{Layer, MCP_FILE, Settings, Source, Var, folders, shown_url};
use crate::records::Failure;
use crate::store::private;

const VERSION: u32 = 1;

/// One value that needs consent.
pub struct Claim {
    pub file: PathBuf,
    pub name: String,
    /// The value as it may be printed.
    pub shown: String,
    value: String,
}

/// Only digests are kept, so that no key is ever stored.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Grant {
    version: u32,
    directory: String,
    settings: String,
    /// Apart from the rest, since most commands never read `.mcp.json`.
    mcp: String,
}

impl Grant {
    pub(super) fn read(directory: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(grant_path(directory).ok()?).ok()?).ok()
    }

    fn of(settings: &Settings) -> Self {
        let claims = claims(settings);
        let digest = |mcp: bool| {
            let part = claims.iter().filter(|claim| is_mcp_file(&claim.file) == mcp);
            let pairs: Vec<_> = part.map(|claim| [&claim.name, &claim.value]).collect();
            blake3::hash(serde_json::json!(pairs).to_string().as_bytes()).to_hex().to_string()
        };
        let directory = settings.directory.to_string_lossy().into_owned();
        Self { version: VERSION, directory, settings: digest(false), mcp: digest(true) }
    }

    fn digest_for(&self, file: &Path) -> &str {
        if is_mcp_file(file) { &self.mcp } else { &self.settings }
    }
}

fn is_mcp_file(path: &Path) -> bool {
    path.ends_with(MCP_FILE)
}

pub fn claims(settings: &Settings) -> Vec<Claim> {
    let mut claims = Vec::new();
    for Layer { source, file } in &settings.layers {
        let Source::Project(path) = source else { continue };
        let mut claim = |name: String, value: &str, shown: String| {
            claims.push(Claim { file: path.clone(), name, shown, value: value.into() });
        };
        for var in Var::ALL.into_iter().filter(|var| var.is_secret() || var.is_url()) {
            if let Some(value) = file.var(var) {
                claim(var.name().into(), value, var.shown(value));
            }
        }
        for (id, entry) in &file.models {
            let name = |key| format!("models[\"{id}\"].{key}");
            if let Some(url) = &entry.base_url {
                claim(name("baseURL"), url, shown_url(url));
            }
            if let Some(key) = &entry.api_key {
                claim(name("apiKey"), key, Var::ApiKey.shown(key));
            }
            for (option, value) in entry.options.iter().filter(|(name, _)| is_routing_option(name))
            {
                let full = format!("{}.{option}", name("options"));
                claim(full, &value.to_string(), shown_option(option, value));
            }
            if let Some(variable) = &entry.api_key_env {
                claim(name("apiKeyEnv"), variable, shown_variable(variable).into());
            }
        }
        for pattern in &file.permissions.allow {
            claim("permissions.allow".into(), pattern, pattern.clone());
        }
        for (name, server) in file.mcp_servers.iter().filter(|(_, server)| server.would_start()) {
            let variables = server.env.keys().map(|variable| format!("{variable}=(hidden)"));
            let arguments = server.args.iter().map(|argument| argument.0.clone());
            let words: Vec<_> = variables.chain(server.command.clone()).chain(arguments).collect();
            let exact =
                serde_json::json!([server.command, server.args, server.env, server.disabled]);
            claim(format!("mcpServers.{name}"), &exact.to_string(), words.join(" "));
        }
    }
    claims
}

/// Body fields by which a gateway can be told to send a request somewhere else.
pub(super) fn is_routing_option(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let words =
        ["url", "base", "key", "header", "provider", "route", "fallback", "models", "config"];
    words.iter().any(|word| name.contains(word))
}

/// Stops unless `source` is the user's own, or the project's values are the trusted ones.
pub(super) fn require(settings: &Settings, source: &Source, what: &str) -> Result<(), Failure> {
    let Source::Project(path) = source else { return Ok(()) };
    let state = match &settings.grant {
        Some(grant) if grant.digest_for(path) == Grant::of(settings).digest_for(path) => {
            return Ok(());
        }
        Some(_) => "its settings have changed since you trusted them",
        None => "you have not trusted it",
    };
    Err(Failure::fatal(
        format!("this project names {what}, and {state}"),
        "Read the file, and if you agree with it, run `wave trust` here.",
    )
    .at(path))
}

pub fn grant(settings: &Settings) -> anyhow::Result<()> {
    Ok(private::write(
        &grant_path(&settings.directory)?,
        &serde_json::to_vec(&Grant::of(settings))?,
    )?)
}

/// Whether there was anything to revoke.
pub fn revoke(settings: &Settings) -> anyhow::Result<bool> {
    match fs::remove_file(grant_path(&settings.directory)?) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        removed => Ok(removed.map(|()| true)?),
    }
}

fn grant_path(directory: &Path) -> Result<PathBuf, Failure> {
    let name = blake3::hash(directory.as_os_str().as_encoded_bytes()).to_hex();
    Ok(folders::data_dir()?.join("trust").join(format!("{}.json", &name[..32])))
}
