//! WebP: the chunks of one RIFF file.

use std::ops::Range;

use super::{Animation, Cursor, Fault, Layout, Signal, area};
use crate::records::Region;

const FIRST_CHUNK_AT: usize = 12;
/// Where an extended file says what it holds.
const FLAGS_AT: usize = 20;
const IS_ANIMATED: u8 = 0x02;
const HAS_XMP: u8 = 0x04;
const HAS_EXIF: u8 = 0x08;
const HAS_ALPHA: u8 = 0x10;
/// The decoder keeps a lossless picture, or a plane of alpha, beside its output.
const HELD_BYTES_PER_PIXEL: u64 = 9;

/// One frame of an animation.
pub struct StoredFrame<'a> {
    pub region: Region,
    pub blends: bool,
    pub is_cleared_after: bool,
    /// The chunks of a still picture.
    pub picture: &'a [u8],
}

struct Chunk<'a> {
    kind: [u8; 4],
    data: &'a [u8],
    /// With its header and padding.
    span: Range<usize>,
}

pub(super) fn walk(file: &mut Cursor, layout: &mut Layout) -> Result<(), Fault> {
    file.take(4)?;
    let end = (u32::from_le_bytes(file.array()?) as usize).saturating_add(8);
    file.take(4)?;
    let mut first = Cursor { bytes: file.rest(), at: 0 };
    let (first_kind, _length) = (first.array()?, first.take(4)?);
    let canvas = size(&first_kind, first.rest())?;
    layout.size = Some(canvas);
    let is_extended = &first_kind == b"VP8X";
    let flags = if is_extended { file.bytes[FLAGS_AT] } else { 0 };
    let is_animated = flags & IS_ANIMATED != 0;
    layout.coding.may_be_transparent = flags & HAS_ALPHA != 0;

    let (mut still, mut seen) = (Picture::of(canvas), Vec::new());
    while file.at < end {
        let chunk @ Chunk { kind, data, .. } = &next_chunk(file, end)?;
        match kind {
            b"ANMF" if is_animated => walk_frame(file.bytes, chunk, canvas, layout)?,
            _ if !is_animated && still.read(chunk, layout)? => {}
            _ if !is_extended || seen.contains(kind) => layout.cut(chunk.span.clone())?,
            b"VP8X" if data.len() == 10 => seen.push(*kind),
            b"VP8X" => return Err(Fault::damaged("its header is not valid")),
            b"ANIM" if is_animated && data.len() == 6 => seen.push(*kind),
            b"ICCP" => {
                layout.coding.hdr = Signal::from_profile(data);
                seen.push(*kind);
            }
            b"EXIF" if let Some(exif) = layout.read_exif(data) => {
                let kept = [kind, &(exif.len() as u32).to_le_bytes(), &exif[..]].concat();
                layout.replace(file.bytes, chunk.span.clone(), kept)?;
                seen.push(*kind);
            }
            _ => layout.cut(chunk.span.clone())?,
        }
    }
    if !still.is_whole && layout.coding.animation.is_none() {
        return Err(Fault::damaged("it has no pixel data"));
    }
    if is_extended && !layout.edits.is_empty() {
        let lost = if seen.contains(b"EXIF") { HAS_XMP } else { HAS_XMP | HAS_EXIF };
        layout.replace(file.bytes, FLAGS_AT..FLAGS_AT + 1, vec![flags & !lost])?;
    }
    let length = layout.stripped_length(end) as u32 - 8;
    layout.replace(file.bytes, 4..8, length.to_le_bytes().into())
}

fn walk_frame(
    bytes: &[u8],
    chunk: &Chunk,
    canvas: (u32, u32),
    layout: &mut Layout,
) -> Result<(), Fault> {
    let StoredFrame { region: Region { x, y, width, height }, picture, .. } = frame(chunk.data)?;
    if x + width > canvas.0 || y + height > canvas.1 {
        return Err(Fault::damaged("a frame lies outside its canvas"));
    }
    layout.coding.animation.get_or_insert_default().add_frame((width, height));
    let end = chunk.span.start + 8 + chunk.data.len();
    let mut file = Cursor { bytes, at: end - picture.len() };
    let (mut picture, mut kept_length) = (Picture::of((width, height)), chunk.data.len());
    while file.at < end && !picture.is_whole {
        let part = next_chunk(&mut file, end)?;
        if !picture.read(&part, layout)? {
            kept_length -= part.span.len();
            layout.cut(part.span)?;
        }
    }
    if file.at < end {
        kept_length -= end - file.at;
        layout.cut(file.at..chunk.span.end)?;
    }
    layout.coding.held_bytes = area(canvas) * Animation::HELD_BYTES_PER_PIXEL;
    let length_at = chunk.span.start + 4;
    layout.replace(bytes, length_at..length_at + 4, (kept_length as u32).to_le_bytes().into())
}

/// The chunks of a still image or of one frame: perhaps alpha, and then colour.
struct Picture {
    size: (u32, u32),
    has_alpha_plane: bool,
    is_whole: bool,
}

impl Picture {
    fn of(size: (u32, u32)) -> Self {
        Self { size, has_alpha_plane: false, is_whole: false }
    }

    /// Returns whether `chunk` is part of the picture.
    fn read(&mut self, chunk: &Chunk, layout: &mut Layout) -> Result<bool, Fault> {
        match &chunk.kind {
            _ if self.is_whole => return Ok(false),
            b"ALPH" if !self.has_alpha_plane => self.has_alpha_plane = true,
            b"VP8 " | b"VP8L" if size(&chunk.kind, chunk.data)? != self.size => {
                return Err(Fault::damaged("its picture and its canvas differ in size"));
            }
            b"VP8 " | b"VP8L" => {
                let (coding, is_lossless) = (&mut layout.coding, &chunk.kind == b"VP8L");
                coding.may_be_transparent |=
                    self.has_alpha_plane || is_lossless && chunk.data[4] & 0x10 != 0;
                coding.is_lossy_webp = !is_lossless;
                let is_photo = !is_lossless && !coding.may_be_transparent;
                coding.held_bytes =
                    area(self.size) * if is_photo { 3 } else { HELD_BYTES_PER_PIXEL };
                self.is_whole = true;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}

fn next_chunk<'a>(file: &mut Cursor<'a>, end: usize) -> Result<Chunk<'a>, Fault> {
    let (start, kind) = (file.at, file.array()?);
    let length = u32::from_le_bytes(file.array()?) as usize;
    let data = file.take(length)?;
    // Chunks are padded to an even length, though some writers forget the last one.
    file.take((length % 2).min(end.checked_sub(file.at).ok_or(Fault::Truncated)?))?;
    Ok(Chunk { kind, data, span: start..file.at })
}

fn number(low: u8, middle: u8, high: u8) -> u32 {
    u32::from_le_bytes([low, middle, high, 0])
}

fn frame(data: &[u8]) -> Result<StoredFrame<'_>, Fault> {
    let mut header = Cursor { bytes: data, at: 0 };
    let mut next = || header.array().map(|[low, middle, high]| number(low, middle, high));
    let region = Region { x: 2 * next()?, y: 2 * next()?, width: next()? + 1, height: next()? + 1 };
    let (_duration, [flags]) = (next()?, header.array()?);
    let (blends, is_cleared_after) = (flags & 2 == 0, flags & 1 != 0);
    Ok(StoredFrame { region, blends, is_cleared_after, picture: header.rest() })
}

fn size(kind: &[u8; 4], data: &[u8]) -> Result<(u32, u32), Fault> {
    let mut header = Cursor { bytes: data, at: 0 };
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

/// The data of each chunk of one kind, in a file that `walk` has accepted.
fn chunks_of<'a>(bytes: &'a [u8], kind: &[u8; 4]) -> impl Iterator<Item = &'a [u8]> + use<'a> {
    let length =
        bytes.get(4..).and_then(<[u8]>::first_chunk).map_or(0, |it| u32::from_le_bytes(*it));
    let (mut file, kind) = (Cursor { bytes, at: FIRST_CHUNK_AT }, *kind);
    std::iter::from_fn(move || next_chunk(&mut file, (length as usize).saturating_add(8)).ok())
        .filter_map(move |chunk| (chunk.kind == kind).then_some(chunk.data))
}

pub fn frames(bytes: &[u8]) -> impl Iterator<Item = Result<StoredFrame<'_>, Fault>> {
    chunks_of(bytes, b"ANMF").map(frame)
}

pub fn profile(bytes: &[u8]) -> Option<Vec<u8>> {
    chunks_of(bytes, b"ICCP").next().map(<[u8]>::to_vec)
}
