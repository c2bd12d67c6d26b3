//! Joining tool-call fragments, whose ids and indexes may each be missing or repeated.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::records::ToolCall;
use crate::records::lenient::{json_text, or_default};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CallDelta {
    index: Option<u64>,
    #[serde(deserialize_with = "json_text")]
    id: String,
    #[serde(deserialize_with = "or_default")]
    function: FunctionDelta,
    extra_content: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct FunctionDelta {
    #[serde(deserialize_with = "or_default")]
    name: String,
    #[serde(deserialize_with = "json_text")]
    arguments: String,
}

impl From<FunctionDelta> for CallDelta {
    fn from(function: FunctionDelta) -> Self {
        Self { function, ..Self::default() }
    }
}

impl CallDelta {
    /// The bytes that it adds to an answer.
    pub fn size(&self) -> usize {
        let signature = self.extra_content.as_ref().map_or(0, |content| content.to_string().len());
        self.id.len() + self.function.name.len() + self.function.arguments.len() + signature
    }
}

#[derive(Default)]
pub struct Calls(Vec<(Option<u64>, ToolCall)>);

impl Calls {
    pub fn add(&mut self, delta: CallDelta) {
        let at = self.continued_by(&delta).unwrap_or_else(|| {
            self.0.push((delta.index, ToolCall::default()));
            self.0.len() - 1
        });
        let (_, call) = &mut self.0[at];
        if call.id.is_empty() {
            call.id = delta.id;
        }
        if call.name != delta.function.name {
            call.name += &delta.function.name;
        }
        call.arguments += &delta.function.arguments;
        call.extra.extend(delta.extra_content.map(|content| ("extra_content".into(), content)));
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn finish(self) -> impl Iterator<Item = ToolCall> {
        self.0.into_iter().map(|(_, call)| call)
    }

    fn continued_by(&self, delta: &CallDelta) -> Option<usize> {
        let FunctionDelta { name, arguments } = &delta.function;
        let at = self.0.iter().rposition(|(index, call)| {
            let same_index = delta.index.is_none() || index.is_none() || *index == delta.index;
            let gets_id_late = call.id.is_empty() && name.is_empty();
            same_index && (delta.id.is_empty() || call.id == delta.id || gets_id_late)
        })?;
        // With nothing else to go by, a name after whole arguments starts the next call.
        let (_, call) = &self.0[at];
        let opens = delta.id.is_empty() || *name != call.name || !arguments.is_empty();
        let is_whole = || serde_json::from_str::<IgnoredAny>(&call.arguments).is_ok();
        (name.is_empty() || !opens || !is_whole()).then_some(at)
    }
}
