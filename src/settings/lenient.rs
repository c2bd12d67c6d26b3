//! Reads JSON into structs whatever the case and separators of its keys, and whether or not its
//! numbers and booleans are in quotes.
//!
//! `baseUrl`, `base_url` and `BaseURL` all mean `baseURL`. As an unknown key, each would silently
//! send a model's requests somewhere else. The right spellings are those that serde asks for, so
//! no list here repeats them.

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde::de::value::MapDeserializer;
use serde::de::{DeserializeOwned, IntoDeserializer, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};
use serde_json::{Error, Value};

/// An object that was read as a struct.
#[derive(Debug, Clone)]
pub struct Section {
    /// The keys that lead to it.
    pub path: Vec<String>,
    pub fields: &'static [&'static str],
    pub unknown_keys: Vec<String>,
}

/// The value with its sections; or an error, and the path of the value that was being read.
pub fn read<T: DeserializeOwned>(value: &Value) -> Result<(T, Vec<Section>), (Error, Vec<String>)> {
    let trail = Trail::default();
    match T::deserialize(Lenient { value, path: Vec::new(), trail: &trail }) {
        Ok(read) => Ok((read, trail.sections.take())),
        Err(error) => Err((error, trail.last_path.take())),
    }
}

/// `key` without case or separators.
pub fn folded(key: &str) -> String {
    key.chars()
        .filter(|c| !c.is_whitespace() && !"_-".contains(*c))
        .collect::<String>()
        .to_lowercase()
}

#[derive(Default)]
struct Trail {
    sections: RefCell<Vec<Section>>,
    last_path: RefCell<Vec<String>>,
}

struct Lenient<'a> {
    value: &'a Value,
    path: Vec<String>,
    trail: &'a Trail,
}

impl<'a> Lenient<'a> {
    fn visit_entries<V: Visitor<'a>>(
        &self,
        entries: impl Iterator<Item = (&'a str, &'a Value)>,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_map(MapDeserializer::new(entries.map(|(key, value)| {
            let path = [self.path.as_slice(), &[key.to_owned()]].concat();
            self.trail.last_path.replace(path.clone());
            (key, Lenient { value, path, trail: self.trail })
        })))
    }
}

impl<'a> IntoDeserializer<'a, Error> for Lenient<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'a> Deserializer<'a> for Lenient<'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.value.deserialize_any(visitor)
    }

    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value.as_str().and_then(|text| text.trim().to_lowercase().parse().ok()) {
            Some(quoted) => visitor.visit_bool(quoted),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_u32<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_u64(visitor)
    }

    fn deserialize_u64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        let text = self.value.as_str().map_or_else(|| self.value.to_string(), String::from);
        match text.trim().trim_end_matches(".0").parse() {
            Ok(whole) => visitor.visit_u64(whole),
            Err(_) => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.value.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    /// A map's keys are the user's own names, so they stay as written.
    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        let Value::Object(object) = self.value else { return self.deserialize_any(visitor) };
        self.visit_entries(object.iter().map(|(key, value)| (key.as_str(), value)), visitor)
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        // serde would also take an array, as the fields in their order.
        let Value::Object(object) = self.value else { return self.value.deserialize_map(visitor) };
        let (mut known, mut unknown_keys) = (BTreeMap::new(), Vec::new());
        for (key, value) in object {
            let wanted = folded(key);
            match fields.iter().find(|field| folded(field) == wanted) {
                Some(field) => drop(known.insert(*field, value)),
                None => unknown_keys.push(key.clone()),
            }
        }
        let section = Section { path: self.path.clone(), fields, unknown_keys };
        self.trail.sections.borrow_mut().push(section);
        self.visit_entries(known.into_iter(), visitor)
    }

    forward_to_deserialize_any! {
        <W: Visitor<'a>>
        i8 i16 i32 i64 u8 u16 f32 f64 char str string bytes byte_buf unit unit_struct
        seq tuple tuple_struct enum identifier ignored_any
    }
}
