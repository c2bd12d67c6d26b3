//! From a result back to the image that it describes.

use std::path::Path;

use super::Key;
use crate::filters::Ingest;
use crate::images::{Fit, OtherFormat};
use crate::records::{Events, Failure, Image};

/// The file at `path`, or the image that `key` says was made from it: a page, a crop or a conversion.
pub fn picture(path: &Path, key: &Key, events: &Events) -> Result<Image, Failure> {
    let image = Image { path: Some(path.into()), page: key.page, ..Image::default() };
    let convert = key.source.is_some() && OtherFormat::of_file(path).is_some();
    if !convert && key.region.is_none() {
        return Ok(image);
    }
    let fit = Fit { crop: key.region, ..Fit::default() };
    Ingest { fit, english: false, convert, events: events.clone() }.one(image)
}
