//! Public files of every kind, where ../shared/corpus exists. Under WAVE_TEST_STRICT it must.

use std::fs;
use std::io::Cursor;
use std::path::PathBuf;

use image::codecs::{gif::GifDecoder, png::PngDecoder, webp::WebPDecoder};
use image::metadata::Orientation;
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageReader};
use serde_json::Value;

use super::{data, difference, pixels, size, slices};
use crate::support::{RunExt, Sandbox, read_text, shared};

struct Entry {
    path: PathBuf,
    verdict: String,
    media_type: String,
    size: (u32, u32),
}

fn entries() -> Option<Vec<Entry>> {
    let corpus = shared("corpus")?;
    let entry = |line: &str| {
        let fields: Vec<_> = line.split('\t').collect();
        let side = |at: usize| fields[at].parse().unwrap_or(0);
        let (verdict, media_type) = (fields[1].into(), fields[2].into());
        Entry { path: corpus.join(fields[0]), verdict, media_type, size: (side(3), side(4)) }
    };
    let entries: Vec<_> =
        read_text(corpus.join("expected.tsv")).lines().skip(1).map(entry).collect();
    assert!(entries.len() > 100, "the corpus is not whole");
    Some(entries)
}

fn run(name: &str, flags: &[&str], entries: &[Entry]) -> Vec<Value> {
    assert!(!entries.is_empty());
    let paths = entries.iter().map(|entry| &entry.path);
    let records = Sandbox::new().command(name).args(flags).args(paths).run().records();
    assert_eq!(records.len(), entries.len());
    records
}

#[test]
fn every_verdict_and_size_is_as_expected() {
    let Some(entries) = entries() else { return };
    let commands: [(_, &[_]); 3] = [
        ("wave-imgcheck", &[]),
        ("wave-imgcheck", &["--quick"]),
        ("wave-shrink", &["--exact", "--max-side", "9000"]),
    ];
    for (name, flags) in commands {
        for (entry, record) in entries.iter().zip(run(name, flags, &entries)) {
            let context =
                format!("{name} {flags:?} {}: {}", entry.path.display(), record["message"]);
            match (&entry.verdict[..], record["type"] == "image") {
                ("refuse", accepted) => assert!(!accepted, "{context}"),
                ("either", false) => assert_eq!(record["code"], "unsupported_format", "{context}"),
                (verdict, _) => {
                    assert_eq!(record["media_type"], entry.media_type, "{context}");
                    assert_eq!(size(&record), entry.size, "{context}");
                    if name == "wave-shrink" {
                        let is_same = data(&record) == fs::read(&entry.path).unwrap();
                        assert_eq!(is_same, verdict == "accept", "{context}");
                    }
                }
            }
        }
    }
}

/// A budget below each file's size stands for the same kind of file past the usual budget.
#[test]
fn every_kind_scales_as_a_second_decoder_sees_it() {
    let Some(mut entries) = entries() else { return };
    entries.retain(|it| it.verdict == "accept" && (25..700_000).contains(&(it.size.0 * it.size.1)));
    for max_side in [24, 140] {
        let flags = ["--format", "png", "--max-side", &max_side.to_string()];
        for (entry, record) in entries.iter().zip(run("wave-shrink", &flags, &entries)) {
            // The second decoder gives an APNG's still picture, which may be none of its frames.
            if record["changes"].is_null() || entry.path.with_file_name("").ends_with("apng") {
                continue;
            }
            let reader = ImageReader::open(&entry.path).unwrap().with_guessed_format().unwrap();
            let mut decoder = reader.into_decoder().unwrap();
            // The second decoder ignores colour profiles; `colour` tests those.
            let tolerance = if decoder.icc_profile().unwrap().is_some() { 25.0 } else { 4.0 };
            let exif = decoder.exif_metadata().unwrap().unwrap_or_default();
            let orientation =
                Orientation::from_exif_chunk(exif.strip_prefix(b"Exif\0\0").unwrap_or(&exif));
            let mut expected = DynamicImage::from_decoder(decoder).unwrap();
            expected.apply_orientation(orientation.unwrap_or(Orientation::NoTransforms));
            let difference = difference(&pixels(&record), expected);
            assert!(difference < tolerance, "{}: {difference:.1}", entry.path.display());
        }
    }
}

#[test]
fn a_cmyk_profile_is_applied() {
    let Some(mut entries) = entries() else { return };
    entries.retain(|entry| entry.path.ends_with("ycck-icc.jpg"));
    for record in run("wave-shrink", &["--format", "png"], &entries) {
        // The mean colour by Little CMS.
        let mean = image::imageops::thumbnail(&pixels(&record), 1, 1);
        super::assert_colour(mean[(0, 0)], [121, 126, 115, 255]);
    }
}

#[test]
fn stripping_leaves_the_same_pixels_and_no_metadata() {
    let Some(mut entries) = entries() else { return };
    entries.retain(|it| it.verdict == "accept" && it.size.0 * it.size.1 < 700_000);
    let records = run("wave-shrink", &[], &entries);
    let stripped = entries.iter().zip(records).filter(|(_, it)| it["changes"][0] == "stripped");
    let mut count = 0;
    for (entry, record) in stripped {
        let before = image::load_from_memory(&fs::read(&entry.path).unwrap()).unwrap();
        assert!(pixels(&record) == before.into_rgba8(), "{}", entry.path.display());
        for mark in ["Exif", "EXIF", "eXIf", "tEXt", "zTXt", "iTXt", "xmpmeta", "Photoshop 3"] {
            let found = memchr::memmem::find(&data(&record), mark.as_bytes());
            assert_eq!(found, None, "{mark} in {}", entry.path.display());
        }
        count += 1;
    }
    assert!(count > 10, "{count}");
}

#[test]
fn frames_are_as_a_second_decoder_plays_them() {
    let Some(mut entries) = entries() else { return };
    let is_animation =
        |name: &str| ["animated", "ball", "delay"].iter().any(|it| name.starts_with(it));
    entries.retain(|entry| is_animation(entry.path.file_name().unwrap().to_str().unwrap()));
    for (entry, record) in entries.iter().zip(run("wave-shrink", &["--tile"], &entries)) {
        let file = Cursor::new(fs::read(&entry.path).unwrap());
        let frames = match &entry.media_type[..] {
            "image/gif" => GifDecoder::new(file).unwrap().into_frames(),
            "image/webp" => WebPDecoder::new(file).unwrap().into_frames(),
            _ => PngDecoder::new(file).unwrap().apng().unwrap().into_frames(),
        };
        let frames = frames.collect_frames().unwrap();
        assert_eq!(record["frames"], frames.len(), "{}", entry.path.display());
        assert_eq!(slices(&record).last().unwrap()["frame"], frames.len());
        for slice in slices(&record) {
            let expected = frames[super::number(&slice["frame"]) as usize - 1].buffer().clone();
            let difference = difference(&pixels(slice), expected);
            assert!(difference < 1.0, "{}: {difference:.1}", entry.path.display());
        }
    }
}

#[test]
fn real_screenshots_that_survive_the_fit_and_photos_get_no_slices() {
    let Some(folder) = shared("corpus/large") else { return };
    let sandbox = Sandbox::new();
    let count = |name: &str, max_side: &str| {
        let mut command = sandbox.command("wave-shrink");
        slices(
            &command.args(["--tile", "--max-side", max_side]).arg(folder.join(name)).run().record(),
        )
        .len()
    };
    for name in ["windows.png", "imac_dark.png", "clic-9466a908.png", "zune-2500x1786.jpg"] {
        assert_eq!(count(name, "2000"), 0, "{name}");
    }
    // The scale of the same text on a 4K desktop.
    assert_eq!(count("windows.png", "1333"), 2);
}
