//! Telling an answer from the reasoning and the tool calls that some servers leave in its text.

const THINK_TAGS: [(&str, &str); 4] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
];
/// How models' own formats open a tool call.
const CALL_MARKERS: [&str; 13] = [
    "<｜DSML｜",
    "<｜｜DSML｜｜",
    "<|DSML|",
    "<｜tool▁call",
    "<|tool_call",
    "<|python_tag|>",
    "<tool_call>",
    "<tool_calls>",
    "<minimax:tool_call>",
    "<function_calls>",
    "<function=",
    "<invoke name=",
    "[TOOL_CALLS]",
];

#[derive(Default, PartialEq)]
enum Section {
    #[default]
    Start,
    /// With the tag that will close it.
    Thought(&'static str),
    Answer,
    Markup,
}

#[derive(Default)]
pub struct Splitter {
    pub answer: String,
    pub thought: String,
    /// Everything from the first call marker on.
    pub markup: String,
    /// Without tools, a marker inside an answer is only text that the model quotes.
    has_tools: bool,
    section: Section,
    /// The end of the text so far, while it may still become a tag.
    pending: String,
    /// Reasoning has shown itself, so a closing tag in the answer is only text.
    has_reasoned: bool,
    code: CodeSpan,
}

impl Splitter {
    pub fn new(has_tools: bool) -> Self {
        Self { has_tools, ..Self::default() }
    }

    /// Notes that the server sends reasoning apart from the text.
    pub fn saw_reasoning(&mut self) {
        self.has_reasoned = true;
    }

    /// Whether a closing tag may yet turn the answer so far into reasoning.
    pub fn is_in_doubt(&self) -> bool {
        !self.has_reasoned
    }

    pub fn push(&mut self, text: &str) {
        let pending = std::mem::take(&mut self.pending) + text;
        let mut rest = pending.as_str();
        while let Some(after) = self.take(rest).filter(|_| !rest.is_empty()) {
            rest = after;
        }
        self.pending = rest.into();
    }

    /// Takes what was held back as the text that it turned out to be.
    pub fn finish(&mut self) {
        let pending = std::mem::take(&mut self.pending);
        match self.section {
            Section::Start | Section::Answer => self.answer += &pending,
            Section::Thought(_) => self.thought += &pending,
            Section::Markup => self.markup += &pending,
        }
    }

    /// Takes the start of `text` and returns the rest, or nothing if only more text can tell.
    fn take<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        match self.section {
            Section::Start if text.starts_with(char::is_whitespace) => Some(text.trim_start()),
            Section::Start => {
                if let Some((open, close)) =
                    THINK_TAGS.into_iter().find(|(open, _)| text.starts_with(open))
                {
                    (self.section, self.has_reasoned) = (Section::Thought(close), true);
                    return Some(&text[open.len()..]);
                }
                let is_undecided = THINK_TAGS.iter().any(|(open, _)| open.starts_with(text));
                (!is_undecided).then(|| self.section = Section::Answer).map(|()| text)
            }
            Section::Thought(close) => {
                if let Some((thought, rest)) = text.split_once(close) {
                    (self.section, self.thought) =
                        (Section::Start, std::mem::take(&mut self.thought) + thought);
                    return Some(rest);
                }
                let (sure, rest) =
                    text.split_at(text.floor_char_boundary(text.len().saturating_sub(close.len())));
                self.thought += sure;
                (!sure.is_empty()).then_some(rest)
            }
            Section::Answer => self.take_answer(text),
            Section::Markup => {
                self.markup += text;
                Some("")
            }
        }
    }

    fn take_answer<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let first = text.chars().next()?;
        if self.code.step(first) == Place::Prose && matches!(first, '<' | '[') {
            let markers =
                if self.has_tools || self.answer.is_empty() { &CALL_MARKERS[..] } else { &[] };
            if markers.iter().any(|marker| text.starts_with(marker)) {
                self.section = Section::Markup;
                return Some(text);
            }
            for (open, close) in THINK_TAGS {
                // A template that opens the tag itself leaves the model only the closing one.
                if text.starts_with(close) && (!self.has_reasoned || self.answer.is_empty()) {
                    self.thought += &std::mem::take(&mut self.answer);
                    (self.section, self.has_reasoned) = (Section::Start, true);
                    return Some(&text[close.len()..]);
                }
                self.has_reasoned |= text.starts_with(open);
            }
            let tags = THINK_TAGS.iter().flat_map(|(open, close)| [open, close]);
            if markers.iter().chain(tags).any(|tag| tag.len() > text.len() && tag.starts_with(text))
            {
                return None;
            }
        }
        self.answer.push(first);
        Some(&text[first.len_utf8()..])
    }
}

#[derive(PartialEq)]
enum Place {
    Prose,
    Code,
}

/// Follows Markdown's backticks, between which a tag is only an example.
#[derive(Default)]
struct CodeSpan {
    /// The length of the run of backticks that opened the code, or 0 in prose.
    opened_by: usize,
    run: usize,
}

impl CodeSpan {
    fn step(&mut self, next: char) -> Place {
        if next == '`' {
            self.run += 1;
            return Place::Code;
        }
        match (std::mem::take(&mut self.run), self.opened_by) {
            (run, 0) => self.opened_by = run,
            (run, opened_by) if run == opened_by => self.opened_by = 0,
            _ => {}
        }
        // Only a fence runs over the end of a line.
        if next == '\n' && self.opened_by < 3 {
            self.opened_by = 0;
        }
        if self.opened_by == 0 { Place::Prose } else { Place::Code }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_result_is_the_same_wherever_the_stream_is_cut() {
        for (text, thought, answer, markup) in [
            ("\n<think>a<b</think>\n\n好", "a<b", "好", ""),
            ("so `x` then</think>\nyes", "so `x` then", "yes", ""),
            ("<think>never closed", "never closed", "", ""),
            (
                "Write `</think>` or\n```\n<tool_call>\n```\n<",
                "",
                "Write `</think>` or\n```\n<tool_call>\n```\n<",
                "",
            ),
            ("Between <think> and </think>.", "", "Between <think> and </think>.", ""),
            ("I will look.<｜DSML｜tool_calls>x", "", "I will look.", "<｜DSML｜tool_calls>x"),
        ] {
            for size in 1..=text.chars().count() {
                let mut splitter = Splitter::new(true);
                let characters: Vec<_> = text.chars().collect();
                characters.chunks(size).for_each(|chunk| splitter.push(&String::from_iter(chunk)));
                splitter.finish();
                assert_eq!(
                    [splitter.thought, splitter.answer, splitter.markup],
                    [thought, answer, markup]
                );
            }
        }
    }
}
