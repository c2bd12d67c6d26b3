//! Test images, and metadata to put in them.

use std::io::{Cursor, Write};

use flate2::Compression;
use flate2::write::ZlibEncoder;
use image::{DynamicImage, ImageFormat, Rgb, RgbImage, Rgba, RgbaImage};
use mozjpeg::{ColorSpace, Compress};

pub const FORMATS: [ImageFormat; 4] =
    [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Gif, ImageFormat::WebP];
/// Stands for the coordinates in an EXIF block.
pub const SECRET: &[u8; 24] = b"48 51 29.6 N, 2 17 40.2E";

/// Smooth colour that looks different every way round, with some texture.
pub fn scene(width: u32, height: u32) -> RgbImage {
    RgbImage::from_fn(width, height, |x, y| {
        let ripple = 128.0 + 60.0 * (f64::from(x) / 9.0).sin() * (f64::from(y) / 7.0).cos();
        Rgb([(x * 255 / width) as u8, ripple as u8, (y * 255 / height) as u8])
    })
}

pub fn noise(width: u32, height: u32) -> RgbaImage {
    let mut image = RgbaImage::new(width, height);
    fastrand::Rng::with_seed(1).fill(&mut image);
    image
}

/// Whether a page of scribbled words has ink here. Its strokes are `stroke` thick and four times
/// that apart, so a `stroke` of 1 is like text of 12 px.
pub fn is_ink(x: u32, y: u32, stroke: u32) -> bool {
    let (x, y) = (x / stroke, y / stroke);
    let is_in_word = x >= 4 && (x / 4 + y / 16) % 9 > 0;
    is_in_word && (4..12).contains(&(y % 16)) && (x % 4 == 0 || y % 16 == 4 + x / 4 * 3 % 8)
}

pub fn writing(width: u32, height: u32, stroke: u32, ink: [u8; 4], paper: [u8; 4]) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| Rgba(if is_ink(x, y, stroke) { ink } else { paper }))
}

pub fn opaque(image: RgbaImage) -> RgbImage {
    DynamicImage::from(image).into_rgb8()
}

pub fn encode(image: &(impl Into<DynamicImage> + Clone), format: ImageFormat) -> Vec<u8> {
    let image = image.clone().into();
    if format == ImageFormat::Gif {
        // The general encoder's search for a palette is slow.
        let mut pixels = image.to_rgba8();
        pixels.iter_mut().for_each(|value| *value = *value / 51 * 51);
        let (width, height) = (image.width() as u16, image.height() as u16);
        let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[]).unwrap();
        encoder.write_frame(&gif::Frame::from_rgba(width, height, &mut pixels)).unwrap();
        return encoder.into_inner().unwrap();
    }
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn png(image: &(impl Into<DynamicImage> + Clone)) -> Vec<u8> {
    encode(image, ImageFormat::Png)
}

pub fn jpeg(image: &RgbImage) -> Vec<u8> {
    jpeg_with(image, image.dimensions(), ColorSpace::JCS_RGB, |_| {})
}

pub fn jpeg_with(
    pixels: &[u8],
    (width, height): (u32, u32),
    space: ColorSpace,
    adjust: impl FnOnce(&mut Compress),
) -> Vec<u8> {
    let mut encoder = Compress::new(space);
    encoder.set_fastest_defaults();
    encoder.set_size(width as usize, height as usize);
    encoder.set_quality(92.0);
    adjust(&mut encoder);
    let mut encoder = encoder.start_compress(Vec::new()).unwrap();
    encoder.write_scanlines(pixels).unwrap();
    encoder.finish().unwrap()
}

pub fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn png_chunk(kind: &[u8; 4], data: &[u8]) -> Vec<u8> {
    let body = [kind, data].concat();
    [&(data.len() as u32).to_be_bytes()[..], &body, &crc32fast::hash(&body).to_be_bytes()].concat()
}

/// An 8-bit RGB PNG around any `stream`.
pub fn png_of_stream(width: u32, height: u32, interlaced: bool, stream: &[u8]) -> Vec<u8> {
    let format = [8, 2, 0, 0, interlaced.into()];
    let header = [&width.to_be_bytes()[..], &height.to_be_bytes(), &format].concat();
    let mut file = [&b"\x89PNG\r\n\x1a\n"[..], &png_chunk(b"IHDR", &header)].concat();
    file.extend(stream.chunks(1000).flat_map(|part| png_chunk(b"IDAT", part)));
    [file, png_chunk(b"IEND", &[])].concat()
}

pub fn with_chunk(png: &[u8], kind: &[u8; 4], data: &[u8]) -> Vec<u8> {
    [&png[..33], &png_chunk(kind, data), &png[33..]].concat()
}

pub fn with_segment(jpeg: &[u8], marker: u8, data: &[u8]) -> Vec<u8> {
    [&jpeg[..2], &[0xff, marker], &(data.len() as u16 + 2).to_be_bytes(), data, &jpeg[2..]].concat()
}

pub fn riff_chunk(kind: &[u8; 4], data: &[u8]) -> Vec<u8> {
    [kind, &(data.len() as u32).to_le_bytes(), data, &[0][..data.len() % 2]].concat()
}

pub fn extended_webp(flags: u8, (width, height): (u32, u32), chunks: &[u8]) -> Vec<u8> {
    let [width, height] = [width, height].map(|side| (side - 1).to_le_bytes());
    let header = riff_chunk(b"VP8X", &[&[flags, 0, 0, 0], &width[..3], &height[..3]].concat());
    riff_chunk(b"RIFF", &[b"WEBP", &header[..], chunks].concat())
}

/// Makes a simple WebP an extended one, with one more chunk.
pub fn with_webp_chunk(webp: &[u8], kind: &[u8; 4], data: &[u8]) -> Vec<u8> {
    let image = image::load_from_memory(webp).unwrap();
    let chunks = [&webp[12..], &riff_chunk(kind, data)].concat();
    extended_webp(if kind == b"EXIF" { 8 } else { 4 }, (image.width(), image.height()), &chunks)
}

/// Each frame replaces the whole canvas. Each of `frames` is the chunks of a still picture.
pub fn animated_webp((width, height): (u32, u32), frames: &[Vec<u8>]) -> Vec<u8> {
    let [right, bottom] = [width, height].map(|side| (side - 1).to_le_bytes());
    let header = [&[0; 6], &right[..3], &bottom[..3], &[100, 0, 0, 2]].concat();
    let frames =
        frames.iter().flat_map(|frame| riff_chunk(b"ANMF", &[&header[..], frame].concat()));
    let chunks = [riff_chunk(b"ANIM", &[0; 6]), frames.collect()].concat();
    extended_webp(0x12, (width, height), &chunks)
}

/// A GIF, APNG or WebP. For a GIF, each frame has at most 256 colours.
pub fn animation(frames: &[RgbaImage], format: ImageFormat) -> Vec<u8> {
    let (size @ (width, height), mut bytes) = (frames[0].dimensions(), Vec::new());
    match format {
        ImageFormat::Gif => {
            let (width, height) = (width as u16, height as u16);
            let mut encoder = gif::Encoder::new(&mut bytes, width, height, &[]).unwrap();
            encoder.set_repeat(gif::Repeat::Infinite).unwrap();
            for frame in frames {
                let frame = gif::Frame::from_rgba(width, height, &mut frame.clone());
                let dispose = gif::DisposalMethod::Background;
                encoder.write_frame(&gif::Frame { dispose, ..frame }).unwrap();
            }
        }
        ImageFormat::Png => {
            let mut encoder = png::Encoder::new(&mut bytes, width, height);
            encoder.set_color(png::ColorType::Rgba);
            encoder.set_animated(frames.len() as u32, 0).unwrap();
            let mut writer = encoder.write_header().unwrap();
            frames.iter().for_each(|frame| writer.write_image_data(frame).unwrap());
        }
        _ => {
            let frames: Vec<_> =
                frames.iter().map(|it| encode(it, format)[12..].to_vec()).collect();
            bytes = animated_webp(size, &frames);
        }
    }
    bytes
}

/// A PNG, JPEG or WebP with an orientation, and perhaps a latitude.
pub fn with_exif(file: &[u8], orientation: u8, located: bool) -> Vec<u8> {
    let exif = exif(orientation, located);
    match image::guess_format(file).unwrap() {
        ImageFormat::Png => with_chunk(file, b"eXIf", &exif),
        ImageFormat::Jpeg => with_segment(file, 0xe1, &[b"Exif\0\0", &exif[..]].concat()),
        _ => with_webp_chunk(file, b"EXIF", &exif),
    }
}

pub fn exif(orientation: u8, located: bool) -> Vec<u8> {
    let entry = |tag: u16, kind: u16, count: u32, value: u32| {
        [&tag.to_le_bytes()[..], &kind.to_le_bytes(), &count.to_le_bytes(), &value.to_le_bytes()]
            .concat()
    };
    // Cameras with no fix still write a GPS directory, holding only its version.
    let (gps, values) =
        if located { (entry(2, 5, 3, 56), &SECRET[..]) } else { (entry(0, 1, 4, 2), &[][..]) };
    let first = [entry(0x112, 3, 1, orientation.into()), entry(0x8825, 4, 1, 38)].concat();
    [&b"II*\0\x08\0\0\0\x02\0"[..], &first, &[0; 4], &[1, 0], &gps, &[0; 4], values].concat()
}
