//! How fine an image's text is, measured as its rows are decoded.
//!
//! Scaling ruins text when its strokes run together. So the measure is the pitch, from one stroke
//! to the next along a row, which holds for any script. The image is read in narrow columns, where
//! a line of text is a few rows of sharp strokes on a plain ground between rows that have none.

use std::ops::{Range, RangeInclusive};

use crate::images::decode::Source;
use crate::images::raster::{Channels, lay_on, luma};
use crate::records::Region;

const COLUMN_WIDTH: usize = 64;
/// The least step in brightness that is the side of a stroke.
const MIN_STEP: i16 = 20;
const LINE_HEIGHTS: RangeInclusive<u32> = 5..=64;
/// Strokes that are farther apart are in different words, or too large to be at risk.
const MAX_GAP: usize = 32;
/// Fewer gaps than these, over all the rows of a line, make no word.
const MIN_GAPS: u32 = 24;
/// Leaves and bricks also make pieces by chance, but seldom side by side on one baseline.
const MIN_ALIGNED_PIECES: usize = 4;
const ALIGNED_BY_CHANCE_ONE_IN: usize = 30;
/// The finest strokes merge and go uncounted, which adds about this many pixels to a pitch.
const BIAS: f64 = 0.65;
/// The image's pitch is the one that this share of its text falls below.
const FINEST_SHARE: f32 = 0.15;

pub struct TextMeter {
    channels: Channels,
    /// The rows to read, and their bytes.
    rows: Range<u32>,
    bytes: Range<usize>,
    y: u32,
    columns: Vec<Strokes>,
    pieces: Vec<Piece>,
    plain_stretches: u64,
    stretches: u64,
}

/// One column's part of a line of text.
struct Piece {
    region: Region,
    pitch: f32,
}

/// What a column has held since its last row without strokes.
#[derive(Default, Clone)]
struct Strokes {
    rows: u32,
    /// How often each distance from one stroke to the next was seen.
    gaps: [u16; MAX_GAP],
    /// Of the steps from pixel to pixel, those too small to see.
    level_steps: u32,
}

impl TextMeter {
    /// For `region` of an upright image, in the pixels that `source` decodes.
    pub fn new(source: &Source, region: Region) -> Self {
        let reduced =
            |start: u32, length| start / source.reduction..(start + length) / source.reduction;
        let (across, step) = (reduced(region.x, region.width), source.channels.count());
        Self {
            channels: source.channels,
            rows: reduced(region.y, region.height),
            bytes: across.start as usize * step..across.end as usize * step,
            y: 0,
            columns: vec![Strokes::default(); across.len() / COLUMN_WIDTH],
            pieces: Vec::new(),
            plain_stretches: 0,
            stretches: 0,
        }
    }

    pub fn push(&mut self, row: &[u8]) {
        let (y, step) = (self.y, self.channels.count());
        self.y += 1;
        if !self.rows.contains(&y) {
            return;
        }
        let stretches = row[self.bytes.clone()].chunks_exact(COLUMN_WIDTH * step);
        for (index, (stretch, strokes)) in stretches.zip(&mut self.columns).enumerate() {
            let is_plain = stretch[step..] == stretch[..stretch.len() - step];
            self.stretches += 1;
            self.plain_stretches += u64::from(is_plain);
            if (is_plain || !strokes.add_row(&brightness(stretch, self.channels)))
                && strokes.rows > 0
            {
                let x = (self.bytes.start / step + index * COLUMN_WIDTH) as u32;
                let (width, height) = (COLUMN_WIDTH as u32, strokes.rows);
                let region = Region { x, y: y - height, width, height };
                let pitch = std::mem::take(strokes).pitch();
                self.pieces.extend(pitch.map(|pitch| Piece { region, pitch }));
            }
        }
    }

    /// Whether it lacks the stretches of exactly one colour that whatever a computer draws has.
    pub fn is_photographic(&self) -> bool {
        self.plain_stretches * 30 < self.stretches
    }

    /// The pitch of its finer text, in pixels. `None` if it has no text to speak of.
    pub fn pitch(&self) -> Option<f64> {
        // In a photograph, pieces that are far apart line up by chance too often.
        let is_drawn = !self.is_photographic();
        let aligned = self.pieces.array_windows().filter(|[left, right]| {
            left.is_continued_by(right) || is_drawn && left.is_level_with(right)
        });
        let mut pitches: Vec<_> =
            aligned.map(|[left, right]| left.pitch.midpoint(right.pitch)).collect();
        if pitches.len() < MIN_ALIGNED_PIECES + self.pieces.len() / ALIGNED_BY_CHANCE_ONE_IN {
            return None;
        }
        let at = (pitches.len() as f32 * FINEST_SHARE) as usize;
        Some(f64::from(*pitches.select_nth_unstable_by(at, f32::total_cmp).1) - BIAS)
    }

    pub fn has_text_in(&self, region: Region) -> bool {
        self.pieces.iter().any(|piece| piece.region.overlap(region).is_some())
    }
}

impl Piece {
    /// As the cells of a table's row are, whatever lies between them.
    fn is_level_with(&self, other: &Self) -> bool {
        let [this, other] = [self.region, other.region];
        this.y + this.height == other.y + other.height
            && this.height.abs_diff(other.height) <= this.height / 3
    }

    fn is_continued_by(&self, next: &Self) -> bool {
        let [this, next] = [self.region, next.region];
        this.x + this.width == next.x
            && this.y + this.height == next.y + next.height
            && this.height.abs_diff(next.height) <= this.height / 2
    }
}

impl Strokes {
    /// Takes in a row, unless it has no strokes.
    fn add_row(&mut self, row: &[u8; COLUMN_WIDTH]) -> bool {
        let steps: [i16; COLUMN_WIDTH - 1] =
            std::array::from_fn(|x| i16::from(row[x + 1]) - i16::from(row[x]));
        let count =
            |test: fn(i16) -> bool| steps.iter().map(|&step| u32::from(test(step))).sum::<u32>();
        // A border or two may run down the whole column.
        if count(|step| step >= MIN_STEP) <= 2 {
            return false;
        }
        self.rows += 1;
        if LINE_HEIGHTS.end() >= &self.rows {
            self.level_steps += count(|step| step.abs() <= 4);
            let (mut last, mut has_fallen) = (None, true);
            for (x, &step) in steps.iter().enumerate() {
                has_fallen |= step < 0;
                if step >= MIN_STEP && std::mem::take(&mut has_fallen) {
                    let gap = last.replace(x).and_then(|last| self.gaps.get_mut(x - last));
                    gap.into_iter().for_each(|count| *count += 1);
                }
            }
        }
        true
    }

    /// The mean gap within words, if these rows were text.
    fn pitch(&self) -> Option<f32> {
        let up_to = |gap: usize| self.gaps.iter().take(gap + 1).map(|&count| u32::from(count));
        let all: u32 = up_to(MAX_GAP).sum();
        let has_plain_ground = self.level_steps * 8 >= self.rows * COLUMN_WIDTH as u32;
        if !LINE_HEIGHTS.contains(&self.rows) || all < MIN_GAPS || !has_plain_ground {
            return None;
        }
        let median = (0..MAX_GAP).find(|&gap| 2 * up_to(gap).sum::<u32>() >= all)?;
        let within_words = || up_to(2 * median);
        let length: u32 = within_words().zip(0..).map(|(count, gap)| count * gap).sum();
        Some(length as f32 / within_words().sum::<u32>() as f32)
    }
}

fn brightness(stretch: &[u8], channels: Channels) -> [u8; COLUMN_WIDTH] {
    fn each<const N: usize>(stretch: &[u8], of: impl Fn([u8; N]) -> u8) -> [u8; COLUMN_WIDTH] {
        let mut row = [0; COLUMN_WIDTH];
        row.iter_mut().zip(stretch.as_chunks().0).for_each(|(to, &pixel)| *to = of(pixel));
        row
    }
    match channels {
        Channels::Grey => each(stretch, |[grey]| grey),
        Channels::Rgb => each(stretch, |[r, g, b]| luma(r, g, b)),
        Channels::Rgba => each(stretch, |[r, g, b, alpha]| lay_on(128, luma(r, g, b), alpha)),
        Channels::Cmyk => each(stretch, |[c, m, y, k]| lay_on(0, luma(c, m, y), k)),
    }
}
