//! The data directory: all conversations, and the images that they share.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::blobs::Blobs;
use super::entry::Entry;
use super::locks::Locks;
use super::recency::Recency;
use super::transcript::{Header, Transcript};
use super::{Conversation, DraftFile, Phrases, removal};
use crate::records::{Failure, Message, Role};
use crate::stderr::{count_of, notice};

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
    /// What a search found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<String>,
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

    /// Every conversation's id and last change, the one last used first.
    pub fn ids(&self) -> Result<Vec<(String, SystemTime)>, Failure> {
        let folder = self.root.join("conversations");
        let entries = match fs::read_dir(&folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            entries => entries.and_then(Iterator::collect),
        };
        let entries = entries.map_err(|error| Failure::io(&folder, &error))?;
        let mut ids: Vec<_> = (entries.iter())
            .filter_map(|entry| {
                let id = entry.file_name().to_str()?.strip_suffix(".jsonl")?.to_owned();
                Some((id, entry.metadata().ok()?.modified().ok()?))
            })
            .collect();
        // Those that an earlier version wrote have no rank, and come after the rest.
        let ranks = self.recency().ranks();
        ids.sort_by_cached_key(|(id, changed)| Reverse((ranks.get(id), *changed)));
        Ok(ids)
    }

    /// The ids of the conversations that were started in `directory`, the one last used first.
    pub fn ids_in(&self, directory: &Path) -> Result<impl Iterator<Item = String>, Failure> {
        let is_here = move |id: &String| {
            let header = Header::read(&self.transcript_path(id));
            header.is_ok_and(|header| header.directory == directory.to_string_lossy())
        };
        Ok(self.ids()?.into_iter().map(|(id, _)| id).filter(is_here))
    }

    /// The one id that starts with `prefix`.
    pub fn find(&self, prefix: &str) -> Result<String, Failure> {
        let prefix = prefix.trim().to_lowercase();
        let mut ids = self.ids()?;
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
            let id = self.ids_in(directory)?.next();
            id.ok_or_else(|| Failure::fatal("there is no conversation in this directory", hint))
        };
        let id = &prefix.map_or_else(latest, |prefix| self.find(prefix))?;
        let path = self.transcript_path(id);
        let opened = Transcript::open(self, id).and_then(Transcript::kept_open);
        let conversation = opened.and_then(Conversation::load).map_err(|error| {
            let message = format!("this conversation cannot be opened: {error}");
            Failure::fatal(message, "Nothing was changed.").at(&path)
        })?;
        if conversation.damaged_lines() > 0 {
            let lines = count_of(conversation.damaged_lines(), "line");
            notice(format_args!("{}: skipping {lines} that cannot be read", path.display()));
        }
        Ok(conversation)
    }

    pub fn start(&self, directory: &Path) -> Conversation {
        Conversation::new(Some(Transcript::create(self, directory)))
    }

    pub(super) fn messages(&self, id: &str) -> io::Result<Vec<Message>> {
        let conversation = Conversation::load(Transcript::open(self, id)?)?;
        Ok(conversation.history().cloned().collect())
    }

    /// The summary of a conversation that holds what is searched for.
    pub fn search(&self, id: &str, search: &Phrases) -> io::Result<Option<Summary>> {
        let Some(excerpt) = search.excerpt(&self.messages(id)?) else { return Ok(None) };
        Ok(Some(Summary { excerpt: Some(excerpt), ..self.summary(id)? }))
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
            excerpt: None,
        })
    }

    /// Removes conversations, with their drafts and the images that no other one uses.
    pub fn remove(&self, ids: &HashSet<String>) -> Result<(), Failure> {
        removal::remove(self, ids)
    }

    pub fn draft(&self, key: &str) -> DraftFile {
        DraftFile::at(self.root.join("drafts").join(key))
    }

    /// The lines typed at the chat prompt.
    pub fn input_history(&self) -> PathBuf {
        self.root.join("input-history")
    }

    pub(super) fn locks(&self) -> Locks {
        Locks(self.root.join("locks"))
    }

    pub(super) fn recency(&self) -> Recency {
        Recency(self.root.join("order"))
    }

    pub(super) fn blobs(&self) -> Blobs {
        Blobs(self.root.join("images"))
    }

    pub(super) fn transcript_path(&self, id: &str) -> PathBuf {
        self.root.join("conversations").join(format!("{id}.jsonl"))
    }
}
