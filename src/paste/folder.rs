//! The images under a folder.

use std::path::{self, Path, PathBuf};
use std::{io, iter};

use walkdir::{DirEntry, WalkDir};

use crate::images::is_image_file;
use crate::records::Failure;

/// Where NAS boxes, desktops and archivers keep thumbnails, deleted files and old copies.
const SYSTEM_FOLDERS: [&str; 19] = [
    "@eaDir",
    "#recycle",
    "#snapshot",
    "@Recycle",
    "@Recently-Snapshot",
    "@__thumb",
    ".@__thumb",
    "~snapshot",
    "$RECYCLE.BIN",
    "RECYCLER",
    "System Volume Information",
    "Network Trash Folder",
    "__MACOSX",
    "lost+found",
    ".thumbnails",
    ".Trash",
    ".Trashes",
    ".recycle",
    ".AppleDouble",
];

#[derive(Debug)]
pub enum Found {
    Image(PathBuf),
    /// A file that is neither an image nor named like one.
    Skipped(PathBuf),
    /// A folder that was not entered, or a file that the caller does not want.
    Excluded(PathBuf),
    Unreadable(Failure),
}

/// Whether `path` is a folder of thumbnails or trash, by its name.
pub fn is_system_folder(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    SYSTEM_FOLDERS.iter().any(|known| name.eq_ignore_ascii_case(known))
        || name.as_encoded_bytes().starts_with(b".Trash-")
}

/// Walks `folder` in sorted order, without hidden entries and system folders, holding one listing
/// per level. A link that leads nowhere comes first in its folder.
pub fn walk(folder: &Path) -> impl Iterator<Item = Found> + Send + use<> {
    walk_except(folder, |_| false)
}

/// The same walk, past every file and folder that `is_excluded`.
pub fn walk_except<F: Fn(&Path) -> bool + Send>(
    folder: &Path,
    is_excluded: F,
) -> impl Iterator<Item = Found> + Send + use<F> {
    let root = path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
    let mut entries = WalkDir::new(&root)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !entry.is_hidden());
    let is_unwanted = move |path: &Path| is_system_folder(path) || is_excluded(path);
    let steps = iter::from_fn(move || {
        Some(match entries.next()? {
            Ok(entry) if entry.depth() > 0 && is_unwanted(entry.path()) => {
                if entry.file_type().is_dir() {
                    entries.skip_current_dir();
                }
                Some(Found::Excluded(entry.into_path()))
            }
            Ok(entry) => classify(entry),
            Err(error) => match error.path().filter(|path| *path != root && is_unwanted(path)) {
                Some(path) => Some(Found::Excluded(path.into())),
                None => explain(error, &root),
            },
        })
    });
    steps.flatten()
}

fn classify(entry: DirEntry) -> Option<Found> {
    let kind = entry.file_type();
    // Only regular files are opened: a FIFO would block forever.
    let image = kind.is_file() && is_image_file(entry.path());
    let found = if image { Found::Image } else { Found::Skipped };
    (!kind.is_dir()).then(|| found(entry.into_path()))
}

fn explain(error: walkdir::Error, root: &Path) -> Option<Found> {
    let path = error.path().unwrap_or(root).to_owned();
    // The filter above never sees a link that leads nowhere.
    let hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    if error.loop_ancestor().is_some() || (hidden && path != root) {
        return None;
    }
    if path.is_symlink() && !path.exists() && !is_image_file(&path) {
        return Some(Found::Skipped(path));
    }
    let error = error.into_io_error().unwrap_or_else(|| io::ErrorKind::Other.into());
    Some(Found::Unreadable(Failure::io(&path, &error)))
}
