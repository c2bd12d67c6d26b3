//! The one place where a command's result becomes an exit status.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use clap::Parser;

use super::output::Output;
use crate::records::{Code, Failure, Record, text};
use crate::stderr::report;

pub trait Command: Parser {
    fn run(self) -> anyhow::Result<Status>;

    /// Whether stdout carries records, so that a later stage must hear of a fatal error.
    fn writes_records(&self) -> bool {
        true
    }

    /// The same question for a command line that did not parse.
    fn usually_writes_records() -> bool {
        true
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Success = 0,
    /// Some item failed, here or upstream.
    ItemFailed = 1,
    CouldNotRun = 2,
    Interrupted = 130,
}

pub fn main<C: Command>() -> ExitCode {
    let status = match C::try_parse() {
        Ok(command) => {
            let writes_records = command.writes_records();
            command.run().unwrap_or_else(|error| could_not_run(&error, writes_records))
        }
        Err(error) => usage(&error, C::usually_writes_records()),
    };
    ExitCode::from(status as u8)
}

pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

fn could_not_run(error: &anyhow::Error, writes_records: bool) -> Status {
    if is_closed_pipe(error) {
        return Status::Success;
    }
    let failure = match error.downcast_ref::<Failure>() {
        Some(failure) => Failure { code: Code::Fatal, ..with_context(failure, error) },
        None => Failure::fatal(format!("{error:#}"), ""),
    };
    report(&failure);
    tell_later_stages(failure, writes_records)
}

/// `failure`, after whatever was said of it on its way up.
fn with_context(failure: &Failure, error: &anyhow::Error) -> Failure {
    let depth = error.chain().position(|cause| cause.is::<Failure>()).unwrap_or(0);
    let context =
        error.chain().take(depth).fold(String::new(), |text, cause| format!("{text}{cause}: "));
    let [english, localized] = [failure.message.english(), failure.message.localized()];
    let message = (format!("{context}{english}"), format!("{context}{localized}")).into();
    Failure { message, ..failure.clone() }
}

fn usage(error: &clap::Error, writes_records: bool) -> Status {
    // clap quotes arguments as they are, and its own colours cannot be told from their escapes.
    let steers = env::args_os().any(|arg| arg.to_string_lossy().contains(text::steers_terminal));
    let rendered = text::printable(&error.to_string()).into_owned();
    // Nothing more can be said if even this cannot be printed.
    let _ = match error.use_stderr() {
        true if steers => io::stderr().write_all(rendered.as_bytes()),
        _ => error.print(),
    };
    if !error.use_stderr() {
        return Status::Success;
    }
    let message = rendered.lines().next().unwrap_or_default().trim_start_matches("error: ");
    tell_later_stages(Failure::fatal(message, "See --help."), writes_records)
}

fn tell_later_stages(failure: Failure, writes_records: bool) -> Status {
    if writes_records && !io::stdout().is_terminal() {
        let _ = Output::new().write(&Record::Error(failure));
    }
    Status::CouldNotRun
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_keeps_the_context_that_was_added_to_it() {
        let failure = Failure::fatal("no such file", "Check the path.");
        let error = anyhow::Error::new(failure.clone()).context("the schema").context("resuming");
        let whole = with_context(&failure, &error);
        assert_eq!(whole.for_model(), "resuming: the schema: no such file. Check the path.");
    }
}
