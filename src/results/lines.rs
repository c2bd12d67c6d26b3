//! Reading a results file: its lines, the results on them, and what is wrong with the others.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;
use std::path::Path;

use memchr::memmem;
use serde_json::{Deserializer, Value};

use super::entry::{Entry, VERSION};
use crate::records::{Code, Failure, Record};

const OPENINGS: [&[u8]; 2] = [br#"{"type":"description","#, br#"{"type":"error","#];
const BUFFER_BYTES: usize = 128 << 10;
/// Far above any answer that a model gives.
const MAX_LINE_BYTES: u64 = 64 << 20;
const BOM: &[u8] = "\u{feff}".as_bytes();

pub struct Line<'a> {
    /// From 1.
    pub number: usize,
    /// Its offset in the stream.
    pub start: u64,
    /// With its line break, if it has one.
    pub bytes: &'a [u8],
}

/// The lines of a stream, each lent until the next is read.
pub struct Lines<R> {
    source: BufReader<R>,
    bytes: Vec<u8>,
    number: usize,
    start: u64,
}

impl<R: Read> Lines<R> {
    pub fn new(source: R) -> Self {
        let source = BufReader::with_capacity(BUFFER_BYTES, source);
        Self { source, bytes: Vec::new(), number: 0, start: 0 }
    }

    pub fn next_line(&mut self) -> io::Result<Option<Line<'_>>> {
        self.start += self.bytes.len() as u64;
        self.number += 1;
        self.bytes.clear();
        let length =
            self.source.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut self.bytes)?;
        if length as u64 == MAX_LINE_BYTES {
            return Err(io::Error::other(format!("line {} is over 64 MB long", self.number)));
        }
        Ok((length > 0).then(|| Line {
            number: self.number,
            start: self.start,
            bytes: &self.bytes,
        }))
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Damage {
    #[error("is not a result of `wave describe`")]
    Foreign,
    #[error("is not valid JSON")]
    Broken,
    #[error("is not UTF-8, so the file must be saved again in that encoding")]
    NotUtf8,
    #[error("was written by a newer wave")]
    Newer,
}

/// What a line holds.
#[derive(Default)]
pub struct Parsed {
    /// Each with its place in the line. There are several where files were joined without a break.
    pub entries: Vec<(Range<usize>, Entry)>,
    /// It also has the start of a record whose writer was killed.
    pub has_fragment: bool,
}

impl Line<'_> {
    /// Only the start of a record can be the work of a kill, and only with no line break after it.
    /// Anything else that does not parse is someone's edit, and must not be thrown away.
    pub fn parse(&self) -> Result<Parsed, Damage> {
        let (mut parsed, mut at) = (Parsed::default(), 0);
        loop {
            let rest = &self.bytes[at..];
            let rest = rest.strip_prefix(BOM).unwrap_or(rest).trim_ascii_start();
            at = self.bytes.len() - rest.len();
            if rest.is_empty() {
                return Ok(parsed);
            }
            match first_record(rest) {
                Some((_, Some(entry))) if entry.version > VERSION => return Err(Damage::Newer),
                Some((length, entry)) => {
                    parsed.entries.extend(entry.map(|entry| (at..at + length, entry)));
                    at += length;
                }
                None => {
                    at += fragment_length(rest)?;
                    parsed.has_fragment = true;
                }
            }
        }
    }

    pub fn refuse(&self, path: &Path, why: impl std::fmt::Display) -> Failure {
        let hint = "Nothing was changed. Repair or delete that line, or use another file.";
        Failure::fatal(format!("line {} {why}", self.number), hint).at(path)
    }
}

pub fn unreadable(path: &Path, error: &io::Error) -> Failure {
    let hint = "Name a file that `wave describe -o` wrote.";
    Failure::fatal(format!("the results cannot be read: {error}"), hint).at(path)
}

/// The length of the record that `bytes` starts with, and the result that it is. The error that
/// ended a run is a record, but no result.
fn first_record(bytes: &[u8]) -> Option<(usize, Option<Entry>)> {
    let mut entries = Deserializer::from_slice(bytes).into_iter();
    if let Ok(entry) = entries.next()? {
        return Some((entries.byte_offset(), Some(entry)));
    }
    let mut records = Deserializer::from_slice(bytes).into_iter();
    let is_fatal = matches!(records.next()?, Ok(Record::Error(error)) if error.code == Code::Fatal);
    is_fatal.then(|| (records.byte_offset(), None))
}

/// How much of `bytes` is the start of a record, up to the next whole one or the end of the file.
fn fragment_length(bytes: &[u8]) -> Result<usize, Damage> {
    let first_whole = |opening| {
        memmem::find_iter(bytes, opening).find(|&start| first_record(&bytes[start..]).is_some())
    };
    let length = OPENINGS.iter().filter_map(first_whole).min().unwrap_or(bytes.len());
    // After a power cut, a file may end in zeros where its last bytes should be.
    let written = bytes[..length].iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let fragment = &bytes[..written];
    let opens_like_ours = OPENINGS
        .iter()
        .any(|opening| fragment.starts_with(opening) || opening.starts_with(fragment));
    match serde_json::from_slice::<Value>(fragment) {
        Err(error) if opens_like_ours && error.is_eof() && !fragment.ends_with(b"\n") => Ok(length),
        Err(_) if fragment.starts_with(b"{") => {
            Err(str::from_utf8(fragment).map_or(Damage::NotUtf8, |_| Damage::Broken))
        }
        _ => Err(Damage::Foreign),
    }
}
