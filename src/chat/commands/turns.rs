//! Commands about the turns so far.

use console::style;

use crate::chat::Chat;
use crate::records::text;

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

    /// Writes a change that was made between turns.
    pub(super) fn save_change(&mut self) {
        self.session.runtime.save(&mut self.session.conversation);
        self.session.conversation.unlock();
    }
}
