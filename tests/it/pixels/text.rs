//! Slices go by the size of the text. The budget here is a quarter of the usual one.

use image::{ImageFormat, Rgba, RgbaImage, imageops};
use serde_json::Value;

use super::make::{self, encode, noise, opaque, png, writing};
use super::{fit, pixels, refit, region, size, slices};

const TILE: &str = "--tile --max-side 500";
const BLACK: [u8; 4] = [0, 0, 0, 255];
const WHITE: [u8; 4] = [255; 4];

fn desktop(stroke: u32) -> RgbaImage {
    writing(960, 540, stroke, BLACK, WHITE)
}

/// With a plain title bar, as every screenshot has some plain part.
fn jpeg(mut screen: RgbaImage) -> Vec<u8> {
    screen.rows_mut().take(56).flatten().for_each(|pixel| *pixel = Rgba([90, 90, 90, 255]));
    make::jpeg(&opaque(screen))
}

#[track_caller]
fn assert_covers_at_full_size(record: &Value, (width, height): (u32, u32)) {
    let regions: Vec<_> = slices(record).iter().map(|slice| region(&slice["region"])).collect();
    // A word of 24x12 pixels is whole in some slice, wherever it lies.
    for (x, y) in
        (0..=width - 24).step_by(4).flat_map(|x| (0..=height - 12).step_by(4).map(move |y| (x, y)))
    {
        let holds = |&[left, top, width, height]: &[u32; 4]| {
            left <= x && x + 24 <= left + width && top <= y && y + 12 <= top + height
        };
        assert!(regions.iter().any(holds), "{x},{y} is in none of {regions:?}");
    }
    for slice in slices(record) {
        assert!(size(slice).0 * 10 >= size(&slice["region"]).0 * 9, "{regions:?}");
    }
}

#[test]
fn a_desktop_of_small_text_gets_slices_in_any_format_or_theme() {
    let dark = writing(960, 540, 1, [200, 200, 200, 255], [30, 30, 40, 255]);
    let clear = writing(960, 540, 1, BLACK, [0; 4]);
    let files = [
        png(&desktop(1)),
        png(&dark),
        png(&clear),
        encode(&dark, ImageFormat::WebP),
        jpeg(dark.clone()),
    ];
    for file in files {
        let record = fit(&file, TILE);
        assert_covers_at_full_size(&record, (960, 540));
        assert!(slices(&record).len() <= 4);
        assert_eq!(refit(&record, TILE).record(), record);
    }
}

#[test]
fn a_jpeg_that_is_decoded_at_half_size_is_measured_at_full_size() {
    let record = fit(&jpeg(writing(1200, 900, 1, BLACK, WHITE)), TILE);
    assert_covers_at_full_size(&record, (1200, 900));
}

#[test]
fn text_that_survives_the_fit_gets_none() {
    assert!(slices(&fit(&png(&desktop(2)), TILE)).is_empty());
    assert!(slices(&fit(&png(&desktop(1)), "--tile --max-side 900")).is_empty());
}

#[test]
fn photos_get_none_even_as_a_panorama() {
    let photo = |width, height| {
        let mut photo = make::scene(width, height);
        photo
            .iter_mut()
            .zip(&*noise(width, height))
            .for_each(|(value, grain)| *value ^= grain % 32);
        photo
    };
    for file in [png(&photo(960, 540)), make::jpeg(&photo(960, 540)), make::jpeg(&photo(1600, 300))]
    {
        assert!(slices(&fit(&file, TILE)).is_empty());
    }
}

#[test]
fn a_part_without_text_gets_no_slice() {
    let mut screen = RgbaImage::from_pixel(1400, 900, Rgba([40, 90, 140, 255]));
    let window = writing(300, 200, 1, BLACK, WHITE);
    imageops::replace(&mut screen, &window, 1050, 650);
    let record = fit(&png(&screen), TILE);
    let [slice] = slices(&record) else { panic!("{} slices", slices(&record).len()) };
    let [x, y, width, height] = region(&slice["region"]);
    assert!(x <= 1050 && y <= 650 && (x + width, y + height) == (1400, 900));
    assert!(pixels(slice) == imageops::crop_imm(&screen, x, y, width, height).to_image());
}

#[test]
fn a_long_page_that_is_also_wide_is_cut_both_ways() {
    let record = fit(&png(&writing(900, 2100, 1, BLACK, WHITE)), TILE);
    assert_covers_at_full_size(&record, (900, 2100));
}

#[test]
fn a_cap_and_a_crop_are_heeded() {
    let file = png(&writing(1400, 900, 1, BLACK, WHITE));
    assert_eq!(slices(&fit(&file, &format!("{TILE} --max-slices 3"))).len(), 2);
    let cropped = fit(&file, &format!("{TILE} --crop 500,400,900,450"));
    let regions: Vec<_> = slices(&cropped).iter().map(|slice| region(&slice["region"])).collect();
    assert_eq!(regions, [[500, 400, 482, 450], [918, 400, 482, 450]]);
}

#[test]
fn a_table_of_short_words_gets_slices() {
    let mut sheet = desktop(1);
    let between_cells =
        sheet.enumerate_pixels_mut().filter(|(x, ..)| !(8..56).contains(&(x % 192)));
    between_cells.for_each(|(.., pixel)| *pixel = Rgba(WHITE));
    assert!(!slices(&fit(&png(&sheet), TILE)).is_empty());
}

#[test]
fn a_jpeg_of_a_translucent_window_gets_slices() {
    let mut screen = opaque(writing(960, 540, 1, BLACK, [220, 220, 220, 255]));
    screen.iter_mut().zip(&*noise(960, 540)).for_each(|(value, grain)| *value += grain % 8);
    assert_covers_at_full_size(&fit(&make::jpeg(&screen), TILE), (960, 540));
}
