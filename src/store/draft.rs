//! The unsent text of a chat, with its images.
//!
//! Several chats may want the draft of one conversation, or of one directory. So each writes to
//! a folder of its own, `KEY.SUFFIX`, and locks it. A later chat takes over one that is unlocked.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::blobs::{self, Blobs};
use super::private;
use crate::records::Image;

const VERSION: u32 = 1;
const MAX_IMAGES: usize = 20;
const DRAFT: &str = "draft.json";
const LOCK: &str = "lock";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub text: String,
    /// A byte offset in `text`.
    pub cursor: usize,
    /// A message that is not in the prompt: it made room for a command, or awaits its answer.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub aside: String,
    pub images: Vec<Image>,
    /// `text` is not to be attached, even if it is nothing but paths.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_literal: bool,
    /// Files that the text names only because it was once piped in.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub piped_paths: Vec<PathBuf>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    #[serde(flatten)]
    draft: Draft,
}

/// Where one chat keeps its draft. Storage never gets in the way of typing, so nothing here
/// reports an error.
pub struct DraftFile {
    /// The path of its folder, without the suffix.
    stem: PathBuf,
    folder: Option<Folder>,
}

struct Folder {
    blobs: Blobs,
    /// Each image on disk and its stored record, so that a keystroke hashes none.
    kept: Vec<(Image, Image)>,
    _lock: File,
}

impl DraftFile {
    pub(super) fn at(stem: PathBuf) -> Self {
        Self { stem, folder: None }
    }

    /// Takes over the latest draft that no running chat has. One that cannot be read is left alone.
    pub fn load(&mut self) -> Draft {
        let mut paths = self.folders();
        let changed = |path: &PathBuf| fs::metadata(path.join(DRAFT))?.modified();
        paths.retain(|path| changed(path).is_ok());
        paths.sort_by_cached_key(|path| Reverse(changed(path).ok()));
        let mut free = paths.into_iter().filter_map(|path| Folder::lock(path).ok());
        let (draft, folder) = free.find_map(|folder| Some((folder.read()?, folder))).unzip();
        self.folder = folder;
        draft.unwrap_or_default()
    }

    pub fn save(&mut self, draft: Draft) {
        if draft.text.is_empty() && draft.aside.is_empty() {
            let _ = self.folder.take().map(|folder| fs::remove_dir_all(&folder.blobs.0));
            return;
        }
        // If the folder was removed, so were the images that it is known to hold.
        self.folder.take_if(|folder| !folder.blobs.0.join(LOCK).exists());
        if self.folder.is_none() {
            let path = self.stem.with_added_extension(format!("{:08x}", fastrand::u32(..)));
            self.folder = private::create_dir(&path).and_then(|()| Folder::lock(path)).ok();
        }
        let _ = self.folder.as_mut().map(|folder| folder.write(draft));
    }

    /// Removes every chat's draft under this key.
    pub fn clear(&mut self) {
        self.folder = None;
        self.folders().iter().for_each(|path| drop(fs::remove_dir_all(path)));
    }

    fn folders(&self) -> Vec<PathBuf> {
        let entries = self.stem.parent().into_iter().flat_map(Path::read_dir).flatten().flatten();
        entries
            .map(|entry| entry.path())
            .filter(|path| path.with_extension("") == self.stem)
            .collect()
    }
}

impl Folder {
    fn lock(path: PathBuf) -> io::Result<Self> {
        let lock = private::open_options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(path.join(LOCK))?;
        lock.try_lock()?;
        Ok(Self { blobs: Blobs(path), kept: Vec::new(), _lock: lock })
    }

    /// An image whose bytes are lost is left out, and its label stays as text.
    fn read(&self) -> Option<Draft> {
        let stored = serde_json::from_slice(&fs::read(self.blobs.0.join(DRAFT)).ok()?).ok()?;
        let Stored { version: VERSION, mut draft } = stored else { return None };
        draft.images.retain_mut(|image| {
            self.blobs.locate(image);
            blobs::inline(image).is_ok()
        });
        draft.cursor = draft.text.floor_char_boundary(draft.cursor);
        Some(draft)
    }

    fn write(&mut self, mut draft: Draft) -> io::Result<()> {
        // The highest numbers are the latest pastes.
        draft.images.sort_by_key(Image::number);
        draft.images.drain(..draft.images.len().saturating_sub(MAX_IMAGES));
        let has_changed = !self.kept.iter().map(|(image, _)| image).eq(&draft.images);
        if has_changed {
            self.kept = draft.images.into_iter().filter_map(|image| self.keep(image)).collect();
        }
        draft.images = self.kept.iter().map(|(_, stored)| stored.clone()).collect();
        draft.images.iter_mut().for_each(Blobs::strip_folder);
        let json = serde_json::to_vec(&Stored { version: VERSION, draft })?;
        private::write_unsynced(&self.blobs.0.join(DRAFT), &json)?;
        if has_changed { self.remove_unused() } else { Ok(()) }
    }

    fn keep(&self, image: Image) -> Option<(Image, Image)> {
        self.kept.iter().find(|(known, _)| *known == image).cloned().or_else(|| {
            let mut stored = image.clone();
            self.blobs.keep(&mut stored).ok().map(|()| (image, stored))
        })
    }

    fn remove_unused(&self) -> io::Result<()> {
        let used: HashSet<_> = self.kept.iter().flat_map(|(_, it)| blobs::files(it)).collect();
        let files = fs::read_dir(&self.blobs.0)?.flatten().map(|entry| entry.path());
        files
            .filter(|file| !file.ends_with(DRAFT) && !file.ends_with(LOCK) && !used.contains(file))
            .try_for_each(fs::remove_file)
    }
}
