//! The four file formats as containers: their size, their metadata and their end.
//!
//! Each walk takes one pass, decodes nothing, and notes byte positions, so that
//! metadata can be cut out with the rest left as it is.

mod gif;
pub mod jpeg;
pub mod png;
mod webp;

use std::ops::Range;

use image::metadata::Orientation;

use super::fault::Fault;
use crate::records::MediaType;

/// Noting an empty block takes twenty times the memory that it has in the file.
const MAX_BLOCKS: usize = 50_000;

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

/// What a walk through a file found.
pub struct Layout<'a> {
    format: MediaType,
    /// As stored, before EXIF rotation.
    pub size: Option<(u32, u32)>,
    /// Where the image ends, if the walk got there.
    pub end: Option<usize>,
    /// The metadata that could give a place, in file order.
    pub blocks: Vec<Block<'a>>,
    pub rare_coding: bool,
}

pub struct Block<'a> {
    pub content: Content,
    /// The block in the file, with its framing.
    pub span: Range<usize>,
    /// The keyword of a PNG text chunk.
    pub name: &'a [u8],
    pub payload: &'a [u8],
    pub packing: Packing,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Content {
    Exif,
    /// XMP and other named properties.
    Text,
    Photoshop,
    /// A JPEG's list of the pictures that follow its end.
    TrailerIndex,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Packing {
    pub deflated: bool,
    pub hex: bool,
}

impl<'a> Block<'a> {
    fn new(content: Content, span: Range<usize>, payload: &'a [u8]) -> Self {
        Self { content, span, name: b"", payload, packing: Packing::default() }
    }

    /// EXIF in the format's own block, which is where viewers look for an orientation.
    pub fn is_plain_exif(&self) -> bool {
        self.content == Content::Exif && self.packing == Packing::default()
    }
}

impl<'a> Layout<'a> {
    /// Everything up to the first fault, and that fault.
    pub fn read(bytes: &'a [u8], format: MediaType) -> (Self, Result<(), Fault>) {
        let mut layout =
            Self { format, size: None, end: None, blocks: Vec::new(), rare_coding: false };
        let walk = match format {
            MediaType::Png => png::walk,
            MediaType::Jpeg => jpeg::walk,
            MediaType::Gif => gif::walk,
            MediaType::Webp => webp::walk,
        };
        let end = walk(&mut Cursor { bytes, at: 0 }, &mut layout);
        layout.end = end.as_ref().ok().copied();
        (layout, end.map(drop))
    }

    fn note(&mut self, block: Block<'a>) -> Result<(), Fault> {
        if self.blocks.len() == MAX_BLOCKS {
            return Err(Fault::damaged(format_args!("it has over {MAX_BLOCKS} metadata blocks")));
        }
        self.blocks.push(block);
        Ok(())
    }

    pub fn orientation(&self) -> Orientation {
        let exif = self.blocks.iter().filter(|block| block.is_plain_exif());
        exif.map(|block| block.payload.strip_prefix(b"Exif\0\0").unwrap_or(block.payload))
            .find_map(Orientation::from_exif_chunk)
            .unwrap_or(Orientation::NoTransforms)
    }

    pub fn displayed_size(&self) -> Option<(u32, u32)> {
        let on_its_side = self.orientation().to_exif() >= 5;
        self.size.map(|(width, height)| if on_its_side { (height, width) } else { (width, height) })
    }

    /// `tiff` framed as this format's EXIF block.
    pub fn exif_block(&self, tiff: &[u8]) -> Vec<u8> {
        match self.format {
            MediaType::Png => {
                let mut block = Vec::new();
                png::chunk(&mut block, b"eXIf", &[tiff]);
                block
            }
            MediaType::Jpeg => jpeg::exif_segment(tiff),
            MediaType::Webp => webp::chunk(b"EXIF", tiff),
            MediaType::Gif => Vec::new(),
        }
    }

    /// Corrects the header of a file that blocks were cut from.
    pub fn mend(&self, file: &mut [u8]) {
        if self.format == MediaType::Webp && self.end.is_some() {
            webp::mend(file);
        }
    }
}

/// A place in a file. Reading past the end is the fault `Truncated`.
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
