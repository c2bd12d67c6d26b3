//! A palette, transparency included, and finding a colour's entry in it.

use std::array;

use super::matcher::Matcher;
use super::runs::{Colour, ColourMap, ColourSet, Runs, distance};
use super::tree::{AT_ONCE, Point, Sample, Tree, add_scaled, dot};
use super::{Band, Frame, MAX_DISTANCE, RunImage, survey};

/// If the tree's entry for a colour is further than this squared distance, all entries are tried.
const SEARCH_BEYOND: u32 = 400;
const REFINING_ROUNDS: usize = 4;
/// How many entries are tried at once.
const LANES: usize = 8;

pub struct Palette {
    /// One for each cell of the tree, and then the exact ones.
    colours: Vec<[u8; 4]>,
    /// The same, channel by channel, so that a search vectorises.
    lanes: Vec<[[f32; LANES]; 4]>,
    exact: ColourMap<u8>,
    samples: Vec<Sample>,
    tree: Tree,
    search_beyond: u32,
}

/// A colour's entry in a palette.
#[derive(Clone, Copy)]
pub struct Match {
    pub colour: Colour,
    distance_and_index: u32,
}

impl Match {
    pub fn index(self) -> u8 {
        self.distance_and_index as u8
    }

    /// Squared.
    pub fn distance(self) -> u32 {
        self.distance_and_index >> 8
    }
}

impl Palette {
    /// At most `most` colours for `frame`: its own, if it has no more than that.
    pub fn new(frame: &Frame, most: usize) -> Self {
        Self::closest(&RunImage::of(frame, 0), most)
    }

    pub(super) fn closest(image: &RunImage, most: usize) -> Self {
        let flat = || Some(survey::flat_colours(&image.0)).filter(|flat| flat.len() <= most / 2);
        let exact = survey::few_colours(&image.0, most).or_else(flat).unwrap_or_default();
        // Most colours of a photo are far from any entry, and searching for them all would be slow.
        Self { search_beyond: MAX_DISTANCE.pow(2), ..Self::choose(image, &exact, most, 0.0) }
    }

    /// Has each of `exact`, and at most `most` colours in all. It stops short of that once the
    /// other pixels are within a mean squared distance of `enough`.
    pub(super) fn choose(image: &RunImage, exact: &ColourSet, most: usize, enough: f32) -> Self {
        let others =
            survey::sample(&image.0).into_iter().filter(|(colour, _)| !exact.contains(colour));
        let mut samples: Vec<_> = others
            .map(|(colour, weight)| Sample { point: point_of(colour), weight: weight as f32 })
            .collect();
        let tree = Tree::grow(&mut samples, most - exact.len(), enough);

        let mut in_order = Vec::from_iter(exact.iter().copied());
        in_order.sort_unstable();
        let mut colours = Vec::from_iter(tree.means.iter().copied().map(rounded));
        let exact =
            in_order.iter().copied().zip((colours.len()..).map(|index| index as u8)).collect();
        colours.extend(in_order.into_iter().map(Colour::to_le_bytes));
        Self {
            lanes: in_lanes(&colours),
            colours,
            exact,
            samples,
            tree,
            search_beyond: SEARCH_BEYOND,
        }
    }

    /// Gains about a decibel by k-means, and makes finding entries several times slower.
    pub(super) fn refine(&mut self) {
        self.search_beyond = 0;
        for _ in 0..REFINING_ROUNDS {
            let mut sums = [([0.0; 4], 0.0); 256];
            for &Sample { point, weight } in &self.samples {
                let (sum, all) = &mut sums[usize::from(self.nearest(point))];
                (*sum, *all) = (add_scaled(*sum, point, weight), *all + weight);
            }
            let free = self.colours.iter_mut().take(self.tree.means.len());
            for (colour, (sum, weight)) in free.zip(sums).filter(|(_, (_, weight))| *weight > 0.0) {
                let [r, g, b, _] = rounded(sum.map(|sum| sum / weight));
                *colour = [r, g, b, colour[3]];
            }
            self.lanes = in_lanes(&self.colours);
        }
    }

    /// The sum of squared distances over the image that a sample suggests, before any refining.
    pub(super) fn expected_error(&self) -> f64 {
        self.tree.error.into()
    }

    /// Red, green, blue and alpha.
    pub fn colours(&self) -> &[[u8; 4]] {
        &self.colours
    }

    /// One byte for each pixel.
    pub fn indices(&self, band: Band) -> Vec<u8> {
        let mut indices = Vec::new();
        Matcher::default().map(self, &Runs::of(band), &mut indices);
        indices
    }

    pub(super) fn find(&self, colours: [Colour; AT_ONCE]) -> [Match; AT_ONCE] {
        let cells = self.tree.cells_of(&colours.map(point_of));
        array::from_fn(|at| {
            let colour = colours[at];
            let found = self.match_with(colour, *self.exact.get(&colour).unwrap_or(&cells[at]));
            if found.distance() > self.search_beyond { self.improve(found) } else { found }
        })
    }

    fn improve(&self, found: Match) -> Match {
        let nearest = self.match_with(found.colour, self.nearest(point_of(found.colour)));
        // A solid or a clear pixel may not become translucent.
        let alpha = |found: Match| self.colours[usize::from(found.index())][3];
        let loses_alpha = matches!(found.colour >> 24, 0 | 255) && alpha(nearest) != alpha(found);
        if loses_alpha { found } else { nearest }
    }

    fn match_with(&self, colour: Colour, index: u8) -> Match {
        let distance = distance(colour, Colour::from_le_bytes(self.colours[usize::from(index)]));
        Match { colour, distance_and_index: distance << 8 | u32::from(index) }
    }

    fn nearest(&self, point: Point) -> u8 {
        // With the index in its lowest bits, the least distance also names its entry.
        let mut least = [f32::MAX; LANES];
        for (first, entries) in (0..).step_by(LANES).zip(&self.lanes) {
            for (lane, least) in least.iter_mut().enumerate() {
                let away = array::from_fn(|channel| entries[channel][lane] - point[channel]);
                let bits = (dot(away, away) + 1.0).to_bits() & !0xff | (first + lane as u32);
                let tagged = f32::from_bits(bits);
                *least = if tagged < *least { tagged } else { *least };
            }
        }
        least.into_iter().fold(f32::MAX, f32::min).to_bits() as u8
    }
}

fn in_lanes(colours: &[[u8; 4]]) -> Vec<[[f32; LANES]; 4]> {
    // Spare lanes hold a colour that is near nothing.
    let value =
        |colour: Option<&[u8; 4]>, channel: usize| colour.map_or(1e6, |c| c[channel].into());
    let groups = colours.chunks(LANES);
    groups
        .map(|group| {
            array::from_fn(|channel| array::from_fn(|lane| value(group.get(lane), channel)))
        })
        .collect()
}

fn point_of(colour: Colour) -> Point {
    colour.to_le_bytes().map(f32::from)
}

fn rounded(point: Point) -> [u8; 4] {
    point.map(|channel| channel.round() as u8)
}
