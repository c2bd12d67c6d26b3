//! The one place where a command's result becomes an exit status.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::Parser;

use super::output::Output;
use crate::records::{Code, Failure, Record};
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
        Some(failure) => Failure { code: Code::Fatal, ..failure.clone() },
        None => Failure::fatal(format!("{error:#}"), ""),
    };
    report(&failure);
    tell_later_stages(failure, writes_records)
}

fn usage(error: &clap::Error, writes_records: bool) -> Status {
    // Nothing more can be said if even this cannot be printed.
    let _ = error.print();
    if !error.use_stderr() {
        return Status::Success;
    }
    let rendered = error.to_string();
    let message = rendered.lines().next().unwrap_or_default().trim_start_matches("error: ");
    tell_later_stages(Failure::fatal(message, "See --help."), writes_records)
}

fn tell_later_stages(failure: Failure, writes_records: bool) -> Status {
    if writes_records && !io::stdout().is_terminal() {
        let _ = Output::new().write(&Record::Error(failure));
    }
    Status::CouldNotRun
}
