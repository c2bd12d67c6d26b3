//! What the proxy needs from a body: the model that it names, and its images.

use bytes::Bytes;
use hyper::StatusCode;

use super::api::Operation;
use super::json::{Document, Node};
use super::refusal::Refusal;
use super::scan::Scan;
use crate::records::Dialect;

const MAX_MODEL_NAME: usize = 512;
/// Above what any provider takes.
const MAX_IMAGES: usize = 2000;

#[derive(Default)]
pub struct Contents {
    pub model: Option<String>,
    pub scan: Scan,
}

impl Contents {
    pub fn read(json: Bytes, dialect: Dialect, operation: Operation) -> Result<Self, Refusal> {
        let document = match Document::parse(json) {
            Ok(document) if document.root().is_object() => document,
            _ if operation == Operation::Other => return Ok(Self::default()),
            Ok(_) => return Err(Refusal::bad_request("the body must be a JSON object")),
            Err(why) => {
                return Err(Refusal::bad_request(format!("the body cannot be read: {why}")));
            }
        };
        let root = document.root();
        let requests = match operation {
            Operation::Ask | Operation::Count => vec![root],
            Operation::Batch => root.list("requests").filter_map(|one| one.get("params")).collect(),
            Operation::Other => Vec::new(),
        };
        let model = requests.first().unwrap_or(&root).get("model");
        let model = model.filter(|model| model.raw() != b"null").map(model_name).transpose()?;
        let scan = Scan::of(dialect, requests);
        if scan.images.len() > MAX_IMAGES {
            let message =
                format!("the body holds over {MAX_IMAGES} images. Compact the conversation.");
            return Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message));
        }
        Ok(Self { model, scan })
    }
}

fn model_name(model: Node<'_>) -> Result<String, Refusal> {
    let name = model.text().filter(|name| name.len() <= MAX_MODEL_NAME);
    name.map(String::from).ok_or_else(|| Refusal::bad_request("`model` must be a model's name"))
}
