//! Choosing the frames of an animation that show the most between them.

use crate::images::decode::Player;
use crate::images::fault::Fault;
use crate::images::raster::{Frame, lay_on};
use crate::records::Region;

pub const MAX_FRAMES: u32 = 8;
/// Frames are compared as grids of this many cells a side.
const GRID: u32 = 32;

/// A frame in brief.
struct Sketch {
    number: u32,
    /// The mean colour of each cell.
    colours: Vec<[u8; 3]>,
    /// Tells apart frames whose cells have the same means, as when one digit changes.
    checksum: u32,
}

impl Sketch {
    /// Squares make one changed dialog count for more than noise all over.
    fn distance(&self, other: &Self) -> u32 {
        let samples = self.colours.as_flattened().iter().zip(other.colours.as_flattened());
        let squares = samples.map(|(&a, &b)| u32::from(a.abs_diff(b)).pow(2));
        squares.sum::<u32>() + u32::from(self.checksum != other.checksum)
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
    let mut distances = vec![u32::MAX; sketches.len()];
    let mut ends = [sketches.len() - 1, 0].into_iter();
    let mut chosen = Vec::new();
    while chosen.len() < most as usize {
        let unlike = (0..sketches.len()).filter(|&at| distances[at] > 0);
        let farthest = || unlike.rev().max_by_key(|&at| distances[at]);
        let Some(next) = ends.next().or_else(farthest) else { break };
        chosen.push(sketches[next].number);
        for (distance, sketch) in distances.iter_mut().zip(&sketches) {
            *distance = sketch.distance(&sketches[next]).min(*distance);
        }
    }
    chosen.sort_unstable();
    Ok(chosen)
}

/// One sketch for each frame that differs from the one before it.
fn sketch_changes(mut player: Player, region: Region) -> Result<Vec<Sketch>, Fault> {
    let cells = cells(region);
    let (mut colours, mut checksums) = (vec![[0; 3]; cells.len()], vec![[0; 4]; cells.len()]);
    let (mut sketches, mut number) = (Vec::<Sketch>::new(), 0);
    while let Some(changed) = player.advance()? {
        number += 1;
        for (at, &cell) in cells.iter().enumerate() {
            if number == 1 || changed.iter().any(|it| it.overlap(cell).is_some()) {
                (colours[at], checksums[at]) = summarise(player.canvas(), cell);
            }
        }
        let checksum = crc32fast::hash(checksums.as_flattened());
        if sketches.last().is_none_or(|last| last.checksum != checksum) {
            sketches.push(Sketch { number, colours: colours.clone(), checksum });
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

/// A cell's mean colour on grey, and a checksum of its pixels.
fn summarise(canvas: &Frame, cell: Region) -> ([u8; 3], [u8; 4]) {
    let (mut sums, mut checksum) = ([0; 3], crc32fast::Hasher::new());
    for row in canvas.band().rows().skip(cell.y as usize).take(cell.height as usize) {
        let row = &row[cell.x as usize * 4..][..cell.width as usize * 4];
        checksum.update(row);
        for &[r, g, b, alpha] in row.as_chunks().0 {
            let samples = sums.iter_mut().zip([r, g, b]);
            samples.for_each(|(sum, sample)| *sum += u32::from(lay_on(128, sample, alpha)));
        }
    }
    let means = sums.map(|sum| (sum / (cell.width * cell.height)) as u8);
    (means, checksum.finalize().to_le_bytes())
}
