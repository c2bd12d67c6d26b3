//! Fitting a record's image to a budget, and saying in the record what was done.

mod ladder;
mod region_map;
mod tile;

use std::{iter, mem};

use image::metadata::Orientation;

use self::ladder::{Encoded, Ladder};
use self::region_map::Place;
pub use self::tile::MAX_SLICES;
use self::tile::Tiling;
use super::encode::LONGEST_SIDE;
use super::fault::{self, Fault};
use super::raster::Size;
use super::render::Scene;
use super::structure::examine;
use super::{Budget, Structure, decode, inspect, load, location};
use crate::records::{Change, Data, Failure, Image, Region, Text};

/// What to ask of wave-shrink.
#[derive(Debug, Clone, Default)]
pub struct Fit {
    pub budget: Budget,
    /// In the original's upright pixels.
    pub crop: Option<Region>,
    pub tile: bool,
    /// Fewer slices than usual, which are scaled down as far as it takes to cover the image.
    pub max_slices: Option<u32>,
    /// Leaves transparency in place even where a model could not read the image without a ground.
    pub keep_transparency: bool,
    /// Leaves an image within budget byte for byte as it is.
    pub exact: bool,
    /// Keeps every colour of a scaled PNG, unless the byte budget forbids it.
    pub lossless: bool,
}

pub struct Fitted {
    /// With `data`.
    pub image: Image,
    /// The bytes that this fit was the first to change.
    pub replaced: Option<Data>,
    /// What the user should know about a long image.
    pub advice: Option<Text>,
}

impl Fit {
    /// Checks the image as it decodes it, with up to `helpers` more threads.
    pub fn apply(&self, mut image: Image, helpers: usize) -> Result<Fitted, Failure> {
        if self.crop.is_some() {
            (image.slices, image.omitted) = Default::default();
            return_to_original(&mut image);
        }
        let slices = mem::take(&mut image.slices);
        let tile = self.tile && slices.is_empty();
        let mut fitted = self.fit_one(&image, tile, helpers).map_err(|why| image.fail(why))?;
        for slice in slices {
            let slice = self.fit_one(&slice, false, helpers).map_err(|why| image.fail(why))?;
            fitted.image.slices.push(slice.image);
            fitted.advice = None;
        }
        Ok(fitted)
    }

    fn fit_one(&self, image: &Image, tile: bool, helpers: usize) -> Result<Fitted, Failure> {
        let data = load(image)?;
        let (found, layout) = examine(&data)?;
        let place = Place::of(image, found.size());
        let crop = self.crop.map(|crop| place.clamp(crop)).transpose()?;
        let mut fitted = Fitted { image: image.clone(), replaced: None, advice: None };
        fitted.image.file = None;
        fitted.image.region = crop.or(image.region);
        let crop = crop.filter(|&crop| crop != place.shown);

        // Cutting a motion photo's video may be all that it takes to fit.
        let may_pass = crop.is_none()
            && !Structure { bytes: 0, ..found }.needs_fitting(&self.budget, self.exact);
        let stripped =
            if may_pass && !self.exact { location::strip_layout(&data, &layout) } else { None };
        let kept = stripped.map_or_else(|| data.clone(), Data::from);
        if may_pass && self.budget.holds_bytes(kept.len()) {
            decode::decode_all(&kept, found.media_type)?;
            Structure { bytes: kept.len(), ..found }.describe(&mut fitted.image);
            note(&mut fitted.image, [(Change::Stripped, kept.len() != data.len())]);
            fitted.image.data = Some(kept);
        } else {
            let region = crop.map_or(place.size.whole(), |crop| place.inward(crop));
            let task = Task { data: &data, found, place, region, tile, helpers };
            fault::contain(|| self.redraw(&task, &mut fitted))
                .map_err(|fault| fault.in_format(found.media_type))?;
        }
        if image.original.is_none() && fitted.image.data.as_ref() != Some(&data) {
            fitted.image.original = Some(found.as_original());
            fitted.replaced = Some(data);
        }
        Ok(fitted)
    }

    /// Decodes once, and encodes the image and any slices.
    fn redraw(&self, task: &Task, fitted: &mut Fitted) -> Result<(), Fault> {
        let Task { data, found, place, region, helpers, .. } = *task;
        let max_side = self.budget.max_side.min(LONGEST_SIDE);
        let is_long = tile::is_long(Size::of(region), max_side);
        let tiling =
            if is_long && task.tile { tile::cut(region, max_side) } else { Tiling::default() };

        let ladder = Ladder::new(self, found, helpers);
        let parts = iter::once((region, Size::of(region).within(max_side))).chain(tiling.slices);
        let views: Vec<_> = parts.map(|(region, size)| ladder.view(region, size)).collect();

        let rendered = Scene::open(data, &found, &views)?.render(&views, helpers)?;
        let slice = Image {
            original: fitted.image.original.or(Some(found.as_original())),
            changes: fitted.image.changes.clone(),
            ..Image::default()
        };
        for (index, (view, rendered)) in views.iter().zip(rendered).enumerate() {
            let encoded = ladder.descend(rendered, view.size, Size::of(view.region))?;
            if index == 0 {
                self.record(&mut fitted.image, task, view.region, encoded);
            } else {
                let mut slice = Image { region: Some(place.outward(view.region)), ..slice.clone() };
                self.record(&mut slice, task, view.region, encoded);
                fitted.image.slices.push(slice);
            }
        }
        if let Some(rest) = tiling.omitted.map(|rest| place.outward(rest)) {
            fitted.image.omitted = Some(rest);
            fitted.advice = Some(advise_on_rest(rest));
        } else if is_long && !task.tile {
            fitted.advice = Some(advise_tiling(Size::of(region), views[0].size));
        }
        Ok(())
    }

    fn record(&self, image: &mut Image, task: &Task, region: Region, encoded: Encoded) {
        let Encoded { bytes, media_type, size, squeezed } = encoded;
        let (found, least_side) = (task.found, self.budget.least_side());
        let is_resized = size != Size::of(region);
        let is_converted = media_type != found.media_type || found.rare_coding;
        let was_heavy = !self.budget.holds_bytes(found.bytes) && size == found.size();
        image.changes.retain(|change| *change != Change::Padded);
        note(
            image,
            [
                (Change::Cropped, region != task.place.size.whole()),
                (Change::Rotated, found.orientation != Orientation::NoTransforms),
                (Change::Resized, is_resized),
                (Change::Padded, size.short() < least_side),
                (Change::Converted, is_converted),
                (Change::Compressed, squeezed || was_heavy),
            ],
        );
        image.media_type = Some(media_type);
        image.width = Some(size.width.max(least_side));
        image.height = Some(size.height.max(least_side));
        image.bytes = Some(bytes.len() as u64);
        image.data = Some(bytes.into());
    }
}

/// One image that must be encoded again.
#[derive(Clone, Copy)]
struct Task<'a> {
    data: &'a [u8],
    found: Structure,
    place: Place,
    /// The part to keep, in the pixels at hand.
    region: Region,
    tile: bool,
    helpers: usize,
}

/// A crop is sharpest from the original, if its file still holds it.
fn return_to_original(image: &mut Image) {
    let Some(original) = image.original else { return };
    let fresh = Image { path: image.path.clone(), extra: image.extra.clone(), ..Image::default() };
    let is_same = |data: &Data| inspect(data).is_ok_and(|found| found.as_original() == original);
    if let Some(data) = load(&fresh).ok().filter(is_same) {
        *image = Image { data: Some(data), ..fresh };
    }
}

fn note(image: &mut Image, changes: impl IntoIterator<Item = (Change, bool)>) {
    for (change, happened) in changes {
        if happened && !image.changes.contains(&change) {
            image.changes.push(change);
        }
    }
}

fn advise_tiling(from: Size, to: Size) -> Text {
    let [from, to] = [from, to].map(|size| format!("{}x{}", size.width, size.height));
    Text::from((
        format!("{from} fitted to {to} is probably unreadable; --tile adds readable slices"),
        format!("{from} 缩小到 {to} 后可能无法辨认；加上 --tile 可得到清晰的分片"),
    ))
}

fn advise_on_rest(rest: Region) -> Text {
    let command = format!("`wave-shrink --tile --crop {rest}`");
    Text::from((
        format!(
            "too long for {MAX_SLICES} slices, so its end is left out; read the rest with {command}"
        ),
        format!("图片过长，{MAX_SLICES} 个分片未能覆盖末尾；请用 {command} 读取其余部分"),
    ))
}
