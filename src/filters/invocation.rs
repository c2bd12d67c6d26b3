//! One filter's command line.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::{env, fmt};

use crate::records::{Event, Events, Failure, Record};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Filter {
    Paste,
    Imgcheck,
    Shrink,
    Convert,
    Agents,
}

impl Filter {
    pub const ALL: [Self; 5] =
        [Self::Paste, Self::Imgcheck, Self::Shrink, Self::Convert, Self::Agents];

    pub fn name(self) -> &'static str {
        match self {
            Self::Paste => "wave-paste",
            Self::Imgcheck => "wave-imgcheck",
            Self::Shrink => "wave-shrink",
            Self::Convert => "wave-convert",
            Self::Agents => "wave-agents",
        }
    }

    /// Beside this executable, else by name on PATH.
    pub fn program(self) -> PathBuf {
        let file = format!("{}{}", self.name(), env::consts::EXE_SUFFIX);
        let beside = env::current_exe().map(|exe| exe.with_file_name(&file));
        beside.ok().filter(|path| path.is_file()).unwrap_or_else(|| file.into())
    }

    pub fn unusable(self, why: impl fmt::Display) -> Failure {
        Failure::fatal(
            format!("{} could not be run: {why}", self.name()),
            "Install all six wave programs in one folder, or put them on PATH.",
        )
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Invocation {
    filter: Filter,
    args: Vec<OsString>,
    variables: Vec<(&'static str, String)>,
}

impl Invocation {
    pub fn new(filter: Filter) -> Self {
        Self { filter, args: Vec::new(), variables: Vec::new() }
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    pub fn flag(self, flag: &str, wanted: bool) -> Self {
        self.args(wanted.then_some(flag))
    }

    /// One word, so that a value starting with a dash stays a value.
    pub fn option(self, name: &str, value: Option<impl fmt::Display>) -> Self {
        self.args(value.map(|value| format!("{name}={value}")))
    }

    /// For errors that a model will read.
    pub fn in_english(self, english: bool) -> Self {
        if english { self.variable("LC_ALL", "C") } else { self }
    }

    pub fn variable(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.variables.push((name, value.into()));
        self
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(self.filter.program());
        command.args(&self.args).envs(self.variables.iter().cloned());
        command
    }

    /// Starts the filter, which then gets ready while its input is being made.
    pub fn start(self) -> Started {
        Started { child: self.spawn().ok(), invocation: self }
    }

    /// Runs a filter that reads all of `input` before it writes.
    pub fn run(self, input: &[u8]) -> Result<Output, Failure> {
        self.start().finish(input)
    }

    fn spawn(&self) -> io::Result<Child> {
        self.command().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
    }
}

/// A filter that waits for its input. Dropped, it gets none, and ends.
pub struct Started {
    pub invocation: Invocation,
    child: Option<Child>,
}

impl Started {
    /// Gives it `input` and waits for its end. If it dies, it is run once more.
    pub fn finish(self, input: &[u8]) -> Result<Output, Failure> {
        let complete = |mut child: Child| {
            // A filter that stops early says why in its own output.
            let _ = child.stdin.take().map(|mut stdin| stdin.write_all(input));
            let output = child.wait_with_output()?;
            match output.status.code() {
                Some(0..=2) => Ok(output),
                _ => Err(io::Error::other(format!("it died ({})", output.status))),
            }
        };
        let again = || self.invocation.spawn().and_then(complete);
        let output = self.child.and_then(|child| complete(child).ok()).map_or_else(again, Ok);
        output.map_err(|error| self.invocation.filter.unusable(error))
    }

    /// The filter's stdout, with its warnings passed on and its error record as the error.
    pub fn answer(self, input: &[u8], events: &Events) -> Result<Vec<u8>, Failure> {
        let filter = self.invocation.filter;
        events.emit(Event::Pipeline { command: self.invocation.to_string() });
        let Output { status, stdout, stderr } = self.finish(input)?;
        let stderr = String::from_utf8_lossy(&stderr);
        if !status.success() {
            return Err(match serde_json::Deserializer::from_slice(&stdout).into_iter().next() {
                Some(Ok(Record::Error(failure))) => failure,
                _ => filter.unusable(stderr.trim()),
            });
        }
        let prefix = format!("{}: ", filter.name());
        stderr.lines().for_each(|line| events.warn(line.trim_start_matches(&prefix)));
        Ok(stdout)
    }
}

impl fmt::Display for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.filter.name())?;
        for arg in &self.args {
            let arg = arg.to_string_lossy();
            let (name, value) = match arg.find('=') {
                Some(at) if arg.starts_with("--") => arg.split_at(at + 1),
                _ if arg.starts_with("data:") => ("", "data:..."),
                _ => ("", &*arg),
            };
            write!(f, " {name}{}", shlex::try_quote(value).unwrap_or_default())?;
        }
        Ok(())
    }
}
