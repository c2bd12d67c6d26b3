//! `--tile`. Most of these use a tenth of the usual budget, and pages a tenth of the size.

use image::DynamicImage;
use serde_json::Value;

use super::make::{noise, opaque, png};
use super::{assert_looks_like, filter, fit, pixels, refit, region, size, slices};
use crate::support::{RunExt, Sandbox};

const TILE: &str = "--tile --max-side 200";

fn page(width: u32, height: u32) -> DynamicImage {
    opaque(noise(width, height)).into()
}

/// Asserts that the slices run from `start` to `end` along `axis`, and overlap by `overlap`.
#[track_caller]
fn assert_covers(record: &Value, axis: usize, (start, end): (u32, u32), overlap: u32) {
    let spans = slices(record).iter().map(|slice| region(&slice["region"]));
    let spans: Vec<_> =
        spans.map(|region| (region[axis], region[axis] + region[axis + 2])).collect();
    assert!((2..=16).contains(&spans.len()), "{spans:?}");
    assert_eq!((spans[0].0, spans[spans.len() - 1].1), (start, end));
    assert!(spans.windows(2).all(|pair| pair[1].0 + overlap <= pair[0].1), "{spans:?}");
}

#[test]
fn slices_are_the_original_pixels_and_overlap() {
    for length in [400, 1200, 3000] {
        for (axis, page) in [page(length, 144), page(144, length)].into_iter().enumerate() {
            let run = filter("wave-shrink", &png(&page), TILE).exits(0);
            let record = run.record();
            assert_eq!((run.stderr.as_str(), record.get("omitted")), ("", None));
            assert_eq!(size(&record).0.max(size(&record).1), 200);
            assert_covers(&record, axis, (0, length), 12);
            for slice in slices(&record) {
                let [x, y, width, height] = region(&slice["region"]);
                assert!(slice["type"] == "image" && width.max(height) <= 200);
                assert!(pixels(slice) == page.crop_imm(x, y, width, height).to_rgba8());
            }
        }
    }
}

#[test]
fn the_usual_budget_covers_30000_pixels_at_full_size() {
    let record = fit(&png(&page(8, 30_000)), "--tile");
    assert_covers(&record, 1, (0, 30_000), 125);
    assert!(slices(&record).iter().all(|slice| size(slice) == size(&slice["region"])));
}

#[test]
fn only_a_long_image_that_would_be_unreadable_is_sliced() {
    for (width, height, is_sliced) in
        [(200, 450, false), (200, 451, true), (50, 285, false), (50, 286, true)]
    {
        let bytes = png(&page(width, height));
        assert_eq!(!slices(&fit(&bytes, TILE)).is_empty(), is_sliced);
        let whole = filter("wave-shrink", &bytes, "--max-side 200").exits(0);
        assert_eq!(whole.stderr.contains("--tile"), is_sliced);
        assert!(slices(&whole.record()).is_empty());
    }
}

#[test]
fn a_page_wider_than_the_budget_gives_scaled_slices() {
    let page = DynamicImage::from(super::make::scene(288, 1500));
    let record = fit(&png(&page), TILE);
    assert_covers(&record, 1, (0, 1500), 30);
    for slice in slices(&record) {
        let [x, y, width, height] = region(&slice["region"]);
        assert!((199..=200).contains(&size(slice).0));
        assert_looks_like(slice, page.crop_imm(x, y, width, height), 1.0);
    }
}

#[test]
fn a_page_too_long_for_the_slices_says_how_to_read_the_rest() {
    assert_covers(&fit(&png(&page(40, 4000)), TILE), 1, (0, 4000), 12);

    let bytes = png(&page(40, 5500));
    let run = filter("wave-shrink", &bytes, TILE).exits(0);
    let [_, rest, _, length] = region(&run.record()["omitted"]);
    assert_eq!(rest + length, 5500);
    assert_covers(&run.record(), 1, (0, rest), 11);
    let crop = format!("--crop 0,{rest},40,{length}");
    run.says(&crop);
    assert_covers(&fit(&bytes, &format!("{TILE} {crop}")), 1, (rest, 5500), 12);
}

#[test]
fn a_second_fit_keeps_the_slices_right() {
    let first = fit(&png(&page(144, 900)), TILE);
    assert_eq!(refit(&first, TILE).record(), first);
    let tighter = refit(&first, "--max-side 100 --format jpeg").exits(0).record();
    assert_eq!(slices(&tighter).len(), slices(&first).len());
    for (after, before) in slices(&tighter).iter().zip(slices(&first)) {
        assert_eq!((&after["region"], pixels(after).height()), (&before["region"], 100));
        assert_eq!(after["media_type"], "image/jpeg");
    }
}

#[test]
fn under_a_cap_the_slices_still_cover_the_page() {
    let bytes = png(&page(144, 1200));
    for (most, width) in [(2, 47), (4, 92), (6, 136), (12, 144)] {
        let record = fit(&bytes, &format!("{TILE} --max-slices {most}"));
        assert_covers(&record, 1, (0, 1200), 11);
        assert_eq!(slices(&record).len(), most.min(7));
        assert!(size(&slices(&record)[0]).0.abs_diff(width) <= 1, "{most}");
    }
    for most in [0, 1] {
        assert!(slices(&fit(&bytes, &format!("{TILE} --max-slices {most}"))).is_empty());
    }
    let endless = fit(&png(&page(40, 5500)), &format!("{TILE} --max-slices 15"));
    assert_covers(&endless, 1, (0, 5500), 12);
    assert_eq!(endless.get("omitted"), None);
}

#[test]
fn a_record_with_too_many_slices_is_cut_again_or_says_what_is_missing() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("page.png", png(&page(144, 1200)));
    let mut command = sandbox.command("wave-shrink");
    let first =
        command.args(TILE.split(' ')).args(["--crop", "0,100,144,1100"]).arg(&file).run().record();
    let capped = || refit(&first, &format!("{TILE} --max-slices 3")).exits(0).record();
    let again = capped();
    assert_eq!((slices(&again).len(), &again["region"]), (3, &first["region"]));
    assert_covers(&again, 1, (100, 1200), 12);

    std::fs::remove_file(file).unwrap();
    let kept = capped();
    assert_eq!(slices(&kept), &slices(&first)[..3]);
    let rest = region(&slices(&first)[3]["region"])[1];
    assert_eq!(region(&kept["omitted"]), [0, rest, 144, 1200 - rest]);
}
