//! Playing a GIF, APNG or WebP: each frame is a patch on what the frames before it left.

use std::ops::Range;

use super::hdr::{self, Depth};
use super::{Channels, Fault, Frame, Rows, Source, Structure, gif, png, webp};
use crate::images::container::Signal;
use crate::images::raster::{ClearPixels, multiply};
use crate::records::{MediaType, Region};

type Rgba = [u8; 4];

#[derive(Clone, Copy)]
pub struct Patch {
    /// A GIF's may run past the canvas.
    pub region: Region,
    /// Whether the canvas shows through its transparent pixels.
    pub blends: bool,
    pub disposal: Disposal,
}

/// What becomes of a patch's region before the next frame.
#[derive(Clone, Copy, PartialEq)]
pub enum Disposal {
    Keep,
    Clear,
    Restore,
}

pub trait Patches {
    /// Decodes the next frame into `pixels`, which it resizes to the patch's region.
    fn next(&mut self, pixels: &mut Vec<Rgba>) -> Result<Option<Patch>, Fault>;

    fn profile(&self) -> Option<Vec<u8>>;
}

pub struct Player<'a> {
    patches: Box<dyn Patches + 'a>,
    hdr: Option<Signal>,
    canvas: Frame,
    pixels: Vec<Rgba>,
    /// The region that the last patch does not keep, and the pixels to put there.
    undo: Option<(Region, Vec<Rgba>)>,
    has_hidden_pixels: bool,
}

impl<'a> Player<'a> {
    pub fn open(bytes: &'a [u8], found: &Structure) -> Result<Self, Fault> {
        let frames = found.coding.animation.unwrap_or_default().frames;
        let patches: Box<dyn Patches> = match found.media_type {
            MediaType::Gif => Box::new(gif::Gif::new(bytes)?),
            MediaType::Webp => Box::new(webp::Animated::new(bytes)),
            MediaType::Png | MediaType::Jpeg => Box::new(png::Animated::new(bytes, frames)?),
        };
        let canvas = Frame::filled(found.size().turned(found.orientation), Channels::Rgba, 0);
        let hdr = found.coding.hdr;
        Ok(Self { patches, hdr, canvas, pixels: Vec::new(), undo: None, has_hidden_pixels: false })
    }

    /// Draws the next frame, and returns the regions in which the canvas may have changed.
    pub fn advance(&mut self) -> Result<Option<Vec<Region>>, Fault> {
        let Some(patch) = self.patches.next(&mut self.pixels)? else { return Ok(None) };
        self.has_hidden_pixels |= ClearPixels::default().differ(&self.pixels);
        let (width, whole) = (self.canvas.size.width, self.canvas.size.whole());
        let canvas = self.canvas.pixels.as_chunks_mut().0;
        let mut changed = Vec::new();
        if let Some((region, saved)) = self.undo.take() {
            for (span, row) in spans(region, width).zip(saved.chunks(region.width as usize)) {
                canvas[span].copy_from_slice(row);
            }
            changed.push(region);
        }
        let Some(region) = patch.region.overlap(whole) else { return Ok(Some(changed)) };
        let saved = match patch.disposal {
            Disposal::Keep => None,
            Disposal::Clear => Some(vec![[0; 4]; region.width as usize * region.height as usize]),
            Disposal::Restore => {
                Some(spans(region, width).flat_map(|it| &canvas[it]).copied().collect())
            }
        };
        self.undo = saved.map(|saved| (region, saved));
        for (span, row) in spans(region, width).zip(self.pixels.chunks(patch.region.width as usize))
        {
            for (under, &over) in canvas[span].iter_mut().zip(row) {
                *under = if patch.blends { blend(over, *under) } else { over };
            }
        }
        changed.push(region);
        Ok(Some(changed))
    }

    /// As stored, before any EXIF rotation.
    pub fn canvas(&self) -> &Frame {
        &self.canvas
    }

    /// Whether any frame so far held a picture under its clear pixels.
    pub fn has_hidden_pixels(&self) -> bool {
        self.has_hidden_pixels
    }

    /// The current frame, as `Source::shown` gives the first.
    pub fn shown(&self) -> Result<Source<'_>, Fault> {
        let open =
            || Ok(Source { profile: self.patches.profile(), ..Source::of_frame(&self.canvas) });
        self.hdr.map_or_else(open, |signal| hdr::to_srgb(open, Depth::Eight, signal))
    }

    pub(super) fn into_first_frame(mut self) -> Result<Source<'a>, Fault> {
        self.advance()?.ok_or(Fault::Truncated)?;
        let (size, profile) = (self.canvas.size, self.patches.profile());
        let rows = Box::new(FirstFrame { player: self, y: 0 });
        Ok(Source { size, channels: Channels::Rgba, reduction: 1, profile, rows })
    }
}

struct FirstFrame<'a> {
    player: Player<'a>,
    y: usize,
}

impl Rows for FirstFrame<'_> {
    fn next(&mut self) -> Result<&[u8], Fault> {
        self.y += 1;
        self.player.canvas.band().rows().nth(self.y - 1).ok_or(Fault::Truncated)
    }
}

/// Where each row of `region` lies among the pixels of a canvas.
fn spans(region: Region, canvas_width: u32) -> impl Iterator<Item = Range<usize>> {
    (region.y..region.y + region.height).map(move |y| {
        let start = y as usize * canvas_width as usize + region.x as usize;
        start..start + region.width as usize
    })
}

fn blend(over: Rgba, under: Rgba) -> Rgba {
    match over[3] {
        0 => under,
        u8::MAX => over,
        alpha => {
            let [top, bottom] = [alpha, multiply(under[3], !alpha)].map(u32::from);
            let mix = |c: usize| {
                let sum = u32::from(over[c]) * top + u32::from(under[c]) * bottom;
                ((sum + (top + bottom) / 2) / (top + bottom)) as u8
            };
            [mix(0), mix(1), mix(2), (top + bottom) as u8]
        }
    }
}
