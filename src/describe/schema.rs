//! A JSON Schema, and the check of a model's answer against it.

use std::path::Path;

use boon::{Compiler, SchemaIndex, Schemas};
use serde_json::Value;

use crate::records::{Failure, text};

/// Where in prose a JSON value might start; more tries than this would be quadratic.
const MAX_STARTS: usize = 20;

pub struct Schema {
    pub source: Value,
    compiled: Schemas,
    root: SchemaIndex,
}

impl Schema {
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let invalid = |why: String| {
            let hint = r#"Give a JSON Schema, such as {"type":"object","required":["title"]}."#;
            Failure::fatal(format!("the schema is not valid: {why}"), hint).at(path)
        };
        let json = text::read_file(path).map_err(|error| Failure::io(path, &error))?;
        let source: Value =
            serde_json::from_str(&json).map_err(|error| invalid(error.to_string()))?;
        let (mut compiler, mut compiled) = (Compiler::new(), Schemas::new());
        let refused = |error| invalid(format!("{error:#}"));
        compiler.add_resource("urn:wave:schema", source.clone()).map_err(refused)?;
        let root = compiler.compile("urn:wave:schema", &mut compiled).map_err(refused)?;
        Ok(Self { source, compiled, root })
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
