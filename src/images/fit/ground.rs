//! Whether a transparent image reads the same at every server, and if not, the ground that it needs.
//!
//! One server lays an image on white, another on black, and a third drops the alpha channel. What
//! alpha draws is edges, so each edge is measured all three ways. One that fades in any is lost.

use crate::images::decode::Source;
use crate::images::fault::Fault;
use crate::images::raster::{Channels, ClearPixels, Frame, lay_on, luma};
use crate::records::Ground;

type Rgba = [u8; 4];

const WHITE: u8 = 255;
const BLACK: u8 = 0;
/// The grounds to choose from, best first. Content may be grey too, so there are several greys.
const SHADES: [u8; 7] = [WHITE, BLACK, 128, 176, 80, 208, 48];
/// Alpha that changes by less from pixel to pixel is a shadow or a fade, and no edge.
const MIN_ALPHA_STEP: u8 = 6;
/// An edge with less contrast on its best ground shows nothing worth keeping.
const MIN_CONTRAST: u8 = 24;
/// An edge is lost when it keeps less of its contrast.
const MIN_KEPT_PERCENT: u32 = 30;
/// With less it is not just faint, but gone.
const MIN_SEEN_PERCENT: u32 = 10;
/// About as many edges as one small letter has.
const MIN_LOST_EDGES: u64 = 8;
/// With less alpha a pixel cannot be seen, yet dropping alpha shows it in full.
const MIN_VISIBLE_ALPHA: u8 = 8;

pub struct Transparency {
    /// Whether there is a picture under the clear pixels.
    pub hides_pixels: bool,
    pub ground: Ground,
    /// The brightness of that ground.
    pub shade: u8,
}

impl Transparency {
    pub const HARMLESS: Self = Self { hides_pixels: false, ground: Ground::Any, shade: WHITE };

    pub fn of(source: Source) -> Result<Self, Fault> {
        if source.channels != Channels::Rgba {
            return Ok(Self::HARMLESS);
        }
        let (mut edges, mut clear, mut hides_pixels) =
            (Edges::default(), ClearPixels::default(), false);
        let mut columns = vec![Line::default(); source.size.width as usize];
        let mut above: Vec<Rgba> = Vec::new();
        let measure = |row: &[u8]| {
            let row = row.as_chunks().0;
            hides_pixels = hides_pixels || clear.differ(row);
            edges.add_row(row);
            for ((line, &from), &to) in columns.iter_mut().zip(&above).zip(row) {
                line.step(from, to, &mut edges);
            }
            row.clone_into(&mut above);
        };
        source.watched(measure).drain()?;
        columns.iter_mut().zip(above).for_each(|(line, last)| line.end_edge(last, &mut edges));
        let shade = edges.shade();
        let ground = match shade {
            None => Ground::Any,
            Some(WHITE) => Ground::White,
            Some(BLACK) => Ground::Black,
            Some(_) => Ground::Grey,
        };
        Ok(Self { hides_pixels, ground, shade: shade.unwrap_or(WHITE) })
    }
}

/// Gives every clear pixel of an RGBA frame the same colour.
pub fn clear(frame: &mut Frame) {
    let pixels = frame.pixels.as_chunks_mut::<4>().0.iter_mut();
    pixels.filter(|pixel| pixel[3] == 0).for_each(|pixel| *pixel = [0; 4]);
}

/// An RGBA frame as it looks on a ground of this shade.
pub fn flattened(frame: &Frame, shade: u8) -> Frame {
    let lay = |&[r, g, b, alpha]: &Rgba| [r, g, b].map(|sample| lay_on(shade, sample, alpha));
    let pixels = frame.pixels.as_chunks().0.iter().flat_map(lay).collect();
    Frame { size: frame.size, channels: Channels::Rgb, pixels }
}

/// The count of an image's edges, along rows and columns.
#[derive(Default)]
struct Edges {
    /// On each of `SHADES`, and last with alpha dropped.
    losses: [Loss; SHADES.len() + 1],
    of_alpha: u64,
    /// Between visible colours of the same alpha, which no server loses. Along rows only.
    of_colour: u64,
    /// Between colours too faint to see.
    unseen: u64,
}

#[derive(Default, Clone, Copy)]
struct Loss {
    edges: u64,
    /// Those that are neither the first nor the last of their line, and so not just an outline.
    inner_edges: u64,
    /// Those that cannot be seen at all.
    gone_edges: u64,
    /// What is left, summed over all edges.
    contrast: u64,
}

impl Edges {
    fn add_row(&mut self, row: &[Rgba]) {
        let mut line = Line::default();
        for (x, &[from, to]) in row.array_windows().enumerate() {
            line.step(from, to, self);
            if from == to || brightness(from).abs_diff(brightness(to)) < MIN_CONTRAST {
                continue;
            }
            // The faint fringe of something visible hides nothing.
            let mut around = row[x.saturating_sub(2)..].iter().take(6);
            if from[3] == to[3] && to[3] >= MIN_VISIBLE_ALPHA {
                self.of_colour += 1;
            } else if from[3] | to[3] > 0 && around.all(|pixel| pixel[3] < MIN_VISIBLE_ALPHA) {
                self.unseen += 1;
            }
        }
        if let Some(&last) = row.last() {
            line.end_edge(last, self);
        }
    }

    /// A window's outline may fade, as long as there is more to see inside it.
    fn matters(&self, loss: Loss) -> bool {
        loss.inner_edges >= MIN_LOST_EDGES || loss.edges > self.of_colour
    }

    /// Of the ground that it needs, if any.
    fn shade(&self) -> Option<u8> {
        let [white, black, .., dropped] = self.losses;
        let shows_the_unseen = self.unseen >= MIN_LOST_EDGES + self.of_alpha / 8;
        // Dropping alpha also loses a few edges within the smooth rim of any shape.
        let needs_alpha =
            shows_the_unseen || self.matters(dropped) && dropped.edges > self.of_alpha / 4;
        match (self.matters(white), self.matters(black)) {
            (false, false) if !needs_alpha => None,
            (false, false) if black.contrast > white.contrast * 3 / 2 => Some(BLACK),
            (false, _) => Some(WHITE),
            (true, false) => Some(BLACK),
            (true, true) => {
                let harm =
                    |loss: &Loss| (loss.gone_edges / MIN_LOST_EDGES, loss.inner_edges, loss.edges);
                let losses = SHADES.into_iter().zip(self.losses);
                losses.min_by_key(|(_, loss)| harm(loss)).map(|(shade, _)| shade)
            }
        }
    }
}

/// A walk along one row or column. An edge is a stretch in which alpha keeps rising or falling.
#[derive(Default, Clone)]
struct Line {
    /// Where the edge being crossed began, and whether it rises.
    edge: Option<(Rgba, bool)>,
    has_edge: bool,
    /// Where the last edge was lost, unless it was the line's first.
    last_lost: [bool; SHADES.len() + 1],
}

impl Line {
    fn step(&mut self, from: Rgba, to: Rgba, edges: &mut Edges) {
        let rises = (from[3].abs_diff(to[3]) >= MIN_ALPHA_STEP).then_some(to[3] > from[3]);
        if rises != self.edge.map(|(_, rises)| rises) {
            self.end_edge(from, edges);
            self.edge = rises.map(|rises| (from, rises));
        }
    }

    fn end_edge(&mut self, end: Rgba, edges: &mut Edges) {
        let Some((start, _)) = self.edge.take() else { return };
        let on_grounds @ [white, black, ..] = SHADES.map(|shade| {
            let [start, end] = [start, end].map(|it| lay_on(shade, brightness(it), it[3]));
            start.abs_diff(end)
        });
        let best = white.max(black);
        if best < MIN_CONTRAST {
            return;
        }
        edges.of_alpha += 1;
        let contrasts = on_grounds.into_iter().chain([brightness(start).abs_diff(brightness(end))]);
        for ((loss, last_lost), contrast) in
            edges.losses.iter_mut().zip(&mut self.last_lost).zip(contrasts)
        {
            let keeps_under = |percent| u32::from(contrast) * 100 < u32::from(best) * percent;
            let is_lost = keeps_under(MIN_KEPT_PERCENT);
            loss.gone_edges += u64::from(keeps_under(MIN_SEEN_PERCENT));
            loss.edges += u64::from(is_lost);
            loss.inner_edges += u64::from(*last_lost);
            loss.contrast += u64::from(contrast);
            *last_lost = is_lost && self.has_edge;
        }
        self.has_edge = true;
    }
}

fn brightness([r, g, b, _]: Rgba) -> u8 {
    luma(r, g, b)
}
