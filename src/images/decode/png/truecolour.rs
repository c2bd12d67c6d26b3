//! The PNG that screenshot tools write: 8-bit RGB or RGBA, not interlaced.
//!
//! Undoing the Paeth filter is most of a general decoder's time on a screenshot, and nearly all
//! of that is spent on pixels that equal the ones above. This decoder copies those.

use std::array;

use zlib_rs::{Inflate, InflateFlush, Status};

use super::{Fault, Rows};
use crate::images::container::png::{paeth, pixel_chunks};

/// Rows are inflated this many bytes at a time, to stay in the cache.
const BATCH_BYTES: usize = 192 << 10;
/// How many pixels are tested at once for being a copy of the row above.
const RUN: usize = 16;

/// With `N` bytes a pixel.
pub struct Truecolour<'a, const N: usize> {
    chunks: Box<dyn Iterator<Item = &'a [u8]> + 'a>,
    unread: &'a [u8],
    inflate: Inflate,
    /// The last row of the batch before, and then this batch. Each starts with its filter.
    batch: Vec<u8>,
    stride: usize,
    at: usize,
    uninflated_rows: usize,
}

impl<'a, const N: usize> Truecolour<'a, N> {
    pub fn new(file: &'a [u8], width: u32, height: u32) -> Self {
        let stride = 1 + N * width as usize;
        Self {
            chunks: Box::new(pixel_chunks(file)),
            unread: &[],
            inflate: Inflate::new(true, 15),
            batch: vec![0; stride],
            stride,
            at: stride,
            uninflated_rows: height as usize,
        }
    }

    /// Fills the batch from `start` on. Returns false if the stream ends first.
    fn inflate_from(&mut self, mut start: usize) -> Result<bool, Fault> {
        while start < self.batch.len() {
            let (read, written) = (self.inflate.total_in(), self.inflate.total_out());
            let status = self.inflate.decompress(
                self.unread,
                &mut self.batch[start..],
                InflateFlush::NoFlush,
            );
            let status = status.map_err(|_| Fault::undecodable())?;
            self.unread = &self.unread[(self.inflate.total_in() - read) as usize..];
            start += (self.inflate.total_out() - written) as usize;
            if status == Status::StreamEnd {
                break;
            } else if start < self.batch.len() {
                let Some(chunk) = self.chunks.next() else { break };
                self.unread = chunk;
            }
        }
        Ok(start == self.batch.len())
    }
}

impl<const N: usize> Rows for Truecolour<'_, N> {
    fn next(&mut self) -> Result<&[u8], Fault> {
        let stride = self.stride;
        if self.at == self.batch.len() {
            let rows = BATCH_BYTES.div_ceil(stride).min(self.uninflated_rows).max(1);
            self.uninflated_rows = self.uninflated_rows.saturating_sub(rows);
            self.batch.copy_within(self.at - stride.., 0);
            self.batch.resize((1 + rows) * stride, 0);
            self.at = stride;
            if !self.inflate_from(stride)? {
                return Err(Fault::Truncated);
            }
        }
        let (above, row) = self.batch[self.at - stride..][..2 * stride].split_at_mut(stride);
        self.at += stride;
        unfilter::<N>(row[0], &mut row[1..], &above[1..])?;
        Ok(&row[1..])
    }

    /// Reads on to the checksum. Viewers ignore surplus pixels, so those are no fault.
    fn finish(&mut self) -> Result<(), Fault> {
        self.inflate_from(self.batch.len() - 1).map(drop)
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
