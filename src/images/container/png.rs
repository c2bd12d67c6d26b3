//! PNG: chunks from IHDR to IEND.

use std::io::Read;

use flate2::read::ZlibDecoder;

use super::{Animation, Cursor, Fault, Layout, Signal, area};

pub const SIGNATURE: [u8; 8] = *b"\x89PNG\r\n\x1a\n";
/// A colour profile is cut off here, and so ignored as broken.
const MAX_PROFILE_BYTES: u64 = 8 << 20;

pub(super) fn walk(file: &mut Cursor, layout: &mut Layout) -> Result<(), Fault> {
    if file.array()? != SIGNATURE {
        return Err(Fault::damaged("its line ends were converted, as if it were text"));
    }
    let mut walk = Walk::default();
    loop {
        let start = file.at;
        let length = u32::from_be_bytes(file.array()?) as usize;
        let kind: [u8; 4] = file.array()?;
        if !kind.iter().all(u8::is_ascii_alphabetic) {
            return Err(Fault::damaged(format_args!("no chunk starts at byte {start}")));
        }
        if layout.size.is_none() {
            layout.size = Some(size(&kind, file.rest())?);
        }
        let data = file.take(length)?;
        let checksum = crc32fast::hash(&file.bytes[start + 4..file.at]);
        let is_sound = u32::from_be_bytes(file.array()?) == checksum;
        // Viewers skip a damaged chunk whose name starts in lower case.
        if !is_sound && kind[0].is_ascii_uppercase() {
            let name = kind.escape_ascii();
            return Err(Fault::damaged(format_args!("its {name} chunk has the wrong checksum")));
        }
        let span = start..file.at;
        match &kind {
            b"IEND" if walk.has_pixels => {
                return layout.replace(file.bytes, span, framed(b"IEND", &[]));
            }
            b"IEND" => return Err(Fault::damaged("it has no pixel data")),
            b"eXIf" | b"exIf" => match layout.read_exif(data) {
                Some(exif) => layout.replace(file.bytes, span, framed(b"eXIf", &exif))?,
                None => layout.cut(span)?,
            },
            _ if walk.read(&kind, data, layout)? => {}
            _ => layout.cut(span)?,
        }
    }
}

#[derive(Default)]
struct Walk {
    is_indexed: bool,
    has_pixels: bool,
    /// The kinds so far of which a file has only one.
    seen: Vec<[u8; 4]>,
}

impl Walk {
    /// Takes in what a chunk says, and returns whether it affects the picture.
    fn read(&mut self, kind: &[u8; 4], data: &[u8], layout: &mut Layout) -> Result<bool, Fault> {
        let (pixels, coding) = (layout.size.map_or(0, area), &mut layout.coding);
        match (kind, data.len()) {
            (b"IDAT", _) if self.is_indexed && !self.seen.contains(b"PLTE") => {
                return Err(Fault::damaged("it has no palette"));
            }
            (b"IDAT", length) => {
                self.has_pixels |= length > 0;
                return Ok(true);
            }
            (b"fcTL", 26) if self.seen.contains(b"acTL") => {
                let first = Animation { has_fallback: self.has_pixels, ..Animation::default() };
                coding.animation.get_or_insert(first).add_frame(size(b"IHDR", &data[4..])?);
                coding.held_bytes = pixels * Animation::HELD_BYTES_PER_PIXEL;
                return Ok(true);
            }
            (b"fdAT", _) => return Ok(coding.animation.is_some()),
            // All the others count only once, and only before the pixels.
            _ if self.has_pixels || self.seen.contains(kind) => return Ok(false),
            (b"IHDR", _) => {
                let (depth, colour, is_interlaced) = pixel_format(data)?;
                self.is_indexed = colour == 3;
                coding.has_16_bits = depth == 16;
                coding.may_be_transparent = colour & 4 != 0;
                if is_interlaced {
                    coding.held_bytes = pixels * if depth == 16 { 8 } else { 4 };
                }
            }
            (b"PLTE", _) if self.is_indexed => {}
            (b"tRNS", ..=256) => coding.may_be_transparent = true,
            (b"cICP", 4) => coding.hdr = data.first_chunk().copied().and_then(Signal::from_codes),
            (b"iCCP", _) if self.seen.contains(b"cICP") => {}
            // The name that marked HDR before there was a chunk for it.
            (b"iCCP", _) if data.starts_with(b"ITUR_2100_PQ_FULL\0") => {
                coding.hdr = Some(Signal::BT2100_PQ);
            }
            (b"iCCP", _) => {
                coding.hdr = unpack_profile(data).and_then(|it| Signal::from_profile(&it))
            }
            (b"sRGB", 1) | (b"gAMA", 4) | (b"cHRM", 32) | (b"mDCV", 24) | (b"cLLI", 8) => {}
            (b"sBIT", ..=4) | (b"bKGD", ..=6) | (b"pHYs", 9) | (b"acTL", 8) => {}
            _ => return Ok(false),
        }
        self.seen.push(*kind);
        Ok(true)
    }
}

fn size(kind: &[u8; 4], bytes: &[u8]) -> Result<(u32, u32), Fault> {
    let mut header = Cursor { bytes, at: 0 };
    match kind {
        b"IHDR" => Ok((u32::from_be_bytes(header.array()?), u32::from_be_bytes(header.array()?))),
        b"CgBI" => Err(Fault::damaged("it is in Apple's CgBI variant, which only iOS reads")),
        _ => Err(Fault::damaged("it does not start with a header")),
    }
}

/// The header's depth and colour type, and whether it is interlaced.
fn pixel_format(header: &[u8]) -> Result<(u8, u8, bool), Fault> {
    match header.get(8..) {
        Some(
            &[depth @ (1 | 2 | 4 | 8), colour @ (0 | 3), 0, 0, interlace @ (0 | 1)]
            | &[depth @ (8 | 16), colour @ (0 | 2 | 4 | 6), 0, 0, interlace @ (0 | 1)],
        ) => Ok((depth, colour, interlace == 1)),
        _ => Err(Fault::damaged("its header names no valid pixel format")),
    }
}

fn unpack_profile(chunk: &[u8]) -> Option<Vec<u8>> {
    // A name and a compression method come first.
    let packed = chunk.get(memchr::memchr(0, chunk)? + 2..)?;
    let mut profile = Vec::new();
    ZlibDecoder::new(packed).take(MAX_PROFILE_BYTES).read_to_end(&mut profile).ok()?;
    Some(profile)
}

fn framed(kind: &[u8; 4], data: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    chunk(&mut bytes, kind, &[data]);
    bytes
}

/// Appends a chunk whose data is `parts` joined.
pub fn chunk(file: &mut Vec<u8>, kind: &[u8; 4], parts: &[&[u8]]) {
    let length: usize = parts.iter().map(|part| part.len()).sum();
    file.reserve(length + 24);
    file.extend((length as u32).to_be_bytes());
    let start = file.len();
    file.extend(kind);
    parts.iter().for_each(|part| file.extend_from_slice(part));
    file.extend(crc32fast::hash(&file[start..]).to_be_bytes());
}

/// The kind and data of each chunk, in a file that `walk` has accepted.
fn chunks(bytes: &[u8]) -> impl Iterator<Item = ([u8; 4], &[u8])> {
    let mut file = Cursor { bytes, at: SIGNATURE.len() };
    std::iter::from_fn(move || {
        let length = u32::from_be_bytes(file.array().ok()?) as usize;
        let (kind, data, _checksum) = (file.array().ok()?, file.take(length).ok()?, file.take(4));
        Some((kind, data))
    })
}

pub fn pixel_chunks(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    chunks(bytes)
        .skip_while(|(kind, _)| kind != b"IDAT")
        .map_while(|(kind, data)| (&kind == b"IDAT").then_some(data))
}

pub fn profile(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut before_pixels = chunks(bytes).take_while(|(kind, _)| kind != b"IDAT");
    unpack_profile(before_pixels.find(|(kind, _)| kind == b"iCCP")?.1)
}

/// PNG's guess at a sample: whichever neighbour is nearest to `left + up - corner`.
pub fn paeth(left: u8, up: u8, corner: u8) -> u8 {
    // The same choice as the standard's three distances make, without a branch.
    let threshold = 3 * i16::from(corner) - i16::from(left) - i16::from(up);
    let (low, high) = (left.min(up), left.max(up));
    let low_or_corner = if i16::from(high) <= threshold { low } else { corner };
    if threshold <= i16::from(low) { high } else { low_or_corner }
}
