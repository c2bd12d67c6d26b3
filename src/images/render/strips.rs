//! Scaling a screenshot in width, which is the slow half, only where that changes anything.
//!
//! In a narrow strip, most rows are of one colour or repeat the row above. Only the others are
//! gathered and filtered.

use std::mem;
use std::ops::Range;

use super::resize::Axis;
use crate::images::fault::Fault;
use crate::images::raster::Band;

/// In output pixels. Narrower strips skip more, and pay the resizer's set-up more often.
const WIDTHS: Range<u32> = 48..129;
const USUAL_WIDTH: u32 = 64;
/// Positions closer than this differ only by rounding.
const EPSILON: f64 = 1e-9;

/// Scratch space.
#[derive(Default)]
pub struct Strips {
    rows: Vec<Row>,
    gathered: Vec<u8>,
    filtered: Vec<u8>,
}

/// How to make one row of a strip.
#[derive(Clone, Copy)]
enum Row {
    AsAbove,
    Flat,
    Filtered,
}

struct Strip {
    reads: Range<u32>,
    outputs: Range<u32>,
    /// Measured from the start of `reads`.
    axis: Axis,
}

impl Strips {
    /// Scales `band` down along `x`, with a `filter` that does so for any rows.
    pub fn scale(
        &mut self,
        band: Band,
        x: Axis,
        to: &mut Vec<u8>,
        mut filter: impl FnMut(Band, Axis, &mut Vec<u8>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        to.resize(x.outputs as usize * band.height() as usize * band.channels.count(), 0);
        for alike in cut(x, band.width).chunk_by(Strip::is_like) {
            self.rows.clear();
            self.gathered.clear();
            alike.iter().for_each(|strip| self.gather(band, strip));
            let width = alike[0].reads.len() as u32;
            filter(
                Band { width, pixels: &self.gathered, ..band },
                alike[0].axis,
                &mut self.filtered,
            )?;
            self.scatter(band, alike, to);
        }
        Ok(())
    }

    fn gather(&mut self, band: Band, strip: &Strip) {
        let (step, mut above) = (band.channels.count(), &[][..]);
        for source in band.rows().map(|row| &row[bytes(&strip.reads, step)]) {
            self.rows.push(if source == mem::replace(&mut above, source) {
                Row::AsAbove
            } else if source[step..] == source[..source.len() - step] {
                Row::Flat
            } else {
                self.gathered.extend_from_slice(source);
                Row::Filtered
            });
        }
    }

    fn scatter(&self, band: Band, strips: &[Strip], to: &mut [u8]) {
        let (step, height) = (band.channels.count(), band.height() as usize);
        let (stride, mut filtered) = (to.len() / height, &self.filtered[..]);
        for (strip, rows) in strips.iter().zip(self.rows.chunks(height)) {
            let (reads, outputs) = (bytes(&strip.reads, step), bytes(&strip.outputs, step));
            let (mut made, length) = (&[][..], outputs.len());
            for ((row, source), to) in rows.iter().zip(band.rows()).zip(to.chunks_exact_mut(stride))
            {
                match row {
                    Row::AsAbove => {}
                    // The source is the wider of the two.
                    Row::Flat => made = &source[reads.start..][..length],
                    Row::Filtered => (made, filtered) = filtered.split_at(length),
                }
                to[outputs.clone()].copy_from_slice(made);
            }
        }
    }
}

impl Strip {
    /// Whether the two need the same weights, and so can share the resizer's set-up.
    fn is_like(&self, other: &Self) -> bool {
        (self.reads.len(), self.outputs.len()) == (other.reads.len(), other.outputs.len())
            && (self.axis.start - other.axis.start).abs() < EPSILON
    }
}

/// Most screens scale by a simple ratio, so strips can be cut alike, each from whole pixels.
fn cut(x: Axis, source_width: u32) -> Vec<Strip> {
    let is_whole = |width: &u32| (f64::from(*width) * x.scale() + EPSILON).fract() < 2.0 * EPSILON;
    let width = WIDTHS.clone().find(is_whole).unwrap_or(USUAL_WIDTH);
    let strip = |left: u32| {
        let outputs = left..(left + width).min(x.outputs);
        let reads = x.reads(outputs.clone());
        let reads = reads.start..reads.end.min(source_width);
        Strip { axis: x.part(outputs.clone(), reads.start), reads, outputs }
    };
    (0..x.outputs).step_by(width as usize).map(strip).collect()
}

fn bytes(pixels: &Range<u32>, step: usize) -> Range<usize> {
    pixels.start as usize * step..pixels.end as usize * step
}
