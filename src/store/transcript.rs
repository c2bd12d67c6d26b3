//! One conversation's file: a versioned header, then entries that are only ever appended.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::blobs::Blobs;
use super::entry::Entry;
use super::{Archive, private};

/// Version 1 held Chat Completions messages, and fewer kinds of entry. `Entry` reads both.
const VERSION: u32 = 2;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename = "conversation")]
pub struct Header {
    pub version: u32,
    pub id: String,
    pub created: String,
    pub directory: String,
}

impl Header {
    pub fn read(path: &Path) -> io::Result<Self> {
        let mut line = String::new();
        BufReader::new(File::open(path)?).read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    }
}

pub struct Transcript {
    archive: Archive,
    pub header: Header,
    /// How much of the file has been read or written by this process.
    offset: u64,
    /// Keeps `wave history rm` away from the file for as long as this lives.
    open_mark: Option<File>,
    /// Lines that were written whole, and cannot be read.
    pub damaged_lines: usize,
}

impl Transcript {
    /// A new conversation, which has no file until something is appended.
    pub fn create(archive: &Archive, directory: &Path) -> Self {
        let now = Timestamp::now();
        let header = Header {
            version: VERSION,
            id: format!("{:012x}", fastrand::u64(..1 << 48)),
            created: format!("{now:.0}"),
            directory: directory.to_string_lossy().into_owned(),
        };
        Self::new(archive, header)
    }

    pub fn open(archive: &Archive, id: &str) -> io::Result<Self> {
        let header = Header { id: id.into(), ..Header::read(&archive.transcript_path(id))? };
        if header.version > VERSION {
            let why = format!("it has format version {}, so it needs a newer wave", header.version);
            return Err(io::Error::new(io::ErrorKind::Unsupported, why));
        }
        Ok(Self::new(archive, header))
    }

    fn new(archive: &Archive, header: Header) -> Self {
        Self { archive: archive.clone(), header, offset: 0, open_mark: None, damaged_lines: 0 }
    }

    /// Protects an opened transcript from removal. In storage that cannot be written it needs none.
    pub fn kept_open(mut self) -> io::Result<Self> {
        let locks = self.archive.locks();
        let _no_removal = locks.against_removal();
        // It may have been removed since its header was read.
        self.path().metadata()?;
        self.open_mark = locks.mark_open(&self.header.id).ok();
        Ok(self)
    }

    pub fn archive(&self) -> &Archive {
        &self.archive
    }

    pub fn has_file(&self) -> bool {
        self.offset > 0
    }

    /// The entries added since the last call. A line torn by a kill or a full disk is skipped.
    pub fn read_new(&mut self) -> io::Result<Vec<Entry>> {
        let mut file = match File::open(self.path()) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            file => BufReader::new(file?),
        };
        file.seek(SeekFrom::Start(self.offset))?;
        let (blobs, mut entries, mut line) = (self.archive.blobs(), Vec::new(), Vec::new());
        while file.read_until(b'\n', &mut line)? > 0 {
            match serde_json::from_slice::<Entry>(line.trim_ascii_end()) {
                Ok(mut entry) => {
                    entry.images_mut().for_each(|image| blobs.locate(image));
                    entries.push(entry);
                }
                // Perhaps still being written, so it is read again next time.
                Err(_) if !line.ends_with(b"\n") => break,
                // The header, or a line that was torn and so never counted as saved.
                Err(error) if self.offset == 0 || error.is_eof() => {}
                Err(_) => self.damaged_lines += 1,
            }
            self.offset += line.len() as u64;
            line.clear();
        }
        Ok(entries)
    }

    /// Stores the entries' images, then the entries: all of them, or none.
    pub fn append(&mut self, entries: &mut [Entry]) -> io::Result<()> {
        // Until the entries name them, the images must not look unused to `wave history rm`.
        let locks = self.archive.locks();
        let _no_removal = locks.against_removal()?;
        let mut lines = Vec::new();
        for entry in entries {
            entry.images_mut().try_for_each(|image| self.archive.blobs().keep(image))?;
            let mut stored = entry.clone();
            stored.images_mut().for_each(Blobs::strip_folder);
            push_line(&mut lines, &stored)?;
        }
        if !self.path().exists() {
            let mut header = Vec::new();
            push_line(&mut header, &self.header)?;
            private::write(&self.path(), &header)?;
        }

        let mut file = private::open_options().write(true).open(self.path())?;
        if self.header.version < VERSION {
            raise_version(&mut file)?;
            self.header.version = VERSION;
        }
        let end = file.seek(SeekFrom::End(-1))? + 1;
        let mut last = [0];
        file.read_exact(&mut last)?;
        if last != *b"\n" {
            lines.insert(0, b'\n');
        }
        file.write_all(&lines).and_then(|()| file.sync_data()).inspect_err(|_| {
            let _ = file.set_len(end);
        })?;
        self.offset = end + lines.len() as u64;
        // The entries are safe, so failing at either of these must not have them written again.
        self.open_mark = self.open_mark.take().or_else(|| locks.mark_open(&self.header.id).ok());
        let _ = self.archive.recency().mark_used(&self.header.id);
        Ok(())
    }

    fn path(&self) -> PathBuf {
        self.archive.transcript_path(&self.header.id)
    }
}

/// An older wave would skip the entries that it does not know, and so must refuse the file.
/// One digit changes in place, so a kill cannot tear it and other readers keep their offsets.
fn raise_version(file: &mut File) -> io::Result<()> {
    let mut header = Vec::new();
    BufReader::new(&*file).read_until(b'\n', &mut header)?;
    let field = memchr::memmem::find(&header, b"\"version\"").unwrap_or(header.len());
    let digit =
        header[field..].iter().position(u8::is_ascii_digit).ok_or(io::ErrorKind::InvalidData)?;
    file.seek(SeekFrom::Start((field + digit) as u64))?;
    write!(file, "{VERSION}")
}

fn push_line(lines: &mut Vec<u8>, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *lines, value)?;
    lines.push(b'\n');
    Ok(())
}
