//! The message being written: its text, the images behind its labels, and its draft on disk.

use std::collections::BTreeMap;
use std::path::Path;

use super::commands::Command;
use super::{Question, Session, show};
use crate::filters::{Ingest, Pasted};
use crate::paste::{Mention, mentioned_paths};
use crate::records::{Attachment, Failure, Image, text};
use crate::stderr::explanation;
use crate::store::{Archive, Conversation, Draft, DraftFile, with_hash};
use crate::tools::is_picture;

pub struct Composer {
    ingest: Ingest,
    key: String,
    file: DraftFile,
    text: String,
    cursor: usize,
    /// A draft that gave the prompt up to a command. It stands while the prompt is empty.
    aside: Option<(String, usize)>,
    /// Pasted, and not in the conversation yet.
    images: BTreeMap<u32, Image>,
    last_number: u32,
}

/// What Ctrl+V does to the prompt, and what it shows above it.
#[derive(Default)]
pub struct Paste {
    pub insert: String,
    pub display: String,
}

impl Composer {
    pub fn new(ingest: Ingest, archive: &Archive, session: &Session) -> Self {
        let key = draft_key(session);
        let file = archive.draft(&key);
        let Draft { text, cursor, images } = file.load();
        let images = images.into_iter().map(|image| (image.number(), image)).collect();
        let last_number = session.conversation.last_number();
        Self { ingest, key, file, text, cursor, aside: None, images, last_number }
    }

    /// Takes up another conversation's draft.
    pub fn switch(&mut self, archive: &Archive, session: &Session) {
        *self = Self::new(self.ingest.clone(), archive, session);
    }

    /// Catches up after a turn, which may have given the conversation its id and more images.
    pub fn follow(&mut self, archive: &Archive, session: &Session) {
        self.images.retain(|&number, _| session.conversation.image(number).is_none());
        self.last_number = self.last_number.max(session.conversation.last_number());
        if self.key != draft_key(session) {
            self.key = draft_key(session);
            self.file = archive.draft(&self.key);
        }
    }

    /// The text before and after the cursor, for the next prompt.
    pub fn initial(&self) -> (String, String) {
        let (before, after) = self.text.split_at(self.cursor);
        if self.aside.is_some() { Default::default() } else { (before.into(), after.into()) }
    }

    pub fn edited(&mut self, line: &str, cursor: usize) {
        let is_free = line.is_empty() || Command::parse(line).is_some();
        (self.text, self.cursor) = match &self.aside {
            Some(aside) if is_free => aside.clone(),
            None if is_free && !line.is_empty() => return,
            _ => (line.into(), cursor),
        };
        let (text, images) = (self.text.clone(), self.referenced(&self.text));
        self.file.save(Draft { text, cursor: self.cursor, images });
    }

    /// Whether there was a draft to set aside.
    pub fn set_aside(&mut self) -> bool {
        self.aside = (!self.text.is_empty()).then(|| (self.text.clone(), self.cursor));
        self.aside.is_some()
    }

    pub fn bring_back(&mut self) {
        self.aside = None;
    }

    /// Keeps a message that got no answer as the draft.
    pub fn take_back(&mut self, text: &str) {
        self.edited(text, text.len());
        self.set_aside();
    }

    /// The labels in `text` that lead to no image, here or in the conversation.
    pub fn dangling(&self, text: &str, conversation: &Conversation) -> Vec<u32> {
        labels(text).filter(|&n| self.image(n).or(conversation.image(n)).is_none()).collect()
    }

    pub fn append(&mut self, images: Vec<Image>) {
        for image in images {
            let label = self.add(image).label();
            let line = format!("{}{label} ", self.text);
            self.edited(&line, line.len());
        }
    }

    pub fn pending(&self) -> Vec<Image> {
        self.referenced(&self.text)
    }

    pub fn image(&self, number: u32) -> Option<&Image> {
        self.images.get(&number)
    }

    pub fn paste(&mut self) -> Paste {
        let mut paste = Paste::default();
        match self.ingest.clipboard_or_text() {
            Pasted::Text(pasted) => paste.insert = text::printable(&pasted).into(),
            Pasted::Images(images) => {
                for image in images {
                    match image {
                        Ok(image) => {
                            let image = self.add(image);
                            paste.insert += &image.label();
                            paste.display += &show::preview(&image);
                        }
                        Err(failure) => paste.display += &format!("{}\n", explanation(&failure)),
                    }
                }
            }
        }
        paste
    }

    /// Makes the line a question and clears the draft. If a dropped file is bad, the draft stays.
    pub fn take(&mut self, line: &str) -> Result<Question, Vec<Failure>> {
        let mut prompt = line.replace("\\\n", "\n");
        let dropped: Vec<_> =
            mentioned_paths(&prompt).into_iter().filter(|m| is_dropped(&prompt, m)).collect();
        let files = dropped.iter().map(|mention| Image::from_path(&mention.path)).collect();
        let (mut labels, mut failures) = (Vec::new(), Vec::new());
        for fitted in self.ingest.records(files) {
            match fitted {
                Ok(image) => labels.push(self.add(image).label()),
                Err(failure) => failures.push(failure),
            }
        }
        if !failures.is_empty() {
            return Err(failures);
        }
        for (mention, label) in dropped.into_iter().zip(labels).rev() {
            prompt.replace_range(mention.span, &label);
        }
        self.bring_back();
        self.edited("", 0);
        Ok(Question { images: self.referenced(&prompt), prompt, ..Question::default() })
    }

    fn add(&mut self, image: Image) -> Image {
        // A label whose image is lost must not come to mean another one.
        let taken = labels(&self.text).chain(self.images.keys().copied()).max().unwrap_or(0);
        self.last_number = self.last_number.max(taken).saturating_add(1);
        let attachment = Some(Attachment { number: self.last_number, hash: None });
        let image = with_hash(Image { attachment, ..image });
        self.images.insert(self.last_number, image.clone());
        image
    }

    /// Each image that `text` still refers to, once, in the order of the text.
    fn referenced(&self, text: &str) -> Vec<Image> {
        let mut images: Vec<Image> = Vec::new();
        for image in labels(text).filter_map(|number| self.images.get(&number)) {
            if images.iter().all(|earlier| earlier.number() != image.number()) {
                images.push(image.clone());
            }
        }
        images
    }
}

/// The N of each `[Image #N]`.
fn labels(text: &str) -> impl Iterator<Item = u32> {
    text.split("[Image #").skip(1).filter_map(|rest| rest.split_once(']')?.0.parse().ok())
}

/// A terminal drops whole paths. A relative one in a sentence is left for `Read`.
fn is_dropped(text: &str, mention: &Mention) -> bool {
    let typed = text[mention.span.clone()].trim_start_matches(['\'', '"', '`']);
    let is_whole =
        Path::new(typed).has_root() || typed.starts_with("~/") || typed.starts_with("file:");
    is_whole && is_picture(&mention.path)
}

/// A conversation without an id yet is known by its directory.
fn draft_key(session: &Session) -> String {
    session.conversation.id().map(String::from).unwrap_or_else(|| {
        let directory = session.runtime.settings.directory().as_os_str().as_encoded_bytes();
        format!("new-{}", &blake3::hash(directory).to_hex()[..16])
    })
}
