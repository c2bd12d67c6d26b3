//! A conversation in memory, which its transcript follows.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use super::transcript::{Entry, Transcript};
use crate::records::{Image, Message, Role};

const LOST_RESULT: &str = "Error: the call was interrupted before it gave a result.";

pub struct Conversation {
    entries: Vec<Entry>,
    /// How many of the entries are in the transcript.
    saved: usize,
    /// A subagent's conversation has none.
    transcript: Option<Transcript>,
    lock: Option<File>,
}

impl Conversation {
    pub fn in_memory() -> Self {
        Self::new(None)
    }

    pub(super) fn new(transcript: Option<Transcript>) -> Self {
        Self { entries: Vec::new(), saved: 0, transcript, lock: None }
    }

    pub(super) fn load(mut transcript: Transcript) -> io::Result<Self> {
        let entries = transcript.read_new()?;
        Ok(Self { saved: entries.len(), entries, transcript: Some(transcript), lock: None })
    }

    /// Its id, once there is something to resume.
    pub fn id(&self) -> Option<&str> {
        let transcript = self.transcript.as_ref().filter(|transcript| transcript.has_file())?;
        Some(&transcript.header.id)
    }

    /// Takes the conversation for one turn and reads what others added. False while one has it.
    pub fn try_lock(&mut self) -> io::Result<bool> {
        let Some(transcript) = &mut self.transcript else { return Ok(true) };
        if self.lock.is_none() {
            self.lock = transcript.archive().try_lock(&transcript.header.id)?;
        }
        if self.lock.is_some() {
            let added = transcript.read_new()?;
            let at = self.saved;
            self.saved += added.len();
            self.entries.splice(at..at, added);
        }
        Ok(self.lock.is_some())
    }

    pub fn unlock(&mut self) {
        // A conversation that never came to be leaves nothing behind.
        if let (Some(_), None, Some(transcript)) = (self.lock.take(), self.id(), &self.transcript) {
            transcript.archive().remove_lock(&transcript.header.id);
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

    /// Takes back a question that got no answer, so that it cannot spoil later turns.
    pub fn withdraw_question(&mut self) {
        let last = self.entries[self.saved..].last().and_then(Entry::message);
        if last.is_some_and(|message| message.role == Role::User) {
            self.entries.pop();
        }
    }

    /// Writes what is new. What fails to be written stays in memory, for the next try.
    pub fn save(&mut self) -> io::Result<()> {
        if self.transcript.is_none() || self.saved == self.entries.len() {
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

    /// The messages as they happened.
    pub fn history(&self) -> impl DoubleEndedIterator<Item = &Message> {
        self.entries.iter().filter_map(Entry::message)
    }

    pub fn image(&self, number: u32) -> Option<&Image> {
        self.history().flat_map(Message::images).rfind(|image| image.number() == number)
    }

    pub fn last_number(&self) -> u32 {
        self.history().flat_map(Message::images).map(Image::number).max().unwrap_or(0)
    }

    pub fn typed_paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.entries.iter().flat_map(|entry| match entry {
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
        let mut messages: Vec<Message> = Vec::new();
        for entry in &self.entries {
            let (number, why) = match entry {
                Entry::Message { message, .. } => {
                    messages.push(message.clone());
                    continue;
                }
                Entry::Dropped { image } => (*image, "the user removed it"),
                Entry::Refused { image, model: by } if Some(by.as_str()) == model => {
                    (*image, Image::REFUSED)
                }
                Entry::Refused { .. } => continue,
            };
            messages.iter_mut().for_each(|message| message.leave_out(number, why));
        }
        repair(messages)
    }
}

/// Servers refuse a tool call without its result, and a result without its call.
fn repair(messages: Vec<Message>) -> Vec<Message> {
    let mut repaired = Vec::with_capacity(messages.len());
    let mut messages = messages.into_iter().peekable();
    while let Some(message) = messages.next() {
        let mut results = Vec::new();
        results.extend(std::iter::from_fn(|| messages.next_if(|next| next.role == Role::Tool)));
        let answers: Vec<_> = (message.tool_calls.iter())
            .map(|call| {
                match results.iter().position(|r| r.tool_call_id.as_ref() == Some(&call.id)) {
                    Some(at) => results.swap_remove(at),
                    None => Message::tool_result(call, LOST_RESULT),
                }
            })
            .collect();
        repaired.extend((message.role != Role::Tool).then_some(message));
        repaired.extend(answers);
    }
    repaired
}
