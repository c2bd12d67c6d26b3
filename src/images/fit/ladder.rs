//! Getting under the byte budget: lossless, then a palette, then JPEG, and only then fewer pixels.

use std::borrow::Cow;

use crate::images::Budget;
use crate::images::encode::{Codec, Palette};
use crate::images::fault::Fault;
use crate::images::raster::{Channels, Frame, Size};
use crate::images::render::{Rendered, Scene};
use crate::records::MediaType;

const JPEG_QUALITY: u8 = 80;
/// Lower than these, fewer and cleaner pixels read better.
const LOWER_JPEG_QUALITIES: [u8; 2] = [60, 45];

pub struct Ladder<'a> {
    pub budget: &'a Budget,
    /// Whether to start with PNG.
    pub lossless: bool,
    pub helpers: usize,
}

pub struct Encoded {
    pub bytes: Vec<u8>,
    pub media_type: MediaType,
    /// Before any padding.
    pub size: Size,
    /// Whether the first choice of codec gave too many bytes.
    pub squeezed: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Rung {
    Png,
    DensePng,
    Palette(usize),
    Jpeg(u8),
}

impl Ladder<'_> {
    pub fn first_codec(&self) -> Codec<'static> {
        if self.lossless { Codec::Png } else { Codec::Jpeg(JPEG_QUALITY) }
    }

    /// The best file within budget for a view rendered at `size` from a region of `shape`.
    pub fn descend(&self, rendered: Rendered, size: Size, shape: Size) -> Result<Encoded, Fault> {
        let full = match rendered {
            Rendered::File(bytes) if self.budget.holds_bytes(bytes.len()) => {
                let media_type = self.first_codec().media_type();
                return Ok(Encoded { bytes, media_type, size, squeezed: false });
            }
            rendered => rendered.into_frame()?,
        };
        let mut frame = Cow::Borrowed(&full);
        loop {
            let smallest = match self.at_one_size(&frame)? {
                Ok(encoded) => {
                    return Ok(Encoded {
                        squeezed: encoded.squeezed || frame.size != size,
                        ..encoded
                    });
                }
                Err(smallest) => smallest,
            };
            let side = frame.size.long();
            if side == 1 {
                return Err(Fault::BudgetTooSmall(self.budget.max_bytes));
            }
            // Bytes fall a little more slowly than pixels, since detail gets denser.
            let scale = (self.budget.room() as f64 / smallest as f64).sqrt().min(1.0) * 0.95;
            let size = shape.within((f64::from(side) * scale) as u32);
            frame = Cow::Owned(Scene::of_frame(&full).scaled(size, self.helpers)?);
        }
    }

    /// The first rung that fits, or else the fewest bytes that any gave.
    fn at_one_size(&self, frame: &Frame) -> Result<Result<Encoded, usize>, Fault> {
        let (size, least_side, room) = (frame.size, self.budget.least_side(), self.budget.room());
        let padded = (size.short() < least_side).then(|| frame.padded(least_side));
        let frame = padded.as_ref().unwrap_or(frame);
        let mut smallest = usize::MAX;
        for (step, rung) in self.rungs(frame.channels).into_iter().enumerate() {
            let palette;
            let codec = match rung {
                Rung::Png => Codec::Png,
                Rung::DensePng => Codec::DensePng,
                Rung::Jpeg(quality) => Codec::Jpeg(quality),
                Rung::Palette(colours) => {
                    palette = Palette::new(frame, colours);
                    Codec::IndexedPng(&palette)
                }
            };
            // PNG is slowest on just the images that it cannot fit, so a sample goes first.
            let is_doubtful = codec.media_type() == MediaType::Png && frame.pixels.len() > room;
            let estimate = if is_doubtful { codec.estimate(frame, self.helpers)? } else { 0 };
            if estimate > room + room / 4 && frame.size.area() > 1 << 18 {
                smallest = smallest.min(estimate);
                continue;
            }
            let bytes = codec.encode(frame, self.helpers)?;
            if bytes.len() <= room {
                let media_type = codec.media_type();
                return Ok(Ok(Encoded { bytes, media_type, size, squeezed: step > 0 }));
            }
            smallest = smallest.min(bytes.len());
        }
        Ok(Err(smallest))
    }

    fn rungs(&self, channels: Channels) -> Vec<Rung> {
        let allows_jpeg = self.budget.formats.contains(&MediaType::Jpeg);
        let mut rungs = Vec::new();
        if self.lossless {
            rungs.extend([Rung::Png, Rung::DensePng, Rung::Palette(256)]);
            // A coarse palette is worse than JPEG, unless JPEG would cost the transparency.
            if channels == Channels::Rgba || !allows_jpeg {
                rungs.push(Rung::Palette(64));
            }
        }
        if allows_jpeg || !self.lossless {
            rungs.push(Rung::Jpeg(JPEG_QUALITY));
            rungs.extend(LOWER_JPEG_QUALITIES.map(Rung::Jpeg));
        }
        rungs
    }
}
