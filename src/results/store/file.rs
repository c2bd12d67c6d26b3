//! A results file on disk: locked while it is changed, and only appended to or replaced whole.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::log::Log;
use crate::records::{Failure, text};
use crate::results::Digest;
use crate::settings::folders;
use crate::store::private;

/// A results file that no other run can change.
pub struct Locked {
    /// With links resolved, so that replacing it does not replace a link.
    pub path: PathBuf,
    pub file: File,
}

impl Locked {
    /// Makes the file if there is none.
    pub fn open(path: &Path) -> Result<Self, Failure> {
        let unusable = |error: io::Error| {
            let hint = "Name a regular file in a folder that you can write to.";
            Failure::fatal(format!("cannot be used for results: {error}"), hint).at(path)
        };
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            return Err(unusable(io::Error::other("it is not a regular file")));
        }
        let file = private::open_options().write(true).create(true).truncate(false).open(path);
        let file = file.map_err(unusable)?;
        let is_ours = match file.try_lock() {
            // Another run may have replaced the file between its opening and its locking.
            Ok(()) => {
                file.try_clone().and_then(Handle::from_file).ok() == Handle::from_path(path).ok()
            }
            Err(TryLockError::WouldBlock) => false,
            Err(TryLockError::Error(error)) => return Err(unusable(error)),
        };
        if !is_ours {
            let hint = "Wait for it to finish, or give -o another file and join the two later.";
            return Err(Failure::fatal("is locked: another wave is writing to it", hint).at(path));
        }
        Ok(Self { path: dunce::canonicalize(path).map_err(unusable)?, file })
    }

    /// The file as a log, cut after `length` bytes and ending in a line break.
    pub fn log(&self, length: u64) -> io::Result<Log> {
        let mut file = self.file.try_clone()?;
        if file.metadata()?.len() > length {
            file.set_len(length)?;
        }
        let mut last = [b'\n'];
        if let Some(offset) = length.checked_sub(1) {
            file.seek(io::SeekFrom::Start(offset))?;
            file.read_exact(&mut last)?;
        }
        let mut log = Log::writable(file, length);
        if last != [b'\n'] {
            log.append(b"");
        }
        Ok(log)
    }

    /// A kill or a full disk at any point leaves the old file whole.
    pub fn replace(
        &mut self,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let permissions = self.file.metadata()?.permissions();
        self.file = private::replace(&self.path, |fresh| {
            fresh.set_permissions(permissions)?;
            fresh.lock()?;
            let mut fresh = BufWriter::new(fresh);
            fill(&mut fresh)?;
            fresh.flush()
        })?;
        Ok(())
    }
}

/// Where the results of `job` wait when the file at `path` has no room for them.
pub fn spare_path(path: &Path, job: &Digest) -> Option<PathBuf> {
    let path = dunce::canonicalize(path).ok()?;
    spare_named(&Digest::of(format!("{job}{}", path.display()).as_bytes()))
}

pub fn spare_named(name: &Digest) -> Option<PathBuf> {
    Some(folders::data_dir().ok()?.join("unsaved").join(format!("{name}.jsonl")))
}

/// A temporary UTF-8 copy, if the lines of `file` cannot be read where they are: it is a pipe, or
/// an editor has saved it with a byte order mark.
pub fn plain_copy(mut file: &File) -> io::Result<Option<File>> {
    if file.metadata()?.is_file() {
        let raw = first_byte(file)?;
        file.rewind()?;
        let decoded = first_byte(text::decoded(file))?;
        file.rewind()?;
        if raw == decoded {
            return Ok(None);
        }
    }
    let mut copy = tempfile::tempfile()?;
    io::copy(&mut text::decoded(file), &mut copy)?;
    copy.rewind().map(|()| Some(copy))
}

fn first_byte(source: impl Read) -> io::Result<Option<u8>> {
    io::BufReader::new(source).bytes().next().transpose()
}
