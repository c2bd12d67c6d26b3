//! The PNG that screenshot tools write: 8-bit RGB or RGBA, not interlaced.
//!
//! Undoing the Paeth filter is most of a general decoder's time on a screenshot, and nearly all
//! of that is spent on pixels that equal the ones above. This decoder copies those.

use std::{array, mem};

use super::inflate::{Inflater, Stop};
use super::{Fault, Rows};
use crate::images::container::png::{paeth, pixel_chunks};

/// How many pixels are tested at once for being a copy of the row above.
const RUN: usize = 16;

/// With `N` bytes a pixel.
pub struct Truecolour<'a, const N: usize> {
    inflater: Inflater<'a>,
    /// Each starts with its filter.
    row: Vec<u8>,
    above: Vec<u8>,
}

impl<'a, const N: usize> Truecolour<'a, N> {
    pub fn new(file: &'a [u8], width: u32) -> Self {
        let blank = || vec![0; 1 + N * width as usize];
        Self { inflater: Inflater::new(pixel_chunks(file)), row: blank(), above: blank() }
    }
}

impl<const N: usize> Rows for Truecolour<'_, N> {
    fn next(&mut self) -> Result<&[u8], Fault> {
        mem::swap(&mut self.row, &mut self.above);
        self.inflater.read(&mut self.row).map_err(|stop| match stop {
            Stop::Finished | Stop::Truncated => Fault::Truncated,
            Stop::Damaged => Fault::undecodable(),
        })?;
        unfilter::<N>(self.row[0], &mut self.row[1..], &self.above[1..])?;
        Ok(&self.row[1..])
    }

    /// Reads on to the checksum. Viewers ignore surplus pixels, so those are no fault.
    fn finish(&mut self) -> Result<(), Fault> {
        match self.inflater.read(&mut [0]) {
            Err(Stop::Damaged) => Err(Fault::undecodable()),
            _ => Ok(()),
        }
    }
}

fn unfilter<const N: usize>(filter: u8, row: &mut [u8], above: &[u8]) -> Result<(), Fault> {
    let (pixels, pixels_above) = (row.as_chunks_mut::<N>().0, above.as_chunks::<N>().0);
    match filter {
        0 => {}
        1 => add_guesses(pixels, pixels_above, [[0; N]; 2], |left, _, _| left),
        2 => row.iter_mut().zip(above).for_each(|(x, up)| *x = x.wrapping_add(*up)),
        3 => add_guesses(pixels, pixels_above, [[0; N]; 2], |left, up, _| left.midpoint(up)),
        4 => {
            let (mut left, mut corner) = ([0; N], [0; N]);
            for (run, above) in pixels.chunks_mut(RUN).zip(pixels_above.chunks(RUN)) {
                // Where left equals corner, the guess is the pixel above. With nothing to add to
                // that, the same holds for the next pixel.
                if left == corner && run.as_flattened() == [[0; N]; RUN].as_flattened() {
                    run.copy_from_slice(above);
                } else {
                    add_guesses(run, above, [left, corner], paeth);
                }
                (left, corner) = (run[run.len() - 1], above[above.len() - 1]);
            }
        }
        _ => return Err(Fault::undecodable()),
    }
    Ok(())
}

fn add_guesses<const N: usize>(
    pixels: &mut [[u8; N]],
    above: &[[u8; N]],
    [mut left, mut corner]: [[u8; N]; 2],
    guess: impl Fn(u8, u8, u8) -> u8,
) {
    for (pixel, &up) in pixels.iter_mut().zip(above) {
        *pixel = array::from_fn(|c| pixel[c].wrapping_add(guess(left[c], up[c], corner[c])));
        (left, corner) = (*pixel, up);
    }
}
