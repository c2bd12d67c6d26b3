//! What a path that a model names leads to: an image of the conversation, or something on disk.

use std::collections::BTreeMap;
use std::path::{self, Path, PathBuf};

use super::ImagePart;
use super::confinement::{Confinement, Opened};
use crate::paste::{fold_spaces, locate};
use crate::records::{Failure, Image, Message};
use crate::settings::Secrets;
use crate::store::{Conversation, file_hash, temp};

#[derive(Clone, Default)]
pub struct ReadScope {
    roots: Vec<PathBuf>,
    typed: Vec<PathBuf>,
    /// The conversation's images, oldest first.
    pub(super) images: Vec<Image>,
    /// Those of the latest message that had any.
    pub(super) latest: Vec<Image>,
    /// The keys that no tool's result may hold.
    pub secrets: Secrets,
}

/// The images are one, or a document's pages in order.
pub(super) enum Target {
    Fresh(Opened),
    /// Images of the conversation, whose file is as it was.
    Attached(Vec<Image>),
    /// Those whose file is gone or changed, or that never had one.
    Stored(Vec<Image>),
}

impl ReadScope {
    pub fn new(roots: &[PathBuf], conversation: &Conversation) -> Self {
        let messages = conversation.messages_for(None);
        let latest = messages.iter().rfind(|message| message.images().next().is_some());
        Self {
            roots: roots.into(),
            typed: conversation.typed_paths().cloned().collect(),
            images: messages.iter().flat_map(Message::images).cloned().collect(),
            latest: latest.into_iter().flat_map(Message::images).cloned().collect(),
            secrets: Secrets::default(),
        }
    }

    /// Keeps these out of what is read.
    pub fn hiding(self, secrets: Secrets) -> Self {
        Self { secrets, ..self }
    }

    /// The working directory and the added ones, as `new` takes them.
    pub fn roots(directory: &Path, added: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
        let resolve = |folder: &Path| {
            let resolved = folder.canonicalize().ok().filter(|resolved| resolved.is_dir());
            resolved.ok_or_else(|| {
                Failure::fatal("this is not a folder", "Check --add-dir.").at(folder)
            })
        };
        std::iter::once(directory).chain(added.iter().map(PathBuf::as_path)).map(resolve).collect()
    }

    /// Adds the images and typed paths of a question that is not in the conversation yet.
    pub fn with_question(mut self, images: &[Image], typed: &[PathBuf]) -> Self {
        self.images.extend_from_slice(images);
        self.typed.extend_from_slice(typed);
        self
    }

    /// A subagent may read what its caller may.
    pub fn inherit(mut self, outer: Option<&Self>) -> Self {
        if let Some(outer) = outer {
            self.images.splice(..0, outer.images.iter().cloned());
            self.typed.extend_from_slice(&outer.typed);
        }
        self
    }

    pub(super) fn confinement(&self) -> Confinement<'_> {
        Confinement::new(&self.roots, &self.typed)
    }

    pub(super) fn resolve(&self, typed: &str, part: ImagePart) -> Result<Target, Failure> {
        let path = locate(Some(typed.trim()).filter(|typed| !typed.is_empty()).unwrap_or("."));
        let path = path::absolute(&path).unwrap_or(path);
        let has_page =
            |image: &Image| image.page.zip(part.page).is_none_or(|(it, wanted)| it == wanted);
        let known: Vec<_> =
            self.images.iter().filter(|it| is_at(it, &path) && has_page(it)).collect();
        if let Some(hash) = known.iter().rev().find_map(|image| attached_hash(image)) {
            let pages =
                by_page(known.into_iter().filter(|image| attached_hash(image) == Some(hash)));
            let now = pages.first().and_then(|image| file_hash(image.path.as_deref()?).ok());
            let is_same = now.is_some_and(|now| now.to_hex().as_str() == hash);
            return Ok(if is_same { Target::Attached } else { Target::Stored }(pages));
        }
        // What was merely read before is read afresh while it can be.
        match self.confinement().open(&path) {
            Err(_) if !known.is_empty() => {
                let (whole, crops): (Vec<_>, Vec<_>) =
                    known.iter().partition(|it| it.region.is_none());
                Ok(Target::Stored(by_page(crops.into_iter().chain(whole))))
            }
            entry => entry.map(Target::Fresh),
        }
    }
}

/// What its file held when it was attached. An image that was only read has none.
pub(super) fn attached_hash(image: &Image) -> Option<&str> {
    image.attachment.as_ref()?.hash.as_deref()
}

/// The last of `images` for each page.
fn by_page<'a>(images: impl Iterator<Item = &'a Image>) -> Vec<Image> {
    let mut pages = BTreeMap::new();
    pages.extend(images.map(|image| (image.page, image)));
    pages.into_values().cloned().collect()
}

/// The path that a model is told for `image`. wave-convert saves a pathless one by its content.
pub(super) fn told_path(image: &Image) -> Option<PathBuf> {
    image.path.clone().or_else(|| {
        let stored = image.file.as_ref().and_then(|file| file.file_name()).map(PathBuf::from);
        let name = stored.or_else(|| Some(temp::content_name(image.data.as_ref()?).into()))?;
        Some(temp::folder().ok()?.join(name))
    })
}

fn is_at(image: &Image, path: &Path) -> bool {
    told_path(image).is_some_and(|told| {
        fold_spaces(&told.to_string_lossy()) == fold_spaces(&path.to_string_lossy())
    })
}
