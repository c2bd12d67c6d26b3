//! Finding descriptions by their words, in one pass and in memory that grows only with the matches.

mod hit;
mod query;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::io::{self, Read};
use std::path::Path;

use foldhash::fast::RandomState;
use memchr::{memchr, memmem};

use self::hit::Fields;
pub use self::hit::Hit;
pub use self::query::Query;
use super::key::Fate;
use super::lines::{Damage, Line, Lines, unreadable};
use crate::records::{Failure, text};

pub struct Search<'a> {
    query: &'a Query,
    /// `None` where a later line of the same file has replaced it.
    hits: Vec<Option<Hit>>,
    /// The hits of the file being read, by their path as its JSON spells it.
    by_path: HashMap<Box<[u8]>, Vec<usize>, RandomState>,
    path_field: memmem::Finder<'static>,
    files: usize,
    /// Lines that might have matched, but cannot be read.
    pub damaged: Vec<Failure>,
}

impl<'a> Search<'a> {
    pub fn new(query: &'a Query) -> Self {
        Self {
            query,
            hits: Vec::new(),
            by_path: HashMap::default(),
            path_field: memmem::Finder::new(br#""path":"#),
            files: 0,
            damaged: Vec::new(),
        }
    }

    /// Searches one results file, which messages call `name`.
    pub fn read(&mut self, source: impl Read, name: &Path) -> Result<(), Failure> {
        self.files += 1;
        self.by_path.clear();
        let mut lines = Lines::new(text::decoded(source));
        while let Some(line) = lines.next_line().map_err(|error| unreadable(name, &error))? {
            // Otherwise a wrong file would look like one without a match.
            if line.number == 1
                && let Err(damage @ (Damage::Foreign | Damage::NotUtf8 | Damage::Newer)) =
                    line.parse()
            {
                return Err(unreadable(name, &io::Error::other(format!("line 1 {damage}"))));
            }
            let may_match = self.query.may_match(line.bytes);
            if may_match || self.names_a_hit(line.bytes) {
                self.read_line(&line, name);
            }
        }
        Ok(())
    }

    /// The matches, best first, and their number. Those whose file is missing come after the
    /// others. Some are left off once the `wanted` number have a file, which spares looking for theirs.
    pub fn finish(self, wanted: usize) -> (Vec<Hit>, usize) {
        let mut hits: Vec<_> = self.hits.into_iter().flatten().collect();
        // Scores are positive, so their bits order as they do.
        hits.sort_by_cached_key(|hit| Reverse(hit.score.to_bits()));
        if self.files > 1 {
            let mut seen = HashSet::new();
            hits.retain(|hit| seen.insert(hit.identity()));
        }
        let (count, mut checked, mut present) = (hits.len(), 0, 0);
        while checked < count && present < wanted {
            let end = checked.saturating_add(wanted.max(checked)).min(count);
            Hit::look_for_files(&mut hits[checked..end]);
            present += hits[checked..end].iter().filter(|hit| !hit.file_missing).count();
            checked = end;
        }
        hits.truncate(checked);
        if 0 < present && present < checked {
            hits.sort_by_cached_key(|hit| hit.file_missing);
        }
        (hits, count)
    }

    fn read_line(&mut self, line: &Line<'_>, name: &Path) {
        if self.read_record(line.bytes.trim_ascii()).is_some() {
            return;
        }
        match line.parse() {
            Ok(parsed) => {
                for (range, _) in parsed.entries {
                    self.read_record(&line.bytes[range]);
                }
            }
            Err(damage) => self.damaged.push(line.refuse(name, damage)),
        }
    }

    /// Nothing if `json` is not one result.
    fn read_record(&mut self, json: &[u8]) -> Option<()> {
        let fields = Fields::parse(json)?;
        let path = self.spelled_path(json).unwrap_or_default();
        // A file that is still being written, or was joined from several, repeats a path.
        for &index in self.by_path.get(path).into_iter().flatten() {
            let Some(hit) = &mut self.hits[index] else { continue };
            match hit.fate(&fields) {
                Fate::Kept => {}
                Fate::Stale => hit.stale = true,
                Fate::Replaced => self.hits[index] = None,
            }
        }
        if let Some(hit) = Hit::new(json, fields, self.query) {
            self.by_path.entry(path.into()).or_default().push(self.hits.len());
            self.hits.push(Some(hit));
        }
        Some(())
    }

    fn names_a_hit(&self, line: &[u8]) -> bool {
        !self.by_path.is_empty()
            && self.spelled_path(line).is_some_and(|path| self.by_path.contains_key(path))
    }

    /// The first path on a line, up to any quote in it: enough to tell which lines to parse.
    fn spelled_path<'l>(&self, line: &'l [u8]) -> Option<&'l [u8]> {
        let start = self.path_field.find(line)? + self.path_field.needle().len();
        let path = line[start..].trim_ascii_start().strip_prefix(b"\"")?;
        Some(&path[..memchr(b'"', path)?])
    }
}
