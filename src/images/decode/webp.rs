//! WebP, which decodes only as a whole frame.

use std::io::Cursor;

use image_webp::{DecodingError, WebPDecoder};
use libwebp_sys::WEBP_CSP_MODE::{MODE_RGB, MODE_RGBA};
use libwebp_sys::{VP8StatusCode, WebPDecode, WebPDecoderConfig, WebPRGBABuffer};

use super::{Channels, Fault, Frame, Rows, Size, Source, Stored};

struct Webp<'a> {
    decoder: WebPDecoder<Cursor<&'a [u8]>>,
    frame: Stored<'a>,
}

pub fn open(bytes: &[u8], most_reduction: u32) -> Result<Source<'_>, Fault> {
    let mut decoder = WebPDecoder::new(Cursor::new(bytes))?;
    let is_photo = decoder.is_lossy() && !decoder.is_animated();
    let reduction = if is_photo { most_reduction.clamp(1, 8) } else { 1 };
    let (width, height) = decoder.dimensions();
    let size = Size { width: width.div_ceil(reduction), height: height.div_ceil(reduction) };
    let channels = if decoder.has_alpha() { Channels::Rgba } else { Channels::Rgb };
    let profile = decoder.icc_profile().ok().flatten();
    let mut frame = Frame::filled(size, channels, 0);
    if is_photo {
        decode_lossy(bytes, &mut frame, reduction > 1)?;
    } else if decoder.is_animated() {
        decoder.read_frame(&mut frame.pixels)?;
    } else {
        decoder.read_image(&mut frame.pixels)?;
    }
    let stride = frame.band().stride();
    let rows = Box::new(Webp { decoder, frame: Stored::new(frame.pixels, stride) });
    Ok(Source { size, channels, reduction, profile, rows })
}

#[expect(unsafe_code, reason = "libwebp is over twice as fast here, and has no safe API to scale")]
fn decode_lossy(bytes: &[u8], frame: &mut Frame, is_reduced: bool) -> Result<(), Fault> {
    let mut config = WebPDecoderConfig::new().map_err(|()| Fault::undecodable())?;
    config.options.use_scaling = is_reduced.into();
    config.options.scaled_width = frame.size.width as i32;
    config.options.scaled_height = frame.size.height as i32;
    let has_alpha = frame.channels == Channels::Rgba;
    config.output.colorspace = if has_alpha { MODE_RGBA } else { MODE_RGB };
    config.output.is_external_memory = 1;
    let (stride, size) = (frame.band().stride() as i32, frame.pixels.len());
    config.output.u.RGBA = WebPRGBABuffer { rgba: frame.pixels.as_mut_ptr(), stride, size };
    // SAFETY: both buffers outlive the call and are passed with their lengths, and libwebp refuses
    // an output buffer that is too small for the image.
    match unsafe { WebPDecode(bytes.as_ptr(), bytes.len(), &mut config) } {
        VP8StatusCode::VP8_STATUS_OK => Ok(()),
        VP8StatusCode::VP8_STATUS_NOT_ENOUGH_DATA => Err(Fault::Truncated),
        _ => Err(Fault::undecodable()),
    }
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
