//! `/model` and `/agents`.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::agent::Runtime;
use crate::chat::Chat;
use crate::provider::Catalogue;
use crate::records::{Failure, Text};
use crate::settings::Model;

const MAX_AGENT_COLUMNS: usize = 200;
/// After this, Tab makes do with the models in the settings.
const LIST_PATIENCE: Duration = Duration::from_secs(5);

/// Its id, and whether it is text-only.
pub fn model_name(model: &Model) -> String {
    let note = if model.sees() { ("", "") } else { (" (text-only)", "（纯文本）") };
    format!("{}{}", model.id, Text::from(note).localized())
}

impl Chat<'_> {
    pub(super) fn list_models(&self) {
        let (settings, current) = (&self.session.runtime.settings, &self.session.model);
        self.screen.say(format!("* {}", model_name(current)));
        for id in settings.model_ids().into_iter().filter(|id| *id != current.id) {
            self.screen.say(format!("  {}", model_name(&self.model(id))));
        }
        self.screen.aside((
            "Tab after /model lists the servers' models too.",
            "在 /model 后按 Tab，还会列出服务器上的模型。",
        ));
    }

    pub(in crate::chat) async fn complete_model(&mut self) {
        let Runtime { provider, settings, .. } = &self.session.runtime;
        // No key is read meanwhile, since what is typed after Tab must follow the completion.
        self.screen.wait(("asking the servers for their models", "正在向服务器查询模型"));
        let fetch = tokio::time::timeout(LIST_PATIENCE, Catalogue::fetch(provider, settings));
        let catalogue = fetch.await.unwrap_or_default();
        self.screen.end_line();
        catalogue.failures.iter().for_each(|failure| self.screen.aside(failure.to_string()));
        let named = settings.model_ids().into_iter().map(String::from);
        let ids: BTreeSet<_> = named.chain(catalogue.usable_ids()).collect();
        self.prompt.complete_model(ids.into_iter().collect());
    }

    pub(super) async fn switch_model(&mut self, id: &str) -> Result<(), Failure> {
        let model = self.model(id);
        model.endpoint()?;
        let participant = self.session.participant(&model).await?;
        let (sight, sight_in_chinese) =
            match (participant.model.sees(), participant.has_vision_agent()) {
                (true, _) => ("images go to it directly", "图片会直接发给它"),
                (false, true) => (
                    "it is text-only, and the vision subagent looks for it",
                    "它是纯文本模型，由 vision 子代理替它看图",
                ),
                (false, false) => (
                    "it is text-only, and WAVE_VISION_MODEL is not set",
                    "它是纯文本模型，而 WAVE_VISION_MODEL 尚未设置",
                ),
            };
        self.screen.say((
            format!("The model is now {id}: {sight}."),
            format!("已切换到 {id}：{sight_in_chinese}。"),
        ));
        self.session.model = participant.model;
        self.session.conversation.choose_model(id);
        self.save_change();
        Ok(())
    }

    fn model(&self, id: &str) -> Model {
        let mut model = self.session.runtime.settings.model(id);
        if self.found_text_only.iter().any(|found| found == id) {
            model.vision = Some(false);
        }
        model
    }

    pub(super) async fn list_agents(&self) -> Result<(), Failure> {
        let agents = self.session.runtime.agents(&self.session.model).await?;
        if agents.is_empty() {
            self.screen.say((
                "No subagents are available. `wave agents list --all` says why.",
                "没有可用的子代理。`wave agents list --all` 会说明原因。",
            ));
        }
        for agent in agents {
            let model = agent.model.unwrap_or_default();
            let line = format!("{} ({model}): {}", agent.name, agent.description);
            self.screen.say(&*console::truncate_str(&line, MAX_AGENT_COLUMNS, "…"));
        }
        Ok(())
    }
}
