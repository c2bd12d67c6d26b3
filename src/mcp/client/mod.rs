//! wave as an MCP client: other programs' tools, behind the user's consent.

mod content;
mod permission;
mod process;

use std::time::Duration;

use futures_util::future::join_all;
use rmcp::model::{CallToolRequestParams, Tool};
use serde_json::{Value, json};

pub use self::permission::{Approver, Consent, matches};
use self::permission::{Permissions, safe_name};
use self::process::ServerProcess;
use crate::filters::{Ingest, in_background};
use crate::provider::ToolSpec;
use crate::records::{Code, Events, Failure};
use crate::settings::{Secrets, Settings, Var};
use crate::tools::{Output, parse_arguments};

const CALL_SECONDS: u64 = 120;
const START_LIMIT: Duration = Duration::from_secs(30);
/// Providers refuse a longer tool name.
const MAX_NAME_BYTES: usize = 64;

#[derive(Default)]
pub struct Servers {
    servers: Vec<ServerProcess>,
    tools: Vec<RemoteTool>,
    permissions: Permissions,
    call_limit: Duration,
    secrets: Secrets,
}

struct RemoteTool {
    spec: ToolSpec,
    server: usize,
    /// The name that its server knows.
    name: String,
    full_name: String,
}

impl Servers {
    /// Starts the servers side by side. One that fails costs a warning.
    pub async fn start(
        settings: &Settings,
        allowed: &[String],
        approver: Option<Approver>,
        events: &Events,
    ) -> Result<Self, Failure> {
        let wanted = settings.mcp_servers()?;
        if wanted.is_empty() {
            return Ok(Self::default());
        }
        let mut this = Self {
            permissions: Permissions::new(settings, allowed, approver, events)?,
            call_limit: Duration::from_secs(
                settings.number(Var::ToolTimeout)?.unwrap_or(CALL_SECONDS),
            ),
            secrets: settings.known_secrets(),
            ..Self::default()
        };
        let limit = START_LIMIT.min(this.call_limit);
        let started =
            join_all(wanted.values().map(|config| ServerProcess::start(config, settings, limit)))
                .await;
        for (name, started) in wanted.keys().zip(started) {
            match started {
                Ok((server, tools)) => {
                    tools.into_iter().for_each(|tool| this.offer(name, tool));
                    this.servers.push(server);
                }
                Err(why) => events.warn(format!("the MCP server {name} did not start: {why}")),
            }
        }
        Ok(this)
    }

    pub fn specs(&self) -> impl Iterator<Item = &ToolSpec> {
        self.tools.iter().map(|tool| &tool.spec)
    }

    pub async fn call(
        &self,
        name: &str,
        arguments: &str,
        ingest: &Ingest,
    ) -> Result<Output, Failure> {
        let failed =
            |why: String| Failure::new(Code::RequestFailed, format!("{name} failed: {why}"), "");
        let tool = self.tools.iter().find(|tool| tool.spec.name == name);
        let tool = tool.ok_or_else(|| failed("there is no such tool".into()))?;
        let request = CallToolRequestParams::new(tool.name.clone())
            .with_arguments(parse_arguments(arguments)?);
        self.permissions.check(name, &tool.full_name, arguments).await?;
        let result =
            self.servers[tool.server].call(request, self.call_limit).await.map_err(failed)?;
        let (ingest, secrets) = (ingest.clone(), self.secrets.clone());
        in_background(move || content::to_output(result, &ingest, &secrets)).await.map_err(failed)
    }

    pub async fn stop(&mut self) {
        join_all(self.servers.drain(..).map(ServerProcess::stop)).await;
    }

    fn offer(&mut self, server: &str, tool: Tool) {
        let full = format!("mcp__{server}__{}", tool.name);
        let mut name = safe_name(&full);
        if name.len() > MAX_NAME_BYTES || self.specs().any(|spec| spec.name == name) {
            name.truncate(MAX_NAME_BYTES - 9);
            name = format!("{name}_{}", &blake3::hash(full.as_bytes()).to_hex()[..8]);
        }
        let description = self.secrets.hide(tool.description.as_deref().unwrap_or_default());
        let spec = ToolSpec { name, description, parameters: parameters(&tool) };
        self.tools.push(RemoteTool {
            spec,
            server: self.servers.len(),
            name: tool.name.into(),
            full_name: full,
        });
    }
}

/// A tool without arguments may leave `properties` out, or null, and OpenAI refuses both.
fn parameters(tool: &Tool) -> Value {
    let mut schema = (*tool.input_schema).clone();
    schema.retain(|key, value| !(value.is_null() && ["properties", "required"].contains(&&**key)));
    schema.entry("type").or_insert(json!("object"));
    schema.entry("properties").or_insert(json!({}));
    schema.into()
}
