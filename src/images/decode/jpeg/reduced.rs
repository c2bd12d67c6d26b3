//! The JPEG that cameras write, baseline YCbCr, decoded straight to a half, quarter or eighth.
//!
//! At these sizes libjpeg spends most of its time on Huffman codes, which `huffman` reads faster.
//! Each block's lowest frequencies then give its few pixels.

use std::array;

use super::header::{Component, Header};
use super::huffman::{Block, Scan};
use super::{Fault, Rows};
use crate::images::raster::flatten;

/// Where each of the lowest frequencies, by row and column, comes in a block.
const ZIGZAG: [[usize; 4]; 4] = [[0, 1, 5, 6], [2, 4, 7, 13], [3, 8, 12, 17], [9, 11, 18, 24]];

/// With `N` pixels along each side of a block: 1, 2 or 4.
pub struct Reduced<'a, const N: usize> {
    scan: Scan<'a>,
    /// Y, Cb and Cr for one row of units.
    planes: [Plane; 3],
    /// The luma blocks in a unit, across and down.
    unit: (usize, usize),
    restart_interval: usize,
    units_read: usize,
    y: usize,
    rgba: Vec<[u8; 4]>,
    rgb: Vec<u8>,
}

struct Plane {
    component: Component,
    previous_dc: i16,
    stride: usize,
    /// Centred on zero.
    samples: Vec<i16>,
}

impl<'a, const N: usize> Reduced<'a, N> {
    pub fn new(header: Header<'a>, width: u32) -> Self {
        let unit = header.components[0].blocks;
        let units = (width as usize).div_ceil(N * unit.0);
        let planes = header.components.map(|component| {
            let (stride, rows) = (units * N * component.blocks.0, N * component.blocks.1);
            Plane { component, previous_dc: 0, stride, samples: vec![0; stride * rows] }
        });
        Self {
            scan: Scan::new(header.scan),
            rgba: vec![[0; 4]; planes[0].stride],
            rgb: vec![0; width as usize * 3],
            planes,
            unit,
            restart_interval: header.restart_interval,
            units_read: 0,
            y: 0,
        }
    }

    fn read_row_of_units(&mut self) -> Result<(), Fault> {
        for unit in 0..self.planes[1].stride / N {
            let (read, interval) = (self.units_read, self.restart_interval);
            if read > 0 && read.is_multiple_of(interval) {
                self.scan.restart(read / interval - 1)?;
                self.planes.iter_mut().for_each(|plane| plane.previous_dc = 0);
            }
            self.units_read += 1;
            self.scan.prepare_unit();
            let read = |plane: &mut Plane| plane.read::<N>(&mut self.scan, unit);
            let decoded = self.planes.iter_mut().try_for_each(read);
            if self.scan.is_overrun() {
                return Err(Fault::Truncated);
            }
            decoded.ok_or_else(Fault::undecodable)?;
        }
        Ok(())
    }
}

impl Plane {
    fn read<const N: usize>(&mut self, scan: &mut Scan, unit: usize) -> Option<()> {
        let Component { blocks: (across, down), steps, dc, ac } = &self.component;
        // At half size, too little is left to skip for skipping to pay.
        let wanted = if N == 4 { 64 } else { ZIGZAG[N - 1][N - 1] + 1 };
        for y in 0..*down {
            for x in unit * across..(unit + 1) * across {
                let mut block = [0; _];
                scan.block([dc, ac], wanted, &mut block)?;
                self.previous_dc = self.previous_dc.wrapping_add(block[0]);
                block[0] = self.previous_dc;
                for (row, line) in inverse_dct::<N>(&block, steps).iter().zip(y * N..) {
                    self.samples[line * self.stride + x * N..][..N].copy_from_slice(row);
                }
            }
        }
        Some(())
    }

    fn line(&self, y: usize) -> &[i16] {
        &self.samples[y * self.stride..][..self.stride]
    }
}

impl<const N: usize> Rows for Reduced<'_, N> {
    fn next(&mut self) -> Result<&[u8], Fault> {
        let line = self.y % (N * self.unit.1);
        if line == 0 {
            self.read_row_of_units()?;
        }
        self.y += 1;
        let [y, cb, cr] = &self.planes;
        let lines = [y.line(line), cb.line(line / self.unit.1), cr.line(line / self.unit.1)];
        if self.unit.0 == 1 {
            to_rgba::<1>(lines, &mut self.rgba);
        } else {
            to_rgba::<2>(lines, &mut self.rgba);
        }
        flatten(self.rgba[..self.rgb.len() / 3].as_flattened(), &mut self.rgb);
        Ok(&self.rgb)
    }
}

fn inverse_dct<const N: usize>(block: &Block, steps: &[u8; 64]) -> [[i16; N]; N] {
    // Three bits of fraction carry through both passes, which add three more.
    let amount = |place: usize| 8 * i64::from(block[place]) * i64::from(steps[place]);
    let mut rows = [[0; N]; N];
    for (row, places) in rows.iter_mut().zip(ZIGZAG) {
        *row = inverse_dct_line(array::from_fn(|u| amount(places[u])));
    }
    let mut samples = [[0; N]; N];
    for x in 0..N {
        let column = inverse_dct_line::<N>(array::from_fn(|v| rows[v][x]));
        for (row, sample) in samples.iter_mut().zip(column) {
            row[x] = ((sample + 32) >> 6) as i16;
        }
    }
    samples
}

fn inverse_dct_line<const N: usize>(mut line: [i64; N]) -> [i64; N] {
    // The square root of 2 times the cosines of 1/8 and 3/8 of pi, in 4096ths.
    const NEAR: i64 = 5352;
    const FAR: i64 = 2217;
    match &mut line[..] {
        [a, b] => (*a, *b) = (*a + *b, *a - *b),
        [a, b, c, d] => {
            let (outer, inner) = ((NEAR * *b + FAR * *d) >> 12, (FAR * *b - NEAR * *d) >> 12);
            let (sum, difference) = (*a + *c, *a - *c);
            (*a, *b, *c, *d) = (sum + outer, difference + inner, difference - inner, sum - outer);
        }
        _ => {}
    }
    line
}

/// JFIF's conversion, in 64ths so that it stays within 16 bits. `SHARE` pixels share a chroma.
fn to_rgba<const SHARE: usize>([y, cb, cr]: [&[i16]; 3], rgba: &mut [[u8; 4]]) {
    let pixels = rgba.as_chunks_mut::<SHARE>().0.iter_mut().zip(y.as_chunks::<SHARE>().0);
    for ((pixels, lumas), (&cb, &cr)) in pixels.zip(cb.iter().zip(cr)) {
        let (cb, cr) = (cb.clamp(-128, 127), cr.clamp(-128, 127));
        for (pixel, &y) in pixels.iter_mut().zip(lumas) {
            let y = (y.clamp(-128, 127) + 128) * 64 + 32;
            let channel = |value: i16| (value >> 6).clamp(0, 255) as u32;
            let (r, g, b) =
                (channel(y + 90 * cr), channel(y - 22 * cb - 46 * cr), channel(y + 113 * cb));
            *pixel = (r | g << 8 | b << 16 | 0xff << 24).to_le_bytes();
        }
    }
}
