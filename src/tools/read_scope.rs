//! The files that a model may read. A screenshot can carry hostile text, so they are few.

use std::io;
use std::path::{self, Path, PathBuf};

use crate::paste::{fold_spaces, locate};
use crate::records::{Code, Failure, Image, Message};
use crate::store::{Conversation, file_hash, temp};

#[derive(Clone, Default)]
pub struct ReadScope {
    roots: Vec<PathBuf>,
    pub(super) typed: Vec<PathBuf>,
    /// The conversation's images, oldest first.
    pub(super) images: Vec<Image>,
    /// Those of the latest message that had any.
    pub(super) latest: Vec<Image>,
}

pub(super) enum Target {
    File(PathBuf),
    /// An image of the conversation, whose file is as it was.
    Attached(Image),
    /// One whose file is gone or changed, or that never had one.
    Stored(Image),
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
        }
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

    pub(super) fn resolve(&self, typed: &str) -> Result<Target, Failure> {
        let path = locate(typed.trim());
        let path = path::absolute(&path).unwrap_or(path);
        let known = self.images.iter().rfind(|image| is_at(image, &path));
        let hash = known.and_then(|image| image.attachment.as_ref()?.hash.as_deref());
        match (known, hash) {
            (Some(image), Some(hash)) => {
                let now = image.path.as_deref().and_then(|path| file_hash(path).ok());
                let is_same = now.is_some_and(|now| now.to_hex().as_str() == hash);
                Ok(if is_same { Target::Attached } else { Target::Stored }(image.clone()))
            }
            // What was merely read before is read afresh while it can be.
            _ => self.confine(&path).map(Target::File).or_else(|failure| {
                let whole = |image: &&Image| is_at(image, &path) && image.region.is_none();
                self.images
                    .iter()
                    .rfind(whole)
                    .or(known)
                    .cloned()
                    .map(Target::Stored)
                    .ok_or(failure)
            }),
        }
    }

    fn confine(&self, path: &Path) -> Result<PathBuf, Failure> {
        let is_within = |path: &Path| {
            let inside = self.roots.iter().filter_map(|root| path.strip_prefix(root).ok());
            inside
                .into_iter()
                .any(|rest| rest.iter().all(|name| !name.as_encoded_bytes().starts_with(b".")))
        };
        // What exists elsewhere is not for the model to learn either.
        let nearest = || path.ancestors().skip(1).find_map(|folder| folder.canonicalize().ok());
        match path.canonicalize() {
            Ok(real) if self.typed.contains(&real) || is_within(&real) => {
                if real.is_dir() {
                    return Err(
                        Failure::new(Code::Unreadable, "this is a folder", "Name a file.").at(path)
                    );
                }
                let special = io::Error::other("it is not a regular file");
                if real.is_file() { Ok(real) } else { Err(Failure::io(path, &special)) }
            }
            Err(error)
                if nearest().is_some_and(|folder| is_within(&folder)) && is_visible(path) =>
            {
                Err(Failure::io(path, &error))
            }
            _ => Err(Failure::new(
                Code::Unreadable,
                "this is hidden, or outside the folders that may be read",
                "The user can attach it, type its path, or start wave with --add-dir.",
            )
            .at(path)),
        }
    }
}

fn is_visible(path: &Path) -> bool {
    path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."))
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
