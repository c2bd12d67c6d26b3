//! wave as an MCP server, which lends its eyes to other agents.

mod result_size;
mod tools;

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;

use crate::describe::Describer;
use crate::filters::Ingest;
use crate::records::Failure;
use crate::settings::Secrets;
use crate::tools::ReadScope;

pub struct Server {
    /// `read_image` needs no model, so a missing one is an error of `describe_image` alone.
    pub describer: Result<Describer, Failure>,
    pub scope: ReadScope,
    pub ingest: Ingest,
    pub secrets: Secrets,
    pub clipboard: bool,
}

impl Server {
    /// Serves on stdin and stdout until the client leaves.
    pub async fn run(self) -> anyhow::Result<()> {
        match Arc::new(self).serve(rmcp::transport::stdio()).await {
            Ok(service) => Ok(service.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("wave", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = Value::from(request.arguments.unwrap_or_default()).to_string();
        let call = async {
            match &*request.name {
                tools::DESCRIBE => Ok(self.describe_image(&arguments).await),
                tools::READ => Ok(self.read_image(&arguments).await),
                other => {
                    Err(ErrorData::invalid_params(format!("there is no tool `{other}`"), None))
                }
            }
        };
        let cancelled = || Err(ErrorData::internal_error("cancelled", None));
        let result = match context.ct.run_until_cancelled(call).await.unwrap_or_else(cancelled)? {
            Ok(content) => CallToolResult::success(content),
            Err(failure) => CallToolResult::error(vec![ContentBlock::text(
                self.secrets.hide(&failure.for_model()),
            )]),
        };
        Ok(result.into())
    }
}
