//! Subagents: Markdown files with frontmatter, and the gate on the built-in `vision`.

mod frontmatter;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use self::frontmatter::Definition;
use crate::records::{Code, Failure, text};
use crate::settings::{Model, Settings, Var, folders};

pub const VISION: &str = "vision";

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename = "agent")]
pub struct Agent {
    pub name: String,
    pub description: String,
    pub scope: Scope,
    /// Resolved to an id; absent only when no main model is set.
    pub model: Option<String>,
    pub tools: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<Hidden>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Builtin,
    User,
    Project,
}

/// Why an agent cannot be called.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Hidden {
    Gated,
    Shadowed,
    Broken,
}

/// Every agent, callable or not, as one main model finds them.
pub struct Roster(Vec<Agent>);

impl Roster {
    pub fn load(settings: &Settings, main: &Model) -> Self {
        let mut vision =
            Agent::new(include_str!("vision.md"), VISION, Scope::Builtin, settings, main);
        if let Some(reason) = why_gate_is_shut(settings, main) {
            vision.hide(Hidden::Gated, reason);
        }
        let mut roster = Self(vec![vision]);
        for (scope, folder) in folders(settings.directory()) {
            for path in markdown_files(&folder) {
                roster.add(Agent::read(&path, scope, settings, main));
            }
        }
        roster.0.sort_by_key(|agent| agent.name.to_lowercase());
        roster
    }

    pub fn all(&self) -> &[Agent] {
        &self.0
    }

    pub fn callable(&self) -> impl Iterator<Item = &Agent> {
        self.0.iter().filter(|agent| agent.status.is_none())
    }

    /// Looks among the callable, so that a shut gate fails exactly as an unknown name does.
    pub fn find(&self, name: &str) -> Result<&Agent, Failure> {
        self.callable().find(|agent| agent.is_named(name)).ok_or_else(|| {
            let names: Vec<_> = self.callable().map(|agent| agent.name.as_str()).collect();
            let hint = if names.is_empty() {
                "No subagents are available.".to_owned()
            } else {
                format!("Available subagents: {}.", names.join(", "))
            };
            Failure::new(Code::NotFound, format!("subagent `{name}` not found"), hint)
        })
    }

    /// Later wins, unless it is broken.
    fn add(&mut self, agent: Agent) {
        if let (None, Some(path)) = (agent.status, &agent.path) {
            let earlier = self.0.iter_mut().filter(|earlier| earlier.status.is_none());
            for earlier in earlier.filter(|earlier| earlier.is_named(&agent.name)) {
                earlier.hide(Hidden::Shadowed, format!("shadowed by {}", path.display()));
            }
        }
        self.0.push(agent);
    }
}

impl Agent {
    pub fn is_named(&self, name: &str) -> bool {
        self.name.to_lowercase() == name.trim().to_lowercase()
    }

    fn read(path: &Path, scope: Scope, settings: &Settings, main: &Model) -> Self {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let source = text::read_file(path);
        let mut agent = Self::new(source.as_deref().unwrap_or(""), &stem, scope, settings, main);
        if let Err(error) = source {
            agent.hide(Hidden::Broken, format!("it cannot be read: {error}"));
        }
        Self { path: Some(path.to_string_lossy().into_owned().into()), ..agent }
    }

    fn new(source: &str, stem: &str, scope: Scope, settings: &Settings, main: &Model) -> Self {
        let (definition, fault) = match Definition::parse(source) {
            Ok(definition) => (definition, None),
            Err(fault) => (Definition::default(), Some(fault)),
        };
        Self {
            name: definition.name.unwrap_or_else(|| stem.into()),
            description: definition.description,
            scope,
            model: resolve_model(definition.model.as_deref(), settings, main),
            tools: definition.tools.unwrap_or_else(|| vec!["Read".into()]),
            prompt: Some(definition.prompt),
            path: None,
            status: fault.map(|_| Hidden::Broken),
            reason: fault.map(|fault| fault.to_string()),
        }
    }

    fn hide(&mut self, status: Hidden, reason: String) {
        (self.status, self.reason) = (Some(status), Some(reason));
    }
}

fn why_gate_is_shut(settings: &Settings, main: &Model) -> Option<String> {
    if settings.get(Var::VisionModel).is_none() {
        Some("WAVE_VISION_MODEL is not set".into())
    } else if main.sees() {
        let name = if main.id.is_empty() { "the main model" } else { &main.id };
        Some(format!("{name} is not declared text-only (capabilities.vision: false)"))
    } else {
        None
    }
}

fn resolve_model(choice: Option<&str>, settings: &Settings, main: &Model) -> Option<String> {
    let id = match choice.map(str::to_lowercase).as_deref() {
        None | Some("inherit") => None,
        Some("visionmodel") => settings.get(Var::VisionModel),
        Some("fastmodel") => settings.get(Var::FastModel),
        Some(_) => choice,
    };
    Some(id.unwrap_or(&main.id).to_owned()).filter(|id| !id.is_empty())
}

/// Lowest priority first.
fn folders(directory: &Path) -> impl Iterator<Item = (Scope, PathBuf)> {
    let user = folders::home().map(|home| (Scope::User, home));
    let project = (!folders::is_home(directory)).then(|| (Scope::Project, directory.to_owned()));
    user.into_iter().chain(project).flat_map(|(scope, root)| {
        [".claude", ".wave"].map(|tool| (scope, root.join(tool).join("agents")))
    })
}

fn markdown_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(folder).follow_links(true).max_depth(4).sort_by_file_name();
    entries
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .map(walkdir::DirEntry::into_path)
        .filter(|path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("md")))
}
