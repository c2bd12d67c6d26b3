//! Where a question's words and images come from.

use std::ffi::OsString;
use std::io::{self, IsTerminal};

use clap::ValueHint;

use super::piped::{self, Piped};
use crate::cli::output::Outcome;
use crate::cli::wave::mistyped;
use crate::filters::{Ingest, in_background};
use crate::paste::Source;
use crate::records::{Code, Failure, Input};
use crate::request::RequestBudget;
use crate::settings::Model;
use crate::stderr::notice;
use crate::transcode::split;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The question; without one, on a terminal, the chat. A lone - reads stdin
    #[arg(value_name = "PROMPT")]
    words: Vec<String>,

    /// Attach an image: a file, a folder, or a file:// or data: URL (repeatable)
    #[arg(short = 'i', long = "image", value_name = "FILE", value_hint = ValueHint::AnyPath)]
    images: Vec<OsString>,

    /// Attach the clipboard's image
    #[arg(long)]
    paste: bool,

    /// Convert HEIC, AVIF, TIFF, BMP, SVG and PDF [default: "convert" in your settings]
    #[arg(long)]
    pub convert: bool,

    /// Do not read stdin
    #[arg(short = 'n', long)]
    no_stdin: bool,
}

impl Args {
    pub fn has_no_question(&self) -> bool {
        self.words.is_empty() && !self.names_stdin()
    }

    pub fn prompt(&self) -> String {
        let words = self.words.iter().map(String::as_str).filter(|word| *word != "-");
        words.collect::<Vec<_>>().join(" ")
    }

    /// Beside an image, any words are a question.
    pub fn refuse_mistyped_command(&self) -> Result<(), Failure> {
        if self.has_images() { Ok(()) } else { mistyped::refuse(&self.words) }
    }

    pub fn read_stdin(&self) -> anyhow::Result<Piped> {
        let is_implied = !self.no_stdin && !self.has_images() && !io::stdin().is_terminal();
        if self.names_stdin() || is_implied {
            return Piped::read(self.images.iter().any(|image| image == "-"));
        }
        if !self.no_stdin && piped::is_redirected() {
            notice("stdin is not read beside -i or --paste; add - to read it, or -n to hide this");
        }
        Ok(Piped::default())
    }

    /// The files, the clipboard and what was piped in, through the way in. More than `model` takes
    /// are refused before any is decoded.
    pub async fn attachments(
        &self,
        piped: Vec<Input>,
        model: &Model,
        ingest: Ingest,
    ) -> Vec<Outcome> {
        let (upstream, piped): (Vec<_>, Vec<_>) =
            piped.into_iter().partition(|input| matches!(input, Input::Upstream(_)));
        let mut records: Vec<_> = piped.into_iter().map(Into::into).collect();
        let (dashes, files): (Vec<_>, Vec<_>) = self.images.iter().cloned().partition(|i| i == "-");
        if !dashes.is_empty() && records.is_empty() && upstream.is_empty() {
            let hint = "Pipe one in, or drop `-i -`.";
            records.push(Err(Failure::new(Code::NoImage, "stdin holds no image", hint)));
        }
        let (paste, model) = (self.paste, model.clone());
        let fitted = in_background(move || {
            if ingest.convert {
                let pages = |record: Result<_, _>| record.map_or_else(|it| vec![Err(it)], split);
                records = records.into_iter().flat_map(pages).collect();
            }
            let named =
                files.iter().map(|file| Source::from_arg(file.clone()).count(ingest.convert));
            let count = named.sum::<usize>() + usize::from(paste) + records.len();
            if let Err(failure) = RequestBudget::admit(&model, count) {
                return vec![Err(failure)];
            }
            let files = if files.is_empty() { Vec::new() } else { ingest.sources(&files) };
            let pasted = if paste { ingest.sources(&[]) } else { Vec::new() };
            [files, pasted, ingest.records(records)].into_iter().flatten().collect()
        });
        let upstream = upstream.into_iter().map(|input| Outcome::of(input, Ok));
        fitted.await.into_iter().map(Outcome::from).chain(upstream).collect()
    }

    fn has_images(&self) -> bool {
        self.paste || !self.images.is_empty()
    }

    fn names_stdin(&self) -> bool {
        self.words.iter().any(|word| word == "-") || self.images.iter().any(|image| image == "-")
    }
}
