//! Scaling one band, so that the bands together equal the image scaled whole.

use std::mem;
use std::ops::Range;

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::{U8, U8x3, U8x4};
use fast_image_resize::{FilterType, PixelTrait, ResizeAlg, ResizeOptions, Resizer};

use crate::images::encode::is_photographic;
use crate::images::fault::Fault;
use crate::images::raster::{Band, Channels};

/// Past this scale a plain average looks the same, and needs a quarter of the rows.
const AVERAGING_SCALE: f64 = 32.0;
/// In output pixels. Narrower strips skip more, and pay the resizer's set-up more often.
const STRIP_WIDTH: u32 = 64;

/// How one axis of the decoded image maps to the output.
#[derive(Clone, Copy)]
pub struct Axis {
    /// In decoded pixels, which a reduced JPEG makes fractional.
    pub start: f64,
    pub length: f64,
    pub outputs: u32,
}

impl Axis {
    fn unscaled(side: u32) -> Self {
        Self { start: 0.0, length: side.into(), outputs: side }
    }

    pub fn scale(self) -> f64 {
        self.length / f64::from(self.outputs)
    }

    pub fn covers(self) -> Range<u32> {
        self.start as u32..(self.start + self.length).ceil() as u32
    }

    /// The decoded pixels that the filter reads to make `outputs`.
    pub fn reads(self, outputs: Range<u32>) -> Range<u32> {
        let (part, all, scale) = (self.part(outputs, 0), self.covers(), self.scale());
        // Catmull-Rom reaches two output pixels from a centre, which is half a pixel in.
        let reach = if scale > AVERAGING_SCALE { 1.0 } else { 1.5 * scale + 1.0 };
        let end = (part.start + part.length + reach).ceil() as u32;
        ((part.start - reach) as u32).max(all.start)..end.min(all.end)
    }

    /// The stretch that makes `outputs`, measured from decoded pixel `origin`.
    pub fn part(self, outputs: Range<u32>, origin: u32) -> Self {
        let start = self.start + f64::from(outputs.start) * self.scale() - f64::from(origin);
        let outputs = outputs.end - outputs.start;
        Self { start, length: f64::from(outputs) * self.scale(), outputs }
    }
}

#[derive(Default)]
pub struct Scaler {
    resizer: Resizer,
    /// The window, scaled in height only.
    squashed: Vec<u8>,
    /// The rows of a strip that need the filter, before and after it.
    gathered: Vec<u8>,
    filtered: Vec<u8>,
    rows: Vec<StripRow>,
}

/// How to make one row of a strip.
#[derive(Clone, Copy, PartialEq)]
enum StripRow {
    AsAbove,
    Flat,
    Filtered,
}

impl Scaler {
    /// With `has_alpha`, colours are weighted by it, so that clear pixels lend none.
    pub fn scale(
        &mut self,
        window: Band,
        [x, y]: [Axis; 2],
        has_alpha: bool,
        to: &mut Vec<u8>,
    ) -> Result<(), Fault> {
        let averages = x.scale().max(y.scale()) > AVERAGING_SCALE;
        let filter = if averages { FilterType::Box } else { FilterType::CatmullRom };
        let options =
            ResizeOptions::new().resize_alg(ResizeAlg::Convolution(filter)).use_alpha(has_alpha);
        if has_alpha || averages || x.scale() <= 1.0 || is_photographic(window) {
            return resize(&mut self.resizer, window, [x, y], options, to);
        }
        resize(
            &mut self.resizer,
            window,
            [Axis::unscaled(window.width), y],
            options,
            &mut self.squashed,
        )?;
        to.resize(x.outputs as usize * y.outputs as usize * window.channels.count(), 0);
        for left in (0..x.outputs).step_by(STRIP_WIDTH as usize) {
            self.scale_strip(window, x, left..(left + STRIP_WIDTH).min(x.outputs), options, to)?;
        }
        Ok(())
    }

    /// Scaling in width is the slow half. In a narrow strip of a screenshot, most rows are of one
    /// colour or repeat the row above, and the filter would change nothing in those.
    fn scale_strip(
        &mut self,
        window: Band,
        x: Axis,
        outputs: Range<u32>,
        options: ResizeOptions,
        to: &mut [u8],
    ) -> Result<(), Fault> {
        let step = window.channels.count();
        let bytes = |pixels: &Range<u32>| pixels.start as usize * step..pixels.end as usize * step;
        let reads = x.reads(outputs.clone());
        let reads = reads.start..reads.end.min(window.width);
        let sources = || self.squashed.chunks_exact(window.stride()).map(|row| &row[bytes(&reads)]);

        self.rows.clear();
        self.gathered.clear();
        let mut above: &[u8] = &[];
        for source in sources() {
            self.rows.push(if source == mem::replace(&mut above, source) {
                StripRow::AsAbove
            } else if source[step..] == source[..source.len() - step] {
                StripRow::Flat
            } else {
                self.gathered.extend_from_slice(source);
                StripRow::Filtered
            });
        }
        let gathered = Band { width: reads.len() as u32, pixels: &self.gathered, ..window };
        let axes = [x.part(outputs.clone(), reads.start), Axis::unscaled(gathered.height())];
        resize(&mut self.resizer, gathered, axes, options, &mut self.filtered)?;

        let (stride, strip) = (x.outputs as usize * step, bytes(&outputs));
        let mut filtered = self.filtered.chunks_exact(strip.len());
        for ((row, source), start) in
            self.rows.iter().zip(sources()).zip((strip.start..).step_by(stride))
        {
            let end = start + strip.len();
            match row {
                StripRow::AsAbove => to.copy_within(start - stride..end - stride, start),
                // The source is the wider of the two.
                StripRow::Flat => to[start..end].copy_from_slice(&source[..strip.len()]),
                StripRow::Filtered => {
                    to[start..end].copy_from_slice(filtered.next().ok_or(Fault::Truncated)?)
                }
            }
        }
        Ok(())
    }
}

fn resize(
    resizer: &mut Resizer,
    from: Band,
    [x, y]: [Axis; 2],
    options: ResizeOptions,
    to: &mut Vec<u8>,
) -> Result<(), Fault> {
    let length = x.outputs as usize * y.outputs as usize * from.channels.count();
    to.resize(length, 0);
    if length == 0 {
        return Ok(());
    }
    // Rounding can carry the far edge a hair past the window.
    let within = |axis: Axis, side| axis.length.min(f64::from(side) - axis.start);
    let options = options.crop(x.start, y.start, within(x, from.width), within(y, from.height()));
    // Naming the pixel types keeps the other ten out of the binary and the build.
    let resize = match from.channels {
        Channels::Grey => resize_as::<U8>,
        Channels::Rgb => resize_as::<U8x3>,
        Channels::Rgba | Channels::Cmyk => resize_as::<U8x4>,
    };
    resize(resizer, from, [x.outputs, y.outputs], &options, to).map_err(Fault::damaged)
}

fn resize_as<P: PixelTrait>(
    resizer: &mut Resizer,
    from: Band,
    [width, height]: [u32; 2],
    options: &ResizeOptions,
    to: &mut [u8],
) -> anyhow::Result<()> {
    let from = TypedImageRef::<P>::from_buffer(from.width, from.height(), from.pixels)?;
    let mut to = TypedImage::<P>::from_buffer(width, height, to)?;
    Ok(resizer.resize_typed(&from, &mut to, options)?)
}
