//! The four file formats as containers: their size, what their pixels are like, and their end.
//!
//! Each walk takes one pass and decodes nothing. It knows the blocks that affect the picture, and
//! notes where all the others lie, so that they can be cut out with the rest left as it is.

mod gif;
pub mod jpeg;
pub mod png;
mod signal;
pub mod webp;

use std::ops::Range;

use image::metadata::Orientation;

pub use self::signal::{Primaries, Signal, Transfer};
use super::fault::Fault;
use crate::records::MediaType;

/// The note of a cut can take more memory than the block that it cuts, so their number is limited.
const MAX_EDITS: usize = 50_000;

/// The format, from the signature alone.
pub fn media_type(bytes: &[u8]) -> Option<MediaType> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some(MediaType::Png),
        [0xff, 0xd8, 0xff, ..] => Some(MediaType::Jpeg),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some(MediaType::Gif),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some(MediaType::Webp),
        _ => None,
    }
}

/// The size as displayed, even of a truncated or oversize image.
pub fn header_size(bytes: &[u8]) -> Option<(u32, u32)> {
    Layout::read(bytes, media_type(bytes)?).0.displayed_size()
}

/// `bytes` with only what affects the picture, or `None` if they hold nothing else.
///
/// Pixels, colour profile and orientation are untouched.
pub fn strip(bytes: &[u8]) -> Option<Vec<u8>> {
    Layout::read(bytes, media_type(bytes)?).0.strip(bytes)
}

/// What a walk through a file found.
#[derive(Default)]
pub struct Layout {
    /// As stored, before EXIF rotation.
    pub size: Option<(u32, u32)>,
    pub coding: Coding,
    orientation: Option<Orientation>,
    /// What stripping does, in file order.
    edits: Vec<Edit>,
}

/// How a file stores its pixels.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Coding {
    /// A JPEG coding that wave reads and most servers do not.
    pub is_rare: bool,
    pub is_lossy_webp: bool,
    pub may_be_transparent: bool,
    pub has_16_bits: bool,
    pub hdr: Option<Signal>,
    pub animation: Option<Animation>,
    /// The memory that its decoder needs for pixels that it cannot hand on a row at a time.
    pub held_bytes: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Animation {
    pub frames: u32,
    /// Of all the frames together.
    pub pixels: u64,
    /// An APNG's still picture that is none of its frames. Servers see it, and viewers do not.
    pub has_fallback: bool,
}

impl Animation {
    /// The canvas, a frame in its decoder and out of it, and what that frame covers.
    const HELD_BYTES_PER_PIXEL: u64 = 18;

    fn add_frame(&mut self, size: (u32, u32)) {
        self.frames += 1;
        self.pixels = self.pixels.saturating_add(area(size));
    }
}

struct Edit {
    span: Range<usize>,
    replacement: Vec<u8>,
}

impl Layout {
    /// Everything up to the first fault, and that fault.
    pub fn read(bytes: &[u8], format: MediaType) -> (Self, Result<(), Fault>) {
        let walk = match format {
            MediaType::Png => png::walk,
            MediaType::Jpeg => jpeg::walk,
            MediaType::Gif => gif::walk,
            MediaType::Webp => webp::walk,
        };
        let (mut file, mut layout) = (Cursor { bytes, at: 0 }, Self::default());
        let whole = walk(&mut file, &mut layout).and_then(|()| layout.cut(file.at..bytes.len()));
        (layout, whole)
    }

    pub fn orientation(&self) -> Orientation {
        self.orientation.unwrap_or(Orientation::NoTransforms)
    }

    pub fn displayed_size(&self) -> Option<(u32, u32)> {
        let on_its_side = self.orientation().to_exif() >= 5;
        self.size.map(|(width, height)| if on_its_side { (height, width) } else { (width, height) })
    }

    /// What stripping leaves of the file's first `length` bytes, which hold every edit so far.
    pub fn stripped_length(&self, length: usize) -> usize {
        let edits = self.edits.iter();
        edits.fold(length, |length, edit| length + edit.replacement.len() - edit.span.len())
    }

    pub fn strip(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        self.edits.first()?;
        let mut kept = Vec::with_capacity(self.stripped_length(bytes.len()));
        let mut from = 0;
        for Edit { span, replacement } in &self.edits {
            kept.extend_from_slice(&bytes[from..span.start]);
            kept.extend_from_slice(replacement);
            from = span.end;
        }
        kept.extend_from_slice(&bytes[from..]);
        Some(kept)
    }

    fn cut(&mut self, span: Range<usize>) -> Result<(), Fault> {
        match self.edits.last_mut() {
            _ if span.is_empty() => {}
            Some(last) if last.span.end == span.start => last.span.end = span.end,
            _ => self.add(Edit { span, replacement: Vec::new() })?,
        }
        Ok(())
    }

    /// Has stripping put `replacement` at `span` of `file`, unless it is there already.
    fn replace(
        &mut self,
        file: &[u8],
        span: Range<usize>,
        replacement: Vec<u8>,
    ) -> Result<(), Fault> {
        if file[span.clone()] == replacement {
            Ok(())
        } else {
            self.add(Edit { span, replacement })
        }
    }

    fn add(&mut self, edit: Edit) -> Result<(), Fault> {
        if self.edits.len() == MAX_EDITS {
            return Err(Fault::damaged(format_args!("it has over {MAX_EDITS} metadata blocks")));
        }
        let place = self.edits.partition_point(|other| other.span.start < edit.span.start);
        self.edits.insert(place, edit);
        Ok(())
    }

    /// Reads the orientation from an EXIF block, and returns the EXIF to keep in its place, if any.
    fn read_exif(&mut self, exif: &[u8]) -> Option<Vec<u8>> {
        if self.orientation.is_some() {
            return None;
        }
        let tiff = exif.strip_prefix(b"Exif\0\0").unwrap_or(exif);
        self.orientation = Orientation::from_exif_chunk(tiff);
        let turned = self.orientation.filter(|&it| it != Orientation::NoTransforms)?;
        // A big-endian TIFF header and one directory with one entry.
        let entry = [0x01, 0x12, 0, 3, 0, 0, 0, 1, 0, turned.to_exif(), 0, 0];
        Some([&b"MM\0*\0\0\0\x08\0\x01"[..], &entry, &[0; 4]].concat())
    }
}

/// Capped far above any limit, so that its multiples do not overflow.
fn area((width, height): (u32, u32)) -> u64 {
    (u64::from(width) * u64::from(height)).min(1 << 40)
}

/// A position in a file. Reading past the end is the fault `Truncated`.
struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Cursor<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    fn take(&mut self, count: usize) -> Result<&'a [u8], Fault> {
        let taken = self.rest().get(..count).ok_or(Fault::Truncated)?;
        self.at += count;
        Ok(taken)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        let taken = *self.rest().first_chunk().ok_or(Fault::Truncated)?;
        self.at += N;
        Ok(taken)
    }
}
