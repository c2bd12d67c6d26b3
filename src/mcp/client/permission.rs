//! Whether a call to another program's tool may go ahead.

use std::collections::HashSet;
use std::sync::Arc;

use crate::filters::in_background;
use crate::records::{Code, Events, Failure};
use crate::settings::Settings;

/// Asks the user about a tool and its arguments, and blocks until they answer.
pub type Approver = Arc<dyn Fn(&str, &str) -> Consent + Send + Sync>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Consent {
    No,
    Once,
    /// Until wave exits.
    Always,
}

#[derive(Default)]
pub struct Permissions {
    allow: Vec<String>,
    deny: Vec<String>,
    approver: Option<Approver>,
    /// Held while asking, so that parallel calls ask one at a time.
    approved: tokio::sync::Mutex<HashSet<String>>,
    events: Option<Events>,
}

impl Permissions {
    pub fn new(
        settings: &Settings,
        allowed: &[String],
        approver: Option<Approver>,
        events: &Events,
    ) -> Result<Self, Failure> {
        let allow = [allowed, &settings.allowed_tools()?].concat();
        let (deny, events) = (settings.denied_tools(), Some(events.clone()));
        Ok(Self { allow, deny, approver, events, ..Self::default() })
    }

    /// `full_name` is the name before it was cut to a length that providers take.
    pub async fn check(&self, tool: &str, full_name: &str, arguments: &str) -> Result<(), Failure> {
        let refuse = |why: &str, hint: &str| {
            Failure::new(Code::RequestFailed, format!("{tool} {why}"), hint)
        };
        let is_among = |patterns: &[String]| {
            patterns.iter().any(|pattern| matches(pattern, tool) || matches(pattern, full_name))
        };
        if is_among(&self.deny) {
            return Err(refuse("is refused by permissions.deny", ""));
        }
        if is_among(&self.allow) {
            return Ok(());
        }
        let Some(approver) = self.approver.clone() else {
            let hint = format!(
                "Pass --allow-tool {tool}, or add it to permissions.allow in the settings."
            );
            let failure = refuse("needs permission, and there is no terminal to ask on", &hint);
            self.events.iter().for_each(|events| events.warn(failure.for_model()));
            return Err(failure);
        };
        let mut approved = self.approved.lock().await;
        if approved.contains(tool) {
            return Ok(());
        }
        let (name, arguments) = (tool.to_owned(), arguments.to_owned());
        match in_background(move || approver(&name, &arguments)).await {
            Consent::No => return Err(refuse("was declined by the user", "Do not try it again.")),
            Consent::Once => {}
            Consent::Always => drop(approved.insert(tool.into())),
        }
        Ok(())
    }
}

/// A pattern is a tool's name, `mcp__SERVER` for all of a server's, or a start and `*`.
/// Either may be spelled as the server does, or as the model is told.
pub fn matches(pattern: &str, tool: &str) -> bool {
    let plain = |name: &str| safe_name(name.trim()).to_ascii_lowercase();
    let (start, tool) = (pattern.trim().strip_suffix('*'), plain(tool));
    let pattern = plain(start.unwrap_or(pattern));
    let is_server = pattern.strip_prefix("mcp__").is_some_and(|rest| !rest.contains("__"));
    match start {
        Some(_) => tool.starts_with(&pattern),
        None => tool == pattern || is_server && tool.starts_with(&format!("{pattern}__")),
    }
}

/// Providers take only these characters in a tool's name.
pub fn safe_name(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}
