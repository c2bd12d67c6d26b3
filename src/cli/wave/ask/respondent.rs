//! Who answers: the model, with its options, its system prompt and its tools.

use serde_json::{Map, Value};

use crate::cli::model_args::ModelArgs;
use crate::records::{Extra, Failure};
use crate::settings::{Model, Settings};
use crate::store::{Conversation, Instructions};
use crate::subagents::{Agent, Roster};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,

    /// The system prompt, which the conversation keeps
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    system: Option<String>,

    /// Ask this agent itself: its prompt, its tools and, unless -m is given, its model
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,

    /// Set a field of the request, such as temperature=0 or thinking.type=disabled (repeatable)
    #[arg(long = "option", value_name = "KEY=VALUE", value_parser = RequestOption::parse)]
    options: Vec<RequestOption>,
}

impl Args {
    /// The model that the user has chosen, now or earlier in the conversation.
    pub fn chosen_model<'a>(&'a self, conversation: &'a Conversation) -> Option<&'a str> {
        self.model_flag().or(conversation.chosen_model())
    }

    /// Also notes a choice of model in the conversation, so that `wave -c` keeps it.
    pub fn resolve(
        &self,
        settings: &Settings,
        conversation: &mut Conversation,
    ) -> Result<(Model, Instructions), Failure> {
        let usual = settings.main_model(self.chosen_model(conversation), self.model.text_only);
        let agent =
            self.agent.as_ref().map(|name| find_agent(name, settings, &usual)).transpose()?;
        let is_usual = |id: &&str| usual.as_ref().is_ok_and(|usual| usual.id == *id);
        let agents_own =
            agent.as_ref().and_then(|agent| agent.model.as_deref()).filter(|id| !is_usual(id));
        let chosen = self.model_flag().or(agents_own);
        let mut model = match chosen {
            Some(id) => {
                conversation.choose_model(id);
                // --text-only speaks of the main model, not of an agent's own.
                settings
                    .main_model(Some(id), self.model.text_only && self.model_flag().is_some())?
            }
            None => usual?,
        };
        self.options.iter().for_each(|option| option.set_in(&mut model.options));

        let (prompt, tools) =
            agent.map(|agent| (agent.prompt.unwrap_or_default(), agent.tools)).unzip();
        let parts: Vec<_> = prompt.iter().chain(&self.system).map(|text| text.trim()).collect();
        let system = (!parts.is_empty()).then(|| parts.join("\n\n").trim().to_owned());
        Ok((model, Instructions { system, tools }))
    }

    fn model_flag(&self) -> Option<&str> {
        self.model.model.as_deref().map(str::trim).filter(|id| !id.is_empty())
    }
}

/// The gate hides `vision` from a model that sees, but the user may always ask it.
fn find_agent(
    name: &str,
    settings: &Settings,
    usual: &Result<Model, Failure>,
) -> Result<Agent, Failure> {
    let main = Model { vision: Some(false), ..usual.clone().unwrap_or_default() };
    let roster = Roster::load(settings, &main);
    roster.find(name).cloned().map_err(|failure| {
        let hidden = roster.all().iter().find(|agent| agent.is_named(name));
        match hidden.and_then(|agent| agent.reason.as_ref()) {
            Some(reason) => Failure::fatal(
                format!("the agent `{name}` cannot be used: {reason}"),
                "`wave agents list --all` shows every agent.",
            ),
            None => failure,
        }
    })
}

#[derive(Clone)]
struct RequestOption {
    /// The keys that lead to the field, and then its own.
    path: Vec<String>,
    value: Value,
}

impl RequestOption {
    /// The value is JSON if it can be read as that, and otherwise a string.
    fn parse(text: &str) -> Result<Self, &'static str> {
        const MAX_DEPTH: usize = 16;
        let (key, value) =
            text.split_once('=').ok_or("expected KEY=VALUE, such as temperature=0")?;
        let path: Vec<_> = key.split('.').map(|key| key.trim().to_owned()).collect();
        if path.len() > MAX_DEPTH || path.iter().any(String::is_empty) {
            return Err("expected a key such as temperature or thinking.type");
        }
        let value = match serde_json::from_str(value) {
            Ok(json) => json,
            Err(_) if value.trim_start().starts_with(['{', '[']) => {
                return Err("the value is not valid JSON");
            }
            Err(_) => value.into(),
        };
        Ok(Self { path, value })
    }

    fn set_in(&self, options: &mut Extra) {
        let Some((first, rest)) = self.path.split_first() else { return };
        let field =
            rest.iter().fold(options.entry(first.clone()).or_insert(Value::Null), |parent, key| {
                if !parent.is_object() {
                    *parent = Map::new().into();
                }
                &mut parent[key]
            });
        *field = self.value.clone();
    }
}
