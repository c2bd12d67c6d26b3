//! `wave-paste | wave-imgcheck --quick | wave-shrink`: what every image passes once.

use std::ffi::OsString;
use std::iter;

use serde::Deserialize;

use super::{Filter, Invocation, Passed, Stage, transcoding};
use crate::images::{self, Fit};
use crate::records::{Code, Event, Events, Failure, Image, Input};

/// What Ctrl+V found.
pub enum Pasted {
    Images(Vec<Result<Image, Failure>>),
    Text(String),
}

#[derive(Clone)]
pub struct Ingest {
    pub fit: Fit,
    /// Errors will be read by a model rather than by the user.
    pub english: bool,
    /// Other formats are converted instead of refused.
    pub convert: bool,
    pub events: Events,
}

impl Ingest {
    /// Files, folders and URLs; with none, the clipboard.
    pub fn sources(&self, sources: &[OsString]) -> Vec<Result<Image, Failure>> {
        let paste = self.paste().flag("--", !sources.is_empty()).args(sources);
        self.trace(&[&paste, &self.check(), &self.shrink()]);
        // Read lazily, so that the later stages start up while wave-paste runs.
        let paste = paste.start();
        let pasted = iter::once_with(move || paste.finish(&[]).map(|output| output.stdout));
        let images = self.check_and_fit(pasted.flat_map(|stdout| match stdout {
            Ok(stdout) => read_records(&stdout),
            Err(failure) => vec![Err(failure)],
        }));
        if images.is_empty() {
            let message = ("there is no image in that folder", "该文件夹中没有图片");
            let hint = ("wave reads PNG, JPEG, GIF and WebP.", "支持 PNG、JPEG、GIF 和 WebP。");
            return vec![Err(Failure::new(Code::NoImage, message, hint))];
        }
        images
    }

    pub fn clipboard_or_text(&self) -> Pasted {
        #[derive(Deserialize)]
        struct TextRecord {
            text: String,
        }
        let paste = self.paste().flag("--or-text", true);
        self.trace(&[&paste, &self.check(), &self.shrink()]);
        match paste.run(&[]) {
            Ok(output) => match serde_json::from_slice(&output.stdout) {
                Ok(TextRecord { text }) => Pasted::Text(text),
                Err(_) => {
                    Pasted::Images(self.check_and_fit(read_records(&output.stdout).into_iter()))
                }
            },
            Err(failure) => Pasted::Images(vec![Err(failure)]),
        }
    }

    pub fn records(&self, records: Vec<Result<Image, Failure>>) -> Vec<Result<Image, Failure>> {
        if records.iter().all(Result::is_err) {
            return records;
        }
        self.trace(&[&self.check(), &self.shrink()]);
        let this = self.clone();
        self.check_and_fit(records.into_iter().map(move |it| transcoding::one(&this, it?)))
    }

    pub fn one(&self, image: Image) -> Result<Image, Failure> {
        let missing = || Err(Filter::Shrink.unusable("it gave no result"));
        self.records(vec![Ok(image)]).pop().unwrap_or_else(missing)
    }

    /// Fits any number of images in bounded memory. wave-shrink checks as it decodes.
    pub fn stream<
        T: Send + 'static,
        I: Iterator<Item = (T, Result<Image, Failure>)> + Send + 'static,
    >(
        &self,
        inputs: I,
    ) -> impl Iterator<Item = (T, Result<Image, Failure>)> + use<T, I> {
        self.trace(&[&self.shrink()]);
        let (this, other) = (self.clone(), self.clone());
        let inputs =
            inputs.map(move |(tag, it)| (tag, it.and_then(|it| transcoding::one(&other, it))));
        Stage::start(self.shrink(), inputs)
            .map(move |(tag, passed)| (tag, this.keep_unfitted(passed)))
    }

    fn check_and_fit(
        &self,
        inputs: impl Iterator<Item = Result<Image, Failure>> + Send + 'static,
    ) -> Vec<Result<Image, Failure>> {
        let checked = Stage::start(self.check(), inputs.map(|input| ((), input)));
        let checked = checked.map(|((), passed)| match passed {
            Passed::Done(image) | Passed::Untouched(image) => ((), Ok(image)),
            Passed::Failed(failure) => ((), Err(failure)),
        });
        Stage::start(self.shrink(), checked)
            .map(|((), passed)| self.keep_unfitted(passed))
            .collect()
    }

    /// An image that could not be fitted is kept whole, and left to wave-convert's gate.
    fn keep_unfitted(&self, passed: Passed) -> Result<Image, Failure> {
        let mut image = match passed {
            Passed::Done(image) => {
                if let Some(count) =
                    image.frames.filter(|_| !self.fit.tile && image.slices.is_empty())
                {
                    let name = image.name();
                    self.events.warn(format!(
                        "{name}: all but the first of its {count} frames are left out"
                    ));
                }
                return Ok(image);
            }
            Passed::Failed(failure) => return Err(failure),
            Passed::Untouched(image) if self.fit.crop.is_some() => {
                return Err(image.fail(Filter::Shrink.unusable("the region cannot be cut out")));
            }
            Passed::Untouched(image) => image,
        };
        let data = images::load(&image).map_err(|failure| image.fail(failure))?;
        images::inspect(&data).map_err(|failure| image.fail(failure))?.describe(&mut image);
        self.events.warn(format!(
            "wave-shrink is missing, died or hung, so {} is not fitted",
            image.name()
        ));
        Ok(Image { data: Some(data), file: None, ..image })
    }

    fn paste(&self) -> Invocation {
        Invocation::new(Filter::Paste).flag("--convert", self.convert)
    }

    fn check(&self) -> Invocation {
        Invocation::new(Filter::Imgcheck).flag("--quick", true).in_english(self.english)
    }

    fn shrink(&self) -> Invocation {
        Invocation::from(&self.fit).in_english(self.english)
    }

    fn trace(&self, stages: &[&Invocation]) {
        let stages: Vec<_> = stages.iter().map(ToString::to_string).collect();
        self.events.emit(Event::Pipeline { command: stages.join(" | ") });
    }
}

pub(super) fn read_records(stdout: &[u8]) -> Vec<Result<Image, Failure>> {
    let lines = stdout.split(|&byte| byte == b'\n').filter(|line| !line.is_empty());
    lines
        .map(|line| Input::from_json(line).map_err(|error| Filter::Paste.unusable(error))?.into())
        .collect()
}
