//! A run with nothing configured.

use std::io::{self, IsTerminal};

use crate::provider::ollama;
use crate::records::Failure;
use crate::settings::{Settings, Var};
use crate::stderr::notice;

const SET_UP: &str = "\
Name any OpenAI-compatible server and a model:
    export WAVE_BASE_URL=https://api.openai.com/v1
    export WAVE_API_KEY=...
    export WAVE_MODEL=gpt-5-mini
  Or start Ollama with a model that sees (`ollama pull qwen2.5vl`), and wave will find it.
  `wave doctor` checks the set-up.";

/// Falls back on a local Ollama, but only for a person: a script must not change models unseen.
pub async fn complete(settings: &mut Settings, model_flag: Option<&str>) -> Result<(), Failure> {
    let chosen =
        [Var::Model, Var::VisionModel, Var::BaseUrl].iter().any(|&var| settings.get(var).is_some());
    if chosen || model_flag.is_some() {
        return Ok(());
    }
    let has_terminal = io::stderr().is_terminal();
    let found = if has_terminal { ollama::find_seeing_model().await } else { None };
    let (base_url, model) = found.ok_or_else(|| Failure::fatal("no model is set", SET_UP))?;
    notice(format_args!("no model is set, so using {model} from Ollama at {base_url}"));
    settings.adopt(&base_url, &model);
    Ok(())
}
