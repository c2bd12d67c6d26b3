//! Names for bytes that are not PNG, JPEG, GIF or WebP.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use infer::MatcherType;

use super::media_type;
use crate::records::{Code, Failure, Image, Text, text};

const IMAGE_EXTENSIONS: [&str; 23] = [
    "apng", "avif", "bmp", "cr2", "dng", "gif", "heic", "heif", "ico", "jfif", "jp2", "jpe",
    "jpeg", "jpg", "jxl", "mpo", "nef", "png", "psd", "svg", "tif", "tiff", "webp",
];
/// Enough for every signature, and for the comments that precede an SVG's first tag.
const HEAD: usize = 4096;

/// Whether `path` is named like an image or starts like one, accepted or not.
pub fn is_image_file(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    if IMAGE_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) {
        return true;
    }
    read_head(path, 64).is_some_and(|head| {
        media_type(&head).is_some() || matches!(identify(&head), Kind::Picture(_))
    })
}

/// Only regular files are opened: a FIFO would block forever.
fn read_head(path: &Path, length: usize) -> Option<Vec<u8>> {
    let mut head = Vec::new();
    let file = path.is_file().then(|| File::open(path).ok())??;
    file.take(length as u64).read_to_end(&mut head).ok().map(|_| head)
}

/// A format that is refused unless the user asks for `--convert`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OtherFormat {
    Heic,
    Avif,
    Tiff,
    Bmp,
    Svg,
    Pdf,
}

impl OtherFormat {
    pub fn of(bytes: &[u8]) -> Option<Self> {
        if media_type(bytes).is_some() {
            return None;
        }
        Some(match identify(bytes) {
            Kind::Picture("heic") => Self::Heic,
            Kind::Picture("avif") => Self::Avif,
            Kind::Picture("tiff") => Self::Tiff,
            Kind::Picture("bmp") => Self::Bmp,
            Kind::Svg => Self::Svg,
            Kind::Pdf => Self::Pdf,
            _ => return None,
        })
    }

    pub fn of_file(path: &Path) -> Option<Self> {
        Self::of(&read_head(path, HEAD)?)
    }

    /// That of the record's bytes, so `None` once it has been converted.
    pub fn of_record(image: &Image) -> Option<Self> {
        image.data.as_deref().map_or_else(|| Self::of_file(image.source_file()?), Self::of)
    }

    pub fn has_pages(self) -> bool {
        matches!(self, Self::Pdf | Self::Tiff)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Heic => "HEIC",
            Self::Avif => "AVIF",
            Self::Tiff => "TIFF",
            Self::Bmp => "BMP",
            Self::Svg => "SVG",
            Self::Pdf => "PDF",
        }
    }
}

enum Kind {
    /// An image in another format, by its extension.
    Picture(&'static str),
    Svg,
    Pdf,
    Html,
    LfsPointer,
    Text,
    /// Some other file, by its extension.
    Other(&'static str),
    Unknown,
}

fn identify(bytes: &[u8]) -> Kind {
    let head = &bytes[..bytes.len().min(HEAD)];
    let mut decoded = Vec::new();
    // Reading from memory cannot fail.
    let _ = text::decoded(head).read_to_end(&mut decoded);
    let start = String::from_utf8_lossy(&decoded).trim_start().to_ascii_lowercase();
    let is_text = !start.contains(|c: char| c.is_control() && !c.is_whitespace());
    let tag = |name| start.find(name).filter(|_| start.starts_with('<')).unwrap_or(usize::MAX);
    let page = ["<!doctype html", "<html", "<head", "<body", "<title", "<h1"].map(tag);
    let page = page.into_iter().min().unwrap_or(usize::MAX);
    match infer::get(head) {
        _ if start.starts_with("version https://git-lfs") => Kind::LfsPointer,
        _ if tag("<svg") < page => Kind::Svg,
        _ if page < usize::MAX => Kind::Html,
        Some(kind) if kind.extension() == "pdf" => Kind::Pdf,
        _ if is_text => Kind::Text,
        Some(kind) if kind.matcher_type() == MatcherType::Image => match kind.extension() {
            // The first bytes of an accepted format, but not its whole signature.
            "png" | "jpg" | "gif" | "webp" => Kind::Unknown,
            "heif" => Kind::Picture("heic"),
            "tif" => Kind::Picture("tiff"),
            extension => Kind::Picture(extension),
        },
        _ if matches!(head.get(..4), Some(b"II+\0" | b"MM\0+")) => Kind::Picture("tiff"),
        // Phones use more HEIF brands than `infer` knows.
        _ if matches!(head.get(4..11), Some(b"ftyphei" | b"ftyphev" | b"ftypmif")) => {
            Kind::Picture("heic")
        }
        Some(kind) => Kind::Other(kind.extension()),
        None => Kind::Unknown,
    }
}

/// Says what `bytes` are, and how to get an accepted image instead.
pub fn refuse(bytes: &[u8]) -> Failure {
    let convert = |command: &str| -> Text {
        match OtherFormat::of(bytes) {
            Some(_) => (
                format!("Add --convert to wave or wave-paste, or convert it with {command}."),
                format!("请给 wave 或 wave-paste 加上 --convert，或先转换格式：{command}。"),
            ),
            None => (format!("Convert it with {command}."), format!("请先转换格式：{command}。")),
        }
        .into()
    };
    let check_source = || -> Text {
        (
            "Check that this is the right file, or save the image again as PNG or JPEG.",
            "请确认文件是否正确，或将图片另存为 PNG/JPEG 后重试。",
        )
            .into()
    };
    let (english, chinese, hint): (String, String, Text) = match identify(bytes) {
        Kind::Picture(extension) => {
            let name = extension.to_ascii_uppercase();
            let command = if cfg!(target_os = "macos") {
                format!("`sips -s format png image.{extension} --out image.png`")
            } else {
                format!("`magick image.{extension} image.png`")
            };
            (format!("an image in {name} format"), format!(" {name} 图片"), convert(&command))
        }
        Kind::Svg => (
            "an SVG drawing".into(),
            " SVG 矢量图".into(),
            convert("`rsvg-convert image.svg -o image.png`"),
        ),
        Kind::Pdf => (
            "a PDF document".into(),
            " PDF 文档".into(),
            convert("`pdftoppm -png document.pdf page`"),
        ),
        Kind::Html => (
            "an HTML page".into(),
            " HTML 网页".into(),
            Text::from((
                "The download may have saved an error or login page. Download the image again.",
                "下载到的可能是错误页或登录页，请重新下载图片。",
            )),
        ),
        Kind::LfsPointer => (
            "a Git LFS pointer".into(),
            " Git LFS 指针文件".into(),
            ("Fetch the image with `git lfs pull`.", "请用 `git lfs pull` 获取图片。").into(),
        ),
        Kind::Text => ("text".into(), "文本".into(), check_source()),
        Kind::Other(extension) => {
            let name = extension.to_ascii_uppercase();
            (format!("a file in {name} format"), format!(" {name} 文件"), check_source())
        }
        Kind::Unknown => {
            ("data of no known format".into(), "未知格式的数据".into(), check_source())
        }
    };
    Failure::new(
        Code::UnsupportedFormat,
        (
            format!("this is {english}; only PNG, JPEG, GIF and WebP are accepted"),
            format!("这是{chinese}；仅支持 PNG、JPEG、GIF 和 WebP"),
        ),
        hint,
    )
}
