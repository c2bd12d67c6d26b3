//! The budget for a whole request.

use super::Converter;
use super::layout::Layout;
use super::picture::{Picture, View};
use crate::images::Budget;

/// Old images go in batches of this share of the budget. The batches are counted from the
/// conversation's start, so the prefix that a provider caches changes only now and then.
const BATCHES_PER_BUDGET: u64 = 5;
/// Room for the captions that compressing an image may add.
const CAPTION_ROOM: u64 = 400;
/// Below this an image shows nothing, so an impossible budget is missed instead.
const MIN_SHARE: u64 = 8_000;

impl Converter {
    pub(super) fn shed(&self, layout: &Layout, pictures: &mut [Picture]) {
        let newest = pictures.iter().rfind(|picture| picture.is_sent()).map(|p| p.message);
        let older = pictures.partition_point(|picture| Some(picture.message) < newest);
        let before = pictures.iter().filter(|picture| picture.is_sent()).count();

        let fits = self.shed_older(layout, pictures, older, |p| &p.slices, Picture::shed_slices)
            || self.shed_older(
                layout,
                pictures,
                older,
                |p| std::slice::from_ref(&p.whole),
                Picture::shed,
            );
        if !fits {
            self.thin_to_count(&mut pictures[older..]);
            self.compress(layout, pictures);
        }
        if before > pictures.iter().filter(|picture| picture.is_sent()).count() {
            self.events
                .warn("the oldest images became notes, to keep the request within its budget");
        }
    }

    /// Applies `drop` to the first `older` pictures, a batch at a time, until the request fits.
    fn shed_older(
        &self,
        layout: &Layout,
        pictures: &mut [Picture],
        older: usize,
        views: fn(&Picture) -> &[View],
        drop: fn(&mut Picture),
    ) -> bool {
        let budget = self.request_budget;
        let mut next = 0;
        while !self.fits(layout, pictures) {
            if next == older {
                return false;
            }
            let (mut bytes, mut count) = (0, 0);
            let is_full = |bytes, count| {
                count >= 2 && bytes >= budget.bytes / BATCHES_PER_BUDGET
                    || count >= (budget.images as u64).div_ceil(BATCHES_PER_BUDGET)
            };
            while next < older && !is_full(bytes, count) {
                for view in views(&pictures[next]).iter().filter(|view| view.is_sent()) {
                    (bytes, count) = (bytes + view.weight(), count + 1);
                }
                drop(&mut pictures[next]);
                next += 1;
            }
        }
        true
    }

    fn fits(&self, layout: &Layout, pictures: &[Picture]) -> bool {
        let budget = self.request_budget;
        let bytes: u64 = sent(pictures).map(View::weight).sum();
        sent(pictures).count() <= budget.images
            && bytes <= budget.bytes
            && bytes + layout.text_size(pictures) <= budget.bytes
    }

    /// Compression cannot help with the number of images.
    fn thin_to_count(&self, newest: &mut [Picture]) {
        let mut count = sent(newest).count();
        for drop in [Picture::shed_slices, Picture::shed] {
            for picture in newest.iter_mut() {
                if count > self.request_budget.images {
                    count -= picture.sent().count();
                    drop(picture);
                    count += picture.sent().count();
                }
            }
        }
    }

    /// Caps the heaviest images at one size, the largest that lets all of them fit.
    fn compress(&self, layout: &Layout, pictures: &mut [Picture]) {
        if !self.shrink || self.fits(layout, pictures) {
            return;
        }
        let mut weights: Vec<_> = sent(pictures).map(View::weight).collect();
        weights.sort_unstable_by(|a, b| b.cmp(a));
        let text = layout.text_size(pictures) + CAPTION_ROOM * weights.len() as u64;
        let mut room = self.request_budget.bytes.saturating_sub(text);
        while let Some(&lightest) = weights.last().filter(|&&w| w <= room / weights.len() as u64) {
            room -= lightest;
            weights.pop();
        }
        let share = (room / weights.len().max(1) as u64).max(MIN_SHARE);
        let views = pictures.iter_mut().filter(|p| p.is_sent()).flat_map(Picture::views_mut);
        let heavy = views.filter(|view| view.weight() > share).collect();
        self.fit(heavy, &Budget { max_bytes: share, ..self.budget.clone() });
    }
}

fn sent(pictures: &[Picture]) -> impl Iterator<Item = &View> {
    pictures.iter().flat_map(Picture::sent)
}
