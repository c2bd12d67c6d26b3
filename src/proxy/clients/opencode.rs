//! OpenCode, which speaks any dialect and takes a whole configuration from one variable.

use std::env;

use serde_json::{Map, Value, json};

use super::{Setup, Target};
use crate::proxy::Listening;
use crate::records::Dialect;

const CONFIG: &str = "OPENCODE_CONFIG_CONTENT";

pub fn setup(target: &Target<'_>) -> Setup {
    let inherited = env::var(CONFIG).ok().and_then(|json| serde_json::from_str(&json).ok());
    let mut config: Map<String, Value> = inherited.unwrap_or_default();
    let mut models = Map::new();
    if let Some(model) = target.model {
        let fast = target.fast_model.unwrap_or(&model.id);
        for (role, id) in [("small_model", fast), ("model", &model.id)] {
            // Without these it strips images itself.
            let modalities = json!({"input": ["text", "image"], "output": ["text"]});
            models.insert(id.into(), json!({"attachment": true, "modalities": modalities}));
            config.insert(role.into(), format!("wave/{id}").into());
        }
        if let Some(context) = model.max_input_tokens {
            // It wants both, and reads 0 as its own default.
            let output = model.max_output_tokens.unwrap_or(0);
            models[&model.id]["limit"] = json!({"context": context, "output": output});
        }
    }
    let mut providers =
        config.get("provider").and_then(Value::as_object).cloned().unwrap_or_default();
    providers.insert("wave".into(), provider(target, models));
    config.insert("provider".into(), providers.into());
    Setup { variables: vec![(CONFIG, Value::from(config).to_string())], ..Setup::default() }
}

fn provider(target: &Target<'_>, models: Map<String, Value>) -> Value {
    let Listening { url, key } = target.proxy;
    let package = match target.model.map(|model| model.dialect).unwrap_or_default() {
        Dialect::Chat => "@ai-sdk/openai-compatible",
        Dialect::Messages => "@ai-sdk/anthropic",
        Dialect::Responses => "@ai-sdk/openai",
    };
    let options = json!({"baseURL": format!("{url}/v1"), "apiKey": key});
    json!({"name": "wave", "npm": package, "options": options, "models": models})
}
