//! One line of `wave doctor`.

use std::fmt::{self, Display};

use serde::{Serialize, Serializer};

use crate::records::Failure;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Settings,
    Machine,
    Agents,
    Models,
    Servers,
    Probe,
}

impl Display for Topic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Settings => "settings",
            Self::Machine => "machine",
            Self::Agents => "agents",
            Self::Models => "models",
            Self::Servers => "servers",
            Self::Probe => "probe",
        })
    }
}

impl Serialize for Topic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    Note,
    Problem,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "check")]
pub struct Check {
    pub topic: Topic,
    pub name: String,
    pub status: Health,
    pub value: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

impl Check {
    pub fn new(topic: Topic, name: impl Display, status: Health, value: impl Display) -> Self {
        let (name, value) = (name.to_string(), value.to_string());
        Self { topic, name, status, value, source: None, hint: None }
    }

    pub fn of(topic: Topic, name: impl Display, result: Result<impl Display, Failure>) -> Self {
        match result {
            Ok(value) => Self::new(topic, name, Health::Ok, value),
            Err(failure) => {
                Self::new(topic, name, Health::Problem, &failure).hint(failure.hint.localized())
            }
        }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub fn source(self, source: impl Display) -> Self {
        Self { source: Some(source.to_string()), ..self }
    }
}
