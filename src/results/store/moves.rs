//! Taking descriptions along to the new names of their files, with their usage and added fields.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, mem};

use super::index::{Order, Owner, Slot};
use super::{Results, Span, is_missing};
use crate::images;
use crate::records::Failure;
use crate::results::key::Kind;
use crate::results::{Description, Digest, Entry, Outcome};
use crate::store::file_hash;

/// Descriptions, each with the path that it was filed under.
type Filed = Vec<(PathBuf, Slot)>;

impl Results {
    /// Moves each description whose file this run met under a new name. If `may_search`, a file
    /// whose old name was given to another is also looked for in its folder.
    pub fn follow_moves(&mut self, may_search: bool) -> Result<(), Failure> {
        let displaced = mem::take(&mut self.index.displaced);
        let displaced = self.replace_copies(displaced)?;
        self.follow_files(displaced, may_search)
    }

    /// Puts descriptions in place of this run's copies of them. Gives the `displaced` that are left.
    fn replace_copies(&mut self, displaced: Filed) -> Result<Filed, Failure> {
        let mut copies: HashMap<Digest, Vec<(Span, Order)>> = HashMap::new();
        for slot in self.index.in_order().into_iter().rev().filter(|slot| slot.is_copy) {
            if let Some(image) = &slot.key.image {
                copies.entry(image.clone()).or_default().push((slot.span, slot.order));
            }
        }
        let has_copy =
            |slot: &Slot| slot.key.image.as_ref().is_some_and(|i| copies.contains_key(i));
        let (mut moved, left): (Filed, Filed) =
            displaced.into_iter().partition(|(_, slot)| has_copy(slot));
        moved.extend(self.departed(|_, slot| has_copy(slot)));
        moved.sort_by_key(|(_, slot)| slot.order);

        for (path, slot) in moved {
            let copy = slot.key.image.and_then(|image| copies.get_mut(&image)?.pop());
            let Some((copy, order)) = copy else { continue };
            let (Some(old), Some(new)) = (self.description(slot.span)?, self.description(copy)?)
            else {
                continue;
            };
            let extra = old.extra.into_iter().chain(new.extra).collect();
            let outcome = Outcome::Description(Description { path: new.path, extra, ..old });
            self.append(&Entry { outcome, ..self.entry(copy)? }, order)?;
            self.forget(path, slot.span);
        }
        Ok(left)
    }

    /// Moves what this run had no input for: crops and pages, and the `displaced`.
    fn follow_files(&mut self, displaced: Filed, may_search: bool) -> Result<(), Failure> {
        let parts = self.index.slots.values().flatten().filter(|slot| slot.is_earlier());
        let mut wanted: HashSet<_> = parts.filter_map(|slot| slot.key.source.as_ref()).collect();
        wanted.extend(displaced.iter().filter_map(|(_, slot)| slot.key.file()));
        // It stands for any original that is not on this machine.
        wanted.remove(&Digest::of(&[]));

        let mut met: Vec<_> = (self.files())
            .flat_map(|(path, slots)| slots.iter().map(move |slot| (path, slot)))
            .filter(|(path, slot)| !slot.is_earlier() && path.to_str().is_some())
            .filter_map(|(path, slot)| Some((slot.order, slot.key.file()?, path)))
            .filter(|(_, file, _)| wanted.contains(file))
            .collect();
        met.sort_by_key(|(order, ..)| *order);
        let mut homes: HashMap<Digest, PathBuf> =
            met.into_iter().rev().map(|(_, file, path)| (file.clone(), path.clone())).collect();

        let mut searched = HashSet::new();
        for (path, slot) in displaced.iter().filter(|_| may_search) {
            let is_lost = slot.key.file().is_some_and(|file| !homes.contains_key(file));
            if is_lost && searched.insert((path.parent(), path.extension())) {
                for (file, home) in self.undescribed_beside(path) {
                    homes.entry(file).or_insert(home);
                }
            }
        }

        let home = |slot: &Slot| homes.get(slot.key.file()?);
        let mut moved = self.departed(|path, slot| {
            slot.key.source.is_some() && home(slot).is_some_and(|home| home != path)
        });
        moved.extend(displaced);
        for (path, slot) in moved {
            let Some(home) = home(&slot) else { continue };
            let mut there = self.index.slots.get(&Owner::File(home.clone())).into_iter().flatten();
            if there.any(|it| it.kind == Kind::Description && it.key.has_image_of(&slot.key)) {
                continue;
            }
            let Some(old) = self.description(slot.span)? else { continue };
            let outcome = Outcome::Description(Description { path: Some(home.clone()), ..old });
            let entry =
                Entry { outcome, stale: false, file_missing: false, ..self.entry(slot.span)? };
            self.append(&entry, slot.order)?;
            self.forget(path, slot.span);
        }
        Ok(())
    }

    /// The earlier descriptions that are `wanted`, and whose file is no longer at their path.
    fn departed(&self, wanted: impl Fn(&Path, &Slot) -> bool) -> Filed {
        let mut departed = Vec::new();
        for (path, slots) in self.files() {
            let mut content = None;
            for slot in slots.iter().filter(|it| it.is_earlier_description() && wanted(path, it)) {
                // A key without `fit` may be a crop's, whose hash was never the file's.
                let mut has_changed = || {
                    let content = content.get_or_insert_with(|| digest_of(path));
                    slot.key.fit.is_some()
                        && content.is_some()
                        && content.as_ref() != slot.key.file()
                };
                if is_missing(path) || has_changed() {
                    departed.push((path.clone(), slot.clone()));
                }
            }
        }
        departed
    }

    /// The files in the folder of `path` that have no result and could be it under a new name.
    fn undescribed_beside(&self, path: &Path) -> Vec<(Digest, PathBuf)> {
        let entries = path.parent().and_then(|folder| fs::read_dir(folder).ok());
        let mut files: Vec<_> = (entries.into_iter().flatten().flatten())
            .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
            .map(|entry| entry.path())
            .filter(|file| {
                self.index.slots.get(&Owner::File(file.clone())).is_none_or(Vec::is_empty)
            })
            .filter(|file| file.to_str().is_some() && file.is_file())
            .filter(|file| file.extension() == path.extension() || images::is_image_file(file))
            .collect();
        files.sort();
        files.into_iter().filter_map(|file| Some((digest_of(&file)?, file))).collect()
    }

    fn forget(&mut self, path: PathBuf, span: Span) {
        if let Some(slots) = self.index.slots.get_mut(&Owner::File(path)) {
            slots.retain(|slot| slot.span != span);
        }
    }
}

/// Only of a regular file: reading a pipe might never end.
fn digest_of(path: &Path) -> Option<Digest> {
    path.is_file().then(|| file_hash(path).ok())?.map(Digest::from)
}
