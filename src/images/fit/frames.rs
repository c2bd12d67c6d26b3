//! Choosing the frames of an animation that show the most between them.

use crate::images::decode::Player;
use crate::images::fault::Fault;
use crate::images::raster::{Frame, lay_on};
use crate::records::Region;

pub const MAX_FRAMES: u32 = 8;
/// Frames are compared as grids of this many cells a side.
const GRID: u32 = 32;
/// Smaller steps from pixel to pixel are noise or dither, and no edge.
const MIN_STEP: u8 = 32;
const EDGE_KINDS: usize = 256;

/// How many pixels lie on each kind of edge. What only moves leaves these as they are.
type EdgeCounts = [u32; EDGE_KINDS];

/// A frame in brief.
struct Sketch {
    number: u32,
    /// The mean colour of each cell.
    colours: Vec<[u8; 3]>,
    edges: EdgeCounts,
    /// Tells apart frames whose cells have the same means, as when one digit changes.
    checksum: u32,
}

impl Sketch {
    /// What appears or goes counts by the pixel, and what moves only by the root of its area.
    /// So one new line of text counts for more than a pointer, however far that goes.
    fn distance(&self, other: &Self, cell_area: u64) -> u64 {
        let edges = self.edges.iter().zip(&other.edges).map(|(&a, &b)| u64::from(a.abs_diff(b)));
        let samples = self.colours.as_flattened().iter().zip(other.colours.as_flattened());
        // Squares make one changed dialog count for more than noise all over.
        let squares: u64 = samples.map(|(&a, &b)| u64::from(a.abs_diff(b)).pow(2)).sum();
        let repainted = squares * cell_area / (3 * 255 * 255);
        edges.sum::<u64>() + repainted.isqrt() + u64::from(self.checksum != other.checksum)
    }
}

/// The numbers of up to `most` frames that differ within `region`, in order. None if none differ.
///
/// After the last and the first, each is the one least like any that is already chosen.
pub fn choose(player: Player, region: Region, most: u32) -> Result<Vec<u32>, Fault> {
    let sketches = sketch_changes(player, region)?;
    if sketches.len() < 2 {
        return Ok(Vec::new());
    }
    let cell_area = u64::from(region.width.div_ceil(GRID) * region.height.div_ceil(GRID));
    let mut distances = vec![u64::MAX; sketches.len()];
    let mut ends = [sketches.len() - 1, 0].into_iter();
    let mut chosen = Vec::new();
    while chosen.len() < most as usize {
        let unlike = (0..sketches.len()).filter(|&at| distances[at] > 0);
        let farthest = || unlike.rev().max_by_key(|&at| distances[at]);
        let Some(next) = ends.next().or_else(farthest) else { break };
        chosen.push(sketches[next].number);
        for (distance, sketch) in distances.iter_mut().zip(&sketches) {
            *distance = sketch.distance(&sketches[next], cell_area).min(*distance);
        }
    }
    chosen.sort_unstable();
    Ok(chosen)
}

/// One sketch for each frame that differs from the one before it.
fn sketch_changes(mut player: Player, region: Region) -> Result<Vec<Sketch>, Fault> {
    let cells = cells(region);
    let (mut summaries, mut edges) = (vec![Summary::BLANK; cells.len()], [0; EDGE_KINDS]);
    let (mut sketches, mut number) = (Vec::<Sketch>::new(), 0);
    while let Some(changed) = player.advance()? {
        number += 1;
        // An edge also depends on the pixels to its left and above.
        let reach = |it: &Region| Region { width: it.width + 1, height: it.height + 1, ..*it };
        for (summary, &cell) in summaries.iter_mut().zip(&cells) {
            if number == 1 || changed.iter().any(|it| reach(it).overlap(cell).is_some()) {
                let old = std::mem::replace(summary, Summary::of(player.canvas(), cell));
                for ((all, old), new) in edges.iter_mut().zip(old.edges).zip(summary.edges) {
                    *all = *all - old + new;
                }
            }
        }
        let checksums: Vec<_> = summaries.iter().map(|summary| summary.checksum).collect();
        let checksum = crc32fast::hash(checksums.as_flattened());
        if sketches.last().is_none_or(|last| last.checksum != checksum) {
            let colours = summaries.iter().map(|summary| summary.colour).collect();
            sketches.push(Sketch { number, colours, edges, checksum });
        }
    }
    // The last picture goes by the number of the last frame, however long it has stood.
    sketches.last_mut().into_iter().for_each(|last| last.number = number);
    Ok(sketches)
}

fn cells(region: Region) -> Vec<Region> {
    let (width, height) = (region.width.div_ceil(GRID), region.height.div_ceil(GRID));
    let cell = |at| {
        let (x, y) = (region.x + at % GRID * width, region.y + at / GRID * height);
        region.overlap(Region { x, y, width, height })
    };
    (0..GRID * GRID).filter_map(cell).collect()
}

/// What one cell of a frame holds.
#[derive(Clone)]
struct Summary {
    /// The mean, on grey.
    colour: [u8; 3],
    checksum: [u8; 4],
    edges: EdgeCounts,
}

impl Summary {
    const BLANK: Self = Self { colour: [0; 3], checksum: [0; 4], edges: [0; EDGE_KINDS] };

    fn of(canvas: &Frame, cell: Region) -> Self {
        let (mut sums, mut checksum) = ([0; 3], crc32fast::Hasher::new());
        let (mut edges, stride) = ([0; EDGE_KINDS], canvas.band().stride());
        let row_at = |y: u32| canvas.pixels[y as usize * stride..][..stride].as_chunks::<4>().0;
        let across = cell.x as usize..(cell.x + cell.width) as usize;
        for y in cell.y..cell.y + cell.height {
            let (row, above) = (row_at(y), row_at(y.saturating_sub(1)));
            checksum.update(row[across.clone()].as_flattened());
            for x in across.clone() {
                let (here, left, up) = (row[x], row[x.saturating_sub(1)], above[x]);
                let samples = sums.iter_mut().zip(on_grey(here));
                samples.for_each(|(sum, sample)| *sum += u32::from(sample));
                if (here != left || here != up)
                    && let Some(kind) = edge_kind([here, left, up].map(on_grey))
                {
                    edges[kind] += 1;
                }
            }
        }
        let colour = sums.map(|sum| (sum / (cell.width * cell.height)) as u8);
        Self { colour, checksum: checksum.finalize().to_le_bytes(), edges }
    }
}

fn on_grey([r, g, b, alpha]: [u8; 4]) -> [u8; 3] {
    [r, g, b].map(|sample| lay_on(128, sample, alpha))
}

/// A hash of the rough colours of a pixel and two neighbours, if there is an edge between them.
fn edge_kind(pixels @ [here, left, up]: [[u8; 3]; 3]) -> Option<usize> {
    let step = |at: usize| here[at].abs_diff(left[at]).max(here[at].abs_diff(up[at]));
    (step(0).max(step(1)).max(step(2)) >= MIN_STEP).then(|| {
        let rough = pixels.as_flattened().iter().fold(0, |all, &it| all << 3 | u32::from(it >> 5));
        (rough.wrapping_mul(0x9e37_79b1) >> 24) as usize % EDGE_KINDS
    })
}
