//! `/report`, `/reasoning` and `/usage`: what went on behind an answer.

use std::collections::BTreeMap;

use crate::agent::AGENT_TOOL;
use crate::chat::Chat;
use crate::records::{Message, Part, Role, Text, Usage};

impl Chat<'_> {
    pub(super) fn show_reports(&self) {
        let history: Vec<_> = self.session.conversation.history().collect();
        let turns = history.chunk_by(|_, next| next.role != Role::User);
        match turns.rev().map(reports).find(|reports| !reports.is_empty()) {
            Some(reports) => self.screen.print_markdown(&reports.join("\n\n---\n\n")),
            None => self.screen.say(("No subagent has reported yet.", "还没有子代理的报告。")),
        }
    }

    pub(super) fn toggle_reasoning(&self) {
        self.screen.show_reasoning(!self.screen.shows_reasoning());
        self.screen.say(match self.screen.shows_reasoning() {
            true => ("Reasoning is now shown, dimmed.", "思考过程将以暗色显示。"),
            false => ("Reasoning is now hidden.", "思考过程已隐藏。"),
        });
    }

    pub(super) fn show_usage(&self) {
        let turns: Vec<_> = self.session.conversation.usage().collect();
        let Some(&(_, last)) = turns.last() else {
            return self
                .screen
                .say(("No server has reported any tokens yet.", "服务器还没有报告过用量。"));
        };
        let (mut total, mut by_model) = (Usage::default(), BTreeMap::<_, Usage>::new());
        for (model, usage) in turns {
            total += usage;
            *by_model.entry(model).or_default() += usage;
        }
        self.screen.say(usage_line(("Last turn", "上一轮"), last));
        self.screen.say(usage_line(("Conversation", "整个对话"), total));
        for (model, usage) in by_model.iter().filter(|_| by_model.len() > 1) {
            self.screen.say(usage_line(format!("  {model}"), *usage));
        }
    }
}

/// What subagents told the main model in one turn.
fn reports(turn: &[&Message]) -> Vec<String> {
    let (mut reports, mut calls) = (Vec::new(), Vec::new());
    for message in turn {
        match (&message.role, message.result()) {
            (_, Some(result)) if calls.contains(&&result.call_id) => reports.push(message.text()),
            // --auto-describe puts its report after the question's images.
            (Role::User, _) => {
                let added = message.parts.iter().skip_while(|part| part.as_text().is_some());
                reports.extend(added.filter_map(Part::as_text).map(String::from));
            }
            (Role::Assistant, _) => {
                let to_agents = message.tool_calls().filter(|call| call.name == AGENT_TOOL);
                calls = to_agents.map(|call| &call.id).collect();
            }
            _ => {}
        }
    }
    reports
}

fn usage_line(name: impl Into<Text>, usage: Usage) -> (String, String) {
    let Usage { prompt_tokens: read, completion_tokens: written, total_tokens, cached_tokens } =
        usage;
    let (cached, cached_in_chinese) = match cached_tokens {
        0 => Default::default(),
        count => (format!(" ({count} cached)"), format!("（缓存 {count}）")),
    };
    let name = name.into().localized().to_owned();
    (
        format!("{name}: {total_tokens} tokens, {read} in{cached} and {written} out"),
        format!("{name}：{total_tokens} token，输入 {read}{cached_in_chinese}，输出 {written}"),
    )
}
