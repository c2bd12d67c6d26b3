//! Decoders, which all yield one row at a time.

mod average;
mod gif;
mod jpeg;
mod png;
mod webp;

use std::borrow::Cow;

use super::budget::MAX_PIXELS;
use super::fault::{self, Fault};
use super::raster::{Channels, Frame, Size};
use super::{Structure, inspect};
use crate::records::{Failure, MediaType};

/// An image being decoded: of an animation, its first frame.
pub struct Source<'a> {
    /// Of the rows, so as stored and after `reduction`.
    pub size: Size,
    pub channels: Channels,
    /// How many stored pixels make one decoded pixel, along each side.
    pub reduction: u32,
    pub profile: Option<Vec<u8>>,
    pub rows: Box<dyn Rows + 'a>,
}

pub trait Rows {
    /// To be called once for each row of the image.
    fn next(&mut self) -> Result<&[u8], Fault>;

    /// Checks what follows the last row, and up to `later_frames` more frames.
    fn finish(&mut self, _later_frames: usize) -> Result<(), Fault> {
        Ok(())
    }
}

impl<'a> Source<'a> {
    /// A decoder that can save work by reducing the image does so, by at most `most_reduction`.
    pub fn open(bytes: &'a [u8], format: MediaType, most_reduction: u32) -> Result<Self, Fault> {
        match format {
            MediaType::Png => png::open(bytes),
            MediaType::Jpeg => jpeg::open(bytes, most_reduction),
            MediaType::Gif => gif::open(bytes),
            MediaType::Webp => webp::open(bytes, most_reduction),
        }
    }

    pub fn of_frame(frame: &'a Frame) -> Self {
        let rows = Box::new(Stored::new(&frame.pixels, frame.band().stride()));
        Self { size: frame.size, channels: frame.channels, reduction: 1, profile: None, rows }
    }

    pub fn into_frame(mut self) -> Result<Frame, Fault> {
        let mut pixels = Vec::with_capacity(self.size.area() * self.channels.count());
        for _ in 0..self.size.height {
            pixels.extend_from_slice(self.rows.next()?);
        }
        Ok(Frame { size: self.size, channels: self.channels, pixels })
    }
}

/// The full check: that `bytes` are whole, and that they decode.
pub fn verify(bytes: &[u8]) -> Result<Structure, Failure> {
    let structure = inspect(bytes)?;
    decode_all(bytes, structure.media_type).map(|()| structure)
}

pub fn decode_all(bytes: &[u8], format: MediaType) -> Result<(), Failure> {
    fault::contain(|| {
        let mut source = Source::open(bytes, format, u32::MAX)?;
        for _ in 0..source.size.height {
            source.rows.next()?;
        }
        // An animation gets as much work as the largest still image, and no more.
        source.rows.finish(MAX_PIXELS as usize / source.size.area() - 1)
    })
    .map_err(|fault| fault.in_format(format))
}

/// Rows that are already in memory.
struct Stored<'a> {
    pixels: Cow<'a, [u8]>,
    stride: usize,
    at: usize,
}

impl<'a> Stored<'a> {
    fn new(pixels: impl Into<Cow<'a, [u8]>>, stride: usize) -> Self {
        Self { pixels: pixels.into(), stride, at: 0 }
    }
}

impl Rows for Stored<'_> {
    fn next(&mut self) -> Result<&[u8], Fault> {
        self.at += self.stride;
        self.pixels.get(self.at - self.stride..self.at).ok_or(Fault::Truncated)
    }
}
