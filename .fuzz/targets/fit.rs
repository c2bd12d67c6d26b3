//! Any small file gives an image within budget, or a refusal.

#![no_main]

use wave_fuzz::images::{Budget, Fit, inspect};
use wave_fuzz::records::{Code, Image, MediaType};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = wave_fuzz::with_true_checksums(bytes);
    // A large size asks for honest work, and finds nothing that a small one would not.
    if !inspect(&file).is_ok_and(|found| found.width * found.height < 40_000) {
        return;
    }
    let choice = file.len();
    let formats = if choice % 5 == 0 { vec![MediaType::Jpeg] } else { MediaType::ALL.into() };
    let budget = Budget { max_side: [2000, 70, 9][choice % 3], formats, ..Budget::default() };
    let fit = Fit { budget, tile: true, keep_transparency: choice % 2 == 0, ..Fit::default() };
    match fit.apply(Image::from_data(file), 0) {
        Ok(fitted) => {
            for image in fitted.image.slices.iter().chain([&fitted.image]) {
                let found = inspect(image.data.as_ref().unwrap()).unwrap();
                assert_eq!((found.width, found.height), image.size());
                assert!(!found.needs_fitting(&fit.budget, false));
            }
        }
        Err(failure) => assert_ne!(failure.code, Code::Fatal),
    }
});
