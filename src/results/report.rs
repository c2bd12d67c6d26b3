//! One self-contained page of thumbnails beside descriptions.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{self, Path};
use std::sync::atomic::{AtomicBool, Ordering};

use html_escape::{encode_double_quoted_attribute as attribute, encode_text as escaped};
use url::Url;

use super::picture::picture;
use super::{Entry, Outcome, Results, is_missing};
use crate::filters::Ingest;
use crate::images::{Budget, Fit};
use crate::records::{Events, Failure, Image, MediaType};
use crate::store::private;

const PAGE: &str = include_str!("report.html");
const THUMBNAIL_SIDE: u32 = 280;
/// Keeps a page of 5,000 images under 70 MB.
const THUMBNAIL_BYTES: u64 = 12_000;

/// Refuses a place where the page would replace something that is not a page.
pub fn check_target(path: &Path, results: Option<&Path>) -> Result<(), Failure> {
    let is_results = results.is_some_and(|results| {
        path::absolute(results).ok() == path::absolute(path).ok()
            || same_file::is_same_file(results, path).unwrap_or(false)
    });
    let is_html = path
        .extension()
        .is_some_and(|e| e.eq_ignore_ascii_case("html") || e.eq_ignore_ascii_case("htm"));
    let has_folder = path.parent().is_none_or(|folder| Path::new(".").join(folder).is_dir());
    let problem = match (is_html, has_folder) {
        _ if is_results => "the report would replace the results",
        (true, true) => return Ok(()),
        (false, _) => "a report's name must end in .html",
        (true, false) => "its folder does not exist",
    };
    Err(Failure::fatal(problem, "Give the report another name, such as report.html.").at(path))
}

/// Whether the file at `path` is a page that [`write`] made.
pub fn is_report(path: &Path) -> bool {
    let head = File::open(path).and_then(|file| io::read_to_string(io::Read::take(file, 512)));
    head.is_ok_and(|head| head.contains("<title>wave describe</title>"))
}

/// Writes the page whole or not at all, and gives up once `stop` is set.
pub fn write(
    path: &Path,
    results: &Results,
    events: &Events,
    stop: &AtomicBool,
) -> Result<(), Failure> {
    // Each pass reads the entries again, so that the descriptions are never all in memory.
    let mut sources = Vec::new();
    for entry in results.entries() {
        let entry = entry?;
        let path = entry.path().filter(|path| !is_missing(path)).map(Path::to_owned);
        sources.push(path.map(|path| (path, entry.key)));
    }
    let has_file: Vec<_> = sources.iter().map(Option::is_some).collect();
    let crop_events = events.clone();
    let images = sources.into_iter().flatten();
    let images = images.map(move |(path, key)| ((), picture(&path, &key, &crop_events)));
    let mut thumbnails = thumbnailer(events).stream(images).map(|((), thumbnail)| thumbnail);

    let (head, tail) = PAGE.split_once("<!-- results -->\n").unwrap_or_default();
    let written = private::replace(path, |file| {
        let mut page = BufWriter::new(file);
        page.write_all(head.as_bytes())?;
        // Results whose file is missing come last.
        for is_present in [true, false] {
            let entries = results.entries().zip(&has_file).filter(|(_, has)| **has == is_present);
            for (entry, _) in entries {
                if stop.load(Ordering::Relaxed) {
                    return Err(io::Error::other("interrupted"));
                }
                let entry = Entry { file_missing: !is_present, ..entry.map_err(io::Error::other)? };
                let thumbnail = is_present.then(|| thumbnails.next()).flatten();
                write_row(&mut page, &entry, thumbnail.and_then(Result::ok))?;
            }
        }
        page.write_all(tail.as_bytes())?;
        page.flush()
    });
    written.map(drop).map_err(|error| {
        let hint = "Check that its folder can be written to, and that the disk has room.";
        Failure::fatal(format!("the report could not be written: {error}"), hint).at(path)
    })
}

fn thumbnailer(events: &Events) -> Ingest {
    let budget = Budget {
        max_side: THUMBNAIL_SIDE,
        max_bytes: THUMBNAIL_BYTES,
        formats: vec![MediaType::Jpeg],
        ..Budget::default()
    };
    Ingest {
        fit: Fit { budget, ..Fit::default() },
        english: false,
        convert: false,
        events: events.clone(),
    }
}

fn write_row(page: &mut impl Write, entry: &Entry, thumbnail: Option<Image>) -> io::Result<()> {
    let (class, body) = match &entry.outcome {
        Outcome::Error(failure) => {
            ("failed", format!("{}\n{}", failure.message.localized(), failure.hint.localized()))
        }
        Outcome::Description(description) => match &description.json {
            Some(json) => ("json", format!("{json:#}")),
            None => ("text", description.text.clone().unwrap_or_default()),
        },
    };
    let link = entry.path().and_then(|path| Url::from_file_path(path).ok()).map(String::from);
    write!(
        page,
        r#"<article class="{class}"><a href="{}">"#,
        attribute(&link.unwrap_or_default())
    )?;
    // Without wave-shrink the whole image comes back, and that is no thumbnail.
    if let Some(Image { data: Some(data), media_type: Some(kind), .. }) = thumbnail
        && data.len() as u64 <= THUMBNAIL_BYTES
    {
        write!(page, r#"<img loading="lazy" alt="Open the image" src="{}">"#, data.to_url(kind))?;
    }
    let name = entry.path().unwrap_or(Path::new("")).to_string_lossy();
    write!(page, "</a><div><h2>{}", escaped(&name))?;
    for note in entry.notes() {
        write!(page, " <mark>{note}</mark>")?;
    }
    writeln!(page, "</h2> <p>{}</p></div></article>", escaped(&body))
}
