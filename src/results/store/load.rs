//! Taking up the results of earlier runs.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use super::file::{Locked, plain_copy};
use super::index::{Index, Order};
use super::log::{Log, Span};
use super::{Mode, Results};
use crate::records::Failure;
use crate::results::key::Kind;
use crate::results::lines::{Lines, unreadable};
use crate::results::{Entry, Job};

impl Results {
    /// Results that last for one run.
    pub fn scratch(job: Job) -> Self {
        Self { log: Log::scratch(), ..Self::empty(Path::new("scratch file"), Some(job)) }
    }

    /// The file's results. What is added to them stays in memory.
    pub fn read(path: &Path, job: Option<Job>) -> Result<Self, Failure> {
        let failed = |error| unreadable(path, &error);
        let file = File::open(path).map_err(failed)?;
        let file = plain_copy(&file).map_err(failed)?.unwrap_or(file);
        let mut results = Self { mode: Mode::ReadOnly, ..Self::empty(path, job) };
        let length = results.load(&file)?;
        results.log = Log::read_only(file, length);
        results.load_spare()?;
        Ok(results)
    }

    /// Locks the file, takes up its results, and from now on adds each new one to it.
    pub fn resume(path: &Path, job: Option<Job>) -> Result<Self, Failure> {
        let mut locked = Locked::open(path)?;
        let mut results = Self::empty(path, job);
        let copy = plain_copy(&locked.file).map_err(|error| unreadable(path, &error))?;
        let length = results.load(copy.as_ref().unwrap_or(&locked.file))?;
        let ready = copy.map_or(Ok(()), |mut copy| {
            copy.rewind()?;
            locked.replace(|file| io::copy(&mut copy, file).map(drop))
        });
        let log = ready.and_then(|()| locked.log(length));
        results.log = log.map_err(|error| results.unwritable(&error))?;
        results.mode = Mode::Writing(locked);
        results.load_spare()?;
        Ok(results)
    }

    fn empty(name: &Path, job: Option<Job>) -> Self {
        Self {
            name: name.into(),
            mode: Mode::Scratch,
            job,
            log: Log::default(),
            index: Index::default(),
            by_image: HashMap::new(),
            longest_line: 0,
            torn_lines: Vec::new(),
        }
    }

    /// Indexes the lines of `file`, and gives its length without a last record that is cut short.
    fn load(&mut self, file: impl Read) -> Result<u64, Failure> {
        let (mut lines, mut length) = (Lines::new(file), 0);
        while let Some(line) = lines.next_line().map_err(|error| unreadable(&self.name, &error))? {
            let parsed = line.parse().map_err(|damage| line.refuse(&self.name, damage))?;
            let whole = if parsed.has_fragment && !line.bytes.ends_with(b"\n") {
                parsed.entries.last().map_or(0, |(range, _)| range.end)
            } else {
                line.bytes.len()
            };
            length = line.start + whole as u64;
            self.torn_lines.extend(parsed.has_fragment.then_some(line.number));
            for (range, entry) in parsed.entries {
                self.refuse_other_job(&entry, line.number)?;
                // An error that names nothing can never be retried, so it is not carried over.
                let is_named = entry.path().is_some() || entry.key.image.is_some();
                if is_named || entry.kind() == Kind::Description {
                    let span = Span { start: line.start + range.start as u64, length: range.len() };
                    self.note(&entry, span, Order::Earlier(span.start));
                }
            }
        }
        Ok(length)
    }

    /// Adds the results that an earlier run had no room for.
    fn load_spare(&mut self) -> Result<(), Failure> {
        let Some(path) = self.spare_path().filter(|path| path.exists()) else { return Ok(()) };
        let failed = |error| unreadable(&path, &error);
        let mut lines = Lines::new(File::open(&path).map_err(failed)?);
        while let Some(line) = lines.next_line().map_err(failed)? {
            for (_, entry) in line.parse().map_err(|damage| line.refuse(&path, damage))?.entries {
                self.append(&entry, Order::Earlier(self.log.length()))?;
            }
        }
        Ok(())
    }

    fn refuse_other_job(&self, entry: &Entry, line: usize) -> Result<(), Failure> {
        let is_other = self.job.as_ref().is_some_and(|job| job.digest != entry.key.job);
        if !is_other || entry.kind() == Kind::Error {
            return Ok(());
        }
        Err(Failure::fatal(
            format!("line {line} was made with another prompt, schema or model"),
            "Nothing was changed. Repeat the earlier options, or give -o another file.",
        )
        .at(&self.name))
    }
}
