//! Writing requests into files that a provider takes as they are.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use bytes::Bytes;

use super::Ids;
use crate::dialect;
use crate::records::{Code, Dialect, Failure};
use crate::store::private;

pub struct Request {
    pub id: String,
    /// JSON on one line.
    pub body: Bytes,
}

/// The text around and between the requests of one file, and its provider's limits.
struct Format {
    extension: &'static str,
    head: &'static str,
    separator: &'static str,
    tail: &'static str,
    max_requests: usize,
    max_bytes: usize,
}

/// The file to upload to OpenAI's Batch API.
const OPENAI: Format = Format {
    extension: "jsonl",
    head: "",
    separator: "\n",
    tail: "\n",
    max_requests: 50_000,
    max_bytes: 200_000_000,
};

/// The body of the call that creates one of Anthropic's Message Batches.
const ANTHROPIC: Format = Format {
    extension: "json",
    head: "{\"requests\":[\n",
    separator: ",\n",
    tail: "\n]}\n",
    max_requests: 100_000,
    max_bytes: 256_000_000,
};

pub struct RequestFiles {
    folder: PathBuf,
    format: Format,
    /// What stands between a request's id and its body.
    fields: String,
}

impl RequestFiles {
    pub fn new(folder: &Path, dialect: Dialect, per_file: Option<NonZeroUsize>) -> Self {
        let (mut format, fields) = match dialect {
            Dialect::Messages => (ANTHROPIC, r#""params":"#.into()),
            Dialect::Chat | Dialect::Responses => {
                let path = dialect::api(dialect).path();
                (OPENAI, format!(r#""method":"POST","url":"/v1/{path}","body":"#))
            }
        };
        format.max_requests = format.max_requests.min(per_file.map_or(usize::MAX, usize::from));
        Self { folder: folder.into(), format, fields }
    }

    /// Makes the folder, and gives the files of this job's earlier requests.
    pub fn prepare(&self, ids: &Ids) -> Result<Vec<PathBuf>, Failure> {
        let failed = |error| self.unwritable(&error);
        private::create_dir(&self.folder).map_err(failed)?;
        let mut earlier = Vec::new();
        for entry in fs::read_dir(&self.folder).map_err(failed)? {
            let path = entry.map_err(failed)?.path();
            if !is_named_as_requests(&path) {
                continue;
            }
            if !(path.is_file()
                && head(&path).contains(&format!(r#"{{"custom_id":"{}"#, ids.prefix)))
            {
                let message =
                    "is in the way, and holds no requests of this prompt, schema and model";
                return Err(Failure::fatal(message, "Give --requests another folder.").at(&path));
            }
            earlier.push(path);
        }
        Ok(earlier)
    }

    /// Removes `earlier` requests, which would be paid for again.
    pub fn remove(&self, earlier: &[PathBuf]) -> Result<(), Failure> {
        earlier.iter().try_for_each(fs::remove_file).map_err(|error| self.unwritable(&error))
    }

    /// Writes as many files as it takes, each whole or not at all, and gives their number.
    pub fn write(&self, requests: impl IntoIterator<Item = Request>) -> Result<usize, Failure> {
        let Format { extension, head, separator, tail, max_requests, max_bytes } = self.format;
        let mut items = requests.into_iter().map(|request| self.item(request)).peekable();
        let mut files = 0;
        while let Some(first) = items.next() {
            files += 1;
            let mut bytes = head.len() + first.len() + tail.len();
            if bytes > max_bytes {
                let hint = "Lower image.maxRequestBytes in the model's settings.";
                return Err(Failure::new(
                    Code::TooLarge,
                    "one request is more than a file may hold",
                    hint,
                ));
            }
            let fill = |file: &mut File| {
                let mut file = BufWriter::new(file);
                file.write_all(head.as_bytes())?;
                file.write_all(&first)?;
                for _ in 1..max_requests {
                    let fits = |item: &Vec<u8>| bytes + separator.len() + item.len() <= max_bytes;
                    let Some(item) = items.next_if(fits) else { break };
                    bytes += separator.len() + item.len();
                    file.write_all(separator.as_bytes())?;
                    file.write_all(&item)?;
                }
                file.write_all(tail.as_bytes())?;
                file.flush()
            };
            let path = self.folder.join(format!("requests-{files:04}.{extension}"));
            private::replace(&path, fill).map_err(|error| self.unwritable(&error))?;
        }
        Ok(files)
    }

    fn item(&self, Request { id, body }: Request) -> Vec<u8> {
        [format!(r#"{{"custom_id":"{id}",{}"#, self.fields).as_bytes(), body.trim_ascii(), b"}"]
            .concat()
    }

    fn unwritable(&self, error: &io::Error) -> Failure {
        let hint = "Give --requests a folder that you can write to, on a disk with room.";
        Failure::fatal(format!("the requests cannot be written: {error}"), hint).at(&self.folder)
    }
}

fn is_named_as_requests(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()?.strip_prefix("requests-"));
    name.and_then(|name| name.split_once('.')).is_some_and(|(number, extension)| {
        number.parse::<u32>().is_ok()
            && [OPENAI.extension, ANTHROPIC.extension].contains(&extension)
    })
}

fn head(path: &Path) -> String {
    File::open(path).and_then(|file| io::read_to_string(file.take(64))).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[test]
    fn files_are_full_but_never_over_their_limit() {
        let mut random = fastrand::Rng::with_seed(3);
        for dialect in [Dialect::Chat, Dialect::Messages].repeat(10) {
            let folder = tempfile::tempdir().unwrap();
            let mut files = RequestFiles::new(folder.path(), dialect, None);
            files.format.max_bytes = random.usize(400..500);
            let request = |id: usize| {
                let body = format!("\"{}\"", "x".repeat(random.usize(..40))).into();
                Request { id: id.to_string(), body }
            };
            let count = files.write((0..20).map(request)).unwrap();

            let mut ids = Vec::new();
            for number in 1..=count {
                let name = format!("requests-{number:04}.{}", files.format.extension);
                let text = fs::read_to_string(folder.path().join(name)).unwrap();
                let room = files.format.max_bytes.checked_sub(text.len()).unwrap();
                assert!(room < 120 || number == count);
                for value in serde_json::Deserializer::from_str(&text).into_iter::<Value>() {
                    let value = value.unwrap();
                    let requests = value["requests"].as_array().cloned().unwrap_or(vec![value]);
                    ids.extend(requests.iter().map(|request| request["custom_id"].clone()));
                }
            }
            assert_eq!(ids, (0..20).map(|id| id.to_string()).collect::<Vec<_>>());
        }
    }
}
