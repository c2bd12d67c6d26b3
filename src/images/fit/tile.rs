//! Where to cut an image so that its text stays readable.

use crate::images::raster::Size;
use crate::records::Region;

const LONG_RATIO: f64 = 2.25;
/// Below this scale, ordinary text on a page stops being readable.
const READABLE_SCALE: f64 = 0.7;
/// Text is at risk where scaling leaves its strokes fewer pixels apart than this. OCR then
/// finds under 95% of its words, in fonts of 11 to 26 px.
const MIN_PITCH: f64 = 2.85;
/// What slices aim for.
const GOOD_PITCH: f64 = 3.35;
/// Slices that enlarge text by less are not worth their tokens.
const MIN_GAIN: f64 = 1.1;
pub const MAX_SLICES: u32 = 16;
/// How much of a slice the next one repeats, so that a line cut in one is whole in the other.
const DEFAULT_OVERLAP: f64 = 1.0 / 8.0;
const MIN_OVERLAP: f64 = 1.0 / 16.0;

#[derive(Default, PartialEq)]
pub struct Tiling {
    /// Each slice's region, and the size to show it at, in reading order.
    pub slices: Vec<(Region, Size)>,
    pub omitted: Option<Region>,
    scale: f64,
}

/// What there is to cut, and how far.
#[derive(Clone, Copy)]
pub struct Page {
    pub region: Region,
    pub max_side: u32,
    /// With this, slices cover the page however small that makes them.
    pub max_slices: Option<u32>,
}

impl Page {
    /// Whether its shape alone leaves it unreadable when fitted whole.
    pub fn is_long(self) -> bool {
        let size = Size::of(self.region);
        f64::from(size.long()) > LONG_RATIO * f64::from(size.short())
            && self.whole_scale() < READABLE_SCALE
    }

    /// Whether slices could be sharper than the whole.
    pub fn is_scaled_down(self) -> bool {
        self.whole_scale() * MIN_GAIN < 1.0
    }

    /// One row or column of slices for a long page, and otherwise none.
    pub fn cut_by_shape(self) -> Tiling {
        if !self.is_long() {
            return Tiling::default();
        }
        let strip = self.strip();
        match self.max_slices {
            Some(most) if strip.slices.len() > most as usize || strip.omitted.is_some() => {
                self.fewest_slices(strip.scale, self.whole_scale()).unwrap_or_default()
            }
            _ => strip,
        }
    }

    /// Sharper slices than `by_shape`, if text of this pitch needs them.
    pub fn cut_for_text(self, pitch: f64, by_shape: &Tiling) -> Option<Tiling> {
        let scale = by_shape.scale.max(self.whole_scale());
        (pitch * scale < MIN_PITCH).then(|| self.fewest_slices(GOOD_PITCH / pitch, scale))?
    }

    fn whole_scale(self) -> f64 {
        f64::from(self.max_side) / f64::from(Size::of(self.region).long())
    }

    /// The scale at which `count` slices just span `length`.
    fn scale_for(self, count: u32, length: u32) -> f64 {
        f64::from(self.max_side) * span(count) / f64::from(length)
    }

    /// The smallest grid that reaches the scale `wanted`, or else the sharpest that is allowed.
    /// `None` if that gains nothing on the scale `to_beat`.
    fn fewest_slices(self, wanted: f64, to_beat: f64) -> Option<Tiling> {
        let most = self.max_slices.unwrap_or(MAX_SLICES);
        let Region { width, height, .. } = self.region;
        let grids =
            (1..=most).flat_map(|across| (1..=most / across).map(move |down| [across, down]));
        let scale = |[across, down]: [u32; 2]| {
            self.scale_for(across, width).min(self.scale_for(down, height)).min(1.0)
        };
        let merit =
            |grid: [u32; 2]| [scale(grid).min(wanted), -f64::from(grid[0] * grid[1]), scale(grid)];
        let best =
            grids.reduce(|best, grid| if merit(grid) > merit(best) { grid } else { best })?;
        (scale(best) > to_beat * MIN_GAIN).then(|| self.grid(self.region, best, scale(best)))
    }

    fn strip(self) -> Tiling {
        let (page, size) = (self.region, Size::of(self.region));
        let sharpest = self.scale_for(1, size.short()).min(1.0);
        // A somewhat smaller scale is better than a missing end, as long as it stays readable.
        let covering = self.scale_for(MAX_SLICES, size.long());
        let scale = if covering >= READABLE_SCALE { sharpest.min(covering) } else { sharpest };

        let longest = (f64::from(self.max_side) / scale).round();
        let covered = size.long().min((longest * span(MAX_SLICES)) as u32 + MAX_SLICES);
        let overlap = longest * DEFAULT_OVERLAP;
        let count = (((f64::from(covered) - overlap) / (longest - overlap)).ceil() as u32)
            .clamp(2, MAX_SLICES);
        let left = size.long() - covered;
        let (part, grid, rest) = if page.height > page.width {
            let rest = Region { y: page.y + covered, height: left, ..page };
            (Region { height: covered, ..page }, [1, count], rest)
        } else {
            let rest = Region { x: page.x + covered, width: left, ..page };
            (Region { width: covered, ..page }, [count, 1], rest)
        };
        Tiling { omitted: (left > 0).then_some(rest), ..self.grid(part, grid, scale) }
    }

    /// Equal slices, spread evenly over `part`.
    fn grid(self, part: Region, [across, down]: [u32; 2], scale: f64) -> Tiling {
        let longest = (f64::from(self.max_side) / scale).round();
        let spread = move |start: u32, length: u32, count: u32| {
            let [length, parts] = [length, count].map(f64::from);
            let roomy = (length + (parts - 1.0) * longest * DEFAULT_OVERLAP) / parts;
            let slice = roomy.min(longest).max(length / parts).ceil().min(length);
            let stride = (length - slice) / (parts - 1.0).max(1.0);
            (0..count)
                .map(move |at| (start + (stride * f64::from(at)).round() as u32, slice as u32))
        };
        let regions = spread(part.y, part.height, down).flat_map(|(y, height)| {
            spread(part.x, part.width, across).map(move |(x, width)| Region { x, y, width, height })
        });
        let slices = regions.map(|region| {
            let size = Size::of(region);
            (
                region,
                size.within(((f64::from(size.long()) * scale).round() as u32).min(self.max_side)),
            )
        });
        Tiling { slices: slices.collect(), omitted: None, scale }
    }
}

/// How many times its own length a slice and the `count - 1` after it reach.
fn span(count: u32) -> f64 {
    f64::from(count) - f64::from(count - 1) * MIN_OVERLAP
}
