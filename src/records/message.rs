//! Chat Completions messages whose parts may be image records.

use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::{Code, Extra, Failure, Image, Record};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub role: Role,
    #[serde(default)]
    pub content: Content,
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub tool_calls: Vec<ToolCall>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_call_id: Option<String>,
    /// Provider fields such as `reasoning_content`, which must go back verbatim.
    #[serde(flatten)]
    pub extra: Extra,
}

impl Message {
    pub fn new(role: Role, text: impl Into<String>) -> Self {
        let text = text.into();
        let parts = if text.is_empty() { Vec::new() } else { vec![Part::Text(text)] };
        let content = Content(parts);
        Self { role, content, tool_calls: Vec::new(), tool_call_id: None, extra: Extra::new() }
    }

    pub fn tool_result(call: &ToolCall, text: impl Into<String>) -> Self {
        Self { tool_call_id: Some(call.id.clone()), ..Self::new(Role::Tool, text) }
    }

    pub fn with_images(mut self, images: impl IntoIterator<Item = Image>) -> Self {
        self.content.0.extend(images.into_iter().map(|image| Part::Image(Box::new(image))));
        self
    }

    pub fn text(&self) -> String {
        self.content.text()
    }

    pub fn images(&self) -> impl DoubleEndedIterator<Item = &Image> {
        self.content.0.iter().filter_map(|part| match part {
            Part::Image(image) => Some(&**image),
            _ => None,
        })
    }

    pub fn images_mut(&mut self) -> impl Iterator<Item = &mut Image> {
        self.content.0.iter_mut().filter_map(|part| match part {
            Part::Image(image) => Some(&mut **image),
            _ => None,
        })
    }

    /// Puts a note in place of the image with this number.
    pub fn leave_out(&mut self, number: u32, why: &str) {
        for part in &mut self.content.0 {
            if let Part::Image(image) = part
                && image.number() == number
            {
                *part = Part::Text(image.left_out(why));
            }
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    System,
    User,
    Assistant,
    Tool,
    #[serde(untagged)]
    Other(String),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolCall {
    pub id: String,
    #[serde(skip_serializing_if = "Function::is_absent")]
    pub function: Function,
    /// `type`, and provider fields such as Gemini's `extra_content`.
    #[serde(flatten)]
    pub extra: Extra,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Function {
    pub name: String,
    #[serde(deserialize_with = "json_text")]
    pub arguments: String,
}

impl Function {
    fn is_absent(&self) -> bool {
        *self == Self::default()
    }
}

/// A message's parts. Text alone is written as a plain string, which every server takes.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Content(pub Vec<Part>);

impl Content {
    pub fn text(&self) -> String {
        let texts = self.0.iter().filter_map(|part| match part {
            Part::Text(text) => Some(text.as_str()),
            _ => None,
        });
        texts.collect::<Vec<_>>().join("\n")
    }
}

impl Serialize for Content {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.iter().all(|part| matches!(part, Part::Text(_))) {
            serializer.serialize_str(&self.text())
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Content {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let values = match Value::deserialize(deserializer)? {
            Value::Null => Vec::new(),
            Value::Array(values) => values,
            single => vec![single],
        };
        let is_empty = |part: &Part| matches!(part, Part::Text(text) if text.is_empty());
        Ok(Self(values.into_iter().map(Part::from).filter(|part| !is_empty(part)).collect()))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Part {
    Text(String),
    Image(Box<Image>),
    Url(ImageUrl),
    /// An error record, or an image part too damaged to read.
    Broken(Box<Failure>),
    /// Audio, files and whatever providers add next.
    Other(Value),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ImageUrl {
    pub url: String,
    /// `detail`, for one.
    #[serde(flatten)]
    pub extra: Extra,
}

/// Never fails: one damaged part must not cost a conversation.
impl From<Value> for Part {
    fn from(mut value: Value) -> Self {
        let is_record = ["path", "file", "data"].iter().any(|field| value.get(field).is_some());
        let kind = value.get("type").and_then(Value::as_str).map(str::to_owned);
        let part = match kind.as_deref() {
            Some("text") => return Self::from(value["text"].take()),
            Some("image_url") => match value["image_url"].take() {
                Value::String(url) => Ok(Self::Url(ImageUrl { url, extra: Extra::new() })),
                object => serde_json::from_value(object).map(Self::Url),
            },
            Some("image" | "error") => serde_json::from_value(value).map(|record| match record {
                Record::Image(image) => Self::Image(Box::new(image)),
                Record::Error(failure) => Self::Broken(Box::new(failure)),
            }),
            None if is_record => serde_json::from_value(value).map(Self::Image),
            _ => Ok(match value {
                Value::String(text) => Self::Text(text),
                Value::Null => Self::Text(String::new()),
                Value::Object(_) => Self::Other(value),
                other => Self::Text(other.to_string()),
            }),
        };
        part.unwrap_or_else(|error| {
            let message = format!("the image part is not valid: {error}");
            Self::Broken(Box::new(Failure::new(Code::BadRecord, message, "Attach it again.")))
        })
    }
}

impl Serialize for Part {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Text(text) => typed(serializer, "text", text),
            Self::Url(url) => typed(serializer, "image_url", url),
            Self::Image(image) => Record::Image((**image).clone()).serialize(serializer),
            Self::Broken(failure) => Record::Error((**failure).clone()).serialize(serializer),
            Self::Other(value) => value.serialize(serializer),
        }
    }
}

/// `{"type":KIND,KIND:value}`
fn typed<S: Serializer>(to: S, kind: &str, value: &impl Serialize) -> Result<S::Ok, S::Error> {
    let mut map = to.serialize_map(Some(2))?;
    map.serialize_entry("type", kind)?;
    map.serialize_entry(kind, value)?;
    map.end()
}

/// Reads `null` as the type's default.
pub fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// A string as it is, `null` as nothing, and any other value as its JSON.
pub fn json_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(match Value::deserialize(deserializer)? {
        Value::String(text) => text,
        Value::Null => String::new(),
        other => other.to_string(),
    })
}

/// Tokens that a call used.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    #[serde(deserialize_with = "or_default")]
    pub prompt_tokens: u64,
    #[serde(deserialize_with = "or_default")]
    pub completion_tokens: u64,
    #[serde(deserialize_with = "or_default")]
    pub total_tokens: u64,
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.prompt_tokens = self.prompt_tokens.saturating_add(other.prompt_tokens);
        self.completion_tokens = self.completion_tokens.saturating_add(other.completion_tokens);
        self.total_tokens = self.total_tokens.saturating_add(other.total_tokens);
    }
}

/// A request body. wave reads two of its fields and keeps the rest.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Body {
    #[serde(default, deserialize_with = "or_default")]
    pub model: String,
    pub messages: Vec<Message>,
    #[serde(flatten)]
    pub extra: Extra,
}
