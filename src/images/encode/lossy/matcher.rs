//! Turning runs into a palette's indices, looking each colour up as seldom as possible.

use super::palette::{Match, Palette};
use super::runs::{Colour, Runs};
use super::{Loss, tree};

/// The cache has two to the power of this many places.
const PLACE_BITS: u32 = 14;
/// The colours that this many runs miss in the cache are looked up together, which is faster.
const BATCH: usize = 256;

/// For one thread and one palette.
#[derive(Default)]
pub struct Matcher {
    cache: Vec<Match>,
    /// One for each run.
    indices: Vec<[u8; 1]>,
}

impl Matcher {
    /// Fills `pixels` with an index for each pixel.
    pub fn map(&mut self, palette: &Palette, runs: &Runs, pixels: &mut Vec<u8>) -> Loss {
        if self.cache.is_empty() {
            self.cache = vec![palette.find([0; _])[0]; 1 << PLACE_BITS];
        }
        self.indices.clear();
        let (mut loss, mut matches) = (Loss::default(), [self.cache[0]; BATCH]);
        for (colours, lengths) in runs.colours.chunks(BATCH).zip(runs.lengths.chunks(BATCH)) {
            self.match_batch(palette, colours, &mut matches);
            for (found, &length) in matches.iter().zip(lengths) {
                loss.add(found.distance(), length);
            }
            self.indices.extend(matches[..colours.len()].iter().map(|found| [found.index()]));
        }
        runs.expand(self.indices.iter().copied(), pixels);
        loss
    }

    fn match_batch(&mut self, palette: &Palette, colours: &[Colour], matches: &mut [Match; BATCH]) {
        let cache = &mut self.cache[..1 << PLACE_BITS];
        let (mut missed, mut count) = ([0_u8; BATCH], 0);
        for (at, (&colour, found)) in colours.iter().zip(&mut *matches).enumerate() {
            *found = cache[place(colour)];
            missed[count % BATCH] = at as u8;
            count += usize::from(found.colour != colour);
        }
        for group in missed[..count].chunks(tree::AT_ONCE) {
            let wanted =
                std::array::from_fn(|at| colours[usize::from(group[at.min(group.len() - 1)])]);
            for (&at, found) in group.iter().zip(palette.find(wanted)) {
                (matches[usize::from(at)], cache[place(found.colour)]) = (found, found);
            }
        }
    }
}

/// Fibonacci hashing.
fn place(colour: Colour) -> usize {
    (colour.wrapping_mul(0x9e37_79b1) >> (32 - PLACE_BITS)) as usize
}
