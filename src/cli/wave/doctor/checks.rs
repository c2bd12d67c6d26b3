//! What `wave doctor` looks at.

use std::fmt::Display;
use std::sync::Arc;

use futures_util::future::join_all;
use serde::Serialize;
use serde_json::json;

use crate::cli::model_args::ModelArgs;
use crate::filters::{Filter, Invocation};
use crate::paste::clipboard_backends;
use crate::provider::{Provider, VisionProbe};
use crate::records::Failure;
use crate::settings::{Model, Settings, folders};
use crate::stderr::warnings_only;
use crate::subagents::{Hidden, Roster, VISION};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Ok,
    Note,
    Problem,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "check")]
pub struct Check {
    pub topic: &'static str,
    pub name: String,
    pub status: Verdict,
    pub value: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

impl Check {
    fn new(topic: &'static str, name: impl Display, status: Verdict, value: impl Display) -> Self {
        Self {
            topic,
            name: name.to_string(),
            status,
            value: value.to_string(),
            source: None,
            hint: None,
        }
    }

    fn of(topic: &'static str, name: impl Display, result: Result<impl Display, Failure>) -> Self {
        match result {
            Ok(value) => Self::new(topic, name, Verdict::Ok, value),
            Err(failure) => {
                Self::new(topic, name, Verdict::Problem, &failure).hint(failure.hint.localized())
            }
        }
    }

    fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

pub struct Doctor {
    settings: Arc<Settings>,
    main: Result<Model, Failure>,
    provider: Provider,
}

impl Doctor {
    pub fn new(settings: Settings, model: &ModelArgs) -> Result<Self, Failure> {
        let (main, settings) = (model.resolve(&settings), Arc::new(settings));
        Ok(Self {
            provider: Provider::new(Arc::clone(&settings), warnings_only(), false)?,
            settings,
            main,
        })
    }

    pub fn settings(&self) -> Vec<Check> {
        let mut checks =
            vec![Check::of("settings", "main model", self.main.clone().map(|model| model.id))];
        for (name, value, source) in self.settings.in_force() {
            checks.push(Check {
                source: Some(source.to_string()),
                ..Check::new("settings", name, Verdict::Note, value)
            });
        }
        let servers = self
            .settings
            .mcp_servers()
            .map(|servers| servers.into_keys().collect::<Vec<_>>().join(", "));
        if servers.as_ref().map_or(true, |names| !names.is_empty()) {
            checks.push(Check::of("settings", "MCP servers", servers));
        }
        checks
    }

    pub fn machine(&self) -> Vec<Check> {
        let mut checks = Vec::from(Filter::ALL.map(|filter| {
            let ran = Invocation::new(filter).args(["--version"]).run(&[]);
            Check::of("machine", filter.name(), ran.map(|_| filter.program().display().to_string()))
        }));
        checks.push(match clipboard_backends().join(", then ") {
            none if none.is_empty() => {
                Check::new("machine", "clipboard", Verdict::Note, "none here")
                    .hint("From a machine that has one: wave-paste --inline | ssh HOST wave PROMPT")
            }
            backends => Check::new("machine", "clipboard", Verdict::Ok, backends),
        });
        checks.push(if cfg!(jpeg_simd) {
            Check::new("machine", "JPEG", Verdict::Ok, "mozjpeg, with SIMD")
        } else {
            Check::new("machine", "JPEG", Verdict::Note, "mozjpeg, without SIMD")
                .hint("Photos are fitted faster if nasm is installed before wave is built.")
        });
        checks.push(Check::of(
            "machine",
            "data",
            folders::data_dir().map(|path| path.display().to_string()),
        ));
        checks
    }

    pub fn vision(&self) -> Check {
        let main = self.main.clone().unwrap_or_default();
        let roster = Roster::load(&self.settings, &main);
        if let Ok(agent) = roster.find(VISION) {
            return Check::new(
                "agents",
                VISION,
                Verdict::Ok,
                format!("available, on {}", agent.model.clone().unwrap_or_default()),
            );
        }
        let gated = roster.all().iter().find(|agent| agent.status == Some(Hidden::Gated));
        let reason = gated.and_then(|agent| agent.reason.as_deref()).unwrap_or_default();
        let verdict = if main.sees() { Verdict::Note } else { Verdict::Problem };
        Check::new("agents", VISION, verdict, format!("not available: {reason}"))
    }

    pub async fn servers(&self, probe: bool) -> Vec<Check> {
        let mut models: Vec<_> = self.main.iter().cloned().collect();
        let others = self
            .settings
            .model_ids()
            .into_iter()
            .filter(|id| self.main.iter().all(|main| main.id != *id));
        models.extend(others.map(|id| self.settings.model(id)));
        let pings = join_all(models.iter().map(|model| self.provider.ping(model))).await;

        let (mut servers, mut probes) = (Vec::new(), Vec::new());
        for (model, ping) in models.iter().zip(pings) {
            let answers = ping.and_then(|()| self.settings.endpoint(&model.id));
            // One at a time: a local server may hold only one model in memory.
            if probe && answers.is_ok() {
                probes.push(self.probe(model).await);
            }
            servers.push(Check::of(
                "servers",
                &model.id,
                answers.map(|at| format!("{} answers", at.shown())),
            ));
        }
        servers.into_iter().chain(probes).collect()
    }

    async fn probe(&self, model: &Model) -> Check {
        let (sees, finding) = match self.provider.probe(model).await {
            Ok(VisionProbe::Sees) => (true, "sees images"),
            Ok(VisionProbe::Refuses) => (false, "does not see: its server refuses images"),
            Ok(VisionProbe::Ignores) => (false, "does not see: it named the wrong colour"),
            Err(failure) => return Check::of("probe", &model.id, Err::<&str, _>(failure)),
        };
        let verdict = if sees == model.sees() { Verdict::Ok } else { Verdict::Problem };
        let check = Check::new("probe", &model.id, verdict, finding);
        if model.vision == Some(sees) {
            return check;
        }
        let lines = json!({"models": {&model.id: {"capabilities": {"vision": sees}}}});
        check.hint(format!("Add to ~/.wave/settings.json: {lines}"))
    }
}
