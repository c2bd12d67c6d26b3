//! Pixels in memory, eight bits a channel.

use image::metadata::Orientation;

use crate::records::Region;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

impl Size {
    pub fn of(region: Region) -> Self {
        Self { width: region.width, height: region.height }
    }

    pub fn whole(self) -> Region {
        Region { x: 0, y: 0, width: self.width, height: self.height }
    }

    pub fn long(self) -> u32 {
        self.width.max(self.height)
    }

    pub fn short(self) -> u32 {
        self.width.min(self.height)
    }

    pub fn area(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// The same shape with no side over `max_side`, and none of 0.
    pub fn within(self, max_side: u32) -> Self {
        let scale = (f64::from(max_side) / f64::from(self.long())).min(1.0);
        let side = |side| ((f64::from(side) * scale).round() as u32).max(1);
        Self { width: side(self.width), height: side(self.height) }
    }

    /// From stored to displayed, or back.
    pub fn turned(self, orientation: Orientation) -> Self {
        let Self { width, height } = self;
        if Turn::of(orientation).swaps { Self { width: height, height: width } } else { self }
    }
}

/// An orientation as steps: mirror the stored axes, then perhaps swap them.
#[derive(Clone, Copy)]
pub struct Turn {
    pub mirrors_x: bool,
    pub mirrors_y: bool,
    pub swaps: bool,
}

impl Turn {
    pub fn of(orientation: Orientation) -> Self {
        let exif = orientation.to_exif();
        Self {
            mirrors_x: matches!(exif, 2 | 3 | 7 | 8),
            mirrors_y: matches!(exif, 3 | 4 | 6 | 7),
            swaps: exif >= 5,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Channels {
    Grey,
    Rgb,
    Rgba,
    /// As JPEG stores it: 255 is no ink.
    Cmyk,
}

impl Channels {
    pub fn count(self) -> usize {
        match self {
            Self::Grey => 1,
            Self::Rgb => 3,
            Self::Rgba | Self::Cmyk => 4,
        }
    }
}

/// Some rows of an image.
#[derive(Clone, Copy)]
pub struct Band<'a> {
    pub width: u32,
    pub channels: Channels,
    pub pixels: &'a [u8],
}

impl<'a> Band<'a> {
    pub fn stride(&self) -> usize {
        self.width as usize * self.channels.count()
    }

    pub fn height(&self) -> u32 {
        (self.pixels.len() / self.stride()) as u32
    }

    pub fn rows(&self) -> std::slice::ChunksExact<'a, u8> {
        self.pixels.chunks_exact(self.stride())
    }

    /// Whether most pixels differ a little from the one before, as text and flat colour do not.
    pub fn is_photographic(&self) -> bool {
        let step = self.channels.count();
        let (mut same, mut all) = (0, 0);
        for pair in self.pixels.chunks_exact(step * 61).map(|run| run.split_at(step)) {
            same += usize::from(pair.1.starts_with(pair.0));
            all += 1;
        }
        same * 2 < all
    }
}

/// A whole image.
#[derive(Clone)]
pub struct Frame {
    pub size: Size,
    pub channels: Channels,
    pub pixels: Vec<u8>,
}

impl Frame {
    pub fn filled(size: Size, channels: Channels, value: u8) -> Self {
        Self { size, channels, pixels: vec![value; size.area() * channels.count()] }
    }

    pub fn band(&self) -> Band<'_> {
        Band { width: self.size.width, channels: self.channels, pixels: &self.pixels }
    }

    pub fn bands(&self, rows: u32) -> impl Iterator<Item = Band<'_>> {
        let whole = self.band();
        let bands = self.pixels.chunks(whole.stride() * rows as usize);
        bands.map(move |pixels| Band { pixels, ..whole })
    }

    /// Sets upright a band that starts at row `top` of the image as stored.
    pub fn paste(&mut self, band: Band, top: u32, orientation: Orientation) {
        let turn = Turn::of(orientation);
        match self.channels.count() {
            1 => self.paste_pixels::<1>(band, top as usize, turn),
            3 => self.paste_pixels::<3>(band, top as usize, turn),
            _ => self.paste_pixels::<4>(band, top as usize, turn),
        }
    }

    fn paste_pixels<const N: usize>(&mut self, band: Band, top: usize, turn: Turn) {
        let (width, height) = (self.size.width as usize, self.size.height as usize);
        let (from, to) = (band.pixels.as_chunks::<N>().0, self.pixels.as_chunks_mut::<N>().0);
        let (columns, rows) = (band.width as usize, band.height() as usize);
        let mirror = |on, at: usize, span, of: usize| if on { of - at - span } else { at };
        if turn.swaps {
            let left = mirror(turn.mirrors_y, top, rows, width);
            for x in 0..columns {
                let line = &mut to[mirror(turn.mirrors_x, x, 1, height) * width + left..][..rows];
                let column = from[x..].iter().step_by(columns);
                if turn.mirrors_y {
                    line.iter_mut().rev().zip(column).for_each(|(to, from)| *to = *from);
                } else {
                    line.iter_mut().zip(column).for_each(|(to, from)| *to = *from);
                }
            }
        } else {
            for (y, row) in from.chunks_exact(columns).enumerate() {
                let line = &mut to[mirror(turn.mirrors_y, top + y, 1, height) * width..][..columns];
                line.copy_from_slice(row);
                if turn.mirrors_x {
                    line.reverse();
                }
            }
        }
    }

    /// Grows short sides to the right and downwards, so that coordinates keep their meaning.
    pub fn padded(&self, least_side: u32) -> Self {
        let Size { width, height } = self.size;
        let size = Size { width: width.max(least_side), height: height.max(least_side) };
        let clear_or_white = if self.channels == Channels::Rgba { 0 } else { u8::MAX };
        let mut canvas = Self::filled(size, self.channels, clear_or_white);
        canvas.paste(self.band(), 0, Orientation::NoTransforms);
        canvas
    }
}

pub fn is_opaque(rgba: &[u8]) -> bool {
    // No early exit, so that it vectorises.
    let all =
        rgba.as_chunks().0.iter().fold(u32::MAX, |all, &pixel| all & u32::from_le_bytes(pixel));
    all >> 24 == 0xff
}

/// Tells whether clear pixels could hold a picture, which takes more than one colour.
#[derive(Default)]
pub struct ClearPixels {
    first: Option<[u8; 4]>,
}

impl ClearPixels {
    /// Whether one of these differs from the first that it was ever shown.
    pub fn differ(&mut self, pixels: &[[u8; 4]]) -> bool {
        let mut clear = pixels.iter().filter(|pixel| pixel[3] == 0);
        clear.any(|pixel| pixel != self.first.get_or_insert(*pixel))
    }
}

/// The brightness of a colour, by ITU-R BT.601.
pub fn luma(r: u8, g: u8, b: u8) -> u8 {
    ((77 * u16::from(r) + 150 * u16::from(g) + 29 * u16::from(b)) >> 8) as u8
}

/// A sample with `alpha`, as it looks on the sample `ground`.
pub fn lay_on(ground: u8, sample: u8, alpha: u8) -> u8 {
    multiply(sample, alpha).saturating_add(multiply(ground, !alpha))
}

/// Turns RGBA into RGB as it looks on white.
pub fn flatten(rgba: &[u8], rgb: &mut Vec<u8>) {
    rgb.resize(rgba.len() / 4 * 3, 0);
    let mut pixels = rgba.as_chunks::<4>().0;
    let mut rgb = &mut rgb[..];
    if is_opaque(rgba) {
        // Each whole pixel is one store, and the next overwrites its alpha.
        while let (Some((four, rest)), Some(to)) =
            (pixels.split_first_chunk::<4>(), rgb.first_chunk_mut::<13>())
        {
            for (at, pixel) in four.iter().enumerate() {
                to[3 * at..][..4].copy_from_slice(pixel);
            }
            (pixels, rgb) = (rest, &mut rgb[12..]);
        }
    }
    for (to, &[r, g, b, a]) in rgb.as_chunks_mut().0.iter_mut().zip(pixels) {
        *to = [r, g, b].map(|c| !multiply(!c, a));
    }
}

/// The product of two fractions of 255.
pub fn multiply(a: u8, b: u8) -> u8 {
    ((u16::from(a) * u16::from(b) + 127) / 255) as u8
}
