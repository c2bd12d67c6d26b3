//! Why an image is refused, and what to do about it.

use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};

use super::budget::{
    MAX_ANIMATION_PIXELS, MAX_DECODING_BYTES, MAX_FILE_BYTES, MAX_PIXELS, MAX_STORED_FRAMES,
    MAX_STORED_SIDE,
};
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
    SideTooLong(u32, u32),
    /// Decoding would take this many bytes.
    TooMuchMemory(u64),
    AnimationTooLong,
    /// Not even one pixel fits in this many characters of base64.
    BudgetTooSmall(u64),
    /// The fault is wave's, or a codec's, and not the file's.
    Panicked,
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
                too_large(
                    format!("{width}x{height} is over the limit of {limit} megapixels"),
                    format!("图片尺寸 {width}x{height} 超过 {limit} 百万像素的上限"),
                )
            }
            Self::SideTooLong(width, height) => too_large(
                format!("{width}x{height} is over the limit of {MAX_STORED_SIDE} px a side"),
                format!("图片尺寸 {width}x{height} 超过单边 {MAX_STORED_SIDE} 像素的上限"),
            ),
            Self::TooMuchMemory(bytes) => {
                let [needed, limit] = [bytes, MAX_DECODING_BYTES].map(|it| it.div_ceil(1_000_000));
                too_large(
                    format!("decoding this {name} takes {needed} MB, over the limit of {limit} MB"),
                    format!("解码这张 {name} 需要 {needed} MB 内存，超过 {limit} MB 的上限"),
                )
            }
            Self::AnimationTooLong => {
                let (frames, pixels) = (MAX_STORED_FRAMES, MAX_ANIMATION_PIXELS / 1_000_000);
                Failure::new(
                    Code::TooLarge,
                    (
                        format!(
                            "the animation is over the limit of {frames} frames or {pixels} megapixels in all"
                        ),
                        format!("动画超过 {frames} 帧或总计 {pixels} 百万像素的上限"),
                    ),
                    (
                        "Cut it shorter, or attach screenshots of the moments that matter.",
                        "请将其剪短，或改为附上关键画面的截图。",
                    ),
                )
            }
            Self::Panicked => Failure::fatal(
                (
                    format!("wave failed on this {name}, which is a bug in wave"),
                    format!("wave 处理这张 {name} 时出错，这是 wave 的缺陷"),
                ),
                (
                    "Please report it. Saving the image again as PNG may get around it.",
                    "请报告此问题；另存为 PNG 或可绕过。",
                ),
            ),
        }
    }
}

fn too_large(english: String, chinese: String) -> Failure {
    Failure::new(Code::TooLarge, (english, chinese), MAKE_IT_SMALLER)
}

pub fn check_pixels(width: u32, height: u32) -> Result<(), Fault> {
    match u64::from(width) * u64::from(height) {
        0 => Err(Fault::damaged(format_args!("its size is {width}x{height}"))),
        pixels if pixels > MAX_PIXELS => Err(Fault::TooManyPixels(width, height)),
        _ if width.max(height) > MAX_STORED_SIDE => Err(Fault::SideTooLong(width, height)),
        _ => Ok(()),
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
        _ => Err(too_large(
            format!("the file is over the limit of {limit} MiB"),
            format!("文件超过 {limit} MiB 的上限"),
        )),
    }
}

/// Runs codecs, so that a panic in one costs only its image. The panic is printed as usual.
pub fn contain<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    // libjpeg has no other way to report a fault than to unwind with it, which prints nothing.
    panic::catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|payload| Err(payload.downcast().map_or(Fault::Panicked, |fault| *fault)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_not_blamed_on_the_file() {
        let fault = contain::<()>(|| panic!("a slip")).unwrap_err();
        assert_eq!(fault.in_format(MediaType::Png).code, Code::Fatal);
    }
}
