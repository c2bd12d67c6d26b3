//! All that is written and not sent yet: its text, the images behind its labels, and its draft.

use std::collections::{BTreeMap, VecDeque};
use std::mem::take;
use std::path::{Path, PathBuf};

use super::buffer::Buffer;
use super::editor::Editor;
use crate::chat::commands::Command;
use crate::chat::labels;
use crate::chat::turn::words_of;
use crate::paste::mentioned_paths;
use crate::records::{Attachment, Image, Role};
use crate::store::{Archive, Conversation, Draft, DraftFile, with_hash};

pub struct Composer {
    pub(super) editor: Editor,
    /// Lines that were entered during an answer.
    pub(super) queue: VecDeque<String>,
    /// A message that is not in the prompt: it made room for a command, or has no answer yet.
    aside: Buffer,
    images: BTreeMap<u32, Image>,
    /// Files that a question which was taken back names, and that the user never typed.
    piped_paths: Vec<PathBuf>,
    last_number: u32,
    archive: Archive,
    /// The draft's key while its conversation has no id.
    directory_key: String,
    key: String,
    file: DraftFile,
}

impl Composer {
    pub fn new(archive: &Archive, directory: &Path) -> Self {
        let hash = blake3::hash(directory.as_os_str().as_encoded_bytes());
        let key = format!("new-{}", &hash.to_hex()[..16]);
        Self {
            editor: Editor::new(archive.input_history()),
            queue: VecDeque::new(),
            aside: Buffer::default(),
            images: BTreeMap::new(),
            piped_paths: Vec::new(),
            last_number: 0,
            archive: archive.clone(),
            file: archive.draft(&key),
            directory_key: key.clone(),
            key,
        }
    }

    /// Leaves the present draft on disk, and takes up that of `conversation`.
    pub fn open(&mut self, conversation: &Conversation) {
        // Lines that were entered after the command that switches go along, with their images.
        let queue = take(&mut self.queue);
        let queued_images = self.images_in(&Vec::from(queue.clone()).join("\n"));
        self.save();
        self.key = conversation.id().unwrap_or(&self.directory_key).into();
        self.file = self.archive.draft(&self.key);
        let Draft { text, cursor, aside, images, is_literal, piped_paths } = self.file.load();
        self.piped_paths.retain(|_| !queue.is_empty());
        self.piped_paths.extend(piped_paths);
        self.editor.own_lines = [&text, &aside].map(|line| line.trim().to_owned()).into();
        self.images = images.into_iter().map(|image| (image.number(), image)).collect();
        self.last_number = 0;
        let mut buffer = Buffer::new(text, cursor);
        buffer.is_literal = is_literal;
        self.editor.start(buffer);
        // A chat that was killed late in a turn could not note that its question was stored.
        let last_question = conversation.history().rfind(|message| message.role == Role::User);
        let is_stored = last_question.is_some_and(|question| question.text() == aside.trim());
        self.aside = if is_stored { Buffer::default() } else { aside.into() };
        self.bring_back();
        let moved = queued_images.into_iter().map(|it| (it.number(), self.add(it).number()));
        let new_numbers = moved.collect();
        self.queue = queue.iter().map(|line| labels::renumbered(line, &new_numbers)).collect();
    }

    /// Catches up with `conversation`, which may have got its id and more images.
    /// Returns the labels that had to change, since their numbers were taken meanwhile.
    pub fn follow(&mut self, conversation: &Conversation) -> BTreeMap<u32, u32> {
        self.last_number = self.last_number.max(conversation.last_number());
        self.images.retain(|&number, image| {
            conversation.image(number).is_none_or(|stored| !is_same(stored, image))
        });
        let taken = self.images.keys().filter(|&&number| conversation.image(number).is_some());
        let mut new_numbers = BTreeMap::new();
        for number in taken.copied().collect::<Vec<_>>() {
            let moved = self.images.remove(&number).map(|image| self.add(image).number());
            new_numbers.extend(moved.map(|new| (number, new)));
        }
        if !new_numbers.is_empty() {
            let renumbered = |text: &str| labels::renumbered(text, &new_numbers);
            self.editor.start(renumbered(self.editor.draft().text()).into());
            self.aside = renumbered(self.aside.text()).into();
            self.queue.iter_mut().for_each(|line| *line = renumbered(line));
            self.editor.own_lines.retain(|line| renumbered(line) == *line);
        }
        let questions = conversation.history().filter(|message| message.role == Role::User);
        self.editor.own_lines.extend(questions.map(words_of));
        let key = conversation.id().filter(|id| *id != self.key);
        let left = key.map(|key| {
            self.key = key.into();
            std::mem::replace(&mut self.file, self.archive.draft(key))
        });
        self.save();
        left.into_iter().for_each(|mut file| file.save(Draft::default()));
        new_numbers
    }

    pub fn save(&mut self) {
        let is_message = |text: &&str| Command::parse(text).is_none();
        let queued = self.queue.iter().map(String::as_str).filter(is_message);
        let mut text: String = queued.flat_map(|line| [line, "\n"]).collect();
        let mut cursor = text.len();
        if is_message(&self.editor.draft().text()) {
            text += self.editor.draft().text();
            cursor += self.editor.draft().cursor();
        }
        let aside = self.aside.text().into();
        let is_literal = self.editor.draft().is_literal || !self.queue.is_empty();
        let (images, piped_paths) = (self.unsent_images(), self.piped_paths.clone());
        self.file.save(Draft { text, cursor, aside, images, is_literal, piped_paths });
    }

    /// Gives `image` the next number.
    pub fn add(&mut self, image: Image) -> Image {
        // A label whose image is lost must not come to mean another one.
        let in_use = self.texts().flat_map(labels::numbers).chain(self.images.keys().copied());
        self.last_number = in_use.fold(self.last_number, u32::max).saturating_add(1);
        let hash = image.attachment.as_ref().and_then(|attachment| attachment.hash.clone());
        let attachment = Some(Attachment { number: self.last_number, hash });
        let image = with_hash(Image { attachment, ..image });
        self.images.insert(self.last_number, image.clone());
        image
    }

    /// Sets aside a question that has left the conversation, with a label for each image.
    /// Of the files that it names, the user typed only `typed`.
    pub fn adopt(&mut self, mut text: String, images: Vec<Image>, typed: &[PathBuf]) {
        self.piped_paths.extend(files_in(&text).filter(|file| !typed.contains(file)));
        for image in images {
            if labels::numbers(&text).all(|number| number != image.number()) {
                text = format!("{text} {}", image.label()).trim_start().into();
            }
            self.images.insert(image.number(), image);
        }
        self.put_aside(text);
    }

    pub fn names_piped_path(&self, text: &str) -> bool {
        !self.piped_paths.is_empty() && files_in(text).any(|file| self.piped_paths.contains(&file))
    }

    /// The files that `text` names in the user's own words.
    pub fn typed_paths(&self, text: &str) -> Vec<PathBuf> {
        files_in(text).filter(|file| !self.piped_paths.contains(file)).collect()
    }

    pub fn image(&self, number: u32) -> Option<&Image> {
        self.images.get(&number)
    }

    /// Each image that `text` refers to, once, in the order of the text.
    pub fn images_in(&self, text: &str) -> Vec<Image> {
        let mut left = self.images.iter().collect::<BTreeMap<_, _>>();
        labels::numbers(text).filter_map(|number| left.remove(&number).cloned()).collect()
    }

    pub fn unsent_images(&self) -> Vec<Image> {
        self.images_in(&self.texts().collect::<Vec<_>>().join("\n"))
    }

    pub fn aside(&self) -> &str {
        self.aside.text()
    }

    /// Keeps `message` in the draft while it is sent, or until the user wants it.
    pub fn put_aside(&mut self, message: String) {
        self.aside = message.into();
        self.save();
    }

    pub fn is_empty(&self) -> bool {
        self.editor.buffer().text().is_empty()
    }

    /// Empties the prompt. Returns whether it held a message, which is then set aside.
    pub fn make_room(&mut self) -> bool {
        self.editor.stop_recall();
        let draft = self.editor.start(Buffer::default());
        let is_message = !draft.text().trim().is_empty() && Command::parse(draft.text()).is_none();
        if is_message {
            self.aside = draft;
        }
        self.save();
        is_message
    }

    /// Puts what was set aside in the prompt, if that is empty.
    pub fn bring_back(&mut self) {
        if self.is_empty() {
            self.editor.start(take(&mut self.aside));
        }
    }

    /// The message that was set aside is in the conversation now, and so are its images.
    pub fn mark_sent(&mut self) {
        labels::numbers(take(&mut self.aside).text()).for_each(|it| drop(self.images.remove(&it)));
        if !self.texts().any(|text| self.names_piped_path(text)) {
            self.piped_paths.clear();
        }
    }

    /// Puts the lines that waited for an answer back in the prompt.
    pub fn unqueue(&mut self) {
        if !self.queue.is_empty() {
            let mut lines = Vec::from(take(&mut self.queue));
            lines.push(self.editor.draft().text().into());
            self.editor.start(lines.join("\n").trim_end().to_owned().into());
        }
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        let queued = self.queue.iter().map(String::as_str);
        [self.aside.text(), self.editor.draft().text()].into_iter().chain(queued)
    }
}

/// In the form in which a conversation keeps them.
fn files_in(text: &str) -> impl Iterator<Item = PathBuf> {
    let files = mentioned_paths(text).into_iter().flat_map(|it| it.path.canonicalize());
    files.filter(|file| file.to_str().is_some())
}

fn is_same(one: &Image, other: &Image) -> bool {
    one.attachment.as_ref().is_some_and(|attachment| attachment.hash.is_some())
        && one.attachment == other.attachment
}
