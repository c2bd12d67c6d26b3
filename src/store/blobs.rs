//! A folder of images, each stored once under the hash of its bytes.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::{private, temp};
use crate::records::Image;

pub struct Blobs(pub PathBuf);

impl Blobs {
    /// Moves an image's bytes, and its slices', into the folder. The record names them instead.
    pub fn keep(&self, image: &mut Image) -> io::Result<()> {
        // A copy that lives elsewhere, such as a draft's, may not stay there.
        let elsewhere = image.file.as_ref().filter(|file| file.parent() != Some(&self.0));
        if let Some(data) = image.data.clone().or_else(|| Some(fs::read(elsewhere?).ok()?.into())) {
            let file = self.0.join(temp::content_name(&data));
            // Comparing the bytes repairs a damaged copy whenever its image comes again.
            if !fs::read(&file).is_ok_and(|stored| stored == *data) {
                private::write(&file, &data)?;
            }
            (image.file, image.data) = (Some(file), None);
        }
        image.slices.iter_mut().try_for_each(|slice| self.keep(slice))
    }

    /// Makes stored names into paths here. Stored forms hold only names, so the folder can move.
    pub fn locate(&self, image: &mut Image) {
        rename(image, &|name| self.0.join(name));
    }

    pub fn strip_folder(image: &mut Image) {
        rename(image, &Path::to_owned);
    }
}

fn rename(image: &mut Image, to_path: &impl Fn(&Path) -> PathBuf) {
    image.file = image.file.as_deref().and_then(Path::file_name).map(|name| to_path(name.as_ref()));
    image.slices.iter_mut().for_each(|slice| rename(slice, to_path));
}

/// The stored files that an image and its slices use.
pub fn files(image: &Image) -> impl Iterator<Item = &PathBuf> {
    image.file.iter().chain(image.slices.iter().flat_map(|slice| &slice.file))
}

/// Brings stored bytes back into the record.
pub fn inline(image: &mut Image) -> io::Result<()> {
    if let Some(file) = &image.file {
        image.data = Some(fs::read(file)?.into());
        image.file = None;
    }
    image.slices.iter_mut().try_for_each(inline)
}

/// The hash of a regular file, read in pieces.
pub fn file_hash(path: &Path) -> io::Result<blake3::Hash> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    Ok(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize())
}

/// Notes what the image's file held when it was first attached, so that a later change shows.
pub fn with_hash(mut image: Image) -> Image {
    let attachment = image.attachment.get_or_insert_default();
    let now = || Some(file_hash(image.path.as_deref()?).ok()?.to_hex().to_string());
    attachment.hash = attachment.hash.take().or_else(now);
    image
}
