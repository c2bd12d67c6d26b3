//! Fitting on the way out, once for each image and budget.
//!
//! A conversation sends its images with every request, and wave-convert lives for only one. So each
//! result is kept among the temporary files, under a hash of the image and of what was asked.

use std::fs;
use std::path::{Path, PathBuf};

use super::Converter;
use crate::filters::{Fit, Invocation, Passed, Stage};
use crate::images;
use crate::records::{Image, Record};
use crate::store::{private, temp};

/// One result for each image, in order.
pub fn run(images: Vec<Image>, fit: &Fit, converter: &Converter) -> Vec<Passed> {
    if !converter.shrink {
        return images.into_iter().map(Passed::Untouched).collect();
    }
    let invocation = Invocation::from(fit).in_english(true);
    let place =
        |image| converter.writes_files.then(|| place_of(image, &invocation.to_string())).flatten();
    let places: Vec<_> = images.iter().map(place).collect();
    let kept: Vec<_> = places.iter().map(|place| read(place.as_ref()?)).collect();

    let missing = images.iter().zip(&kept).filter(|(_, kept)| kept.is_none());
    let missing: Vec<_> = missing.map(|(image, _)| ((), Ok(image.clone()))).collect();
    let mut stage = (!missing.is_empty()).then(|| Stage::start(invocation, missing.into_iter()));
    let results = images.into_iter().zip(places).zip(kept).map(|((image, place), kept)| {
        if let Some(kept) = kept {
            return Passed::Done(Image {
                attachment: image.attachment,
                extra: image.extra,
                ..kept
            });
        }
        let passed =
            stage.as_mut().and_then(Iterator::next).map_or(Passed::Untouched(image), |((), it)| it);
        if let (Passed::Done(fitted), Some(place)) = (&passed, place) {
            // A fit that cannot be kept is only made again.
            let _ = write(&place, fitted.clone());
        }
        passed
    });
    results.collect()
}

fn place_of(image: &Image, command: &str) -> Option<PathBuf> {
    let mut hasher = blake3::Hasher::new();
    let facts = (
        env!("CARGO_PKG_VERSION"),
        command,
        &image.path,
        image.original,
        image.region,
        image.frame,
    );
    serde_json::to_writer(&mut hasher, &facts).ok()?;
    hasher.update(&images::load(image).ok()?);
    Some(temp::folder().ok()?.join(format!("fit-{}.json", &hasher.finalize().to_hex()[..32])))
}

fn read(place: &Path) -> Option<Image> {
    let Record::Image(image) = serde_json::from_slice(&fs::read(place).ok()?).ok()? else {
        return None;
    };
    // Old temporary files are swept away one by one.
    let is_whole = |image: &Image| {
        image.file.as_ref().and_then(|file| fs::metadata(file).ok()).map(|found| found.len())
            == image.bytes
    };
    (is_whole(&image) && image.slices.iter().all(is_whole)).then_some(image)
}

fn write(place: &Path, mut image: Image) -> std::io::Result<()> {
    let mut slices = std::mem::take(&mut image.slices);
    for image in slices.iter_mut().chain([&mut image]) {
        image.file = Some(temp::save(&image.data.take().unwrap_or_default())?);
    }
    private::write(place, &serde_json::to_vec(&Record::Image(Image { slices, ..image }))?)
}
