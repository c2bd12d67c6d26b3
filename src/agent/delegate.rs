//! The `Agent` tool: a task for a subagent, with the images that it names already attached.

use std::time::Instant;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Participant, Runtime};
use crate::filters::{Filter, Invocation, in_background};
use crate::provider::{Blame, ToolSpec, Unanswered};
use crate::records::{Event, Failure, Image, Message, Role};
use crate::settings::{Model, Var};
use crate::store::Conversation;
use crate::subagents::{Agent, Menu, Surroundings, VISION};
use crate::tools::task_images::attach;
use crate::tools::{Output, ReadScope, parse_arguments, schema_of};

pub const NAME: &str = "Agent";

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// The task in a few words
    #[schemars(with = "String")]
    description: Option<String>,
    /// The whole task, with the paths it needs
    #[schemars(with = "String")]
    prompt: Option<String>,
    subagent_type: String,
}

/// Why a tool gave no result.
pub struct ToolFailure {
    pub failure: Failure,
    /// The images of a subagent whose server refused its request.
    pub refused: Vec<Image>,
}

impl From<Failure> for ToolFailure {
    fn from(failure: Failure) -> Self {
        Self { failure, refused: Vec::new() }
    }
}

/// None when there is no agent to call.
pub fn spec(agents: &[Agent]) -> Option<ToolSpec> {
    let (menu, mut parameters) = (Menu::of(agents), schema_of::<Arguments>());
    if let Some(names) = menu.names {
        parameters["properties"]["subagent_type"]["enum"] = json!(names);
    }
    let about = "Hands a task to a subagent and returns its answer. Subagents:";
    let description = format!("{about}\n{}", menu.text);
    (!agents.is_empty()).then(|| ToolSpec { name: NAME.into(), description, parameters })
}

impl Runtime {
    pub async fn agents(&self, main: &Model) -> Result<Vec<Agent>, Failure> {
        self.run_wave_agents(main, &["list"]).await
    }

    /// The model that an agent runs on. `--text-only` holds for those that inherit the main one.
    pub fn model_of(&self, agent: &Agent, main: &Model) -> Model {
        let is_vision_model =
            |id| agent.is_named(VISION) && self.settings.get(Var::VisionModel) == Some(id);
        match agent.model.as_deref() {
            Some(id) if id != main.id || is_vision_model(id) => self.settings.model(id),
            _ => main.clone(),
        }
    }

    pub(super) async fn call_agent(
        &self,
        arguments: &str,
        main: &Participant,
        scope: &ReadScope,
    ) -> Result<Output, ToolFailure> {
        let Arguments { description, prompt, subagent_type } = parse_arguments(arguments)?;
        let task = prompt.filter(|it| !it.trim().is_empty()).or(description).unwrap_or_default();
        self.delegate(&subagent_type, &main.model, task, None, scope).await.map(Output::from)
    }

    /// Runs an agent on `task`, with the given images or else those that the task names.
    pub async fn delegate(
        &self,
        name: &str,
        main: &Model,
        task: String,
        images: Option<Vec<Image>>,
        scope: &ReadScope,
    ) -> Result<String, ToolFailure> {
        let found = self.run_wave_agents(main, &["show", "--", name]).await?.pop();
        let agent = found.ok_or_else(|| Filter::Agents.unusable("it gave no result"))?;
        let model = self.model_of(&agent, main);
        let attached = match images {
            Some(images) => Output { images, ..Output::default() },
            None if !model.sees() => Output::default(),
            None => {
                let (task, scope, ingest) = (task.clone(), scope.clone(), self.ingest.clone());
                let is_vision = agent.is_named(VISION);
                in_background(move || attach(&task, &scope, &ingest, is_vision)).await?
            }
        };
        let (name, id, images) = (agent.name.clone(), model.id.clone(), attached.images.len());
        self.events.emit(Event::AgentStart { agent: name.clone(), model: id.clone(), images });

        let mut conversation = Conversation::in_memory();
        let text = format!("{task}\n{}", attached.text);
        conversation
            .push(Message::new(Role::User, text.trim()).with_images(attached.images), Vec::new());
        let participant = self.subagent(agent, model, scope);
        let started = Instant::now();
        let answer = self.take_turn(&participant, &mut conversation, None).await;
        let (seconds, usage) =
            (started.elapsed().as_secs_f64(), answer.as_ref().map(|a| a.usage).unwrap_or_default());
        // The report is also shown, and --auto-describe passes it on without a tool call.
        let report = answer.map(|answer| self.settings.known_secrets().hide(answer.text.trim()));
        self.events.emit(Event::AgentEnd {
            agent: name,
            model: id,
            seconds,
            usage,
            ok: report.is_ok(),
            text: report.as_ref().ok().cloned(),
        });
        let report = report.map_err(|Unanswered { failure, blame }| {
            let sent = conversation.history().take(1).flat_map(Message::images).cloned();
            ToolFailure { failure, refused: sent.filter(|_| blame == Blame::Request).collect() }
        })?;
        Ok(format!("{}\n{report}", attached.text).trim().into())
    }

    fn subagent(&self, agent: Agent, model: Model, scope: &ReadScope) -> Participant {
        Participant {
            tools: self.tools(&model, Some(&agent.tools)),
            model,
            schema: None,
            system: agent.prompt.unwrap_or_default(),
            agents: Vec::new(),
            name: Some(agent.name),
            inherited: Some(scope.clone()),
        }
    }

    async fn run_wave_agents(&self, main: &Model, action: &[&str]) -> Result<Vec<Agent>, Failure> {
        let invocation = Invocation::new(Filter::Agents).flag("--resolved", true).args(action);
        let resolved = serde_json::to_vec(&Surroundings::new(&self.settings, main));
        let resolved = resolved.map_err(|error| Filter::Agents.unusable(error))?;
        let events = self.events.clone();
        let records = in_background(move || invocation.start().answer(&resolved, &events)).await?;
        let agents = serde_json::Deserializer::from_slice(&records).into_iter();
        agents.collect::<Result<_, _>>().map_err(|error| Filter::Agents.unusable(error))
    }
}
