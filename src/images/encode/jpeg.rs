//! Baseline JPEG. Each band is a small JPEG, and restart markers join their scans into one.

use std::io;

use mozjpeg::{ColorSpace, Compress};

use super::{Band, Channels, Piece};
use crate::images::raster::flatten;

const FRAME_HEADER: u8 = 0xc0;
const START_OF_SCAN: u8 = 0xda;

pub fn compress(band: Band, quality: u8) -> io::Result<Piece> {
    let mut on_white = Vec::new();
    let (space, pixels) = match band.channels {
        Channels::Grey => (ColorSpace::JCS_GRAYSCALE, band.pixels),
        Channels::Rgb => (ColorSpace::JCS_RGB, band.pixels),
        Channels::Rgba | Channels::Cmyk => {
            flatten(band.pixels, &mut on_white);
            (ColorSpace::JCS_RGB, &on_white[..])
        }
    };
    let mut encoder = Compress::new(space);
    // Among them the standard Huffman tables, which all the bands can share.
    encoder.set_fastest_defaults();
    encoder.set_size(band.width as usize, band.height() as usize);
    encoder.set_quality(quality.into());
    let mut encoder = encoder.start_compress(Vec::new())?;
    encoder.write_scanlines(pixels)?;
    Ok(Piece::new(band, encoder.finish()?))
}

pub fn assemble(pieces: &[Piece]) -> Vec<u8> {
    let Some(first) = pieces.first() else { return Vec::new() };
    let (scan_header, scan) = segment(&first.bytes, START_OF_SCAN);
    let mut file =
        Vec::with_capacity(pieces.iter().map(|piece| piece.bytes.len()).sum::<usize>() + 6);
    file.extend_from_slice(&first.bytes[..scan_header]);

    let height = pieces.iter().map(|piece| piece.height).sum::<u32>() as u16;
    let (frame_header, _) = segment(&first.bytes, FRAME_HEADER);
    file[frame_header + 5..][..2].copy_from_slice(&height.to_be_bytes());
    if pieces.len() > 1 {
        let block = if first.channels == Channels::Grey { 8 } else { 16 };
        let blocks_per_band = (first.width.div_ceil(block) * first.height / block) as u16;
        file.extend([0xff, 0xdd, 0, 4].into_iter().chain(blocks_per_band.to_be_bytes()));
    }
    file.extend_from_slice(&first.bytes[scan_header..scan]);

    for (piece, restart) in pieces.iter().zip((0xd0..=0xd7).cycle()) {
        // Each piece ends with its end marker, of which the last stays.
        file.extend_from_slice(&piece.bytes[scan..piece.bytes.len() - 1]);
        file.push(restart);
    }
    file.pop();
    file.push(0xd9);
    file
}

/// Where a segment starts and ends, in a file that libjpeg wrote.
fn segment(file: &[u8], marker: u8) -> (usize, usize) {
    let mut start = 2;
    loop {
        let end = start + 2 + usize::from(u16::from_be_bytes([file[start + 2], file[start + 3]]));
        if file[start + 1] == marker {
            return (start, end);
        }
        start = end;
    }
}
