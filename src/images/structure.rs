//! The check that reads no pixels.

use image::metadata::Orientation;

use super::container::Layout;
use super::raster::Size;
use super::{Budget, fault, media_type, unsupported};
use crate::records::{Failure, Image, MediaType, Original};

/// What a whole file says about itself.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Structure {
    pub media_type: MediaType,
    /// As displayed, after EXIF rotation.
    pub width: u32,
    pub height: u32,
    pub(super) bytes: usize,
    pub(super) orientation: Orientation,
    /// A JPEG coding that wave reads and most servers do not.
    pub(super) rare_coding: bool,
}

/// Checks that `bytes` are a whole PNG, JPEG, GIF or WebP within the limits.
pub fn inspect(bytes: &[u8]) -> Result<Structure, Failure> {
    examine(bytes).map(|(structure, _)| structure)
}

pub(super) fn examine(bytes: &[u8]) -> Result<(Structure, Layout<'_>), Failure> {
    fault::check_length(bytes.len() as u64)?;
    let media_type = media_type(bytes).ok_or_else(|| unsupported::refuse(bytes))?;
    let (layout, whole) = Layout::read(bytes, media_type);
    // The size comes first: an oversize image is that, whatever else is wrong with it.
    let size = layout.size.map_or(Ok(()), |(width, height)| fault::check_pixels(width, height));
    size.and(whole).map_err(|fault| fault.in_format(media_type))?;
    let (width, height) = layout.displayed_size().unwrap_or_default();
    let (orientation, rare_coding) = (layout.orientation(), layout.rare_coding);
    let bytes = bytes.len();
    Ok((Structure { media_type, width, height, bytes, orientation, rare_coding }, layout))
}

impl Structure {
    /// Whether the image must be encoded again to meet `budget`.
    pub fn needs_fitting(&self, budget: &Budget, exact: bool) -> bool {
        self.width.max(self.height) > budget.max_side
            || self.width.min(self.height) < budget.least_side()
            || !budget.holds_bytes(self.bytes)
            || !budget.formats.contains(&self.media_type)
            || (!exact && self.orientation != Orientation::NoTransforms)
            || self.rare_coding
    }

    /// Whether `image`, whose bytes these are, may go to a model without passing wave-shrink.
    pub fn is_ready(&self, _image: &Image, budget: &Budget, exact: bool) -> bool {
        !self.needs_fitting(budget, exact)
    }

    /// Writes these facts into the image's record.
    pub fn describe(&self, image: &mut Image) {
        image.media_type = Some(self.media_type);
        (image.width, image.height) = (Some(self.width), Some(self.height));
        image.bytes = Some(self.bytes as u64);
    }

    pub(super) fn size(&self) -> Size {
        Size { width: self.width, height: self.height }
    }

    pub(super) fn as_original(&self) -> Original {
        let Self { media_type, width, height, .. } = *self;
        Original { media_type, width, height, bytes: self.bytes as u64 }
    }
}
