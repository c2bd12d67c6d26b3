//! Public files of every kind, where ../shared/corpus exists.

use std::fs;
use std::path::PathBuf;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageReader};
use serde_json::Value;

use super::{data, difference, pixels, size};
use crate::support::{RunExt, Sandbox, read_text, shared};

struct Entry {
    path: PathBuf,
    verdict: String,
    media_type: String,
    size: (u32, u32),
}

fn entries() -> Vec<Entry> {
    let Some(corpus) = shared("corpus") else { return Vec::new() };
    let entry = |line: &str| {
        let fields: Vec<_> = line.split('\t').collect();
        let side = |at: usize| fields[at].parse().unwrap_or(0);
        let (verdict, media_type) = (fields[1].into(), fields[2].into());
        Entry { path: corpus.join(fields[0]), verdict, media_type, size: (side(3), side(4)) }
    };
    read_text(corpus.join("expected.tsv")).lines().skip(1).map(entry).collect()
}

fn run(name: &str, flags: &[&str], entries: &[Entry]) -> Vec<Value> {
    let paths = entries.iter().map(|entry| &entry.path);
    let records = Sandbox::new().command(name).args(flags).args(paths).run().records();
    assert_eq!(records.len(), entries.len());
    records
}

#[test]
fn every_verdict_and_size_is_as_expected() {
    let entries = entries();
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
    let mut entries = entries();
    entries.retain(|it| it.verdict == "accept" && (25..700_000).contains(&(it.size.0 * it.size.1)));
    for max_side in [24, 140] {
        let flags = ["--format", "png", "--max-side", &max_side.to_string()];
        for (entry, record) in entries.iter().zip(run("wave-shrink", &flags, &entries)) {
            if record["changes"].is_null() {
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
    let mut entries = entries();
    entries.retain(|entry| entry.path.ends_with("ycck-icc.jpg"));
    for record in run("wave-shrink", &["--format", "png"], &entries) {
        // The mean colour by Little CMS.
        let mean = image::imageops::thumbnail(&pixels(&record), 1, 1);
        super::assert_colour(mean[(0, 0)], [121, 126, 115, 255]);
    }
}
