//! One description that matches.

use std::borrow::Cow;
use std::collections::HashMap;
use std::num::NonZero;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::thread;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::Query;
use crate::records::{Events, Failure, Image};
use crate::results::entry::VERSION;
use crate::results::key::{Fate, Kind};
use crate::results::picture::picture;
use crate::results::{Digest, Entry, Key, Outcome, is_missing};

/// The fields that a search needs. Reading a whole [`Entry`] takes several times as long.
#[derive(Deserialize)]
pub struct Fields<'a> {
    #[serde(rename = "type", borrow)]
    tag: &'a RawValue,
    path: Option<PathBuf>,
    #[serde(default, borrow)]
    text: Cow<'a, str>,
    #[serde(default)]
    json: Value,
    version: u32,
    key: Key,
    #[serde(default)]
    stale: bool,
    #[serde(default)]
    file_missing: bool,
}

impl<'a> Fields<'a> {
    pub fn parse(json: &'a [u8]) -> Option<Self> {
        let fields: Self = serde_json::from_str(str::from_utf8(json).ok()?).ok()?;
        (fields.version <= VERSION && fields.kind().is_some()).then_some(fields)
    }

    fn kind(&self) -> Option<Kind> {
        match self.tag.get() {
            r#""description""# => Some(Kind::Description),
            r#""error""# => Some(Kind::Error),
            _ => None,
        }
    }
}

pub struct Hit {
    json: Box<[u8]>,
    /// Where `json` has the value of `type`.
    tag: Range<usize>,
    pub path: PathBuf,
    key: Key,
    pub(super) score: f32,
    pub(super) stale: bool,
    pub file_missing: bool,
    /// `stale` and `file_missing` as `json` has them.
    logged: (bool, bool),
}

impl Hit {
    pub(super) fn new(json: &[u8], fields: Fields<'_>, query: &Query) -> Option<Self> {
        fields.kind().filter(|kind| *kind == Kind::Description)?;
        let Fields { tag, path, text, key, stale, file_missing, .. } = fields;
        let path = path?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let score = query.score(&words(&text, &fields.json), &name)?;
        let start = tag.get().as_ptr().addr() - json.as_ptr().addr();
        let (tag, logged) = (start..start + tag.get().len(), (stale, file_missing));
        Some(Self { json: json.into(), tag, path, key, score, stale, file_missing, logged })
    }

    pub(super) fn fate(&self, later: &Fields<'_>) -> Fate {
        match later.kind().filter(|_| later.path.as_ref() == Some(&self.path)) {
            Some(kind) => self.key.fate(Kind::Description, &later.key, kind),
            None => Fate::Kept,
        }
    }

    /// The same for one image in several files of results.
    pub(super) fn identity(&self) -> (PathBuf, Option<Digest>) {
        (self.path.clone(), self.key.image.clone())
    }

    /// Finds out which files are missing now.
    pub(super) fn look_for_files(hits: &mut [Self]) {
        let threads = thread::available_parallelism().map_or(1, NonZero::get);
        thread::scope(|scope| {
            for share in hits.chunks_mut(hits.len().div_ceil(threads).max(256)) {
                scope.spawn(move || {
                    // One look at a folder that is gone answers for all its files.
                    let mut gone = HashMap::new();
                    for Self { path, file_missing, .. } in share {
                        let path: &Path = path;
                        let folder = path.parent().filter(|it| !it.as_os_str().is_empty());
                        let name = folder.map(Path::as_os_str);
                        *file_missing = gone.get(&name) == Some(&true) || is_missing(path);
                        if *file_missing {
                            gone.entry(name).or_insert_with(|| folder.is_some_and(is_missing));
                        }
                    }
                });
            }
        });
    }

    /// Its text, or the values of its JSON, and the notes that go with its path.
    pub fn for_reading(&self) -> serde_json::Result<(String, Vec<String>)> {
        let entry = serde_json::from_slice(&self.json)?;
        let entry = Entry { stale: self.stale, file_missing: self.file_missing, ..entry };
        let Outcome::Description(description) = &entry.outcome else {
            return Ok(Default::default());
        };
        let text = description.text.as_deref().unwrap_or_default();
        Ok((words(text, description.json.as_ref().unwrap_or_default()).into(), entry.notes()))
    }

    /// The image, with the description's fields.
    pub fn image(&self, events: &Events) -> Result<Image, Failure> {
        let described: Image = serde_json::from_slice(&self.json).unwrap_or_default();
        let mut extra = described.extra;
        extra.remove("type");
        for (name, is_set) in [("stale", self.stale), ("file_missing", self.file_missing)] {
            extra.remove(name);
            extra.extend(is_set.then(|| (name.into(), true.into())));
        }
        Ok(Image { extra, ..picture(&self.path, &self.key, events)? })
    }

    /// The same as a line of JSON in pieces, where that is the result's own line but for its type.
    pub fn image_line(&self) -> Option<[&[u8]; 4]> {
        let is_plain = self.key.source.is_none() && self.logged == (self.stale, self.file_missing);
        let (before, after) = (&self.json[..self.tag.start], &self.json[self.tag.end..]);
        is_plain.then_some([before, br#""image""#, after, b"\n"])
    }
}

/// What a search looks at: the text, or the values in the JSON and the names of its true fields.
fn words<'a>(text: &'a str, json: &Value) -> Cow<'a, str> {
    fn gather(name: &str, value: &Value, words: &mut Vec<String>) {
        match value {
            Value::Null | Value::Bool(false) => {}
            Value::Bool(true) => words.push(name.into()),
            Value::Number(number) => words.push(number.to_string()),
            Value::String(text) => words.push(text.clone()),
            Value::Array(items) => items.iter().for_each(|item| gather(name, item, words)),
            Value::Object(fields) => fields.iter().for_each(|(name, it)| gather(name, it, words)),
        }
    }
    if json.is_null() {
        return text.into();
    }
    let mut words = Vec::new();
    gather("", json, &mut words);
    words.join(" · ").into()
}
