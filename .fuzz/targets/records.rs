//! A stream is cut into the same records wherever its reads end, and a record survives a pipe.

#![no_main]

use std::io::BufReader;

use wave_fuzz::records::{Frames, Input, Record};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let frames = |buffer| Frames::new(BufReader::with_capacity(buffer, bytes)).map(Result::unwrap);
    let texts = |buffer| frames(buffer).map(|frame| (frame.line, frame.json));
    assert!(texts(3).eq(texts(8192)));
    for frame in frames(8192) {
        if let Input::Image(image, _) = Input::from_frame(&frame) {
            let line = serde_json::to_vec(&Record::Image(image)).unwrap();
            assert!(matches!(Input::from_json(&line), Ok(Input::Image(..))));
        }
    }
});
