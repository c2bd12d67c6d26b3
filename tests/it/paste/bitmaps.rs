//! BMP and TIFF on the clipboard.

use image::codecs::tiff::TiffEncoder;
use image::{ExtendedColorType, ImageEncoder, ImageFormat};

use super::stand_ins::paste_from;
use super::*;

const PLAIN: u32 = 0;
const BIT_FIELDS: u32 = 3;
const MASKS: [u32; 4] = [0xff_0000, 0xff00, 0xff, 0xff00_0000];

/// Two 32-bit pixels, red and blue, without a file header.
fn dib(header_size: u32, compression: u32, repeat_masks: bool, alpha: [u8; 2]) -> Vec<u8> {
    let mut words = vec![header_size, 2, 1, (32 << 16) | 1, compression, 8, 0, 0, 0, 0];
    words.extend(MASKS);
    words.resize(header_size as usize / 4, 0);
    words.extend(&MASKS[..if repeat_masks { 3 } else { 0 }]);
    let pixels = [0, 0, 255, alpha[0], 255, 0, 0, alpha[1]];
    words.into_iter().flat_map(u32::to_le_bytes).chain(pixels).collect()
}

fn bmp(pixel_offset: u32, dib: &[u8]) -> Vec<u8> {
    let size = 14 + dib.len() as u32;
    [&b"BM"[..], &size.to_le_bytes(), &[0; 4], &pixel_offset.to_le_bytes(), dib].concat()
}

#[track_caller]
fn pixels(media_type: &str, bitmap: &[u8]) -> Vec<u8> {
    let sandbox = Sandbox::new();
    let png = pasted(paste_from(&sandbox, &[(media_type, bitmap)], &[]));
    image::load_from_memory_with_format(&png, ImageFormat::Png).unwrap().into_rgba8().into_raw()
}

#[test]
fn every_kind_of_bmp_with_zero_alpha_becomes_an_opaque_png() {
    let short = dib(40, BIT_FIELDS, true, [0, 0]);
    let long = dib(124, BIT_FIELDS, false, [0, 0]);
    for (kind, bitmap) in [
        ("plain", bmp(54, &dib(40, PLAIN, false, [0, 0]))),
        ("bit fields", bmp(66, &short)),
        ("bit fields that the offset forgets", bmp(54, &short)),
        ("alpha mask", bmp(138, &long)),
        ("no file header", short),
        ("no file header, alpha mask", long),
        ("no file header, masks twice", dib(124, BIT_FIELDS, true, [0, 0])),
    ] {
        assert_eq!(pixels("image/bmp", &bitmap), [255, 0, 0, 255, 0, 0, 255, 255], "{kind}");
    }
}

#[test]
fn real_transparency_survives() {
    let bitmap = bmp(138, &dib(124, BIT_FIELDS, false, [0, 128]));
    assert_eq!(pixels("image/x-MS-bmp", &bitmap), [255, 0, 0, 0, 0, 0, 255, 128]);
}

#[test]
fn a_tiff_keeps_its_colour_profile() {
    let profile = [&[0; 16][..], b"RGB ", &[7; 200]].concat();
    let mut tiff = std::io::Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut tiff);
    encoder.set_icc_profile(profile.clone()).unwrap();
    encoder.write_image(&[1, 2, 3, 4], 1, 1, ExtendedColorType::Rgba8).unwrap();
    assert_eq!(pixels("image/tiff", tiff.get_ref()), [1, 2, 3, 4]);

    let png = pasted(paste_from(&Sandbox::new(), &[("image/tiff", tiff.get_ref())], &[]));
    let reader = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap();
    assert_eq!(reader.info().icc_profile.as_deref(), Some(&*profile));
}

#[test]
fn a_cut_or_enormous_bitmap_is_refused() {
    let (sandbox, whole) = (Sandbox::new(), encoded(ImageFormat::Bmp));
    let mut enormous = whole.clone();
    enormous[18..26].copy_from_slice(&[30_000_u32.to_le_bytes(); 2].concat());
    for (bitmap, code) in [(&whole[..80], "corrupt"), (&enormous, "too_large")] {
        assert_eq!(
            paste_from(&sandbox, &[("image/bmp", bitmap)], &[]).exits(1).record()["code"],
            code
        );
    }
}

#[test]
fn a_mutated_bitmap_gives_an_image_or_an_error() {
    let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(3));
    let long = dib(124, BIT_FIELDS, false, [9, 9]);
    for whole in [encoded(ImageFormat::Tiff), bmp(138, &long), long] {
        for _ in 0..20 {
            let mut bitmap = whole.clone();
            for _ in 0..3 {
                bitmap[random.usize(..whole.len())] = random.u8(..);
            }
            let run = paste_from(&sandbox, &[("image/bmp", &bitmap)], &[]);
            match run.record() {
                record if run.status == 1 => assert_eq!(record["type"], "error"),
                record => drop(image::load_from_memory(&bytes_of(&record)).unwrap()),
            }
        }
    }
}
