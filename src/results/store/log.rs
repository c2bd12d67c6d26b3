//! Lines that are appended to a file and read back by their place, so that memory stays flat.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

/// Where a record is, without its line break.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Span {
    pub(super) start: u64,
    pub(super) length: usize,
}

/// What the file does not take stays in memory, as if it followed the file's end.
#[derive(Default)]
pub struct Log {
    file: Option<File>,
    is_writable: bool,
    saved: u64,
    unsaved: Vec<u8>,
    /// How far the disk has promised room.
    reserved: u64,
    error: Option<io::Error>,
}

impl Log {
    pub fn writable(file: File, length: u64) -> Self {
        Self { is_writable: true, ..Self::read_only(file, length) }
    }

    pub fn read_only(file: File, length: u64) -> Self {
        Self { file: Some(file), saved: length, ..Self::default() }
    }

    /// In a temporary file if one can be made, else in memory.
    pub fn scratch() -> Self {
        tempfile::tempfile().map(|file| Self::writable(file, 0)).unwrap_or_default()
    }

    pub fn length(&self) -> u64 {
        self.saved + self.unsaved.len() as u64
    }

    pub fn unsaved(&self) -> &[u8] {
        &self.unsaved
    }

    /// Why the file takes no more.
    pub fn error(&self) -> Option<&io::Error> {
        self.error.as_ref()
    }

    pub fn append(&mut self, json: &[u8]) -> Span {
        let span = Span { start: self.length(), length: json.len() };
        self.unsaved.extend_from_slice(json);
        self.unsaved.push(b'\n');
        if self.error.is_none() {
            self.save();
        }
        span
    }

    /// Moves what is in memory to the file: all of it, or nothing.
    pub fn save(&mut self) {
        let Some(mut file) = self.file.as_ref().filter(|_| self.is_writable) else { return };
        let written =
            file.seek(SeekFrom::Start(self.saved)).and_then(|_| file.write_all(&self.unsaved));
        if written.is_ok() {
            self.saved += self.unsaved.len() as u64;
            self.unsaved.clear();
        } else {
            // Should this fail too, the next run finds a line cut short, as after a kill.
            let _ = file.set_len(self.saved);
        }
        self.error = written.err();
    }

    pub fn read(&self, span: Span) -> io::Result<Vec<u8>> {
        match self.file.as_ref().filter(|_| span.start < self.saved) {
            Some(mut file) => {
                let mut json = vec![0; span.length];
                file.seek(SeekFrom::Start(span.start))?;
                file.read_exact(&mut json).map(|()| json)
            }
            None => Ok(self.unsaved[(span.start - self.saved) as usize..][..span.length].into()),
        }
    }

    /// Has the disk set `bytes` aside after the file's end. Fails only if it says that it is full.
    pub fn reserve(&mut self, bytes: u64) -> io::Result<()> {
        let Some(file) = self.file.as_ref().filter(|_| self.saved + bytes > self.reserved) else {
            return Ok(());
        };
        allocate(file, self.saved, bytes).map(|()| self.reserved = self.saved + bytes)
    }

    /// Gives unused room back, and waits until the file would survive a power cut.
    pub fn sync(&self) -> io::Result<()> {
        let Some(file) = &self.file else { return Ok(()) };
        if self.reserved > self.saved {
            file.set_len(self.saved)?;
        }
        file.sync_data()
    }
}

#[cfg(target_os = "linux")]
fn allocate(file: &File, offset: u64, bytes: u64) -> io::Result<()> {
    use rustix::fs::{FallocateFlags, fallocate};
    use rustix::io::Errno;

    match fallocate(file, FallocateFlags::KEEP_SIZE, offset, bytes) {
        Err(full @ (Errno::NOSPC | Errno::DQUOT)) => Err(full.into()),
        // Not every file system can promise room.
        _ => Ok(()),
    }
}

#[cfg(not(target_os = "linux"))]
fn allocate(_: &File, _: u64, _: u64) -> io::Result<()> {
    Ok(())
}
