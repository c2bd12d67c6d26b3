//! PNG with fewer colours.
//!
//! Scaling turns the few colours of text into thousands of shades, which take most of a lossless
//! file. A palette removes them. Where 256 colours are too few, as beside a large photo, the
//! channels are rounded instead. Either way each pixel's error is measured as it is written.

mod palette;
mod runs;
mod survey;
mod tree;

use std::array;
use std::sync::atomic::{AtomicUsize, Ordering};

use self::palette::Match;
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
    recent: Vec<Match>,
}

impl RunImage {
    pub fn of(frame: &Frame, helpers: usize) -> Self {
        Self(band_pool::map(helpers, frame.bands(MAX_BAND_ROWS), Runs::of))
    }

    pub fn into_frame(self) -> Frame {
        let (size, channels) = (self.size(), self.channels());
        let (mut pixels, mut band) = (Vec::new(), Vec::new());
        for runs in self.0 {
            paint(&runs, channels, &mut band, |colour, _| colour);
            pixels.extend_from_slice(&band);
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
        const RECENT_BITS: u32 = 14;
        self.attempt(room, helpers, |Scratch { pixels, recent }, runs, loss| {
            recent.resize(1 << RECENT_BITS, palette.find(0));
            runs.expand(pixels, |colour, length| {
                let slot =
                    &mut recent[(colour.wrapping_mul(0x9e37_79b1) >> (32 - RECENT_BITS)) as usize];
                if slot.colour != colour {
                    *slot = palette.find(colour);
                }
                loss.add(slot.distance, length);
                [slot.index]
            });
            png::compress_indices(Band { width: runs.width, channels: Channels::Grey, pixels })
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
        self.attempt(room, helpers, |Scratch { pixels, .. }, runs, loss| {
            paint(runs, channels, pixels, |colour, length| {
                if flat.contains(&colour) {
                    return colour;
                }
                let [r, g, b, alpha] = colour.to_le_bytes();
                let [r, g, b] = [r, g, b].map(|value| nearest[usize::from(value)]);
                let rounded = Colour::from_le_bytes([r, g, b, alpha]);
                loss.add(distance(colour, rounded), length);
                rounded
            });
            png::compress(Band { width: runs.width, channels, pixels })
        })
    }

    /// Compresses each band, and gives up once they take more than `room`.
    fn attempt(
        &self,
        room: usize,
        helpers: usize,
        compress: impl Fn(&mut Scratch, &Runs, &mut Loss) -> Result<Piece, Fault> + Sync,
    ) -> Result<Option<Attempt>, Fault> {
        let used = AtomicUsize::new(0);
        let work = |scratch: &mut Scratch, runs| {
            (used.load(Ordering::Relaxed) <= room).then(|| {
                let mut loss = Loss::default();
                let piece = compress(scratch, runs, &mut loss)?;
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

/// Fills `pixels` with the colour that `choose` gives for each run.
fn paint(
    runs: &Runs,
    channels: Channels,
    pixels: &mut Vec<u8>,
    mut choose: impl FnMut(Colour, u8) -> Colour,
) {
    let mut bytes = |colour, length| choose(colour, length).to_le_bytes();
    match channels.count() {
        1 => runs.expand(pixels, |colour, length| [bytes(colour, length)[0]]),
        3 => runs.expand(pixels, |colour, length| {
            let [r, g, b, _] = bytes(colour, length);
            [r, g, b]
        }),
        _ => runs.expand(pixels, bytes),
    }
}
