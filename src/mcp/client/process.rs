//! One MCP server's process, which gets none of wave's keys and does not outlive it.

use std::env;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResult, ClientCapabilities, ClientConfig, Implementation,
    ProtocolVersion, Tool,
};
use rmcp::service::RunningService;
use rmcp::transport::TokioChildProcess;
use rmcp::transport::child_process::process_wrap::tokio::CommandWrap;
use rmcp::{RoleClient, ServiceExt};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{Child, ChildStderr, Command};
use tokio::time::timeout;

use crate::records::MAX_RECORD_BYTES;
use crate::settings::{McpServer, Secrets, Settings};
use crate::sync::lock;

/// How long a server has to end by itself once its stdin is closed.
const STOP_LIMIT: Duration = Duration::from_secs(1);

pub struct ServerProcess {
    service: RunningService<RoleClient, ClientConfig>,
    last_words: LastWords,
    reaper: Reaper,
}

impl ServerProcess {
    pub async fn start(
        config: &McpServer,
        settings: &Settings,
        limit: Duration,
    ) -> Result<(Self, Vec<Tool>), String> {
        let builder = TokioChildProcess::builder(dying_with_wave(command(config, settings)?));
        let builder = builder.stderr(Stdio::piped()).max_line_length(MAX_RECORD_BYTES);
        let (process, stderr) = builder.spawn().map_err(|error| error.to_string())?;
        let reaper = Reaper::watch(process.id());
        let last_words = LastWords::follow(stderr, settings.known_secrets());
        let handshake = async {
            let service =
                introduction().serve(process).await.map_err(|error| last_words.explain(error))?;
            let tools =
                service.list_all_tools().await.map_err(|error| last_words.explain(error))?;
            Ok::<_, String>((service, tools))
        };
        // Dropping the handshake kills the server outright, so it is asked to end first.
        let mut handshake = Box::pin(handshake);
        let Ok(started) = timeout(limit, &mut handshake).await else {
            reaper.stop().await;
            return Err(too_slow(limit));
        };
        drop(handshake);
        let (service, tools) = started?;
        Ok((Self { service, last_words, reaper }, tools))
    }

    pub async fn call(
        &self,
        request: CallToolRequestParams,
        limit: Duration,
    ) -> Result<CallToolResult, String> {
        let result =
            timeout(limit, self.service.call_tool(request)).await.map_err(|_| too_slow(limit))?;
        result.map_err(|error| match self.service.is_transport_closed() {
            true => self.last_words.explain("its server has stopped"),
            false => error.to_string(),
        })
    }

    pub async fn stop(mut self) {
        let _ = self.service.close_with_timeout(STOP_LIMIT).await;
        self.reaper.stop().await;
    }
}

/// Servers expect `initialize`, so it names the last version of the protocol that has it.
fn introduction() -> ClientConfig {
    let wave = Implementation::new("wave", env!("CARGO_PKG_VERSION"));
    ClientConfig::new(ClientCapabilities::default(), wave)
        .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
}

/// With this wrapper, Windows ends the server's job object when wave ends in any way.
#[cfg(windows)]
fn dying_with_wave(command: Command) -> CommandWrap {
    let mut command = CommandWrap::from(command);
    command.wrap(rmcp::transport::child_process::process_wrap::tokio::KillOnDrop);
    command
}

/// The `Reaper` sees to it.
#[cfg(not(windows))]
fn dying_with_wave(command: Command) -> CommandWrap {
    command.into()
}

fn too_slow(limit: Duration) -> String {
    format!("no answer within {} s (see WAVE_TOOL_TIMEOUT)", limit.as_secs())
}

fn command(config: &McpServer, settings: &Settings) -> Result<Command, String> {
    let program =
        config.command.as_deref().ok_or("it has no `command`; wave speaks MCP over stdio only")?;
    // On Windows `npx` is `npx.cmd`, which only a search of PATH finds.
    let program = expand(program);
    let mut command = Command::new(which::which(&program).unwrap_or_else(|_| program.into()));
    command.args(config.args.iter().map(|argument| expand(&argument.0)));
    // By value too: a key is often exported under its provider's name as well.
    let (names, secrets) = (settings.secret_variables(), settings.secrets());
    for (name, value) in env::vars_os() {
        if names.iter().any(|secret| name == *secret)
            || secrets.iter().any(|secret| value == **secret)
        {
            command.env_remove(name);
        }
    }
    command.envs(config.env.iter().map(|(name, value)| (name, expand(&value.0))));
    Ok(command)
}

/// Fills in `${NAME}` and `${NAME:-default}`, as other readers of `mcpServers` do. Only those go
/// to shellexpand, which would also take the `$NAME` and `$$` in a password or a script.
fn expand(text: &str) -> String {
    let fill = |piece: &str| {
        let start = piece.find("${").filter(|_| piece.ends_with('}'));
        let (plain, reference) = piece.split_at(start.unwrap_or(piece.len()));
        let value = shellexpand::env_with_context_no_errors(reference, |name| env::var(name).ok());
        format!("{plain}{value}")
    };
    text.split_inclusive('}').map(fill).collect()
}

/// The last line of a server's stderr, which often says why it died.
struct LastWords(Arc<Mutex<String>>);

impl LastWords {
    fn follow(stderr: Option<ChildStderr>, secrets: Secrets) -> Self {
        let words = Arc::new(Mutex::new(String::new()));
        let shared = Arc::clone(&words);
        tokio::spawn(async move {
            let (mut stderr, mut line) = (BufReader::new(stderr?), Vec::new());
            while (&mut stderr).take(64 << 10).read_until(b'\n', &mut line).await.ok()? > 0 {
                if !line.trim_ascii().is_empty() {
                    let said = secrets.hide(String::from_utf8_lossy(&line).trim());
                    *lock(&shared) = said.chars().take(200).collect();
                }
                line.clear();
            }
            Some(())
        });
        Self(words)
    }

    fn explain(&self, error: impl std::fmt::Display) -> String {
        match lock(&self.0).as_str() {
            "" => error.to_string(),
            words => format!("{error} (it last said: {words})"),
        }
    }
}

/// A shell that stops the server's process group when wave's end of a pipe closes, which the
/// system does even when wave is killed: first SIGTERM, and two seconds later SIGKILL.
struct Reaper(Option<Child>);

impl Reaper {
    fn watch(group: Option<u32>) -> Self {
        Self(group.filter(|_| cfg!(unix)).and_then(|group| {
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", include_str!("reaper.sh"), &group.to_string()]).env_clear();
            // In a group of its own, Ctrl+C does not reach it.
            #[cfg(unix)]
            shell.process_group(0);
            shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
        }))
    }

    async fn stop(self) {
        if let Some(mut shell) = self.0 {
            // This closes the pipe first.
            let _ = shell.wait().await;
        }
    }
}
