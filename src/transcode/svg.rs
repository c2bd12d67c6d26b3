//! An SVG drawing, through librsvg.

use std::io::{self, Seek, Write};

use super::converter::{ExternalConverter, not_converted};
use crate::images::{self, OtherFormat::Svg};
use crate::records::{Code, Failure};

/// Twice its own size, as on a dense screen, but no more than 8000 px a side.
const USUAL_SIZE: [&str; 6] = ["--zoom", "2", "--width", "8000", "--height", "8000"];
/// An icon, or a drawing in small units, is drawn again at this size.
const MIN_SIDE: u32 = 512;

pub fn render(svg: &[u8]) -> Result<Vec<u8>, Failure> {
    let png = draw(svg, &USUAL_SIZE)?;
    match images::header_size(&png) {
        Some((width, height)) if width.max(height) < MIN_SIDE => {
            let side = MIN_SIDE.to_string();
            draw(svg, &["--width", &side, "--height", &side])
        }
        _ => Ok(png),
    }
}

/// On stdin the drawing has no address of its own, and librsvg then loads nothing that it names.
fn draw(svg: &[u8], size: &[&str]) -> Result<Vec<u8>, Failure> {
    let copy = || {
        let mut file = tempfile::tempfile()?;
        file.write_all(svg)?;
        file.rewind().map(|()| file)
    };
    let copy = copy().map_err(|error: io::Error| not_converted(Code::Unreadable, Svg, error))?;
    ExternalConverter::RsvgConvert
        .output(Svg, copy.into(), |command| command.arg("--keep-aspect-ratio").args(size))
}
