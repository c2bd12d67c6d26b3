//! Seeded properties: what holds for any image and budget, and for any damage.

use fastrand::Rng;
use image::ImageFormat;
use serde_json::{Value, json};

use super::make::{self, FORMATS, encode, noise, opaque, scene};
use super::{inline, pixels, refit, size};
use crate::support::{RunExt, Sandbox, base64};

fn any_image(random: &mut Rng) -> (Vec<u8>, (u32, u32)) {
    let mut side = || 1 + random.u32(..20).pow(2) + random.u32(..3);
    let (width, height, format) = (side(), side(), FORMATS[random.usize(..4)]);
    let bytes = match random.u8(..3) {
        0 if format != ImageFormat::Jpeg => encode(&noise(width, height), format),
        1 => encode(&opaque(noise(width, height)), format),
        _ => encode(&scene(width, height), format),
    };
    match random.u8(1..20) {
        exif @ 2..=8 if format != ImageFormat::Gif => (
            make::with_exif(&bytes, exif, true),
            if exif < 5 { (width, height) } else { (height, width) },
        ),
        _ => (bytes, (width, height)),
    }
}

#[test]
fn any_image_fits_any_budget_once_and_for_all() {
    let mut random = Rng::with_seed(3);
    for _ in 0..12 {
        let (images, sizes): (Vec<_>, Vec<_>) = (0..8).map(|_| any_image(&mut random)).unzip();
        let (max_side, max_bytes) = (1 + random.u32(..18).pow(2), 1000 << random.u32(..9));
        let format = ["", "--format png", "--format jpeg"][random.usize(..3)];
        let ground = ["", "--ground"][random.usize(..2)];
        let flags =
            format!("--tile --max-side {max_side} --max-bytes {max_bytes} {format} {ground}");
        let sandbox = Sandbox::new();
        let shrink = |jobs, input: &str| {
            let mut command = sandbox.command("wave-shrink");
            command.args(flags.split_whitespace()).arg(jobs).write_stdin(input).run().exits(0)
        };
        let run = shrink("-j1", &inline(&images));
        assert!(shrink("-j16", &inline(&images)).stdout == run.stdout, "-j changed {flags}");
        assert!(shrink("-j2", run.text()).stdout == run.stdout, "a second fit changed {flags}");

        let assert_fits = |record: &Value, (was_wide, was_high): (u32, u32)| {
            let (width, height) = pixels(record).dimensions();
            assert!(width.max(height) <= max_side && width <= was_wide, "{flags}");
            assert!(record["data"].as_str().unwrap().len() <= max_bytes, "{flags}");
            let skew = (width * was_high).abs_diff(height * was_wide);
            assert!(skew <= was_wide.max(was_high), "{was_wide}x{was_high} as {width}x{height}");
        };
        for (record, original) in run.records().iter().zip(sizes) {
            assert_fits(record, original);
            for slice in record["slices"].as_array().into_iter().flatten() {
                assert_fits(slice, size(&slice["region"]));
            }
        }
    }
}

fn mutated(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..random.u8(1..4) {
        // Most of the structure is near the start.
        let at = random.usize(..bytes.len()) >> random.u8(..6);
        match random.u8(..5) {
            0 => drop(bytes.drain(at..bytes.len().min(at + random.usize(..20)))),
            1 => bytes.insert(at, random.u8(..)),
            2 => bytes[at] = [0, 0xff, b'9'][random.usize(..3)],
            _ => bytes[at] ^= 1 << random.u8(..8),
        }
    }
    bytes
}

#[test]
fn damaged_files_give_a_valid_image_or_an_error() {
    let mut random = Rng::with_seed(5);
    let mut seeds = FORMATS.map(|format| encode(&scene(260, 20), format)).to_vec();
    seeds.extend([0, 1, 3].map(|at| make::with_exif(&seeds[at], 6, true)));
    let frames = [0, 1, 2].map(|red| make::writing(120, 20, 1, [red * 100, 0, 0, 255], [0; 4]));
    seeds.extend([0, 2, 3].map(|at| make::animation(&frames, FORMATS[at])));
    let mut images: Vec<_> =
        seeds.iter().cycle().take(700).map(|seed| mutated(seed, &mut random)).collect();
    // A damaged size can ask for a great deal of honest work.
    let quick =
        Sandbox::new().command("wave-imgcheck").arg("--quick").write_stdin(inline(&images)).run();
    let mut checked = quick.records().into_iter();
    images.retain(|_| {
        checked
            .next()
            .is_some_and(|it| it["type"] == "error" || size(&it).0 * size(&it).1 < 100_000)
    });

    let records = refit(inline(&images), "--max-side 100 --tile --ground").exits(1).records();
    assert_eq!(records.len(), images.len());
    let (fitted, refused): (Vec<_>, Vec<_>) = records.iter().partition(|it| it["type"] == "image");
    assert!(fitted.len() > 20 && refused.len() > 20);
    assert!(refused.iter().all(|record| record["code"] != "fatal"), "a panic was caught");
    for record in fitted.into_iter().filter(|record| record["changes"][0] != "stripped") {
        assert!(record["changes"].is_null() || pixels(record).width() <= 100);
    }
}

#[test]
fn any_numbers_in_a_record_give_one_record_back() {
    let mut random = Rng::with_seed(7);
    let data = base64(&encode(&scene(60, 9), ImageFormat::Png));
    let records = (0..200).map(|index| {
        let mut n = || [0, 1, 7, 60, 5000, u32::MAX - 1, u32::MAX][random.usize(..7)];
        let mut record = json!({"data": data, "width": n(), "changes": (["padded", "?"][index % 2..]),
            "original": {"media_type": "image/png", "width": n(), "height": n(), "bytes": n()}});
        if index % 3 > 0 {
            record["region"] = json!({"x": n(), "y": n(), "width": n(), "height": n()});
        }
        format!("{record}\n")
    });
    let records: String = records.collect();
    for flags in ["--tile --max-side 10", "--crop 5,0,4294967295,3 --tile --max-side 7"] {
        let results = refit(&records, flags).records();
        assert_eq!(results.len(), 200);
        assert!(results.iter().all(|result| result["code"] != "fatal"), "a panic was caught");
    }
    let lines =
        records.lines().flat_map(|line| [mutated(line.as_bytes(), &mut random), vec![b'\n']]);
    let input = [b"{\"path\":\"a\"}\n".to_vec(), lines.flatten().collect()].concat();
    Sandbox::new().command("wave-shrink").write_stdin(input).run().exits(1);
}
