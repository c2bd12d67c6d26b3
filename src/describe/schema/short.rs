//! The short form of a schema: `merchant, total float, tags list: what it is about`.

use serde_json::{Map, Value, json};

use super::invalid;
use crate::records::Failure;

/// The JSON Schema that `fields` stands for.
///
/// It is part of a batch's key: a change to what this gives makes results files be refused.
pub fn parse(fields: &str) -> Result<Value, Failure> {
    // With a field on each line, a description may hold commas.
    let separators: &[char] = if fields.contains('\n') { &['\n'] } else { &[',', '，', '、'] };
    let mut properties = Map::new();
    for field in fields.split(separators).map(|it| it.trim().trim_end_matches(',')) {
        if field.is_empty() {
            continue;
        }
        let (name, schema) = parse_field(field)?;
        if properties.insert(name.into(), schema).is_some() {
            return Err(invalid(format!("it has the field `{name}` twice")));
        }
    }
    if properties.is_empty() {
        return Err(invalid("it names no field"));
    }
    // Providers that enforce a schema want every field required, and no others allowed.
    let required: Vec<_> = properties.keys().cloned().collect();
    Ok(json!({
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": false,
    }))
}

/// `NAME [TYPE] [: DESCRIPTION]`
fn parse_field(field: &str) -> Result<(&str, Value), Failure> {
    let (head, about) = field.split_once([':', '：']).unwrap_or((field, ""));
    let (head, about) = (head.trim(), about.trim());
    let (name, kind, about) = match head.split_once(char::is_whitespace) {
        Some((name, kind)) => (name, kind.trim(), about),
        // `total: float`, as many languages write it.
        None if named_type(about).is_some() => (head, about, ""),
        None => (head, "text", about),
    };
    if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-')) {
        return Err(invalid(format!("`{field}` does not start with a field's name")));
    }
    let mut schema = named_type(kind).or_else(|| choice(kind)).ok_or_else(|| {
        invalid(format!(
            "`{kind}`, after `{name}`, is not text, int, float, bool, list or a choice such as a|b"
        ))
    })?;
    if !about.is_empty() {
        schema["description"] = about.into();
    }
    Ok((name, schema))
}

/// A value may be null, so that a model need not invent what an image does not show.
fn named_type(name: &str) -> Option<Value> {
    let kind = match name.to_ascii_lowercase().as_str() {
        "text" | "str" | "string" => "string",
        "int" | "integer" => "integer",
        "float" | "number" => "number",
        "bool" | "boolean" => "boolean",
        "list" | "array" => return Some(json!({"type": "array", "items": {"type": "string"}})),
        _ => return None,
    };
    Some(json!({"type": [kind, "null"]}))
}

fn choice(options: &str) -> Option<Value> {
    let options: Vec<_> = options.split('|').map(str::trim).collect();
    (options.len() > 1 && !options.contains(&""))
        .then(|| json!({"type": "string", "enum": options}))
}
