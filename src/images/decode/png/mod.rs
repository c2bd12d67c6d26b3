//! PNG, streamed unless it is interlaced.

mod truecolour;

use std::io::Cursor;

use png::{
    BitDepth, ColorType, DecodeOptions, Decoder, DecodingError, Limits, Reader, Transformations,
};

use self::truecolour::Truecolour;
use super::{Channels, Fault, Rows, Size, Source, Stored};

/// The decoder's allowance for a colour profile and other chunks.
const METADATA_BYTES: usize = 64 << 20;

struct Png<'a> {
    reader: Reader<Cursor<&'a [u8]>>,
    interlaced: Option<Stored<'a>>,
    /// A row of grey and alpha, as RGBA.
    widened: Option<Vec<u8>>,
}

pub fn open(bytes: &[u8]) -> Result<Source<'_>, Fault> {
    let mut options = DecodeOptions::default();
    // The container walk has checked each chunk's CRC, but not the checksum of the pixels.
    options.set_ignore_crc(true);
    options.set_ignore_adler32(false);
    options.set_ignore_text_chunk(true);
    let mut decoder = Decoder::new_with_options(Cursor::new(bytes), options);
    decoder.set_transformations(Transformations::normalize_to_color8());
    let (width, height) = decoder.read_header_info()?.size();
    decoder.set_limits(Limits { bytes: METADATA_BYTES + 4 * width as usize });
    let reader = decoder.read_info()?;

    let channels = match reader.output_color_type().0 {
        ColorType::Grayscale => Channels::Grey,
        ColorType::Rgb | ColorType::Indexed => Channels::Rgb,
        ColorType::Rgba | ColorType::GrayscaleAlpha => Channels::Rgba,
    };
    let profile = reader.info().icc_profile.as_deref().map(<[u8]>::to_vec);
    let info = reader.info();
    let is_plain = info.bit_depth == BitDepth::Eight
        && !(info.interlaced || info.trns.is_some() || info.animation_control.is_some());
    let rows: Box<dyn Rows> = match info.color_type {
        ColorType::Rgb if is_plain => Box::new(Truecolour::<3>::new(bytes, width, height)),
        ColorType::Rgba if is_plain => Box::new(Truecolour::<4>::new(bytes, width, height)),
        _ => Box::new(Png::new(reader)?),
    };
    Ok(Source { size: Size { width, height }, channels, reduction: 1, profile, rows })
}

impl<'a> Png<'a> {
    fn new(mut reader: Reader<Cursor<&'a [u8]>>) -> Result<Self, Fault> {
        let mut interlaced = None;
        if reader.info().interlaced {
            let mut pixels = vec![0; reader.output_buffer_size().unwrap_or_default()];
            let stride = reader.next_frame(&mut pixels)?.line_size;
            interlaced = Some(Stored::new(pixels, stride));
        }
        let widened = (reader.output_color_type().0 == ColorType::GrayscaleAlpha).then(Vec::new);
        Ok(Self { reader, interlaced, widened })
    }
}

impl Rows for Png<'_> {
    fn next(&mut self) -> Result<&[u8], Fault> {
        let row = match &mut self.interlaced {
            Some(stored) => stored.next()?,
            None => self.reader.next_row()?.ok_or(Fault::Truncated)?.data(),
        };
        let Some(widened) = &mut self.widened else { return Ok(row) };
        widened.clear();
        widened.extend(row.as_chunks().0.iter().flat_map(|&[grey, a]| [grey, grey, grey, a]));
        Ok(widened)
    }

    fn finish(&mut self, later_frames: usize) -> Result<(), Fault> {
        self.reader.next_row()?;
        for _ in 0..later_frames {
            match self.reader.next_frame_info() {
                Err(DecodingError::Parameter(_no_more_frames)) => break,
                frame => frame?,
            };
            while self.reader.next_row()?.is_some() {}
        }
        Ok(())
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
