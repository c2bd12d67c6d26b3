//! Keeps keys out of text that a model, a file or a terminal will get.

use std::cmp::Reverse;
use std::fmt;

/// Anything shorter is a placeholder key such as "x", and matches too much to be hidden.
pub(super) const MIN_LENGTH: usize = 6;

#[derive(Clone, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub(super) fn new(secrets: impl IntoIterator<Item = String>) -> Self {
        let mut secrets: Vec<_> =
            secrets.into_iter().filter(|secret| secret.len() >= MIN_LENGTH).collect();
        // Where one key is the start of another, hiding it first would leave the other's end.
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        Self(secrets)
    }

    /// `text` with `(hidden)` in place of each secret.
    pub fn hide(&self, text: &str) -> String {
        self.0.iter().fold(text.into(), |text, secret| text.replace(secret, "(hidden)"))
    }
}

/// Shows no secret.
impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} secrets", self.0.len())
    }
}
