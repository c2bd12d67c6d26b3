//! Messages in the user's language.

use std::env;
use std::sync::LazyLock;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

static CHINESE_LOCALE: LazyLock<bool> = LazyLock::new(|| {
    ["LC_ALL", "LC_MESSAGES", "LANG"]
        .into_iter()
        .find_map(|name| env::var(name).ok().filter(|locale| !locale.is_empty()))
        .is_some_and(|locale| locale.to_ascii_lowercase().starts_with("zh"))
});

/// A sentence in English, which models get, and perhaps in Chinese as well.
///
/// Made from one string, or from a pair: `("empty", "文件为空")`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Text {
    english: Box<str>,
    chinese: Option<Box<str>>,
}

impl Text {
    pub fn english(&self) -> &str {
        &self.english
    }

    pub fn localized(&self) -> &str {
        self.chinese.as_deref().filter(|_| *CHINESE_LOCALE).unwrap_or(&self.english)
    }
}

impl From<&str> for Text {
    fn from(english: &str) -> Self {
        Self { english: english.into(), chinese: None }
    }
}

impl From<String> for Text {
    fn from(english: String) -> Self {
        Self { english: english.into(), chinese: None }
    }
}

impl<E: Into<Box<str>>, C: Into<Box<str>>> From<(E, C)> for Text {
    fn from((english, chinese): (E, C)) -> Self {
        Self { english: english.into(), chinese: Some(chinese.into()) }
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.localized())
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::from)
    }
}
