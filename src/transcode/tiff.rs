//! A TIFF's pages.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use tiff::decoder::Decoder;
use tiff::decoder::ifd::Value;
use tiff::tags::Tag;
use tiff::{TiffError, TiffResult};

use super::bitmap::{self, ZeroAlpha};
use super::converter::not_converted;
use super::document::or_by_program;
use super::levels;
use crate::images::OtherFormat::Tiff;
use crate::records::{Code, Failure};

/// No more directories than this are read, however long their chain.
const MAX_DIRECTORIES: usize = 10_000;
/// The bits of `NewSubfileType` that mark a thumbnail or a mask.
const NOT_A_PAGE: u32 = 0b101;

pub struct TiffPage {
    /// Where its directory is in the file.
    offset: u64,
    /// A pixel's height over its width, which is about 2 in a fax.
    pixel_shape: f64,
}

/// Reads the directories, and no pixels.
pub fn pages(path: &Path) -> Result<Vec<TiffPage>, Failure> {
    match read_directories(path) {
        // A camera's raw file is a TIFF that lists only a preview.
        Ok(pages) if pages.is_empty() => {
            Err(not_converted(Code::UnsupportedFormat, Tiff, "it lists only a thumbnail"))
        }
        Ok(pages) => Ok(pages),
        Err(error) => Err(explain(error)),
    }
}

pub(super) fn explain(error: TiffError) -> Failure {
    let code = match error {
        TiffError::LimitsExceeded => Code::TooLarge,
        TiffError::UnsupportedError(_) => Code::UnsupportedFormat,
        _ => Code::Corrupt,
    };
    not_converted(code, Tiff, error)
}

fn read_directories(path: &Path) -> TiffResult<Vec<TiffPage>> {
    let mut decoder = Decoder::new(BufReader::new(File::open(path)?))?;
    let mut pages = Vec::new();
    for _ in 0..MAX_DIRECTORIES {
        let kind: Option<u32> = decoder.find_tag_unsigned(Tag::NewSubfileType)?;
        let [across, down] = [Tag::XResolution, Tag::YResolution].map(|tag| {
            let Ok(Some(Value::Rational(dots @ 1.., length @ 1..))) = decoder.find_tag(tag) else {
                return None;
            };
            Some(f64::from(dots) / f64::from(length))
        });
        if let Some(pointer) = decoder.ifd_pointer().filter(|_| kind.unwrap_or(0) & NOT_A_PAGE == 0)
        {
            let pixel_shape = across.zip(down).map_or(1.0, |(across, down)| across / down);
            pages.push(TiffPage { offset: pointer.0, pixel_shape });
        }
        if !decoder.more_images() {
            return Ok(pages);
        }
        decoder.next_image()?;
    }
    Err(TiffError::LimitsExceeded)
}

/// Decoders read a file's first page, so the header is made to point at this one.
pub fn render(mut tiff: Vec<u8>, page: &TiffPage) -> Result<Vec<u8>, Failure> {
    let (long, short) = (page.offset, page.offset as u32);
    let (at, pointer): (usize, &[u8]) = match tiff.get(..4) {
        Some(b"II*\0") => (4, &short.to_le_bytes()),
        Some(b"MM\0*") => (4, &short.to_be_bytes()),
        Some(b"II+\0") => (8, &long.to_le_bytes()),
        _ => (8, &long.to_be_bytes()),
    };
    if let Some(field) = tiff.get_mut(at..at + pointer.len()) {
        field.copy_from_slice(pointer);
    }
    let png = bitmap::tiff_to_png(&tiff, page.pixel_shape, ZeroAlpha::Clear);
    // Other programs clip such samples, and give a black or white page without a word.
    if levels::are_open(&tiff) { png } else { or_by_program(png, Tiff, &tiff) }
}
