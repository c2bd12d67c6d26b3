//! `wave-agents`

use std::io::{self, IsTerminal, Write};

use super::model_args::ModelArgs;
use super::output::{Outcome, Output};
use super::table::table;
use super::{Command, Status};
use crate::records::text;
use crate::settings::{Model, Settings};
use crate::stderr::notice;
use crate::subagents::{Agent, Hidden, Roster, Surroundings};

const MAX_WARNINGS: usize = 10;

const AFTER_HELP: &str = "\
Agents are Markdown files in ~/.claude/agents, ~/.wave/agents, .claude/agents and
.wave/agents; later wins. The built-in `vision` exists when WAVE_VISION_MODEL is
set and the main model is declared text-only.

Examples:
  wave-agents list --all
  wave-agents show vision --text-only | jq -r .prompt

Exit status:
  0  listed or found; a broken file only warns
  1  no such agent
  2  could not run";

/// List the subagents that the main model can call
#[derive(clap::Parser)]
#[command(name = "wave-agents", version, after_help = AFTER_HELP)]
#[command(mut_args = |arg| arg.global(true))]
#[command(mut_subcommands = |action| action.after_help(AFTER_HELP))]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,

    #[command(flatten)]
    model: ModelArgs,

    /// How wave runs it: stdin holds the settings that wave has resolved, and no file is read
    #[arg(long, hide = true)]
    resolved: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the agents: a table on a terminal, else records (the default)
    List {
        /// Add the gated, shadowed and broken ones, each with its reason
        #[arg(long)]
        all: bool,
    },
    /// Show one agent with its prompt
    Show { name: String },
}

impl Args {
    fn surroundings(&self) -> anyhow::Result<Surroundings> {
        if self.resolved {
            return Ok(serde_json::from_reader(io::stdin().lock())?);
        }
        let settings = Settings::load()?;
        // Agents can be listed before any model is set.
        let unnamed =
            || Model { vision: self.model.text_only.then_some(false), ..Model::default() };
        let main = self.model.resolve(&settings).unwrap_or_else(|_| unnamed());
        Ok(Surroundings::new(&settings, &main))
    }
}

impl Command for Args {
    fn run(self) -> anyhow::Result<Status> {
        let roster = Roster::within(&self.surroundings()?);
        let mut broken = roster.all().iter().filter(|agent| agent.status == Some(Hidden::Broken));
        for agent in broken.by_ref().take(MAX_WARNINGS) {
            let path = agent.path.clone().unwrap_or_default();
            let reason = agent.reason.as_deref().unwrap_or_default();
            notice(text::one_line(&format!("skipped {}: {reason}", path.display())));
        }
        if let rest @ 1.. = broken.count() {
            notice(format_args!("skipped {rest} more; `wave-agents list --all` names them"));
        }

        let mut output = Output::new();
        match self.action.unwrap_or(Action::List { all: false }) {
            Action::Show { name } => match roster.find(&name) {
                Ok(agent) => output.write(agent)?,
                Err(failure) => output.emit(Outcome::Failed(failure))?,
            },
            Action::List { all } => {
                let agents = roster.all().iter().filter(|agent| all || agent.status.is_none());
                if io::stdout().is_terminal() {
                    io::stdout().write_all(agent_table(agents).as_bytes())?;
                } else {
                    for agent in agents {
                        output.write(&Agent { prompt: None, ..agent.clone() })?;
                    }
                }
            }
        }
        Ok(output.status())
    }
}

fn agent_table<'a>(agents: impl Iterator<Item = &'a Agent>) -> String {
    let mut agents = agents.peekable();
    if agents.peek().is_none() {
        return "No subagents are available. `wave-agents list --all` says why.\n".into();
    }
    let rows = agents.map(|agent| {
        let about = match &agent.reason {
            Some(reason) => format!("unavailable: {reason}"),
            None => agent.description.clone(),
        };
        let scope = format!("{:?}", agent.scope).to_lowercase();
        [agent.name.clone(), scope, agent.model.clone().unwrap_or("-".into()), about]
    });
    table(["NAME", "SCOPE", "MODEL", "DESCRIPTION"], rows)
}
