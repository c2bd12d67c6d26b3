//! The unsent line of a chat, with its images.

use std::collections::HashSet;
use std::path::PathBuf;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::blobs::{self, Blobs};
use super::private;
use crate::records::Image;

const VERSION: u32 = 1;
const MAX_IMAGES: usize = 20;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub text: String,
    /// A byte offset in `text`.
    pub cursor: usize,
    pub images: Vec<Image>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    #[serde(flatten)]
    draft: Draft,
}

/// Where one conversation's draft lives. Storage never gets in the way of typing, so
/// nothing here reports an error.
pub struct DraftFile {
    folder: Blobs,
    /// The images on disk as their records name them, so that a keystroke hashes none.
    kept: Vec<Image>,
}

impl DraftFile {
    pub(super) fn at(folder: PathBuf) -> Self {
        Self { folder: Blobs(folder), kept: Vec::new() }
    }

    /// An image whose bytes are lost is left out, and its label stays as text.
    pub fn load(&self) -> Draft {
        let stored = fs::read(self.path()).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let Some(Stored { version: VERSION, mut draft }) = stored else { return Draft::default() };
        draft.images.retain_mut(|image| {
            self.folder.locate(image);
            blobs::inline(image).is_ok()
        });
        draft.cursor = draft.text.floor_char_boundary(draft.cursor);
        draft
    }

    pub fn save(&mut self, draft: Draft) {
        if draft.text.is_empty() {
            self.clear();
        } else {
            let _ = self.write(draft);
        }
    }

    pub fn clear(&mut self) {
        self.kept.clear();
        let _ = fs::remove_dir_all(&self.folder.0);
    }

    fn write(&mut self, mut draft: Draft) -> io::Result<()> {
        // The highest numbers are the latest pastes.
        draft.images.sort_by_key(Image::number);
        draft.images.drain(..draft.images.len().saturating_sub(MAX_IMAGES));
        draft.images.retain_mut(|image| {
            match self.kept.iter().find(|k| k.number() == image.number()) {
                Some(kept) => {
                    image.clone_from(kept);
                    true
                }
                None => self.folder.keep(image).is_ok(),
            }
        });
        let changed = self.kept != draft.images;
        self.kept.clone_from(&draft.images);
        draft.images.iter_mut().for_each(Blobs::strip_folder);
        private::write(&self.path(), &serde_json::to_vec(&Stored { version: VERSION, draft })?)?;
        if changed { self.remove_unused() } else { Ok(()) }
    }

    fn remove_unused(&self) -> io::Result<()> {
        let used: HashSet<_> = self.kept.iter().flat_map(blobs::files).collect();
        let files = fs::read_dir(&self.folder.0)?.flatten().map(|entry| entry.path());
        files
            .filter(|file| *file != self.path() && !used.contains(file))
            .try_for_each(fs::remove_file)
    }

    fn path(&self) -> PathBuf {
        self.folder.0.join("draft.json")
    }
}
