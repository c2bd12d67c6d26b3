//! WebP, which decodes only as a whole frame.

use libwebp_sys::WEBP_CSP_MODE::{MODE_RGB, MODE_RGBA};
use libwebp_sys::{VP8StatusCode, WebPDecode, WebPDecoderConfig, WebPRGBABuffer};

use super::animation::{Disposal, Patch, Patches};
use super::{Channels, Fault, Frame, Size, Source, Stored};
use crate::images::container::Layout;
use crate::images::container::webp::{StoredFrame, frames, profile};
use crate::records::MediaType;

pub fn open(bytes: &[u8], most_reduction: u32) -> Result<Source<'_>, Fault> {
    let (layout, _) = Layout::read(bytes, MediaType::Webp);
    let (width, height) = layout.size.ok_or(Fault::Truncated)?;
    let channels = if layout.coding.may_be_transparent { Channels::Rgba } else { Channels::Rgb };
    let reduction = if layout.coding.is_lossy_webp { most_reduction.clamp(1, 8) } else { 1 };
    let size = Size { width: width.div_ceil(reduction), height: height.div_ceil(reduction) };
    let mut frame = Frame::filled(size, channels, 0);
    decode(bytes, &mut frame.pixels, size, channels, reduction > 1)?;
    let stride = frame.band().stride();
    let rows = Box::new(Stored::new(frame.pixels, stride));
    Ok(Source { size, channels, reduction, profile: profile(bytes), rows })
}

pub struct Animated<'a> {
    file: &'a [u8],
    frames: Box<dyn Iterator<Item = Result<StoredFrame<'a>, Fault>> + 'a>,
}

impl<'a> Animated<'a> {
    pub fn new(file: &'a [u8]) -> Self {
        Self { file, frames: Box::new(frames(file)) }
    }
}

impl Patches for Animated<'_> {
    fn next(&mut self, pixels: &mut Vec<[u8; 4]>) -> Result<Option<Patch>, Fault> {
        let Some(frame) = self.frames.next().transpose()? else { return Ok(None) };
        let size = Size::of(frame.region);
        pixels.resize(size.area(), [0; 4]);
        decode(frame.picture, pixels.as_flattened_mut(), size, Channels::Rgba, false)?;
        let disposal = if frame.is_cleared_after { Disposal::Clear } else { Disposal::Keep };
        Ok(Some(Patch { region: frame.region, blends: frame.blends, disposal }))
    }

    fn profile(&self) -> Option<Vec<u8>> {
        profile(self.file)
    }
}

#[expect(unsafe_code, reason = "libwebp is over twice as fast as safe decoders, and can scale")]
fn decode(
    bytes: &[u8],
    pixels: &mut [u8],
    size: Size,
    channels: Channels,
    is_reduced: bool,
) -> Result<(), Fault> {
    let mut config = WebPDecoderConfig::new().map_err(|()| Fault::undecodable())?;
    config.options.use_scaling = is_reduced.into();
    config.options.scaled_width = size.width as i32;
    config.options.scaled_height = size.height as i32;
    config.output.colorspace = if channels == Channels::Rgba { MODE_RGBA } else { MODE_RGB };
    config.output.is_external_memory = 1;
    let stride = size.width as i32 * channels.count() as i32;
    config.output.u.RGBA = WebPRGBABuffer { rgba: pixels.as_mut_ptr(), stride, size: pixels.len() };
    // SAFETY: both buffers outlive the call and are passed with their lengths, and libwebp refuses
    // an output buffer that is too small for the image.
    match unsafe { WebPDecode(bytes.as_ptr(), bytes.len(), &mut config) } {
        VP8StatusCode::VP8_STATUS_OK => Ok(()),
        VP8StatusCode::VP8_STATUS_NOT_ENOUGH_DATA => Err(Fault::Truncated),
        _ => Err(Fault::undecodable()),
    }
}
