//! Encoders that compress each band on its own, so that any thread can take any band.

mod jpeg;
mod lossy;
mod png;

pub use self::lossy::{Palette, RunImage, Runs};
use super::band_pool;
use super::fault::Fault;
use super::raster::{Band, Channels, Frame};
use crate::records::MediaType;

/// Every band but the last is a multiple of this high, as JPEG's blocks need.
pub const BAND_STEP: u32 = 16;
pub const MAX_BAND_ROWS: u32 = 64;
/// The longest side that every codec can write.
pub const LONGEST_SIDE: u32 = 65_500;

#[derive(Clone, Copy)]
pub enum Codec {
    Png,
    /// PNG that takes several times as long to be somewhat smaller.
    DensePng,
    /// With its quality.
    Jpeg(u8),
}

/// One compressed band.
pub struct Piece {
    pub width: u32,
    pub height: u32,
    pub channels: Channels,
    bytes: Vec<u8>,
    /// PNG's checksum of the filtered rows, and their length.
    adler: (u32, u64),
}

impl Piece {
    fn new(band: Band, bytes: Vec<u8>) -> Self {
        let Band { width, channels, .. } = band;
        Self { width, height: band.height(), channels, bytes, adler: (1, 0) }
    }
}

impl Codec {
    pub fn media_type(self) -> MediaType {
        if let Self::Jpeg(_) = self { MediaType::Jpeg } else { MediaType::Png }
    }

    pub fn compress(self, band: Band) -> Result<Piece, Fault> {
        match self {
            Self::Png => png::compress(band),
            Self::DensePng => png::compress_densely(band),
            Self::Jpeg(quality) => jpeg::compress(band, quality).map_err(Fault::damaged),
        }
    }

    /// The file that an image's bands make, from top to bottom.
    pub fn assemble(self, pieces: &[Piece]) -> Vec<u8> {
        match self {
            Self::Png | Self::DensePng => png::assemble(pieces, None),
            Self::Jpeg(_) => jpeg::assemble(pieces),
        }
    }

    pub fn compress_all(self, frame: &Frame, helpers: usize) -> Result<Vec<Piece>, Fault> {
        let bands = frame.bands(MAX_BAND_ROWS);
        band_pool::map(helpers, bands, |band| self.compress(band)).into_iter().collect()
    }

    pub fn encode(self, frame: &Frame, helpers: usize) -> Result<Vec<u8>, Fault> {
        Ok(self.assemble(&self.compress_all(frame, helpers)?))
    }
}
