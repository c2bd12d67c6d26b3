//! One argument of wave-paste, and the records that it gives.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::iter;
use std::path::{self, Path, PathBuf};

use super::folder::{Found, walk};
use super::locate::{has_scheme, locate};
use crate::records::{Code, Data, Failure, Image};
use crate::store::temp;

const MOST_BYTES: u64 = 256 << 20;

pub type Images = Box<dyn Iterator<Item = Result<Image, Failure>>>;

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
            Some(url) if has_scheme(url.trim_start(), "data:") && !Path::new(url).exists() => {
                Data::from_url(url.trim()).map_or_else(|| Self::Bad(bad_data_url()), Self::Bytes)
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
            Self::Stdin => read(io::stdin(), Path::new("-")).and_then(|d| from_bytes(d, delivery)),
            Self::Bad(failure) => Err(failure),
        };
        Box::new(iter::once(image))
    }
}

fn from_folder(folder: &Path, delivery: Delivery) -> Images {
    Box::new(walk(folder).filter_map(move |found| match found {
        Found::Image(file) => Some(from_file(&file, delivery)),
        Found::Skipped => None,
        Found::Unreadable(failure) => Some(Err(failure)),
    }))
}

fn from_file(path: &Path, delivery: Delivery) -> Result<Image, Failure> {
    let path = path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let unreadable = |error| Failure::io(&path, &error);
    let metadata = fs::metadata(&path).map_err(unreadable)?;
    let file = File::open(&path).map_err(unreadable)?;
    if delivery == Delivery::Inline || !metadata.is_file() || path.to_str().is_none() {
        return from_bytes(read(file, &path)?, delivery).map_err(|failure| failure.at(&path));
    }
    if metadata.len() == 0 {
        return Err(empty().at(&path));
    }
    Ok(Image { bytes: Some(metadata.len()), path: Some(path), ..Image::default() })
}

fn from_bytes(data: Data, delivery: Delivery) -> Result<Image, Failure> {
    if data.is_empty() {
        return Err(empty());
    }
    let path = (delivery == Delivery::Path).then(|| temp::save(&data).ok()).flatten();
    let bytes = Some(data.len() as u64);
    Ok(Image { bytes, data: path.is_none().then_some(data), path, ..Image::default() })
}

fn read(source: impl Read, name: &Path) -> Result<Data, Failure> {
    let mut bytes = Vec::new();
    source.take(MOST_BYTES + 1).read_to_end(&mut bytes).map_err(|e| Failure::io(name, &e))?;
    Ok(bytes.into())
}

fn empty() -> Failure {
    Failure::new(
        Code::Empty,
        ("the image is empty (0 bytes)", "图片数据为空（0 字节）"),
        (
            "Take the screenshot again, or save it as PNG or JPEG.",
            "请重新截图，或另存为 PNG/JPEG 后重试。",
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
