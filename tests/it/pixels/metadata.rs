//! What the user cannot see is not sent.

use std::io::Cursor;

use image::ImageFormat::{Gif, Jpeg, Png, WebP};
use image::{ImageDecoder, ImageReader, Rgba, RgbaImage};
use memchr::memmem;
use serde_json::json;

use super::make::{self, FORMATS, SECRET, deflate, with_chunk, with_exif, with_segment};
use super::{data, filter, fit, inline, pixels, size};
use crate::support::{RunExt, Sandbox, swatch};

const XMP: &[u8] = br#"<x:xmpmeta><rdf:Description exif:GPSLatitude="48,51.49N"/></x:xmpmeta>"#;

#[track_caller]
fn assert_stripped_to(clean: &[u8], files: impl IntoIterator<Item = Vec<u8>>) {
    assert_eq!(data(&fit(clean, "")), clean);
    for (index, file) in files.into_iter().enumerate() {
        let record = fit(&file, "");
        assert!(data(&record) == clean, "file {index}");
        assert_eq!(record["changes"], json!(["stripped"]));
        assert_eq!(record["original"]["bytes"], file.len());
        assert_eq!(data(&fit(&file, "--exact")), file);
    }
}

#[test]
fn a_png_keeps_only_the_chunks_that_affect_the_picture() {
    let png =
        with_chunk(&with_chunk(&swatch(Png), b"sRGB", &[0]), b"pHYs", b"\0\0\x16%\0\0\x16%\x01");
    let packed = [b"mxGraphModel\0\0", &deflate(SECRET)[..]].concat();
    let chunks: [(_, &[u8]); 9] = [
        (b"eXIf", &make::exif(1, true)),
        (b"eXIf", &make::exif(1, false)),
        (b"iTXt", &[b"XML:com.adobe.xmp\0\0\0\0\0", XMP].concat()),
        (b"zTXt", &packed),
        (b"tEXt", b"Comment\0taken at home"),
        (b"tIME", &[7, 234, 1, 1, 0, 0, 0]),
        (b"mkBF", SECRET),
        // Known names, but of a wrong length or of no use here.
        (b"gAMA", SECRET),
        (b"PLTE", SECRET),
    ];
    let (body, end) = png.split_at(png.len() - 12);
    let late = |kind, data: &[u8]| [body, &make::png_chunk(kind, data), end].concat();
    assert_stripped_to(&png, chunks.map(|(kind, data)| with_chunk(&png, kind, data)));
    let in_the_end = [body, &make::png_chunk(b"IEND", SECRET)].concat();
    assert_stripped_to(&png, [late(b"tEXt", SECRET), late(b"iCCP", SECRET), in_the_end]);
}

#[test]
fn a_jpeg_keeps_only_the_segments_that_affect_the_picture() {
    let jpeg = swatch(Jpeg);
    let thumbnail = [b"Exif\0\0", &make::exif(1, false)[..], &jpeg].concat();
    let makers = (0xe0..=0xef).chain([0xfe]).map(|marker| with_segment(&jpeg, marker, SECRET));
    assert_stripped_to(&jpeg, makers);
    let (jfif, rest) = jpeg.split_at(20);
    let scan = jpeg.len() - 2;
    assert_stripped_to(
        &jpeg,
        [
            with_segment(&jpeg, 0xe1, &thumbnail),
            with_segment(&jpeg, 0xe1, &[b"http://ns.adobe.com/xap/1.0/\0", XMP].concat()),
            with_segment(&jpeg, 0xe0, &[b"JFXX\0\x10", &jpeg[..]].concat()),
            // A thumbnail of 8x1 in JFIF's own header, stray bytes, and a comment after the scan.
            [&jfif[..5], &[40], &jfif[6..18], &[8, 1], SECRET, rest].concat(),
            [jfif, SECRET, rest].concat(),
            [&jpeg[..scan], b"\xff\xfe\0\x1a", SECRET, &jpeg[scan..]].concat(),
        ],
    );
}

#[test]
fn a_gif_keeps_its_timing_and_loop_and_no_other_extension() {
    let frames = [0, 200].map(|red| RgbaImage::from_pixel(9, 9, Rgba([red, 0, 0, 255])));
    let gif = make::animation(&frames, Gif);
    let openings: [&[u8]; 4] =
        [b"!\xfe", b"!\x01", b"!\xff\x0bXMP DataXMP", b"!\xff\x0bNETSCAPE2.0"];
    let with = |opening| [&gif[..gif.len() - 1], opening, &[24], SECRET, b"\0;"].concat();
    assert_stripped_to(&gif, openings.map(with));
}

#[test]
fn a_webp_loses_unknown_chunks_even_inside_a_frame() {
    let picture = swatch(WebP)[12..].to_vec();
    let secret = make::riff_chunk(b"PSAI", &SECRET[1..]);
    let animated = |frame| make::animated_webp((40, 30), &[frame, picture.clone()]);
    assert_stripped_to(&animated(picture.clone()), [animated([&picture[..], &secret].concat())]);
    let simple = |more: &[u8]| make::riff_chunk(b"RIFF", &[b"WEBP", &picture[..], more].concat());
    assert_stripped_to(&simple(&[]), [simple(&secret), simple(&picture)]);
}

#[test]
fn a_stripped_webp_has_a_true_header() {
    let webp = swatch(WebP);
    for located in [with_exif(&webp, 1, true), make::with_webp_chunk(&webp, b"XMP ", XMP)] {
        let record = fit(&located, "");
        let bytes = data(&record);
        assert_eq!((&bytes[30..], bytes[20]), (&webp[12..], 0));
        assert_eq!(bytes[4..8], (bytes.len() as u32 - 8).to_le_bytes());
        assert_eq!(pixels(&record).dimensions(), (40, 30));
    }
}

#[test]
fn the_colour_profile_stays() {
    let clean = with_segment(&swatch(Jpeg), 0xe2, b"ICC_PROFILE\0\x01\x01profile");
    assert_eq!(data(&fit(&with_exif(&clean, 1, true), "")), clean);
}

/// wave-shrink turns such an image, so only a request with fitting off shows this.
#[test]
fn the_orientation_stays() {
    for format in [Png, Jpeg, WebP] {
        let input = inline([with_exif(&swatch(format), 6, true)]);
        let flags = ["-m", "any", "--no-shrink", "--prompt", "?"];
        let run = Sandbox::new().command("wave-convert").args(flags).write_stdin(input).run();
        let (_, sent) = run.text().split_once(";base64,").unwrap();
        let sent = data(&json!({"data": sent.split_once('"').unwrap().0}));
        assert_eq!(memmem::find(&sent, SECRET), None);
        let reader = ImageReader::with_format(Cursor::new(sent), format);
        assert_eq!(reader.into_decoder().unwrap().orientation().unwrap().to_exif(), 6);
    }
}

#[test]
fn a_new_encoding_carries_no_metadata() {
    let record = fit(&with_exif(&swatch(Jpeg), 6, true), "");
    assert_eq!(size(&record), (30, 40));
    assert_eq!(memmem::find(&data(&record), SECRET), None);
}

#[test]
fn bytes_after_the_end_are_accepted_and_cut() {
    for clean in FORMATS.map(swatch) {
        let long = [&clean[..], b"\0\0\0\x18ftypmp42", &[0xff, 0xd9].repeat(5000)].concat();
        filter("wave-imgcheck", &long, "").exits(0);
        // The image alone is within this budget, so it is not encoded again.
        assert_eq!(data(&fit(&long, "--max-bytes 4000")), clean);
        assert_eq!(data(&fit(&long, "--exact")), long);
    }
    let jpeg = swatch(Jpeg);
    let two_pictures = [with_segment(&jpeg, 0xe2, b"MPF\0MM"), jpeg.clone()].concat();
    assert_eq!(data(&fit(&two_pictures, "")), jpeg);
}
