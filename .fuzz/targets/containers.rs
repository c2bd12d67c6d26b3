//! Any bytes can be walked, and stripping leaves the same image with nothing more to strip.

#![no_main]

use wave_fuzz::images::{header_size, inspect, strip};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = wave_fuzz::with_true_checksums(bytes);
    let (size, stripped) = (header_size(&file), strip(&file));
    let Ok(before) = inspect(&file) else { return };
    assert_eq!(size, Some((before.width, before.height)));
    if let Some(stripped) = stripped {
        inspect(&stripped).expect("stripping broke the file");
        assert_eq!(header_size(&stripped), size);
        assert_eq!(strip(&stripped), None);
    }
});
