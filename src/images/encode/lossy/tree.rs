//! Dividing colour space into cells, one for each entry of a palette.
//!
//! Space is cut in two again and again, always where that removes the most error, and across the
//! direction in which the colours spread most. The cuts form a tree, so a colour finds its cell
//! with no search.

use std::array;

/// A colour's four channels.
pub type Point = [f32; 4];

/// How many colours are looked up together.
pub const AT_ONCE: usize = 8;

const ALPHA: Point = [0.0, 0.0, 0.0, 1.0];
/// A cell with a colour this far from its mean is cut before the others, however rare the colour.
const MAX_RADIUS: f32 = 48.0;

#[derive(Clone, Copy)]
pub struct Sample {
    pub point: Point,
    /// About how many pixels it stands for.
    pub weight: f32,
}

pub struct Tree {
    /// The root comes first.
    nodes: Vec<Node>,
    /// The mean colour of each cell.
    pub means: Vec<Point>,
    /// The samples' squared distances from their cells' means, weighted and summed.
    pub error: f32,
}

/// Colours go on to the node `near`, or if they are beyond the plane to the one after it.
#[derive(Clone, Copy)]
struct Node {
    plane: Plane,
    near: u16,
    /// For a leaf, which leads only to itself.
    cell: u8,
}

#[derive(Clone, Copy)]
struct Plane {
    normal: Point,
    offset: f32,
}

/// The samples at one leaf of the tree, and the best way to cut them.
struct Cell<'a> {
    node: usize,
    samples: &'a mut [Sample],
    mean: Point,
    error: f32,
    plane: Plane,
    need: Need,
    /// How much error the cut removes.
    gain: f32,
}

/// Why a cell should be cut, from the weakest reason to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    None,
    LessError,
    TooWide,
    /// Clear must stay clear, and solid must stay solid.
    MixedAlpha,
}

impl Tree {
    /// Makes `most` cells, or fewer once the mean squared distance is down to `enough`.
    pub fn grow(samples: &mut [Sample], most: usize, enough: f32) -> Self {
        let allowed_error = enough * samples.iter().map(|sample| sample.weight).sum::<f32>();
        let error_of = |cells: &[Cell]| cells.iter().map(|cell| cell.error).sum::<f32>();
        let mut nodes = vec![Node::leaf(0)];
        let mut cells = Vec::from_iter((!samples.is_empty()).then(|| Cell::new(0, samples)));
        while cells.len() < most {
            // Positive floats are in the order of their bits.
            let urgency = |&at: &usize| (cells[at].need, cells[at].gain.to_bits());
            let Some(next) = (0..cells.len()).max_by_key(urgency) else { break };
            match cells[next].need {
                Need::None => break,
                Need::LessError if error_of(&cells) <= allowed_error => break,
                _ => {}
            }
            let cell = cells.swap_remove(next);
            let count = partition(cell.samples, cell.plane);
            if count == 0 || count == cell.samples.len() {
                cells.push(Cell { need: Need::None, ..cell });
                continue;
            }
            nodes[cell.node] = Node { plane: cell.plane, near: nodes.len() as u16, cell: 0 };
            let (near, beyond) = cell.samples.split_at_mut(count);
            cells.extend([Cell::new(nodes.len(), near), Cell::new(nodes.len() + 1, beyond)]);
            nodes.extend([nodes.len(), nodes.len() + 1].map(Node::leaf));
        }
        for (index, cell) in cells.iter().enumerate() {
            nodes[cell.node].cell = index as u8;
        }
        Self { nodes, means: cells.iter().map(|cell| cell.mean).collect(), error: error_of(&cells) }
    }

    /// Each step waits for the one before, so several colours go down the tree side by side.
    pub fn cells_of(&self, points: &[Point; AT_ONCE]) -> [u8; AT_ONCE] {
        let (mut places, mut has_moved) = ([0_u16; AT_ONCE], true);
        while std::mem::take(&mut has_moved) {
            for (place, &point) in places.iter_mut().zip(points) {
                let node = &self.nodes[usize::from(*place)];
                has_moved |= node.near != *place;
                *place = node.near + u16::from(node.plane.is_beyond(point));
            }
        }
        places.map(|place| self.nodes[usize::from(place)].cell)
    }
}

impl Node {
    fn leaf(place: usize) -> Self {
        Self { plane: Plane { normal: [0.0; 4], offset: 0.0 }, near: place as u16, cell: 0 }
    }
}

impl Plane {
    fn is_beyond(self, point: Point) -> bool {
        dot(self.normal, point) > self.offset
    }
}

impl<'a> Cell<'a> {
    fn new(node: usize, samples: &'a mut [Sample]) -> Self {
        let (mut weight, mut sum) = (0.0, [0.0; 4]);
        for sample in &*samples {
            weight += sample.weight;
            sum = add_scaled(sum, sample.point, sample.weight);
        }
        let mean = sum.map(|sum| sum / weight);
        let (mut scatter, mut radius) = ([[0.0; 4]; 4], 0.0);
        for sample in &*samples {
            let away = add_scaled(sample.point, mean, -1.0);
            let weighted = away.map(|part| part * sample.weight);
            scatter = array::from_fn(|row| add_scaled(scatter[row], weighted, away[row]));
            radius = if dot(away, away) > radius { dot(away, away) } else { radius };
        }
        let radius = f32::sqrt(radius);
        let has_alpha = |alpha| samples.iter().any(|sample| sample.point[3] == alpha);
        let is_mixed =
            samples.iter().fold(false, |any, s| any | (s.point[3] != samples[0].point[3]));
        let (plane, need, gain) = if is_mixed && has_alpha(0.0) {
            (Plane { normal: ALPHA, offset: 0.5 }, Need::MixedAlpha, 0.0)
        } else if is_mixed && has_alpha(255.0) {
            (Plane { normal: ALPHA, offset: 254.5 }, Need::MixedAlpha, 0.0)
        } else {
            let (plane, gain) = best_cut(samples, mean, widest_direction(scatter), radius);
            let need = match samples.len() {
                1 => Need::None,
                _ if radius > MAX_RADIUS => Need::TooWide,
                _ => Need::LessError,
            };
            (plane, need, gain)
        };
        let error = (0..4).map(|channel| scatter[channel][channel]).sum();
        Self { node, samples, mean, error, plane, need, gain }
    }
}

/// The matrix's main eigenvector, by power iteration.
fn widest_direction(scatter: [Point; 4]) -> Point {
    let widest = (0..4).max_by(|&a, &b| scatter[a][a].total_cmp(&scatter[b][b]));
    (0..4).fold(array::from_fn(|channel| f32::from(Some(channel) == widest)), |direction, _| {
        let stretched = scatter.map(|row| dot(row, direction));
        let length = dot(stretched, stretched).sqrt().max(f32::MIN_POSITIVE);
        stretched.map(|part| part / length)
    })
}

/// Of some evenly spaced planes across `normal`, the one that removes the most error, and how much.
fn best_cut(samples: &[Sample], mean: Point, normal: Point, radius: f32) -> (Plane, f32) {
    const SLABS: usize = 32;
    let (centre, slabs_per_unit) = (dot(normal, mean), SLABS as f32 / (2.0 * radius));
    let mut slabs = [(0.0, 0.0); SLABS];
    for sample in samples {
        let along = dot(normal, sample.point) - centre;
        let slab = usize::from(((along + radius) * slabs_per_unit) as u8).min(SLABS - 1);
        slabs[slab] = (slabs[slab].0 + sample.weight, slabs[slab].1 + sample.weight * along);
    }
    let all: f32 = slabs.iter().map(|(weight, _)| weight).sum();
    let (mut weight, mut moment, mut best) = (0.0, 0.0, (centre, 0.0));
    for (passed, slab) in (1_u8..).zip(slabs) {
        (weight, moment) = (weight + slab.0, moment + slab.1);
        let gain = moment * moment * all / (weight * (all - weight));
        if gain.is_finite() && gain > best.1 {
            best = (centre - radius + f32::from(passed) / slabs_per_unit, gain);
        }
    }
    (Plane { normal, offset: best.0 }, best.1)
}

/// Moves the samples that are not beyond the plane to the front, and counts them.
fn partition(samples: &mut [Sample], plane: Plane) -> usize {
    let mut count = 0;
    for at in 0..samples.len() {
        let is_near = !plane.is_beyond(samples[at].point);
        samples.swap(count, at);
        count += usize::from(is_near);
    }
    count
}

pub fn dot(a: Point, b: Point) -> f32 {
    (a[0] * b[0] + a[2] * b[2]) + (a[1] * b[1] + a[3] * b[3])
}

pub fn add_scaled(a: Point, b: Point, scale: f32) -> Point {
    array::from_fn(|channel| a[channel] + b[channel] * scale)
}
