//! A clipboard's BMP or TIFF, which no model takes, as PNG.

use std::io::Cursor;

use image::codecs::bmp::BmpDecoder;
use image::codecs::png::PngEncoder;
use image::codecs::tiff::TiffDecoder;
use image::error::{LimitError, LimitErrorKind};
use image::{ColorType, DynamicImage, ImageDecoder, ImageEncoder, ImageError, ImageResult, Limits};

use crate::images::MAX_PIXELS;
use crate::records::{Code, Failure};

const FILE_HEADER: usize = 14;

/// `None` if `bytes` are no bitmap.
pub fn to_png(bytes: &[u8]) -> Option<Result<Vec<u8>, Failure>> {
    let png = match bytes {
        [b'I', b'I', 42, 0, ..] | [b'M', b'M', 0, 42, ..] => {
            TiffDecoder::new(Cursor::new(bytes)).and_then(encode)
        }
        [b'B', b'M', ..] if points_at_its_masks(bytes) => from_dib(&bytes[FILE_HEADER..]),
        [b'B', b'M', ..] => from_bmp(bytes),
        [12 | 40 | 52 | 56 | 108 | 124, 0, 0, 0, ..] => from_dib(bytes),
        _ => return None,
    };
    Some(png.map_err(explain))
}

/// Bridges from Windows put a file header before a bitmap, and some forget its bit fields.
fn points_at_its_masks(bmp: &[u8]) -> bool {
    let (pixel_offset, header_size, compression) =
        (bmp.get(10..14), bmp.get(14..18), bmp.get(30..34));
    matches!(
        (pixel_offset, header_size, compression),
        (Some([54, 0, 0, 0]), Some([40, 0, 0, 0]), Some([3, 0, 0, 0]))
    )
}

fn from_bmp(bmp: &[u8]) -> ImageResult<Vec<u8>> {
    BmpDecoder::new(Cursor::new(bmp)).and_then(encode)
}

/// A bitmap without its file header, as Windows keeps it.
fn from_dib(dib: &[u8]) -> ImageResult<Vec<u8>> {
    BmpDecoder::new_without_file_header(Cursor::new(dib)).and_then(encode).or_else(|error| {
        // The decoder expects a long header's bit fields to be repeated after it. Not all are.
        let [header_size @ (108 | 124), _, _, _, _, _, _, _, _, _, _, _, _, _, _, _, 3, ..] = *dib
        else {
            return Err(error);
        };
        from_bmp(&[b"BM", &[0; 8][..], &[FILE_HEADER as u8 + header_size, 0, 0, 0], dib].concat())
    })
}

fn encode(mut decoder: impl ImageDecoder) -> ImageResult<Vec<u8>> {
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(ImageError::Limits(LimitError::from_kind(LimitErrorKind::DimensionError)));
    }
    Limits::default().reserve(decoder.total_bytes())?;
    // A CMYK profile would not describe the RGB that the decoder gives.
    let profile = decoder.icc_profile()?.filter(|icc| icc.get(16..20) == Some(b"RGB "));
    let orientation = decoder.orientation()?;
    let mut image = visible(DynamicImage::from_decoder(decoder)?);
    image.apply_orientation(orientation);

    let mut png = Vec::new();
    let mut encoder = PngEncoder::new(&mut png);
    if let Some(profile) = profile {
        encoder.set_icc_profile(profile).map_err(ImageError::Unsupported)?;
    }
    image.write_with_encoder(encoder)?;
    Ok(png)
}

/// Many programs leave the fourth byte of each pixel at 0 and mean nothing by it.
fn visible(image: DynamicImage) -> DynamicImage {
    let unused = image.color() == ColorType::Rgba8
        && image.as_bytes().as_chunks().0.iter().all(|&[_, _, _, alpha]| alpha == 0);
    if unused { image.into_rgb8().into() } else { image }
}

fn explain(error: ImageError) -> Failure {
    let code = match error {
        ImageError::Limits(_) => Code::TooLarge,
        ImageError::Unsupported(_) => Code::UnsupportedFormat,
        _ => Code::Corrupt,
    };
    Failure::new(
        code,
        (
            format!("the clipboard's bitmap cannot be read: {error}"),
            format!("剪贴板中的位图不完整或无效：{error}"),
        ),
        (
            "Take the screenshot again, or save it as PNG or JPEG.",
            "请重新截图，或另存为 PNG/JPEG 后重试。",
        ),
    )
}
