//! A run with nothing configured.

use std::env;
use std::io::{self, IsTerminal};
use std::process::Command;

use crate::cli::confirm;
use crate::provider::ollama;
use crate::records::Failure;
use crate::settings::{Settings, Var};
use crate::stderr::notice;

const SET_UP: &str = "\
Run `wave setup`. Or name a server, its key and one of its models:
    export WAVE_BASE_URL=https://api.openai.com/v1
    export WAVE_API_KEY=...
    export WAVE_MODEL=...     # `wave models` lists them
  Or start Ollama with a model that sees, and on a terminal wave will find it.";

/// Falls back on a local Ollama, or offers `wave setup`, but only for a person: a script must not
/// change models unseen.
pub async fn complete(settings: &mut Settings, model_flag: Option<&str>) -> Result<(), Failure> {
    let chosen = [Var::Model, Var::VisionModel, Var::BaseUrl];
    if model_flag.is_some() || chosen.iter().any(|&var| settings.is_set(var)) {
        return Ok(());
    }
    let found = if io::stderr().is_terminal() { ollama::find_seeing_model().await } else { None };
    if let Some((base_url, model)) = found {
        notice(format_args!("no model is set, so using {model} from Ollama at {base_url}"));
        settings.adopt(&base_url, &model);
    } else if confirm::is_possible() && offer_setup().unwrap_or(false) {
        *settings = Settings::load()?;
    } else {
        return Err(Failure::fatal("no model is set", SET_UP));
    }
    Ok(())
}

/// Whether the settings were written. In a process of its own, setup's hold on Ctrl+C ends with it.
fn offer_setup() -> io::Result<bool> {
    Ok(confirm::ask("No model is set. Set one up now?", true)?
        && Command::new(env::current_exe()?).arg("setup").stdout(io::stderr()).status()?.success())
}
