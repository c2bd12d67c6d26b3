//! The answer: chunks of deltas, or one body with a whole message.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::calls::{CallDelta, Calls, FunctionDelta};
use crate::dialect::{Finish, Progress, ReadError, Reader, answer, content};
use crate::records::lenient::{count, json_text, or_default};
use crate::records::{Dialect, Extra, Part, Reasoning, Usage};

/// The finish reasons that mean a whole answer, at OpenAI and at the servers that follow it.
const WHOLE: [&str; 5] = ["stop", "end_turn", "stop_sequence", "eos", "eos_token"];
/// The same, for an answer that has a tool call.
const CALLED: [&str; 3] = ["tool_calls", "function_call", "tool_use"];
const LENGTH: [&str; 3] = ["length", "max_tokens", "max_output_tokens"];
/// Parts of a provider's own reason that overrule a gateway's "stop". Its good reasons are too
/// many to list, and the gateway has vouched for them.
const NATIVE_FAULTS: [&str; 16] = [
    "malformed",
    "unexpected",
    "too_many",
    "safety",
    "recitation",
    "blocklist",
    "prohibited",
    "spii",
    "filter",
    "refusal",
    "sensitive",
    "error",
    "incomplete",
    "pause_turn",
    "context_window",
    "model_length",
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Chunk {
    #[serde(deserialize_with = "or_default")]
    choices: Vec<Choice>,
    usage: Option<ChunkUsage>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Choice {
    #[serde(deserialize_with = "count")]
    index: u64,
    delta: Option<Delta>,
    message: Option<Delta>,
    #[serde(deserialize_with = "json_text")]
    finish_reason: String,
    /// The provider's own word, which OpenRouter passes on.
    #[serde(deserialize_with = "json_text")]
    native_finish_reason: String,
    error: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Delta {
    content: Value,
    #[serde(deserialize_with = "or_default")]
    refusal: String,
    reasoning_content: Option<String>,
    /// Ollama's and OpenRouter's name for it. Neither wants it back under this name.
    #[serde(deserialize_with = "json_text")]
    reasoning: String,
    #[serde(deserialize_with = "or_default")]
    reasoning_details: Vec<Map<String, Value>>,
    extra_content: Option<Value>,
    #[serde(deserialize_with = "or_default")]
    tool_calls: Vec<CallDelta>,
    /// The older form, of one call with no id.
    function_call: Option<FunctionDelta>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ChunkUsage {
    #[serde(flatten)]
    usage: Usage,
    #[serde(deserialize_with = "or_default")]
    prompt_tokens_details: Usage,
    /// DeepSeek's name for the cached tokens.
    #[serde(deserialize_with = "count")]
    prompt_cache_hit_tokens: u64,
}

#[derive(Default)]
pub struct Stream {
    text: String,
    reasoning: String,
    /// Whether the reasoning came as `reasoning_content`, and so must go back as that.
    has_reasoning_content: bool,
    details: Vec<Map<String, Value>>,
    extra_content: Option<Value>,
    calls: Calls,
    has_refused: bool,
}

impl Reader for Stream {
    fn read(&mut self, json: &str, progress: &mut Progress) -> Result<(), ReadError> {
        let Chunk { choices, usage } = Chunk::deserialize(answer::parse(json)?)?;
        if let Some(ChunkUsage { usage, prompt_tokens_details, prompt_cache_hit_tokens }) = usage {
            let cached = prompt_tokens_details.cached_tokens.max(prompt_cache_hit_tokens);
            let summed = Usage::new(
                usage.prompt_tokens,
                cached.max(usage.cached_tokens),
                usage.completion_tokens,
            );
            progress.usage =
                Usage { total_tokens: summed.total_tokens.max(usage.total_tokens), ..summed };
        }
        let Some(choice) = choices.into_iter().find(|choice| choice.index == 0) else {
            return Ok(());
        };
        if let Some(error) = choice.error {
            return Err(ReadError::Server(error));
        }
        self.add(choice.delta.or(choice.message).unwrap_or_default(), progress);
        note_finish(&choice.finish_reason, &choice.native_finish_reason, progress);
        if self.has_refused && progress.finish.is_some() {
            progress.finish = Some(Finish::Other("refusal".into()));
        }
        Ok(())
    }

    fn into_parts(self: Box<Self>) -> Vec<Part> {
        let Self { text, reasoning, has_reasoning_content, details, extra_content, calls, .. } =
            *self;
        let fields = [
            ("reasoning_content", has_reasoning_content.then(|| reasoning.as_str().into())),
            ("reasoning_details", (!details.is_empty()).then(|| details.into())),
            ("extra_content", extra_content),
        ];
        let original: Extra =
            fields.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect();
        let has_reasoning = !reasoning.is_empty() || !original.is_empty();
        let reasoning = Reasoning { text: reasoning, dialect: Dialect::Chat, original };
        let reasoning = has_reasoning.then_some(Part::Reasoning(reasoning));
        let calls = calls.finish().map(Part::ToolCall);
        reasoning.into_iter().chain([Part::text(text)]).chain(calls).collect()
    }
}

fn note_finish(reason: &str, native: &str, progress: &mut Progress) {
    let [word, native_word] = [reason, native].map(str::to_ascii_lowercase);
    let [word, native_word] = [word.as_str(), native_word.as_str()];
    progress.promises_call |= CALLED.contains(&word) || CALLED.contains(&native_word);
    match word {
        "" => {}
        _ if WHOLE.contains(&word) || CALLED.contains(&word) => progress.finish_as(Finish::Whole),
        _ if LENGTH.contains(&word) => progress.finish_as(Finish::Length),
        _ => progress.finish_as(Finish::Other(reason.into())),
    }
    if LENGTH.contains(&native_word) {
        progress.finish_as(Finish::Length);
    } else if NATIVE_FAULTS.iter().any(|fault| native_word.contains(fault)) {
        progress.finish_as(Finish::Other(native.into()));
    }
}

impl Stream {
    fn add(&mut self, delta: Delta, progress: &mut Progress) {
        self.has_reasoning_content |= delta.reasoning_content.is_some();
        let reasoning =
            delta.reasoning_content.filter(|text| !text.is_empty()).unwrap_or(delta.reasoning);
        progress.add_reasoning(&reasoning);
        self.reasoning += &reasoning;

        let parts = content::read(delta.content);
        for text in parts.iter().filter_map(Part::as_text).chain([delta.refusal.as_str()]) {
            progress.add_text(text);
            self.text += text;
        }
        self.has_refused |= !delta.refusal.is_empty();

        for fragment in delta.reasoning_details {
            // A field that a fragment only repeats is kept once.
            let (count, last) = (self.details.len(), self.details.last());
            let added = answer::size_of(fragment.iter().filter(|(name, value)| {
                ["text", "summary"].contains(&name.as_str())
                    || last.and_then(|last| last.get(*name)) != Some(value)
            }));
            let whole = answer::size_of(&fragment);
            self.add_detail(fragment);
            progress.size += if self.details.len() > count { whole } else { added };
        }
        self.extra_content = delta.extra_content.or(self.extra_content.take());
        // A server that sends both forms sends the same call twice.
        let older = delta.function_call.filter(|_| delta.tool_calls.is_empty()).map(Into::into);
        for call in delta.tool_calls.into_iter().chain(older).take(answer::MAX_PARTS + 1) {
            progress.size += call.size();
            self.calls.add(call);
        }
        progress.parts = self.calls.len().max(self.details.len());
    }

    /// OpenRouter streams one detail in fragments, with the signature last, and wants it back whole.
    fn add_detail(&mut self, mut fragment: Map<String, Value>) {
        let field = match fragment.get("type").and_then(Value::as_str) {
            Some("reasoning.text") => "text",
            Some("reasoning.summary") => "summary",
            _ => return self.details.push(fragment),
        };
        let is_set = |value: &Value| !value.is_null() && value != "";
        let continues = |last: &&mut Map<String, Value>| {
            let agrees = |name| last.get(name).zip(fragment.get(name)).is_none_or(|(a, b)| a == b);
            let follows_signature = last.get("signature").is_some_and(is_set)
                && fragment.get(field).is_some_and(is_set);
            agrees("type") && agrees("index") && !follows_signature
        };
        let Some(last) = self.details.last_mut().filter(continues) else {
            return self.details.push(fragment);
        };
        match (last.get_mut(field), fragment.remove(field)) {
            (Some(Value::String(text)), Some(Value::String(more))) => text.push_str(&more),
            (_, Some(text @ Value::String(_))) => drop(last.insert(field.into(), text)),
            _ => {}
        }
        for (name, value) in fragment {
            if !last.get(&name).is_some_and(is_set) {
                last.insert(name, value);
            }
        }
    }
}
