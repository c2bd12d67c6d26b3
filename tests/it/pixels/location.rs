//! What the user cannot see is not sent.

use std::io::Cursor;

use image::ImageFormat::{Gif, Jpeg, Png, WebP};
use image::{ImageDecoder, ImageReader};
use memchr::memmem;
use serde_json::json;

use super::make::{self, FORMATS, SECRET, deflate, with_chunk, with_exif, with_segment};
use super::{data, filter, fit, inline, pixels, size};
use crate::support::{RunExt, Sandbox, swatch};

const XMP: &[u8] = br#"<x:xmpmeta><rdf:Description exif:GPSLatitude="48,51.49N"/></x:xmpmeta>"#;

#[test]
fn a_place_is_cut_out_wherever_it_is_kept() {
    let [png, jpeg, gif] = [Png, Jpeg, Gif].map(swatch);
    let hex: String = make::exif(1, true).iter().map(|byte| format!("{byte:02x}")).collect();
    let profile = deflate(format!("\nexif\n 86\n457869660000\n{hex}\n").as_bytes());
    let ramp: Vec<u8> = [1].into_iter().chain((0..=255).rev()).chain([0, b';']).collect();
    let cases = [
        (&png, with_exif(&png, 1, true)),
        (&png, with_chunk(&png, b"iTXt", &[b"XML:com.adobe.xmp\0\0\0\0\0", XMP].concat())),
        (
            &png,
            with_chunk(
                &png,
                b"iTXt",
                &[b"XML:com.adobe.xmp\0\x01\0\0\0", &deflate(XMP)[..]].concat(),
            ),
        ),
        (&png, with_chunk(&png, b"zTXt", &[b"Raw profile type exif\0\0", &profile[..]].concat())),
        (&png, with_chunk(&png, b"tEXt", b"exif:GPSLongitude\x002/1,17/1,40/1")),
        (&jpeg, with_exif(&jpeg, 1, true)),
        (&jpeg, with_segment(&jpeg, 0xe1, &[b"http://ns.adobe.com/xap/1.0/\0", XMP].concat())),
        (
            &jpeg,
            with_segment(
                &jpeg,
                0xed,
                b"Photoshop 3.0\08BIM\x04\x04\0\0\0\0\0\x0a\x1c\x02\x5a\0\x05Paris",
            ),
        ),
        (&gif, [&gif[..gif.len() - 1], b"!\xff\x0bXMP DataXMP", XMP, &ramp].concat()),
    ];
    for (clean, located) in cases {
        let record = fit(&located, "");
        assert_eq!(&data(&record), clean);
        assert_eq!(record["changes"], json!(["stripped"]));
        assert_eq!(record["original"]["bytes"], located.len());
        assert_eq!(data(&fit(&located, "--exact")), located);
    }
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
fn metadata_without_a_place_stays() {
    for format in [Png, Jpeg, WebP] {
        let bytes = with_exif(&swatch(format), 1, false);
        assert_eq!(data(&fit(&bytes, "")), bytes);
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
fn a_new_encoding_carries_no_place() {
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
