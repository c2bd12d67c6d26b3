//! `wave-paste --convert`, for an image or a document that already has a record.

use super::ingest::read_records;
use super::{Filter, Ingest, Invocation};
use crate::images::OtherFormat;
use crate::records::{Event, Failure, Image};
use crate::transcode::PageRange;

/// `image` converted, if that is allowed and needed. Of a document it is the page that it names.
pub(super) fn one(ingest: &Ingest, image: Image) -> Result<Image, Failure> {
    if !ingest.convert || OtherFormat::of_record(&image).is_none() {
        return Ok(image);
    }
    let page = PageRange::only(image.page.unwrap_or(1));
    pages(ingest, &image, page).pop().unwrap_or(Ok(image))
}

/// The pages of `image` in `range`, not fitted yet. They keep its path and its unknown fields.
pub fn pages(ingest: &Ingest, image: &Image, range: PageRange) -> Vec<Result<Image, Failure>> {
    let file = image.source_file().filter(|_| image.data.is_none());
    let paste = Invocation::new(Filter::Paste)
        .flag("--convert", true)
        .option("--pages", Some(range))
        // Bytes that have a path already need no temporary one.
        .flag("--inline", file.is_none() && image.path.is_some())
        .args(["--".as_ref(), file.unwrap_or("-".as_ref())])
        .in_english(ingest.english);
    ingest.events.emit(Event::Pipeline { command: paste.to_string() });
    let output = paste.run(image.data.as_deref().unwrap_or_default());
    let records = output.map_or_else(|failure| vec![Err(failure)], |it| read_records(&it.stdout));
    let adopt = |record: Result<Image, Failure>| match record {
        Ok(page) => {
            Ok(Image { path: image.path.clone().or(page.path), extra: image.extra.clone(), ..page })
        }
        Err(failure) => Err(image.fail(failure)),
    };
    records.into_iter().map(adopt).collect()
}
