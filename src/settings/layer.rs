//! One source of settings: the environment, or a file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{env, fmt};

use super::{SettingName, SettingsFile, Var, folders};
use crate::records::Failure;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LayerSource {
    Environment,
    /// A file in the working directory, which anyone may have written.
    Project(PathBuf),
    User(PathBuf),
    /// Found on this machine when nothing was set.
    Detected,
}

impl fmt::Display for LayerSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Environment => f.write_str("the environment"),
            Self::Project(path) | Self::User(path) => path.display().fmt(f),
            Self::Detected => f.write_str("the local Ollama"),
        }
    }
}

#[derive(Clone)]
pub struct Layer {
    pub source: LayerSource,
    pub file: SettingsFile,
    /// The values that need trust and do not have it.
    pub untrusted: HashSet<SettingName>,
    /// Whether the user once trusted other values here.
    pub was_trusted: bool,
}

impl Layer {
    pub fn new(source: LayerSource, file: SettingsFile) -> Self {
        Self { source, file, untrusted: HashSet::new(), was_trusted: false }
    }

    pub fn environment() -> Self {
        let set = Var::ALL.into_iter().filter_map(|var| Some((var, env::var(var.name()).ok()?)));
        Self::of_variables(LayerSource::Environment, set)
    }

    pub fn of_variables(source: LayerSource, set: impl IntoIterator<Item = (Var, String)>) -> Self {
        let env = set.into_iter().map(|(var, value)| (var.name().into(), value.into())).collect();
        Self::new(source, SettingsFile { env, ..Default::default() })
    }

    /// The file `name` in `directory`, if there is one. In the home it is the user's own.
    pub fn in_directory(directory: &Path, name: &str) -> Result<Option<Self>, Failure> {
        let path = directory.join(name);
        let Some(file) = SettingsFile::read(&path)? else { return Ok(None) };
        let is_users = folders::is_home(directory);
        let source = if is_users { LayerSource::User(path) } else { LayerSource::Project(path) };
        Ok(Some(Self::new(source, file)))
    }

    pub fn is_project(&self) -> bool {
        matches!(self.source, LayerSource::Project(_))
    }

    /// Whoever uses a value calls this. Only the `trust` module knows which values need it.
    pub fn require_trust(&self, name: &SettingName) -> Result<(), Failure> {
        let LayerSource::Project(path) = &self.source else { return Ok(()) };
        if !self.untrusted.contains(name) {
            return Ok(());
        }
        let state = if self.was_trusted {
            "what needs trust here has changed since you gave it"
        } else {
            "you have not trusted it"
        };
        let hint = "Read the file, and if you agree with it, run `wave trust` here.";
        Err(Failure::fatal(format!("this project sets {name}, and {state}"), hint).at(path))
    }
}
