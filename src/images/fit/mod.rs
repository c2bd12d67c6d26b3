//! Fitting a record's image to a budget, and saying in the record what was done.

mod advice;
mod frames;
mod ground;
mod ladder;
mod redraw;
mod region_map;
mod text_size;
mod tile;

use std::mem;

use self::frames::MAX_FRAMES;
use self::ground::Transparency;
use self::redraw::Redraw;
use self::region_map::RegionMap;
pub use self::tile::MAX_SLICES;
use super::container::Layout;
use super::decode::{self, Alpha, Source};
use super::fault::{self, Fault};
use super::structure::examine;
use super::{Budget, Structure, inspect, load, memory};
use crate::records::{Change, Data, Failure, Ground, Image, Region, Text};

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
    /// Saves no temporary copy of an image that has no path.
    pub no_save: bool,
}

pub struct Fitted {
    /// With `data`.
    pub image: Image,
    /// The bytes that this fit was the first to change.
    pub replaced: Option<Data>,
    /// What the user should know about parts that a model will miss.
    pub advice: Option<Text>,
}

impl Fit {
    /// Checks the image as it decodes it, with up to `helpers` more threads.
    pub fn apply(&self, mut image: Image, helpers: usize) -> Result<Fitted, Failure> {
        let mut crop = self.crop;
        if crop.is_some() {
            (image.slices, image.omitted) = Default::default();
            return_to_original(&mut image);
        } else if let Some(most) =
            self.max_slices.filter(|&most| image.slices.len() > most as usize)
        {
            let region = image.region;
            if return_to_original(&mut image) {
                (crop, image.slices) = (region, Vec::new());
            } else {
                drop_slices(&mut image, most as usize);
            }
        }
        let slices = mem::take(&mut image.slices);
        let fit = Self { crop, tile: self.tile && slices.is_empty(), ..self.clone() };
        let mut fitted = fit.fit_one(&image, helpers).map_err(|why| image.fail(why))?;
        for slice in slices {
            let slice = fit.fit_one(&slice, helpers).map_err(|why| image.fail(why))?;
            fitted.image.slices.push(slice.image);
            fitted.advice = None;
        }
        Ok(fitted)
    }

    fn fit_one(&self, image: &Image, helpers: usize) -> Result<Fitted, Failure> {
        let data = load(image)?;
        let (found, layout) = examine(&data)?;
        let map = RegionMap::of(image, found.size());
        let crop = self.crop.map(|crop| map.clamp(crop)).transpose()?;
        let mut fitted = Fitted { image: image.clone(), replaced: None, advice: None };
        found.describe(&mut fitted.image);
        fitted.image.file = None;
        fitted.image.region = crop.or(image.region);
        // What was found of the transparency is found anew. A ground that was laid stays.
        fitted.image.ground.take_if(|ground| *ground == Ground::Any);
        let crop = crop.filter(|&crop| crop != map.shown);

        let region = crop.map_or(map.size.whole(), |crop| map.inward(crop));
        let redraw = Redraw::new(self, &data, found, map, region, &fitted.image, helpers);
        let _room = memory::wait_for_room(&found);
        fault::contain(|| {
            if crop.is_some() || !self.keep_pixels(&data, found, &layout, &mut fitted.image)? {
                fitted.advice = redraw.image_and_slices(&mut fitted.image)?;
            }
            match found.frames() {
                Some(_) if self.tile => {
                    let most = self.max_slices.unwrap_or(MAX_FRAMES).min(MAX_FRAMES);
                    fitted.image.slices = redraw.frames(most)?;
                }
                Some(count) => fitted.advice = Some(advice::on_frames(count)),
                None => {}
            }
            Ok(())
        })
        .map_err(|fault| fault.in_format(found.media_type))?;
        if image.original.is_none() && fitted.image.data.as_ref() != Some(&data) {
            fitted.image.original = Some(found.as_original());
            fitted.replaced = Some(data);
        }
        Ok(fitted)
    }

    /// Gives `image` the file without encoding it again, unless it must be.
    fn keep_pixels(
        &self,
        data: &Data,
        found: Structure,
        layout: &Layout,
        image: &mut Image,
    ) -> Result<bool, Fault> {
        // Cutting a motion photo's video may be all that it takes to fit.
        let bytes = if self.exact { data.len() } else { layout.stripped_length(data.len()) };
        let found = Structure { bytes, ..found };
        if found.needs_fitting(&self.budget, self.exact) {
            return Ok(false);
        }
        let stripped = if self.exact { None } else { layout.strip(data).map(Data::from) };
        let kept = stripped.as_ref().unwrap_or(data);
        let alpha = decode::check(kept, &found)?;
        if !self.exact && found.coding.may_be_transparent {
            let Transparency { hides_pixels, ground, .. } = match alpha {
                Alpha::Opaque => Transparency::HARMLESS,
                Alpha::Transparent => Transparency::of(Source::shown(kept, &found, 1)?)?,
                Alpha::Hiding => Transparency { hides_pixels: true, ..Transparency::HARMLESS },
            };
            note(image, [(Change::Cleared, hides_pixels)]);
            if hides_pixels || ground != Ground::Any && !self.keep_transparency {
                return Ok(false);
            }
            image.ground = Some(ground).filter(|&ground| ground == Ground::Any).or(image.ground);
        }
        found.describe(image);
        note(image, [(Change::Stripped, stripped.is_some())]);
        image.data = Some(kept.clone());
        Ok(true)
    }
}

/// Crops and slices are sharpest from the original. Returns whether the record now holds that.
fn return_to_original(image: &mut Image) -> bool {
    let Some(original) = image.original else { return true };
    let Image { path, attachment, extra, .. } = image.clone();
    let fresh = Image { path, attachment, extra, ..Image::default() };
    let hash = fresh.attachment.as_ref().and_then(|attachment| attachment.hash.as_deref());
    let is_same = |data: &Data| {
        inspect(data).is_ok_and(|found| found.as_original() == original)
            && hash.is_none_or(|hash| blake3::hash(data).to_hex().as_str() == hash)
    };
    let Some(data) = load(&fresh).ok().filter(is_same) else { return false };
    *image = Image { data: Some(data), ..fresh };
    true
}

/// With no original to cut again: keeps an animation's last frame, or names the end of a page.
fn drop_slices(image: &mut Image, most: usize) {
    if image.frames.is_some() && most > 0 {
        let last = image.slices.len() - 1;
        image.slices.drain(most - 1..last);
    } else {
        let dropped =
            image.slices.split_off(most).into_iter().filter(|slice| slice.frame.is_none());
        image.omitted =
            dropped.filter_map(|slice| slice.region).chain(image.omitted).reduce(Region::around);
    }
}

fn note(image: &mut Image, changes: impl IntoIterator<Item = (Change, bool)>) {
    for (change, happened) in changes {
        if happened && !image.changes.contains(&change) {
            image.changes.push(change);
        }
    }
}
