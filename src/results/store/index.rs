//! Which lines of a log still count, file by file.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use super::log::Span;
use crate::results::key::{Digest, Fate, Kind};
use crate::results::{Entry, Key, Subject};

/// What a group of results belongs to.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Owner {
    /// With its folder resolved, so that every way to write the path gives the same.
    File(PathBuf),
    /// An image that no file is known for.
    Image(Digest),
    /// An input of which nothing could be read.
    Unnamed(Order),
}

/// A result's place in the finished file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Order {
    /// From an earlier run, by its offset in the log.
    Earlier(u64),
    /// An input of this run, by its position.
    Input(usize),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Flags {
    pub stale: bool,
    pub file_missing: bool,
}

#[derive(Clone)]
pub struct Slot {
    pub span: Span,
    pub order: Order,
    pub kind: Kind,
    pub key: Key,
    pub flags: Flags,
    /// What the line in the log says.
    pub logged_flags: Flags,
    /// This run took its description from an identical image.
    pub is_copy: bool,
    pub server_failed: bool,
}

#[derive(Default)]
pub struct Index {
    pub slots: HashMap<Owner, Vec<Slot>>,
    /// Earlier descriptions that this run replaced because their file now holds something else.
    pub displaced: Vec<(PathBuf, Slot)>,
    resolved_folders: HashMap<PathBuf, PathBuf>,
}

impl Slot {
    pub fn new(span: Span, order: Order, entry: &Entry) -> Self {
        let flags = Flags { stale: entry.stale, file_missing: entry.file_missing };
        let (kind, key) = (entry.kind(), entry.key.clone());
        Self {
            span,
            order,
            kind,
            key,
            flags,
            logged_flags: flags,
            is_copy: false,
            server_failed: entry.server_failed,
        }
    }

    pub fn is_earlier(&self) -> bool {
        matches!(self.order, Order::Earlier(_))
    }

    pub fn is_earlier_description(&self) -> bool {
        self.kind == Kind::Description && self.is_earlier()
    }
}

impl Index {
    pub fn owner(&mut self, path: Option<&Path>, key: &Key, order: Order) -> Owner {
        match (path, &key.image) {
            (Some(path), _) => Owner::File(self.resolve(path)),
            (None, Some(image)) => Owner::Image(image.clone()),
            (None, None) => Owner::Unnamed(order),
        }
    }

    pub fn insert(&mut self, owner: Owner, new: Slot) {
        if let (Owner::File(_), Kind::Description, Some(image)) = (&owner, new.kind, &new.key.image)
            && let Some(unplaced) = self.slots.get_mut(&Owner::Image(image.clone()))
        {
            unplaced.retain(|old| old.key.job != new.key.job);
        }
        if let (Owner::File(path), Order::Input(_)) = (&owner, new.order) {
            let displaced = self.slots.get(&owner).into_iter().flatten().filter(|old| {
                old.is_earlier_description()
                    && old.key.file() != new.key.file()
                    && !old.key.has_image_of(&new.key)
                    && old.key.fate(old.kind, &new.key, new.kind) == Fate::Replaced
            });
            self.displaced.extend(displaced.map(|old| (path.clone(), old.clone())));
        }
        let slots = self.slots.entry(owner).or_insert_with(|| Vec::with_capacity(1));
        let mut is_covered = false;
        slots.retain_mut(|old| {
            let fate = old.key.fate(old.kind, &new.key, new.kind);
            old.flags.stale |= fate == Fate::Stale;
            if (old.kind, new.kind) == (Kind::Description, Kind::Error) && old.key.covers(&new.key)
            {
                is_covered = true;
            }
            fate != Fate::Replaced
        });
        if !is_covered {
            slots.push(new);
        }
    }

    /// The results of the file that `subject` names.
    pub fn slots_of(&mut self, subject: &Subject) -> &mut [Slot] {
        let owner =
            self.owner(subject.path.as_deref(), &subject.key, Order::Input(subject.position));
        self.slots.get_mut(&owner).map_or(&mut [], Vec::as_mut_slice)
    }

    /// Among them, the description of its very image.
    pub fn description(&mut self, subject: &Subject) -> Option<&mut Slot> {
        let mut slots = self.slots_of(subject).iter_mut();
        slots.find(|slot| slot.kind == Kind::Description && slot.key.has_image_of(&subject.key))
    }

    pub fn in_order(&self) -> Vec<&Slot> {
        let mut slots: Vec<_> = self.slots.values().flatten().collect();
        slots.sort_by_key(|slot| (slot.order, slot.span.start));
        slots
    }

    /// `path` without `..`, which would tie it to a folder that it is not in.
    pub fn direct(&mut self, path: PathBuf) -> PathBuf {
        let is_roundabout = path.components().any(|step| step == Component::ParentDir);
        let resolved = is_roundabout.then(|| self.resolve(&path));
        resolved.filter(|resolved| resolved.to_str().is_some()).unwrap_or(path)
    }

    fn resolve(&mut self, path: &Path) -> PathBuf {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return path.into();
        };
        if let Some(resolved) = self.resolved_folders.get(folder) {
            return resolved.join(name);
        }
        self.resolved_folders.entry(folder.into()).or_insert(resolve_folder(folder)).join(name)
    }
}

/// `folder` with its links resolved as far as it exists.
pub fn resolve_folder(folder: &Path) -> PathBuf {
    let existing = |above: &Path| Some((dunce::canonicalize(above).ok()?, above.iter().count()));
    let (mut resolved, depth) = folder.ancestors().find_map(existing).unwrap_or_default();
    for step in folder.components().skip(depth) {
        if step == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(step);
        }
    }
    resolved
}
