//! A tool's arguments: read in any of the forms that models write, and described by their type.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::records::{Code, Failure, Region};

pub fn parse_arguments<T: DeserializeOwned>(json: &str) -> Result<T, Failure> {
    serde_json::from_str(if json.trim().is_empty() { "{}" } else { json }).map_err(|error| {
        let message = format!("the arguments are not valid: {error}");
        Failure::new(
            Code::BadRecord,
            message,
            "Call the tool again with JSON that fits its schema.",
        )
    })
}

/// The schema of `T`, without references or a title, which some providers refuse.
/// The doc comments of its fields are what a model reads.
pub fn schema_of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::default().with(|settings| {
        (settings.inline_subschemas, settings.meta_schema) = (true, None);
    });
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.remove("description");
    schema.into()
}

/// A whole number, which models also write as `"3"`, `3.0` or `null`.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "Value")]
pub struct Count(u32);

impl Count {
    /// Some models fill in every argument, with zeros for those that they do not mean.
    pub fn given(self) -> Option<u32> {
        Some(self.0).filter(|count| *count > 0)
    }
}

impl TryFrom<Value> for Count {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let written = || value.as_str()?.trim().parse().ok();
        let number = if value.is_null() { Some(0.0) } else { value.as_f64().or_else(written) };
        let count =
            number.filter(|number| *number >= 0.0).map(|number| Self(number.round() as u32));
        count.ok_or_else(|| format!("expected a whole number, not {value}"))
    }
}

impl JsonSchema for Count {
    fn schema_name() -> Cow<'static, str> {
        "Count".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "integer"})
    }
}

/// A region, in any of the forms that models write.
#[derive(Default, Deserialize)]
#[serde(untagged, expecting = "`region` must have x, y, width and height, in whole pixels")]
pub enum Zoom {
    #[default]
    Whole,
    Fields(Sides),
    Text(String),
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sides {
    x: Count,
    y: Count,
    width: Count,
    height: Count,
}

impl Zoom {
    pub fn region(self) -> Result<Option<Region>, Failure> {
        let text = match self {
            Self::Fields(Sides { x, y, width, height }) if width.0 > 0 || height.0 > 0 => {
                Region { x: x.0, y: y.0, width: width.0, height: height.0 }.to_string()
            }
            Self::Text(text) if !text.trim().is_empty() => text,
            _ => return Ok(None),
        };
        let invalid = |why: &str| Failure::new(Code::BadRecord, "the region is not valid", why);
        text.parse().map(Some).map_err(invalid)
    }
}

/// Only the one form that a model should write.
impl JsonSchema for Zoom {
    fn schema_name() -> Cow<'static, str> {
        "Zoom".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let count = Count::json_schema(generator);
        json_schema!({
            "type": "object",
            "description": "Zooms into an image, in the original's pixels",
            "properties": {"x": count, "y": count, "width": count, "height": count},
            "required": ["x", "y", "width", "height"],
        })
    }
}
