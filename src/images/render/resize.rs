//! Scaling one band, so that the bands together equal the image scaled whole.

use std::ops::Range;

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::{U8, U8x3, U8x4};
use fast_image_resize::{FilterType, PixelTrait, ResizeAlg, ResizeOptions, Resizer};

use super::strips::Strips;
use crate::images::fault::Fault;
use crate::images::raster::{Band, Channels};

/// Past this scale a plain average looks the same, and needs a quarter of the rows.
const AVERAGING_SCALE: f64 = 32.0;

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
    strips: Strips,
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
        if has_alpha || averages || x.scale() <= 1.0 || window.is_photographic() {
            return resize(&mut self.resizer, window, [x, y], options, to);
        }
        resize(
            &mut self.resizer,
            window,
            [Axis::unscaled(window.width), y],
            options,
            &mut self.squashed,
        )?;
        let squashed = Band { pixels: &self.squashed, ..window };
        self.strips.scale(squashed, x, to, |rows, x, to| {
            resize(&mut self.resizer, rows, [x, Axis::unscaled(rows.height())], options, to)
        })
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
