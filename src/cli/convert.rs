//! `wave-convert`

use std::io::{self, BufWriter, IsTerminal, Write};
use std::num::NonZeroU64;

use super::model_args::ModelArgs;
use super::output::{Outcome, Output};
use super::{Command, Status};
use crate::records::{Body, Failure, MediaType, Part};
use crate::request::{Converter, Source};
use crate::settings::{Model, Settings, Var};
use crate::stderr::{notice, warnings_only};

const AFTER_HELP: &str = "\
Reads stdin: Chat Completions messages (one a line, an array, or a whole request
body), whose parts may be image records; or bare image records, which make one
new user message with --prompt.

Examples:
  wave-paste | wave-shrink | wave-convert -m gpt-5-mini --prompt 'What is this?'
  wave history export ID | wave-convert -m deepseek-v4-pro --text-only

Exit status:
  0  the request was written; damaged images inside messages became notes
  1  a bare record was bad, so there is no request
  2  could not run";

/// Turn messages and image records into one Chat Completions request body
#[derive(clap::Parser)]
#[command(name = "wave-convert", version, after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,

    /// The text of a new user message
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,

    /// Never run wave-shrink; an image over 8192 px becomes a note
    #[arg(long)]
    no_shrink: bool,

    /// Keep location metadata, trailing bytes and EXIF rotation
    #[arg(long)]
    exact: bool,

    /// Send only these formats, converting the others
    #[arg(long, value_name = "FORMATS", value_delimiter = ',')]
    accept: Vec<MediaType>,

    /// Tighten the budget for the whole request [default: 20000000]
    #[arg(long, value_name = "BYTES")]
    max_request_bytes: Option<NonZeroU64>,
}

impl Command for Args {
    fn run(mut self) -> anyhow::Result<Status> {
        let mut source = match (io::stdin().is_terminal(), self.prompt.take()) {
            (false, prompt) => Source::read(io::stdin(), prompt)?,
            (true, prompt @ Some(_)) => Source::read(io::empty(), prompt)?,
            (true, None) => {
                let hint = "Pipe in messages or image records, or give --prompt.";
                return Err(Failure::fatal("there is nothing to convert", hint).into());
            }
        };
        let mut output = Output::new();
        for input in source.rejected.drain(..) {
            output.emit(Outcome::of(input, Ok))?;
        }
        if source.is_empty() || output.status() != Status::Success {
            return Ok(output.status());
        }

        let settings = Settings::load()?;
        self.model.model = self.model.model.or(source.model().map(Into::into));
        let converter = self.converter(&settings)?;
        match converter.convert(source) {
            Ok(body) => {
                warn_if_undeclared(&body, &converter.model, &settings);
                write(&body, &output)?;
            }
            Err(failures) => {
                failures.into_iter().try_for_each(|bad| output.emit(Outcome::Failed(bad)))?;
            }
        }
        Ok(output.status())
    }
}

impl Args {
    fn converter(&self, settings: &Settings) -> Result<Converter, Failure> {
        let mut model = self.model.resolve(settings)?;
        let limits = &mut model.image;
        limits.max_request_bytes =
            limits.max_request_bytes.into_iter().chain(self.max_request_bytes).min();
        let mut converter = Converter {
            max_output_tokens: settings.number(Var::MaxOutputTokens)?,
            shrink: !self.no_shrink,
            exact: self.exact,
            ..Converter::new(model, warnings_only())
        };
        let formats = &mut converter.budget.formats;
        formats.retain(|format| self.accept.is_empty() || self.accept.contains(format));
        if !MediaType::PORTABLE.iter().any(|format| formats.contains(format)) {
            let message = "--accept leaves no format that wave can write and the model takes";
            return Err(Failure::fatal(message, "Accept png or jpeg."));
        }
        Ok(converter)
    }
}

/// Some providers drop images silently, and a user with a vision model expects delegation.
fn warn_if_undeclared(body: &Body, model: &Model, settings: &Settings) {
    let mut parts = body.messages.iter().flat_map(|message| &message.content.0);
    if model.vision.is_none()
        && settings.get(Var::VisionModel).is_some_and(|vision| vision != model.id)
        && parts.any(|part| matches!(part, Part::Url(_)))
    {
        notice(format_args!(
            "the image goes to {0} itself, which declares no capabilities.vision; \
             if {0} cannot see, set that to false so that the vision model looks",
            model.id
        ));
    }
}

/// A body can be 20 MB, so it is streamed rather than built first.
fn write(body: &Body, output: &Output) -> io::Result<()> {
    if io::stdout().is_terminal() {
        return output.write(body);
    }
    let mut stdout = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    serde_json::to_writer(&mut stdout, body)?;
    stdout.write_all(b"\n")?;
    stdout.flush()
}
