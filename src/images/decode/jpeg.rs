//! JPEG, decoded at a half, a quarter or an eighth of its size where that is enough.

use std::ffi::{CStr, c_int};
use std::panic::resume_unwind;

use mozjpeg::decompress::DecompressStarted;
use mozjpeg::{ColorSpace, Decompress};
use mozjpeg_sys::{
    J_MESSAGE_CODE, JWRN_ADOBE_XFORM, JWRN_BOGUS_PROGRESSION, JWRN_EXTRANEOUS_DATA,
    JWRN_HIT_MARKER, JWRN_JFIF_MAJOR, JWRN_JPEG_EOF, JWRN_NOT_SEQUENTIAL, jpeg_common_struct,
    jpeg_error_mgr, jpeg_std_error,
};

use super::{Channels, Fault, Rows, Size, Source};
use crate::images::container::jpeg::segments;

struct Jpeg<'a> {
    decoder: DecompressStarted<&'a [u8]>,
    row: Vec<u8>,
}

pub fn open(bytes: &[u8], most_reduction: u32) -> Result<Source<'_>, Fault> {
    let mut decoder =
        Decompress::with_err(strict_errors()).from_mem(bytes).map_err(Fault::damaged)?;
    let profile = profile(bytes);
    // The scales in between have no SIMD code, and are slower than full size.
    let reduction = 1 << most_reduction.clamp(1, 8).ilog2();
    let side = |side: usize| (side as u32).div_ceil(reduction);
    let size = Size { width: side(decoder.width()), height: side(decoder.height()) };
    decoder.scale(8 / reduction as u8);
    let (channels, space) = match decoder.color_space() {
        ColorSpace::JCS_GRAYSCALE => (Channels::Grey, ColorSpace::JCS_GRAYSCALE),
        ColorSpace::JCS_CMYK | ColorSpace::JCS_YCCK => (Channels::Cmyk, ColorSpace::JCS_CMYK),
        _ => (Channels::Rgb, ColorSpace::JCS_RGB),
    };
    let decoder = decoder.to_colorspace(space).map_err(Fault::damaged)?;
    let rows = Box::new(Jpeg { row: vec![0; decoder.width() * channels.count()], decoder });
    Ok(Source { size, channels, reduction, profile, rows })
}

impl Rows for Jpeg<'_> {
    fn next(&mut self) -> Result<&[u8], Fault> {
        Ok(self.decoder.read_scanlines_into(&mut self.row).map_err(Fault::damaged)?)
    }
}

/// A colour profile comes in numbered parts.
fn profile(bytes: &[u8]) -> Option<Vec<u8>> {
    let parts = segments(bytes).filter_map(|data| data.strip_prefix(b"ICC_PROFILE\0"));
    let mut parts: Vec<_> = parts.filter_map(<[u8]>::split_first_chunk::<2>).collect();
    parts.sort_by_key(|([number, _], _)| *number);
    (!parts.is_empty()).then(|| parts.iter().flat_map(|(_, part)| *part).copied().collect())
}

/// libjpeg only warns when pixels are missing, and fills in grey. The safe wrapper drops its
/// warnings, so telling those from a phone's harmless header flaws takes handlers of our own.
#[expect(unsafe_code, reason = "no safe API reaches libjpeg's warnings")]
fn strict_errors() -> jpeg_error_mgr {
    fn message(state: &jpeg_common_struct) -> String {
        // SAFETY: `err` points to the manager made below, which lives as long as the decoder,
        // and libjpeg sets `msg_code` to an index of its static table before calling a handler.
        let template = unsafe {
            let manager = &*state.err;
            CStr::from_ptr(
                manager.jpeg_message_table.offset(manager.msg_code as isize).read().cast(),
            )
        };
        let template = template.to_string_lossy().to_lowercase();
        template.split(' ').filter(|word| !word.contains('%')).collect::<Vec<_>>().join(" ")
    }

    extern "C-unwind" fn fail(state: &mut jpeg_common_struct) {
        resume_unwind(Box::new(Fault::Damaged(message(state))));
    }

    extern "C-unwind" fn warn(state: &mut jpeg_common_struct, level: c_int) {
        // From level 0 up, messages only trace the decoder's work.
        if level >= 0 {
            return;
        }
        // SAFETY: as in `message`.
        let fault = match unsafe { (*state.err).msg_code } as J_MESSAGE_CODE {
            JWRN_ADOBE_XFORM
            | JWRN_BOGUS_PROGRESSION
            | JWRN_EXTRANEOUS_DATA
            | JWRN_JFIF_MAJOR
            | JWRN_NOT_SEQUENTIAL => return,
            JWRN_HIT_MARKER | JWRN_JPEG_EOF => Fault::Truncated,
            _ => Fault::undecodable(),
        };
        resume_unwind(Box::new(fault));
    }

    // SAFETY: every field is a number, a raw pointer or an optional function, so zeros are valid,
    // and `jpeg_std_error` only fills them in.
    let standard = unsafe {
        let mut manager = std::mem::zeroed();
        jpeg_std_error(&mut manager);
        manager
    };
    jpeg_error_mgr { error_exit: Some(fail), emit_message: Some(warn), ..standard }
}
