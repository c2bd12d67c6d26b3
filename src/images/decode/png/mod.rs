//! PNG, streamed unless it is interlaced.

mod inflate;
mod truecolour;

use std::io::Cursor;

use png::{
    BitDepth, BlendOp, ColorType, DecodeOptions, Decoder, DecodingError, DisposeOp, Limits, Reader,
    Transformations,
};

use self::truecolour::Truecolour;
use super::animation::{Disposal, Patch, Patches};
use super::{Channels, Depth, Fault, Rows, Size, Source, Stored};
use crate::images::container::png::profile;
use crate::records::Region;

/// The decoder's allowance for chunks other than pixels.
const METADATA_BYTES: usize = 64 << 20;

fn reader(bytes: &[u8], depth: Depth, frames: u32) -> Result<Reader<Cursor<&[u8]>>, Fault> {
    let mut options = DecodeOptions::default();
    // The container walk has checked each chunk's CRC, but not the checksum of the pixels.
    options.set_ignore_crc(true);
    options.set_ignore_adler32(false);
    options.set_ignore_text_chunk(true);
    options.set_ignore_iccp_chunk(true);
    let mut decoder = Decoder::new_with_options(Cursor::new(bytes), options);
    decoder.set_transformations(match depth {
        Depth::Eight => Transformations::normalize_to_color8(),
        Depth::Sixteen => Transformations::EXPAND,
    });
    // It charges one row for each frame, and never gives that back.
    let rows = (8 * decoder.read_header_info()?.width as usize).saturating_mul(frames as usize);
    decoder.set_limits(Limits { bytes: rows.saturating_add(METADATA_BYTES) });
    Ok(decoder.read_info()?)
}

/// `Depth::Sixteen` is for a file that has as many bits.
pub fn open_as(bytes: &[u8], depth: Depth) -> Result<Source<'_>, Fault> {
    let reader = reader(bytes, depth, 1)?;
    let channels = match reader.output_color_type().0 {
        ColorType::Grayscale => Channels::Grey,
        ColorType::Rgb | ColorType::Indexed => Channels::Rgb,
        ColorType::Rgba | ColorType::GrayscaleAlpha => Channels::Rgba,
    };
    let info = reader.info();
    let (width, height) = info.size();
    let is_plain = info.bit_depth == BitDepth::Eight && !info.interlaced && info.trns.is_none();
    let rows: Box<dyn Rows> = match info.color_type {
        ColorType::Rgb if is_plain => Box::new(Truecolour::<3>::new(bytes, width)),
        ColorType::Rgba if is_plain => Box::new(Truecolour::<4>::new(bytes, width)),
        _ => Box::new(Png::new(reader)?),
    };
    let size = Size { width, height };
    Ok(Source { size, channels, reduction: 1, profile: profile(bytes), rows })
}

struct Png<'a> {
    reader: Reader<Cursor<&'a [u8]>>,
    interlaced: Option<Stored<'a>>,
    /// A row of grey and alpha, as RGBA.
    widened: Vec<u8>,
}

impl<'a> Png<'a> {
    fn new(mut reader: Reader<Cursor<&'a [u8]>>) -> Result<Self, Fault> {
        let mut interlaced = None;
        if reader.info().interlaced {
            let mut pixels = vec![0; reader.output_buffer_size().unwrap_or_default()];
            let stride = reader.next_frame(&mut pixels)?.line_size;
            interlaced = Some(Stored::new(pixels, stride));
        }
        Ok(Self { reader, interlaced, widened: Vec::new() })
    }
}

impl Rows for Png<'_> {
    fn next(&mut self) -> Result<&[u8], Fault> {
        let format = self.reader.output_color_type();
        let row = match &mut self.interlaced {
            Some(stored) => stored.next()?,
            None => self.reader.next_row()?.ok_or(Fault::Truncated)?.data(),
        };
        match format {
            (ColorType::GrayscaleAlpha, BitDepth::Sixteen) => widen::<2>(row, &mut self.widened),
            (ColorType::GrayscaleAlpha, _) => widen::<1>(row, &mut self.widened),
            _ => return Ok(row),
        }
        Ok(&self.widened)
    }

    fn finish(&mut self) -> Result<(), Fault> {
        self.reader.next_row()?;
        Ok(())
    }
}

/// From grey and alpha to RGBA, with `N` bytes a sample.
fn widen<const N: usize>(row: &[u8], rgba: &mut Vec<u8>) {
    let pixels = row.as_chunks::<N>().0.as_chunks().0;
    rgba.clear();
    rgba.extend(pixels.iter().flat_map(|&[grey, alpha]| [grey, grey, grey, alpha]).flatten());
}

pub struct Animated<'a> {
    file: &'a [u8],
    reader: Reader<Cursor<&'a [u8]>>,
    samples: Vec<u8>,
    unread_frames: u32,
}

impl<'a> Animated<'a> {
    pub fn new(file: &'a [u8], frames: u32) -> Result<Self, Fault> {
        let mut reader = reader(file, Depth::Eight, frames + 1)?;
        let declared = reader.info().animation_control.ok_or_else(Fault::undecodable)?.num_frames;
        if reader.info().frame_control.is_none() {
            // The still picture for viewers that do not animate.
            reader.next_frame_info()?;
        }
        let samples = vec![0; reader.output_buffer_size().unwrap_or_default()];
        Ok(Self { file, reader, samples, unread_frames: frames.min(declared) })
    }
}

impl Patches for Animated<'_> {
    fn next(&mut self, pixels: &mut Vec<[u8; 4]>) -> Result<Option<Patch>, Fault> {
        let Some(unread_frames) = self.unread_frames.checked_sub(1) else { return Ok(None) };
        self.unread_frames = unread_frames;
        let read = self.reader.next_frame(&mut self.samples)?;
        let (info, step) = (self.reader.info(), read.color_type.samples());
        let stride = if info.interlaced { info.width as usize * step } else { read.line_size };
        pixels.clear();
        for row in self.samples.chunks(stride).take(read.height as usize) {
            pixels.extend(row[..read.line_size].chunks_exact(step).map(|pixel| match *pixel {
                [r, g, b, alpha] => [r, g, b, alpha],
                [r, g, b] => [r, g, b, u8::MAX],
                [grey, alpha] => [grey, grey, grey, alpha],
                _ => [pixel[0], pixel[0], pixel[0], u8::MAX],
            }));
        }
        let control = info.frame_control.ok_or_else(Fault::undecodable)?;
        let (x, y) = (control.x_offset, control.y_offset);
        let disposal = match control.dispose_op {
            DisposeOp::None => Disposal::Keep,
            DisposeOp::Background => Disposal::Clear,
            DisposeOp::Previous => Disposal::Restore,
        };
        let region = Region { x, y, width: read.width, height: read.height };
        Ok(Some(Patch { region, blends: control.blend_op == BlendOp::Over, disposal }))
    }

    fn profile(&self) -> Option<Vec<u8>> {
        profile(self.file)
    }
}

impl From<DecodingError> for Fault {
    fn from(error: DecodingError) -> Self {
        match error {
            DecodingError::IoError(_) => Self::Truncated,
            other => Self::damaged(other.to_string().trim_end_matches('.')),
        }
    }
}
