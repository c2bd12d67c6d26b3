//! BMP and TIFF as PNG, by the decoders that wave links.

use std::io::Cursor;

use image::codecs::bmp::BmpDecoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::codecs::tiff::TiffDecoder;
use image::error::{LimitError, LimitErrorKind};
use image::metadata::Orientation;
use image::{ColorType, DynamicImage, ImageDecoder, ImageEncoder, ImageError, ImageResult};

use super::converter::not_converted;
use super::levels;
use crate::images::{MAX_PIXELS, OtherFormat};
use crate::records::{Code, Failure};

const FILE_HEADER: usize = 14;
/// The file, its pixels and their PNG take over four times this, and a filter stays under 1 GB.
pub(super) const MAX_PIXEL_BYTES: u64 = 200 << 20;

/// What it means when the alpha of every pixel is 0.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ZeroAlpha {
    /// Many programs leave the fourth byte at 0 on the clipboard, and mean nothing by it.
    Unused,
    /// In a file, the pixels may have been erased, and must not come back.
    Clear,
}

/// A clipboard's bitmap as PNG; `None` if `bytes` are no bitmap.
pub fn from_clipboard(bytes: &[u8]) -> Option<Result<Vec<u8>, Failure>> {
    Some(match bytes {
        [b'I', b'I', 42, 0, ..] | [b'M', b'M', 0, 42, ..] => {
            tiff_to_png(bytes, 1.0, ZeroAlpha::Unused)
        }
        [b'B', b'M', ..] | [12 | 40 | 52 | 56 | 108 | 124, 0, 0, 0, ..] => {
            bmp_to_png(bytes, ZeroAlpha::Unused)
        }
        _ => return None,
    })
}

/// With or without its file header.
pub(super) fn bmp_to_png(bytes: &[u8], zero_alpha: ZeroAlpha) -> Result<Vec<u8>, Failure> {
    let picture = match bytes {
        [b'B', b'M', ..] if points_at_its_masks(bytes) => from_dib(&bytes[FILE_HEADER..]),
        [b'B', b'M', ..] => from_bmp(bytes),
        _ => from_dib(bytes),
    };
    let png = picture.and_then(|picture| picture.encode(1.0, zero_alpha));
    png.map_err(|error| explain(OtherFormat::Bmp, &error))
}

/// The first page. `pixel_shape` is a pixel's height over its width.
pub(super) fn tiff_to_png(
    bytes: &[u8],
    pixel_shape: f64,
    zero_alpha: ZeroAlpha,
) -> Result<Vec<u8>, Failure> {
    let picture = match levels::are_open(bytes) {
        true => Ok(levels::scaled(bytes)?),
        false => TiffDecoder::new(Cursor::new(bytes)).and_then(decode),
    };
    let png = picture.and_then(|picture| picture.encode(pixel_shape, zero_alpha));
    png.map_err(|error| explain(OtherFormat::Tiff, &error))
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

fn from_bmp(bmp: &[u8]) -> ImageResult<Picture> {
    BmpDecoder::new(Cursor::new(bmp)).and_then(decode)
}

/// A bitmap without its file header, as Windows keeps it.
fn from_dib(dib: &[u8]) -> ImageResult<Picture> {
    BmpDecoder::new_without_file_header(Cursor::new(dib)).and_then(decode).or_else(|error| {
        // The decoder expects a long header's bit fields to be repeated after it. Not all are.
        let [header_size @ (108 | 124), _, _, _, _, _, _, _, _, _, _, _, _, _, _, _, 3, ..] = *dib
        else {
            return Err(error);
        };
        from_bmp(&[b"BM", &[0; 8][..], &[FILE_HEADER as u8 + header_size, 0, 0, 0], dib].concat())
    })
}

fn decode(mut decoder: impl ImageDecoder) -> ImageResult<Picture> {
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_PIXELS || decoder.total_bytes() > MAX_PIXEL_BYTES
    {
        return Err(ImageError::Limits(LimitError::from_kind(LimitErrorKind::DimensionError)));
    }
    let (profile, orientation) = (decoder.icc_profile()?, decoder.orientation()?);
    Ok(Picture { image: DynamicImage::from_decoder(decoder)?, profile, orientation })
}

pub(super) struct Picture {
    pub image: DynamicImage,
    pub profile: Option<Vec<u8>>,
    pub orientation: Orientation,
}

impl Picture {
    fn encode(self, pixel_shape: f64, zero_alpha: ZeroAlpha) -> ImageResult<Vec<u8>> {
        let image = if zero_alpha == ZeroAlpha::Unused { visible(self.image) } else { self.image };
        let mut image = with_square_pixels(image, pixel_shape);
        image.apply_orientation(self.orientation);
        // A CMYK profile would not describe the RGB that the decoder gives.
        to_png(&image, self.profile.filter(|icc| icc.get(16..20) == Some(b"RGB ")))
    }
}

pub(super) fn to_png(image: &DynamicImage, profile: Option<Vec<u8>>) -> ImageResult<Vec<u8>> {
    let mut png = Vec::new();
    let mut encoder =
        PngEncoder::new_with_quality(&mut png, CompressionType::Fast, FilterType::Adaptive);
    if let Some(profile) = profile {
        encoder.set_icc_profile(profile).map_err(ImageError::Unsupported)?;
    }
    image.write_with_encoder(encoder)?;
    Ok(png)
}

/// A fax has half as many dots down as across, and its letters would arrive squashed.
fn with_square_pixels(image: DynamicImage, pixel_shape: f64) -> DynamicImage {
    let is_fax = (1.5..2.5).contains(&pixel_shape) && image.color() == ColorType::L8;
    let (width, height) = (image.width(), image.height());
    if !is_fax || u64::from(width) * u64::from(height) > MAX_PIXELS / 4 {
        return image;
    }
    let rows = image.as_bytes().chunks(width.max(1) as usize).flat_map(|row| [row, row]);
    let doubled = image::GrayImage::from_raw(width, height * 2, rows.collect::<Vec<_>>().concat());
    doubled.map_or(image, Into::into)
}

/// Without its alpha channel, if that is 0 throughout.
fn visible(image: DynamicImage) -> DynamicImage {
    let unused = image.color() == ColorType::Rgba8
        && image.as_bytes().as_chunks().0.iter().all(|&[_, _, _, alpha]| alpha == 0);
    if unused { image.into_rgb8().into() } else { image }
}

pub(super) fn explain(format: OtherFormat, error: &ImageError) -> Failure {
    let code = match error {
        ImageError::Limits(_) => Code::TooLarge,
        ImageError::Unsupported(_) => Code::UnsupportedFormat,
        _ => Code::Corrupt,
    };
    not_converted(code, format, error)
}
