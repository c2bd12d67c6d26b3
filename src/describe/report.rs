//! One self-contained page of thumbnails beside descriptions.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use html_escape::{encode_double_quoted_attribute as attribute, encode_text as escaped};
use tempfile::NamedTempFile;
use url::Url;

use super::Results;
use super::record::Outcome;
use crate::filters::{Fit, Ingest};
use crate::images::Budget;
use crate::records::{Code, Events, Failure, Image, MediaType};

const PAGE: &str = include_str!("report.html");
const THUMBNAIL_SIDE: u32 = 280;
/// Keeps a page of 5,000 images under 70 MB.
const THUMBNAIL_BYTES: u64 = 12_000;

/// Refuses a place where the page would replace something that is not a page.
pub fn check_target(path: &Path) -> Result<(), Failure> {
    let is_html = path
        .extension()
        .is_some_and(|e| e.eq_ignore_ascii_case("html") || e.eq_ignore_ascii_case("htm"));
    let problem = match (is_html, folder(path).is_dir()) {
        (true, true) => return Ok(()),
        (false, _) => "a report's name must end in .html",
        (true, false) => "its folder does not exist",
    };
    Err(Failure::fatal(problem, "Give --report another name, such as report.html.").at(path))
}

pub fn write(path: &Path, results: &Results, events: Events) -> io::Result<()> {
    let mut images = Vec::new();
    for span in results.spans() {
        images.push((span, results.entry(span)?.outcome.path().map(Path::to_owned)));
    }
    let images = images.into_iter().map(|(span, path)| {
        let image = path.map(|path| Image { path: Some(path), ..Image::default() });
        (span, image.ok_or_else(|| Failure::new(Code::NoImage, "", "")))
    });
    let formats = vec![MediaType::Jpeg];
    let budget = Budget {
        max_side: THUMBNAIL_SIDE,
        max_bytes: THUMBNAIL_BYTES,
        formats,
        ..Budget::default()
    };
    let ingest =
        Ingest { fit: Fit { budget, ..Fit::default() }, english: false, convert: false, events };

    let (head, tail) = PAGE.split_once("<!-- results -->\n").unwrap_or_default();
    let mut page = BufWriter::new(NamedTempFile::new_in(folder(path))?);
    page.write_all(head.as_bytes())?;
    for (span, thumbnail) in ingest.stream(images) {
        write_row(&mut page, &results.entry(span)?.outcome, thumbnail.ok())?;
    }
    page.write_all(tail.as_bytes())?;
    page.into_inner()?.persist(path)?;
    Ok(())
}

fn write_row(page: &mut impl Write, outcome: &Outcome, thumbnail: Option<Image>) -> io::Result<()> {
    let (class, body) = match outcome {
        Outcome::Error(failure) => {
            ("failed", format!("{}\n{}", failure.message.localized(), failure.hint.localized()))
        }
        Outcome::Description(description) => match &description.json {
            Some(json) => ("json", format!("{json:#}")),
            None => ("text", description.text.clone().unwrap_or_default()),
        },
    };
    let link = outcome
        .path()
        .and_then(|path| Url::from_file_path(path).ok())
        .map(String::from)
        .unwrap_or_default();
    write!(page, r#"<article class="{class}"><a href="{}">"#, attribute(&link))?;
    // Without wave-shrink the whole image comes back, and that is no thumbnail.
    if let Some(Image { data: Some(data), media_type: Some(kind), .. }) = thumbnail
        && data.len() as u64 <= THUMBNAIL_BYTES
    {
        write!(page, r#"<img loading="lazy" alt="Open the image" src="{}">"#, data.to_url(kind))?;
    }
    let name = outcome.path().unwrap_or(Path::new("")).to_string_lossy();
    writeln!(page, "</a><div><h2>{}</h2> <p>{}</p></div></article>", escaped(&name), escaped(&body))
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
