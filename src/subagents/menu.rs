//! The subagents that a model is told of. This goes with every request, so its size is bounded.

use std::cmp::Reverse;

use super::{Agent, VISION};
use crate::records::text;

const MAX_LISTED: usize = 40;
/// Shared evenly among the listed, so that a few agents keep their whole descriptions.
const DESCRIPTION_BYTES: usize = 8000;

pub struct Menu<'a> {
    /// A line for each listed agent, and one about the others.
    pub text: String,
    /// Every name that may be called, unless there are too many to list.
    pub names: Option<Vec<&'a str>>,
}

impl<'a> Menu<'a> {
    /// `vision` comes first, then the project's agents, then the user's.
    pub fn of(agents: &'a [Agent]) -> Self {
        let mut listed: Vec<_> = agents.iter().collect();
        listed.sort_by_cached_key(|agent| (!agent.is_named(VISION), Reverse(agent.scope)));
        listed.truncate(MAX_LISTED);
        let share = DESCRIPTION_BYTES / listed.len().max(1);
        let line = |agent: &&Agent| {
            let about = &agent.description[..agent.description.floor_char_boundary(share)];
            let cut = if about.len() < agent.description.len() { "..." } else { "" };
            text::one_line(&format!("- {}: {about}{cut}", agent.name))
        };
        let mut text = listed.iter().map(line).collect::<Vec<_>>().join("\n");
        let others = agents.len() - listed.len();
        if others > 0 {
            text += &format!("\n{others} more are not listed. Call one if the user names it.");
        }
        let names = listed.iter().map(|agent| agent.name.as_str());
        Self { text, names: (others == 0).then(|| names.collect()) }
    }
}
