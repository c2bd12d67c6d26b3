//! One file in another format, and its pages as images.

use std::cell::{Cell, OnceCell};
use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{fs, io};

use super::bitmap::ZeroAlpha;
use super::cache::CacheEntry;
use super::tiff::TiffPage;
use super::{PageRange, bitmap, converter, pdf, svg, tiff};
use crate::images::{self, OtherFormat};
use crate::records::{Code, Data, Failure};
use crate::store::file_hash;

pub struct Document {
    /// Absolute, so that no converter takes it for an option.
    path: PathBuf,
    contents: Contents,
    hash: OnceCell<Option<blake3::Hash>>,
    /// The other pages would each take as long again.
    has_timed_out: Cell<bool>,
}

enum Contents {
    Pdf { pages: u32 },
    Tiff(Vec<TiffPage>),
    Single(OtherFormat),
}

impl Document {
    /// `None` for a file that `--convert` has nothing to do with.
    pub fn at(path: &Path) -> Option<Result<Self, Failure>> {
        let format = OtherFormat::of_file(path)?;
        Some(Self::open(path, format).map_err(|failure| failure.at(path)))
    }

    fn open(path: &Path, format: OtherFormat) -> Result<Self, Failure> {
        let unreadable = |error| Failure::io(path, &error);
        let path = std::path::absolute(path).map_err(unreadable)?;
        images::check_length(fs::metadata(&path).map_err(unreadable)?.len())?;
        let contents = match format {
            OtherFormat::Pdf => Contents::Pdf { pages: pdf::count_pages(&path)? },
            OtherFormat::Tiff => Contents::Tiff(tiff::pages(&path)?),
            format => Contents::Single(format),
        };
        Ok(Self { path, contents, hash: OnceCell::new(), has_timed_out: Cell::new(false) })
    }

    /// `None` for a format without pages.
    pub fn page_count(&self) -> Option<u32> {
        match &self.contents {
            Contents::Pdf { pages } => Some(*pages),
            Contents::Tiff(pages) => Some(pages.len() as u32),
            Contents::Single(_) => None,
        }
    }

    /// The `page` of each record that it gives: those in `range`, or else all.
    pub fn select(&self, range: Option<PageRange>) -> Result<Vec<Option<u32>>, Failure> {
        let Some(count) = self.page_count() else { return Ok(vec![None]) };
        let pages = range.unwrap_or(PageRange::ALL).within(count);
        Ok(pages.map_err(|failure| failure.at(&self.path))?.map(Some).collect())
    }

    /// As `render`, but what an earlier run saved is used again.
    pub fn render_cached(&self, page: Option<u32>) -> Result<Data, Failure> {
        let hash = self.hash.get_or_init(|| file_hash(&self.path).ok());
        let entry = hash.and_then(|hash| CacheEntry::of(hash, page));
        let image =
            entry.as_ref().and_then(CacheEntry::get).map_or_else(|| self.render(page), Ok)?;
        entry.inspect(|entry| entry.put(&image));
        Ok(image)
    }

    /// One of the pages that `select` gave, as PNG or JPEG.
    pub fn render(&self, page: Option<u32>) -> Result<Data, Failure> {
        if self.has_timed_out.get() {
            return Err(Failure::new(
                Code::TooLarge,
                (
                    "not converted, since an earlier page took too long",
                    "前面的页面转换超时，本页未转换",
                ),
                ("Choose pages with `wave-paste --pages`.", "请用 `wave-paste --pages` 选择页面。"),
            ));
        }
        let started = Instant::now();
        let (path, number) = (&self.path, page.unwrap_or(1));
        let read = || fs::read(path).map_err(|error| Failure::io(path, &error));
        let image = match &self.contents {
            Contents::Pdf { .. } => pdf::render(path, number),
            Contents::Tiff(pages) => {
                let missing = || Failure::io(path, &io::ErrorKind::NotFound.into());
                tiff::render(read()?, pages.get(number as usize - 1).ok_or_else(missing)?)
            }
            Contents::Single(OtherFormat::Svg) => svg::render(&read()?),
            Contents::Single(OtherFormat::Bmp) => {
                let bmp = read()?;
                or_by_program(bitmap::bmp_to_png(&bmp, ZeroAlpha::Clear), OtherFormat::Bmp, &bmp)
            }
            Contents::Single(format) => converter::convert(*format, &read()?),
        };
        self.has_timed_out.set(image.is_err() && started.elapsed() >= converter::TIME_LIMIT);
        image.map(Data::from)
    }
}

/// Rare kinds of BMP and TIFF, which wave's own decoders lack, go to an installed converter.
pub(super) fn or_by_program(
    decoded: Result<Vec<u8>, Failure>,
    format: OtherFormat,
    bytes: &[u8],
) -> Result<Vec<u8>, Failure> {
    match decoded {
        Err(failure) if failure.code == Code::UnsupportedFormat => {
            converter::convert(format, bytes)
        }
        decoded => decoded,
    }
}
