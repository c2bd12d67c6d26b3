//! What makes two inputs the same image, and one input the same as in an earlier run.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, iter};

use serde_json::json;

use crate::images::{self, OtherFormat};
use crate::records::{Change, Code, Failure, Image};
use crate::results::{Digest, Subject};
use crate::store::{file_hash, temp};

pub struct Identifier {
    /// Files of other formats will be converted.
    convert: bool,
    /// The last file that images were made from. Its pages or crops come in a row.
    last_source: Option<(Stamp, Digest)>,
}

impl Identifier {
    pub fn new(convert: bool) -> Self {
        Self { convert, last_source: None }
    }

    /// Fills in what `subject` says about `image`, and gives the digest of the image.
    pub fn identify(
        &mut self,
        image: &mut Image,
        subject: &mut Subject,
    ) -> Result<Digest, Failure> {
        subject.path = image.path.clone().or_else(|| image.file.clone());
        subject.extra = std::mem::take(&mut image.extra);
        let fields = [
            ("page", json!(image.page)),
            ("pages", json!(image.pages)),
            ("region", json!(image.region)),
        ];
        let fields = fields.into_iter().filter(|(_, value)| !value.is_null());
        subject.extra.extend(fields.map(|(name, value)| (name.into(), value)));

        let (digest, source) = match self.document(image) {
            // Named by what it is made from, so that a rerun need not convert it to know it.
            Some(source) => {
                let page = image.page.unwrap_or_default();
                (Digest::of(format!("{source} page {page}").as_bytes()), Some(source))
            }
            None => self.by_bytes(image)?,
        };
        subject.path = image.path.clone().or(subject.path.take());
        if source.is_some() {
            (subject.key.page, subject.key.region) = (image.page, image.region);
        }
        (subject.key.image, subject.key.source) = (Some(digest.clone()), source);
        Ok(digest)
    }

    /// Whether `image` has yet to be converted.
    pub fn will_convert(&self, image: &Image) -> bool {
        self.convert && OtherFormat::of_record(image).is_some()
    }

    /// The digest of the file of another format, if `image` is or will be its plain conversion.
    fn document(&mut self, image: &Image) -> Option<Digest> {
        let is_converted = image.changes == [Change::Converted] && image.file.is_some();
        match (&image.data, &image.path) {
            (Some(data), _) => self.will_convert(image).then(|| Digest::of(data)),
            (None, Some(path)) if is_converted => {
                OtherFormat::of_file(path).and_then(|_| self.file_digest(path))
            }
            _ if self.will_convert(image) => self.file_digest(image.source_file()?),
            _ => None,
        }
    }

    /// The digest of the image's bytes, and that of the file at its path if that holds others.
    fn by_bytes(&mut self, image: &mut Image) -> Result<(Digest, Option<Digest>), Failure> {
        let data = images::load(image)?;
        let digest = Digest::of(&data);
        let original =
            image.path.as_deref().filter(|_| image.data.is_some() || image.file.is_some());
        // An original that is not on this machine counts as empty.
        let source = original.map(|path| self.file_digest(path).unwrap_or_else(|| Digest::of(&[])));
        // An image without a path is saved, so that its result can name it.
        if image.path.is_none() && images::media_type(&data).is_some() {
            image.path = temp::save(&data).ok();
        }
        let source = source.filter(|source| *source != digest);
        Ok((digest, source))
    }

    fn file_digest(&mut self, path: &Path) -> Option<Digest> {
        let stamp = Stamp::of(path);
        if self.last_source.as_ref().is_none_or(|(last, _)| *last != stamp) {
            self.last_source = Some((stamp, file_hash(path).ok()?.into()));
        }
        self.last_source.as_ref().map(|(_, digest)| digest.clone())
    }
}

/// Whether `image` is all of the file at its path, only fitted.
pub fn is_whole_original(image: &Image) -> bool {
    let (Some(original), Some(path)) = (image.original, &image.path) else { return false };
    let alters = |change: &Change| matches!(change, Change::Cropped | Change::Other(_));
    (image.region, image.page, image.frame) == (None, None, None)
        && !image.changes.iter().any(alters)
        && fs::metadata(path).is_ok_and(|file| file.len() == original.bytes)
}

/// A file's length and time of change. It is read once for its digest and again to be fitted, and
/// a change in between must not put one image's description under another's digest.
#[derive(PartialEq)]
pub struct Stamp {
    path: PathBuf,
    state: Option<(u64, Option<SystemTime>)>,
}

impl Stamp {
    pub fn of(path: &Path) -> Self {
        let state = fs::metadata(path).ok().map(|found| (found.len(), found.modified().ok()));
        Self { path: path.into(), state }
    }

    pub fn check(&self) -> Result<(), Failure> {
        if *self == Self::of(&self.path) {
            return Ok(());
        }
        Err(Failure::new(
            Code::Unreadable,
            ("it changed while it was being read", "文件在读取过程中被修改"),
            ("Run the same command again.", "请再次运行同一命令。"),
        ))
    }
}

/// Of the sizes of all that the model is shown. Hashing the bytes would tell no more, and take time.
pub fn checksum(fitted: &Image) -> u32 {
    let mut sum = crc32fast::Hasher::new();
    for part in iter::once(fitted).chain(&fitted.slices) {
        let (width, height) = part.size();
        for number in [width.into(), height.into(), part.bytes.unwrap_or_default()] {
            sum.update(&u64::to_le_bytes(number));
        }
    }
    sum.finalize()
}
