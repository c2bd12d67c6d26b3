//! Choosing a codec, and getting under the byte budget: lossless, then a palette, then JPEG, and
//! only then fewer pixels.

use std::borrow::Cow;

use super::Fit;
use crate::images::encode::{BAND_STEP, Codec, RunImage};
use crate::images::fault::Fault;
use crate::images::raster::{Channels, Frame, Size};
use crate::images::render::{Form, Rendered, Scene, View};
use crate::images::{Budget, Structure};
use crate::records::{MediaType, Region};

const JPEG_QUALITY: u8 = 80;
/// Lower than these, fewer and cleaner pixels read better.
const LOWER_JPEG_QUALITIES: [u8; 2] = [60, 45];
/// Up to this many pixels, encoding is too quick to be worth an estimate.
const MAX_UNSAMPLED_AREA: usize = 1 << 18;
/// Reducing colours holds the whole result in memory, at up to five bytes a pixel.
const MAX_REDUCED_AREA: usize = 4096 * 4096;

pub struct Ladder<'a> {
    budget: &'a Budget,
    source: Structure,
    starts_with_png: bool,
    lossless: bool,
    helpers: usize,
}

pub struct Encoded {
    pub bytes: Vec<u8>,
    pub media_type: MediaType,
    /// Before any padding.
    pub size: Size,
    /// Whether the first choice of codec gave too many bytes.
    pub squeezed: bool,
}

#[derive(Clone, Copy)]
enum Rung {
    Codec(Codec),
    /// PNG with this many colours.
    Palette(usize),
}

impl Rung {
    fn media_type(self) -> MediaType {
        if let Self::Codec(codec) = self { codec.media_type() } else { MediaType::Png }
    }

    fn encode(self, frame: &Frame, helpers: usize) -> Result<Vec<u8>, Fault> {
        match self {
            Self::Codec(codec) => codec.encode(frame, helpers),
            Self::Palette(most) => RunImage::of(frame, helpers).encode_with_palette(most, helpers),
        }
    }

    /// Roughly the length that `encode` would give, from a sample of a large frame's bands.
    fn estimate(self, frame: &Frame, helpers: usize) -> Result<usize, Fault> {
        const ONE_IN: usize = 12;
        let bands = frame.bands(BAND_STEP).skip(ONE_IN / 2).step_by(ONE_IN);
        let pixels = bands.map(|band| band.pixels).collect::<Vec<_>>().concat();
        let rows = pixels.len() / frame.band().stride();
        if rows == 0 {
            return Ok(0);
        }
        let sample = Frame { size: Size { height: rows as u32, ..frame.size }, pixels, ..*frame };
        Ok(self.encode(&sample, helpers)?.len() * frame.size.height as usize / rows)
    }
}

impl<'a> Ladder<'a> {
    pub fn new(fit: &'a Fit, source: Structure, helpers: usize) -> Self {
        let accepts = |format| fit.budget.formats.contains(&format);
        let prefers_jpeg = source.media_type == MediaType::Jpeg || !accepts(MediaType::Png);
        let starts_with_png = !(prefers_jpeg && accepts(MediaType::Jpeg));
        Self { budget: &fit.budget, source, starts_with_png, lossless: fit.lossless, helpers }
    }

    /// `region` at `size`, in the form that the first rung takes.
    pub fn view(&self, region: Region, size: Size) -> View {
        let form = if self.reduces_colours(size, Size::of(region)) {
            Form::Runs
        } else if !self.starts_with_png && self.source.coding.may_be_transparent {
            // The ground is chosen from the whole picture.
            Form::Frame
        } else if size.short() >= self.budget.least_side() && self.is_likely_to_fit(size) {
            Form::File(self.first_codec())
        } else {
            Form::Frame
        };
        View { region, size, form }
    }

    /// The best file within budget for a view rendered at `size` from a region of `shape`.
    pub fn descend(&self, rendered: Rendered, size: Size, shape: Size) -> Result<Encoded, Fault> {
        let rendered = match rendered {
            Rendered::Frame(frame) if self.reduces_colours(size, shape) => {
                Rendered::Runs(RunImage::of(&frame, self.helpers))
            }
            rendered => rendered,
        };
        let media_type = self.first_codec().media_type();
        let at_once = |bytes| Ok(Encoded { bytes, media_type, size, squeezed: false });
        let full = match rendered {
            Rendered::File(bytes) if self.budget.holds_bytes(bytes.len()) => return at_once(bytes),
            Rendered::Runs(runs) => {
                match runs.encode_unnoticeably(self.budget.room(), self.helpers)? {
                    Some(bytes) => return at_once(bytes),
                    None => runs.into_frame(),
                }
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
            // PNG is slowest on just the images that it cannot fit, so a sample goes first.
            let media_type = rung.media_type();
            let is_doubtful = media_type == MediaType::Png
                && frame.pixels.len() > room
                && frame.size.area() > MAX_UNSAMPLED_AREA;
            let estimate = if is_doubtful { rung.estimate(frame, self.helpers)? } else { 0 };
            if estimate > room + room / 4 {
                smallest = smallest.min(estimate);
                continue;
            }
            let bytes = rung.encode(frame, self.helpers)?;
            if bytes.len() <= room {
                return Ok(Ok(Encoded { bytes, media_type, size, squeezed: step > 0 }));
            }
            smallest = smallest.min(bytes.len());
        }
        Ok(Err(smallest))
    }

    fn rungs(&self, channels: Channels) -> Vec<Rung> {
        let allows_jpeg = self.budget.formats.contains(&MediaType::Jpeg);
        let mut rungs = vec![Rung::Codec(self.first_codec())];
        if self.starts_with_png {
            rungs.extend([Rung::Codec(Codec::DensePng), Rung::Palette(256)]);
            // A coarse palette is worse than JPEG, unless JPEG would cost the transparency.
            if channels == Channels::Rgba || !allows_jpeg {
                rungs.push(Rung::Palette(64));
            }
            rungs.extend(allows_jpeg.then_some(Rung::Codec(Codec::Jpeg(JPEG_QUALITY))));
        }
        if allows_jpeg {
            rungs.extend(LOWER_JPEG_QUALITIES.map(|quality| Rung::Codec(Codec::Jpeg(quality))));
        }
        rungs
    }

    fn first_codec(&self) -> Codec {
        if self.starts_with_png { Codec::Png } else { Codec::Jpeg(JPEG_QUALITY) }
    }

    /// Pixels that are not scaled, as in a crop or a slice, keep their exact values.
    fn reduces_colours(&self, size: Size, shape: Size) -> bool {
        let is_padded = size.short() < self.budget.least_side();
        let is_suited = size != shape && !is_padded && size.area() <= MAX_REDUCED_AREA;
        self.starts_with_png && !self.lossless && is_suited
    }

    /// Whether the first codec is likely to meet the byte budget, so that no pixels need be kept.
    fn is_likely_to_fit(&self, size: Size) -> bool {
        let source = self.source.bytes as f64 / self.source.size().area() as f64;
        let bytes_per_pixel = match self.source.media_type {
            _ if !self.starts_with_png => 0.8,
            MediaType::Png => source * 1.5,
            _ => source * 20.0,
        };
        size.area() as f64 * bytes_per_pixel.min(4.0) < self.budget.room() as f64
    }
}
