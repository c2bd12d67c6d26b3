//! Reading a server's error, in any of the shapes that servers write one.

use serde::Deserialize;
use serde_json::Value;

use crate::records::lenient::json_text;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ErrorBody {
    #[serde(deserialize_with = "json_text")]
    pub message: String,
    #[serde(deserialize_with = "json_text")]
    detail: String,
    #[serde(deserialize_with = "json_text")]
    code: String,
    #[serde(deserialize_with = "json_text", rename = "type")]
    kind: String,
    #[serde(deserialize_with = "json_text")]
    param: String,
    #[serde(deserialize_with = "json_text")]
    status: String,
    /// OpenRouter puts the real provider's error here.
    metadata: Value,
    /// Google says here how long to wait.
    details: Value,
}

impl ErrorBody {
    pub fn read(text: &str) -> Self {
        match serde_json::from_str(text) {
            Ok(json) => Self::find(&json),
            // A web page's words say nothing about the request.
            Err(_) if text.trim_start().starts_with('<') => Self::of(page_title(text)),
            Err(_) => Self::of(text.trim()),
        }
    }

    /// Finds it in `{"error":{..}}`, `[{"error":{..}}]`, `{"error":".."}` or `{"message":".."}`.
    pub fn find(body: &Value) -> Self {
        let mut found = match (body, body.get(0).or_else(|| body.get("error"))) {
            (Value::String(message), _) => Self::of(message),
            (_, Some(Value::String(error))) => {
                let rest = Self::deserialize(body).unwrap_or_default();
                Self { message: format!("{error} {}", rest.message).trim().into(), ..rest }
            }
            (_, Some(inner)) if !inner.is_null() => return Self::find(inner),
            _ => Self::deserialize(body).unwrap_or_default(),
        };
        if found.message.is_empty() {
            found.message = std::mem::take(&mut found.detail);
        }
        if found.message.is_empty() && found.code.is_empty() {
            found.message = body.to_string();
        }
        let cause = match &found.metadata["raw"] {
            Value::Null => return found,
            Value::String(raw) => Self::read(raw),
            raw => Self::find(raw),
        };
        let details = if cause.details.is_null() { found.details } else { cause.details };
        Self { message: format!("{}: {}", found.message, cause.message), details, ..found }
    }

    fn of(message: &str) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    /// What the table of wordings is matched against.
    pub fn words(&self) -> String {
        let Self { message, code, kind, param, status, metadata, .. } = self;
        format!("{message} {kind} code={code} {param} status={status} {metadata}").to_lowercase()
    }

    /// The status that an error stands for when it came under HTTP 200.
    pub fn implied_status(&self) -> u16 {
        let names = format!("{} {}", self.kind, self.code).to_lowercase();
        let by_name = [
            ("authentication", 401),
            ("billing", 402),
            ("rate_limit", 429),
            ("overloaded", 529),
            ("server_error", 500),
            ("api_error", 500),
            ("timeout", 504),
        ];
        let named =
            by_name.into_iter().find(|(name, _)| names.contains(name)).map(|(_, status)| status);
        let overloaded = self.message.to_lowercase().contains("overloaded").then_some(529);
        let code = self.code.parse().ok().filter(|code| (400..600).contains(code));
        code.or(named).or(overloaded).unwrap_or(400)
    }

    /// Seconds to wait, from a detail such as `"retryDelay":"38s"`.
    pub fn retry_delay(&self) -> Option<f64> {
        let delays =
            self.details.as_array()?.iter().filter_map(|detail| detail["retryDelay"].as_str());
        delays.filter_map(|delay| delay.strip_suffix('s')?.parse().ok()).next()
    }

    /// The whole numbers that stand alone in the message, in whatever language. Limits are among them.
    pub fn numbers(&self) -> Vec<u64> {
        let words =
            self.message.split(|c: char| !(c.is_ascii_alphanumeric() || ".,_-[]".contains(c)));
        words
            .filter_map(|word| word.trim_end_matches(['.', ',', ']']).replace(',', "").parse().ok())
            .collect()
    }
}

pub fn page_title(page: &str) -> &str {
    let after = page.split_once("<title>").or_else(|| page.split_once("<h1>"));
    after.and_then(|(_, rest)| rest.split('<').next()).unwrap_or_default()
}
