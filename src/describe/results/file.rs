//! The file named by `-o`: locked while in use, and only ever appended to or replaced whole.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::NamedTempFile;

use crate::records::Failure;
use crate::store::private;

pub struct ResultsFile {
    /// With links resolved, so that replacing it does not replace a link.
    path: PathBuf,
    file: File,
}

impl ResultsFile {
    pub fn lock(path: &Path) -> Result<Self, Failure> {
        let unusable = |error: io::Error| {
            let hint = "Give -o a regular file in a folder that you can write to.";
            Failure::fatal(format!("cannot be used for results: {error}"), hint).at(path)
        };
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            return Err(unusable(io::Error::other("it is not a regular file")));
        }
        let file = private::open_options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)
            .map_err(unusable)?;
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
            return Err(
                Failure::fatal("is locked: another `wave describe` is using it", hint).at(path)
            );
        }
        Ok(Self { path: path.canonicalize().map_err(unusable)?, file })
    }

    pub fn reader(&self) -> io::Result<&File> {
        (&self.file).rewind().map(|()| &self.file)
    }

    pub fn is_empty(&self) -> io::Result<bool> {
        Ok(self.file.metadata()?.len() == 0)
    }

    pub fn append(&mut self, line: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::End(0))?;
        self.file.write_all(line)
    }

    /// A kill or a full disk at any point leaves the old file whole.
    pub fn replace(
        &mut self,
        mut lines: impl Iterator<Item = io::Result<Vec<u8>>>,
    ) -> io::Result<()> {
        let mut fresh =
            BufWriter::new(NamedTempFile::new_in(self.path.parent().unwrap_or(Path::new(".")))?);
        lines.try_for_each(|line| fresh.write_all(&line?))?;
        let fresh = fresh.into_inner()?;
        fresh.as_file().set_permissions(self.file.metadata()?.permissions())?;
        fresh.as_file().sync_data()?;
        fresh.as_file().lock()?;
        self.file = fresh.persist(&self.path)?;
        Ok(())
    }
}
