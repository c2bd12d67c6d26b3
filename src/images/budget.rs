//! The limits on one image.

use crate::records::MediaType;

/// Gateways refuse a whole request for one image with a longer side.
pub const HARD_SIDE_LIMIT: u32 = 8192;

/// Past these, an image is refused from its header.
pub const MAX_PIXELS: u64 = 300_000_000;
pub const MAX_FILE_BYTES: u64 = 256 << 20;
pub const MAX_STORED_SIDE: u32 = 1_000_000;
/// For the file and the pixels that its decoder holds. The rest of a gigabyte is for the results.
pub const MAX_DECODING_BYTES: u64 = 650_000_000;
pub const MAX_STORED_FRAMES: u32 = 20_000;
/// Of all an animation's frames, most of which store only what has changed.
pub const MAX_ANIMATION_PIXELS: u64 = 2_000_000_000;

/// What a model may be sent.
#[derive(Debug, Clone, PartialEq)]
pub struct Budget {
    pub max_side: u32,
    /// Characters of base64.
    pub max_bytes: u64,
    /// A shorter side is padded up to this.
    pub min_side: u32,
    /// The formats that may pass as they are.
    pub formats: Vec<MediaType>,
}

impl Default for Budget {
    fn default() -> Self {
        Self { max_side: 2000, max_bytes: 5_242_880, min_side: 1, formats: MediaType::ALL.into() }
    }
}

impl Budget {
    pub(super) fn holds_bytes(&self, bytes: usize) -> bool {
        bytes <= self.room()
    }

    /// The most bytes whose base64 is within the budget.
    pub(super) fn room(&self) -> usize {
        (self.max_bytes / 4 * 3).min(MAX_FILE_BYTES) as usize
    }

    /// Where the two limits on a side conflict, the upper one wins.
    pub(super) fn least_side(&self) -> u32 {
        self.min_side.min(self.max_side)
    }
}
