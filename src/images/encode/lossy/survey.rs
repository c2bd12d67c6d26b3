//! Which colours an image has, and how much of each.

use super::runs::{Colour, ColourMap, ColourSet, Runs};

/// A colour with this many flat squares is a large flat colour. Any patch 23 px across has them.
const MIN_SQUARES: u32 = 4;
/// About this many of the short runs are counted, and all the long ones.
const SAMPLES: usize = 8000;
const LONG_RUN: u8 = 16;
/// A rare colour counts as this many pixels, so that a small icon keeps its hue.
const RARE_WEIGHT: u32 = 4;

/// The colours that fill large flat areas.
pub fn flat_colours(bands: &[Runs]) -> ColourSet {
    let mut squares = ColourMap::<u32>::default();
    for &(colour, count) in bands.iter().flat_map(|band| &band.squares) {
        *squares.entry(colour).or_default() += count;
    }
    squares
        .into_iter()
        .filter(|&(_, count)| count >= MIN_SQUARES)
        .map(|(colour, _)| colour)
        .collect()
}

/// Every colour, unless there are more than `most`.
pub fn few_colours(bands: &[Runs], most: usize) -> Option<ColourSet> {
    let mut seen = ColourSet::default();
    let mut colours = bands.iter().flat_map(|band| &band.colours);
    colours.all(|&colour| !seen.insert(colour) || seen.len() <= most).then_some(seen)
}

/// A sample of the colours, in order, each with about how many pixels it stands for.
pub fn sample(bands: &[Runs]) -> Vec<(Colour, u32)> {
    let step = bands.iter().map(|band| band.colours.len()).sum::<usize>().div_ceil(SAMPLES);
    let mut weights = ColourMap::<u32>::default();
    weights.reserve(SAMPLES);
    let mut add = |colour, weight| *weights.entry(colour).or_default() += weight;
    // A fixed stride could fall in step with a pattern in the image.
    let mut random = fastrand::Rng::with_seed(0);
    let mut is_seen = vec![false; 1 << 16];
    for band in bands {
        // Most long runs have the colour of the one before.
        let mut long = (0, 0);
        for (colour, length) in band.iter() {
            if !std::mem::replace(&mut is_seen[neighbourhood(colour)], true) {
                add(colour, RARE_WEIGHT);
            }
            let counted = if length >= LONG_RUN { length.into() } else { 0 };
            if (counted > 0) & (colour != long.0) {
                add(long.0, long.1);
                long = (colour, 0);
            }
            long.1 += counted;
        }
        add(long.0, long.1);
        for (colours, lengths) in band.colours.chunks(step).zip(band.lengths.chunks(step)) {
            let at = random.u32(..colours.len() as u32) as usize;
            if lengths[at] < LONG_RUN {
                add(colours[at], u32::from(lengths[at]) * colours.len() as u32);
            }
        }
    }
    let mut sample: Vec<_> = weights.into_iter().filter(|&(_, weight)| weight > 0).collect();
    sample.sort_unstable_by_key(|&(colour, _)| colour);
    sample
}

/// The top four bits of each channel.
fn neighbourhood(colour: Colour) -> usize {
    let top = colour & 0xf0f0_f0f0;
    usize::from((top >> 4 | top >> 16) as u16)
}
