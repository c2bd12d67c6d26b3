//! Finds an earlier conversion again, for as long as its temporary file lasts.

use std::fs;
use std::path::PathBuf;

use crate::records::Data;
use crate::store::{private, temp};

/// Raised when the same input would come out differently.
const VERSION: u32 = 2;

/// A small file, named for a source and a page, that holds the name of the converted image.
pub struct CacheEntry(PathBuf);

impl CacheEntry {
    pub fn of(source: blake3::Hash, page: Option<u32>) -> Option<Self> {
        let name = format!("{}-{}.converted{VERSION}", &source.to_hex()[..32], page.unwrap_or(1));
        Some(Self(temp::folder().ok()?.join(name)))
    }

    /// An image's name is the hash of its bytes, so a damaged one is not taken.
    pub fn get(&self) -> Option<Data> {
        let name = fs::read_to_string(&self.0).ok()?;
        let bytes = fs::read(self.0.with_file_name(&name)).ok()?;
        (temp::content_name(&bytes) == name).then(|| bytes.into())
    }

    /// Without the entry the page is only converted again, so a failure here is none.
    pub fn put(&self, image: &[u8]) {
        let _ = private::write(&self.0, temp::content_name(image).as_bytes());
    }
}
