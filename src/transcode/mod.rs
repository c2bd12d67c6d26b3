//! `--convert`: HEIC, AVIF, TIFF, BMP, SVG and PDF as images that a model takes.
//!
//! Only wave-paste calls `Document::render`, so that pixels stay out of wave's own process.
//! Counting pages decodes none, and is safe anywhere.

pub mod bitmap;
mod cache;
mod converter;
mod document;
mod heif;
mod levels;
mod pages;
mod pdf;
mod svg;
mod tiff;

pub use self::converter::installed;
pub use self::document::Document;
pub use self::pages::PageRange;
use crate::images::OtherFormat;
use crate::records::{Failure, Image};
use crate::store::temp;

/// One record for each page of a PDF or TIFF, not converted yet. Any other image stays as it is.
pub fn split(image: Image) -> Vec<Result<Image, Failure>> {
    let format = OtherFormat::of_record(&image);
    if !format.is_some_and(OtherFormat::has_pages) || image.page.is_some() {
        return vec![Ok(image)];
    }
    let pages = |mut image: Image| {
        if let Some(data) = image.data.take() {
            let saved = temp::save(&data);
            image.file = Some(saved.map_err(|error| Failure::io(&std::env::temp_dir(), &error))?);
            image.path = image.path.or_else(|| image.file.clone());
        }
        let Some(document) = image.source_file().and_then(Document::at) else {
            return Ok(vec![image]);
        };
        let document = document?;
        let pages = document.select(None)?.into_iter();
        Ok(pages
            .map(|page| Image { page, pages: document.page_count(), ..image.clone() })
            .collect())
    };
    match pages(image.clone()) {
        Ok(pages) => pages.into_iter().map(Ok).collect(),
        Err(failure) => vec![Err(image.fail(failure))],
    }
}
