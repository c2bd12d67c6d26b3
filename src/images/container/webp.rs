//! WebP: the chunks of one RIFF file.

use super::{Block, Content, Cursor, Fault, Layout};
use crate::records::MediaType;

/// Where an extended file says which metadata it has.
const FLAGS_AT: usize = 20;
const HAS_EXIF: u8 = 0x08;
const HAS_XMP: u8 = 0x04;

pub(super) fn walk<'a>(file: &mut Cursor<'a>, layout: &mut Layout<'a>) -> Result<usize, Fault> {
    file.take(4)?;
    let end = (u32::from_le_bytes(file.array()?) as usize).saturating_add(8);
    file.take(4)?;
    let mut has_pixels = false;
    while file.at < end {
        let start = file.at;
        let kind: [u8; 4] = file.array()?;
        let length = u32::from_le_bytes(file.array()?) as usize;
        if layout.size.is_none() {
            layout.size = Some(size(&kind, file.rest())?);
        }
        let data = file.take(length)?;
        if file.at > end {
            return Err(Fault::Truncated);
        }
        // Chunks are padded to an even length, though some writers forget the last one.
        file.take((length % 2).min(end - file.at))?;
        match &kind {
            b"VP8 " | b"VP8L" if Some(size(&kind, data)?) != layout.size => {
                return Err(Fault::damaged("its picture and its canvas differ in size"));
            }
            b"VP8 " | b"VP8L" | b"ANMF" => has_pixels = true,
            b"EXIF" => layout.note(Block::new(Content::Exif, start..file.at, data))?,
            b"XMP " | b"C2PA" => layout.note(Block::new(Content::Text, start..file.at, data))?,
            _ => {}
        }
    }
    if has_pixels { Ok(end) } else { Err(Fault::damaged("it has no pixel data")) }
}

fn size(kind: &[u8; 4], data: &[u8]) -> Result<(u32, u32), Fault> {
    let mut header = Cursor { bytes: data, at: 0 };
    let number = |low, middle, high| u32::from_le_bytes([low, middle, high, 0]);
    match kind {
        b"VP8X" => {
            let [_, _, _, _, w0, w1, w2, h0, h1, h2] = header.array()?;
            return Ok((number(w0, w1, w2) + 1, number(h0, h1, h2) + 1));
        }
        b"VP8 " => {
            if let [_, _, _, 0x9d, 0x01, 0x2a, w0, w1, h0, h1] = header.array()? {
                return Ok((number(w0, w1 & 0x3f, 0), number(h0, h1 & 0x3f, 0)));
            }
        }
        b"VP8L" => {
            if let [0x2f, sides @ ..] = header.array::<5>()? {
                let sides = u32::from_le_bytes(sides);
                return Ok(((sides & 0x3fff) + 1, (sides >> 14 & 0x3fff) + 1));
            }
        }
        _ => {}
    }
    Err(Fault::damaged("its header is not valid"))
}

/// A chunk whose `data` has an even length.
pub fn chunk(kind: &[u8; 4], data: &[u8]) -> Vec<u8> {
    [kind, &(data.len() as u32).to_le_bytes(), data].concat()
}

/// Makes the length and the metadata flags true again.
pub fn mend(file: &mut [u8]) {
    let length = file.len() as u32 - 8;
    file[4..8].copy_from_slice(&length.to_le_bytes());
    if file[12..].starts_with(b"VP8X") {
        let (layout, _) = Layout::read(file, MediaType::Webp);
        let has = |content| layout.blocks.iter().any(|block| block.content == content);
        let lost = [(Content::Exif, HAS_EXIF), (Content::Text, HAS_XMP)]
            .into_iter()
            .filter_map(|(content, flag)| (!has(content)).then_some(flag));
        file[FLAGS_AT] &= !lost.sum::<u8>();
    }
}
