//! What the dialects share in reading and writing a list of parts.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{chat, messages, responses};
use crate::records::{
    Code, Extra, Failure, Image, ImageLocation, Opaque, Part, Record, TextPart, WireImage,
};

/// Parts that hold other parts: their `type`, where those are, and whether a tool gave them.
const CONTAINERS: [(&str, &str, bool); 5] = [
    ("tool_result", "/content", true),
    ("mcp_tool_result", "/content", true),
    ("document", "/source/content", false),
    ("function_call_output", "/output", true),
    ("custom_tool_call_output", "/output", true),
];

/// A message's content as a client wrote it. An image is found in any dialect's shape.
///
/// It never fails: one damaged part must not cost a conversation.
pub fn read(content: Value) -> Vec<Part> {
    let values = match content {
        Value::Null => Vec::new(),
        Value::Array(values) => values,
        Value::String(text) if !text.is_empty() => {
            return vec![Part::Text(TextPart { text, is_bare: true, ..TextPart::default() })];
        }
        single => vec![single],
    };
    values.into_iter().map(read_part).filter(|part| part.as_text() != Some("")).collect()
}

pub fn read_part(value: Value) -> Part {
    let is_record = ["path", "file", "data"].iter().any(|field| value.get(field).is_some());
    let kind = value.get("type").and_then(Value::as_str).map(str::to_owned);
    let part = match kind.as_deref() {
        Some("text" | "input_text" | "output_text") => Ok(read_text(value)),
        Some("image_url") => chat::read_image(value).map(Part::from),
        Some("input_image") => responses::read_image(value).map(Part::from),
        Some("image") if value["source"].is_object() => messages::read_image(value).map(Part::from),
        Some("image" | "error") => Record::deserialize(value).map(|record| match record {
            Record::Image(image) => image.into(),
            Record::Error(failure) => broken(failure),
        }),
        None if is_record => Image::deserialize(value).map(Part::from),
        _ => Ok(match value {
            Value::Object(_) => Part::Opaque(read_opaque(value)),
            Value::String(text) => Part::text(text),
            Value::Null => Part::text(""),
            other => Part::text(other.to_string()),
        }),
    };
    part.unwrap_or_else(|error| {
        let message = format!("the image part is not valid: {error}");
        broken(Failure::new(Code::BadRecord, message, "Attach it again."))
    })
}

fn broken(failure: Failure) -> Part {
    WireImage::at(ImageLocation::Broken(Box::new(failure))).into()
}

fn read_text(part: Value) -> Part {
    let mut extra = fields(part, &["type"]);
    let text = match extra.remove("text") {
        Some(Value::String(text)) => text,
        None | Some(Value::Null) => String::new(),
        Some(other) => other.to_string(),
    };
    Part::Text(TextPart { text, extra, ..TextPart::default() })
}

pub fn read_opaque(mut value: Value) -> Opaque {
    let container = CONTAINERS.into_iter().find(|(kind, ..)| value["type"] == *kind);
    if let Some((_, pointer, is_tool_result)) = container
        && let Some(inner @ Value::Array(_)) = value.pointer_mut(pointer)
    {
        let parts = read(inner.take());
        return Opaque { value, parts, pointer: Some(pointer.into()), is_tool_result };
    }
    Opaque { value, ..Opaque::default() }
}

pub fn write_opaque(part: &Opaque, write: impl Fn(&Part) -> Option<Value>) -> Value {
    let mut value = part.value.clone();
    if let Some(inner) = part.pointer.as_ref().and_then(|pointer| value.pointer_mut(pointer)) {
        *inner = part.parts.iter().filter_map(write).collect();
    }
    value
}

/// The text of content that came as a plain string and is still no more than that.
pub fn bare_text(parts: &[Part]) -> Option<&str> {
    match parts {
        [] => Some(""),
        [Part::Text(part)] if part.is_bare => Some(&part.text),
        _ => None,
    }
}

/// An object's fields, less those named.
pub fn fields(object: Value, without: &[&str]) -> Extra {
    let Value::Object(object) = object else { return Extra::new() };
    object.into_iter().filter(|(name, _)| !without.contains(&name.as_str())).collect()
}

/// An object of `known` fields, followed by those that wave only carries.
pub fn object<const N: usize>(known: [(&str, Value); N], extra: &Extra) -> Value {
    let mut object: Map<_, _> =
        known.into_iter().map(|(name, value)| (name.into(), value)).collect();
    for (name, value) in extra {
        object.entry(name).or_insert_with(|| value.clone());
    }
    object.into()
}

/// The image as a URL, for the two dialects that take one.
pub fn url(location: &ImageLocation) -> String {
    match location {
        ImageLocation::Inline(media_type, data) => data.to_url(*media_type),
        ImageLocation::Url(url) | ImageLocation::FileId(url) => url.clone(),
        // The gate has made a note of these, or checked them.
        ImageLocation::Unchecked(_) | ImageLocation::Broken(_) => String::new(),
    }
}
