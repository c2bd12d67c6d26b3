//! Holds the inflater to zlib-rs's results, on whole streams and on damaged ones.

use fastrand::Rng;
use zlib_rs::{Deflate, DeflateConfig, DeflateFlush, Inflate, InflateFlush, Status, Strategy};

use super::{Inflater, Stop};

/// Noise of uneven frequencies, which needs long codes, and repeats from every distance.
fn content(random: &mut Rng, length: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while bytes.len() < length {
        let (reach, count) = (1 << random.usize(..16), 1 << random.usize(..10));
        let distance = random.usize(1..=reach);
        let repeats = distance <= bytes.len() && random.bool();
        for _ in 0..random.usize(..=count) {
            let noise = random.u8(..) >> random.u8(..8) >> random.u8(..4);
            bytes.push(if repeats { bytes[bytes.len() - distance] } else { noise });
        }
    }
    bytes
}

fn deflated(random: &mut Rng, bytes: &[u8]) -> Vec<u8> {
    let strategies = [Strategy::Default, Strategy::Fixed, Strategy::HuffmanOnly, Strategy::Rle];
    let (level, strategy) = (random.i32(0..=6), strategies[random.usize(..4)]);
    let mut deflate =
        Deflate::new_with_config(DeflateConfig { level, strategy, ..Default::default() });
    let mut stream = vec![0; 2 * bytes.len() + 100];
    assert_eq!(deflate.compress(bytes, &mut stream, DeflateFlush::Finish), Ok(Status::StreamEnd));
    stream.truncate(deflate.total_out() as usize);
    stream
}

fn inflated(stream: &[u8], chunk_length: usize) -> (Vec<u8>, Stop) {
    let mut inflater = Inflater::new(stream.chunks(chunk_length).flat_map(|chunk| [chunk, &[]]));
    let (mut bytes, mut byte) = (Vec::new(), [0]);
    loop {
        match inflater.read(&mut byte) {
            Ok(()) => bytes.extend(byte),
            Err(stop) => return (bytes, stop),
        }
    }
}

#[test]
fn any_stream_gives_its_bytes_back() {
    let mut random = Rng::with_seed(1);
    for round in 0..40 {
        let bytes = content(&mut random, if round % 5 == 0 { 450_000 } else { round * round });
        let stream = deflated(&mut random, &bytes);
        let chunk_length = 1 + random.usize(..1 << (round % 16));
        assert!(inflated(&stream, chunk_length) == (bytes, Stop::Finished), "round {round}");
    }
}

#[test]
fn a_stream_cut_anywhere_gives_only_true_bytes() {
    let mut random = Rng::with_seed(2);
    for _ in 0..12 {
        let bytes = content(&mut random, 300);
        let stream = deflated(&mut random, &bytes);
        for length in 0..stream.len() {
            let (found, stop) = inflated(&stream[..length], 64);
            assert_eq!(stop, Stop::Truncated);
            assert!(bytes.starts_with(&found));
        }
    }
}

#[test]
fn a_damaged_stream_gives_what_zlib_gives() {
    let mut random = Rng::with_seed(3);
    let mut expected = vec![0; 1 << 20];
    for round in 0..3000 {
        let bytes = content(&mut random, 400);
        let mut stream = deflated(&mut random, &bytes);
        // Most of the rules are about a block's header, so that is hit most.
        let at = random.usize(..stream.len().min([40, usize::MAX][round % 2]));
        stream[at] ^= 1 << random.u8(..8);
        let mut zlib = Inflate::new(true, 15);
        let status = zlib.decompress(&stream, &mut expected, InflateFlush::NoFlush);
        let (found, stop) = inflated(&stream, 1000);
        assert_eq!(stop == Stop::Finished, status == Ok(Status::StreamEnd), "round {round}");
        if stop != Stop::Truncated {
            assert!(found == expected[..zlib.total_out() as usize], "round {round}");
        }
    }
}
