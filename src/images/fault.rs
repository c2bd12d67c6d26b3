//! Why an image is refused, and what to do about it.

use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::budget::{MAX_FILE_BYTES, MAX_PIXELS};
use crate::records::{Code, Failure, MediaType};

const GET_IT_AGAIN: (&str, &str) = (
    "Take the screenshot or download the file again, or save it again as PNG or JPEG.",
    "请重新截图或重新下载，或另存为 PNG/JPEG 后重试。",
);
const MAKE_IT_SMALLER: (&str, &str) = (
    "Crop, split or shrink it first, as with `vipsthumbnail IMAGE --size 8000 -o small.png`.",
    "请先裁剪、分段或缩小，例如 `vipsthumbnail 图片 --size 8000 -o small.png`。",
);

/// What is wrong inside a file whose format is known.
#[derive(Debug)]
pub enum Fault {
    Truncated,
    Damaged(String),
    /// A JPEG coding that wave cannot decode, in English and Chinese.
    RareCoding(&'static str, &'static str),
    TooManyPixels(u32, u32),
    /// Not even one pixel fits in this many characters of base64.
    BudgetTooSmall(u64),
}

impl Fault {
    pub fn damaged(detail: impl Display) -> Self {
        Self::Damaged(detail.to_string())
    }

    pub fn undecodable() -> Self {
        Self::damaged("its pixel data does not decode")
    }

    pub fn in_format(self, format: MediaType) -> Failure {
        let name = match format {
            MediaType::Webp => "WebP".into(),
            other => other.name().to_ascii_uppercase(),
        };
        match self {
            Self::Truncated => Failure::new(
                Code::Corrupt,
                (
                    format!("the {name} is truncated: its data ends before the image does"),
                    format!("{name} 图片数据不完整：文件已被截断"),
                ),
                GET_IT_AGAIN,
            ),
            Self::Damaged(detail) => Failure::new(
                Code::Corrupt,
                (
                    format!("the {name} is damaged: {detail}"),
                    format!("{name} 图片数据不完整或已损坏（{detail}）"),
                ),
                GET_IT_AGAIN,
            ),
            Self::RareCoding(english, chinese) => Failure::new(
                Code::UnsupportedFormat,
                (
                    format!("this is a {english} JPEG, which models cannot read"),
                    format!("这是{chinese} JPEG，模型无法读取"),
                ),
                (
                    "Convert it with `ffmpeg -i image.jpg image.png`, or save it again as PNG.",
                    "请用 `ffmpeg -i image.jpg image.png` 转换，或另存为 PNG。",
                ),
            ),
            Self::BudgetTooSmall(limit) => Failure::new(
                Code::TooLarge,
                (
                    format!("no size of this image fits in {limit} characters of base64"),
                    format!("图片无论缩到多小都超过 {limit} 个 base64 字符"),
                ),
                ("Raise --max-bytes.", "请调大 --max-bytes。"),
            ),
            Self::TooManyPixels(width, height) => {
                let limit = MAX_PIXELS / 1_000_000;
                Failure::new(
                    Code::TooLarge,
                    (
                        format!("{width}x{height} is over the limit of {limit} megapixels"),
                        format!("图片尺寸 {width}x{height} 超过 {limit} 百万像素的上限"),
                    ),
                    MAKE_IT_SMALLER,
                )
            }
        }
    }
}

pub fn check_pixels(width: u32, height: u32) -> Result<(), Fault> {
    match u64::from(width) * u64::from(height) {
        0 => Err(Fault::damaged(format_args!("its size is {width}x{height}"))),
        1..=MAX_PIXELS => Ok(()),
        _ => Err(Fault::TooManyPixels(width, height)),
    }
}

pub fn check_length(bytes: u64) -> Result<(), Failure> {
    let limit = MAX_FILE_BYTES >> 20;
    match bytes {
        0 => Err(Failure::new(
            Code::Empty,
            ("the image is empty (0 bytes)", "图片数据不完整：内容为空（0 字节）"),
            GET_IT_AGAIN,
        )),
        1..=MAX_FILE_BYTES => Ok(()),
        _ => Err(Failure::new(
            Code::TooLarge,
            (
                format!("the file is over the limit of {limit} MiB"),
                format!("文件超过 {limit} MiB 的上限"),
            ),
            MAKE_IT_SMALLER,
        )),
    }
}

/// Runs codecs, so that a panic in one costs only its image and prints nothing.
pub fn contain<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    static AT_WORK: AtomicUsize = AtomicUsize::new(0);
    static SILENCER: Once = Once::new();
    SILENCER.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if AT_WORK.load(Ordering::Relaxed) == 0 {
                usual(info);
            }
        }));
    });
    AT_WORK.fetch_add(1, Ordering::Relaxed);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    AT_WORK.fetch_sub(1, Ordering::Relaxed);
    // libjpeg has no other way to report a fault than to unwind with it.
    result.unwrap_or_else(|payload| match payload.downcast() {
        Ok(fault) => Err(*fault),
        Err(_) => Err(Fault::damaged("the decoder could not read it")),
    })
}
