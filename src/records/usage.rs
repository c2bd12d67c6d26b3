//! The tokens that calls used.

use serde::{Deserialize, Serialize};

use super::lenient::count;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    #[serde(deserialize_with = "count")]
    pub prompt_tokens: u64,
    #[serde(deserialize_with = "count")]
    pub completion_tokens: u64,
    #[serde(deserialize_with = "count")]
    pub total_tokens: u64,
    /// The part of `prompt_tokens` that the provider read from its cache.
    #[serde(deserialize_with = "count", skip_serializing_if = "is_zero")]
    pub cached_tokens: u64,
}

impl Usage {
    pub fn new(prompt_tokens: u64, cached_tokens: u64, completion_tokens: u64) -> Self {
        let total_tokens = prompt_tokens.saturating_add(completion_tokens);
        Self { prompt_tokens, completion_tokens, total_tokens, cached_tokens }
    }

    /// What was used after `earlier`, of which this is the running total.
    pub fn since(self, earlier: Self) -> Self {
        self.combine(earlier, u64::saturating_sub)
    }

    fn combine(self, other: Self, each: fn(u64, u64) -> u64) -> Self {
        Self {
            prompt_tokens: each(self.prompt_tokens, other.prompt_tokens),
            completion_tokens: each(self.completion_tokens, other.completion_tokens),
            total_tokens: each(self.total_tokens, other.total_tokens),
            cached_tokens: each(self.cached_tokens, other.cached_tokens),
        }
    }
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        *self = self.combine(other, u64::saturating_add);
    }
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}
