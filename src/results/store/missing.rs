//! Results whose files are no longer where they were: followed, marked, or pruned on request.

use std::collections::{HashMap, HashSet};
use std::path::{self, Path, PathBuf};
use std::{fs, io};

use super::index::{Order, Owner, Slot, resolve_folder};
use super::{Results, Span};
use crate::records::Failure;
use crate::results::key::Kind;
use crate::results::{Description, Digest, Entry, Outcome};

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
    /// Where this run met the image of a missing file under a new name, the result moves there.
    pub fn follow_moves(&mut self) -> Result<(), Failure> {
        let mut copies: HashMap<Digest, Vec<(Span, Order)>> = HashMap::new();
        for slot in self.index.in_order().into_iter().rev().filter(|slot| slot.is_copy) {
            if let Some(image) = &slot.key.image {
                copies.entry(image.clone()).or_default().push((slot.span, slot.order));
            }
        }
        let has_copy =
            |slot: &Slot| slot.key.image.as_ref().is_some_and(|i| copies.contains_key(i));
        let mut moved: Vec<_> = (self.files())
            .flat_map(|(path, slots)| slots.iter().map(move |slot| (path, slot)))
            .filter(|(_, slot)| {
                slot.kind == Kind::Description && is_earlier(slot) && has_copy(slot)
            })
            .filter(|(path, _)| is_missing(path))
            .map(|(path, slot)| (slot.order, path.clone(), slot.span, slot.key.image.clone()))
            .collect();
        moved.sort_by_key(|(order, ..)| *order);

        for (_, path, span, image) in moved {
            let Some((copy, order)) = image.and_then(|image| copies.get_mut(&image)?.pop()) else {
                continue;
            };
            let (Some(old), Some(new)) = (self.description(span)?, self.description(copy)?) else {
                continue;
            };
            let extra = old.extra.into_iter().chain(new.extra).collect();
            let outcome = Outcome::Description(Description { path: new.path, extra, ..old });
            self.append(&Entry { outcome, ..self.entry(copy)? }, order)?;
            if let Some(slots) = self.index.slots.get_mut(&Owner::File(path)) {
                slots.retain(|slot| slot.span != span);
            }
        }
        Ok(())
    }

    /// Marks the results that this run did not meet and whose file is missing, and counts them.
    pub fn mark_missing(&mut self) -> usize {
        let mut count = 0;
        for (owner, slots) in &mut self.index.slots {
            let Owner::File(path) = owner else { continue };
            if slots.iter().any(is_earlier) {
                let is_missing = is_missing(path);
                for slot in slots.iter_mut().filter(|slot| is_earlier(slot)) {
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

    fn files(&self) -> impl Iterator<Item = (&PathBuf, &Vec<Slot>)> {
        self.index.slots.iter().filter_map(|(owner, slots)| match owner {
            Owner::File(path) => Some((path, slots)),
            Owner::Image(_) | Owner::Unnamed(_) => None,
        })
    }
}

fn is_earlier(slot: &Slot) -> bool {
    matches!(slot.order, Order::Earlier(_))
}
