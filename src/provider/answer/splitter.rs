//! Telling an answer from the reasoning and the tool calls that some servers leave in its text.

use super::markup::{FORMS, Form, starts_line};

/// A template may open one of these itself, which leaves the model only the closing tag.
const THINK_TAGS: [(&str, &str); 11] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<seed:think>", "</seed:think>"),
    ("<mm:think>", "</mm:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|channel>thought", "<channel|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
];
/// Its closing tag alone means nothing, since other models end an answer with it.
const ANALYSIS_TAGS: (&str, &str) = ("<|channel|>analysis<|message|>", "<|end|>");
/// What stands between reasoning and the answer.
const LEAD_INS: [&str; 2] = ["<|start|>assistant", "<|channel|>final<|message|>"];
/// The bytes from a tag's start that show whether a sentence runs through it.
const LOOKAHEAD: usize = 64;
/// Each quotation costs a search of the reply. Past this many, the model is looping.
const MAX_QUOTATIONS: usize = 200;

#[derive(Default, PartialEq)]
enum Section {
    #[default]
    Start,
    /// With the tag that will close it.
    Thought(&'static str),
    Answer,
    /// From a tag that only the end of the reply can explain. The text waits in `markup`.
    Doubt,
    Markup,
}

#[derive(Default)]
pub struct Splitter {
    pub answer: String,
    pub thought: String,
    /// Everything from the first tool call on.
    pub markup: String,
    /// Without tools, a marker inside an answer is only text that the model quotes.
    has_tools: bool,
    section: Section,
    /// The end of the text so far, while it may still become a tag.
    pending: String,
    /// Reasoning has shown itself, so a closing tag in the answer is only text.
    has_reasoned: bool,
    code: CodeSpan,
    is_finished: bool,
    quotations: usize,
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
        self.is_finished = true;
        if self.section == Section::Doubt {
            self.pending.insert_str(0, &std::mem::take(&mut self.markup));
            self.section = Section::Answer;
        }
        self.push("");
        let pending = std::mem::take(&mut self.pending);
        match self.section {
            Section::Start | Section::Answer => self.answer += &pending,
            Section::Thought(_) => self.thought += &pending,
            Section::Doubt | Section::Markup => self.markup += &pending,
        }
    }

    /// Takes the start of `text` and returns the rest, or nothing if only more text can tell.
    fn take<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        match self.section {
            Section::Start if text.starts_with(char::is_whitespace) => Some(text.trim_start()),
            Section::Start => {
                if let Some(rest) = LEAD_INS.iter().find_map(|tag| text.strip_prefix(tag)) {
                    return Some(rest);
                }
                let tags = || THINK_TAGS.into_iter().chain([ANALYSIS_TAGS]);
                if let Some((open, close)) = tags().find(|(open, _)| text.starts_with(open)) {
                    (self.section, self.has_reasoned) = (Section::Thought(close), true);
                    return Some(&text[open.len()..]);
                }
                let is_undecided = tags()
                    .map(|(open, _)| open)
                    .chain(LEAD_INS)
                    .any(|tag| self.may_become(text, tag));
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
            Section::Doubt | Section::Markup => {
                self.markup += text;
                Some("")
            }
        }
    }

    fn take_answer<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let first = text.chars().next()?;
        let is_tag = matches!(first, '<' | '[' | '◁');
        // A marker that is a word or a fence counts only at the very start of a line.
        if is_tag || self.answer.is_empty() || self.answer.ends_with('\n') {
            match self.judge(text) {
                Verdict::Text => {}
                Verdict::NeedsMore => return None,
                Verdict::Starts(section) => {
                    self.section = section;
                    return Some(text);
                }
                Verdict::EndsThought(close) => {
                    self.thought += &std::mem::take(&mut self.answer);
                    (self.section, self.has_reasoned) = (Section::Start, true);
                    self.code = CodeSpan::default();
                    return text.strip_prefix(close);
                }
            }
        }
        self.code.step(first);
        self.answer.push(first);
        Some(&text[first.len_utf8()..])
    }

    /// What the start of `text` is, where the answer so far ends.
    fn judge(&mut self, text: &str) -> Verdict {
        let is_prose = self.code.ticks() == 0;
        let may_call = is_prose && (self.has_tools || self.answer.is_empty());
        if let Some(form) = Form::opening(text).filter(|_| may_call) {
            return self.judge_call(form, text);
        }
        for (open, close) in THINK_TAGS {
            if text.starts_with(close) && (!self.has_reasoned || self.answer.is_empty()) {
                return self.judge_closing(close, text);
            }
            self.has_reasoned |= is_prose && text.starts_with(open);
        }
        let markers = FORMS.iter().map(|form| form.0).filter(|_| may_call);
        let mut tags = THINK_TAGS.into_iter().flat_map(<[_; 2]>::from).chain(markers);
        if tags.any(|tag| self.may_become(text, tag)) { Verdict::NeedsMore } else { Verdict::Text }
    }

    fn judge_call(&mut self, form: Form, text: &str) -> Verdict {
        let Some(near) = self.near(text) else { return Verdict::NeedsMore };
        if !starts_line(&self.answer) && form.is_mentioned(near) {
            Verdict::Text
        } else if !self.is_finished {
            Verdict::Starts(Section::Doubt)
        } else if self.quotations >= MAX_QUOTATIONS || form.is_call(&self.answer, text) {
            Verdict::Starts(Section::Markup)
        } else {
            self.quotations += 1;
            Verdict::Text
        }
    }

    fn judge_closing(&mut self, close: &'static str, text: &str) -> Verdict {
        let after = |text| str::strip_prefix(text, close).unwrap_or_default();
        // The first word of the answer is enough, and it should not wait for more.
        let next = after(text).trim_start().chars().next();
        if next.is_none() && self.near(text).is_none() {
            return Verdict::NeedsMore;
        }
        if !ends_thought(&self.answer, after(text)) {
            Verdict::Text
        } else if self.code.ticks() == 0 {
            Verdict::EndsThought(close)
        } else if !self.is_finished {
            Verdict::Starts(Section::Doubt)
        } else if self.quotations >= MAX_QUOTATIONS || self.code.is_closed_in(text) {
            self.quotations += 1;
            Verdict::Text
        } else {
            Verdict::EndsThought(close)
        }
    }

    /// The start of `text`, once enough of it has come.
    fn near<'a>(&self, text: &'a str) -> Option<&'a str> {
        let is_enough = self.is_finished || text.len() >= LOOKAHEAD;
        text.get(..text.floor_char_boundary(LOOKAHEAD)).filter(|_| is_enough)
    }

    fn may_become(&self, text: &str, tag: &str) -> bool {
        !self.is_finished && tag.len() > text.len() && tag.starts_with(text)
    }
}

enum Verdict {
    Text,
    NeedsMore,
    Starts(Section),
    /// With this closing tag.
    EndsThought(&'static str),
}

/// Whether a closing tag between these two ends reasoning, and is not a word in a sentence.
fn ends_thought(before: &str, after: &str) -> bool {
    let next = after.trim_start_matches([' ', '\t', '\r']).chars().next();
    let is_glued = before.ends_with(|last: char| last.is_ascii_alphanumeric());
    let follows_sentence =
        starts_line(before) || before.trim_end().ends_with(['.', '!', '?', '。', '！', '？']);
    let ends_reply = after.trim_start().is_empty();
    match next {
        _ if ends_reply => is_glued || follows_sentence,
        None | Some('\n') => true,
        Some(next) if ".,;:)，。、）".contains(next) => false,
        Some(next) if next.is_lowercase() && after.starts_with(' ') => is_glued,
        Some(next) => {
            let is_quoted = |marks: [char; 2]| before.ends_with(marks[0]) && next == marks[1];
            let is_set_off = before.ends_with(|last: char| {
                last.is_whitespace() || last.is_alphabetic() || "(“‘「（：，".contains(last)
            });
            let has_quotes = [['"'; 2], ['\''; 2], ['`'; 2], ['*'; 2]].into_iter().any(is_quoted);
            is_glued || follows_sentence || !is_set_off && !has_quotes
        }
    }
}

/// Follows Markdown's backticks, between which a tag is only an example.
#[derive(Default)]
struct CodeSpan {
    /// The length of the run of backticks that opened the code, or 0 in prose.
    opened_by: usize,
    run: usize,
}

impl CodeSpan {
    /// How many backticks opened the code that the next character is in, or 0 in prose.
    fn ticks(&self) -> usize {
        match (self.run, self.opened_by) {
            (run, 0) => run,
            (run, opened_by) if run == opened_by => 0,
            (_, opened_by) => opened_by,
        }
    }

    /// Reasoning may leave a backtick or a fence open, and then it hides nothing.
    fn is_closed_in(&self, rest: &str) -> bool {
        let is_fence = self.ticks() >= 3;
        let scope = if is_fence { rest } else { rest.lines().next().unwrap_or_default() };
        let runs = scope.split(|it| it != '`').filter(|run| run.len() == self.ticks());
        runs.count() % 2 == 1
    }

    fn step(&mut self, next: char) {
        if next == '`' {
            self.run += 1;
            return;
        }
        (self.opened_by, self.run) = (self.ticks(), 0);
        // Only a fence runs over the end of a line.
        if next == '\n' && self.opened_by < 3 {
            self.opened_by = 0;
        }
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
            ("It says </think> at 5", "", "It says </think> at 5", ""),
            ("a ` b.</think>Yes", "a ` b.", "Yes", ""),
            ("No <tool_call> here.</think>Yes", "No <tool_call> here.", "Yes", ""),
            ("<|channel|>analysis<|message|>a<|end|><|channel|>final<|message|>b", "a", "b", ""),
            (
                "A <tool_use>{}</tool_use> is\nfunctools[{",
                "",
                "A <tool_use>{}</tool_use> is\n",
                "functools[{",
            ),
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
