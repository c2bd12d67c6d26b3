//! One filter's command line.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::{env, fmt};

use super::process::{Process, Stdin, Trouble};
use crate::images::{Budget, Fit, MAX_SLICES};
use crate::records::{Event, Events, Failure, MediaType, Record};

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

    pub(super) fn filter(&self) -> Filter {
        self.filter
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(self.filter.program());
        command.args(&self.args).envs(self.variables.iter().cloned());
        command
    }

    /// Starts the filter, which then gets ready while its input is being made.
    pub fn start(self) -> Started {
        Started { process: Process::start(&self).ok(), invocation: self }
    }

    /// Runs a filter that reads all of `input` before it writes.
    pub fn run(self, input: &[u8]) -> Result<Output, Failure> {
        self.start().finish(input)
    }
}

impl From<&Fit> for Invocation {
    fn from(fit: &Fit) -> Self {
        fn unusual<T: PartialEq>(value: T, usual: T) -> Option<T> {
            (value != usual).then_some(value)
        }
        let (budget, usual) = (&fit.budget, Budget::default());
        let formats = unusual(&budget.formats, &usual.formats);
        Self::new(Filter::Shrink)
            .flag("--tile", fit.tile)
            .option("--max-slices", fit.max_slices.filter(|&most| fit.tile && most < MAX_SLICES))
            .flag("--ground", !fit.keep_transparency)
            .flag("--exact", fit.exact)
            .flag("--lossless", fit.lossless)
            .flag("--no-save", fit.no_save)
            .option("--crop", fit.crop)
            .option("--max-side", unusual(budget.max_side, usual.max_side))
            .option("--min-side", unusual(budget.min_side, usual.min_side))
            .option("--max-bytes", unusual(budget.max_bytes, usual.max_bytes))
            .option("--accept", formats.map(|formats| MediaType::list(formats)))
    }
}

/// A filter that waits for its input. Dropped, it is stopped.
pub struct Started {
    invocation: Invocation,
    process: Option<(Process, Stdin)>,
}

impl Started {
    /// Gives it `input` and waits for its end. If it dies, it is run once more.
    pub fn finish(self, input: &[u8]) -> Result<Output, Failure> {
        let complete = |(mut process, stdin): (Process, Stdin)| {
            let _ = stdin.send(input.to_vec());
            drop(stdin);
            let mut stdout = Vec::new();
            while let Some(line) = process.read_line()? {
                stdout.extend(line);
            }
            process.wait().map(|(status, stderr)| Output { status, stdout, stderr })
        };
        let output = match self.process.map(complete) {
            Some(result @ (Ok(_) | Err(Trouble::Hung(_)))) => result,
            _ => Process::start(&self.invocation).map_err(Trouble::from).and_then(complete),
        };
        output.map_err(|trouble| match trouble {
            Trouble::Hung(_) => Failure::fatal(
                format!("{} hung: {trouble}", self.invocation.filter.name()),
                "Try again. On a slow disk or share, set WAVE_FILTER_TIMEOUT to more seconds.",
            ),
            _ => self.invocation.filter.unusable(trouble),
        })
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
