//! PNG: chunks from IHDR to IEND.

use super::{Block, Content, Cursor, Fault, Layout, Packing};

pub const SIGNATURE: [u8; 8] = *b"\x89PNG\r\n\x1a\n";

pub(super) fn walk<'a>(file: &mut Cursor<'a>, layout: &mut Layout<'a>) -> Result<usize, Fault> {
    if file.array()? != SIGNATURE {
        return Err(Fault::damaged("its line ends were converted, as if it were text"));
    }
    let (mut lacks_palette, mut has_pixels) = (false, false);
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
        // Viewers skip a damaged chunk whose name starts in lower case.
        if u32::from_be_bytes(file.array()?) != checksum && kind[0].is_ascii_uppercase() {
            let name = kind.escape_ascii();
            return Err(Fault::damaged(format_args!("its {name} chunk has the wrong checksum")));
        }
        let span = start..file.at;
        match &kind {
            b"IHDR" => lacks_palette = is_indexed(data)?,
            b"PLTE" => lacks_palette = false,
            b"IDAT" if lacks_palette => return Err(Fault::damaged("it has no palette")),
            b"IDAT" => has_pixels |= length > 0,
            b"IEND" if has_pixels => return Ok(file.at),
            b"IEND" => return Err(Fault::damaged("it has no pixel data")),
            b"eXIf" | b"exIf" => layout.note(Block::new(Content::Exif, span, data))?,
            b"caBX" => layout.note(Block::new(Content::Text, span, data))?,
            b"tEXt" | b"zTXt" | b"iTXt" => {
                text_block(&kind, span, data).map_or(Ok(()), |block| layout.note(block))?
            }
            _ => {}
        }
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

/// Checks the header's depth, colour type, compression, filter and interlacing.
fn is_indexed(header: &[u8]) -> Result<bool, Fault> {
    match header.get(8..) {
        Some([1 | 2 | 4 | 8, 3, 0, 0, 0 | 1]) => Ok(true),
        Some([1 | 2 | 4, 0, 0, 0, 0 | 1] | [8 | 16, 0 | 2 | 4 | 6, 0, 0, 0 | 1]) => Ok(false),
        _ => Err(Fault::damaged("its header names no valid pixel format")),
    }
}

fn text_block<'a>(
    kind: &[u8; 4],
    span: std::ops::Range<usize>,
    data: &'a [u8],
) -> Option<Block<'a>> {
    let (name, rest) = data.split_at(memchr::memchr(0, data)?);
    let (deflated, payload) = match (kind, &rest[1..]) {
        (b"zTXt", [_method, payload @ ..]) => (true, payload),
        // A language and a translated keyword come before the text.
        (b"iTXt", [flag, _method, rest @ ..]) => (*flag != 0, rest.splitn(3, |&c| c == 0).last()?),
        (_, payload) => (false, payload),
    };
    // ImageMagick and GIMP keep other formats' metadata in text chunks, as hexadecimal.
    let profile = name.strip_prefix(b"Raw profile type ");
    let content = match profile.map(<[u8]>::to_ascii_lowercase).as_deref() {
        Some(b"exif" | b"app1") => Content::Exif,
        Some(b"iptc" | b"8bim") => Content::Photoshop,
        Some(b"icc" | b"icm") => return None,
        _ => Content::Text,
    };
    Some(Block {
        content,
        span,
        name,
        payload,
        packing: Packing { deflated, hex: profile.is_some() },
    })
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

/// The compressed pixels of a file that `walk` has accepted.
pub fn pixel_chunks(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut file = Cursor { bytes, at: SIGNATURE.len() };
    let chunks = std::iter::from_fn(move || {
        let length = u32::from_be_bytes(file.array().ok()?) as usize;
        let (kind, data, _checksum) = (file.array().ok()?, file.take(length).ok()?, file.take(4));
        Some((kind, data))
    });
    chunks
        .skip_while(|(kind, _)| kind != b"IDAT")
        .map_while(|(kind, data)| (&kind == b"IDAT").then_some(data))
}

/// PNG's guess at a sample: whichever neighbour is nearest to `left + up - corner`.
pub fn paeth(left: u8, up: u8, corner: u8) -> u8 {
    // The same choice as the standard's three distances make, without a branch.
    let threshold = 3 * i16::from(corner) - i16::from(left) - i16::from(up);
    let (low, high) = (left.min(up), left.max(up));
    let low_or_corner = if i16::from(high) <= threshold { low } else { corner };
    if threshold <= i16::from(low) { high } else { low_or_corner }
}
