//! `-o DIR`, `--raw`, and the saved original.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::make::{png, scene};
use super::{data, filter, fit, inline};
use crate::support::{RunExt, Sandbox, files_in};

fn file(record: &Value) -> &Path {
    assert!(record.get("data").is_none());
    Path::new(record["file"].as_str().unwrap())
}

#[test]
fn a_folder_of_results_replaces_nothing() {
    let sandbox = Sandbox::new();
    let images = [png(&scene(90, 30)), png(&scene(90, 60)), png(&scene(90, 60))];
    let names = ["shot.png", "a/shot.png", "b/shot.png"];
    let inputs: Vec<_> =
        names.iter().zip(&images).map(|(name, bytes)| sandbox.write(name, bytes)).collect();
    let shrink =
        || sandbox.command("wave-shrink").args(["--max-side=30", "-o", "."]).args(names).run();

    let records = shrink().exits(0).records();
    for ((record, name), height) in
        records.iter().zip(["shot-2.png", "shot-3.png", "shot-4.png"]).zip([10, 20, 20])
    {
        assert_eq!(file(record), sandbox.work.join(name));
        assert_eq!(image::image_dimensions(file(record)).unwrap(), (30, height));
    }
    assert!(inputs.iter().zip(&images).all(|(path, bytes)| fs::read(path).unwrap() == *bytes));
    assert_eq!(shrink().records(), records, "a second run adds no copies");
}

#[test]
fn slices_get_files_too() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("wave-shrink");
    command
        .args(["--tile", "--max-side=100", "-o", "new/folder"])
        .write_stdin(png(&scene(50, 300)));
    let record = command.run().exits(0).record();
    let slices = record["slices"].as_array().unwrap();
    assert!(slices.iter().all(|slice| file(slice).is_file()));
    assert_eq!(files_in(&sandbox.work).len(), 1 + slices.len());

    // The next stage reads `file`, and not the original at `path`.
    let checked = sandbox.command("wave-imgcheck").write_stdin(record.to_string()).run();
    assert_eq!(checked.exits(0).record(), record);
}

#[test]
fn an_unusable_folder_is_fatal() {
    let run = filter("wave-shrink", &png(&scene(9, 9)), "-o input.png/out");
    assert_eq!(run.exits(2).record()["code"], "fatal");
}

#[test]
fn raw_writes_one_image_and_never_a_record() {
    let bytes = png(&scene(90, 30));
    let run = filter("wave-shrink", &bytes, "--raw --max-side 30").exits(0);
    assert_eq!(run.stdout, data(&fit(&bytes, "--max-side 30")));
    for (bytes, flags, status) in [
        (&bytes[..50], "--raw", 1),
        (&bytes, "--raw input.png", 2),
        (&bytes, "--raw --max-side 0", 2),
    ] {
        assert_eq!(filter("wave-shrink", bytes, flags).exits(status).stdout, b"");
    }
}

#[test]
fn a_pathless_original_is_saved_only_if_it_is_changed() {
    let (sandbox, bytes) = (Sandbox::new(), png(&scene(90, 30)));
    let shrink = |side| {
        sandbox.command("wave-shrink").arg(side).write_stdin(inline([&bytes])).run().record()
    };
    assert_eq!(shrink("--max-side=90").get("path"), None);
    assert_eq!(files_in(&sandbox.tmp).len(), 0);
    assert_eq!(fs::read(shrink("--max-side=89")["path"].as_str().unwrap()).unwrap(), bytes);

    fs::remove_dir_all(&sandbox.tmp).unwrap();
    let unsaved = shrink("--max-side=89");
    assert_eq!((unsaved.get("path"), &unsaved["width"]), (None, &89.into()));
}
