//! Tool calls that a model wrote as text, in the two forms that can be read without guessing.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::records::ToolCall;
use crate::records::lenient::json_text;

/// Nothing, unless every call is whole.
pub fn calls(markup: &str) -> Option<Vec<ToolCall>> {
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
