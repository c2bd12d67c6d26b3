//! Subagents: Markdown files with frontmatter, and the gate on the built-in `vision`.

mod frontmatter;
mod menu;
mod surroundings;

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use self::frontmatter::Definition;
pub use self::menu::Menu;
pub use self::surroundings::Surroundings;
use crate::records::{Code, Failure, text};
use crate::settings::{Model, Settings, folders};

const MAX_FILE_BYTES: u64 = 1 << 20;
/// Of one folder of agents, whatever it links to.
const MAX_ENTRIES: usize = 100_000;
/// How many agents an unknown name is answered with.
const MAX_SUGGESTIONS: usize = 20;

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

/// From the lowest priority to the highest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
        Self::within(&Surroundings::new(settings, main))
    }

    pub fn within(surroundings: &Surroundings) -> Self {
        let mut vision =
            Agent::new(include_str!("vision.md"), Path::new(VISION), Scope::Builtin, surroundings);
        if let Some(reason) = surroundings.why_vision_is_gated() {
            vision.hide(Hidden::Gated, reason);
        }
        let mut agents = vec![vision];
        for (scope, folder) in folders(&surroundings.directory()) {
            agents.extend(
                markdown_files(&folder).map(|path| Agent::read(&path, scope, surroundings)),
            );
        }
        shadow_earlier(&mut agents);
        agents.sort_by_cached_key(|agent| agent.name.to_lowercase());
        Self(agents)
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
            let mut names: Vec<_> = self.callable().map(|agent| agent.name.as_str()).collect();
            let hint = match names.len() {
                0 => "No subagents are available.".to_owned(),
                1..=MAX_SUGGESTIONS => format!("Available subagents: {}.", names.join(", ")),
                count => {
                    let wanted: String = name.to_lowercase().chars().take(64).collect();
                    names.sort_by_cached_key(|name| {
                        strsim::levenshtein(&name.to_lowercase(), &wanted)
                    });
                    format!(
                        "The nearest of {count} subagents: {}.",
                        names[..MAX_SUGGESTIONS].join(", ")
                    )
                }
            };
            Failure::new(Code::NotFound, format!("subagent `{name}` not found"), hint)
        })
    }
}

/// Of those with one name the last wins, unless it is broken.
fn shadow_earlier(agents: &mut [Agent]) {
    let mut winners = HashMap::new();
    for agent in agents.iter_mut().rev().filter(|agent| agent.status.is_none()) {
        let winner = winners.entry(agent.name.to_lowercase()).or_insert_with(|| agent.path.clone());
        if let Some(path) = winner.as_ref().filter(|_| *winner != agent.path) {
            agent.hide(Hidden::Shadowed, format!("shadowed by {}", path.display()));
        }
    }
}

impl Agent {
    pub fn is_named(&self, name: &str) -> bool {
        self.name.to_lowercase() == name.trim().to_lowercase()
    }

    fn read(path: &Path, scope: Scope, surroundings: &Surroundings) -> Self {
        let source = read_source(path);
        let mut agent = Self::new(source.as_deref().unwrap_or(""), path, scope, surroundings);
        if let Err(error) = source {
            agent.hide(Hidden::Broken, format!("it cannot be read: {error}"));
        }
        Self { path: Some(path.to_string_lossy().into_owned().into()), ..agent }
    }

    fn new(source: &str, path: &Path, scope: Scope, surroundings: &Surroundings) -> Self {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let (definition, fault) = match Definition::parse(source) {
            Ok(definition) => (definition, None),
            Err(fault) => (Definition::default(), Some(fault)),
        };
        Self {
            name: definition.name.unwrap_or_else(|| stem.into()),
            description: definition.description,
            scope,
            model: surroundings.model_for(definition.model.as_deref(), path),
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

fn read_source(path: &Path) -> io::Result<String> {
    let file = File::open(path)?;
    if file.metadata()?.len() > MAX_FILE_BYTES {
        return Err(io::Error::other("it is larger than 1 MiB"));
    }
    text::read(file.take(MAX_FILE_BYTES))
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
        .take(MAX_ENTRIES)
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .map(walkdir::DirEntry::into_path)
        .filter(|path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("md")))
}
