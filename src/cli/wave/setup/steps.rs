//! A server, its key, a model and whether that sees: for the main model, then for a vision model.

use tokio::runtime::Handle;

use super::flags::{Address, Given};
use super::questions;
use crate::provider::{Provider, VisionProbe};
use crate::records::Failure;
use crate::settings::{ChosenServer, KeySource, Settings, UserFile, Var};
use crate::stderr::{notice, report, warnings_only};

/// How many of a server's models an error message names.
const NAMED_MODELS: usize = 12;

pub struct Setup {
    pub runtime: Handle,
    /// Whether there is a person to ask.
    pub asks: bool,
    pub probes: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Main { is_text_only: bool },
    Vision,
}

impl Purpose {
    fn title(self) -> &'static str {
        if self == Self::Vision { "Vision model" } else { "Model" }
    }

    fn flag(self, name: &str) -> String {
        if self == Self::Vision { format!("--vision-{name}") } else { format!("--{name}") }
    }
}

struct ChosenModel {
    server: ChosenServer,
    id: String,
    sees: Option<bool>,
}

impl Setup {
    pub fn run(&self, main: Given, is_text_only: bool, vision: Given) -> anyhow::Result<()> {
        let mut file = UserFile::open()?;
        let keeps_main = main.is_empty() && !is_text_only && !vision.is_empty();
        if !(keeps_main && file.main_server().is_some()) {
            let usual = file.main_server().filter(|_| !self.asks || main.model.is_some());
            let chosen = self.choose(&file, Purpose::Main { is_text_only }, main, usual)?;
            file.set_main_model(&chosen.id, &chosen.server)?;
            chosen.sees.into_iter().for_each(|sees| file.set_vision(&chosen.id, sees));
        }
        if self.asks {
            // So that Ctrl+C at a later question loses nothing.
            file.save()?;
        }
        if !vision.is_empty() || self.wants_vision_model(&file.settings())? {
            let chosen = self.choose(&file, Purpose::Vision, vision, file.main_server())?;
            file.set_vision_model(&chosen.id, &chosen.server)?;
            chosen.sees.into_iter().for_each(|sees| file.set_vision(&chosen.id, sees));
        }
        file.save()?;
        notice(format_args!("saved in {}", file.path().display()));
        mention_overrides(&file);
        Ok(())
    }

    fn wants_vision_model(&self, saved: &Settings) -> anyhow::Result<bool> {
        let main = saved.main_model(None, false)?;
        let keep = match saved.get(Var::VisionModel) {
            _ if main.sees() => return Ok(false),
            Some(_) if !self.asks => return Ok(false),
            None if !self.asks => {
                notice("images need a model that sees: run `wave setup --vision-model MODEL`");
                return Ok(false);
            }
            Some(id) => format!("Keep {id}"),
            None => "Not now".into(),
        };
        let prompt = "A second model can look at images for it";
        questions::choose(prompt, &[("Choose a vision model", true), (&keep, false)])
    }

    /// On a terminal, a failure leads back to a question.
    fn choose(
        &self,
        file: &UserFile,
        purpose: Purpose,
        mut given: Given,
        usual: Option<ChosenServer>,
    ) -> anyhow::Result<ChosenModel> {
        loop {
            let server = self.server(file, purpose, &given, usual.as_ref())?;
            let mut model = std::mem::take(&mut given).model;
            loop {
                let failure = match self.model(file, purpose, &server, model.take())? {
                    Ok(chosen) => return Ok(chosen),
                    Err(failure) if !self.asks => {
                        return Err(in_flags(failure, purpose, &server).into());
                    }
                    Err(failure) => failure,
                };
                report(&failure);
                let choices = [
                    ("Enter the server and key again", Retry::Address),
                    ("Choose another model", Retry::List),
                    ("Type a model's id", Retry::Id),
                ];
                match questions::choose("What next?", &choices)? {
                    Retry::Address => break,
                    Retry::List => {}
                    Retry::Id => model = Some(questions::model(purpose.title(), &[])?),
                }
            }
        }
    }

    fn server(
        &self,
        file: &UserFile,
        purpose: Purpose,
        given: &Given,
        usual: Option<&ChosenServer>,
    ) -> anyhow::Result<ChosenServer> {
        let asks_address =
            self.asks && given.address.is_none() && (given.model.is_none() || usual.is_none());
        let prompt = if purpose == Purpose::Vision { "Its provider" } else { "Provider" };
        let address =
            if asks_address { questions::address(prompt, usual)? } else { given.address.clone() };
        let mut server = match (address, usual) {
            (Some(Address::Provider(provider)), _) => {
                let dialect = given.dialect.unwrap_or(provider.dialect);
                ChosenServer::new(&provider.base(dialect), dialect)?
            }
            (Some(Address::Url(url)), _) => {
                let asked = || (asks_address).then(questions::dialect).transpose();
                let dialect = if given.dialect.is_some() { given.dialect } else { asked()? };
                ChosenServer::new(&url, dialect.unwrap_or_default())?
            }
            (None, Some(usual)) => {
                let mut server = usual.clone();
                server.dialect = given.dialect.unwrap_or(usual.dialect);
                server.key = given.key.clone().or(server.key);
                return Ok(server);
            }
            (None, None) => {
                let hint = format!(
                    "Pass {} NAME or {} URL, or run this on a terminal.",
                    purpose.flag("provider"),
                    purpose.flag("url")
                );
                return Err(Failure::fatal("no server is given", hint).into());
            }
        };
        server.key = match &given.key {
            Some(key) => Some(key.clone()),
            None => self.key(file, purpose, &server, asks_address)?,
        };
        Ok(server)
    }

    /// The key that is saved for `server` or exported for its provider, else the user's answer.
    fn key(
        &self,
        file: &UserFile,
        purpose: Purpose,
        server: &ChosenServer,
        confirms: bool,
    ) -> anyhow::Result<Option<KeySource>> {
        let provider = server.provider();
        let variable = provider.and_then(|provider| provider.key_variable);
        let at_hand = file.key_for(server).or_else(|| KeySource::variable(variable?).ok());
        let is_missing = variable.filter(|_| at_hand.is_none());
        let is_local = provider.is_some() && variable.is_none();
        if self.asks && (confirms && !is_local || is_missing.is_some()) {
            return questions::key(at_hand, variable);
        }
        let Some(variable) = is_missing else { return Ok(at_hand) };
        let hint = format!(
            "Export it, or pass {} VARIABLE or {}.",
            purpose.flag("key-env"),
            purpose.flag("key-stdin")
        );
        Err(Failure::fatal(format!("{variable} is not set, and no other key is given"), hint)
            .into())
    }

    /// The inner failure is the server's or the model's, which another choice may mend.
    fn model(
        &self,
        file: &UserFile,
        purpose: Purpose,
        server: &ChosenServer,
        given: Option<String>,
    ) -> anyhow::Result<Result<ChosenModel, Failure>> {
        let provider = Provider::new(file.settings().into(), warnings_only(), false)?;
        let id = match given {
            Some(id) => id,
            None => {
                match self.runtime.block_on(provider.list_models(&file.model_on("", server)?)) {
                    Ok(listed) if self.asks => questions::model(purpose.title(), &listed)?,
                    Ok(listed) => only_model(listed, purpose)?,
                    Err(failure) => return Ok(Err(failure)),
                }
            }
        };
        if purpose == Purpose::Vision
            && let Some(failure) = self.clash_with_main(file, server, &id)
        {
            return if self.asks { Ok(Err(failure)) } else { Err(failure.into()) };
        }
        let sees = match purpose {
            Purpose::Main { is_text_only: true } => Ok(Some(false)),
            _ if self.probes => self.probe(&provider, file, purpose, server, &id).map(Some),
            _ => Ok(None),
        };
        Ok(sees.map(|sees| ChosenModel { server: server.clone(), id, sees }))
    }

    /// The settings have one entry for an id, so a vision model with the main one's is that model.
    fn clash_with_main(&self, file: &UserFile, server: &ChosenServer, id: &str) -> Option<Failure> {
        let main = file.settings().main_model(None, false).ok();
        let main = main.filter(|main| main.id.eq_ignore_ascii_case(id))?;
        let message = match file.main_server().filter(|own| !own.is_at(server)) {
            Some(own) => format!(
                "{id} is the main model on {}, and one id cannot also name a model on {}",
                own.shown(),
                server.shown()
            ),
            None if !main.sees() && !self.probes => {
                format!("{id} is the main model, which is declared text-only")
            }
            None => return None,
        };
        Some(Failure::fatal(message, "Choose a vision model with another id."))
    }

    fn probe(
        &self,
        provider: &Provider,
        file: &UserFile,
        purpose: Purpose,
        server: &ChosenServer,
        id: &str,
    ) -> Result<bool, Failure> {
        notice(format_args!("showing {id} two small images"));
        let found = self.runtime.block_on(provider.probe(&file.model_on(id, server)?))?;
        let finding = format!("{id} {}", found.finding());
        if purpose == Purpose::Vision && found != VisionProbe::Sees {
            return Err(Failure::fatal(finding, "Choose a model that takes images."));
        }
        notice(finding);
        Ok(found == VisionProbe::Sees)
    }
}

#[derive(Clone, Copy)]
enum Retry {
    Address,
    List,
    Id,
}

/// The provider's own hint speaks of settings, and here the values came from flags.
fn in_flags(failure: Failure, purpose: Purpose, server: &ChosenServer) -> Failure {
    let keyless = server.key.is_none().then(|| {
        format!(
            " No key was given; {} and {} give one.",
            purpose.flag("key-env"),
            purpose.flag("key-stdin")
        )
    });
    let hint =
        format!("{} Nothing was saved.{}", failure.hint.localized(), keyless.unwrap_or_default());
    Failure { hint: hint.into(), ..failure }
}

fn only_model(listed: Vec<String>, purpose: Purpose) -> Result<String, Failure> {
    <[String; 1]>::try_from(listed).map(|[id]| id).map_err(|listed| {
        let names = listed[..listed.len().min(NAMED_MODELS)].join(", ");
        let more = if listed.len() > NAMED_MODELS { ", …" } else { "" };
        let message = match listed.len() {
            0 => "the server lists no model".into(),
            count => format!("the server lists {count} models: {names}{more}"),
        };
        Failure::fatal(message, format!("Name one with {}.", purpose.flag("model")))
    })
}

/// What was just saved would seem not to work if something higher replaced it.
fn mention_overrides(file: &UserFile) {
    let Ok(settings) = Settings::load() else { return };
    for (name, source) in settings.overriding(&file.settings()) {
        notice(format_args!("{name} in {source} comes before it"));
    }
}
