//! A conversation in memory, which its transcript follows.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use super::entry::{Entry, Instructions};
use super::replay::{self, in_force, is_question, repair};
use super::transcript::Transcript;
use crate::records::{Image, Message, Role, Trim, Usage};

pub struct Conversation {
    entries: Vec<Entry>,
    /// How many of the entries are in the transcript.
    saved: usize,
    /// A subagent's conversation has none.
    transcript: Option<Transcript>,
    lock: Option<File>,
    /// Where the entries of a retry start, while it is not known whether they will stay.
    retry_start: Option<usize>,
}

impl Conversation {
    pub fn in_memory() -> Self {
        Self::new(None)
    }

    pub(super) fn new(transcript: Option<Transcript>) -> Self {
        Self { entries: Vec::new(), saved: 0, transcript, lock: None, retry_start: None }
    }

    pub(super) fn load(mut transcript: Transcript) -> io::Result<Self> {
        let entries = transcript.read_new()?;
        Ok(Self { saved: entries.len(), entries, ..Self::new(Some(transcript)) })
    }

    /// The same conversation, of which nothing more is written.
    pub fn unsaved(self) -> Self {
        Self { transcript: None, lock: None, ..self }
    }

    /// Its id, once there is something to resume.
    pub fn id(&self) -> Option<&str> {
        let transcript = self.transcript.as_ref().filter(|transcript| transcript.has_file())?;
        Some(&transcript.header.id)
    }

    /// How many lines of its transcript had to be skipped.
    pub(super) fn damaged_lines(&self) -> usize {
        self.transcript.as_ref().map_or(0, |transcript| transcript.damaged_lines)
    }

    /// Takes the conversation for one turn and reads what others added. False while one has it.
    pub fn try_lock(&mut self) -> io::Result<bool> {
        let Some(transcript) = &mut self.transcript else { return Ok(true) };
        if self.lock.is_none() {
            self.lock = transcript.archive().locks().try_turn(&transcript.header.id)?;
        }
        if self.lock.is_some() {
            let added = transcript.read_new()?;
            let at = self.saved;
            self.saved += added.len();
            self.retry_start = self.retry_start.map(|start| start + added.len());
            self.entries.splice(at..at, added);
        }
        Ok(self.lock.is_some())
    }

    pub fn unlock(&mut self) {
        if self.retry_start.is_some() {
            return;
        }
        // Without a transcript, nothing would ever remove its lock file.
        if let (Some(_), None, Some(transcript)) = (self.lock.take(), self.id(), &self.transcript) {
            transcript.archive().locks().forget(&transcript.header.id);
        }
    }

    /// Adds a message, numbering the images that have no number yet.
    pub fn push(&mut self, mut message: Message, typed: Vec<PathBuf>) {
        let mut last =
            self.last_number().max(message.images().map(Image::number).max().unwrap_or(0));
        for image in message.images_mut().filter(|image| image.number() == 0) {
            last = last.saturating_add(1);
            image.attachment.get_or_insert_default().number = last;
        }
        self.entries.push(Entry::Message { message, typed });
    }

    pub fn drop_image(&mut self, image: u32) {
        self.entries.push(Entry::Dropped { image });
    }

    pub fn mark_refused(&mut self, image: u32, model: &str) {
        self.entries.push(Entry::Refused { image, model: model.into() });
    }

    /// Undoes `drop_image` and `mark_refused`.
    pub fn restore_image(&mut self, image: u32) {
        self.entries.push(Entry::Restored { image });
    }

    /// Keeps the tool results at the end, if there are any, out of later requests.
    pub fn withhold_results(&mut self) {
        if self.history().next_back().is_some_and(|message| message.role == Role::Tool) {
            self.entries.push(Entry::Withheld);
        }
    }

    /// Notes what gave way to a full context: one model's, or with none, every model's.
    pub fn set_trim(&mut self, model: Option<&str>, trim: Trim) {
        self.entries.push(Entry::Trimmed { model: model.map(Into::into), trim });
    }

    /// What has given way to a full context for the model `reader`.
    pub fn trim_for(&self, reader: &str) -> Trim {
        replay::trim_for(&self.entries, reader)
    }

    pub fn add_usage(&mut self, model: &str, usage: Usage) {
        if usage != Usage::default() {
            self.entries.push(Entry::Used { model: model.into(), usage });
        }
    }

    /// The main model and the tokens of each turn, undone ones too.
    pub fn usage(&self) -> impl DoubleEndedIterator<Item = (&str, Usage)> {
        self.entries.iter().filter_map(|entry| match entry {
            Entry::Used { model, usage } => Some((model.as_str(), *usage)),
            _ => None,
        })
    }

    pub fn choose_model(&mut self, model: &str) {
        if self.chosen_model() != Some(model) {
            self.entries.push(Entry::Chose { model: model.into() });
        }
    }

    pub fn chosen_model(&self) -> Option<&str> {
        self.entries.iter().rev().find_map(|entry| match entry {
            Entry::Chose { model } => Some(model.as_str()),
            _ => None,
        })
    }

    /// The conversation's own instructions, under whatever `given` sets.
    pub fn instructions(&self, given: &Instructions) -> Instructions {
        let own = self.entries.iter().rev().find_map(|entry| match entry {
            Entry::Instructed(instructions) => Some(instructions.clone()),
            _ => None,
        });
        let Instructions { system, tools } = own.unwrap_or_default();
        Instructions {
            system: given.system.clone().or(system),
            tools: given.tools.clone().or(tools),
        }
    }

    /// Keeps what `given` sets for the turns to come.
    pub fn instruct(&mut self, given: &Instructions) {
        let instructions = self.instructions(given);
        if instructions != self.instructions(&Instructions::default()) {
            self.entries.push(Entry::Instructed(instructions));
        }
    }

    /// Takes the last turn out of the conversation, and returns its question and typed paths.
    pub fn undo(&mut self) -> Option<(Message, Vec<PathBuf>)> {
        let question = in_force(&self.entries).into_iter().rev().find_map(|entry| match entry {
            Entry::Message { message, typed } if message.role == Role::User => {
                Some((message.clone(), typed.clone()))
            }
            _ => None,
        })?;
        self.entries.push(Entry::Undone);
        Some(question)
    }

    /// Makes the latest `undo`, and all after it, tentative. Until `end_retry`, nothing is written
    /// and the lock is kept, so not even a kill costs the turn that is being replaced.
    pub fn start_retry(&mut self) {
        let undone = self.entries.iter().rposition(|entry| matches!(entry, Entry::Undone));
        self.retry_start = undone.filter(|&at| at >= self.saved);
    }

    /// Unless the new turn is `kept`, the earlier one stands, and only the cost remains.
    pub fn end_retry(&mut self, kept: bool) {
        if let Some(start) = self.retry_start.take().filter(|_| !kept) {
            let tried = self.entries.split_off(start);
            self.entries.extend(tried.into_iter().filter(|it| matches!(it, Entry::Used { .. })));
        }
    }

    /// Takes back a question that got no answer, so that it cannot spoil later turns.
    pub fn withdraw_question(&mut self) {
        let start = self.retry_start.unwrap_or(self.saved);
        let last = self.entries[start..].iter().rposition(|entry| entry.message().is_some());
        if let Some(at) = last.map(|at| start + at).filter(|&at| is_question(&self.entries[at])) {
            self.entries.remove(at);
        }
    }

    /// Writes what is new. What fails to be written stays in memory, for the next try.
    pub fn save(&mut self) -> io::Result<()> {
        let has_messages = self.entries.iter().any(|entry| entry.message().is_some());
        let is_due = has_messages && self.saved < self.entries.len() && self.retry_start.is_none();
        if self.transcript.is_none() || !is_due {
            return Ok(());
        }
        if !self.try_lock()? {
            return Err(io::Error::other("another wave is using it"));
        }
        if let Some(transcript) = &mut self.transcript {
            transcript.append(&mut self.entries[self.saved..])?;
        }
        self.saved = self.entries.len();
        Ok(())
    }

    /// The messages as they happened, less the turns that were undone.
    pub fn history(&self) -> impl DoubleEndedIterator<Item = &Message> {
        in_force(&self.entries).into_iter().filter_map(Entry::message)
    }

    pub fn image(&self, number: u32) -> Option<&Image> {
        self.history().flat_map(Message::images).rfind(|image| image.number() == number)
    }

    /// The highest number that an image has ever had here.
    pub fn last_number(&self) -> u32 {
        let images = self.entries.iter().filter_map(Entry::message).flat_map(Message::images);
        images.map(Image::number).max().unwrap_or(0)
    }

    pub fn typed_paths(&self) -> impl Iterator<Item = &PathBuf> {
        in_force(&self.entries).into_iter().flat_map(|entry| match entry {
            Entry::Message { typed, .. } => typed.as_slice(),
            _ => &[],
        })
    }

    /// Every message with every image, as a server would accept them.
    pub fn whole(&self) -> Vec<Message> {
        repair(self.history().cloned().collect())
    }

    /// The messages to send: without dropped images, nor those that `model`'s server refused.
    pub fn messages_for(&self, model: Option<&str>) -> Vec<Message> {
        replay::messages_for(&self.entries, model)
    }
}
