//! `wave describe`

mod batch;
mod resume;
mod schema;

use std::fs;

use serde_json::{Value, json};

use crate::support::{Reply, Request, Rig, Run, RunExt, png, read_text};

/// Names the seed of the request's image.
fn seed_of(request: &Request) -> u8 {
    image::load_from_memory(&request.body.images()[0]).unwrap().into_rgb8().get_pixel(0, 0)[0]
}

fn by_seed(request: &Request) -> Reply {
    Reply::text(&format!("seed {}", seed_of(request)))
}

/// Writes `in/0.png` and so on.
fn with_images(rig: Rig, count: u8) -> Rig {
    for seed in 0..count {
        rig.write(format!("in/{seed}.png"), png(4, 4, seed));
    }
    rig
}

fn describe(rig: &Rig, args: &[&str]) -> Run {
    rig.command("wave").arg("describe").args(args).run()
}

/// Each record as its file's name and its text or code.
fn brief(jsonl: &str) -> Vec<String> {
    let line = |line| {
        let record: Value = serde_json::from_str(line).unwrap();
        let name = record["path"].as_str().unwrap().rsplit(['/', '\\']).next().unwrap();
        format!("{name} {}", record["text"].as_str().or(record["code"].as_str()).unwrap())
    };
    jsonl.lines().map(line).collect()
}
