//! Settings: the environment over the project's files over the user's.

mod endpoint;
mod file;
pub mod folders;
mod listing;
mod model;
pub mod providers;
mod secrets;
pub mod trust;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{env, fmt};

pub use self::endpoint::{Endpoint, shown_url};
pub use self::file::McpServer;
use self::file::SettingsFile;
pub use self::model::{ImageLimits, Model};
pub use self::secrets::Secrets;
use crate::records::{Dialect, Failure};

const MCP_FILE: &str = ".mcp.json";

/// The variables that wave reads, from the environment or a file's `env`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Var {
    BaseUrl,
    ApiKey,
    Dialect,
    CustomHeaders,
    Model,
    FastModel,
    VisionModel,
    VisionBaseUrl,
    VisionApiKey,
    VisionDialect,
    MaxInputTokens,
    MaxOutputTokens,
    IdleTimeout,
    ToolTimeout,
}

impl Var {
    pub const ALL: [Self; 14] = [
        Self::BaseUrl,
        Self::ApiKey,
        Self::Dialect,
        Self::CustomHeaders,
        Self::Model,
        Self::FastModel,
        Self::VisionModel,
        Self::VisionBaseUrl,
        Self::VisionApiKey,
        Self::VisionDialect,
        Self::MaxInputTokens,
        Self::MaxOutputTokens,
        Self::IdleTimeout,
        Self::ToolTimeout,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::BaseUrl => "WAVE_BASE_URL",
            Self::ApiKey => "WAVE_API_KEY",
            Self::CustomHeaders => "WAVE_CUSTOM_HEADERS",
            Self::Model => "WAVE_MODEL",
            Self::FastModel => "WAVE_FAST_MODEL",
            Self::VisionModel => "WAVE_VISION_MODEL",
            Self::VisionBaseUrl => "WAVE_VISION_BASE_URL",
            Self::VisionApiKey => "WAVE_VISION_API_KEY",
            Self::Dialect => "WAVE_DIALECT",
            Self::VisionDialect => "WAVE_VISION_DIALECT",
            Self::MaxInputTokens => "WAVE_MAX_INPUT_TOKENS",
            Self::MaxOutputTokens => "WAVE_MAX_OUTPUT_TOKENS",
            Self::IdleTimeout => "WAVE_IDLE_TIMEOUT",
            Self::ToolTimeout => "WAVE_TOOL_TIMEOUT",
        }
    }

    pub fn is_secret(self) -> bool {
        matches!(self, Self::ApiKey | Self::VisionApiKey | Self::CustomHeaders)
    }

    fn is_url(self) -> bool {
        matches!(self, Self::BaseUrl | Self::VisionBaseUrl)
    }

    /// `value` as it may be printed.
    pub fn shown(self, value: &str) -> String {
        match self {
            _ if self.is_secret() => "(hidden)".into(),
            _ if self.is_url() => shown_url(value),
            _ => value.into(),
        }
    }
}

/// Where a setting came from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    Environment,
    /// A file in the working directory, which anyone may have written.
    Project(PathBuf),
    User(PathBuf),
    /// Found on this machine when nothing was set.
    Detected,
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Environment => f.write_str("the environment"),
            Self::Project(path) | Self::User(path) => path.display().fmt(f),
            Self::Detected => f.write_str("the local Ollama"),
        }
    }
}

#[derive(Debug, Clone)]
struct Layer {
    source: Source,
    file: SettingsFile,
}

#[derive(Debug, Clone)]
pub struct Settings {
    /// Highest first.
    layers: Vec<Layer>,
    directory: PathBuf,
    /// What the user had trusted here when the files were read.
    grant: Option<trust::Grant>,
}

impl Settings {
    pub fn load() -> Result<Self, Failure> {
        let directory = folders::working_dir()?;
        let at_home = folders::is_home(&directory);
        let here = if at_home { Source::User } else { Source::Project };
        let mut layers =
            vec![Layer::from_vars(Source::Environment, |var| env::var(var.name()).ok())];
        for name in [".wave/settings.local.json", ".wave/settings.json"] {
            layers.extend(Layer::read(&directory.join(name), here)?);
        }
        if let Some(home) = folders::home().filter(|_| !at_home) {
            layers.extend(Layer::read(&home.join(".wave/settings.json"), Source::User)?);
        }
        let settings = Self { layers, grant: trust::Grant::read(&directory), directory };
        settings.check_values()?;
        Ok(settings)
    }

    /// Refuses a bad value here, so that making a model cannot fail.
    fn check_values(&self) -> Result<(), Failure> {
        self.number::<u64>(Var::MaxInputTokens)?;
        self.number::<u64>(Var::MaxOutputTokens)?;
        for var in [Var::Dialect, Var::VisionDialect] {
            if let Some((text, source)) = self.find(var)
                && text.parse::<Dialect>().is_err()
            {
                let message = format!("{} is `{text}` in {source}", var.name());
                return Err(Failure::fatal(message, "Set it to chat, messages or responses."));
            }
        }
        Ok(())
    }

    /// Also reads the project's `.mcp.json`, which only commands that start servers need.
    pub fn with_mcp_file(mut self) -> Result<Self, Failure> {
        let here = if folders::is_home(&self.directory) { Source::User } else { Source::Project };
        if let Some(mut layer) = Layer::read(&self.directory.join(MCP_FILE), here)? {
            layer.file = SettingsFile { mcp_servers: layer.file.mcp_servers, ..Default::default() };
            self.layers.insert(1, layer);
        }
        Ok(self)
    }

    /// Falls back on a server that was found rather than set.
    pub fn adopt(&mut self, base_url: &str, model: &str) {
        self.layers.push(Layer::from_vars(Source::Detected, |var| match var {
            Var::BaseUrl => Some(base_url.into()),
            Var::Model => Some(model.into()),
            _ => None,
        }));
    }

    pub fn directory(&self) -> &Path {
        &self.directory
    }

    pub fn get(&self, var: Var) -> Option<&str> {
        self.find(var).map(|(value, _)| value)
    }

    pub fn find(&self, var: Var) -> Option<(&str, &Source)> {
        self.layers.iter().find_map(|layer| Some((layer.file.var(var)?, &layer.source)))
    }

    /// A variable that must be a number above zero.
    pub fn number<N: FromStr + PartialOrd + Default>(
        &self,
        var: Var,
    ) -> Result<Option<N>, Failure> {
        let Some((text, source)) = self.find(var) else { return Ok(None) };
        let number = text.parse().ok().filter(|number| *number > N::default());
        number.map(Some).ok_or_else(|| {
            let message = format!("{} is `{text}` in {source}", var.name());
            Failure::fatal(message, "Set it to a whole number above 0, or remove it.")
        })
    }

    /// The servers to start, by name.
    pub fn mcp_servers(&self) -> Result<BTreeMap<String, McpServer>, Failure> {
        let mut servers = BTreeMap::new();
        for layer in &self.layers {
            for (name, server) in &layer.file.mcp_servers {
                if !servers.contains_key(name) {
                    if server.would_start() {
                        trust::require(self, &layer.source, "an MCP server")?;
                    }
                    servers.insert(name.clone(), server.clone());
                }
            }
        }
        servers.retain(|_, server| !server.disabled);
        Ok(servers)
    }

    /// The patterns of `permissions.allow`, from every file.
    pub fn allowed_tools(&self) -> Result<Vec<String>, Failure> {
        let mut patterns = Vec::new();
        for layer in self.layers.iter().filter(|layer| !layer.file.permissions.allow.is_empty()) {
            trust::require(self, &layer.source, "permissions")?;
            patterns.extend_from_slice(&layer.file.permissions.allow);
        }
        Ok(patterns)
    }

    /// The patterns of `permissions.deny`. They only take away, so they need no trust.
    pub fn denied_tools(&self) -> Vec<String> {
        self.layers.iter().flat_map(|layer| layer.file.permissions.deny.clone()).collect()
    }

    /// The environment variables that hold keys, which no other program should see.
    pub fn secret_variables(&self) -> Vec<&str> {
        let models = self.layers.iter().flat_map(|layer| layer.file.models.values());
        let fixed = Var::ALL.into_iter().filter(|var| var.is_secret()).map(|var| var.name());
        models.filter_map(|model| model.api_key_env.as_deref()).chain(fixed).collect()
    }

    /// Hides every known key in a text.
    pub fn known_secrets(&self) -> Secrets {
        Secrets::new(self.secrets())
    }

    /// The keys themselves, wherever they are set.
    pub fn secrets(&self) -> Vec<String> {
        let files = self.layers.iter().map(|layer| &layer.file);
        let written = files.flat_map(|file| {
            let keys = [Var::ApiKey, Var::VisionApiKey].map(|var| file.var(var).map(String::from));
            keys.into_iter().chain(file.models.values().map(|model| model.api_key.clone()))
        });
        let exported = self.secret_variables().into_iter().map(|name| env::var(name).ok());
        let urls =
            Var::ALL.into_iter().filter(|var| var.is_url()).map(|var| env::var(var.name()).ok());
        let with_credentials = urls.map(|url| url.filter(|url| url.contains(['@', '?'])));
        written
            .chain(exported)
            .chain(with_credentials)
            .flatten()
            .filter(|key| key.len() >= secrets::MIN_LENGTH)
            .collect()
    }
}

impl Layer {
    fn from_vars(source: Source, value: impl Fn(Var) -> Option<String>) -> Self {
        let env =
            Var::ALL.into_iter().filter_map(|var| Some((var.name().into(), value(var)?.into())));
        Self { source, file: SettingsFile { env: env.collect(), ..Default::default() } }
    }

    fn read(path: &Path, source: fn(PathBuf) -> Source) -> Result<Option<Self>, Failure> {
        Ok(SettingsFile::read(path)?.map(|file| Self { source: source(path.into()), file }))
    }
}
