//! One pass over a decoder's rows that makes any number of views of the image.
//!
//! The decoding thread copies rows into a window for each view. A full window is a job that any
//! thread can scale, convert to sRGB and compress, so the decoded image never exists whole.
//! Where a band starts depends only on the image, and so the result does not depend on threads.

mod colour;
mod resize;
mod strips;
mod window;

use std::collections::BTreeMap;
use std::mem;
use std::sync::{Mutex, PoisonError};

use image::metadata::Orientation;

use self::colour::Conversion;
use self::resize::Scaler;
use self::window::{Job, Window};
use super::decode::Source;
use super::encode::{BAND_STEP, Codec, Piece, RunImage, Runs};
use super::fault::Fault;
use super::raster::{self, Band, Channels, Frame, Size};
use super::{Structure, band_pool, inspect};
use crate::records::{MediaType, Region};
use crate::sync::lock;

/// Decoding smaller than this would cost colour detail and save no time to speak of.
const MIN_REDUCED_SIDE: u32 = 128;
/// From this scale on, most of the scaling is done by averaging rows as they come.
const EXTREME_SCALE: u32 = 64;
/// So it is for an image so wide that one band would be made from more pixels than these.
const MAX_WINDOW_PIXELS: u64 = 6_000_000;

/// A part of the image at some size, both as displayed.
#[derive(Clone, Copy)]
pub struct View {
    pub region: Region,
    pub size: Size,
    pub form: Form,
}

/// What becomes of a view's bands as they come. If they must be turned, they always make a frame.
#[derive(Clone, Copy)]
pub enum Form {
    File(Codec),
    Runs,
    Frame,
}

pub enum Rendered {
    File(Vec<u8>),
    Runs(RunImage),
    Frame(Frame),
}

impl Rendered {
    /// Whether any pixel is not opaque. Only then does a result keep an alpha channel.
    pub fn is_transparent(&self) -> bool {
        match self {
            Self::File(file) => inspect(file).is_ok_and(|found| found.coding.may_be_transparent),
            Self::Runs(runs) => runs.0.iter().any(|band| band.channels == Channels::Rgba),
            Self::Frame(frame) => frame.channels == Channels::Rgba,
        }
    }

    pub fn into_frame(self) -> Result<Frame, Fault> {
        match self {
            Self::Frame(frame) => Ok(frame),
            Self::Runs(runs) => Ok(runs.into_frame()),
            Self::File(file) => {
                let format = super::media_type(&file).ok_or(Fault::Truncated)?;
                Source::open(&file, format, 1)?.into_frame()
            }
        }
    }
}

/// An image to render from.
pub struct Scene<'a> {
    pub source: Source<'a>,
    /// As displayed, at full size.
    pub size: Size,
    pub orientation: Orientation,
}

impl<'a> Scene<'a> {
    /// Decodes at the lowest resolution that still serves every view.
    pub fn open(bytes: &'a [u8], found: &Structure, views: &[View]) -> Result<Self, Fault> {
        Ok(Self::new(Source::shown(bytes, found, most_reduction(views))?, found, views))
    }

    pub fn new(mut source: Source<'a>, found: &Structure, views: &[View]) -> Self {
        let left = most_reduction(views) / source.reduction;
        let window_pixels = u64::from(source.size.width) * u64::from(left * BAND_STEP);
        if left >= EXTREME_SCALE || left >= 8 && window_pixels > MAX_WINDOW_PIXELS {
            source = source.averaged(left / 4);
        }
        Self { source, size: found.size(), orientation: found.orientation }
    }

    pub fn of_frame(frame: &'a Frame) -> Self {
        let orientation = Orientation::NoTransforms;
        Self { source: Source::of_frame(frame), size: frame.size, orientation }
    }

    /// The whole image as a frame.
    pub fn scaled(self, size: Size, helpers: usize) -> Result<Frame, Fault> {
        let view = View { region: self.size.whole(), size, form: Form::Frame };
        self.render(&[view], helpers)?.pop().ok_or(Fault::Truncated)?.into_frame()
    }

    /// Decodes to the last row even if no view reaches it, since decoding is also the check.
    pub fn render(mut self, views: &[View], helpers: usize) -> Result<Vec<Rendered>, Fault> {
        let painter = Painter::new(&self, views);
        let windows = views.iter().enumerate().map(|(index, view)| Window::new(&self, index, view));
        let mut windows: Vec<_> = windows.collect();
        let (decoded, painted) = band_pool::share(
            helpers,
            |scratch, job: Job| painter.paint(scratch, job),
            |hand_over| {
                let spare = || lock(&painter.spare_windows).pop().unwrap_or_default();
                for y in 0..self.source.size.height {
                    let row = self.source.rows.next()?;
                    windows.iter_mut().for_each(|window| window.push(y, row, &spare, hand_over));
                }
                self.source.rows.finish()
            },
        );
        decoded?;
        painted.into_iter().collect::<Result<(), _>>()?;
        painter.sinks.into_iter().map(|sink| sink.finish(helpers)).collect()
    }
}

fn most_reduction(views: &[View]) -> u32 {
    let reduction =
        |view: &View| Size::of(view.region).long() / view.size.long().max(MIN_REDUCED_SIDE);
    views.iter().map(reduction).min().unwrap_or(1)
}

/// What the threads share.
struct Painter {
    channels: Channels,
    orientation: Orientation,
    conversion: Option<Conversion>,
    sinks: Vec<Sink>,
    /// Fresh memory costs a page fault for every 4 KB.
    spare_windows: Mutex<Vec<Vec<u8>>>,
}

enum Sink {
    File(Codec, Bands<Piece>),
    Runs(Bands<Runs>),
    Frame(Mutex<Frame>),
}

/// By their first rows, since threads finish them in any order.
type Bands<T> = Mutex<BTreeMap<u32, T>>;

fn in_order<T>(bands: Bands<T>) -> Vec<T> {
    bands.into_inner().unwrap_or_else(PoisonError::into_inner).into_values().collect()
}

#[derive(Default)]
struct Scratch {
    scaler: Scaler,
    pixels: Vec<u8>,
    other: Vec<u8>,
}

impl Painter {
    fn new(scene: &Scene, views: &[View]) -> Self {
        let Scene { source: Source { channels, profile, .. }, orientation, .. } = scene;
        let painted = if *channels == Channels::Cmyk { Channels::Rgb } else { *channels };
        let is_upright = *orientation == Orientation::NoTransforms;
        let sink = |view: &View| match view.form {
            Form::File(codec) if is_upright => Sink::File(codec, Bands::default()),
            Form::Runs if is_upright => Sink::Runs(Bands::default()),
            _ => Sink::Frame(Mutex::new(Frame::filled(view.size, painted, 0))),
        };
        Self {
            channels: painted,
            orientation: *orientation,
            conversion: Conversion::new(*channels, profile.as_deref()),
            sinks: views.iter().map(sink).collect(),
            spare_windows: Mutex::default(),
        }
    }

    fn paint(&self, scratch: &mut Scratch, job: Job) -> Result<(), Fault> {
        let Scratch { scaler, pixels, other } = scratch;
        scaler.scale(job.band(), job.axes, job.has_alpha, pixels)?;
        lock(&self.spare_windows).push(job.pixels);
        if let Some(conversion) = &self.conversion {
            conversion.apply(pixels, other)?;
            mem::swap(pixels, other);
        }
        let band = Band { width: job.axes[0].outputs, channels: self.channels, pixels };
        match &self.sinks[job.view] {
            Sink::Frame(frame) => lock(frame).paste(band, job.top, self.orientation),
            Sink::Runs(bands) => {
                let runs = Runs::of(band);
                lock(bands).insert(job.top, runs);
            }
            Sink::File(codec, pieces) => {
                let piece = if band.channels == Channels::Rgba && !job.has_alpha {
                    raster::flatten(band.pixels, other);
                    codec.compress(Band { channels: Channels::Rgb, pixels: other, ..band })?
                } else {
                    codec.compress(band)?
                };
                lock(pieces).insert(job.top, piece);
            }
        }
        Ok(())
    }
}

impl Sink {
    fn finish(self, helpers: usize) -> Result<Rendered, Fault> {
        match self {
            Self::Frame(frame) => {
                let mut frame = frame.into_inner().unwrap_or_else(PoisonError::into_inner);
                if frame.channels == Channels::Rgba && raster::is_opaque(&frame.pixels) {
                    raster::flatten(&mem::take(&mut frame.pixels), &mut frame.pixels);
                    frame.channels = Channels::Rgb;
                }
                Ok(Rendered::Frame(frame))
            }
            Self::Runs(bands) => Ok(Rendered::Runs(RunImage(in_order(bands)))),
            Self::File(codec, pieces) => {
                let mut pieces = in_order(pieces);
                // Most alpha channels are opaque throughout, so bands go without one until the
                // first clear pixel. If that comes late, the bands before it are done again.
                let late = pieces.iter().position(|piece| piece.channels == Channels::Rgba);
                if let (MediaType::Png, Some(late @ 1..)) = (codec.media_type(), late) {
                    let mut top = Rendered::File(codec.assemble(&pieces[..late])).into_frame()?;
                    let rgb = top.pixels.as_chunks().0.iter();
                    top.pixels = rgb.flat_map(|&[r, g, b]| [r, g, b, u8::MAX]).collect();
                    top.channels = Channels::Rgba;
                    pieces.splice(..late, codec.compress_all(&top, helpers)?);
                }
                Ok(Rendered::File(codec.assemble(&pieces)))
            }
        }
    }
}
