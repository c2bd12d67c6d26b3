//! A JSON Schema, and the check of a model's answer against it.

mod short;

use std::ffi::OsStr;
use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use boon::{Compiler, SchemaIndex, Schemas};
use serde_json::Value;

use crate::records::{Failure, text};

/// Where in prose a JSON value might start; more tries than this would be quadratic.
const MAX_STARTS: usize = 20;
const MAX_FILE_BYTES: u64 = 1 << 20;

pub struct Schema {
    pub source: Value,
    compiled: Schemas,
    root: SchemaIndex,
}

impl Schema {
    /// The value of `--schema`: a file, else JSON, else the short form.
    pub fn from_arg(argument: &OsStr) -> Result<Self, Failure> {
        let path = Path::new(argument);
        match argument.to_str().map(str::trim).filter(|_| !path.exists() || path.is_dir()) {
            Some(json) if json.starts_with('{') => Self::from_json(json),
            Some(fields) if !is_like_a_path(fields) => Self::compile(short::parse(fields)?),
            _ => Self::read(path),
        }
    }

    fn read(path: &Path) -> Result<Self, Failure> {
        let json = File::open(path).and_then(|file| text::read(file.take(MAX_FILE_BYTES + 1)));
        let json = json.map_err(|error| Failure::io(path, &error))?;
        if json.len() as u64 > MAX_FILE_BYTES {
            return Err(invalid("it is over 1 MB").at(path));
        }
        Self::from_json(&json).map_err(|failure| failure.at(path))
    }

    fn from_json(json: &str) -> Result<Self, Failure> {
        Self::compile(serde_json::from_str(json).map_err(invalid)?)
    }

    fn compile(source: Value) -> Result<Self, Failure> {
        let (mut compiler, mut compiled) = (Compiler::new(), Schemas::new());
        compiler.add_resource("urn:wave:schema", source.clone()).map_err(invalid)?;
        let root = compiler.compile("urn:wave:schema", &mut compiled).map_err(invalid)?;
        Ok(Self { source, compiled, root })
    }

    /// `prompt`, with the demand that the answer follow this schema.
    pub fn request(&self, prompt: &str) -> String {
        let demand = "Answer only with JSON that follows this JSON Schema";
        format!("{prompt}\n{demand}: {}", self.source).trim_start().into()
    }

    /// What to say to a model whose answer [`Self::extract`] refused.
    pub fn repair_request(why: &str) -> String {
        format!("That does not follow the schema: {why}. Answer again, with only the JSON.")
    }

    /// The valid JSON in `answer`, which may be fenced or set in prose; else what is wrong.
    pub fn extract(&self, answer: &str) -> Result<Value, String> {
        let answer = answer.rsplit("</think>").next().unwrap_or(answer);
        if let Ok(whole) = serde_json::from_str(answer) {
            return self.check(whole);
        }
        let (mut rest, mut problem) = (answer, None);
        for _ in 0..MAX_STARTS {
            let Some(start) = rest.find(['{', '[']) else { break };
            let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter();
            match values.next() {
                Some(Ok(value)) => match self.check(value) {
                    Ok(value) => return Ok(value),
                    Err(why) => problem = Some(why),
                },
                // A part of JSON that broke off is not the answer, however well it fits.
                Some(Err(error)) if error.is_eof() => return Err("its JSON breaks off".into()),
                _ => {}
            }
            rest = &rest[start + values.byte_offset().max(1)..];
        }
        Err(problem.unwrap_or("it holds no JSON".into()))
    }

    fn check(&self, value: Value) -> Result<Value, String> {
        let problem = self.compiled.validate(&value, self.root).err().map(|error| {
            let causes = error.causes.iter().map(|cause| format!("{cause:#}"));
            text::one_line(&causes.take(5).collect::<Vec<_>>().join("; "))
        });
        problem.map_or(Ok(value), Err)
    }
}

/// A mistyped file name must not become a field that every image is then asked for.
fn is_like_a_path(argument: &str) -> bool {
    let is_list = argument.contains(',') || argument.contains(": ");
    argument.to_ascii_lowercase().ends_with(".json")
        || (!is_list && argument.contains(['.', '/', '\\']))
}

fn invalid(why: impl Display) -> Failure {
    Failure::fatal(
        format!("the schema is not valid: {why:#}"),
        "Give a JSON Schema, or fields such as 'merchant, total float, date: as YYYY-MM-DD'.",
    )
}
