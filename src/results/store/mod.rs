//! A batch's results: one for each image of each file, and none that was paid for is lost.
//!
//! New results are appended to a `log`, and an `index` knows which lines still count. Closing
//! rewrites the `file` with only those. `moves` follows renamed files, and `missing` deals with
//! those that are no longer there.

mod file;
mod index;
mod load;
mod log;
mod missing;
mod moves;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::{fs, io};

use self::file::Locked;
use self::index::{Index, Order, Owner, Slot};
use self::log::Log;
pub use self::log::Span;
pub use self::missing::{Pruned, is_missing};
use super::key::{Fate, Kind};
use super::{Description, Digest, Entry, Job, Key, Outcome, Subject, lines};
use crate::records::{Extra, Failure, Usage};
use crate::store::private;

/// The least room that is set aside for one answer.
const MIN_ANSWER_BYTES: usize = 4096;

pub struct Results {
    /// How messages call the file.
    name: PathBuf,
    mode: Mode,
    /// Set for a run, which refuses the descriptions of any other job.
    job: Option<Job>,
    log: Log,
    index: Index,
    /// A description of each image, wherever its file is now.
    by_image: HashMap<Digest, Known>,
    longest_line: usize,
    /// The numbers of the lines that a kill had cut short.
    torn_lines: Vec<usize>,
}

enum Mode {
    /// No file was named.
    Scratch,
    ReadOnly,
    Writing(Locked),
}

struct Known {
    span: Span,
    /// It was made with this run's options.
    is_current: bool,
}

/// How an input got its description without a call.
pub enum Reused {
    /// An earlier run made it.
    Done,
    /// From an identical image.
    Copied,
    /// It had been filed without a path.
    Placed,
}

/// What is left to say or do after closing.
pub enum Closed {
    Tidy,
    /// Every result is in the file, among lines that no longer count.
    Untidy(io::Error),
    /// Some results did not fit, and wait in this file for the next run.
    SetAside(PathBuf),
    /// These lines found no room anywhere.
    Unsaved(Vec<u8>),
}

impl Results {
    /// The images that need no call.
    pub fn described(&self) -> HashSet<Digest> {
        let current = self.by_image.iter().filter(|(_, known)| known.is_current);
        current.map(|(image, _)| image.clone()).collect()
    }

    pub fn torn_lines(&self) -> &[usize] {
        &self.torn_lines
    }

    /// The images that have an error, by its place in the file. A run puts the results of its own
    /// inputs last, so the image that was tried longest ago comes first.
    pub fn failed(&self) -> HashMap<Digest, u64> {
        let errors = self.index.in_order().into_iter().filter(|slot| slot.kind == Kind::Error);
        errors.filter_map(|slot| Some((slot.key.image.clone()?, slot.span.start))).collect()
    }

    /// Whether the server failed on `subject` in an earlier run.
    pub fn has_failed_server(&mut self, subject: &Subject) -> bool {
        let mut slots = self.index.slots_of(subject).iter();
        slots.any(|slot| slot.server_failed && slot.key.has_image_of(&subject.key))
    }

    pub fn add(&mut self, subject: Subject, outcome: Outcome) -> Result<Span, Failure> {
        let order = Order::Input(subject.position);
        let entry = self.entry_for(subject, outcome);
        self.append(&entry, order)
    }

    /// Files a description whose image has not been met yet.
    pub fn add_unplaced(&mut self, key: Key, description: Description) -> Result<(), Failure> {
        let subject =
            Subject { position: 0, path: None, key, extra: Extra::new(), server_failed: false };
        let entry = Entry::new(subject, Outcome::Description(description));
        self.append(&entry, Order::Earlier(self.log.length())).map(drop)
    }

    /// How many of those still have no path.
    pub fn unplaced(&self) -> usize {
        let unplaced =
            self.index.slots.iter().filter(|(owner, _)| matches!(owner, Owner::Image(_)));
        unplaced.flat_map(|(_, slots)| slots).filter(|slot| slot.kind == Kind::Description).count()
    }

    /// Notes that `subject` was met, and gets no new result in this run.
    pub fn defer(&mut self, subject: &Subject) {
        for slot in self.index.slots_of(subject) {
            // As after a failure, what describes the file's earlier content is in doubt.
            slot.flags.stale |= slot.key.fate(slot.kind, &subject.key, Kind::Error) == Fate::Stale;
            if slot.key.has_image_of(&subject.key) {
                (slot.order, slot.flags.file_missing) = (Order::Input(subject.position), false);
            }
        }
    }

    /// Gives `subject` a description that is there already, if one is.
    pub fn reuse(&mut self, subject: &Subject) -> Result<Option<(Reused, Span)>, Failure> {
        let order = Order::Input(subject.position);
        let own = self.index.description(subject).filter(|slot| {
            !matches!(self.mode, Mode::Scratch) && slot.key.has_fit_of(&subject.key)
        });
        let own = own.map(|slot| slot.span);
        let twin = || Some(self.by_image.get(subject.key.image.as_ref()?)?.span);
        let Some(span) = own.or_else(twin) else { return Ok(None) };
        let old = self.entry(span)?;
        let Outcome::Description(description) = &old.outcome else { return Ok(None) };
        if !old.key.has_fit_of(&subject.key) {
            return Ok(None);
        }

        let (mut filed, mut description) = (subject.clone(), description.clone());
        if filed.key.sent.is_none() {
            (filed.key.fit, filed.key.sent) = (old.key.fit, old.key.sent);
        }
        let is_copy = own.is_none() && (old.path().is_some() || subject.path.is_none());
        if is_copy {
            description.usage = Usage::default();
        } else {
            // Fields that the user added to the record stay.
            filed.extra = description.extra.clone().into_iter().chain(filed.extra).collect();
        }
        let new = self.entry_for(filed, Outcome::Description(description));
        let span = if own.is_some() && new == old { span } else { self.append(&new, order)? };
        if let Some(slot) = self.index.description(subject) {
            (slot.order, slot.flags) = (order, slot.logged_flags);
            slot.is_copy |= is_copy;
        }
        let how = match own {
            Some(_) => Reused::Done,
            None if is_copy => Reused::Copied,
            None => Reused::Placed,
        };
        Ok(Some((how, span)))
    }

    /// Has the disk set room aside for this many answers, before they are paid for.
    pub fn reserve(&mut self, answers: usize) -> Result<(), Failure> {
        self.check()?;
        if !matches!(self.mode, Mode::Writing(_)) {
            return Ok(());
        }
        let bytes = answers * MIN_ANSWER_BYTES.max(2 * self.longest_line);
        self.log.reserve(bytes as u64).map_err(|error| self.unwritable(&error))
    }

    /// Fails once the file has refused a result, which is then held until [`Self::close`].
    pub fn check(&self) -> Result<(), Failure> {
        let error = self.log.error().filter(|_| matches!(self.mode, Mode::Writing(_)));
        error.map_or(Ok(()), |error| Err(self.unwritable(error)))
    }

    /// Every result, in order.
    pub fn entries(&self) -> impl Iterator<Item = Result<Entry, Failure>> {
        self.index.in_order().into_iter().map(|slot| {
            flagged(&self.log, slot).map_err(|error| lines::unreadable(&self.name, &error))
        })
    }

    pub fn line(&self, span: Span) -> Result<Vec<u8>, Failure> {
        let json = self.log.read(span).map_err(|error| lines::unreadable(&self.name, &error))?;
        Ok([&json[..], b"\n"].concat())
    }

    pub fn entry(&self, span: Span) -> Result<Entry, Failure> {
        serde_json::from_slice(&self.line(span)?)
            .map_err(|error| lines::unreadable(&self.name, &error.into()))
    }

    /// Leaves the file with only the results that count, in order.
    pub fn close(&mut self) -> Closed {
        let spare = self.spare_path();
        let Mode::Writing(locked) = &mut self.mode else { return Closed::Tidy };
        self.log.save();
        if !self.log.unsaved().is_empty() {
            return match spare.filter(|spare| private::write(spare, self.log.unsaved()).is_ok()) {
                Some(spare) => Closed::SetAside(spare),
                None => Closed::Unsaved(self.log.unsaved().into()),
            };
        }
        if let Err(error) = self.log.sync() {
            return Closed::Untidy(error);
        }
        // Its results are in the file now. If it stays, reading it again does no harm.
        let _ = spare.map(fs::remove_file);

        let slots = self.index.in_order();
        let end = slots.iter().try_fold(0, |next, slot| {
            let is_in_place = slot.span.start == next && slot.flags == slot.logged_flags;
            is_in_place.then_some(next + slot.span.length as u64 + 1)
        });
        if end == Some(self.log.length()) {
            return Closed::Tidy;
        }
        let replaced = locked.replace(|file| {
            slots.iter().try_for_each(|slot| {
                if slot.flags == slot.logged_flags {
                    file.write_all(&self.log.read(slot.span)?)?;
                } else {
                    serde_json::to_writer(&mut *file, &flagged(&self.log, slot)?)?;
                }
                file.write_all(b"\n")
            })
        });
        replaced.map_or_else(Closed::Untidy, |()| Closed::Tidy)
    }

    /// Saves lines that stdout would not take, and says where.
    pub fn set_aside(lines: &[u8]) -> Option<PathBuf> {
        file::spare_named(&Digest::of(lines)).filter(|spare| private::write(spare, lines).is_ok())
    }

    fn entry_for(&mut self, subject: Subject, outcome: Outcome) -> Entry {
        let path = subject.path.map(|path| self.index.direct(path));
        Entry::new(Subject { path, ..subject }, outcome)
    }

    fn append(&mut self, entry: &Entry, order: Order) -> Result<Span, Failure> {
        let json = serde_json::to_vec(entry).map_err(|error| self.unwritable(&error.into()))?;
        let span = self.log.append(&json);
        self.note(entry, span, order);
        Ok(span)
    }

    /// Takes a line of the log into the indexes.
    fn note(&mut self, entry: &Entry, span: Span, order: Order) {
        self.longest_line = self.longest_line.max(span.length);
        if let (Some(job), Some(image), Kind::Description) =
            (&self.job, &entry.key.image, entry.kind())
        {
            let is_current = entry.key.fit.is_none_or(|fit| fit == job.fit);
            if is_current || !self.by_image.get(image).is_some_and(|known| known.is_current) {
                self.by_image.insert(image.clone(), Known { span, is_current });
            }
        }
        let owner = self.index.owner(entry.path(), &entry.key, order);
        self.index.insert(owner, Slot::new(span, order, entry));
    }

    fn spare_path(&self) -> Option<PathBuf> {
        file::spare_path(&self.name, &self.job.as_ref()?.digest)
    }

    fn unwritable(&self, error: &io::Error) -> Failure {
        let hint = "Make room on its disk, and run the same command again. No answer is lost.";
        Failure::fatal(format!("no more results can be written: {error}"), hint).at(&self.name)
    }

    fn description(&self, span: Span) -> Result<Option<Description>, Failure> {
        Ok(match self.entry(span)?.outcome {
            Outcome::Description(description) => Some(description),
            Outcome::Error(_) => None,
        })
    }
}

/// The slot's entry, with what has been learnt about it since it was logged.
fn flagged(log: &Log, slot: &Slot) -> io::Result<Entry> {
    let entry = serde_json::from_slice(&log.read(slot.span)?)?;
    Ok(Entry { stale: slot.flags.stale, file_missing: slot.flags.file_missing, ..entry })
}
