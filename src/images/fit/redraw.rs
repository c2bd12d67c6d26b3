//! Encoding an image again: the whole of it, its slices, and its frames.

use std::iter;

use image::metadata::Orientation;

use super::ground::{self, Transparency};
use super::ladder::{Encoded, Ladder};
use super::region_map::RegionMap;
use super::text_size::TextMeter;
use super::tile::{Page, Tiling};
use super::{Fit, advice, frames, note};
use crate::images::Structure;
use crate::images::decode::{Player, Source};
use crate::images::encode::LONGEST_SIDE;
use crate::images::fault::Fault;
use crate::images::raster::Size;
use crate::images::render::{Rendered, Scene, View};
use crate::records::{Change, Ground, Image, MediaType, Region, Text};

/// Past this width, scaling the whole from the full-size rows that slices need takes much memory.
const MAX_WIDTH_IN_ONE_PASS: u32 = 16_384;

pub struct Redraw<'a> {
    fit: &'a Fit,
    data: &'a [u8],
    found: Structure,
    map: RegionMap,
    /// The part to keep, in the pixels at hand.
    page: Page,
    ladder: Ladder<'a>,
    /// What every slice's record starts from.
    blank_slice: Image,
    helpers: usize,
}

impl<'a> Redraw<'a> {
    pub fn new(
        fit: &'a Fit,
        data: &'a [u8],
        found: Structure,
        map: RegionMap,
        region: Region,
        image: &Image,
        helpers: usize,
    ) -> Self {
        let max_side = fit.budget.max_side.min(LONGEST_SIDE);
        let page = Page { region, max_side, max_slices: fit.max_slices };
        let blank_slice = Image {
            original: image.original.or(Some(found.as_original())),
            changes: image.changes.clone(),
            region: image.region,
            ground: image.ground,
            ..Image::default()
        };
        let ladder = Ladder::new(fit, found, helpers);
        Self { fit, data, found, map, page, ladder, blank_slice, helpers }
    }

    /// Puts the new bytes and any slices into `image`. Returns what the user should know.
    pub fn image_and_slices(&self, image: &mut Image) -> Result<Option<Text>, Fault> {
        let (page, whole) = (self.page, self.whole_view());
        if !(self.fit.tile && self.found.frames().is_none() && page.is_scaled_down()) {
            let rendered = self.render(&[whole])?.pop().ok_or(Fault::Truncated)?;
            self.encode(image, whole, rendered)?;
            return Ok(page
                .is_long()
                .then(|| advice::on_tiling(Size::of(page.region), whole.size))
                .filter(|_| !self.fit.tile));
        }
        // A long page nearly always gets the slices that its shape suggests, so one pass makes all.
        let stored = Size::of(page.region).turned(self.found.orientation);
        let is_likely = !self.found.is_lossy() && stored.width <= MAX_WIDTH_IN_ONE_PASS;
        let guess = if is_likely { page.cut_by_shape() } else { Tiling::default() };
        let views: Vec<_> = iter::once(whole).chain(self.views(&guess)).collect();
        let scene = Scene::open(self.data, &self.found, &views)?;
        let (mut meter, reduction) = (self.meter(&scene.source), scene.source.reduction);
        let source = scene.source.watched(|row| meter.push(row));
        let mut rendered = Scene { source, ..scene }.render(&views, self.helpers)?;
        self.encode(image, whole, rendered.remove(0))?;

        let tiling = self.choose_tiling(meter, reduction)?;
        let views: Vec<_> = self.views(&tiling).collect();
        if tiling != guess {
            rendered.clear();
            rendered = if views.is_empty() { Vec::new() } else { self.render(&views)? };
        }
        for (view, rendered) in views.into_iter().zip(rendered) {
            let region = Some(self.map.outward(view.region));
            let mut slice = Image { region, ..self.blank_slice.clone() };
            self.encode(&mut slice, view, rendered)?;
            image.slices.push(slice);
        }
        let omitted = tiling.omitted.map(|rest| self.map.outward(rest));
        image.omitted = omitted.or(image.omitted);
        Ok(omitted.map(advice::on_rest))
    }

    /// Up to `most` frames of an animation, as slices.
    pub fn frames(&self, most: u32) -> Result<Vec<Image>, Fault> {
        let (view, open) = (self.whole_view(), || Player::open(self.data, &self.found));
        let numbers = frames::choose(open()?, self.stored_region(), most)?;
        let (mut player, mut shown, mut slices) = (open()?, 0, Vec::new());
        for number in numbers {
            for _ in std::mem::replace(&mut shown, number)..number {
                player.advance()?;
            }
            let scene = Scene::new(player.shown()?, &self.found, &[view]);
            let rendered = scene.render(&[view], self.helpers)?.pop().ok_or(Fault::Truncated)?;
            let (frame, frames) = (Some(number), self.found.frames());
            let mut slice = Image { frame, frames, ..self.blank_slice.clone() };
            self.encode(&mut slice, view, rendered)?;
            slices.push(slice);
        }
        Ok(slices)
    }

    /// `meter` has seen the image, reduced by `reduction`.
    fn choose_tiling(&self, mut meter: TextMeter, reduction: u32) -> Result<Tiling, Fault> {
        let by_shape = self.page.cut_by_shape();
        let is_photo = self.found.is_lossy() && meter.is_photographic();
        // Only a sign of text, as in a translucent window, is worth decoding a photo again.
        if is_photo && by_shape.slices.is_empty() && meter.pitch().is_none() {
            return Ok(by_shape);
        }
        if reduction > 1 {
            let source = Source::shown(self.data, &self.found, 1)?;
            meter = self.meter(&source);
            source.watched(|row| meter.push(row)).drain()?;
        }
        let is_upright = self.found.orientation == Orientation::NoTransforms;
        Ok(match meter.pitch() {
            // A panorama.
            None if is_photo && is_upright => Tiling::default(),
            Some(pitch)
                if is_upright
                    && let Some(mut tiling) = self.page.cut_for_text(pitch, &by_shape) =>
            {
                tiling
                    .slices
                    .retain(|&(region, _)| self.page.is_long() || meter.has_text_in(region));
                tiling
            }
            _ => by_shape,
        })
    }

    fn meter(&self, source: &Source) -> TextMeter {
        TextMeter::new(source, self.stored_region())
    }

    /// Where to look in the rows as they are stored: in a turned image, everywhere.
    fn stored_region(&self) -> Region {
        match self.found.orientation {
            Orientation::NoTransforms => self.page.region,
            turned => self.found.size().turned(turned).whole(),
        }
    }

    fn whole_view(&self) -> View {
        let Page { region, max_side, .. } = self.page;
        self.ladder.view(region, Size::of(region).within(max_side))
    }

    fn views(&self, tiling: &Tiling) -> impl Iterator<Item = View> {
        tiling.slices.iter().map(|&(region, size)| self.ladder.view(region, size))
    }

    fn render(&self, views: &[View]) -> Result<Vec<Rendered>, Fault> {
        Scene::open(self.data, &self.found, views)?.render(views, self.helpers)
    }

    /// Deals with a view's transparency, compresses it, and writes the result into `image`.
    fn encode(&self, image: &mut Image, view: View, rendered: Rendered) -> Result<(), Fault> {
        let descend = |rendered| self.ladder.descend(rendered, view.size, Size::of(view.region));
        if self.fit.exact || !rendered.is_transparent() {
            self.record(image, view.region, descend(rendered)?);
            return Ok(());
        }
        let mut frame = rendered.into_frame()?;
        let Transparency { hides_pixels, ground, shade } =
            Transparency::of(Source::of_frame(&frame))?;
        ground::clear(&mut frame);
        note(image, [(Change::Cleared, hides_pixels)]);

        let may_stay = ground == Ground::Any || self.fit.keep_transparency;
        let transparent = may_stay.then(|| descend(Rendered::Frame(frame.clone()))).transpose()?;
        match transparent {
            Some(encoded) if encoded.media_type == MediaType::Png => {
                image.ground = Some(ground).filter(|&ground| ground == Ground::Any);
                self.record(image, view.region, encoded);
            }
            // JPEG has no transparency, and its encoder lays the image on white.
            Some(encoded) if ground == Ground::Any => self.record(image, view.region, encoded),
            _ => {
                let encoded = descend(Rendered::Frame(ground::flattened(&frame, shade)))?;
                image.ground = Some(ground);
                self.record(image, view.region, encoded);
                note(image, [(Change::Flattened, true)]);
            }
        }
        Ok(())
    }

    fn record(&self, image: &mut Image, region: Region, encoded: Encoded) {
        let Encoded { bytes, media_type, size, squeezed } = encoded;
        let (found, budget) = (self.found, &self.fit.budget);
        let least_side = budget.least_side();
        let is_converted = media_type != found.media_type
            || found.coding.is_rare
            || found.coding.animation.is_some();
        let was_heavy = !budget.holds_bytes(found.bytes) && size == found.size();
        image.changes.retain(|change| *change != Change::Padded);
        note(
            image,
            [
                (Change::Cropped, region != self.map.size.whole()),
                (Change::Rotated, found.orientation != Orientation::NoTransforms),
                (Change::Resized, size != Size::of(region)),
                (Change::Padded, size.short() < least_side),
                (Change::Recoloured, found.needs_recolouring()),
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
