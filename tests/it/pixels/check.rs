//! What is accepted, what is refused, and what the refusal says.

use std::fs::File;
use std::io::{self, Read};
use std::process::Stdio;

use image::ImageFormat;
use mozjpeg::ColorSpace;
use serde_json::json;

use super::make::{self, FORMATS, encode, scene};
use super::{data, filter, fit, inline};
use crate::support::{RunExt, Sandbox, data_url, swatch};

/// Each way to reach a decoder: the check, passing through, and scaling at full and half size.
const DECODING: [(&str, &str); 4] = [
    ("wave-imgcheck", ""),
    ("wave-shrink", ""),
    ("wave-shrink", "--max-side 200"),
    ("wave-shrink", "--max-side 20"),
];

#[track_caller]
fn assert_all_refused(images: &[Vec<u8>], commands: &[(&str, &str)]) {
    let sandbox = Sandbox::new();
    for (name, flags) in commands {
        let mut command = sandbox.command(name);
        let records =
            command.args(flags.split_whitespace()).write_stdin(inline(images)).run().records();
        assert_eq!(records.len(), images.len());
        for (record, image) in records.iter().zip(images) {
            assert_eq!(record["type"], "error", "{name} {flags} took {} bytes", image.len());
        }
    }
}

#[test]
fn fills_in_the_record_from_the_bytes() {
    for format in FORMATS {
        let bytes = encode(&scene(30, 20), format);
        let mut record = filter("wave-imgcheck", &bytes, "").exits(0).record();
        assert!(record["path"].take().as_str().unwrap().ends_with("input.png"));
        let expected = json!({"type": "image", "path": null, "media_type": format.to_mime_type(),
            "width": 30, "height": 20, "bytes": bytes.len()});
        assert_eq!(record, expected);
    }
}

#[test]
fn a_claimed_type_does_not_count() {
    let input = json!({"data": data_url(&swatch(ImageFormat::Jpeg)), "mimeType": "image/png"});
    let run = Sandbox::new().command("wave-imgcheck").write_stdin(input.to_string()).run();
    assert_eq!(run.exits(0).record()["media_type"], "image/jpeg");
}

#[test]
fn says_what_a_refused_file_is_and_what_to_do() {
    let png = swatch(ImageFormat::Png);
    let unsupported = "unsupported_format";
    let cases: [(&[u8], _, _, _); 11] = [
        (b"", "empty", "empty", "again"),
        (&png[..png.len() / 2], "corrupt", "truncated", "again"),
        (b"\xef\xbb\xbf\n<!DOCTYPE HTML><title>404</title><svg/>", unsupported, "HTML", "Download"),
        (b"version https://git-lfs.github.com/spec/v1\n", unsupported, "Git LFS", "git lfs pull"),
        (b"<?xml version=\"1.0\"?>\n<svg><title/></svg>", unsupported, "SVG", "rsvg-convert"),
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", unsupported, "HEIC", "image.heic"),
        (b"\0\0\0\x18ftypheix\0\0\0\0mif1heix", unsupported, "HEIC", "image.heic"),
        (b"\0\0\0\x18ftypavif\0\0\0\0avifmif1", unsupported, "AVIF", "image.avif"),
        (&swatch(ImageFormat::Bmp), unsupported, "BMP", "image.bmp"),
        (b"%PDF-1.7\n", unsupported, "PDF", "pdftoppm"),
        (b"BMW service notes\n", unsupported, "text", "right file"),
    ];
    for (bytes, code, cause, step) in cases {
        for name in ["wave-imgcheck", "wave-shrink"] {
            let record = filter(name, bytes, "").exits(1).says(cause).says(step).record();
            assert_eq!(record["code"], code, "{record}");
        }
    }
}

#[test]
fn refuses_in_chinese_under_a_chinese_locale() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("a.png", &swatch(ImageFormat::Png)[..50]);
    let run = sandbox.command("wave-imgcheck").env("LANG", "zh_CN.UTF-8").arg(file).run();
    run.exits(1).says("数据不完整").says("重新截图");
}

#[test]
fn a_file_cut_at_any_point_is_refused() {
    for format in FORMATS {
        let whole = encode(&scene(24, 24), format);
        let cuts: Vec<_> = (0..whole.len()).map(|end| whole[..end].to_vec()).collect();
        assert_all_refused(&cuts, &[("wave-imgcheck", "--quick"), DECODING[0], DECODING[3]]);
    }
}

#[test]
fn missing_pixels_are_refused_though_the_end_marker_is_there() {
    let image = scene(300, 40);
    let progressive = make::jpeg_with(&image, (300, 40), ColorSpace::JCS_RGB, |encoder| {
        encoder.set_progressive_mode();
    });
    let mut damaged = Vec::new();
    for jpeg in [make::jpeg(&image), progressive] {
        let ends = [jpeg.len() / 2, jpeg.len() - 20];
        damaged.extend(ends.map(|end| [&jpeg[..end], b"\xff\xd9"].concat()));
    }
    let rows = vec![0; 40 * (1 + 300 * 3)];
    let mut wrong_checksum = make::deflate(&rows);
    *wrong_checksum.last_mut().unwrap() ^= 1;
    for stream in [make::deflate(&rows[1..]), make::deflate(&vec![9; rows.len()]), wrong_checksum] {
        damaged.push(make::png_of_stream(300, 40, false, &stream));
    }
    let mut gif = encode(&image, ImageFormat::Gif);
    let descriptor = gif.windows(9).position(|at| at == b",\0\0\0\0\x2c\x01\x28\0").unwrap();
    gif[descriptor + 7] += 1;
    let mut webp = encode(&image, ImageFormat::WebP);
    webp.truncate(webp.len() / 4 * 2);
    let length = webp.len() as u32;
    webp[4..8].copy_from_slice(&(length - 8).to_le_bytes());
    webp[16..20].copy_from_slice(&(length - 20).to_le_bytes());
    damaged.extend([gif, webp]);

    assert_all_refused(&damaged, &DECODING);
    assert_all_refused(&damaged, &[("wave-shrink", "--crop 0,0,8,8")]);
    // Only decoding can tell.
    Sandbox::new()
        .command("wave-imgcheck")
        .arg("--quick")
        .write_stdin(inline(&damaged))
        .run()
        .exits(0);
}

#[test]
fn a_thumbnail_does_not_end_a_jpeg() {
    let thumbnail = [b"Exif\0\0", &swatch(ImageFormat::Jpeg)[..]].concat();
    let jpeg = make::with_segment(&make::jpeg(&scene(64, 64)), 0xe1, &thumbnail);
    assert_eq!(super::size(&fit(&jpeg, "")), (64, 64));
    filter("wave-imgcheck", &jpeg[..jpeg.len() - 100], "--quick").exits(1).says("truncated");
}

#[test]
fn flaws_that_viewers_forgive_are_accepted() {
    let jpeg = make::jpeg(&scene(300, 40));
    let scan = jpeg.windows(2).position(|at| at == b"\xff\xda").unwrap();
    let insert = |at: usize, bytes: &[u8]| [&jpeg[..at], bytes, &jpeg[at..]].concat();
    let set = |at: usize, byte: u8| [&jpeg[..at], &[byte], &jpeg[at + 1..]].concat();
    let mut bad_comment = make::with_chunk(&swatch(ImageFormat::Png), b"tEXt", b"Title\0a");
    bad_comment[47] = b'b';
    let flawed = [
        insert(scan, b"\0\0\0"),
        insert(scan, b"\xff\xff"),
        insert(jpeg.len() - 2, &[0; 40]),
        // Samsung's scan header, and a JFIF version from the future.
        set(scan + 12, 0),
        set(11, 2),
        make::with_segment(&jpeg, 0xe1, b"Exif\0\0II*\0\xff\xff\xff\x7f"),
        make::with_segment(&jpeg, 0xe2, b"ICC_PROFILE\0\x01\x01junk"),
        bad_comment,
    ];
    for bytes in flawed {
        assert_eq!(data(&fit(&bytes, "--exact")), bytes);
        for (name, flags) in DECODING {
            filter(name, &bytes, flags).exits(0);
        }
    }
}

#[test]
fn what_is_past_the_limits_is_refused_from_its_header() {
    let mut jpeg = swatch(ImageFormat::Jpeg);
    let frame = jpeg.windows(2).position(|at| at == b"\xff\xc0").unwrap();
    jpeg[frame + 5..][..4].fill(0x50);
    let mut gif = swatch(ImageFormat::Gif);
    gif[6..10].fill(0xff);
    let png = make::png_of_stream(20_000, 15_001, false, &[0; 100_000]);
    for bytes in [&png[..], &png[..40], &jpeg, &gif] {
        for name in ["wave-imgcheck", "wave-shrink"] {
            assert_eq!(
                filter(name, bytes, "").says("300 megapixels").record()["code"],
                "too_large"
            );
        }
    }
    filter("wave-imgcheck", &make::png_of_stream(20_000, 15_000, false, &[0]), "--quick").exits(0);

    let sandbox = Sandbox::new();
    let path = sandbox.write("huge.png", swatch(ImageFormat::Png));
    File::options().write(true).open(&path).unwrap().set_len((256 << 20) + 1).unwrap();
    let run = sandbox.command("wave-shrink").arg(path).run();
    assert_eq!(run.says("256 MiB").record()["code"], "too_large");
}

#[test]
fn piped_bytes_are_not_read_past_a_header_that_is_over_the_limit() {
    let header = &make::png_of_stream(20_000, 15_001, false, &[0])[..33];
    let sandbox = Sandbox::new();
    for command in ["wave-paste -", "wave-imgcheck", "wave-shrink", "wave -m any --dry-run hi"] {
        let mut words = command.split(' ');
        let mut process = sandbox.process(Sandbox::binary(words.next().unwrap()));
        process.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = process.spawn().unwrap();
        let mut stream = header.chain(io::repeat(0).take(16 << 20));
        let copied = io::copy(&mut stream, &mut child.stdin.take().unwrap());
        assert_eq!(copied.unwrap_err().kind(), io::ErrorKind::BrokenPipe, "{command}");
        let stdout = child.wait_with_output().unwrap().stdout;
        assert!(String::from_utf8_lossy(&stdout).contains("300 megapixels"), "{command}");
    }
}
