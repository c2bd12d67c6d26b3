//! The order in which conversations were used. File times cannot give it, since clocks step back.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use super::private;

const HEADER: &str = "{\"version\":1}\n";

/// A file of ids, one a line, the latest last.
pub struct Recency(pub PathBuf);

impl Recency {
    pub fn mark_used(&self, id: &str) -> io::Result<()> {
        let mut file = private::open_options().append(true).create(true).open(&self.0)?;
        let (line, mut end) = (format!("\n{id}\n"), Vec::new());
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(line.len() as u64)))?;
        file.read_to_end(&mut end)?;
        let start = match end.last() {
            _ if end == line.as_bytes() => return Ok(()),
            None => HEADER,
            Some(b'\n') => "",
            // A full disk cut the last line short.
            Some(_) => "\n",
        };
        file.write_all(format!("{start}{id}\n").as_bytes())
    }

    /// A number for each id, which is higher the later it was last used.
    pub fn ranks(&self) -> HashMap<String, usize> {
        String::from_utf8_lossy(&fs::read(&self.0).unwrap_or_default())
            .lines()
            .map(String::from)
            .zip(0..)
            .collect()
    }

    /// Leaves one line for each of `ids`, given the latest first. Nothing may append meanwhile.
    pub fn rewrite<'a>(&self, ids: impl DoubleEndedIterator<Item = &'a str>) -> io::Result<()> {
        let lines = ids.rev().fold(String::from(HEADER), |lines, id| lines + id + "\n");
        private::write(&self.0, lines.as_bytes())
    }
}
