//! The last check on each image. It reads structure, and leaves pixels to wave-shrink.

use super::picture::{Picture, View, ViewState};
use super::{Converter, budget_under};
use crate::images::{self, Budget};
use crate::records::{Code, Data, Failure, Image};
use crate::store::temp;

/// Fills in each record, and marks the images that are damaged or must be fitted.
pub fn check(pictures: &mut [Picture], converter: &Converter) {
    let (sees, budget) = (converter.model.sees(), budget_under(&converter.model.image));
    for picture in pictures {
        if !sees {
            picture.slices.clear();
        }
        // A tool's image needs a path only when another model must fetch it.
        let mut needs_path = converter.writes_files && !(picture.from_tool && sees);
        for view in picture.views_mut() {
            let needs_path = std::mem::take(&mut needs_path);
            if matches!(view.state, ViewState::Sent)
                && let Err(failure) = admit(view, needs_path, &budget, converter)
            {
                view.fail(failure);
            }
        }
    }
}

fn admit(
    view: &mut View,
    needs_path: bool,
    budget: &Budget,
    converter: &Converter,
) -> Result<(), Failure> {
    let image = &mut view.image;
    let data = images::load(image)?;
    let structure = match images::inspect(&data) {
        Ok(structure) => structure,
        Err(failure) if converter.shrink => return Err(failure),
        Err(failure) => return admit_unmeasured(image, &data, failure),
    };
    structure.describe(image);
    if needs_path && image.path.is_none() {
        image.path = temp::save(&data).ok();
    }
    if !converter.model.sees() {
        return Ok(());
    }
    // Otherwise a file's bytes are read again when they are written, to keep memory flat.
    if let Some(stripped) = (!converter.exact).then(|| images::strip(&data)).flatten() {
        image.bytes = Some(stripped.len() as u64);
        image.data = Some(stripped.into());
    }
    view.needs_fit = !structure.is_ready(&view.image, budget, converter.exact);
    Ok(())
}

/// With fitting off, an image is not dropped just because its size cannot be read.
fn admit_unmeasured(image: &mut Image, data: &Data, why: Failure) -> Result<(), Failure> {
    let is_unmeasured = why.code == Code::Corrupt && images::header_size(data).is_none();
    image.media_type = Some(images::media_type(data).filter(|_| is_unmeasured).ok_or(why)?);
    image.bytes = Some(data.len() as u64);
    Ok(())
}
