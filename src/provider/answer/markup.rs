//! Tool calls that a model wrote as text: telling them from quotations, and reading the two forms
//! that need no guessing.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::records::ToolCall;
use crate::records::lenient::json_text;

/// How a model's own format opens a tool call, and how it closes one if it does.
#[derive(Clone, Copy)]
pub struct Form(pub &'static str, Option<&'static str>);

pub const FORMS: [Form; 24] = [
    Form("<｜DSML｜", Some("invoke>")),
    Form("<｜｜DSML｜｜", Some("invoke>")),
    Form("<|DSML|", Some("invoke>")),
    Form("<｜tool▁call", Some("end｜>")),
    Form("<|tool_call", None),
    Form("<|python_tag|>", None),
    Form("<|python_start|>", Some("<|python_end|>")),
    Form("<|action_start|>", Some("<|action_end|>")),
    Form("<|START_ACTION|>", Some("<|END_ACTION|>")),
    Form("<|channel|>commentary", Some("<|call|>")),
    Form("<|channel|>analysis to=", Some("<|call|>")),
    Form("to=functions.", Some("<|call|>")),
    Form("<tool_call>", Some("</tool_call>")),
    Form("<tool_calls>", Some("</tool_calls>")),
    Form("<tool_use>", Some("</tool_use>")),
    Form("<minimax:tool_call>", Some("</minimax:tool_call>")),
    Form("<seed:tool_call>", Some("</seed:tool_call>")),
    Form("<function_call>", Some("</function_call>")),
    Form("<function_calls>", Some("</function_calls>")),
    Form("<function=", Some("</function>")),
    Form("<invoke name=", Some("</invoke>")),
    Form("[TOOL_CALLS]", None),
    Form("functools[", None),
    Form("```tool_code", Some("\n```")),
];

impl Form {
    pub fn opening(text: &str) -> Option<Self> {
        FORMS.into_iter().find(|form| text.starts_with(form.0))
    }

    /// Whether a sentence goes on straight after the tag that `text` starts with.
    pub fn is_mentioned(self, text: &str) -> bool {
        let rest = text.strip_prefix(self.0).unwrap_or(text);
        let after_tag = match self.0.ends_with(['>', ']', '[']) {
            true => Some(rest),
            false => rest.split_once('>').map(|(_, after)| after),
        };
        after_tag.is_some_and(|after| match after.trim_start_matches(' ').chars().next() {
            None => true,
            Some(next) if next.is_ascii_alphanumeric() => after.starts_with(' '),
            Some(next) => !next.is_whitespace() && !"<[{".contains(next),
        })
    }

    /// Whether `text`, the rest of the reply, is a call. `before` is the answer up to it.
    pub fn is_call(self, before: &str, text: &str) -> bool {
        let starts_line = starts_line(before);
        match self.after_calls(text) {
            Some(after) if after.trim().is_empty() => true,
            Some(after) => starts_line && after.lines().next().is_some_and(|it| it.trim() == ""),
            None if starts_line => text.trim_end() == self.0 || !self.is_mentioned(text),
            None => {
                before.ends_with(['.', '!', '?', '。'])
                    || text.trim_end().ends_with(['>', '}', ']', ')'])
            }
        }
    }

    /// What follows a run of closed calls and the tags around them.
    fn after_calls(self, text: &str) -> Option<&str> {
        let mut rest = text.split_once(self.1?)?.1;
        loop {
            let next = rest.trim_start();
            rest = match Self::opening(next) {
                Some(form) => next.split_once(form.1?)?.1,
                None if next.starts_with('<') => next.split_once('>')?.1,
                None => return Some(rest),
            };
        }
    }
}

/// Whether what comes after `before` is the first thing on its line.
pub fn starts_line(before: &str) -> bool {
    before.trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|last| last == '\n')
}

/// Nothing, unless every call is whole. With prose after them they may be a quotation.
pub fn calls(markup: &str) -> Option<Vec<ToolCall>> {
    if Form::opening(markup)?.after_calls(markup).is_some_and(|after| !after.trim().is_empty()) {
        return None;
    }
    let plain = markup.replace("｜｜DSML｜｜", "").replace("｜DSML｜", "").replace("|DSML|", "");
    let calls =
        if plain.contains("<invoke name=\"") { invocations(&plain) } else { json_calls(&plain) };
    calls.filter(|calls| !calls.is_empty())
}

/// `<invoke name="Read"><parameter name="file_path" string="true">a.png</parameter></invoke>`
fn invocations(markup: &str) -> Option<Vec<ToolCall>> {
    let call = |invocation: &str| {
        let (name, inside) = invocation.split_once("</invoke>")?.0.split_once('"')?;
        let mut arguments = Map::new();
        for parameter in inside.split("<parameter name=\"").skip(1) {
            let (attributes, text) = parameter.split_once("</parameter>")?.0.split_once('>')?;
            let json =
                serde_json::from_str(text).ok().filter(|_| !attributes.contains("string=\"true\""));
            arguments
                .insert(attributes.split_once('"')?.0.into(), json.unwrap_or_else(|| text.into()));
        }
        Some(ToolCall {
            name: name.into(),
            arguments: Value::from(arguments).to_string(),
            ..ToolCall::default()
        })
    };
    markup.split("<invoke name=\"").skip(1).map(call).collect()
}

/// `<tool_call>{"name":"Read","arguments":{..}}</tool_call>`, or a list in place of the object.
fn json_calls(markup: &str) -> Option<Vec<ToolCall>> {
    #[derive(Deserialize)]
    struct Call {
        name: String,
        #[serde(alias = "parameters", deserialize_with = "json_text")]
        arguments: String,
    }
    let mut calls = Vec::new();
    for tagged in markup.split("<tool_call>").skip(1) {
        let json = tagged.split("</tool_call>").next()?;
        let one = || serde_json::from_str(json).map(|call| vec![call]);
        calls.extend(serde_json::from_str::<Vec<Call>>(json).or_else(|_| one()).ok()?);
    }
    Some(
        calls
            .into_iter()
            .map(|Call { name, arguments }| ToolCall { name, arguments, ..ToolCall::default() })
            .collect(),
    )
}
