//! What the tests share.

mod body;
mod programs;
mod rig;
#[cfg(target_os = "linux")]
mod running;
mod sandbox;
mod server;

use std::fs;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
pub use body::Body;
pub use programs::*;
pub use rig::{KEY, Rig};
#[cfg(target_os = "linux")]
pub use running::Running;
pub use sandbox::{Run, RunExt, Sandbox};
pub use server::{Reply, Request, Server};

pub const PROGRAMS: [&str; 6] =
    ["wave", "wave-paste", "wave-imgcheck", "wave-shrink", "wave-convert", "wave-agents"];

pub fn base64(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(bytes)
}

pub fn data_url(bytes: &[u8]) -> String {
    format!("data:image/png;base64,{}", base64(bytes))
}

/// Every file under `folder`, which need not exist.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
}

pub fn read_text(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

/// `text` as Windows PowerShell saves it.
pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}

/// A small image in any format.
pub fn swatch(format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(40, 30, image::Rgb([10, 120, 230]))
        .write_to(&mut bytes, format)
        .unwrap();
    bytes.into_inner()
}

/// A PNG that does not compress: about three bytes a pixel.
pub fn static_png(side: u32, seed: u64) -> Vec<u8> {
    let mut pixels = vec![0; (side * side * 3) as usize];
    fastrand::Rng::with_seed(seed).fill(&mut pixels);
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_raw(side, side, pixels)
        .unwrap()
        .write_to(&mut bytes, image::ImageFormat::Png)
        .unwrap();
    bytes.into_inner()
}

/// An opaque PNG whose pixels depend on `seed`.
pub fn png(width: u32, height: u32, seed: u8) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fastest);
    let row: Vec<u8> = (0..width).flat_map(|x| [seed, (x / 16) as u8, 200]).collect();
    let mut writer = encoder.write_header().unwrap();
    writer.write_image_data(&row.repeat(height as usize)).unwrap();
    writer.finish().unwrap();
    bytes
}
