//! Settings: the environment over the project's files over the user's.
//!
//! Every file, and the user's trust in the project, is read once, by [`Settings::load`]. A
//! [`Model`] then holds all that a request needs.

mod chosen_server;
mod endpoint;
mod file;
pub mod folders;
mod layer;
mod lenient;
mod listing;
mod model;
mod name;
mod pairing;
pub mod providers;
mod secrets;
mod spelling;
pub mod trust;
mod user_file;
mod variable;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

pub use self::chosen_server::{ChosenServer, KeySource};
pub use self::endpoint::{Endpoint, shown_url};
pub use self::file::McpServer;
use self::file::SettingsFile;
use self::layer::{Layer, LayerSource};
pub use self::model::{ImageLimits, Model};
use self::name::SettingName;
pub use self::secrets::Secrets;
pub use self::user_file::{UserFile, record_vision};
pub use self::variable::Var;
use crate::records::{Dialect, Failure};

const MCP_FILE: &str = ".mcp.json";
const SHARED_FILE: &str = ".wave/settings.json";
const LOCAL_FILE: &str = ".wave/settings.local.json";

#[derive(Clone)]
pub struct Settings {
    /// Highest first.
    layers: Vec<Layer>,
    directory: PathBuf,
    grant: Option<trust::Grant>,
}

impl Settings {
    pub fn load() -> Result<Self, Failure> {
        let directory = folders::working_dir()?;
        let mut layers = vec![Layer::environment()];
        for name in [LOCAL_FILE, SHARED_FILE] {
            layers.extend(Layer::in_directory(&directory, name)?);
        }
        if let Some(home) = folders::home().filter(|_| !folders::is_home(&directory)) {
            layers.extend(Layer::in_directory(&home, SHARED_FILE)?);
        }
        let grant = trust::Grant::read(&directory);
        trust::apply(grant.as_ref(), &mut layers);
        let settings = Self { layers, directory, grant };
        settings.check_values()?;
        Ok(settings)
    }

    /// Also reads the project's `.mcp.json`, which only commands that start servers need.
    pub fn with_mcp_file(mut self) -> Result<Self, Failure> {
        if let Some(mut layer) = Layer::in_directory(&self.directory, MCP_FILE)? {
            let SettingsFile { mcp_servers, sections, .. } = layer.file;
            layer.file = SettingsFile { mcp_servers, sections, ..Default::default() };
            self.layers.insert(1, layer);
            trust::apply(self.grant.as_ref(), &mut self.layers);
        }
        Ok(self)
    }

    /// Falls back on a server that was found rather than set.
    pub fn adopt(&mut self, base_url: &str, model: &str) {
        let values = [(Var::BaseUrl, base_url.into()), (Var::Model, model.into())];
        self.layers.push(Layer::of_variables(LayerSource::Detected, values));
    }

    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// The value in force. A project's is left out until it is trusted, if it needs that.
    pub fn get(&self, var: Var) -> Option<&str> {
        self.find(var).map(|(value, _)| value)
    }

    /// Whether any layer has a value, trusted or not.
    pub fn is_set(&self, var: Var) -> bool {
        self.layers.iter().any(|layer| layer.file.var(var).is_some())
    }

    /// A variable that must be a number above zero.
    pub fn number<N: FromStr + PartialOrd + Default>(
        &self,
        var: Var,
    ) -> Result<Option<N>, Failure> {
        let parse = |text: &str| text.parse().ok().filter(|number| *number > N::default());
        self.parsed(var, parse, "Set it to a whole number above 0, or remove it.")
    }

    /// Whether `"convert": true` is in the user's own file. It starts programs, so a project's
    /// does not count.
    pub fn converts(&self) -> bool {
        self.layers.iter().any(|layer| !layer.is_project() && layer.file.convert)
    }

    /// The servers to start, by name.
    pub fn mcp_servers(&self) -> Result<BTreeMap<String, McpServer>, Failure> {
        let mut servers = BTreeMap::new();
        for layer in &self.layers {
            for (name, server) in &layer.file.mcp_servers {
                if !servers.contains_key(name) {
                    layer.require_trust(&SettingName::McpServer(name.clone()))?;
                    servers.insert(name.clone(), server.clone());
                }
            }
        }
        servers.retain(|_, server| !server.disabled);
        Ok(servers)
    }

    /// The patterns of `permissions.allow`, from every file.
    pub fn allowed_tools(&self) -> Result<Vec<String>, Failure> {
        self.layers.iter().try_for_each(|layer| layer.require_trust(&SettingName::AllowedTools))?;
        Ok(self.layers.iter().flat_map(|layer| layer.file.permissions.allow.clone()).collect())
    }

    /// The patterns of `permissions.deny`, from every file.
    pub fn denied_tools(&self) -> Vec<String> {
        self.layers.iter().flat_map(|layer| layer.file.permissions.deny.clone()).collect()
    }

    fn find(&self, var: Var) -> Option<(&str, &LayerSource)> {
        let name = SettingName::Variable(var);
        let mut usable = self.layers.iter().filter(|layer| layer.require_trust(&name).is_ok());
        usable.find_map(|layer| Some((layer.file.var(var)?, &layer.source)))
    }

    fn parsed<T>(
        &self,
        var: Var,
        parse: impl Fn(&str) -> Option<T>,
        hint: &str,
    ) -> Result<Option<T>, Failure> {
        let Some((text, source)) = self.find(var) else { return Ok(None) };
        let refusal = || Failure::fatal(format!("{} is `{text}` in {source}", var.name()), hint);
        parse(text).map(Some).ok_or_else(refusal)
    }

    /// Refuses a bad value here, so that making a model cannot fail.
    fn check_values(&self) -> Result<(), Failure> {
        for var in [Var::MaxInputTokens, Var::MaxOutputTokens] {
            self.number::<u64>(var)?;
        }
        for var in [Var::Dialect, Var::VisionDialect] {
            let hint = "Set it to chat, messages or responses.";
            self.parsed(var, |text| text.parse::<Dialect>().ok(), hint)?;
        }
        Ok(())
    }
}

/// [`Settings::converts`] for a command that needs no other setting, and so minds no broken file.
pub fn user_converts() -> bool {
    let file = folders::home().and_then(|home| SettingsFile::read(&home.join(SHARED_FILE)).ok()?);
    file.is_some_and(|file| file.convert)
}
