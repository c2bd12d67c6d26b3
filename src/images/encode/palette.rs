//! Reducing an image to a palette, transparency included.
//!
//! Colour space is cut in two again and again, always where the error is greatest. The cuts form
//! a tree, so a pixel finds its entry in a few comparisons, with no search.

use std::collections::HashSet;

use super::{Band, Channels, Frame};

type Rgba = [u8; 4];

const ALPHA: usize = 3;
const SAMPLES: usize = 1 << 16;

pub struct Palette {
    colours: Vec<Rgba>,
    /// The root comes first.
    tree: Vec<Node>,
}

#[derive(Clone, Copy)]
enum Node {
    /// Values up to `threshold` go on to the node `low`, and the others to the one after it.
    Cut {
        channel: u8,
        threshold: u8,
        low: u16,
    },
    Entry(u8),
}

/// The samples at one leaf of the tree, and the best way to cut them.
struct Cell {
    node: usize,
    samples: Vec<Rgba>,
    mean: Rgba,
    channel: usize,
    threshold: u8,
    error: f64,
}

impl Palette {
    /// At most `most` colours for `frame`: its own, if it has no more than that.
    pub fn new(frame: &Frame, most: usize) -> Self {
        let samples = few_colours(frame, most).unwrap_or_else(|| sample(frame));
        let mut tree = vec![Node::Entry(0)];
        let mut cells = vec![Cell::new(0, samples)];
        while cells.len() < most {
            let worst = (0..cells.len()).max_by(|&a, &b| cells[a].error.total_cmp(&cells[b].error));
            let Some(worst) = worst.filter(|&worst| cells[worst].error > 0.0) else { break };
            let Cell { node, samples, channel, threshold, .. } = cells.swap_remove(worst);
            let (low, high) = samples.iter().partition(|colour| colour[channel] <= threshold);
            tree[node] = Node::Cut { channel: channel as u8, threshold, low: tree.len() as u16 };
            cells.extend([Cell::new(tree.len(), low), Cell::new(tree.len() + 1, high)]);
            tree.extend([Node::Entry(0); 2]);
        }
        for (index, cell) in cells.iter().enumerate() {
            tree[cell.node] = Node::Entry(index as u8);
        }
        Self { colours: cells.iter().map(|cell| cell.mean).collect(), tree }
    }

    pub fn colours(&self) -> &[Rgba] {
        &self.colours
    }

    /// One byte for each pixel.
    pub fn indices(&self, band: Band) -> Vec<u8> {
        let pixels = band.pixels.chunks_exact(band.channels.count());
        pixels.map(|pixel| self.index(rgba(pixel, band.channels))).collect()
    }

    fn index(&self, colour: Rgba) -> u8 {
        let mut node = 0;
        loop {
            match self.tree[node] {
                Node::Entry(index) => return index,
                Node::Cut { channel, threshold, low } => {
                    node = usize::from(low) + usize::from(colour[usize::from(channel)] > threshold);
                }
            }
        }
    }
}

impl Cell {
    fn new(node: usize, samples: Vec<Rgba>) -> Self {
        let count = samples.len() as f64;
        let moments: [_; 4] = std::array::from_fn(|channel| {
            let values = samples.iter().map(|colour| u64::from(colour[channel]));
            let (sum, squares) = values.fold((0, 0), |(sum, sq), v| (sum + v, sq + v * v));
            let mean = sum as f64 / count;
            (mean, squares as f64 - mean * sum as f64)
        });
        let widest = (0..4).max_by(|&a, &b| moments[a].1.total_cmp(&moments[b].1)).unwrap_or(0);
        let mixes = |alpha| moments[ALPHA].1 > 0.0 && samples.iter().any(|c| c[ALPHA] == alpha);
        // Clear stays clear and solid stays solid, so those are cut off first.
        let (channel, threshold, error) = if mixes(0) {
            (ALPHA, 0, f64::MAX)
        } else if mixes(u8::MAX) {
            (ALPHA, u8::MAX - 1, f64::MAX)
        } else {
            (widest, moments[widest].0 as u8, moments[widest].1)
        };
        let mean = moments.map(|(mean, _)| mean.round() as u8);
        Self { node, samples, mean, channel, threshold, error }
    }
}

fn rgba(pixel: &[u8], channels: Channels) -> Rgba {
    match channels {
        Channels::Grey => [pixel[0], pixel[0], pixel[0], u8::MAX],
        Channels::Rgb => [pixel[0], pixel[1], pixel[2], u8::MAX],
        _ if pixel[ALPHA] == 0 => [0; 4],
        _ => [pixel[0], pixel[1], pixel[2], pixel[ALPHA]],
    }
}

/// Every colour of the frame, unless there are more than `most`.
fn few_colours(frame: &Frame, most: usize) -> Option<Vec<Rgba>> {
    let (mut seen, mut previous) = (HashSet::new(), None);
    for pixel in frame.pixels.chunks_exact(frame.channels.count()) {
        let colour = rgba(pixel, frame.channels);
        if previous.replace(colour) != Some(colour) && seen.insert(colour) && seen.len() > most {
            return None;
        }
    }
    Some(seen.into_iter().collect())
}

fn sample(frame: &Frame) -> Vec<Rgba> {
    let (area, step) = (frame.size.area(), frame.channels.count());
    let colour = |at: usize| rgba(&frame.pixels[at * step..], frame.channels);
    // A fixed stride could fall in step with a pattern in the image.
    let mut random = fastrand::Rng::with_seed(0);
    let mut samples: Vec<_> = (0..SAMPLES).map(|_| colour(random.usize(..area))).collect();
    if frame.channels == Channels::Rgba {
        samples.extend([[0; 4], [u8::MAX; 4]]);
    }
    samples
}
