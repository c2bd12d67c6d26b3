//! How each event of a turn is shown.

use console::{Style, truncate_str};

use super::{Screen, Stream};
use crate::agent::AGENT_TOOL;
use crate::chat::markdown::Markdown;
use crate::chat::wrap;
use crate::records::{Event, Text, text};
use crate::stderr::{count_of, notice_line};
use crate::sync::lock;
use crate::tools::describe_read;

/// How many rows of a subagent's report are shown unasked.
const BRIEF_ROWS: usize = 3;
const DEFAULT_COLUMNS: usize = 100;
const MAX_ERROR_COLUMNS: usize = 600;

impl Screen {
    pub fn show(&self, event: Event) {
        match event {
            Event::Text { text } => self.animate(|it| it.extend_passage(Stream::Stdout, &text)),
            Event::Reasoning { text } => self.show_reasoning_text(&text),
            Event::Request { model, agent } => {
                let who = agent.map_or(model.clone(), |agent| format!("{agent} ({model})"));
                self.wait((format!("{who} is at work"), format!("{who} 正在处理")));
            }
            Event::AgentStart { agent, model, images } => {
                let start = format!("→ {agent} ({model})");
                self.aside(match images {
                    0 => Text::from(start),
                    _ => (
                        format!("{start} with {}", count_of(images, "image")),
                        format!("{start}，{images} 张图片"),
                    )
                        .into(),
                });
            }
            Event::AgentEnd { agent, model, seconds, usage, ok, text } => {
                let outcome =
                    if ok { format!("{} tokens", usage.total_tokens) } else { "failed".into() };
                self.aside(format!("← {agent} ({model}): {seconds:.1} s, {outcome}"));
                text.iter().for_each(|report| self.show_report(report));
            }
            Event::ToolCall { name, arguments, .. } if name != AGENT_TOOL => {
                let what = describe_read(&name, &arguments).unwrap_or_default();
                self.aside(format!("→ {name} {what}"));
            }
            Event::ToolResult { name, text, is_error: true, .. } => {
                self.aside(format!("← {name}: {}", truncate_str(&text, MAX_ERROR_COLUMNS, "…")));
            }
            Event::Pipeline { command } if self.verbose => self.aside(format!("+ {command}")),
            Event::Retry { .. } | Event::Warning { .. } => {
                if let Some(message) = self.warnings.first_time(&event) {
                    lock(&self.printer).print(Stream::Stderr, &notice_line(message));
                }
            }
            Event::Pipeline { .. } | Event::ToolCall { .. } | Event::ToolResult { .. } => {}
        }
    }

    /// Shows finished Markdown.
    pub(in crate::chat) fn print_markdown(&self, source: &str) {
        let mut markdown = Markdown::new(Style::new());
        markdown.push(source);
        self.print(&(markdown.finish(self.columns()).join("\n") + "\n"));
    }

    fn show_reasoning_text(&self, reasoning: &str) {
        let thinking = Text::from(("thinking", "正在思考"));
        self.animate(|printer| match self.shows_reasoning() {
            true => printer.extend_passage(Stream::Stderr, reasoning),
            false => printer.rename_wait(thinking.localized()),
        });
    }

    /// The main model believes the report, so the user gets the chance to catch a misreading.
    fn show_report(&self, report: &str) {
        let (limit, shown) = match self.verbose {
            true => (usize::MAX, text::printable(report.trim()).replace('\t', " ")),
            false => (BRIEF_ROWS, report.split_whitespace().collect::<Vec<_>>().join(" ")),
        };
        let rows = wrap::rows(&shown, self.columns().saturating_sub(2));
        for row in rows.iter().take(limit) {
            self.aside(format!("  {}", &shown[row.clone()]));
        }
        if rows.len() > limit {
            let how = if self.inquiries.get().is_some() { "/report" } else { "--verbose" };
            self.aside((format!("  … {how} shows it all"), format!("  … {how} 显示全文")));
        }
    }

    fn columns(&self) -> usize {
        self.size().map_or(DEFAULT_COLUMNS, |(columns, _)| columns)
    }
}
