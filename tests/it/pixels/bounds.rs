//! Small files that ask for much. Each is refused from its header, or done in little memory.

use image::ImageFormat::{Gif, Jpeg, Png, WebP};
use mozjpeg::ColorSpace;

use super::make::{self, png_of_stream};
use super::{data, filter, fit};
use crate::support::swatch;

#[track_caller]
fn assert_refused(file: &[u8], cause: &str) {
    for (name, flags) in [("wave-imgcheck", "--quick"), ("wave-shrink", "")] {
        assert_eq!(filter(name, file, flags).exits(1).says(cause).record()["code"], "too_large");
    }
}

/// The start of a lossless WebP picture of any size.
fn lossless_header(side: u32) -> Vec<u8> {
    let sides = ((side - 1) << 14 | (side - 1)).to_le_bytes();
    make::riff_chunk(b"VP8L", &[&[0x2f], &sides[..], &[0; 9]].concat())
}

fn progressive_header(width: u16, height: u16) -> Vec<u8> {
    let mut jpeg =
        make::jpeg_with(&[0; 768], (16, 16), ColorSpace::JCS_RGB, |it| it.set_progressive_mode());
    let frame = jpeg.windows(2).position(|at| at == b"\xff\xc2").unwrap();
    jpeg[frame + 5..][..4].copy_from_slice(&[height.to_be_bytes(), width.to_be_bytes()].concat());
    jpeg
}

#[test]
fn a_side_longer_than_any_page_is_refused() {
    assert_refused(&png_of_stream(299_000_000, 1, false, &[0; 99]), "px a side");
    assert_refused(&png_of_stream(1, 1_000_001, false, &[0; 99]), "px a side");
}

#[test]
fn what_a_decoder_would_have_to_hold_whole_is_refused() {
    let dot = swatch(WebP)[12..].to_vec();
    let mut small_frames = make::animated_webp((40, 30), &[dot.clone(), dot]);
    small_frames[24..30].copy_from_slice(&[0xfe, 0x3f, 0, 0xfe, 0x3f, 0]);
    let mut gif = make::animation(&[make::noise(2, 2), make::noise(2, 2)], Gif);
    gif[6..10].fill(0x3f);
    let files = [
        small_frames,
        gif,
        make::riff_chunk(b"RIFF", &[b"WEBP", &lossless_header(16_383)[..]].concat()),
        png_of_stream(17_000, 17_000, true, &[0; 99]),
        progressive_header(17_000, 17_000),
    ];
    files.iter().for_each(|file| assert_refused(file, "650 MB"));
}

#[test]
fn what_cameras_and_screens_make_is_within_the_limits() {
    let recording =
        make::animated_webp((5_120, 5_120), &[lossless_header(5_120), lossless_header(5_120)]);
    for file in
        [progressive_header(16_320, 12_240), png_of_stream(1_000, 300_000, false, &[0]), recording]
    {
        filter("wave-imgcheck", &file, "--quick").exits(0);
    }
}

#[test]
fn an_animation_too_long_to_play_is_refused() {
    assert_refused(&make::animated_webp((1, 1), &vec![lossless_header(1); 20_001]), "20000 frames");
    assert_refused(
        &make::animated_webp((4_000, 4_000), &vec![lossless_header(4_000); 126]),
        "2000 megapixels",
    );
}

#[test]
fn exif_is_not_unfolded() {
    // 20,000 entries, each of which points at the same 240 kB.
    let entry = |tag: u16| {
        [&tag.to_le_bytes()[..], &[1, 0], &240_000_u32.to_le_bytes(), &[8, 0, 0, 0]].concat()
    };
    let entries: Vec<_> = (1_000..21_000).flat_map(entry).collect();
    let exif = [&b"II*\0\x08\0\0\0"[..], &20_000_u16.to_le_bytes(), &entries, &[0; 4]].concat();
    let file = make::with_chunk(&swatch(Png), b"eXIf", &exif);
    assert_eq!(data(&fit(&file, "")), swatch(Png));
    #[cfg(target_os = "linux")]
    assert_fits_in(100, &file);
}

#[test]
fn any_number_of_blocks_in_a_row_is_one_cut() {
    let jpeg = swatch(Jpeg);
    let comments = b"\xff\xfe\0\x02".repeat(200_000);
    assert_eq!(data(&fit(&[&jpeg[..2], &comments, &jpeg[2..]].concat(), "")), jpeg);
}

#[cfg(target_os = "linux")]
#[test]
fn a_very_wide_image_is_never_held_whole() {
    let rows = vec![0; (1 + 3 * 120_000) * 400];
    assert_fits_in(100, &png_of_stream(120_000, 400, false, &make::deflate(&rows)));
}

/// Fits `file` in a process that can allocate no more than this.
#[cfg(target_os = "linux")]
#[track_caller]
fn assert_fits_in(megabytes: u32, file: &[u8]) {
    let sandbox = crate::support::Sandbox::new();
    let script = format!(r#"ulimit -d {}; exec "$0" -j1 "$1""#, megabytes * 1000);
    let mut shell = sandbox.process("/bin/sh");
    shell.args(["-c", &script]).arg(crate::support::Sandbox::binary("wave-shrink"));
    let output = shell.arg(sandbox.write("input", file)).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
