//! The images under a folder.

use std::io;
use std::path::{self, Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::images::is_image_file;
use crate::records::Failure;

#[derive(Debug)]
pub enum Found {
    Image(PathBuf),
    /// A file that is neither an image nor named like one.
    Skipped,
    Unreadable(Failure),
}

/// Walks `folder` in sorted order, without hidden entries, holding one listing per level.
/// A link that leads nowhere comes first in its folder.
pub fn walk(folder: &Path) -> impl Iterator<Item = Found> + Send + use<> {
    let root = path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
    WalkDir::new(&root)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !entry.is_hidden())
        .filter_map(move |entry| match entry {
            Ok(entry) => classify(entry),
            Err(error) => explain(error, &root),
        })
}

fn classify(entry: DirEntry) -> Option<Found> {
    let kind = entry.file_type();
    // Only regular files are opened: a FIFO would block forever.
    let image = kind.is_file() && is_image_file(entry.path());
    (!kind.is_dir()).then(|| if image { Found::Image(entry.into_path()) } else { Found::Skipped })
}

fn explain(error: walkdir::Error, root: &Path) -> Option<Found> {
    let path = error.path().unwrap_or(root).to_owned();
    // The filter above never sees a link that leads nowhere.
    let hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    if error.loop_ancestor().is_some() || (hidden && path != root) {
        return None;
    }
    if path.is_symlink() && !path.exists() && !is_image_file(&path) {
        return Some(Found::Skipped);
    }
    let error = error.into_io_error().unwrap_or_else(|| io::ErrorKind::Other.into());
    Some(Found::Unreadable(Failure::io(&path, &error)))
}
