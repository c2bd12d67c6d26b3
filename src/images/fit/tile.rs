//! Where to cut a long image so that its text stays readable.

use crate::images::raster::Size;
use crate::records::Region;

const LONG_RATIO: f64 = 2.25;
/// Below this scale, ordinary text on a page stops being readable.
const READABLE_SCALE: f64 = 0.7;
pub const MAX_SLICES: u32 = 16;
/// How much of a slice the next one repeats, so that a line cut in one is whole in the other.
const DEFAULT_OVERLAP: f64 = 1.0 / 8.0;
const MIN_OVERLAP: f64 = 1.0 / 16.0;

#[derive(Default)]
pub struct Tiling {
    /// Each slice's region, and the size to show it at.
    pub slices: Vec<(Region, Size)>,
    pub omitted: Option<Region>,
}

/// Whether fitting `size` whole would leave it unreadable, where slices would not.
pub fn is_long(size: Size, max_side: u32) -> bool {
    let long = f64::from(size.long());
    long > LONG_RATIO * f64::from(size.short()) && f64::from(max_side) / long < READABLE_SCALE
}

pub fn cut(page: Region, max_side: u32) -> Tiling {
    let size = Size::of(page);
    let (length, side) = (f64::from(size.long()), f64::from(max_side));
    // How many slice lengths the most slices span.
    let most_span = f64::from(MAX_SLICES) - f64::from(MAX_SLICES - 1) * MIN_OVERLAP;
    let sharpest = (side / f64::from(size.short())).min(1.0);
    // A somewhat smaller scale is better than a missing end, as long as it stays readable.
    let covering = side * most_span / length;
    let scale = if covering >= READABLE_SCALE { sharpest.min(covering) } else { sharpest };

    let longest = (side / scale).round();
    let covered = length.min((longest * most_span + f64::from(MAX_SLICES)).floor());
    let overlap = longest * DEFAULT_OVERLAP;
    let count = ((covered - overlap) / (longest - overlap)).ceil().clamp(2.0, MAX_SLICES.into());
    let slice = ((covered + (count - 1.0) * overlap) / count).ceil().min(longest);

    let part = |start: f64, length: f64| {
        let (start, length) = (start as u32, length as u32);
        if page.height > page.width {
            Region { y: page.y + start, height: length, ..page }
        } else {
            Region { x: page.x + start, width: length, ..page }
        }
    };
    let slices = (0..count as u32).map(|index| {
        let region = part(((covered - slice) * f64::from(index) / (count - 1.0)).round(), slice);
        let size = Size::of(region);
        (region, size.within(((f64::from(size.long()) * scale).round() as u32).min(max_side)))
    });
    let omitted = (covered < length).then(|| part(covered, length - covered));
    Tiling { slices: slices.collect(), omitted }
}
