//! Scaling one band, so that the bands together equal the image scaled whole.

use std::ops::Range;

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::{U8, U8x3, U8x4};
use fast_image_resize::{FilterType, PixelTrait, ResizeAlg, ResizeOptions, Resizer};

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
pub struct Scaler(Resizer);

impl Scaler {
    /// With `has_alpha`, colours are weighted by it, so that clear pixels lend none.
    pub fn scale(
        &mut self,
        window: Band,
        [x, y]: [Axis; 2],
        has_alpha: bool,
        to: &mut Vec<u8>,
    ) -> Result<(), Fault> {
        to.resize(x.outputs as usize * y.outputs as usize * window.channels.count(), 0);
        let averages = x.scale().max(y.scale()) > AVERAGING_SCALE;
        let filter = if averages { FilterType::Box } else { FilterType::CatmullRom };
        // Rounding can carry the far edge a hair past the window.
        let within = |axis: Axis, side| axis.length.min(f64::from(side) - axis.start);
        let options = ResizeOptions::new()
            .resize_alg(ResizeAlg::Convolution(filter))
            .crop(x.start, y.start, within(x, window.width), within(y, window.height()))
            .use_alpha(has_alpha);
        // Naming the pixel types keeps the other ten out of the binary and the build.
        let scale = match window.channels {
            Channels::Grey => Self::scale_as::<U8>,
            Channels::Rgb => Self::scale_as::<U8x3>,
            Channels::Rgba | Channels::Cmyk => Self::scale_as::<U8x4>,
        };
        scale(self, window, [x.outputs, y.outputs], &options, to).map_err(Fault::damaged)
    }

    fn scale_as<P: PixelTrait>(
        &mut self,
        window: Band,
        [width, height]: [u32; 2],
        options: &ResizeOptions,
        to: &mut [u8],
    ) -> anyhow::Result<()> {
        let from = TypedImageRef::<P>::from_buffer(window.width, window.height(), window.pixels)?;
        let mut to = TypedImage::<P>::from_buffer(width, height, to)?;
        Ok(self.0.resize_typed(&from, &mut to, options)?)
    }
}
