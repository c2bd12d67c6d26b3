//! The last check on each image. It reads structure, and leaves pixels to wave-shrink.

use super::picture::{Picture, State, View};
use super::{Converter, notes};
use crate::filters::{Fit, Passed, Stage};
use crate::images::{self, Budget, HARD_SIDE_LIMIT};
use crate::records::{Code, Data, Failure, Image};
use crate::store::temp;

impl Converter {
    pub(super) fn gate(&self, pictures: &mut [Picture]) {
        let sees = self.model.sees();
        let mut unfit = Vec::new();
        for picture in pictures {
            if !sees {
                picture.slices.clear();
            }
            // A tool's image needs a path only when another model must fetch it.
            let mut needs_path = !(picture.from_tool && sees);
            for view in picture.views_mut() {
                let needs_path = std::mem::take(&mut needs_path);
                if matches!(view.state, State::Sent) {
                    match self.admit(&mut view.image, needs_path) {
                        Ok(true) => {}
                        Ok(false) => unfit.push(view),
                        Err(failure) => view.fail(failure),
                    }
                }
            }
        }
        self.fit(unfit, &self.budget);
    }

    /// Fills in the record, and says whether the image may go as it is.
    fn admit(&self, image: &mut Image, needs_path: bool) -> Result<bool, Failure> {
        let data = images::load(image)?;
        let structure = match images::inspect(&data) {
            Ok(structure) => structure,
            Err(failure) => return self.admit_unmeasured(image, &data, failure),
        };
        structure.describe(image);
        if needs_path && image.path.is_none() {
            image.path = temp::save(&data).ok();
        }
        if !self.model.sees() {
            return Ok(true);
        }
        // Otherwise a file's bytes are read again when they are written, to keep memory flat.
        if let Some(stripped) = (!self.exact).then(|| images::strip(&data)).flatten() {
            image.bytes = Some(stripped.len() as u64);
            image.data = Some(stripped.into());
        }
        Ok(!structure.needs_fitting(&self.budget, self.exact))
    }

    /// With fitting off, an image is not dropped just because its size cannot be read.
    fn admit_unmeasured(
        &self,
        image: &mut Image,
        data: &Data,
        why: Failure,
    ) -> Result<bool, Failure> {
        let is_unmeasured = why.code == Code::Corrupt && images::header_size(data).is_none();
        let media_type = images::media_type(data).filter(|_| is_unmeasured && !self.shrink);
        image.media_type = Some(media_type.ok_or(why)?);
        image.bytes = Some(data.len() as u64);
        Ok(true)
    }

    /// Sends `views` through wave-shrink. Where that is off or fails, only the hard limit holds.
    pub(super) fn fit(&self, views: Vec<&mut View>, budget: &Budget) {
        let inputs: Vec<_> = views.iter().map(|view| ((), Ok(view.image.clone()))).collect();
        let fit = Fit { budget: budget.clone(), exact: self.exact, ..Fit::default() };
        let mut stage = (self.shrink && !inputs.is_empty())
            .then(|| Stage::start(fit.invocation().in_english(true), inputs.into_iter()));
        for view in views {
            match stage.as_mut().and_then(Iterator::next) {
                Some(((), Passed::Done(image))) => view.image = image,
                Some(((), Passed::Failed(failure))) if failure.code == Code::Corrupt => {
                    view.fail(failure)
                }
                _ => self.pass_unfitted(view),
            }
        }
    }

    fn pass_unfitted(&self, view: &mut View) {
        let (name, (width, height)) = (view.image.name(), view.image.size());
        if width.max(height) > HARD_SIDE_LIMIT {
            view.state = State::Noted(notes::oversize(&view.image));
            self.events.warn(format!(
                "{name} became a note: it is {width}x{height}, over {HARD_SIDE_LIMIT} px a side"
            ));
        } else if self.shrink {
            self.events.warn(format!("wave-shrink could not fit {name}, so it goes as it is"));
        }
    }
}
