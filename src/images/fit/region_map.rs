//! Where a record's pixels lie in its original, which an earlier fit may have cropped or scaled.

use crate::images::raster::Size;
use crate::records::{Change, Code, Failure, Image, Region};

#[derive(Clone, Copy)]
pub struct RegionMap {
    /// What the pixels show, in the original's pixels.
    pub shown: Region,
    /// The pixels at hand, less any padding.
    pub size: Size,
}

impl RegionMap {
    /// For a record whose bytes have `size`.
    pub fn of(image: &Image, size: Size) -> Self {
        let whole = image.original.map(|it| Size { width: it.width, height: it.height }.whole());
        let is_sound = |shown: &Region| {
            let ends = shown.x.checked_add(shown.width).and(shown.y.checked_add(shown.height));
            ends.is_some() && Size::of(*shown).short() > 0
        };
        let shown = image.region.or(whole).filter(is_sound).unwrap_or(size.whole());
        if !image.changes.contains(&Change::Padded) {
            return Self { shown, size };
        }
        let Size { width, height } = Size::of(shown).within(size.long());
        Self { shown, size: Size { width: width.min(size.width), height: height.min(size.height) } }
    }

    /// The part of `crop` that is shown.
    pub fn clamp(self, crop: Region) -> Result<Region, Failure> {
        let shown = self.shown;
        crop.overlap(shown).ok_or_else(|| {
            let size = format!("{}x{}", shown.width, shown.height);
            Failure::new(
                Code::BadRecord,
                (
                    format!("the region {crop} lies outside the image, which is {size}"),
                    format!("区域 {crop} 在图片之外，图片尺寸为 {size}"),
                ),
                (
                    format!("Give X,Y,W,H within {shown}."),
                    format!("请给出位于 {shown} 之内的 X,Y,W,H。"),
                ),
            )
        })
    }

    /// From the original's pixels to those at hand.
    pub fn inward(self, region: Region) -> Region {
        map(region, self.shown, self.size.whole())
    }

    /// From the pixels at hand to the original's.
    pub fn outward(self, region: Region) -> Region {
        map(region, self.size.whole(), self.shown)
    }
}

/// `region` lies within `from`. The result lies within `to`, and is rounded outwards.
fn map(region: Region, from: Region, to: Region) -> Region {
    let axis = |start: u32, length: u32, from: u32, to: u32| {
        let [start, length, from, to] = [start, length, from, to].map(u64::from);
        let (start, end) = (start * to / from, ((start + length) * to).div_ceil(from));
        (start as u32, (end - start) as u32)
    };
    let (x, width) = axis(region.x - from.x, region.width, from.width, to.width);
    let (y, height) = axis(region.y - from.y, region.height, from.height, to.height);
    Region { x: to.x + x, y: to.y + y, width, height }
}
