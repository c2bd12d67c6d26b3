//! A server that the user has chosen, before it is in any file.

use super::endpoint::{is_same_base, parse_base, shown_url};
use super::listing::shown_variable;
use super::pairing::not_a_url;
use super::providers::KnownProvider;
use super::secrets::exported;
use crate::records::{Dialect, Failure};

#[derive(Clone)]
pub struct ChosenServer {
    pub(super) base: String,
    pub dialect: Dialect,
    pub key: Option<KeySource>,
}

#[derive(Clone)]
pub enum KeySource {
    Literal(String),
    /// The name of the environment variable that holds it.
    Variable(String),
}

impl ChosenServer {
    pub fn new(url: &str, dialect: Dialect) -> Result<Self, Failure> {
        let base = parse_base(url.trim()).ok_or_else(|| not_a_url("the URL", url))?;
        Ok(Self { base: base.as_str().trim_end_matches('/').into(), dialect, key: None })
    }

    pub fn shown(&self) -> String {
        shown_url(&self.base)
    }

    pub fn is_at(&self, other: &Self) -> bool {
        is_same_base(&self.base, &other.base)
    }

    pub fn provider(&self) -> Option<&'static KnownProvider> {
        KnownProvider::serving(&parse_base(&self.base)?)
    }
}

impl KeySource {
    pub fn literal(key: &str) -> Result<Self, Failure> {
        let key = key.trim();
        if key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            let message = "the key is empty, or holds a space or a character that no key has";
            return Err(Failure::fatal(message, "Copy it again, alone."));
        }
        Ok(Self::Literal(key.into()))
    }

    /// Refuses a variable that is not set. `$NAME` is taken for `NAME`.
    pub fn variable(name: &str) -> Result<Self, Failure> {
        let name = name.trim().trim_start_matches('$');
        exported(name).map(|_| Self::Variable(name.into())).ok_or_else(|| {
            let message = format!("the variable {} is not set", shown_variable(name));
            Failure::fatal(message, "Give its name, not the key, and export it first.")
        })
    }

    pub(super) fn of(literal: Option<&str>, variable: Option<&str>) -> Option<Self> {
        literal
            .map(|key| Self::Literal(key.into()))
            .or(variable.map(|name| Self::Variable(name.into())))
    }
}
