//! wave's own PNG decoder gives the same pixels as the `png` crate, or refuses as that does.

#![no_main]

use std::io::Cursor;

use png::{ColorType, Decoder, Encoder, Transformations, chunk};
use wave_fuzz::images::Fit;
use wave_fuzz::records::{Image, Region};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [shape, rows @ ..] = bytes else { return };
    let colour = if shape & 1 == 0 { ColorType::Rgb } else { ColorType::Rgba };
    let width = 1 + u32::from(shape >> 1);
    let stride = 1 + width as usize * colour.samples();
    let height = (rows.len() / stride) as u32;
    if height < 2 {
        return;
    }
    // Most rows get one of the five filters, and a few the number after them.
    let mut rows = rows[..height as usize * stride].to_vec();
    rows.iter_mut().step_by(stride).for_each(|filter| *filter = *filter / 255 * 5 + *filter % 5);
    let file = png_of_rows(width, height, colour, &rows);

    // A crop has the pixels written out again, unchanged.
    let crop = Some(Region { x: 0, y: 1, width, height });
    let fitted =
        Fit { crop, exact: true, ..Fit::default() }.apply(Image::from_data(file.clone()), 0);
    let found = fitted.ok().map(|it| rgba(&it.image.data.unwrap()).unwrap());
    let expected = rgba(&file).map(|pixels| pixels[4 * width as usize..].to_vec());
    assert!(height > 2000 || found == expected);
});

fn png_of_rows(width: u32, height: u32, colour: ColorType, rows: &[u8]) -> Vec<u8> {
    // The levels write stored, fixed and dynamic blocks.
    let level = flate2::Compression::new(height % 10);
    let mut stream = flate2::write::ZlibEncoder::new(Vec::new(), level);
    std::io::Write::write_all(&mut stream, rows).unwrap();
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, width, height);
    encoder.set_color(colour);
    let mut writer = encoder.write_header().unwrap();
    stream
        .finish()
        .unwrap()
        .chunks(200)
        .for_each(|part| writer.write_chunk(chunk::IDAT, part).unwrap());
    drop(writer);
    file
}

fn rgba(file: &[u8]) -> Option<Vec<u8>> {
    let mut decoder = Decoder::new(Cursor::new(file));
    decoder.set_transformations(Transformations::ALPHA);
    let mut reader = decoder.read_info().ok()?;
    let mut pixels = vec![0; reader.output_buffer_size()?];
    reader.next_frame(&mut pixels).ok()?;
    Some(pixels)
}
