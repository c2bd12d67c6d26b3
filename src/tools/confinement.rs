//! Which files on disk a model may read. A screenshot can carry hostile text, so they are few.
//!
//! A path is judged before it is opened, and by the same rules whether or not it exists, so a
//! refusal says nothing about what is there.

use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

use ignore::{IncrementalIgnore, WalkBuilder};

use crate::images::is_image_file;
use crate::records::{Code, Failure};
use crate::settings::folders;

/// Under `/`, these hold the state and the secrets of running programs, and no one's files.
const SYSTEM_FOLDERS: [&str; 4] = ["/proc", "/sys", "/dev", "/run"];
const MAX_IGNORE_FILE_BYTES: u64 = 10 << 20;

pub enum Opened {
    File(OpenFile),
    Folder(PathBuf),
}

/// A regular file that may be read.
pub struct OpenFile {
    /// With every link resolved.
    pub path: PathBuf,
    file: File,
    is_ignored: bool,
}

impl OpenFile {
    /// Screenshots are often git-ignored, and are what wave is for.
    pub fn into_picture(self) -> File {
        self.file
    }

    pub fn into_text(self) -> Result<File, Failure> {
        if self.is_ignored { Err(ignored().at(&self.path)) } else { Ok(self.file) }
    }
}

/// Ordered from the least access to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Access {
    None,
    /// Only images, and the folders that lead to them.
    Ignored,
    Full,
}

pub struct Confinement<'a> {
    roots: Vec<Root<'a>>,
    typed: &'a [PathBuf],
    /// The system's folders, and wave's own with its other conversations.
    closed: Vec<PathBuf>,
}

struct Root<'a> {
    path: &'a Path,
    ignore: Option<IncrementalIgnore>,
}

impl<'a> Confinement<'a> {
    /// Both lists hold paths with every link resolved.
    pub fn new(roots: &'a [PathBuf], typed: &'a [PathBuf]) -> Self {
        let data = folders::data_dir().ok().and_then(|folder| resolve(&folder));
        let closed = SYSTEM_FOLDERS.map(PathBuf::from).into_iter().chain(data).collect();
        Self { roots: roots.iter().map(|path| Root::new(path)).collect(), typed, closed }
    }

    /// `path` is absolute.
    pub fn open(&mut self, path: &Path) -> Result<Opened, Failure> {
        let (real, access) = self.admit(path).map_err(|failure| failure.at(path))?;
        let unreadable = |error| Failure::io(path, &error);
        let kind = fs::metadata(&real).map_err(unreadable)?;
        if kind.is_dir() {
            return Ok(Opened::Folder(real));
        }
        // Asked before opening too, since opening a device can set it going.
        let file = kind.is_file().then(|| open_without_links(&real)).transpose();
        let is_regular = |file: &File| file.metadata().is_ok_and(|found| found.is_file());
        let file = file.map_err(unreadable)?.filter(is_regular);
        let file = file.ok_or_else(|| unreadable(io::Error::other("it is not a regular file")))?;
        Ok(Opened::File(OpenFile { path: real, file, is_ignored: access == Access::Ignored }))
    }

    /// Whether a listing shows this entry of a folder.
    pub fn lists(&mut self, path: &Path) -> bool {
        !path.file_name().is_some_and(is_hidden) && self.admit(path).is_ok()
    }

    fn admit(&mut self, path: &Path) -> Result<(PathBuf, Access), Failure> {
        let real = resolve(path).ok_or_else(outside)?;
        if describes_a_process(&real) {
            let message = "this belongs to a running program, and may hold its keys";
            return Err(Failure::new(Code::Unreadable, message, "Do not try it again."));
        }
        if self.typed.contains(&real) {
            return Ok((real, Access::Full));
        }
        let access = self.roots.iter_mut().map(|root| root.access(&real, &self.closed)).max();
        match access.unwrap_or(Access::None) {
            Access::None => Err(outside()),
            Access::Ignored if !real.is_dir() && !is_image_file(&real) => Err(ignored()),
            access => Ok((real, access)),
        }
    }
}

impl<'a> Root<'a> {
    fn new(path: &'a Path) -> Self {
        // Outside a repository a .gitignore still counts, but not those of the folders above.
        let in_repository = path.ancestors().any(|folder| folder.join(".git").exists());
        let mut rules = WalkBuilder::new(path);
        rules.hidden(false).ignore(false).require_git(in_repository).parents(in_repository);
        Self { path, ignore: rules.build_matchers().pop() }
    }

    fn access(&mut self, real: &Path, closed: &[PathBuf]) -> Access {
        let Ok(inside) = real.strip_prefix(self.path) else { return Access::None };
        let enters = |folder: &PathBuf| real.starts_with(folder) && !self.path.starts_with(folder);
        if inside.iter().any(is_hidden) || closed.iter().any(enters) {
            return Access::None;
        }
        let is_ignored = |rules: &mut IncrementalIgnore| {
            !has_usable_rules(real) || rules.matched(inside, real.is_dir()).is_ignore()
        };
        if self.ignore.as_mut().is_none_or(is_ignored) { Access::Ignored } else { Access::Full }
    }
}

/// A .gitignore that leads to a device would be read for ever.
fn has_usable_rules(real: &Path) -> bool {
    let files = real.ancestors().skip(1).flat_map(|folder| fs::metadata(folder.join(".gitignore")));
    files.into_iter().all(|found| found.is_file() && found.len() <= MAX_IGNORE_FILE_BYTES)
}

fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// `/proc/PID/environ` and all beside it, also where a container mounts the host's `proc`.
fn describes_a_process(real: &Path) -> bool {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{PROC_SUPER_MAGIC, statfs};

        let is_number =
            |name: &std::ffi::OsStr| name.as_encoded_bytes().iter().all(u8::is_ascii_digit);
        let is_proc = |folder: &Path| statfs(folder).is_ok_and(|it| it.f_type == PROC_SUPER_MAGIC);
        real.ancestors()
            .any(|it| it.file_name().is_some_and(is_number) && it.parent().is_some_and(is_proc))
    }
    #[cfg(not(target_os = "linux"))]
    real.starts_with("/proc")
}

/// Where `path` leads, or would if it existed. `None` for a link that leads nowhere.
/// Each `..` is taken by name, so that no folder on a detour has to exist.
fn resolve(path: &Path) -> Option<PathBuf> {
    let mut direct = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = direct.pop(),
            component => direct.push(component),
        }
    }
    let existing = direct.ancestors().find(|start| start.symlink_metadata().is_ok())?;
    let mut real = existing.canonicalize().ok()?;
    real.extend(direct.strip_prefix(existing).ok()?);
    Some(real)
}

/// `real` had no link in it when it was judged. Should one have been put in since, this fails.
#[cfg(unix)]
fn open_without_links(real: &Path) -> io::Result<File> {
    use rustix::fs::{CWD, Mode, OFlags, openat};

    let flags = OFlags::NOFOLLOW | OFlags::CLOEXEC | OFlags::NONBLOCK;
    // On Linux, passing through a folder then needs no right to list it.
    #[cfg(target_os = "linux")]
    let passing = flags | OFlags::DIRECTORY | OFlags::PATH;
    #[cfg(not(target_os = "linux"))]
    let passing = flags | OFlags::DIRECTORY;
    let mut folder = openat(CWD, "/", passing, Mode::empty())?;
    for name in real.parent().into_iter().flatten().skip(1) {
        folder = openat(&folder, name, passing, Mode::empty())?;
    }
    Ok(openat(&folder, real.file_name().unwrap_or_default(), flags, Mode::empty())?.into())
}

#[cfg(not(unix))]
fn open_without_links(real: &Path) -> io::Result<File> {
    let file = File::open(real)?;
    if real.canonicalize()? == real { Ok(file) } else { Err(io::Error::other("it has been moved")) }
}

fn outside() -> Failure {
    Failure::new(
        Code::Unreadable,
        "this is hidden, or outside the folders that may be read",
        "The user can attach it, type its path, or start wave with --add-dir.",
    )
}

fn ignored() -> Failure {
    Failure::new(
        Code::Unreadable,
        "this is git-ignored, so it may hold secrets",
        "The user can allow it by typing its path.",
    )
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_link_that_appears_after_the_check_is_not_followed() {
        let root = tempfile::tempdir().unwrap();
        let root = root.path().canonicalize().unwrap();
        fs::create_dir(root.join("real")).unwrap();
        fs::write(root.join("real/a"), "").unwrap();
        symlink("real", root.join("folder")).unwrap();
        symlink("real/a", root.join("file")).unwrap();
        let opens = |name| open_without_links(&root.join(name)).is_ok();
        assert_eq!(["real/a", "folder/a", "file"].map(opens), [true, false, false]);
    }
}
