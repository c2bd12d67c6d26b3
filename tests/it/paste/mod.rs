//! wave-paste.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use crate::support::{Run, RunExt, Sandbox};

mod sources;
#[cfg(unix)]
mod temp_files;

// A stand-in can pose as another system's clipboard only where no real one would be asked first.
#[cfg(target_os = "linux")]
mod bitmaps;
#[cfg(target_os = "linux")]
mod choice;
#[cfg(target_os = "linux")]
mod desktops;
#[cfg(target_os = "linux")]
mod scripts;
#[cfg(target_os = "linux")]
mod stand_ins;
#[cfg(target_os = "linux")]
mod unavailable;

fn paste(sandbox: &Sandbox, args: &[&str]) -> Run {
    sandbox.command("wave-paste").args(args).run()
}

/// The bytes that a record carries or names.
#[track_caller]
fn bytes_of(record: &Value) -> Vec<u8> {
    assert_eq!(record["type"], "image", "{record}");
    match record["data"].as_str() {
        Some(data) => BASE64_STANDARD.decode(data).unwrap(),
        None => fs::read(record["path"].as_str().unwrap()).unwrap(),
    }
}

/// The only image of a run that went well.
#[track_caller]
fn pasted(run: Run) -> Vec<u8> {
    bytes_of(&run.exits(0).record())
}

/// Each record's path under the working directory, and for an error its code.
fn listing(sandbox: &Sandbox, run: &Run) -> Vec<String> {
    let line = |record: &Value| {
        let path = std::path::Path::new(record["path"].as_str().unwrap());
        let name = path.strip_prefix(&sandbox.work).unwrap().to_str().unwrap().replace('\\', "/");
        record["code"].as_str().map_or(name.clone(), |code| format!("{name} {code}"))
    };
    run.records().iter().map(line).collect()
}

fn file_url(path: &std::path::Path) -> String {
    url::Url::from_file_path(path).unwrap().into()
}

fn encoded(format: image::ImageFormat) -> Vec<u8> {
    let image = image::RgbImage::from_pixel(8, 6, image::Rgb([10, 120, 230]));
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}
