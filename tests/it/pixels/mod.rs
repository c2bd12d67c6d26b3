//! wave-imgcheck and wave-shrink. Results are checked with the `image` crate's decoders.

mod bounds;
mod budget;
mod check;
mod colour;
mod corpus;
mod crop;
mod depth;
mod frames;
mod ground;
#[cfg(unix)]
mod hangs;
mod lossy;
mod make;
mod metadata;
mod outputs;
mod properties;
mod show;
mod streams;
mod text;
mod tile;
mod to_model;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::imageops::{self, FilterType};
use image::{DynamicImage, RgbaImage};
use serde_json::Value;

use crate::support::{Run, RunExt, Sandbox};

/// Runs a filter on one file, with `flags` split at spaces.
fn filter(name: &str, bytes: &[u8], flags: &str) -> Run {
    let sandbox = Sandbox::new();
    let file = sandbox.write("input.png", bytes);
    sandbox.command(name).args(flags.split_whitespace()).arg(file).run()
}

#[track_caller]
fn fit(bytes: &[u8], flags: &str) -> Value {
    filter("wave-shrink", bytes, flags).exits(0).record()
}

/// Runs wave-shrink on records.
fn refit(records: impl ToString, flags: &str) -> Run {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("wave-shrink");
    command.args(flags.split_whitespace()).write_stdin(records.to_string()).run()
}

/// One record for each of `images`, with `data`.
fn inline<T: AsRef<[u8]>>(images: impl IntoIterator<Item = T>) -> String {
    let record = |bytes: T| format!("{{\"data\":\"{}\"}}\n", BASE64_STANDARD.encode(bytes));
    images.into_iter().map(record).collect()
}

#[track_caller]
fn data(record: &Value) -> Vec<u8> {
    let text = record["data"].as_str().unwrap_or_else(|| panic!("no data in {record}"));
    BASE64_STANDARD.decode(text).unwrap()
}

fn size(record: &Value) -> (u32, u32) {
    (number(&record["width"]), number(&record["height"]))
}

fn slices(record: &Value) -> &[Value] {
    record["slices"].as_array().map_or(&[], Vec::as_slice)
}

fn number(value: &Value) -> u32 {
    value.as_u64().unwrap() as u32
}

/// X, Y, width and height.
fn region(region: &Value) -> [u32; 4] {
    ["x", "y", "width", "height"].map(|name| number(&region[name]))
}

/// The record's pixels, once what it says about its bytes has proved true.
#[track_caller]
fn pixels(record: &Value) -> RgbaImage {
    let bytes = data(record);
    assert_eq!(record["bytes"], bytes.len());
    assert_eq!(record["media_type"], image::guess_format(&bytes).unwrap().to_mime_type());
    let image = image::load_from_memory(&bytes).unwrap().into_rgba8();
    assert_eq!(image.dimensions(), size(record));
    image
}

/// The mean difference of a channel from `expected` scaled to the same size, both on black.
fn difference(found: &RgbaImage, expected: impl Into<DynamicImage>) -> f64 {
    let on_black = |mut image: RgbaImage| {
        for pixel in image.pixels_mut() {
            let alpha = u32::from(pixel[3]);
            pixel.0[..3].iter_mut().for_each(|c| *c = (u32::from(*c) * alpha / 255) as u8);
        }
        image
    };
    let (width, height) = found.dimensions();
    let expected = on_black(expected.into().into_rgba8());
    let expected = imageops::resize(&expected, width, height, FilterType::CatmullRom);
    let found = on_black(found.clone());
    let sum: u64 = found.iter().zip(&*expected).map(|(a, b)| u64::from(a.abs_diff(*b))).sum();
    sum as f64 / found.len() as f64
}

#[track_caller]
fn assert_looks_like(record: &Value, expected: impl Into<DynamicImage>, tolerance: f64) {
    let difference = difference(&pixels(record), expected);
    assert!(difference <= tolerance, "differs by {difference:.2} a channel");
}

#[track_caller]
fn assert_colour(found: image::Rgba<u8>, expected: [u8; 4]) {
    let is_near = found.0.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 4);
    assert!(is_near, "{found:?} is not {expected:?}");
}
