//! What `wave setup` asks on a terminal.

use std::io;

use dialoguer::theme::ColorfulTheme;
use dialoguer::{FuzzySelect, Input, Password, Select};

use super::flags::Address;
use crate::records::{Dialect, Failure, text};
use crate::settings::providers::PROVIDERS;
use crate::settings::{ChosenServer, KeySource};

const ROWS: usize = 16;

pub fn was_interrupted(error: &anyhow::Error) -> bool {
    let is_interrupt = |dialoguer::Error::IO(error): &_| error.kind() == io::ErrorKind::Interrupted;
    error.downcast_ref().is_some_and(is_interrupt)
}

/// None for `usual`, the server that is at hand already.
pub fn address(prompt: &str, usual: Option<&ChosenServer>) -> anyhow::Result<Option<Address>> {
    let usual = usual.map(|server| format!("{}, as for the main model", server.shown()));
    let providers = PROVIDERS.iter().map(|provider| provider.title.to_owned());
    let choices =
        usual.iter().cloned().chain(providers).chain(["Another server, by its URL".into()]);
    let Some(index) = search(prompt, choices)?.checked_sub(usual.iter().len()) else {
        return Ok(None);
    };
    Ok(Some(match PROVIDERS.get(index) {
        Some(provider) => Address::Provider(provider),
        None => Address::Url(line("Base URL", None, |url| {
            ChosenServer::new(url, Dialect::Chat).map(drop)
        })?),
    }))
}

pub fn dialect() -> anyhow::Result<Dialect> {
    let choices = [
        ("Chat Completions (OpenAI-compatible)", Dialect::Chat),
        ("Messages (Anthropic-compatible)", Dialect::Messages),
        ("Responses", Dialect::Responses),
    ];
    choose("API", &choices)
}

/// `at_hand` is a key that is saved or exported already.
pub fn key(
    at_hand: Option<KeySource>,
    variable: Option<&str>,
) -> anyhow::Result<Option<KeySource>> {
    #[derive(Clone, Copy)]
    enum Way {
        AtHand,
        Paste,
        Variable,
        NoKey,
    }
    let usual = at_hand.as_ref().map(|key| match key {
        KeySource::Literal(_) => "Keep the saved key".into(),
        KeySource::Variable(name) => format!("Use the one in {name}"),
    });
    let mut choices = Vec::from_iter(usual.as_deref().map(|usual| (usual, Way::AtHand)));
    choices.push(("Paste it, to be saved in your settings", Way::Paste));
    choices.push(("Name the variable that holds it", Way::Variable));
    choices.extend(at_hand.is_none().then_some(("This server needs none", Way::NoKey)));
    Ok(match choose("Key", &choices)? {
        Way::AtHand | Way::NoKey => at_hand,
        Way::Paste => {
            let theme = ColorfulTheme::default();
            let question = Password::with_theme(&theme).with_prompt("Key (not shown)");
            let check = |key: &String| KeySource::literal(key).map(drop);
            Some(KeySource::literal(&question.validate_with(check).interact()?)?)
        }
        Way::Variable => {
            let name = line("Variable", variable, |name| KeySource::variable(name).map(drop))?;
            Some(KeySource::variable(&name)?)
        }
    })
}

pub fn model(prompt: &str, listed: &[String]) -> anyhow::Result<String> {
    if !listed.is_empty() {
        let choices = listed.iter().cloned().chain(["Another, by its id".into()]);
        if let Some(id) = listed.get(search(prompt, choices)?) {
            return Ok(id.clone());
        }
    }
    line(&format!("{prompt}'s id"), None, |_| Ok(()))
}

pub fn choose<T: Copy>(prompt: &str, choices: &[(&str, T)]) -> anyhow::Result<T> {
    let theme = ColorfulTheme::default();
    let labels = choices.iter().map(|(label, _)| text::one_line(label));
    Ok(choices
        [Select::with_theme(&theme).with_prompt(prompt).items(labels).default(0).interact()?]
    .1)
}

/// The index of a choice from a long list, which typing narrows.
fn search(prompt: &str, choices: impl Iterator<Item = String>) -> anyhow::Result<usize> {
    let theme = ColorfulTheme::default();
    let question = FuzzySelect::with_theme(&theme).with_prompt(prompt).max_length(ROWS).default(0);
    Ok(question.items(choices.map(|choice| text::one_line(&choice))).interact()?)
}

fn line(
    prompt: &str,
    default: Option<&str>,
    check: impl Fn(&str) -> Result<(), Failure>,
) -> anyhow::Result<String> {
    let theme = ColorfulTheme::default();
    let mut question = Input::<String>::with_theme(&theme).with_prompt(prompt);
    if let Some(default) = default {
        question = question.default(default.into());
    }
    // The hint alone, since a message that wraps is not wiped in full.
    let check = |text: &String| check(text).map_err(|failure| failure.hint.localized().to_owned());
    Ok(question.validate_with(check).interact_text()?.trim().to_owned())
}
