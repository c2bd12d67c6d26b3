//! The data directory: all conversations, and the images that they share.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::blobs::{self, Blobs};
use super::entry::Entry;
use super::transcript::{Header, Transcript};
use super::{Conversation, DraftFile, private};
use crate::records::{Failure, Message, Role};

#[derive(Debug, Clone)]
pub struct Archive {
    root: PathBuf,
}

#[derive(Debug, Serialize)]
#[serde(tag = "type", rename = "conversation")]
pub struct Summary {
    pub id: String,
    pub created: String,
    pub updated: String,
    pub directory: String,
    pub messages: usize,
    pub images: usize,
    /// The start of the first question.
    pub title: String,
}

impl Summary {
    /// The time of the last change, to the minute, in the local zone.
    pub fn updated_here(&self) -> String {
        let time = self.updated.parse::<Timestamp>().unwrap_or_default();
        time.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
    }
}

impl Archive {
    pub fn at(root: PathBuf) -> Self {
        Self { root }
    }

    /// Every conversation's id and last change, newest first.
    pub fn ids(&self) -> io::Result<Vec<(String, SystemTime)>> {
        let entries = match fs::read_dir(self.root.join("conversations")) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        let mut ids = Vec::new();
        for entry in entries {
            let entry = entry?;
            let name = entry.file_name();
            let id = name.to_str().and_then(|name| name.strip_suffix(".jsonl"));
            let changed = entry.metadata().and_then(|metadata| metadata.modified());
            ids.extend(id.map(String::from).zip(changed.ok()));
        }
        ids.sort_by(|(_, a), (_, b)| b.cmp(a));
        Ok(ids)
    }

    /// The ids of the conversations that were started in `directory`, newest first.
    pub fn ids_in(&self, directory: &Path) -> io::Result<impl Iterator<Item = String>> {
        let is_here = move |id: &String| {
            let header = Header::read(&self.transcript_path(id));
            header.is_ok_and(|header| header.directory == directory.to_string_lossy())
        };
        Ok(self.ids()?.into_iter().map(|(id, _)| id).filter(is_here))
    }

    /// The one id that starts with `prefix`.
    pub fn find(&self, prefix: &str) -> Result<String, Failure> {
        let prefix = prefix.trim().to_lowercase();
        let mut ids = self.ids().map_err(|error| Failure::io(&self.root, &error))?;
        ids.retain(|(id, _)| !prefix.is_empty() && id.starts_with(&prefix));
        let problem = match ids.pop() {
            Some((id, _)) if ids.is_empty() => return Ok(id),
            Some(_) => "more than one conversation starts with",
            None => "no conversation has the id",
        };
        Err(Failure::fatal(format!("{problem} `{prefix}`"), "`wave history list` shows the ids."))
    }

    /// The conversation whose id starts with `prefix`, or else the latest in `directory`.
    pub fn reopen(&self, prefix: Option<&str>, directory: &Path) -> Result<Conversation, Failure> {
        let latest = || {
            let hint = "`wave history list` shows those of other directories.";
            let id =
                self.ids_in(directory).map_err(|error| Failure::io(&self.root, &error))?.next();
            id.ok_or_else(|| Failure::fatal("there is no conversation in this directory", hint))
        };
        let id = &prefix.map_or_else(latest, |prefix| self.find(prefix))?;
        Transcript::open(self, id).and_then(Conversation::load).map_err(|error| {
            let message = format!("this conversation cannot be opened: {error}");
            Failure::fatal(message, "Nothing was changed.").at(&self.transcript_path(id))
        })
    }

    pub fn start(&self, directory: &Path) -> Conversation {
        Conversation::new(Some(Transcript::create(self, directory)))
    }

    pub fn summary(&self, id: &str) -> io::Result<Summary> {
        let mut transcript = Transcript::open(self, id)?;
        let entries = transcript.read_new()?;
        let messages = || entries.iter().filter_map(Entry::message);
        let question = messages().find(|message| message.role == Role::User).map(Message::text);
        let words = question.iter().flat_map(|text| text.split_whitespace().take(40));
        let changed = fs::metadata(self.transcript_path(id))?.modified()?;
        let Header { id, created, directory, .. } = transcript.header;
        Ok(Summary {
            id,
            created,
            updated: format!("{:.0}", Timestamp::try_from(changed).unwrap_or_default()),
            directory,
            messages: messages().count(),
            images: messages().flat_map(Message::images).count(),
            title: words.collect::<Vec<_>>().join(" ").chars().take(80).collect(),
        })
    }

    /// Removes conversations, with their drafts and the images that no other one uses.
    pub fn remove(&self, ids: &[String]) -> io::Result<()> {
        let busy = |id| io::Error::other(format!("conversation {id} is in use by another wave"));
        let turns = ids.iter().map(|id| self.try_lock(id)?.map(drop).ok_or_else(|| busy(id)));
        turns.collect::<io::Result<()>>()?;
        let images_lock = self.images_lock()?;
        images_lock.lock()?;

        let (mut unused, mut used) = (HashSet::new(), HashSet::new());
        for (id, _) in self.ids()? {
            match (self.files_of(&id), ids.contains(&id)) {
                (files, true) => unused.extend(files.unwrap_or_default()),
                // One that cannot be read might use any image, so none may go.
                (Err(error), false) if error.kind() != io::ErrorKind::InvalidData => {
                    return Err(io::Error::new(
                        error.kind(),
                        format!("conversation {id}: {error}"),
                    ));
                }
                (files, false) => used.extend(files.unwrap_or_default()),
            }
        }
        for id in ids {
            fs::remove_file(self.transcript_path(id))?;
            self.draft(id).clear();
            self.remove_lock(id);
        }
        unused.difference(&used).filter(|file| file.exists()).try_for_each(fs::remove_file)
    }

    pub fn draft(&self, key: &str) -> DraftFile {
        DraftFile::at(self.root.join("drafts").join(key))
    }

    /// The lines typed at the chat prompt.
    pub fn input_history(&self) -> PathBuf {
        self.root.join("input-history")
    }

    /// The right to add a turn to a conversation, unless another process has it.
    pub(super) fn try_lock(&self, id: &str) -> io::Result<Option<File>> {
        let file = self.lock_file(id)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    pub(super) fn remove_lock(&self, id: &str) {
        let _ = fs::remove_file(self.lock_path(id));
    }

    pub(super) fn images_lock(&self) -> io::Result<File> {
        self.lock_file("images")
    }

    pub(super) fn blobs(&self) -> Blobs {
        Blobs(self.root.join("images"))
    }

    pub(super) fn transcript_path(&self, id: &str) -> PathBuf {
        self.root.join("conversations").join(format!("{id}.jsonl"))
    }

    /// A file of its own, because on Windows a lock also keeps readers out.
    fn lock_file(&self, name: &str) -> io::Result<File> {
        private::create_dir(&self.root.join("locks"))?;
        private::open_options().write(true).create(true).truncate(false).open(self.lock_path(name))
    }

    fn lock_path(&self, name: &str) -> PathBuf {
        self.root.join("locks").join(name)
    }

    fn files_of(&self, id: &str) -> io::Result<Vec<PathBuf>> {
        let entries = Transcript::open(self, id)?.read_new()?;
        let images = entries.iter().filter_map(Entry::message).flat_map(Message::images);
        Ok(images.flat_map(blobs::files).cloned().collect())
    }
}
