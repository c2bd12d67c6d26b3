//! What each client must be told to use the proxy: variables and flags, never an edit to its files.

mod claude_code;
mod codex;
mod opencode;

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::NamedTempFile;

use super::Listening;
use crate::settings::Model;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Client {
    ClaudeCode,
    Codex,
    OpenCode,
    /// Anything built on OpenAI's or Anthropic's SDK.
    Other,
}

/// What a client is pointed at.
pub struct Target<'a> {
    pub proxy: &'a Listening,
    pub model: Option<&'a Model>,
    pub fast_model: Option<&'a str>,
}

#[derive(Default)]
pub struct Setup {
    /// An empty value removes the variable.
    pub variables: Vec<(&'static str, String)>,
    /// They go before the user's own.
    pub arguments: Vec<String>,
    overriding_file: Option<OverridingFile>,
}

/// A private, temporary file that takes precedence over one of the client's own.
struct OverridingFile {
    json: Value,
    flag: fn(path: &str) -> [String; 2],
}

/// A client's command, and a file that must last while it runs.
pub struct Launch {
    pub command: Command,
    pub file: Option<NamedTempFile>,
}

impl Client {
    pub const ALL: [Self; 4] = [Self::ClaudeCode, Self::Codex, Self::OpenCode, Self::Other];

    pub fn of(program: &OsStr) -> Self {
        let name = Path::new(program).file_stem().unwrap_or_default();
        let is_named =
            |client: &Self| client.program().is_some_and(|own| name.eq_ignore_ascii_case(own));
        Self::ALL.into_iter().find(is_named).unwrap_or(Self::Other)
    }

    pub fn program(self) -> Option<&'static str> {
        match self {
            Self::ClaudeCode => Some("claude"),
            Self::Codex => Some("codex"),
            Self::OpenCode => Some("opencode"),
            Self::Other => None,
        }
    }

    pub fn setup(self, target: &Target<'_>) -> Setup {
        match self {
            Self::ClaudeCode => claude_code::setup(target),
            Self::Codex => codex::setup(target),
            Self::OpenCode => opencode::setup(target),
            Self::Other => for_sdks(target),
        }
    }
}

impl Launch {
    /// `hidden` are the variables that hold wave's own keys.
    pub fn new(
        program: &OsStr,
        arguments: &[OsString],
        target: &Target<'_>,
        hidden: &[&str],
    ) -> io::Result<Self> {
        let setup = Client::of(program).setup(target);
        // On Windows, npm installs `claude.cmd`, which only a search finds.
        let mut command =
            Command::new(which::which(program).map_or(program.into(), OsString::from));
        for name in hidden {
            command.env_remove(name);
        }
        for (name, value) in setup.variables.into_iter().chain(direct_to_loopback()) {
            if value.is_empty() {
                command.env_remove(name)
            } else {
                command.env(name, value)
            };
        }
        let mut file = None;
        if let Some(OverridingFile { json, flag }) = setup.overriding_file {
            let file = file.insert(NamedTempFile::with_suffix(".json")?);
            file.write_all(json.to_string().as_bytes())?;
            command.args(flag(&file.path().to_string_lossy()));
        }
        command.args(setup.arguments).args(arguments);
        Ok(Self { command, file })
    }
}

fn for_sdks(target: &Target<'_>) -> Setup {
    let Listening { url, key } = target.proxy;
    let mut variables = vec![("ANTHROPIC_BASE_URL", url.clone())];
    variables
        .extend(["OPENAI_BASE_URL", "OPENAI_API_BASE"].map(|name| (name, format!("{url}/v1"))));
    variables.extend(["OPENAI_API_KEY", "ANTHROPIC_API_KEY"].map(|name| (name, key.clone())));
    // Anthropic's SDK warns when it finds this beside the key.
    variables.push(("ANTHROPIC_AUTH_TOKEN", String::new()));
    if let Some(model) = target.model {
        variables.extend(["OPENAI_MODEL", "ANTHROPIC_MODEL"].map(|name| (name, model.id.clone())));
    }
    Setup { variables, ..Setup::default() }
}

/// Most clients would send even a request for 127.0.0.1 to the HTTP proxy in their environment.
fn direct_to_loopback() -> Vec<(&'static str, String)> {
    let value = |name: &str| {
        let spellings = [name.to_lowercase(), name.into()].into_iter();
        spellings.filter_map(|name| env::var(name).ok()).find(|value| !value.is_empty())
    };
    if ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"].into_iter().all(|name| value(name).is_none()) {
        return Vec::new();
    }
    let hosts = match value("NO_PROXY") {
        Some(all) if all == "*" => all,
        Some(hosts) => format!("{hosts},127.0.0.1"),
        None => "127.0.0.1".into(),
    };
    vec![("NO_PROXY", hosts.clone()), ("no_proxy", hosts)]
}
