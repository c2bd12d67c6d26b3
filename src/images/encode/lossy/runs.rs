//! Bands as runs of one colour. Most of a screenshot is flat, so it has far fewer runs than pixels.

use std::collections::{HashMap, HashSet};

use foldhash::fast::RandomState;

use crate::images::raster::{Band, Channels};

/// Red, green, blue and alpha, from the lowest byte up.
pub type Colour = u32;
pub type ColourSet = HashSet<Colour, RandomState>;
pub type ColourMap<T> = HashMap<Colour, T, RandomState>;

const OPAQUE: Colour = 0xff00_0000;
/// The side of the squares that are tested for being flat.
const SQUARE: usize = 8;
/// A run's length is one byte.
const LONGEST_RUN: usize = 240;
/// This many pixels are compared, or filled in, at once.
const GROUP: usize = 16;

/// One band. A run may go on into the next row.
pub struct Runs {
    pub width: u32,
    pub height: u32,
    /// Rgba only if a pixel is not opaque.
    pub channels: Channels,
    pub colours: Vec<Colour>,
    pub lengths: Vec<u8>,
    /// The colours of flat squares, each with how many of them lie side by side.
    pub squares: Vec<(Colour, u32)>,
}

impl Runs {
    pub fn of(band: Band) -> Self {
        let mut runs = Self {
            width: band.width,
            height: band.height(),
            channels: band.channels,
            colours: Vec::with_capacity(band.width as usize * band.height() as usize),
            lengths: Vec::with_capacity(band.width as usize * band.height() as usize),
            squares: Vec::new(),
        };
        match band.channels.count() {
            1 => runs.read::<1>(band.pixels.as_chunks().0),
            3 => runs.read::<3>(band.pixels.as_chunks().0),
            _ => runs.read::<4>(band.pixels.as_chunks().0),
        }
        runs.colours.shrink_to_fit();
        runs.lengths.shrink_to_fit();
        let in_all = || runs.colours.iter().fold(OPAQUE, |all, colour| all & colour);
        if runs.channels == Channels::Rgba && in_all() == OPAQUE {
            runs.channels = Channels::Rgb;
        }
        runs
    }

    pub fn area(&self) -> usize {
        self.width as usize * self.height as usize
    }

    pub fn iter(&self) -> impl Iterator<Item = (Colour, u8)> {
        self.colours.iter().copied().zip(self.lengths.iter().copied())
    }

    /// Fills `pixels`, given one pixel for each run.
    pub fn expand<const N: usize>(
        &self,
        each: impl Iterator<Item = [u8; N]>,
        pixels: &mut Vec<u8>,
    ) {
        pixels.resize((self.area() + GROUP) * N, 0);
        let (all, mut at) = (pixels.as_chunks_mut::<N>().0, 0);
        for (pixel, length) in each.zip(self.lengths.iter().copied().map(usize::from)) {
            // A fixed length needs no branch, and the next run overwrites the surplus.
            let usual = if N == 1 { GROUP } else { 2 };
            all[at..][..usual].fill(pixel);
            if length > usual {
                all[at..][..length].fill(pixel);
            }
            at += length;
        }
        pixels.truncate(self.area() * N);
    }

    /// The band, in `pixels`, given one colour for each run.
    pub fn paint<'a>(
        &self,
        colours: impl Iterator<Item = Colour>,
        channels: Channels,
        pixels: &'a mut Vec<u8>,
    ) -> Band<'a> {
        let colours = colours.map(Colour::to_le_bytes);
        match channels.count() {
            1 => self.expand(colours.map(|[grey, ..]| [grey]), pixels),
            3 => self.expand(colours.map(|[r, g, b, _]| [r, g, b]), pixels),
            _ => self.expand(colours, pixels),
        }
        Band { width: self.width, channels, pixels }
    }

    fn read<const N: usize>(&mut self, pixels: &[[u8; N]]) {
        self.find_runs(pixels);
        let width = self.width as usize;
        for rows in pixels.chunks_exact(width * SQUARE) {
            self.find_squares(&rows[..width], &rows[rows.len() - width..]);
        }
    }

    fn find_runs<const N: usize>(&mut self, pixels: &[[u8; N]]) {
        let (mut colours, mut starts) = ([0; 256], [0; 256]);
        for block in pixels.chunks(LONGEST_RUN) {
            let mut previous = colour_of(block[0]);
            let mut count = 1_u8;
            colours[0] = previous;
            // Each pixel is written down as a new run, which counts only if the colour changed.
            let mut take = |pixels: &[[u8; N]], start: usize| {
                for (at, &pixel) in (start..).zip(pixels) {
                    let colour = colour_of(pixel);
                    (colours[usize::from(count)], starts[usize::from(count)]) = (colour, at as u8);
                    count += u8::from(colour != previous);
                    previous = colour;
                }
            };
            if !is_flat(block) {
                let (groups, rest) = block.as_chunks::<GROUP>();
                for (start, group) in (0_usize..).step_by(GROUP).zip(groups) {
                    if start == 0 || *group != block[start - 1..][..GROUP] {
                        take(group, start);
                    }
                }
                take(rest, block.len() - rest.len());
            }
            let count = usize::from(count);
            starts[count] = block.len() as u8;
            self.colours.extend_from_slice(&colours[..count]);
            let ends = &starts[1..count + 1];
            self.lengths.extend(ends.iter().zip(&starts[..count]).map(|(end, start)| end - start));
        }
    }

    /// A square counts as flat if its top and bottom rows are.
    fn find_squares<const N: usize>(&mut self, top: &[[u8; N]], bottom: &[[u8; N]]) {
        for (top, bottom) in top.as_chunks::<SQUARE>().0.iter().zip(bottom.as_chunks().0) {
            if top == bottom && is_flat(top) {
                match (self.squares.last_mut(), colour_of(top[0])) {
                    (Some((last, count)), colour) if *last == colour => *count += 1,
                    (_, colour) => self.squares.push((colour, 1)),
                }
            }
        }
    }
}

fn is_flat<const N: usize>(pixels: &[[u8; N]]) -> bool {
    pixels[1..] == pixels[..pixels.len() - 1]
}

fn colour_of<const N: usize>(pixel: [u8; N]) -> Colour {
    Colour::from_le_bytes(match pixel[..] {
        [grey] => [grey, grey, grey, u8::MAX],
        [r, g, b] => [r, g, b, u8::MAX],
        [r, g, b, alpha] if alpha > 0 => [r, g, b, alpha],
        // Clear pixels all get one colour, so that they hide nothing.
        _ => [0; 4],
    })
}

/// The sum of the squares of the channels' differences.
pub fn distance(a: Colour, b: Colour) -> u32 {
    let (a, b) = (a.to_le_bytes(), b.to_le_bytes());
    let square = |channel: usize| u32::from(a[channel].abs_diff(b[channel])).pow(2);
    square(0) + square(1) + square(2) + square(3)
}
