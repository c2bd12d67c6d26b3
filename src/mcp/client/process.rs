//! One MCP server's process, which gets none of wave's keys and does not outlive it.

use std::env;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rmcp::model::{CallToolRequestParams, CallToolResult, Tool};
use rmcp::service::RunningService;
use rmcp::transport::TokioChildProcess;
use rmcp::{RoleClient, ServiceExt};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{ChildStderr, Command};
use tokio::time::timeout;

use crate::settings::{McpServer, Settings};
use crate::sync::lock;

/// Room for the base64 of the largest image that wave takes.
const MAX_MESSAGE_BYTES: usize = 384 << 20;
const STOP_LIMIT: Duration = Duration::from_secs(1);

pub struct Server {
    service: RunningService<RoleClient, ()>,
    last_words: LastWords,
    _reaper: Reaper,
}

impl Server {
    pub async fn start(
        config: &McpServer,
        settings: &Settings,
        limit: Duration,
    ) -> Result<(Self, Vec<Tool>), String> {
        let builder = TokioChildProcess::builder(command(config, settings)?);
        let builder = builder.stderr(Stdio::piped()).max_line_length(MAX_MESSAGE_BYTES);
        let (process, stderr) = builder.spawn().map_err(|error| error.to_string())?;
        let reaper = Reaper::watch(process.id());
        let last_words = LastWords::follow(stderr);
        let handshake = async {
            let service = ().serve(process).await.map_err(|error| last_words.explain(error))?;
            let tools =
                service.list_all_tools().await.map_err(|error| last_words.explain(error))?;
            Ok::<_, String>((service, tools))
        };
        let (service, tools) = timeout(limit, handshake).await.map_err(|_| too_slow(limit))??;
        Ok((Self { service, last_words, _reaper: reaper }, tools))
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
    }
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

/// Fills in `${NAME}` and `${NAME:-default}`, as other readers of `mcpServers` do.
fn expand(text: &str) -> String {
    let (mut expanded, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("${")
        && let Some((inside, after)) = after.split_once('}')
    {
        let (name, default) =
            inside.split_once(":-").map_or((inside, None), |(n, d)| (n, Some(d.into())));
        expanded += before;
        expanded += &env::var(name).ok().or(default).unwrap_or_else(|| format!("${{{inside}}}"));
        rest = after;
    }
    expanded + rest
}

/// The last line of a server's stderr, which often says why it died.
struct LastWords(Arc<Mutex<String>>);

impl LastWords {
    fn follow(stderr: Option<ChildStderr>) -> Self {
        let words = Arc::new(Mutex::new(String::new()));
        let shared = Arc::clone(&words);
        tokio::spawn(async move {
            let mut lines = BufReader::new(stderr?).split(b'\n');
            while let Some(line) = lines.next_segment().await.ok()? {
                if !line.trim_ascii().is_empty() {
                    *lock(&shared) =
                        String::from_utf8_lossy(&line).trim().chars().take(200).collect();
                }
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

/// A shell that kills the server's process group when wave's end of a pipe closes, which the
/// system does even when wave is killed. On Windows, rmcp's job object does the same.
struct Reaper(Option<std::process::Child>);

impl Reaper {
    #[cfg(unix)]
    fn watch(group: Option<u32>) -> Self {
        use std::os::unix::process::CommandExt;

        Self(group.and_then(|group| {
            let mut shell = std::process::Command::new("/bin/sh");
            shell.args(["-c", r#"read -r _; kill -s KILL -- "-$0""#, &group.to_string()]);
            shell.env_clear().process_group(0).stdin(Stdio::piped());
            shell.stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
        }))
    }

    #[cfg(not(unix))]
    fn watch(_: Option<u32>) -> Self {
        Self(None)
    }
}

impl Drop for Reaper {
    fn drop(&mut self) {
        // `wait` closes the pipe first.
        let _ = self.0.as_mut().map(std::process::Child::wait);
    }
}
