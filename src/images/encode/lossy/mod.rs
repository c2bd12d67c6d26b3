//! PNG with fewer colours.
//!
//! Scaling turns the few colours of text into thousands of shades, which take most of a lossless
//! file. A palette removes them. Where 256 colours are too few, as beside a large photo, the
//! channels are rounded instead. Either way each pixel's error is measured as it is written.

mod matcher;
mod palette;
mod runs;
mod survey;
mod tree;

use std::array;
use std::sync::atomic::{AtomicUsize, Ordering};

use self::matcher::Matcher;
pub use self::palette::Palette;
pub use self::runs::Runs;
use self::runs::{Colour, ColourSet, distance};
use super::{Band, Channels, Fault, Frame, MAX_BAND_ROWS, Piece, png};
use crate::images::band_pool;
use crate::images::raster::Size;

/// The least peak signal-to-noise ratio, in decibels, of a loss that cannot be seen.
const MIN_PSNR: f64 = 44.0;
/// An average could hide a small mark in the wrong colour, so no pixel may move further than this.
const MAX_DISTANCE: u32 = 64;
/// More colours buy nothing once the detail, leaving flat colours aside, is this close: 45 dB.
const CLOSE_ENOUGH: f32 = 6.0;
/// Refining a palette can make up for about this much too much error.
const WORTH_REFINING: f64 = 1.2;
/// With more flat colours than this, too little of a palette is left for the rest.
const MAX_FLAT_COLOURS: usize = 192;
/// Rounding to multiples of this keeps 0 and 255, and gives about 45 dB.
const ROUNDING_STEP: u8 = 5;

/// A whole image, as runs.
pub struct RunImage(pub Vec<Runs>);

/// How far a result's pixels are from the image's, in squared distances.
#[derive(Default, Clone, Copy)]
struct Loss {
    total: u64,
    worst: u32,
}

/// Bands, compressed.
#[derive(Default)]
struct Attempt {
    pieces: Vec<Piece>,
    loss: Loss,
}

#[derive(Default)]
struct Scratch {
    pixels: Vec<u8>,
    matcher: Matcher,
}

impl RunImage {
    pub fn of(frame: &Frame, helpers: usize) -> Self {
        Self(band_pool::map(helpers, frame.bands(MAX_BAND_ROWS), Runs::of))
    }

    pub fn into_frame(self) -> Frame {
        let (size, channels) = (self.size(), self.channels());
        let (mut pixels, mut band) = (Vec::new(), Vec::new());
        for runs in self.0 {
            let colours = runs.colours.iter().copied();
            pixels.extend_from_slice(runs.paint(colours, channels, &mut band).pixels);
        }
        Frame { size, channels, pixels }
    }

    /// A PNG of at most `room` bytes whose loss cannot be seen, if there is one.
    pub fn encode_unnoticeably(
        &self,
        room: usize,
        helpers: usize,
    ) -> Result<Option<Vec<u8>>, Fault> {
        let allowed =
            self.size().area() as f64 * 3.0 * 255.0 * 255.0 / 10_f64.powf(MIN_PSNR / 10.0);
        let accept = |attempt: Option<Attempt>, palette: Option<&Palette>| {
            let Attempt { pieces, loss } = attempt?;
            let is_unnoticeable = loss.total as f64 <= allowed && loss.worst <= MAX_DISTANCE.pow(2);
            is_unnoticeable
                .then(|| png::assemble(&pieces, palette))
                .filter(|file| file.len() <= room)
        };
        let flat = survey::flat_colours(&self.0);
        // Grey takes one byte a pixel as it is.
        if self.channels() != Channels::Grey && flat.len() <= MAX_FLAT_COLOURS {
            let mut palette = Palette::choose(self, &flat, 256, CLOSE_ENOUGH);
            let try_with = |palette: &Palette| {
                self.indexed(palette, room, helpers).map(|attempt| accept(attempt, Some(palette)))
            };
            if palette.expected_error() <= allowed
                && let Some(file) = try_with(&palette)?
            {
                return Ok(Some(file));
            }
            if palette.expected_error() <= allowed * WORTH_REFINING {
                palette.refine();
                if let Some(file) = try_with(&palette)? {
                    return Ok(Some(file));
                }
            }
        }
        Ok(accept(self.rounded(&flat, room, helpers)?, None))
    }

    /// A PNG of at most `most` colours, whatever that loses.
    pub fn encode_with_palette(&self, most: usize, helpers: usize) -> Result<Vec<u8>, Fault> {
        let palette = Palette::closest(self, most);
        let attempt = self.indexed(&palette, usize::MAX, helpers)?.unwrap_or_default();
        Ok(png::assemble(&attempt.pieces, Some(&palette)))
    }

    fn indexed(
        &self,
        palette: &Palette,
        room: usize,
        helpers: usize,
    ) -> Result<Option<Attempt>, Fault> {
        self.attempt(room, helpers, |Scratch { pixels, matcher }, runs| {
            let loss = matcher.map(palette, runs, pixels);
            let band = Band { width: runs.width, channels: Channels::Grey, pixels };
            Ok((png::compress_indices(band)?, loss))
        })
    }

    fn rounded(
        &self,
        flat: &ColourSet,
        room: usize,
        helpers: usize,
    ) -> Result<Option<Attempt>, Fault> {
        let channels = self.channels();
        let nearest: [u8; 256] = array::from_fn(|value| {
            (value as u8).saturating_add(ROUNDING_STEP / 2) / ROUNDING_STEP * ROUNDING_STEP
        });
        self.attempt(room, helpers, |Scratch { pixels, .. }, runs| {
            let mut loss = Loss::default();
            let colours = runs.iter().map(|(colour, length)| {
                if flat.contains(&colour) {
                    return colour;
                }
                let [r, g, b, alpha] = colour.to_le_bytes();
                let [r, g, b] = [r, g, b].map(|value| nearest[usize::from(value)]);
                let rounded = Colour::from_le_bytes([r, g, b, alpha]);
                loss.add(distance(colour, rounded), length);
                rounded
            });
            let band = runs.paint(colours, channels, pixels);
            // Rounding makes neighbours equal, so the runs tell a photo better than the result does.
            let is_photo = runs.colours.len() * 5 > runs.area() * 2;
            Ok((if is_photo { png::compress_photo(band) } else { png::compress_text(band) }?, loss))
        })
    }

    /// Compresses each band, and gives up once they take more than `room`.
    fn attempt(
        &self,
        room: usize,
        helpers: usize,
        compress: impl Fn(&mut Scratch, &Runs) -> Result<(Piece, Loss), Fault> + Sync,
    ) -> Result<Option<Attempt>, Fault> {
        let used = AtomicUsize::new(0);
        let work = |scratch: &mut Scratch, runs| {
            (used.load(Ordering::Relaxed) <= room).then(|| {
                let (piece, loss) = compress(scratch, runs)?;
                used.fetch_add(piece.bytes.len(), Ordering::Relaxed);
                Ok::<_, Fault>((piece, loss))
            })
        };
        let ((), bands) =
            band_pool::share(helpers, work, |hand_over| self.0.iter().for_each(hand_over));
        let mut attempt = Attempt::default();
        for band in bands {
            let Some((piece, loss)) = band.transpose()? else { return Ok(None) };
            attempt.pieces.push(piece);
            attempt.loss.total += loss.total;
            attempt.loss.worst = attempt.loss.worst.max(loss.worst);
        }
        Ok(Some(attempt))
    }

    fn size(&self) -> Size {
        let width = self.0.first().map_or(0, |runs| runs.width);
        Size { width, height: self.0.iter().map(|runs| runs.height).sum() }
    }

    fn channels(&self) -> Channels {
        let all = self.0.iter().map(|runs| runs.channels);
        all.max_by_key(|channels| channels.count()).unwrap_or(Channels::Rgb)
    }
}

impl Loss {
    fn add(&mut self, distance: u32, pixels: u8) {
        self.total += u64::from(distance) * u64::from(pixels);
        self.worst = self.worst.max(distance);
    }
}
