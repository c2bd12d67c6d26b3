//! `wave-convert`

use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::num::NonZeroU64;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::Value;

use super::model_args::ModelArgs;
use super::output::{Outcome, Output};
use super::{Command, Status};
use crate::records::{Dialect, Failure, MediaType};
use crate::request::{ConvertInput, Converted, Converter, Job, budget_under, undeclared_warning};
use crate::settings::{Settings, Var};
use crate::stderr::warnings_only;

const AFTER_HELP: &str = "\
Reads stdin: messages (one a line, or an array), whose parts may be image records;
a whole request body in the dialect that is to be written; or bare image records,
which make one new user message with --prompt. Chat Completions messages, such as
those of `wave history export`, are translated into any dialect.

Examples:
  wave-paste | wave-shrink | wave-convert --prompt 'What is this?'
  wave history export ID | wave-convert -m MODEL --dialect messages

Exit status:
  0  the request was written; damaged images inside messages became notes
  1  a bare record was bad, so there is no request
  2  could not run";

/// Turn messages and image records into one request body
#[derive(clap::Parser)]
#[command(name = "wave-convert", version, after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,

    /// The API to write for [default: the model's, else chat]
    #[arg(long, ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(Dialect::ALL.map(Dialect::name)).try_map(Dialect::try_from))]
    dialect: Option<Dialect>,

    /// The text of a new user message
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,

    /// Never run wave-shrink; an image over 8192 px becomes a note
    #[arg(long)]
    no_shrink: bool,

    /// Leave an image within budget byte for byte, with its metadata
    #[arg(long)]
    exact: bool,

    /// Keep every colour of a scaled PNG, which takes about three times the bytes
    #[arg(long)]
    lossless: bool,

    /// Send only these formats, converting the others
    #[arg(long, value_name = "FORMATS", value_delimiter = ',')]
    accept: Vec<MediaType>,

    /// Tighten the budget for the whole request [default: 20000000]
    #[arg(long, value_name = "BYTES")]
    max_request_bytes: Option<NonZeroU64>,

    /// Read one request with its resolved settings, as wave hands it down
    #[arg(long, hide = true, exclusive = true)]
    job: bool,
}

impl Command for Args {
    fn run(mut self) -> anyhow::Result<Status> {
        if self.job {
            return run_job();
        }
        let mut input = match (io::stdin().is_terminal(), self.prompt.take()) {
            (false, prompt) => ConvertInput::read(io::stdin(), prompt)?,
            (true, prompt @ Some(_)) => ConvertInput::read(io::empty(), prompt)?,
            (true, None) => {
                let hint = "Pipe in messages or image records, or give --prompt.";
                return Err(Failure::fatal("there is nothing to convert", hint).into());
            }
        };
        let mut output = Output::new();
        for rejected in input.rejected.drain(..) {
            output.emit(Outcome::of(rejected, Ok))?;
        }
        if input.is_empty() || output.status() != Status::Success {
            return Ok(output.status());
        }

        let settings = Settings::load()?;
        self.model.model = self.model.model.or(input.model().map(Into::into));
        let converter = self.converter(&settings)?;
        let request = input.into_request(converter.model.dialect).map_err(|failure| vec![failure]);
        match request.and_then(|(request, question)| converter.convert(request, question)) {
            Ok(Converted { body, manifest }) => {
                let undeclared =
                    undeclared_warning(&converter.model, settings.get(Var::VisionModel));
                let (events, undeclared) =
                    (warnings_only(), undeclared.filter(|_| manifest.images > 0));
                manifest
                    .warnings
                    .into_iter()
                    .chain(undeclared)
                    .for_each(|warning| events.warn(warning));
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
        model.require_trusted_options()?;
        model.dialect = self.dialect.unwrap_or(model.dialect);
        let limits = &mut model.image;
        limits.max_request_bytes =
            limits.max_request_bytes.into_iter().chain(self.max_request_bytes).min();
        let mut formats = budget_under(limits).formats;
        formats.retain(|format| self.accept.is_empty() || self.accept.contains(format));
        if !MediaType::any_portable(&formats) {
            let message = "--accept leaves no format that wave can write and the model takes";
            return Err(Failure::fatal(message, "Accept png or jpeg."));
        }
        limits.formats = Some(formats);
        Ok(Converter {
            shrink: !self.no_shrink,
            exact: self.exact,
            lossless: self.lossless,
            ..Converter::new(model)
        })
    }
}

fn run_job() -> anyhow::Result<Status> {
    let mut json = Vec::new();
    // wave starts this ahead of a request, and gives it nothing if none follows.
    if io::stdin().read_to_end(&mut json)? > 0 {
        let job: Job = serde_json::from_slice(&json)?;
        drop(json);
        job.answer(buffered_stdout())?;
    }
    Ok(Status::Success)
}

fn write(body: &Value, output: &Output) -> io::Result<()> {
    if io::stdout().is_terminal() {
        return output.write(body);
    }
    let mut stdout = buffered_stdout();
    serde_json::to_writer(&mut stdout, body)?;
    stdout.write_all(b"\n")?;
    stdout.flush()
}

/// A body can be 20 MB, so it is streamed rather than built first.
fn buffered_stdout() -> impl Write {
    BufWriter::with_capacity(64 << 10, io::stdout().lock())
}
