//! What the command line says of the main model and of the vision model.

use std::io;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::records::{Dialect, Failure};
use crate::settings::KeySource;
use crate::settings::providers::{KnownProvider, PROVIDERS};

#[derive(clap::Args)]
#[group(skip)]
pub struct MainFlags {
    /// A well-known provider
    #[arg(long, value_name = "NAME", value_parser = provider(), ignore_case = true, conflicts_with = "url")]
    provider: Option<&'static KnownProvider>,

    /// Any other server's base URL
    #[arg(long, visible_alias = "base-url")]
    url: Option<String>,

    /// chat, messages or responses [default: the provider's best, else chat]
    #[arg(long)]
    dialect: Option<Dialect>,

    /// The variable that holds the key; only its name is saved [default: the provider's usual one]
    #[arg(long, value_name = "VARIABLE", conflicts_with = "key_stdin")]
    key_env: Option<String>,

    /// Read the key from a line of stdin, and save it
    #[arg(long)]
    key_stdin: bool,

    /// The main model [default: the server's, if it has only one]
    #[arg(short, long)]
    model: Option<String>,
}

#[derive(clap::Args)]
#[group(skip)]
pub struct VisionFlags {
    /// Its id
    #[arg(long, value_name = "MODEL")]
    vision_model: Option<String>,

    /// Its provider [default: the main model's server]
    #[arg(long, value_name = "NAME", value_parser = provider(), ignore_case = true)]
    #[arg(hide_possible_values = true, conflicts_with = "vision_url")]
    vision_provider: Option<&'static KnownProvider>,

    /// Its server's base URL
    #[arg(long, value_name = "URL", visible_alias = "vision-base-url")]
    vision_url: Option<String>,

    /// Its dialect
    #[arg(long, value_name = "DIALECT")]
    vision_dialect: Option<Dialect>,

    /// The variable that holds its key
    #[arg(long, value_name = "VARIABLE", conflicts_with = "vision_key_stdin")]
    vision_key_env: Option<String>,

    /// Read its key from the next line of stdin, and save it
    #[arg(long)]
    vision_key_stdin: bool,
}

/// What is known of one model before any question is asked.
#[derive(Default, Clone)]
pub struct Given {
    pub address: Option<Address>,
    pub dialect: Option<Dialect>,
    pub key: Option<KeySource>,
    pub model: Option<String>,
}

#[derive(Clone)]
pub enum Address {
    Provider(&'static KnownProvider),
    Url(String),
}

impl Given {
    pub fn is_empty(&self) -> bool {
        matches!(self, Self { address: None, dialect: None, key: None, model: None })
    }
}

impl MainFlags {
    pub fn read(self) -> anyhow::Result<Given> {
        let key = match self.key_env {
            Some(name) => Some(KeySource::variable(&name)?),
            None => self.key_stdin.then(key_from_stdin).transpose()?,
        };
        Ok(Given {
            address: self.provider.map(Address::Provider).or(self.url.map(Address::Url)),
            dialect: self.dialect,
            key,
            model: self.model.map(|id| id.trim().to_owned()).filter(|id| !id.is_empty()),
        })
    }
}

impl VisionFlags {
    pub fn read(self) -> anyhow::Result<Given> {
        let same_flags = MainFlags {
            provider: self.vision_provider,
            url: self.vision_url,
            dialect: self.vision_dialect,
            key_env: self.vision_key_env,
            key_stdin: self.vision_key_stdin,
            model: self.vision_model,
        };
        same_flags.read()
    }
}

fn provider() -> impl TypedValueParser<Value = &'static KnownProvider> {
    let names = PROVIDERS.iter().map(|provider| PossibleValue::new(provider.name));
    PossibleValuesParser::new(names).try_map(|name| KnownProvider::named(&name).ok_or("unknown"))
}

fn key_from_stdin() -> anyhow::Result<KeySource> {
    const MAX_BYTES: u64 = 16 << 10;
    let mut line = String::new();
    io::BufRead::read_line(&mut io::Read::take(io::stdin().lock(), MAX_BYTES), &mut line).map_err(
        |error| Failure::fatal(format!("stdin cannot be read: {error}"), "Send the key as UTF-8."),
    )?;
    Ok(KeySource::literal(line.trim_start_matches('\u{feff}'))?)
}
