//! How several waves share the data directory. The system frees a lock when its process ends.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::PathBuf;

use super::private;

/// The lock on everything. Its name is the one that earlier versions take.
const ALL: &str = "images";

/// A folder of empty files. On Windows a lock on a transcript itself would keep readers out.
pub struct Locks(pub PathBuf);

impl Locks {
    /// Holds off any removal while a conversation is opened or written.
    pub fn against_removal(&self) -> io::Result<File> {
        let file = self.file(ALL)?;
        file.lock_shared().map(|()| file)
    }

    /// Waits until nothing is being opened or written, and keeps it so.
    pub fn for_removal(&self) -> io::Result<File> {
        let file = self.file(ALL)?;
        file.lock().map(|()| file)
    }

    /// Marks a conversation as open, even while its chat is idle. Any number of waves may.
    pub fn mark_open(&self, id: &str) -> io::Result<File> {
        let file = self.file(&open_name(id))?;
        file.lock_shared().map(|()| file)
    }

    /// The right to add a turn to a conversation, unless another process has it.
    pub fn try_turn(&self, id: &str) -> io::Result<Option<File>> {
        self.try_alone(id)
    }

    pub fn is_in_use(&self, id: &str) -> io::Result<bool> {
        Ok(self.try_alone(&open_name(id))?.is_none() || self.try_turn(id)?.is_none())
    }

    /// Removes the files of a conversation that does not exist.
    pub fn forget(&self, id: &str) {
        for name in [id, &open_name(id)] {
            let _ = fs::remove_file(self.0.join(name));
        }
    }

    fn try_alone(&self, name: &str) -> io::Result<Option<File>> {
        let file = self.file(name)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    fn file(&self, name: &str) -> io::Result<File> {
        private::create_dir(&self.0)?;
        private::open_options().write(true).create(true).truncate(false).open(self.0.join(name))
    }
}

fn open_name(id: &str) -> String {
    format!("{id}.open")
}
