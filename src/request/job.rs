//! One request, as `wave` hands it to `wave-convert --job`.
//!
//! The model's settings come resolved and trusted, so the child reads no settings file. It writes
//! a line with the manifest or the failure, and then the body.

use std::io::{self, Write};

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::{Converted, Converter, Manifest};
use crate::dialect::Request;
use crate::filters::{Filter, Invocation, Started};
use crate::records::Failure;

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub converter: Converter,
    pub request: Request,
    /// The index of the message whose images must all go.
    pub question: Option<usize>,
}

impl Job {
    pub fn invocation() -> Invocation {
        Invocation::new(Filter::Convert).flag("--job", true)
    }

    pub fn run_here(self) -> Result<(Manifest, Bytes), Failure> {
        let Converted { body, manifest } = self.convert()?;
        let body = serde_json::to_vec(&body).map_err(|error| Filter::Convert.unusable(error))?;
        Ok((manifest, body.into()))
    }

    pub fn run_in(self, child: Started) -> Result<(Manifest, Bytes), Failure> {
        let unusable = |error| Filter::Convert.unusable(error);
        let job = serde_json::to_vec(&self).map_err(unusable)?;
        drop(self);
        let mut body = Bytes::from(child.finish(&job)?.stdout);
        let head = body.split_to(memchr::memchr(b'\n', &body).map_or(0, |end| end + 1));
        let manifest =
            serde_json::from_slice::<Result<Manifest, Failure>>(&head).map_err(unusable)?;
        Ok((manifest?, body))
    }

    /// The child's side of `run_in`.
    pub fn answer(self, mut to: impl Write) -> io::Result<()> {
        let converted = self.convert();
        serde_json::to_writer(&mut to, &converted.as_ref().map(|converted| &converted.manifest))?;
        to.write_all(b"\n")?;
        converted
            .iter()
            .try_for_each(|converted| serde_json::to_writer(&mut to, &converted.body))?;
        to.flush()
    }

    fn convert(self) -> Result<Converted, Failure> {
        self.converter.convert(self.request, self.question).map_err(super::first)
    }
}
