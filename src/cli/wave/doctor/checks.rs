//! What `wave doctor` looks at.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::future::join_all;
use serde_json::json;

use super::line::{Check, Health, Topic};
use crate::cli::model_args::ModelArgs;
use crate::filters::{Filter, Invocation};
use crate::paste::clipboard_backends;
use crate::provider::transport::proxy_for;
use crate::provider::{Provider, VisionProbe};
use crate::records::Failure;
use crate::settings::{Endpoint, Model, Settings, folders};
use crate::stderr::warnings_only;
use crate::subagents::{Hidden, Roster, VISION};
use crate::transcode;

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
            vec![Check::of(Topic::Settings, "main model", self.main.clone().map(|model| model.id))];
        for (value, source) in self.settings.in_force() {
            let check = Check::new(Topic::Settings, value.name, Health::Note, value.shown);
            checks.push(check.source(source));
        }
        for (key, source) in self.settings.unknown_keys() {
            let health = if key.meant.is_some() { Health::Problem } else { Health::Note };
            let check = Check::new(Topic::Settings, key.name, health, "wave does not read this");
            let hint = key.meant.map(|meant| format!("Did you mean {meant}?"));
            checks.push(Check { hint, ..check.source(source) });
        }
        let servers = self
            .settings
            .mcp_servers()
            .map(|servers| servers.into_keys().collect::<Vec<_>>().join(", "));
        if servers.as_ref().map_or(true, |names| !names.is_empty()) {
            checks.push(Check::of(Topic::Settings, "MCP servers", servers));
        }
        checks
    }

    pub fn machine(&self) -> Vec<Check> {
        let mut checks = Vec::from(Filter::ALL.map(|filter| {
            let ran = Invocation::new(filter).args(["--version"]).run(&[]);
            Check::of(
                Topic::Machine,
                filter.name(),
                ran.map(|_| filter.program().display().to_string()),
            )
        }));
        checks.push(match clipboard_backends().join(", then ") {
            none if none.is_empty() => {
                Check::new(Topic::Machine, "clipboard", Health::Note, "none here").hint(
                    "From a machine that has one: wave-paste --inline | ssh HOST 'wave \"PROMPT\"'",
                )
            }
            backends => Check::new(Topic::Machine, "clipboard", Health::Ok, backends),
        });
        checks.extend(transcode::installed().into_iter().map(|support| {
            let name = format!("--convert {}", support.format.name());
            match support.program {
                Ok(program) => Check::new(Topic::Machine, name, Health::Ok, program),
                Err(package) => {
                    Check::new(Topic::Machine, name, Health::Note, format!("needs {package}"))
                }
            }
        }));
        checks.push(if cfg!(jpeg_simd) {
            Check::new(Topic::Machine, "JPEG", Health::Ok, "mozjpeg, with SIMD")
        } else {
            Check::new(Topic::Machine, "JPEG", Health::Note, "mozjpeg, without SIMD")
                .hint("Photos are fitted faster if nasm is installed before wave is built.")
        });
        checks.push(Check::of(
            Topic::Machine,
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
                Topic::Agents,
                VISION,
                Health::Ok,
                format!("available, on {}", agent.model.clone().unwrap_or_default()),
            );
        }
        let gated = roster.all().iter().find(|agent| agent.status == Some(Hidden::Gated));
        let reason = gated.and_then(|agent| agent.reason.as_deref()).unwrap_or_default();
        let health = if main.sees() { Health::Note } else { Health::Problem };
        Check::new(Topic::Agents, VISION, health, format!("not available: {reason}"))
    }

    /// What the settings add up to for each model.
    pub fn models(&self) -> Vec<Check> {
        let check = |model: &Model| {
            let sight = match model.vision {
                Some(true) => "sees",
                Some(false) => "text-only",
                None => "taken to see",
            };
            let endpoint = model.endpoint().ok();
            let key = endpoint.map_or(String::new(), |endpoint| match endpoint.key {
                Some(_) => format!(", key from {}", endpoint.key_setting),
                None => ", no key".into(),
            });
            let value = format!("{} dialect, {sight}{key}", model.dialect);
            let withheld = endpoint.and_then(|endpoint| endpoint.withheld_key.as_ref());
            let hint = (self.settings.entry_like(&model.id))
                .map(|id| format!("It has no entry. Was the entry for {id} meant for it?"))
                .or(withheld
                    .map(|key| format!("{key} was set for another URL, so it is not sent.")));
            Check { hint, ..Check::new(Topic::Models, &model.id, Health::Note, value) }
        };
        self.named_models().iter().map(check).collect()
    }

    /// The main model, then the others in the settings.
    fn named_models(&self) -> Vec<Model> {
        let is_other = |id: &&str| self.main.iter().all(|main| main.id != *id);
        let others = self.settings.model_ids().into_iter().filter(is_other);
        self.main.iter().cloned().chain(others.map(|id| self.settings.model(id))).collect()
    }

    pub async fn servers(&self, probe: bool) -> Vec<Check> {
        let models = self.named_models();
        // Models that share a server, a dialect and a key share one request.
        let access = |model: &Model| {
            model.endpoint().map(|at| (at.shown(), model.dialect, at.key_setting.clone())).ok()
        };
        let asked: HashMap<_, _> =
            models.iter().rev().map(|model| (access(model), model)).collect();
        let pings = join_all(asked.values().map(|model| self.provider.ping(model))).await;
        let pings: HashMap<_, _> = asked.into_keys().zip(pings).collect();

        let (mut servers, mut probes) = (Vec::new(), Vec::new());
        for model in &models {
            let answers =
                model.endpoint().and_then(|at| pings[&access(model)].clone().map(|()| at));
            // One at a time: a local server may hold only one model in memory.
            if probe && answers.is_ok() {
                probes.push(self.probe(model).await);
            }
            servers.push(Check::of(Topic::Servers, &model.id, answers.map(route)));
        }
        servers.into_iter().chain(probes).collect()
    }

    async fn probe(&self, model: &Model) -> Check {
        let (sees, finding) = match self.provider.probe(model).await {
            Ok(found) => (found == VisionProbe::Sees, found.finding()),
            Err(failure) => return Check::of(Topic::Probe, &model.id, Err::<&str, _>(failure)),
        };
        let health = if sees == model.sees() { Health::Ok } else { Health::Problem };
        let check = Check::new(Topic::Probe, &model.id, health, finding);
        if model.vision == Some(sees) {
            return check;
        }
        let lines = json!({"models": {&model.id: {"capabilities": {"vision": sees}}}});
        check.hint(format!("Add to ~/.wave/settings.json: {lines}"))
    }
}

/// A failure names the proxy by itself.
fn route(endpoint: &Endpoint) -> String {
    let proxy = proxy_for(&endpoint.url("")).map(|proxy| format!(", through the proxy {proxy}"));
    format!("{} answers{}", endpoint.shown(), proxy.unwrap_or_default())
}
