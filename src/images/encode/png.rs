//! PNG. Each band is a run of deflate blocks that refers to nothing before it.

use zlib_rs::adler32::{adler32, adler32_combine};
use zlib_rs::{Deflate, DeflateConfig, DeflateFlush, Strategy};

use super::{Band, Channels, Fault, Palette, Piece};
use crate::images::container::png::{SIGNATURE, chunk, paeth};

/// The largest window, with no header or checksum.
const RAW: i32 = -15;
const ZLIB_HEADER: [u8; 2] = [0x78, 0x5e];
const EMPTY_LAST_BLOCK: [u8; 2] = [0x03, 0x00];

#[derive(Clone, Copy, PartialEq)]
enum Filter {
    /// Best for text and flat colour, whose pixels repeat exactly.
    None = 0,
    Left = 1,
    /// Best for photographs, whose pixels are near their neighbours.
    Paeth = 4,
}

pub fn compress(band: Band) -> Result<Piece, Fault> {
    if band.is_photographic() { compress_photo(band) } else { compress_text(band) }
}

pub fn compress_photo(band: Band) -> Result<Piece, Fault> {
    deflate(band, Filter::Paeth, 1, Strategy::Rle)
}

pub fn compress_text(band: Band) -> Result<Piece, Fault> {
    deflate(band, Filter::None, 2, Strategy::Default)
}

pub fn compress_densely(band: Band) -> Result<Piece, Fault> {
    let filter = if band.is_photographic() { Filter::Paeth } else { Filter::None };
    deflate(band, filter, 6, Strategy::Default)
}

pub fn compress_indices(band: Band) -> Result<Piece, Fault> {
    deflate(band, Filter::None, 3, Strategy::Default)
}

fn deflate(band: Band, filter: Filter, level: i32, strategy: Strategy) -> Result<Piece, Fault> {
    let rows = filtered(band, filter);
    let config = DeflateConfig { level, strategy, window_bits: RAW, ..DeflateConfig::default() };
    let mut deflate = Deflate::new_with_config(config);
    let (mut packed, mut part) = (Vec::new(), [0; 32 << 10]);
    // This flush ends on a whole byte without ending the stream. It is done once space is left.
    loop {
        let unread = &rows[deflate.total_in() as usize..];
        let status = deflate.compress(unread, &mut part, DeflateFlush::SyncFlush);
        status.map_err(|error| Fault::damaged(error.as_str()))?;
        let written = deflate.total_out() as usize - packed.len();
        packed.extend_from_slice(&part[..written]);
        if written < part.len() {
            break;
        }
    }
    Ok(Piece { adler: (adler32(1, &rows), rows.len() as u64), ..Piece::new(band, packed) })
}

/// The rows, each after the number of its filter.
fn filtered(band: Band, filter: Filter) -> Vec<u8> {
    let step = band.channels.count();
    let mut rows = Vec::with_capacity(band.pixels.len() + band.height() as usize);
    let mut above: Option<&[u8]> = None;
    for row in band.rows() {
        let (first, rest) = row.split_at(step);
        match (filter, above.replace(row)) {
            (Filter::None, _) => {
                rows.push(Filter::None as u8);
                rows.extend_from_slice(row);
            }
            (Filter::Paeth, Some(above)) => {
                rows.push(Filter::Paeth as u8);
                rows.extend(first.iter().zip(above).map(|(x, up)| x.wrapping_sub(*up)));
                let around = row.iter().zip(&above[step..]).zip(above);
                let guesses = around.map(|((&left, &up), &corner)| paeth(left, up, corner));
                rows.extend(rest.iter().zip(guesses).map(|(x, guess)| x.wrapping_sub(guess)));
            }
            // The row above the first belongs to another band.
            _ => {
                rows.push(Filter::Left as u8);
                rows.extend_from_slice(first);
                rows.extend(rest.iter().zip(row).map(|(x, left)| x.wrapping_sub(*left)));
            }
        }
    }
    rows
}

pub fn assemble(pieces: &[Piece], palette: Option<&Palette>) -> Vec<u8> {
    let Some(first) = pieces.first() else { return Vec::new() };
    let height: u32 = pieces.iter().map(|piece| piece.height).sum();
    let colour_type = match (palette, first.channels) {
        (Some(_), _) => 3,
        (None, Channels::Grey) => 0,
        (None, Channels::Rgb) => 2,
        (None, _) => 6,
    };
    let header =
        [&first.width.to_be_bytes()[..], &height.to_be_bytes(), &[8, colour_type, 0, 0, 0]];
    let mut file = SIGNATURE.to_vec();
    chunk(&mut file, b"IHDR", &header);
    if let Some(colours) = palette.map(Palette::colours) {
        chunk(&mut file, b"PLTE", &colours.iter().map(|rgba| &rgba[..3]).collect::<Vec<_>>());
        if colours.iter().any(|rgba| rgba[3] < u8::MAX) {
            chunk(&mut file, b"tRNS", &colours.iter().map(|rgba| &rgba[3..]).collect::<Vec<_>>());
        }
    }
    let adler =
        pieces.iter().fold(1, |sum, piece| adler32_combine(sum, piece.adler.0, piece.adler.1));
    let adler = adler.to_be_bytes();
    let mut stream = vec![&ZLIB_HEADER[..]];
    stream.extend(pieces.iter().map(|piece| &piece.bytes[..]));
    stream.extend([&EMPTY_LAST_BLOCK[..], &adler]);
    chunk(&mut file, b"IDAT", &stream);
    chunk(&mut file, b"IEND", &[]);
    file
}
