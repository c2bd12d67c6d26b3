//! Gathering the decoded rows that one band of a view is made from.

use std::mem;
use std::ops::Range;

use super::resize::Axis;
use super::{Scene, View};
use crate::images::encode::{BAND_STEP, MAX_BAND_ROWS};
use crate::images::raster::{Band, Channels, Turn, is_opaque};
use crate::records::Region;

/// Smaller windows pay the resizer's set-up more often, and larger ones only take more memory.
const WINDOW_BYTES: f64 = 1_200_000.0;

pub struct Window {
    view: usize,
    channels: Channels,
    x: Axis,
    y: Axis,
    band_rows: u32,
    /// The output rows of the band being gathered, and the decoded rows that it needs.
    band: Range<u32>,
    needs: Range<u32>,
    pixels: Vec<u8>,
    has_alpha: bool,
}

/// A full window.
pub struct Job {
    pub view: usize,
    /// The band's first row in the output, as stored.
    pub top: u32,
    /// Measured from the window's corner.
    pub axes: [Axis; 2],
    /// Whether this window or an earlier one has a pixel that is not opaque.
    pub has_alpha: bool,
    pub pixels: Vec<u8>,
    width: u32,
    channels: Channels,
}

impl Job {
    pub fn band(&self) -> Band<'_> {
        Band { width: self.width, channels: self.channels, pixels: &self.pixels }
    }
}

impl Window {
    pub fn new(scene: &Scene, index: usize, view: &View) -> Self {
        let (turn, stored) = (Turn::of(scene.orientation), scene.size.turned(scene.orientation));
        let size = view.size.turned(scene.orientation);
        let Region { x, y, width, height } = view.region;
        let (across, down) =
            if turn.swaps { ((y, height), (x, width)) } else { ((x, width), (y, height)) };
        let axis = |(start, length): (u32, u32), mirrored, side: u32, outputs| {
            let start = if mirrored { side - start - length } else { start };
            let decoded = |pixels| f64::from(pixels) / f64::from(scene.source.reduction);
            Axis { start: decoded(start), length: decoded(length), outputs }
        };
        let x = axis(across, turn.mirrors_x, stored.width, size.width);
        let y = axis(down, turn.mirrors_y, stored.height, size.height);

        let channels = scene.source.channels;
        let rows = (WINDOW_BYTES / (x.length * y.scale() * channels.count() as f64)) as u32;
        let band_rows = (rows / BAND_STEP * BAND_STEP).clamp(BAND_STEP, MAX_BAND_ROWS);
        let band = 0..band_rows.min(y.outputs);
        let needs = y.reads(band.clone());
        let pixels = Vec::new();
        Self { view: index, channels, x, y, band_rows, band, needs, pixels, has_alpha: false }
    }

    /// Takes decoded row `y`, and hands over each band that it completes.
    pub fn push(
        &mut self,
        y: u32,
        row: &[u8],
        spare: &impl Fn() -> Vec<u8>,
        hand_over: &mut dyn FnMut(Job),
    ) {
        if self.band.is_empty() || y < self.needs.start {
            return;
        }
        let (columns, step) = (self.x.covers(), self.channels.count());
        let row = &row[columns.start as usize * step..columns.end as usize * step];
        self.has_alpha = self.has_alpha || self.channels == Channels::Rgba && !is_opaque(row);
        if self.pixels.is_empty() {
            self.pixels.reserve(self.needs.len() * row.len());
        }
        self.pixels.extend_from_slice(row);

        while !self.band.is_empty() && y + 1 >= self.needs.end {
            let next = self.band.end..(self.band.end + self.band_rows).min(self.y.outputs);
            let band = mem::replace(&mut self.band, next.clone());
            let needed = mem::replace(&mut self.needs, self.y.reads(next));
            let mut pixels = Vec::new();
            if !self.band.is_empty() {
                // Neighbouring bands read some of the same rows.
                let shared_from = (self.needs.start - needed.start) as usize * row.len();
                pixels = spare();
                pixels.clear();
                pixels.reserve(self.needs.len() * row.len());
                pixels.extend_from_slice(&self.pixels[shared_from..]);
            }
            hand_over(Job {
                view: self.view,
                top: band.start,
                axes: [
                    self.x.part(0..self.x.outputs, columns.start),
                    self.y.part(band, needed.start),
                ],
                has_alpha: self.has_alpha,
                pixels: mem::replace(&mut self.pixels, pixels),
                width: columns.end - columns.start,
                channels: self.channels,
            });
        }
    }
}
