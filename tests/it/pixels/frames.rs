//! An animation brings the frames that differ.

use image::ImageFormat::{self, Gif, Png, WebP};
use image::{Rgba, RgbaImage, imageops};
use serde_json::Value;

use super::make::{animation, writing};
use super::{assert_looks_like, data, filter, fit, number, pixels, refit, slices};
use crate::support::{RunExt, Sandbox};

const ANIMATED: [ImageFormat; 3] = [Gif, Png, WebP];

/// A page with a pointer `at` pixels from its left edge.
fn screen(at: u32) -> RgbaImage {
    let mut screen = writing(120, 64, 1, [0, 0, 0, 255], [255; 4]);
    imageops::replace(
        &mut screen,
        &RgbaImage::from_pixel(2, 3, Rgba([0, 0, 255, 255])),
        at.into(),
        60,
    );
    screen
}

fn with_error(mut screen: RgbaImage) -> RgbaImage {
    imageops::replace(&mut screen, &writing(40, 16, 1, [255; 4], [200, 0, 0, 255]), 40, 16);
    screen
}

fn numbers(record: &Value) -> Vec<u32> {
    slices(record).iter().map(|slice| number(&slice["frame"])).collect()
}

#[test]
fn an_error_that_shows_for_one_frame_of_many_is_among_the_eight() {
    let mut frames: Vec<_> = (0..40).map(|at| screen(at * 3)).collect();
    frames[2] = with_error(screen(6));
    for format in ANIMATED {
        let file = animation(&frames, format);
        let run = filter("wave-shrink", &file, "--tile").exits(0);
        let (record, found) = (run.record(), numbers(&run.record()));
        assert_eq!(
            (run.stderr.as_str(), number(&record["frames"]), data(&record)),
            ("", 40, file.clone())
        );
        assert!(
            found.len() == 8 && found.is_sorted() && [1, 3, 40].iter().all(|it| found.contains(it)),
            "{found:?}"
        );
        for (slice, number) in slices(&record).iter().zip(found) {
            assert!(pixels(slice) == frames[number as usize - 1]);
        }
        assert_eq!(refit(&record, "--tile").record(), record);
        assert_eq!(numbers(&fit(&file, "--tile --max-slices 3")), [1, 3, 40]);
        assert_eq!(numbers(&refit(&record, "--tile --max-slices 3").record()), [1, 3, 40]);
        assert_eq!(numbers(&fit(&file, "--tile --max-slices 1")), [40]);
    }
}

#[test]
fn frames_that_repeat_cost_nothing() {
    let [a, b] = [screen(0), with_error(screen(0))];
    // The same ink, moved by one pixel.
    let c = screen(1);
    let cases: [(&[&RgbaImage], &[u32]); 4] = [
        (&[&a, &a, &a], &[]),
        (&[&a, &a, &b, &b, &b], &[1, 5]),
        (&[&a, &b, &a, &b, &a], &[1, 2, 5]),
        (&[&a, &c], &[1, 2]),
    ];
    for (frames, expected) in cases {
        let frames: Vec<_> = frames.iter().map(|&frame| frame.clone()).collect();
        assert_eq!(numbers(&fit(&animation(&frames, Gif), "--tile")), expected);
    }
}

#[test]
fn without_tile_stderr_says_that_frames_were_left_out() {
    for format in ANIMATED {
        let file = animation(&[screen(0), screen(9), screen(20)], format);
        for flags in ["", "--max-side 60"] {
            let run = filter("wave-shrink", &file, flags)
                .says("3 frames")
                .says("left out")
                .says("--tile");
            assert_eq!((number(&run.record()["frames"]), numbers(&run.record())), (3, vec![]));
        }
    }
}

#[test]
fn frames_are_scaled_cropped_and_named() {
    let frames = [screen(0), screen(100), with_error(screen(100))];
    let file = animation(&frames, Png);
    assert_looks_like(&fit(&file, "--tile --max-side 60")["slices"][2], frames[2].clone(), 3.0);
    let cropped = fit(&file, "--tile --crop 30,10,60,30");
    assert_eq!(
        (numbers(&cropped), &cropped["slices"][1]["region"]),
        (vec![1, 3], &cropped["region"])
    );
    assert!(
        pixels(&cropped["slices"][1]) == imageops::crop_imm(&frames[2], 30, 10, 60, 30).to_image()
    );

    let sandbox = Sandbox::new();
    sandbox.write("demo.png", file);
    sandbox.command("wave-shrink").args(["--tile", "-o", "out", "demo.png"]).run().exits(0);
    assert!(sandbox.work.join("out/demo-frame-03.png").is_file());
}

#[test]
fn patches_blend_and_are_disposed_of() {
    use gif::DisposalMethod::{Background, Keep, Previous};
    let mut gif =
        gif::Encoder::new(Vec::new(), 4, 1, &[255, 0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0]).unwrap();
    // The last patch runs past the screen.
    let patches = [
        (0, vec![0; 4], Keep),
        (1, vec![1, 3], Previous),
        (2, vec![2], Background),
        (3, vec![1; 5], Keep),
    ];
    for (left, indices, dispose) in patches {
        let frame = gif::Frame::from_indexed_pixels(indices.len() as u16, 1, indices, Some(3));
        gif.write_frame(&gif::Frame { left, dispose, ..frame }).unwrap();
    }
    let record = fit(&gif.into_inner().unwrap(), "--tile");
    let letter = |pixel: &Rgba<u8>| {
        "rgb.".chars().nth(pixel.0[..3].iter().position(|&it| it > 0).unwrap_or(3)).unwrap()
    };
    let rows: Vec<String> =
        slices(&record).iter().map(|it| pixels(it).pixels().map(letter).collect()).collect();
    assert_eq!(rows, ["rrrr", "rgrr", "rrbr", "rr.g"]);
}

#[test]
fn an_apng_is_its_first_frame_and_not_a_still_that_viewers_skip() {
    let (mut file, [still, shown]) = (Vec::new(), [with_error(screen(0)), screen(0)]);
    let mut encoder = png::Encoder::new(&mut file, 120, 64);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_animated(1, 0).unwrap();
    encoder.set_sep_def_img(true).unwrap();
    let mut writer = encoder.write_header().unwrap();
    [&still, &shown].iter().for_each(|image| writer.write_image_data(image).unwrap());
    writer.finish().unwrap();
    assert!(image::load_from_memory(&file).unwrap().into_rgba8() == still);
    assert!(pixels(&fit(&file, "")) == shown);
}

#[test]
fn one_line_of_text_outranks_whatever_only_moves() {
    for (width, height, y) in [(16, 24, 200), (60, 60, 200), (16, 24, 8)] {
        let pointer = RgbaImage::from_pixel(width, height, Rgba([0, 0, 0, 255]));
        let frame = |at: i64| {
            let mut screen = RgbaImage::from_pixel(640, 360, Rgba([255; 4]));
            imageops::replace(&mut screen, &writing(400, 48, 1, [0, 0, 0, 255], [255; 4]), 0, 0);
            if at == 13 {
                let line = writing(100, 16, 1, [90, 90, 90, 255], [255; 4]);
                imageops::replace(&mut screen, &line, 10, 90);
            }
            imageops::replace(&mut screen, &pointer, 20 + at * 19, y);
            screen
        };
        let file = animation(&(0..30).map(frame).collect::<Vec<_>>(), Png);
        assert_eq!(numbers(&fit(&file, "--tile --max-slices 3")), [1, 14, 30], "{width} at {y}");
    }
}
