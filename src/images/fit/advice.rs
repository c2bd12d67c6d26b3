//! What to tell the user when a model will miss part of an image.

use super::MAX_SLICES;
use crate::images::raster::Size;
use crate::records::{Region, Text};

pub fn on_tiling(from: Size, to: Size) -> Text {
    let [from, to] = [from, to].map(|size| format!("{}x{}", size.width, size.height));
    Text::from((
        format!("{from} fitted to {to} is probably unreadable; --tile adds readable slices"),
        format!("{from} 缩小到 {to} 后可能无法辨认；加上 --tile 可得到清晰的分片"),
    ))
}

pub fn on_rest(rest: Region) -> Text {
    let command = format!("`wave-shrink --tile --crop {rest}`");
    Text::from((
        format!(
            "too long for {MAX_SLICES} slices, so its end is left out; read the rest with {command}"
        ),
        format!("图片过长，{MAX_SLICES} 个分片未能覆盖末尾；请用 {command} 读取其余部分"),
    ))
}

pub fn on_frames(count: u32) -> Text {
    Text::from((
        format!(
            "a model sees only the first of its {count} frames, and the rest are left out; \
             --tile adds those that differ"
        ),
        format!("模型只能看到 {count} 帧中的第一帧，其余帧被略去；加上 --tile 可附上有变化的帧"),
    ))
}
