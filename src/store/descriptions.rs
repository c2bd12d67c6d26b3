//! What the proxy has made of clients' images: one file each, named by a hash and never changed.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use blake3::Hash;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::private;

/// It is in each file's name too, so that two versions of wave never meet in one file.
const VERSION: u32 = 1;
/// A file's time says when it was last used, to within this.
const USE_PRECISION: Duration = Duration::from_secs(60);

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    version: u32,
    entry: T,
}

pub struct Descriptions(PathBuf);

impl Descriptions {
    pub fn at(data_dir: &Path) -> Self {
        Self(data_dir.join("descriptions"))
    }

    pub fn get<T: DeserializeOwned>(&self, key: &Hash) -> Option<T> {
        let path = self.path(key);
        let mut file = File::open(&path).ok()?;
        if is_unused_for(&file.metadata().ok()?, USE_PRECISION) {
            // At worst it is pruned early.
            let writable = File::options().write(true).open(path);
            let _ = writable.and_then(|file| file.set_modified(SystemTime::now()));
        }
        read(&mut file)
    }

    /// Stores `entry`, unless another process was first. Then that one's entry is returned.
    pub fn add<T: Serialize + DeserializeOwned>(
        &self,
        key: &Hash,
        entry: &T,
    ) -> io::Result<Option<T>> {
        private::create_dir(&self.0)?;
        let mut file = NamedTempFile::new_in(&self.0)?;
        file.write_all(&serde_json::to_vec(&Stored { version: VERSION, entry })?)?;
        file.as_file().sync_data()?;
        let path = self.path(key);
        let Err(taken) = file.persist_noclobber(&path) else { return Ok(None) };
        if let Some(first) = read(&mut File::open(&path)?) {
            return Ok(Some(first));
        }
        fs::rename(&path, path.with_extension("damaged"))?;
        taken.file.persist(path)?;
        Ok(None)
    }

    /// The files that no request has used for `age`.
    pub fn unused_for(&self, age: Duration) -> Vec<PathBuf> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let is_old = |found: fs::Metadata| found.is_file() && is_unused_for(&found, age);
        entries
            .filter(|entry| entry.metadata().is_ok_and(is_old))
            .map(|entry| entry.path())
            .collect()
    }

    fn path(&self, key: &Hash) -> PathBuf {
        self.0.join(format!("{}.v{VERSION}.json", &key.to_hex()[..40]))
    }
}

fn read<T: DeserializeOwned>(file: &mut File) -> Option<T> {
    let mut json = Vec::new();
    file.read_to_end(&mut json).ok()?;
    let stored: Stored<T> = serde_json::from_slice(&json).ok()?;
    (stored.version == VERSION).then_some(stored.entry)
}

fn is_unused_for(file: &fs::Metadata, age: Duration) -> bool {
    file.modified().is_ok_and(|used| used.elapsed().is_ok_and(|since| since >= age))
}
