//! Decoders, which all yield one row at a time.

mod animation;
mod average;
mod gif;
mod hdr;
mod jpeg;
mod png;
mod webp;

use std::borrow::Cow;

pub use self::animation::Player;
use self::hdr::Depth;
use super::fault::{self, Fault};
use super::raster::{Channels, Frame, Size, is_opaque};
use super::{Structure, inspect, memory};
use crate::records::{Failure, MediaType};

/// An image being decoded.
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

    /// Checks what follows the last row.
    fn finish(&mut self) -> Result<(), Fault> {
        Ok(())
    }
}

impl<'a> Source<'a> {
    /// The image as a viewer shows it, but for its orientation and colour profile: of an
    /// animation the first frame, and of HDR its likeness in sRGB.
    pub fn shown(bytes: &'a [u8], found: &Structure, most_reduction: u32) -> Result<Self, Fault> {
        let coding = found.coding;
        let open = || match coding.animation {
            Some(_) => Player::open(bytes, found)?.into_first_frame(),
            None => Self::open(bytes, found.media_type, most_reduction),
        };
        match coding.hdr {
            None => open(),
            Some(signal) if coding.has_16_bits && coding.animation.is_none() => {
                hdr::to_srgb(|| png::open_as(bytes, Depth::Sixteen), Depth::Sixteen, signal)
            }
            Some(signal) => hdr::to_srgb(open, Depth::Eight, signal),
        }
    }

    /// A still image's own samples.
    ///
    /// A decoder that can save work by reducing the image does so, by at most `most_reduction`.
    pub fn open(bytes: &'a [u8], format: MediaType, most_reduction: u32) -> Result<Self, Fault> {
        match format {
            MediaType::Png => png::open_as(bytes, Depth::Eight),
            MediaType::Jpeg => jpeg::open(bytes, most_reduction),
            MediaType::Gif => gif::open(bytes),
            MediaType::Webp => webp::open(bytes, most_reduction),
        }
    }

    pub fn of_frame(frame: &'a Frame) -> Self {
        let rows = Box::new(Stored::new(&frame.pixels, frame.band().stride()));
        Self { size: frame.size, channels: frame.channels, reduction: 1, profile: None, rows }
    }

    /// The same rows, which `watch` also sees as they pass.
    pub fn watched(self, watch: impl FnMut(&[u8]) + 'a) -> Self {
        Self { rows: Box::new(Watched { rows: self.rows, watch }), ..self }
    }

    /// Decodes to the end.
    pub fn drain(mut self) -> Result<(), Fault> {
        for _ in 0..self.size.height {
            self.rows.next()?;
        }
        self.rows.finish()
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
    let found = inspect(bytes)?;
    let _room = memory::wait_for_room(&found);
    fault::contain(|| check(bytes, &found)).map_err(|fault| fault.in_format(found.media_type))?;
    Ok(found)
}

/// What checking an image showed of its alpha channel.
#[derive(Clone, Copy, PartialEq)]
pub enum Alpha {
    Opaque,
    Transparent,
    /// An animation with a frame that holds a picture under its clear pixels.
    Hiding,
}

/// Decodes every pixel of every frame.
pub fn check(bytes: &[u8], found: &Structure) -> Result<Alpha, Fault> {
    let mut is_transparent = false;
    if found.coding.animation.is_some() {
        let mut player = Player::open(bytes, found)?;
        player.advance()?.ok_or(Fault::Truncated)?;
        is_transparent = !is_opaque(&player.canvas().pixels);
        while player.advance()?.is_some() {}
        if player.has_hidden_pixels() {
            return Ok(Alpha::Hiding);
        }
    } else {
        let source = Source::open(bytes, found.media_type, u32::MAX)?;
        let (has_alpha, is_reduced) = (source.channels == Channels::Rgba, source.reduction > 1);
        let watch = |row: &[u8]| is_transparent |= has_alpha && (is_reduced || !is_opaque(row));
        source.watched(watch).drain()?;
    }
    Ok(if is_transparent { Alpha::Transparent } else { Alpha::Opaque })
}

struct Watched<'a, F> {
    rows: Box<dyn Rows + 'a>,
    watch: F,
}

impl<F: FnMut(&[u8])> Rows for Watched<'_, F> {
    fn next(&mut self) -> Result<&[u8], Fault> {
        self.rows.next().inspect(|row| (self.watch)(row))
    }

    fn finish(&mut self) -> Result<(), Fault> {
        self.rows.finish()
    }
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
