//! Filing the answers that a provider's batch gave.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::Ids;
use crate::describe::Describer;
use crate::records::{Code, Failure, Frames, Usage, text};
use crate::results::{Description, Digest, Key, Results};

/// A line of OpenAI's or vLLM's output or error file, or of Anthropic's results.
#[derive(Deserialize)]
struct Answer<'a> {
    custom_id: String,
    #[serde(borrow)]
    response: Option<Response<'a>>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
    #[serde(borrow)]
    result: Option<MessageResult<'a>>,
}

#[derive(Deserialize)]
struct Response<'a> {
    status_code: Option<u16>,
    #[serde(borrow)]
    body: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct MessageResult<'a> {
    /// `succeeded`, `errored`, `canceled` or `expired`.
    #[serde(rename = "type")]
    kind: String,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
}

/// What stands in for the status of an error that came without one.
const SOME_ERROR: u16 = 400;

pub struct Answers<'a> {
    ids: Ids,
    describer: &'a Describer,
    described: HashSet<Digest>,
    /// The images whose only answers are no good.
    pub failures: HashMap<Digest, Failure>,
    /// Lines that are no answers to this job.
    pub strays: Vec<Failure>,
    /// Lines that are.
    pub count: usize,
    /// The tokens of the answers that were filed.
    pub used: Usage,
}

impl<'a> Answers<'a> {
    pub fn new(ids: Ids, describer: &'a Describer, results: &Results) -> Self {
        Self {
            ids,
            describer,
            described: results.described(),
            failures: HashMap::new(),
            strays: Vec::new(),
            count: 0,
            used: Usage::default(),
        }
    }

    /// Adds each good answer in the file to `results`, unless its image has a description. They
    /// have no path until a batch meets their images.
    pub fn file(&mut self, path: &Path, results: &mut Results) -> Result<(), Failure> {
        let unreadable = |error: io::Error| {
            let hint = "Give --answers the files that the batch made. Name the images before it.";
            Failure::fatal(format!("the answers cannot be read: {error}"), hint).at(path)
        };
        let source: Box<dyn Read> = match path == Path::new("-") {
            true => Box::new(io::stdin()),
            false => Box::new(File::open(path).map_err(unreadable)?),
        };
        for frame in Frames::new(BufReader::new(text::decoded(source))) {
            let frame = frame.map_err(unreadable)?;
            match self.check(&frame.json) {
                Ok((key, checked)) => self.keep(key, checked, results)?,
                Err((why, hint)) => {
                    let message = format!("line {} {why}", frame.line);
                    self.strays.push(Failure::new(Code::BadRecord, message, hint).at(path));
                }
            }
        }
        Ok(())
    }

    fn check(&self, json: &[u8]) -> Result<(Key, Result<Description, Failure>), Stray> {
        let answer: Answer = serde_json::from_slice(json).map_err(|_| NOT_AN_ANSWER)?;
        let key = self.ids.key(&answer.custom_id).ok_or(OTHER_JOB)?;
        let read = |status, body: &RawValue| self.describer.read_answer(status, body.get());
        let checked = match answer {
            Answer { error: Some(error), response, .. } => {
                let status = response.and_then(|it| it.status_code).filter(|&status| status >= 400);
                let body = format!(r#"{{"error":{error}}}"#);
                self.describer.read_answer(status.unwrap_or(SOME_ERROR), &body)
            }
            Answer { response: Some(Response { status_code, body }), .. } => {
                read(status_code.unwrap_or(200), body.unwrap_or(RawValue::NULL))
            }
            Answer { result: Some(MessageResult { kind, message, error }), .. } => {
                match (kind.as_str(), message, error) {
                    ("succeeded", Some(message), _) => read(200, message),
                    (_, _, Some(error)) => read(SOME_ERROR, error),
                    _ => Err(Failure::new(
                        Code::RequestFailed,
                        format!("the batch gave no answer: {}", text::one_line(&kind)),
                        "Write its request again, or describe it directly.",
                    )),
                }
            }
            _ => return Err(NOT_AN_ANSWER),
        };
        Ok((key, checked))
    }

    fn keep(
        &mut self,
        key: Key,
        checked: Result<Description, Failure>,
        results: &mut Results,
    ) -> Result<(), Failure> {
        self.count += 1;
        let Some(image) = key.image.clone().filter(|image| !self.described.contains(image)) else {
            return Ok(());
        };
        match checked {
            Ok(description) => {
                self.used += description.usage;
                self.failures.remove(&image);
                self.described.insert(image);
                results.add_unplaced(key, description)?;
            }
            Err(failure) => drop(self.failures.insert(image, failure)),
        }
        results.check()
    }
}

/// What is wrong with a line, and the next step.
type Stray = (&'static str, &'static str);

const NOT_AN_ANSWER: Stray = (
    "is not an answer of a batch",
    "Give --answers the batch's output, whole, rather than its requests.",
);
const OTHER_JOB: Stray = (
    "answers a request that was made with another prompt, schema, model or options",
    "Repeat the command that wrote the requests, with --answers in place of --requests.",
);
