//! `/report`, `/reasoning` and `/usage`: what went on behind an answer.

use std::collections::BTreeMap;

use console::style;

use crate::chat::Chat;
use crate::records::{Text, Usage, text};

impl Chat<'_> {
    pub(super) fn show_reports(&self) {
        let reports = self.screen.reports();
        if reports.is_empty() {
            self.screen.say(("No subagent has reported yet.", "还没有子代理的报告。"));
        }
        for (agent, report) in reports {
            self.screen
                .print(&format!("{}\n", style(format!("← {}", text::one_line(&agent))).dim()));
            self.screen.print_markdown(&report);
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
