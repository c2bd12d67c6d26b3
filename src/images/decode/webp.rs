//! WebP, which decodes only as a whole frame.

use std::io::Cursor;

use image_webp::{DecodingError, WebPDecoder};

use super::{Channels, Fault, Rows, Size, Source, Stored};

struct Webp<'a> {
    decoder: WebPDecoder<Cursor<&'a [u8]>>,
    frame: Stored<'a>,
}

pub fn open(bytes: &[u8]) -> Result<Source<'_>, Fault> {
    let mut decoder = WebPDecoder::new(Cursor::new(bytes))?;
    let (width, height) = decoder.dimensions();
    let size = Size { width, height };
    let channels = if decoder.has_alpha() { Channels::Rgba } else { Channels::Rgb };
    let profile = decoder.icc_profile().ok().flatten();
    let mut pixels = vec![0; size.area() * channels.count()];
    if decoder.is_animated() {
        decoder.read_frame(&mut pixels)?;
    } else {
        decoder.read_image(&mut pixels)?;
    }
    let frame = Stored::new(pixels, width as usize * channels.count());
    Ok(Source { size, channels, reduction: 1, profile, rows: Box::new(Webp { decoder, frame }) })
}

impl Rows for Webp<'_> {
    fn next(&mut self) -> Result<&[u8], Fault> {
        self.frame.next()
    }

    fn finish(&mut self, later_frames: usize) -> Result<(), Fault> {
        for _ in (1..self.decoder.num_frames()).take(later_frames) {
            self.decoder.read_frame(self.frame.pixels.to_mut())?;
        }
        Ok(())
    }
}

impl From<DecodingError> for Fault {
    fn from(error: DecodingError) -> Self {
        match error {
            DecodingError::IoError(_) => Self::Truncated,
            other => Self::damaged(other),
        }
    }
}
