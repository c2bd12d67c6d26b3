//! What happens while wave works, for the terminal or for `--json`.

use std::sync::Arc;

use serde::Serialize;

use super::Usage;

#[derive(Debug, Clone, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    /// Filters are about to run, written as a shell would take them.
    Pipeline {
        command: String,
    },
    /// A model is at work, for the main conversation or for an agent.
    Request {
        model: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        agent: Option<String>,
    },
    /// More of the main model's answer.
    Text {
        text: String,
    },
    /// More of what the main model thinks on the way.
    Reasoning {
        text: String,
    },
    ToolCall {
        id: String,
        name: String,
        arguments: String,
    },
    ToolResult {
        id: String,
        name: String,
        text: String,
        is_error: bool,
    },
    AgentStart {
        agent: String,
        model: String,
        images: usize,
    },
    AgentEnd {
        agent: String,
        model: String,
        seconds: f64,
        usage: Usage,
        ok: bool,
        /// What it reported, unless it failed.
        #[serde(skip_serializing_if = "Option::is_none")]
        text: Option<String>,
    },
    Retry {
        model: String,
        reason: String,
        seconds: f64,
        attempt: u32,
    },
    Warning {
        message: String,
    },
}

/// Where events go. Clones share one listener.
#[derive(Clone)]
pub struct Events(Arc<dyn Fn(Event) + Send + Sync>);

impl Events {
    pub fn new(listener: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self(Arc::new(listener))
    }

    pub fn emit(&self, event: Event) {
        self.0(event);
    }

    pub fn warn(&self, message: impl Into<String>) {
        self.emit(Event::Warning { message: message.into() });
    }
}
