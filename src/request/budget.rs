//! The budget for a whole request, and what gives way to meet it.
//!
//! First go old slices, then old images. The question's images and the newest ones stay: those get
//! fewer slices when there are too many, and are compressed when there are too many bytes.

use super::layout::Layout;
use super::picture::{Picture, View, ViewState};
use super::{Converter, notes, refit};
use crate::filters::{Fit, Passed};
use crate::images::{Budget, HARD_SIDE_LIMIT};
use crate::records::{Code, Failure};
use crate::settings::{ImageLimits, Model};

/// Old images go in batches of this share of the budget. The batches are counted from the
/// conversation's start, so the prefix that a provider caches changes only now and then.
const BATCHES_PER_BUDGET: u64 = 5;
/// Room for the captions that compressing an image may add.
const CAPTION_ROOM: u64 = 400;
/// Below this an image shows nothing, so an impossible budget is missed instead.
const MIN_SHARE: u64 = 8_000;

#[derive(Debug, Clone, Copy)]
pub struct RequestBudget {
    pub bytes: u64,
    pub images: usize,
}

impl RequestBudget {
    /// Refuses more new images than one request takes: an answer without some would mislead.
    pub fn admit(model: &Model, new_images: usize) -> Result<(), Failure> {
        let most = Self::under(&model.image).images;
        if new_images <= most || !model.sees() {
            return Ok(());
        }
        let message =
            format!("{new_images} images are more than the {most} that one request takes");
        Err(Failure::new(Code::TooLarge, message, "Attach fewer, or use `wave describe`."))
    }

    pub fn under(limits: &ImageLimits) -> Self {
        let bytes = limits.max_request_bytes.map_or(u64::MAX, Into::into).min(20_000_000);
        let images = limits.max_images.map_or(u32::MAX, Into::into).min(100) as usize;
        Self { bytes, images }
    }
}

/// The budget for one image, tightened by a model's settings.
pub fn budget_under(limits: &ImageLimits) -> Budget {
    let usual = Budget::default();
    Budget {
        max_side: limits.max_side.map_or(u32::MAX, Into::into).min(usual.max_side),
        max_bytes: limits.max_bytes.map_or(u64::MAX, Into::into).min(usual.max_bytes),
        min_side: limits.min_side.unwrap_or(0).max(usual.min_side),
        formats: limits.formats.clone().unwrap_or(usual.formats),
    }
}

/// Brings the pictures within both budgets, and returns what the user should be told.
pub(super) fn meet(
    layout: &Layout,
    pictures: &mut [Picture],
    converter: &Converter,
) -> Vec<String> {
    let limits = &converter.model.image;
    let fit = Fit {
        budget: budget_under(limits),
        exact: converter.exact,
        no_save: !converter.writes_files,
        lossless: converter.lossless,
        ..Fit::default()
    };
    let newest = pictures.iter().rfind(|picture| picture.is_sent()).map(|picture| picture.message);
    let is_old = |picture: &Picture| !picture.is_required && Some(picture.message) < newest;
    let old = (0..pictures.len()).filter(|&at| is_old(&pictures[at])).collect();
    let budget = RequestBudget::under(limits);
    let mut thinning =
        Thinning { layout, pictures, old, budget, fit, converter, warnings: Vec::new() };

    // By expected weights first, so that no image is fitted only to be left out.
    if !thinning.leave_out_old() {
        thinning.meet_count();
    }
    thinning.fit_where(|view| view.needs_fit, thinning.fit.clone());
    if !thinning.leave_out_old() {
        thinning.compress();
    }
    thinning.warnings.dedup();
    thinning.warnings
}

struct Thinning<'a> {
    layout: &'a Layout,
    pictures: &'a mut [Picture],
    /// The indexes of the pictures that may become notes, oldest first.
    old: Vec<usize>,
    budget: RequestBudget,
    fit: Fit,
    converter: &'a Converter,
    warnings: Vec<String>,
}

impl Thinning<'_> {
    /// Whether that was enough.
    fn leave_out_old(&mut self) -> bool {
        let before = self.sent().count();
        let fits = self.in_batches(|picture| &picture.slices, Picture::leave_out_slices)
            || self.in_batches(|picture| std::slice::from_ref(&picture.whole), Picture::leave_out);
        if self.sent().count() < before {
            let warning = "the oldest images or their slices became notes, to keep the request within its budget";
            self.warnings.push(warning.into());
        }
        fits
    }

    /// Applies `leave_out` to the old pictures, a batch at a time, until the request fits.
    fn in_batches(&mut self, views: fn(&Picture) -> &[View], leave_out: fn(&mut Picture)) -> bool {
        let budget = self.budget;
        let is_full = |bytes, count| {
            count >= 2 && bytes >= budget.bytes / BATCHES_PER_BUDGET
                || count >= (budget.images as u64).div_ceil(BATCHES_PER_BUDGET)
        };
        let mut next = 0;
        while !self.fits() {
            if next == self.old.len() {
                return false;
            }
            let (mut bytes, mut count) = (0, 0);
            while let Some(&at) = self.old.get(next).filter(|_| !is_full(bytes, count)) {
                for view in views(&self.pictures[at]).iter().filter(|view| view.is_sent()) {
                    (bytes, count) = (bytes + self.expected_weight(view), count + 1);
                }
                leave_out(&mut self.pictures[at]);
                next += 1;
            }
        }
        true
    }

    fn fits(&self) -> bool {
        let bytes: u64 = self.sent().map(|view| self.expected_weight(view)).sum();
        self.sent().count() <= self.budget.images
            && bytes <= self.budget.bytes
            && bytes + self.layout.text_size(self.pictures) <= self.budget.bytes
    }

    /// Its weight; or before its fit, the share of that which its pixels will keep.
    fn expected_weight(&self, view: &View) -> u64 {
        if !view.needs_fit || !self.converter.shrink {
            return view.weight();
        }
        let (width, height) = view.image.size();
        let scale =
            (f64::from(self.fit.budget.max_side) / f64::from(width.max(height).max(1))).min(1.0);
        ((view.weight() as f64 * scale * scale) as u64).min(self.fit.budget.max_bytes)
    }

    /// Shares the number of images that a request takes among the pictures that are left.
    fn meet_count(&mut self) {
        let wholes = self.pictures.iter().filter(|picture| picture.is_sent()).count();
        let excess = wholes.saturating_sub(self.budget.images);
        let optional = self.pictures.iter_mut().filter(|it| it.is_sent() && !it.is_required);
        for picture in optional.take(excess) {
            picture.leave_out();
            let (name, most) = (picture.whole.image.name(), self.budget.images);
            self.warnings
                .push(format!("{name} became a note, since a request takes only {most} images"));
        }

        let wanted: Vec<_> = self.pictures.iter().map(|picture| picture.sent().count()).collect();
        let mut shares: Vec<_> = wanted.iter().map(|&wanted| wanted.min(1)).collect();
        for _ in shares.iter().sum::<usize>()..self.budget.images {
            // The next image goes to the picture that has the least of what it wants.
            let short = (0..shares.len()).filter(|&at| shares[at] < wanted[at]);
            let Some(at) = short.min_by_key(|&at| shares[at] * 1000 / wanted[at]) else { break };
            shares[at] += 1;
        }
        for at in (0..shares.len()).filter(|&at| shares[at] < wanted[at]) {
            self.slice_again(at, shares[at]);
        }
    }

    /// Covers a picture with `count` images. The overview goes first, as it is the least legible.
    fn slice_again(&mut self, at: usize, count: usize) {
        let picture = &mut self.pictures[at];
        let (name, wanted) = (picture.whole.image.name(), picture.sent().count());
        if (2..picture.slices.len()).contains(&count) {
            let fit = Fit { tile: true, max_slices: Some(count as u32), ..self.fit.clone() };
            if let Some(Passed::Done(image)) =
                refit::run(vec![picture.record()], &fit, self.converter).pop()
                && image.omitted.is_none()
                && (2..=count).contains(&image.slices.len())
            {
                picture.replace(image);
            }
        }
        let outcome = if count > 1
            && picture.slices.len() <= count
            && picture.whole.image.omitted.is_none()
        {
            picture.drop_overview();
            format!(
                "so it goes as {} slices without its overview, which may show less detail",
                picture.sent().count()
            )
        } else {
            picture.keep_first_slices(count - 1);
            format!(
                "so {} of its slices are left out, and parts of it may be unreadable",
                wanted - count
            )
        };
        let most = self.budget.images;
        self.warnings
            .push(format!("{name} needs {wanted} images and a request takes {most}, {outcome}"));
    }

    /// Caps the heaviest images at one size, the largest that lets all of them fit.
    fn compress(&mut self) {
        if !self.converter.shrink || self.fits() {
            return;
        }
        let mut weights: Vec<_> = self.sent().map(View::weight).collect();
        weights.sort_unstable_by(|a, b| b.cmp(a));
        let text = self.layout.text_size(self.pictures) + CAPTION_ROOM * weights.len() as u64;
        let mut room = self.budget.bytes.saturating_sub(text);
        while let Some(&lightest) = weights.last().filter(|&&it| it <= room / weights.len() as u64)
        {
            room -= lightest;
            weights.pop();
        }
        let share = (room / weights.len().max(1) as u64).max(MIN_SHARE);
        if weights.first().is_some_and(|&heaviest| heaviest > share) {
            let most = self.budget.bytes;
            self.warnings.push(format!(
                "images were compressed or scaled down, to keep the request within {most} bytes"
            ));
            let budget = Budget { max_bytes: share, ..self.fit.budget.clone() };
            self.fit_where(|view| view.weight() > share, Fit { budget, ..self.fit.clone() });
        }
    }

    /// Sends views through wave-shrink. Where that is off or fails, only the hard limit holds.
    fn fit_where(&mut self, is_chosen: impl Fn(&View) -> bool, fit: Fit) {
        let views = self
            .pictures
            .iter_mut()
            .filter(|picture| picture.is_sent())
            .flat_map(Picture::views_mut);
        let views: Vec<_> = views.filter(|view| view.is_sent() && is_chosen(view)).collect();
        let results =
            refit::run(views.iter().map(|view| view.image.clone()).collect(), &fit, self.converter);
        for (view, passed) in views.into_iter().zip(results) {
            view.needs_fit = false;
            let (name, (width, height)) = (view.image.name(), view.image.size());
            match passed {
                Passed::Done(image) => view.image = image,
                Passed::Failed(failure) if failure.code == Code::Corrupt => view.fail(failure),
                _ if width.max(height) > HARD_SIDE_LIMIT => {
                    view.state = ViewState::Noted(notes::oversize(&view.image));
                    let size = format!("{width}x{height}, over {HARD_SIDE_LIMIT} px a side");
                    self.warnings.push(format!("{name} became a note: it is {size}"));
                }
                _ if self.converter.shrink => {
                    self.warnings
                        .push(format!("wave-shrink could not fit {name}, so it goes as it is"));
                }
                _ => {}
            }
        }
    }

    fn sent(&self) -> impl Iterator<Item = &View> {
        self.pictures.iter().flat_map(Picture::sent)
    }
}
