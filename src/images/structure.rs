//! The check that reads no pixels.

use image::metadata::Orientation;

use super::budget::{MAX_ANIMATION_PIXELS, MAX_DECODING_BYTES, MAX_STORED_FRAMES};
use super::container::{Coding, Layout};
use super::fault::Fault;
use super::raster::Size;
use super::{Budget, fault, media_type, unsupported};
use crate::records::{Failure, Ground, Image, MediaType, Original};

/// What a whole file says about itself.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Structure {
    pub media_type: MediaType,
    /// As displayed, after EXIF rotation.
    pub width: u32,
    pub height: u32,
    pub(super) bytes: usize,
    pub(super) orientation: Orientation,
    pub(super) coding: Coding,
}

/// Checks that `bytes` are a whole PNG, JPEG, GIF or WebP within the limits.
pub fn inspect(bytes: &[u8]) -> Result<Structure, Failure> {
    examine(bytes).map(|(structure, _)| structure)
}

pub(super) fn examine(bytes: &[u8]) -> Result<(Structure, Layout), Failure> {
    fault::check_length(bytes.len() as u64)?;
    let media_type = media_type(bytes).ok_or_else(|| unsupported::refuse(bytes))?;
    let (layout, whole) = Layout::read(bytes, media_type);
    let (width, height) = layout.displayed_size().unwrap_or_default();
    let (orientation, coding) = (layout.orientation(), layout.coding);
    let found = Structure { media_type, width, height, bytes: bytes.len(), orientation, coding };
    // The limits come first: an oversize image is that, whatever else is wrong with it.
    let limits = layout.size.map_or(Ok(()), |_| found.check_limits());
    limits.and(whole).map_err(|fault| fault.in_format(media_type))?;
    Ok((found, layout))
}

impl Structure {
    /// Whether the image must be encoded again to meet `budget`, or for servers to show it right.
    pub fn needs_fitting(&self, budget: &Budget, exact: bool) -> bool {
        self.width.max(self.height) > budget.max_side
            || self.width.min(self.height) < budget.least_side()
            || !budget.holds_bytes(self.bytes)
            || !budget.formats.contains(&self.media_type)
            || self.coding.is_rare
            || (!exact && self.is_shown_wrongly())
    }

    /// Whether `image`, whose bytes these are, may go to a model without passing wave-shrink.
    pub fn is_ready(&self, image: &Image, budget: &Budget, exact: bool) -> bool {
        // Only pixels tell what transparency does. The file at `path` may have changed since.
        let is_examined =
            image.ground == Some(Ground::Any) && (image.data.is_some() || image.file.is_some());
        !self.needs_fitting(budget, exact)
            && (exact || is_examined || !self.coding.may_be_transparent)
    }

    /// Writes these facts into the image's record.
    pub fn describe(&self, image: &mut Image) {
        image.media_type = Some(self.media_type);
        (image.width, image.height) = (Some(self.width), Some(self.height));
        image.bytes = Some(self.bytes as u64);
        image.frames = self.frames().or(image.frames);
    }

    /// How many frames it has, if more than one.
    pub(super) fn frames(&self) -> Option<u32> {
        self.coding.animation.map(|animation| animation.frames).filter(|&frames| frames > 1)
    }

    /// Whether it is coded as photos are.
    pub(super) fn is_lossy(&self) -> bool {
        self.media_type == MediaType::Jpeg || self.coding.is_lossy_webp
    }

    pub(super) fn needs_recolouring(&self) -> bool {
        self.coding.has_16_bits || self.coding.hdr.is_some()
    }

    pub(super) fn decoding_bytes(&self) -> u64 {
        self.bytes as u64 + self.coding.held_bytes
    }

    /// Whether a server, which reads samples and ignores tags, sees other than a viewer shows.
    fn is_shown_wrongly(&self) -> bool {
        self.orientation != Orientation::NoTransforms
            || self.needs_recolouring()
            || self.coding.animation.is_some_and(|animation| animation.has_fallback)
    }

    fn check_limits(&self) -> Result<(), Fault> {
        fault::check_pixels(self.width, self.height)?;
        let animation = self.coding.animation.unwrap_or_default();
        if self.decoding_bytes() > MAX_DECODING_BYTES {
            Err(Fault::TooMuchMemory(self.decoding_bytes()))
        } else if animation.frames > MAX_STORED_FRAMES || animation.pixels > MAX_ANIMATION_PIXELS {
            Err(Fault::AnimationTooLong)
        } else {
            Ok(())
        }
    }

    pub(super) fn size(&self) -> Size {
        Size { width: self.width, height: self.height }
    }

    pub(super) fn as_original(&self) -> Original {
        let Self { media_type, width, height, .. } = *self;
        Original { media_type, width, height, bytes: self.bytes as u64 }
    }
}
