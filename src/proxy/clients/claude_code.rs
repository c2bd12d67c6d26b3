//! Claude Code, which speaks Messages and is set up by variables.

use serde_json::{Value, json};

use super::{OverridingFile, Setup, Target};
use crate::proxy::Listening;

/// Any of these, left from another set-up, would take it past the proxy.
const UNSET: [&str; 4] = [
    "ANTHROPIC_API_KEY",
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_VERTEX",
    "CLAUDE_CODE_USE_FOUNDRY",
];
/// Without the last two, its subagents would ask the upstream for Anthropic's models.
const MAIN_MODELS: [&str; 3] =
    ["ANTHROPIC_MODEL", "ANTHROPIC_DEFAULT_OPUS_MODEL", "ANTHROPIC_DEFAULT_SONNET_MODEL"];

pub fn setup(target: &Target<'_>) -> Setup {
    let Listening { url, key } = target.proxy;
    let mut variables =
        vec![("ANTHROPIC_BASE_URL", url.clone()), ("ANTHROPIC_AUTH_TOKEN", key.clone())];
    variables.extend(UNSET.map(|name| (name, String::new())));
    if let Some(model) = target.model {
        let fast = target.fast_model.unwrap_or(&model.id);
        let tokens = |name, count: Option<u64>| Some((name, count?.to_string()));
        variables.extend(MAIN_MODELS.map(|name| (name, model.id.clone())));
        variables.push(("ANTHROPIC_DEFAULT_HAIKU_MODEL", fast.into()));
        variables.extend(tokens("CLAUDE_CODE_MAX_CONTEXT_TOKENS", model.max_input_tokens));
        variables.extend(tokens("CLAUDE_CODE_MAX_OUTPUT_TOKENS", model.max_output_tokens));
    }
    // The `env` of its own settings beats the environment, and only this flag beats that.
    let overriding_file = Some(OverridingFile {
        json: json!({"env": variables.iter().cloned().collect::<Value>()}),
        flag: |path| ["--settings".into(), path.into()],
    });
    Setup { variables, arguments: Vec::new(), overriding_file }
}
