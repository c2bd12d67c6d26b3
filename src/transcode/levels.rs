//! TIFFs whose samples have no set black and white: floats, signed numbers, and 32 bits or more.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer};
use tiff::decoder::{Decoder, DecodingResult};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use super::bitmap::{MAX_PIXEL_BYTES, Picture};
use super::converter::not_converted;
use super::tiff::explain;
use crate::images::MAX_PIXELS;
use crate::images::OtherFormat::Tiff;
use crate::records::{Code, Failure};

/// Maps and scans mark a missing value with a number beyond this.
const NO_DATA: f64 = 1e30;
/// Samples that span less of 0 to 1 would be hard to tell apart as they are.
const MIN_SPAN: f64 = 0.25;

/// Whether the first page has such samples.
pub fn are_open(tiff: &[u8]) -> bool {
    let Ok(mut decoder) = Decoder::new(Cursor::new(tiff)) else { return false };
    let mut values =
        |tag| decoder.find_tag_unsigned_vec::<u16>(tag).ok().flatten().unwrap_or_default();
    values(Tag::SampleFormat).iter().any(|format| matches!(format, 2 | 3))
        || values(Tag::BitsPerSample).iter().any(|&bits| bits > 16)
}

/// The first page, in eight bits.
pub fn scaled(tiff: &[u8]) -> Result<Picture, Failure> {
    let unsupported =
        || not_converted(Code::UnsupportedFormat, Tiff, "its samples are not grey, RGB or RGBA");
    let mut decoder = Decoder::new(Cursor::new(tiff)).map_err(explain)?;
    let (width, height) = decoder.dimensions().map_err(explain)?;
    let (channels, bits) = match decoder.colortype().map_err(explain)? {
        ColorType::Gray(bits @ (8 | 16 | 32 | 64)) => (1, bits),
        ColorType::RGB(bits @ (8 | 16 | 32 | 64)) => (3, bits),
        ColorType::RGBA(bits @ (8 | 16 | 32 | 64)) => (4, bits),
        _ => return Err(unsupported()),
    };
    let pixels = u64::from(width) * u64::from(height);
    if pixels > MAX_PIXELS || pixels * channels * u64::from(bits / 8) > MAX_PIXEL_BYTES {
        return Err(explain(TiffError::LimitsExceeded));
    }
    let mut samples = DecodingResult::U8(Vec::new());
    let is_planar = decoder.read_image_to_buffer(&mut samples).map_err(explain)?.planes > 1;
    let layout = Layout { pixels: pixels as usize, channels: channels as usize, is_planar };
    let whole = 2_f64.powi(bits.into()) - 1.0;
    let bytes = match &samples {
        DecodingResult::F16(all) => layout.scale(all, |it| it.to_f64()),
        DecodingResult::F32(all) => layout.scale(all, f64::from),
        DecodingResult::F64(all) => layout.scale(all, |it| it),
        DecodingResult::U8(all) => layout.scale(all, |it| f64::from(it) / whole),
        DecodingResult::U16(all) => layout.scale(all, |it| f64::from(it) / whole),
        DecodingResult::U32(all) => layout.scale(all, |it| f64::from(it) / whole),
        DecodingResult::U64(all) => layout.scale(all, |it| it as f64 / whole),
        DecodingResult::I8(all) => layout.scale(all, |it| f64::from(it) * 2.0 / whole),
        DecodingResult::I16(all) => layout.scale(all, |it| f64::from(it) * 2.0 / whole),
        DecodingResult::I32(all) => layout.scale(all, |it| f64::from(it) * 2.0 / whole),
        DecodingResult::I64(all) => layout.scale(all, |it| it as f64 * 2.0 / whole),
    };
    let image = bytes.and_then(|bytes| match channels {
        1 => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageLuma8),
        3 => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageRgb8),
        _ => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageRgba8),
    });
    let orientation = decoder.find_tag_unsigned(Tag::Orientation).ok().flatten();
    Ok(Picture {
        image: image.ok_or_else(unsupported)?,
        profile: decoder.get_tag_u8_vec(Tag::IccProfile).ok(),
        orientation: orientation
            .and_then(Orientation::from_exif)
            .unwrap_or(Orientation::NoTransforms),
    })
}

struct Layout {
    pixels: usize,
    channels: usize,
    /// Whether all of one channel comes before the next.
    is_planar: bool,
}

impl Layout {
    /// `level` is a sample on the scale where opaque is 1. `None` if some samples are missing.
    fn scale<T: Copy>(&self, samples: &[T], level: impl Fn(T) -> f64) -> Option<Vec<u8>> {
        let &Self { pixels, channels, is_planar } = self;
        let samples = samples.get(..pixels * channels)?;
        let levels = (0..samples.len()).map(|at| {
            let (pixel, channel) = (at / channels, at % channels);
            (channel == 3, level(samples[if is_planar { channel * pixels + pixel } else { at }]))
        });
        let colours = levels.clone().filter(|&(is_alpha, it)| !is_alpha && it.abs() < NO_DATA);
        let (least, most) = colours
            .fold((f64::MAX, f64::MIN), |(least, most), (_, it)| (least.min(it), most.max(it)));
        let is_picture = least >= 0.0 && most <= 1.0 && most - least >= MIN_SPAN;
        let (black, white) = if is_picture || most <= least { (0.0, 1.0) } else { (least, most) };
        let shares =
            levels.map(|(is_alpha, it)| if is_alpha { it } else { (it - black) / (white - black) });
        Some(shares.map(|share| (share * 255.0).round() as u8).collect())
    }
}
