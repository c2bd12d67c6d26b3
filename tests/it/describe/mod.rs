//! `wave describe`

mod batch;
mod batch_files;
mod choosing;
mod identity;
mod released;
mod resume;
mod schema;
mod stopping;

use std::fs;

use serde_json::{Value, json};

use crate::support::{Reply, Request, Rig, Run, RunExt, png, read_text};

/// Names the seed of the request's image.
pub fn seed_of(request: &Request) -> u8 {
    image::load_from_memory(&request.body.images()[0]).unwrap().into_rgb8().get_pixel(0, 0)[0]
}

pub fn by_seed(request: &Request) -> Reply {
    Reply::text(&format!("seed {}", seed_of(request)))
}

/// Writes `in/0.png` and so on.
pub fn with_images(rig: Rig, count: u8) -> Rig {
    for seed in 0..count {
        rig.write(format!("in/{seed}.png"), png(4, 4, seed));
    }
    rig
}

pub fn describe(rig: &Rig, args: &[&str]) -> Run {
    rig.command("wave").arg("describe").args(args).run()
}

/// Each record as its file's name and its text or code.
pub fn brief(jsonl: &str) -> Vec<String> {
    let line = |line| {
        let record: Value = serde_json::from_str(line).unwrap();
        let name = record["path"].as_str().unwrap().rsplit(['/', '\\']).next().unwrap();
        format!("{name} {}", record["text"].as_str().or(record["code"].as_str()).unwrap())
    };
    jsonl.lines().map(line).collect()
}

/// The text of the results file `out`.
pub fn results(rig: &Rig) -> String {
    read_text(rig.work.join("out"))
}

pub fn records(rig: &Rig) -> Vec<Value> {
    results(rig).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Runs a pipeline of wave's programs in `sh`.
#[cfg(unix)]
pub fn shell(rig: &Rig, script: &str) -> Run {
    let programs = crate::support::Sandbox::binary("wave").with_file_name("");
    let mut sh = assert_cmd::Command::from_std(rig.process("/bin/sh"));
    sh.env("PATH", format!("{}:/usr/bin:/bin", programs.display())).args(["-c", script]).run()
}
