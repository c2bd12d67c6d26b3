//! Results whose files are no longer where they were: marked, or pruned on request.

use std::collections::HashSet;
use std::path::{self, Path, PathBuf};
use std::{fs, io};

use super::index::{Owner, Slot, resolve_folder};
use super::{Results, Span};

pub struct Pruned {
    /// In the file's order.
    pub dropped: Vec<Span>,
    /// Folders that hold none of their files, and so may be on a drive that is not mounted.
    pub doubtful: Vec<PathBuf>,
}

/// A file that cannot be looked at, for want of permission or of an answer, is not missing.
pub fn is_missing(path: &Path) -> bool {
    use io::ErrorKind::{NotADirectory, NotFound};
    fs::metadata(path).is_err_and(|error| matches!(error.kind(), NotFound | NotADirectory))
}

impl Results {
    /// Marks the results that this run did not meet and whose file is missing, and counts them.
    pub fn mark_missing(&mut self) -> usize {
        let mut count = 0;
        for (owner, slots) in &mut self.index.slots {
            let Owner::File(path) = owner else { continue };
            if slots.iter().any(Slot::is_earlier) {
                let is_missing = is_missing(path);
                for slot in slots.iter_mut().filter(|slot| slot.is_earlier()) {
                    slot.flags.file_missing = is_missing;
                    count += usize::from(is_missing);
                }
            }
        }
        count
    }

    /// Drops the results of deleted files.
    ///
    /// A drive that is not mounted looks like a folder that was deleted or emptied. So a file counts
    /// as deleted only if its folder still holds some other file of these results, or lies under one
    /// of the `vouched` folders.
    pub fn prune(&mut self, vouched: &[PathBuf]) -> Pruned {
        let resolve = |folder| path::absolute(folder).ok().map(|folder| resolve_folder(&folder));
        let vouched: Vec<_> = vouched.iter().filter_map(resolve).collect();
        let (mut missing, mut mounted) = (Vec::new(), HashSet::new());
        for (path, _) in self.files().filter(|(_, slots)| !slots.is_empty()) {
            if is_missing(path) {
                missing.push(path.clone());
            } else if path.exists() {
                let _ = path.ancestors().skip(1).all(|folder| mounted.insert(folder.to_owned()));
            }
        }

        let (mut dropped, mut doubtful) = (Vec::new(), Vec::new());
        for path in missing {
            let folder = path.parent().unwrap_or(&path);
            // A link that leads nowhere may lead to another drive.
            let is_deleted = (mounted.contains(folder) && !path.is_symlink())
                || vouched.iter().any(|vouched| path.starts_with(vouched));
            if is_deleted {
                dropped.extend(self.index.slots.remove(&Owner::File(path)).into_iter().flatten());
            } else {
                let unproven = path.ancestors().take_while(|above| !mounted.contains(*above));
                let top = unproven.filter(|above| *above == folder || !above.exists()).last();
                doubtful.push(top.unwrap_or(&path).to_owned());
            }
        }
        dropped.sort_by_key(|slot| slot.order);
        doubtful.sort();
        doubtful.dedup();
        Pruned { dropped: dropped.into_iter().map(|slot| slot.span).collect(), doubtful }
    }

    pub(super) fn files(&self) -> impl Iterator<Item = (&PathBuf, &Vec<Slot>)> {
        self.index.slots.iter().filter_map(|(owner, slots)| match owner {
            Owner::File(path) => Some((path, slots)),
            Owner::Image(_) | Owner::Unnamed(_) => None,
        })
    }
}
