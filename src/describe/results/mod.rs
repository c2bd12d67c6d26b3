//! A batch's results: one per path, kept in a scratch file so that memory stays flat.

mod file;

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use memchr::memmem;
use serde::de::IgnoredAny;

use self::file::ResultsFile;
use super::feed::InputId;
use super::record::{Entry, Key, Outcome, VERSION};
use crate::records::{Code, Failure, Record, text};

const OPENINGS: [&[u8]; 2] = [br#"{"type":"description","#, br#"{"type":"error","#];

/// Where a line is in the scratch file.
#[derive(Debug, Clone, Copy)]
pub struct Span {
    start: u64,
    length: usize,
}

/// What a result is the one result of.
#[derive(PartialEq, Eq, Hash)]
enum Subject {
    Path(PathBuf),
    Bytes(String),
    Position(usize),
}

struct Slot {
    span: Span,
    /// Other runs' inputs come first, then this run's in their order.
    order: (bool, usize),
    /// The hash of the image, if this is a description rather than an error.
    described: Option<String>,
    stale: bool,
}

pub struct Results {
    job: String,
    scratch: File,
    file: Option<ResultsFile>,
    slots: HashMap<Subject, Slot>,
    by_hash: HashMap<String, Span>,
}

impl Results {
    pub fn new(job: String) -> Result<Self, Failure> {
        let scratch = tempfile::tempfile().map_err(|error| {
            Failure::fatal(
                format!("no scratch file can be made: {error}"),
                "Set TMPDIR to a writable folder.",
            )
        })?;
        Ok(Self { job, scratch, file: None, slots: HashMap::new(), by_hash: HashMap::new() })
    }

    /// Takes up the file's results, and from now on adds each new one to it.
    pub fn resume(&mut self, path: &Path) -> anyhow::Result<()> {
        let file = ResultsFile::lock(path)?;
        self.load(file.reader()?, path)?;
        let is_empty = file.is_empty()?;
        self.file = Some(file);
        // Appending is safe only after whole lines of plain UTF-8.
        if is_empty { Ok(()) } else { Ok(self.compact()?) }
    }

    /// Reads earlier results without changing anything.
    pub fn load(&mut self, source: impl Read, path: &Path) -> anyhow::Result<()> {
        for (index, line) in BufReader::new(text::decoded(source)).split(b'\n').enumerate() {
            let refuse = |why: &str, hint| {
                Failure::fatal(format!("line {} {why}", index + 1), hint).at(path)
            };
            let line = line?;
            let Some((json, entry)) = parse(&line)
                .map_err(|why| refuse(why, "Nothing was changed. Give -o another file."))?
            else {
                continue;
            };
            if matches!(entry.outcome, Outcome::Description(_)) && entry.key.job != self.job {
                let hint =
                    "Nothing was changed. Repeat the earlier options, or give -o another file.";
                return Err(refuse("was made with another prompt, schema or model", hint).into());
            }
            // An error that names nothing can never be retried, so it is not carried over.
            if entry.outcome.path().is_some() || entry.key.image.is_some() {
                self.index(&[json, b"\n"].concat(), entry, (false, index))?;
            }
        }
        Ok(())
    }

    pub fn hashes(&self) -> HashSet<String> {
        self.by_hash.keys().cloned().collect()
    }

    pub fn description_of(&self, hash: &str) -> Option<Span> {
        self.by_hash.get(hash).copied()
    }

    pub fn is_done(&self, id: &InputId) -> bool {
        let slot = self.slots.get(&id.subject());
        slot.is_some_and(|slot| {
            !slot.stale && slot.described.is_some() && slot.described == id.hash
        })
    }

    pub fn reorder(&mut self, id: &InputId) {
        if let Some(slot) = self.slots.get_mut(&id.subject()) {
            slot.order = (true, id.position);
        }
    }

    pub fn add(&mut self, id: InputId, outcome: Outcome) -> io::Result<Span> {
        let key = Key { job: self.job.clone(), image: id.hash };
        let entry = Entry {
            outcome: outcome.assign(id.path, id.extra),
            version: VERSION,
            key,
            stale: false,
        };
        let line = entry.to_line()?;
        if let Some(file) = &mut self.file {
            file.append(&line)?;
        }
        self.index(&line, entry, (true, id.position))
    }

    /// Leaves the file with one record per path.
    pub fn compact(&mut self) -> io::Result<()> {
        let lines = self.spans().into_iter().map(|span| read(&self.scratch, span));
        self.file.as_mut().map_or(Ok(()), |file| file.replace(lines))
    }

    /// Every result, in order.
    pub fn spans(&self) -> Vec<Span> {
        let mut slots: Vec<_> = self.slots.values().collect();
        slots.sort_by_key(|slot| slot.order);
        slots.into_iter().map(|slot| slot.span).collect()
    }

    pub fn line(&self, span: Span) -> io::Result<Vec<u8>> {
        read(&self.scratch, span)
    }

    pub fn entry(&self, span: Span) -> io::Result<Entry> {
        Ok(serde_json::from_slice(&self.line(span)?)?)
    }

    fn index(&mut self, line: &[u8], entry: Entry, order: (bool, usize)) -> io::Result<Span> {
        let span = self.keep(line)?;
        let subject = Subject::of(entry.outcome.path(), entry.key.image.as_deref(), order.1);
        let described =
            entry.key.image.clone().filter(|_| matches!(entry.outcome, Outcome::Description(_)));
        self.by_hash.extend(described.clone().map(|hash| (hash, span)));
        let mut slot = Slot { span, order, described, stale: entry.stale };
        // A description was paid for, so no error takes its place.
        let paid = self.slots.remove(&subject).filter(|earlier| earlier.described.is_some());
        if let (Some(paid), None) = (paid, &slot.described) {
            slot = Slot { order, ..paid };
            if entry.key.image.is_some() && entry.key.image != slot.described {
                let old = Entry { stale: true, ..self.entry(slot.span)? };
                (slot.span, slot.stale) = (self.keep(&old.to_line()?)?, true);
            }
        }
        self.slots.insert(subject, slot);
        Ok(span)
    }

    fn keep(&mut self, line: &[u8]) -> io::Result<Span> {
        let start = self.scratch.seek(SeekFrom::End(0))?;
        self.scratch.write_all(line).map(|()| Span { start, length: line.len() })
    }
}

impl Subject {
    fn of(path: Option<&Path>, hash: Option<&str>, position: usize) -> Self {
        let by_bytes = || hash.map_or(Self::Position(position), |hash| Self::Bytes(hash.into()));
        path.map_or_else(by_bytes, |path| Self::Path(path.into()))
    }
}

impl InputId {
    fn subject(&self) -> Subject {
        Subject::of(self.path.as_deref(), self.hash.as_deref(), self.position)
    }
}

fn read(mut scratch: &File, span: Span) -> io::Result<Vec<u8>> {
    let mut line = vec![0; span.length];
    scratch.seek(SeekFrom::Start(span.start))?;
    scratch.read_exact(&mut line).map(|()| line)
}

/// The result on a line. Nothing for a blank one, one that a kill tore, or a run's fatal error.
fn parse(line: &[u8]) -> Result<Option<(&[u8], Entry)>, &'static str> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    // Where files were joined after a torn line, a whole result follows it without a break.
    let glued = OPENINGS.iter().flat_map(|opening| memmem::find_iter(line, opening));
    let mut candidates = std::iter::once(0).chain(glued).map(|start| &line[start..]);
    if let Some((json, entry)) =
        candidates.find_map(|json| Some((json, serde_json::from_slice::<Entry>(json).ok()?)))
    {
        return if entry.version > VERSION {
            Err("was written by a newer wave")
        } else {
            Ok(Some((json, entry)))
        };
    }
    let opens_like_ours =
        OPENINGS.iter().any(|opening| line.starts_with(opening) || opening.starts_with(line));
    let is_torn = opens_like_ours && serde_json::from_slice::<IgnoredAny>(line).is_err();
    let is_fatal = matches!(serde_json::from_slice(line), Ok(Record::Error(error)) if error.code == Code::Fatal);
    if is_torn || is_fatal { Ok(None) } else { Err("is not a result of `wave describe`") }
}
