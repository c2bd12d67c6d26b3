//! Requests and answers as files, for providers' batch APIs and `vllm run-batch`.
//!
//! A request's id holds the key of its result. So an answer needs no other record of what was asked,
//! and can be filed whenever and in whatever order it comes.

mod answers;
mod requests;

use serde_json::json;

pub use self::answers::Answers;
pub use self::requests::{Request, RequestFiles};
use crate::results::{Digest, Job, Key};

/// The ids of one job's requests: `wave-JOB-IMAGE-SENT`, within the 64 characters that Anthropic takes.
#[derive(Clone)]
pub struct Ids {
    job: Job,
    prefix: String,
}

impl Ids {
    pub fn new(job: &Job) -> Self {
        let digest = Digest::of(json!([job.digest, job.fit]).to_string().as_bytes());
        Self { job: job.clone(), prefix: format!("wave-{digest:.12}-") }
    }

    pub fn of(&self, key: &Key) -> String {
        let image = key.image.as_ref().map(Digest::to_string).unwrap_or_default();
        format!("{}{image}-{:08x}", self.prefix, key.sent.unwrap_or_default())
    }

    /// Nothing for an id of another job.
    fn key(&self, id: &str) -> Option<Key> {
        let (image, sent) = id.strip_prefix(&self.prefix)?.split_once('-')?;
        let (image, sent) = (Digest::parse(image)?, u32::from_str_radix(sent, 16).ok()?);
        Some(Key { image: Some(image), sent: Some(sent), ..self.job.key() })
    }
}
