//! One argument of wave-paste, and the records that it gives.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Write};
use std::iter;
use std::path::{self, Path, PathBuf};

use tempfile::NamedTempFile;

use super::folder::{Found, walk};
use super::locate::{has_scheme, locate};
use super::sniff::{Sniffed, decode_data_url};
use crate::images::{self, MAX_FILE_BYTES, OtherFormat};
use crate::program::read_bounded;
use crate::records::{Change, Code, Data, Failure, Image};
use crate::store::temp;
use crate::transcode::{Document, PageRange};

const SIGNATURE_LENGTH: u64 = 16;

type Images = Box<dyn Iterator<Item = Result<Image, Failure>>>;

pub enum Source {
    /// A file or a folder.
    Path(PathBuf),
    Bytes(Data),
    Stdin,
    Bad(Failure),
}

/// How a record carries its image.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Delivery {
    Path,
    /// For another machine, where a path would mean nothing.
    Inline,
}

/// Turns sources into records.
#[derive(Clone, Copy)]
pub struct Paster {
    pub delivery: Delivery,
    pub convert: bool,
    /// Of each PDF and TIFF; without it, all.
    pub pages: Option<PageRange>,
}

impl Source {
    pub fn from_arg(argument: OsString) -> Self {
        match argument.to_str() {
            Some("-") => Self::Stdin,
            Some(url) if has_scheme(url.trim_start(), "data:") && !Path::new(url).exists() => {
                decode_data_url(url).map_or_else(Self::Bad, Self::Bytes)
            }
            Some(url) if has_scheme(url, "http://") || has_scheme(url, "https://") => {
                Self::Bad(web_url())
            }
            Some(typed) => Self::Path(locate(typed)),
            None => Self::Path(argument.into()),
        }
    }

    /// How many records it gives, found without decoding anything.
    pub fn count(&self, convert: bool) -> usize {
        let pages = |file: &Path| Document::at(file)?.ok()?.select(None).ok();
        match self {
            Self::Path(folder) if folder.is_dir() => {
                in_folder(folder, convert).map(|source| source.count(convert)).sum()
            }
            Self::Path(file) if convert => pages(file).map_or(1, |pages| pages.len()),
            _ => 1,
        }
    }
}

impl Paster {
    pub fn images(self, source: Source) -> Images {
        let images = match source {
            Source::Path(folder) if folder.is_dir() => Ok(self.folder(&folder)),
            Source::Path(file) => self.file(&absolute(&file)),
            Source::Bytes(data) => self.bytes(data),
            Source::Stdin => self.stream(io::stdin(), Path::new("stdin")),
            Source::Bad(failure) => Err(failure),
        };
        images.unwrap_or_else(|failure| one(Err(failure)))
    }

    fn folder(self, folder: &Path) -> Images {
        let mut sources = in_folder(folder, self.convert).peekable();
        // Silence would let a later stage answer as if it had seen the images.
        let none = sources.peek().is_none().then(|| Source::Bad(no_images().at(&absolute(folder))));
        Box::new(sources.chain(none).flat_map(move |source| self.images(source)))
    }

    fn file(self, path: &Path) -> Result<Images, Failure> {
        let unreadable = |error| Failure::io(path, &error);
        let file = File::open(path).map_err(unreadable)?;
        let metadata = file.metadata().map_err(unreadable)?;
        if !metadata.is_file() {
            return self.stream(file, path);
        }
        if let Some(document) = self.convert.then(|| Document::at(path)).flatten() {
            return self.document(document?, Some(path.into()), None);
        }
        let mut image = Image { path: Some(path.into()), ..Image::default() };
        // JSON cannot hold a name that is not Unicode, and `load` refuses a wrong length unread.
        let by_name = self.delivery == Delivery::Path && path.to_str().is_some();
        if !by_name || !(1..=MAX_FILE_BYTES).contains(&metadata.len()) {
            return self.bytes(images::load(&image)?).map_err(|failure| failure.at(path));
        }
        let signature = read_bounded(file.take(SIGNATURE_LENGTH)).map_err(unreadable)?;
        (image.media_type, image.bytes) = (images::media_type(&signature), Some(metadata.len()));
        Ok(one(Ok(image)))
    }

    fn stream(self, stream: impl Read + Send + 'static, name: &Path) -> Result<Images, Failure> {
        let data = Sniffed::open(stream).and_then(Sniffed::into_file);
        self.bytes(data.map_err(|error| Failure::io(name, &error))??)
    }

    fn bytes(self, data: Data) -> Result<Images, Failure> {
        if !self.convert || OtherFormat::of(&data).is_none() {
            let (image, saved) = self.saved(data)?;
            return Ok(one(Ok(Image { path: saved, ..image })));
        }
        // Converters read files. This one lasts only as long as the pages take.
        let copy = NamedTempFile::new().and_then(|mut copy| copy.write_all(&data).map(|()| copy));
        let copy = copy.map_err(|error| Failure::io(&std::env::temp_dir(), &error))?;
        let original = self.save(&data);
        let document = Document::at(copy.path()).unwrap_or_else(|| Err(no_images()));
        let images = document.and_then(|it| self.document(it, original.clone(), Some(copy)));
        images.map_err(|failure| Failure { path: original, ..failure })
    }

    /// One record a page, each made when it is wanted. They name the `original`.
    fn document(
        self,
        document: Document,
        original: Option<PathBuf>,
        copy: Option<NamedTempFile>,
    ) -> Result<Images, Failure> {
        let pages = document.select(self.pages)?;
        Ok(Box::new(pages.into_iter().map(move |page| {
            let _kept_until_the_last_page = &copy;
            let data = match self.delivery {
                Delivery::Path => document.render_cached(page),
                Delivery::Inline => document.render(page),
            };
            let named = Image { page, pages: document.page_count(), ..Image::default() };
            let (image, file) = data.and_then(|data| self.saved(data)).map_err(|failure| {
                let failure = named.fail(Failure { path: None, ..failure });
                original.iter().fold(failure, |failure, path| failure.at(path))
            })?;
            let has_path =
                |path: &PathBuf| self.delivery == Delivery::Path && path.to_str().is_some();
            let path = original.clone().filter(has_path);
            Ok(Image {
                path,
                file,
                page,
                pages: named.pages,
                changes: vec![Change::Converted],
                ..image
            })
        })))
    }

    /// A record of `data`, and the file that now holds it. Bytes that are not saved stay inside.
    fn saved(self, data: Data) -> Result<(Image, Option<PathBuf>), Failure> {
        let mut image = Image::default();
        images::inspect(&data)?.describe(&mut image);
        let file = self.save(&data);
        image.data = file.is_none().then_some(data);
        Ok((image, file))
    }

    fn save(self, data: &Data) -> Option<PathBuf> {
        (self.delivery == Delivery::Path).then(|| temp::save(data).ok())?
    }
}

fn in_folder(folder: &Path, convert: bool) -> impl Iterator<Item = Source> + use<> {
    walk(folder).filter_map(move |found| match found {
        Found::Image(file) => Some(Source::Path(file)),
        Found::Skipped(file) if convert && OtherFormat::of_file(&file).is_some() => {
            Some(Source::Path(file))
        }
        Found::Skipped(_) | Found::Excluded(_) => None,
        Found::Unreadable(failure) => Some(Source::Bad(failure)),
    })
}

fn one(image: Result<Image, Failure>) -> Images {
    Box::new(iter::once(image))
}

fn absolute(path: &Path) -> PathBuf {
    path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

fn no_images() -> Failure {
    Failure::new(
        Code::NoImage,
        ("this folder holds no images", "这个文件夹里没有图片"),
        (
            "Check the path. Hidden files are left out unless named, and PDFs without --convert.",
            "请检查路径。隐藏的文件和文件夹须直接指定才会读取；PDF 须加上 --convert。",
        ),
    )
}

fn web_url() -> Failure {
    Failure::new(
        Code::NotFound,
        ("wave-paste does not fetch web addresses", "wave-paste 不会下载网址"),
        (
            "Download the image first: `curl -fsSL URL | wave-paste -`.",
            "请先下载图片：`curl -fsSL 网址 | wave-paste -`。",
        ),
    )
}
