//! One argument of wave-paste, and the records that it gives.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::iter;
use std::path::{self, Path, PathBuf};

use super::folder::{Found, walk};
use super::locate::{has_scheme, locate};
use crate::images::{self, MAX_FILE_BYTES};
use crate::records::{Code, Data, Failure, Image, text};
use crate::store::temp;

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

impl Source {
    pub fn from_arg(argument: OsString) -> Self {
        match argument.to_str() {
            Some("-") => Self::Stdin,
            Some(url) if is_data_url(url) && !Path::new(url).exists() => {
                decode_data_url(url).map_or_else(Self::Bad, Self::Bytes)
            }
            Some(url) if has_scheme(url, "http://") || has_scheme(url, "https://") => {
                Self::Bad(web_url())
            }
            Some(typed) => Self::Path(locate(typed)),
            None => Self::Path(argument.into()),
        }
    }

    pub fn images(self, delivery: Delivery) -> Images {
        let image = match self {
            Self::Path(folder) if folder.is_dir() => return from_folder(&folder, delivery),
            Self::Path(file) => from_file(&file, delivery),
            Self::Bytes(data) => from_bytes(data, delivery),
            Self::Stdin => from_stream(io::stdin(), Path::new("stdin"), delivery),
            Self::Bad(failure) => Err(failure),
        };
        Box::new(iter::once(image))
    }
}

fn from_folder(folder: &Path, delivery: Delivery) -> Images {
    let images = walk(folder).filter_map(move |found| match found {
        Found::Image(file) => Some(from_file(&file, delivery)),
        Found::Skipped(_) | Found::Excluded(_) => None,
        Found::Unreadable(failure) => Some(Err(failure)),
    });
    let mut images = images.peekable();
    // Silence would let a later stage answer as if it had seen the images.
    let none = images.peek().is_none().then(|| Err(no_images().at(&absolute(folder))));
    Box::new(images.chain(none))
}

fn from_file(path: &Path, delivery: Delivery) -> Result<Image, Failure> {
    let path = absolute(path);
    let unreadable = |error| Failure::io(&path, &error);
    let mut file = File::open(&path).map_err(unreadable)?;
    let metadata = file.metadata().map_err(unreadable)?;
    if !metadata.is_file() {
        return from_stream(file, &path, delivery);
    }
    let mut image = Image { path: Some(path.clone()), ..Image::default() };
    // JSON cannot hold a name that is not Unicode, and `load` refuses a wrong length unread.
    let by_name = delivery == Delivery::Path && path.to_str().is_some();
    if !by_name || !(1..=MAX_FILE_BYTES).contains(&metadata.len()) {
        return from_bytes(images::load(&image)?, delivery).map_err(|failure| failure.at(&path));
    }
    let signature = read_signature(&mut file).map_err(unreadable)?;
    (image.media_type, image.bytes) = (images::media_type(&signature), Some(metadata.len()));
    Ok(image)
}

/// An image's bytes, or a data URL, which is often too long to be an argument.
fn from_stream(mut stream: impl Read, name: &Path, delivery: Delivery) -> Result<Image, Failure> {
    let unreadable = |error| Failure::io(name, &error);
    let signature = read_signature(&mut stream).map_err(unreadable)?;
    let stream = signature.chain(stream);
    if images::media_type(&signature).is_some() {
        return from_bytes(images::read(stream, 0).map_err(unreadable)??, delivery);
    }
    let bytes = read_bounded(stream).map_err(unreadable)?;
    match text::read(&*bytes).ok().filter(|text| is_data_url(text)) {
        Some(url) => from_bytes(decode_data_url(&url)?, delivery),
        None => from_bytes(bytes.into(), delivery),
    }
}

/// Bytes that cannot be saved stay in the record.
fn from_bytes(data: Data, delivery: Delivery) -> Result<Image, Failure> {
    let mut image = Image::default();
    images::inspect(&data)?.describe(&mut image);
    if delivery == Delivery::Path {
        image.path = temp::save(&data).ok();
    }
    image.data = image.path.is_none().then_some(data);
    Ok(image)
}

fn read_signature(stream: &mut impl Read) -> io::Result<Vec<u8>> {
    read_bounded(stream.take(SIGNATURE_LENGTH))
}

/// Stops just past the limit, which is enough for the image to be refused.
pub fn read_bounded(stream: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn absolute(path: &Path) -> PathBuf {
    path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

fn is_data_url(text: &str) -> bool {
    has_scheme(text.trim_start(), "data:")
}

fn decode_data_url(url: &str) -> Result<Data, Failure> {
    Data::from_url(url.trim()).ok_or_else(bad_data_url)
}

fn no_images() -> Failure {
    Failure::new(
        Code::NoImage,
        ("this folder holds no images", "这个文件夹里没有图片"),
        (
            "Check the path. Hidden files and folders are left out unless you name them.",
            "请检查路径。隐藏的文件和文件夹须直接指定才会读取。",
        ),
    )
}

fn bad_data_url() -> Failure {
    Failure::new(
        Code::Corrupt,
        ("the data URL is not valid", "data URL 无效"),
        (
            "Copy it whole and quote it: 'data:image/png;base64,...'.",
            "请完整复制并加上引号：'data:image/png;base64,...'。",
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
