//! `--crop`

use image::DynamicImage;

use super::make::{noise, opaque, png, scene};
use super::{assert_looks_like, filter, fit, refit, region, size};
use crate::support::{RunExt, Sandbox};

#[test]
fn a_crop_is_exact_and_is_clamped_to_the_edge() {
    let image = DynamicImage::from(opaque(noise(300, 200)));
    let record = fit(&png(&image), "--crop 250,20,4294967295,100");
    assert_eq!(region(&record["region"]), [250, 20, 50, 100]);
    assert_eq!((size(&record["original"]), &record["changes"][0]), ((300, 200), &"cropped".into()));
    assert_looks_like(&record, image.crop_imm(250, 20, 50, 100), 0.0);
}

#[test]
fn a_crop_outside_the_image_gives_its_size() {
    filter("wave-shrink", &png(&scene(300, 200)), "--crop 300,0,5,5").exits(1).says("300x200");
}

#[test]
fn a_fitted_record_is_cropped_from_its_original() {
    let (sandbox, image) = (Sandbox::new(), DynamicImage::from(opaque(noise(400, 400))));
    let file = sandbox.write("a.png", png(&image));
    let fitted =
        sandbox.command("wave-shrink").args(["--max-side", "100"]).arg(file).run().record();
    let record = refit(&fitted, "--crop 200,100,80,40").exits(0).record();
    assert_looks_like(&record, image.crop_imm(200, 100, 80, 40), 0.0);
    assert_eq!(refit(&record, "--crop 200,100,80,40").record(), record);
}

#[test]
fn without_the_original_a_crop_still_counts_in_its_pixels() {
    let image = DynamicImage::from(scene(400, 400));
    // The file goes with the sandbox that `fit` makes.
    let fitted = fit(&png(&image), "--crop 100,100,300,300 --max-side 150");
    let record = refit(&fitted, "--crop 200,120,80,40").exits(0).record();
    assert_eq!((region(&record["region"]), size(&record)), ([200, 120, 80, 40], (40, 20)));
    assert_looks_like(&record, image.crop_imm(200, 120, 80, 40), 1.5);
}
