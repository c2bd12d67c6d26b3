//! A PDF's pages, through Poppler.

use std::path::Path;
use std::process::Stdio;

use image::{DynamicImage, RgbImage};

use super::bitmap;
use super::converter::{ExternalConverter, not_converted};
use crate::images::OtherFormat::Pdf;
use crate::records::{Code, Failure};

/// 216 dots an inch, which keeps 5-point type readable.
const PIXELS_PER_POINT: f64 = 3.0;
/// For the longer side. Slides are often laid out on a page of a few inches.
const MIN_SIDE: f64 = 2000.0;
/// For a poster or a plan.
const MAX_PIXELS: f64 = 40e6;
const MAX_SIDE: f64 = 30_000.0;

pub fn count_pages(path: &Path) -> Result<u32, Failure> {
    let count = info(path, 1, "Pages:")?.parse().ok().filter(|count| *count > 0);
    count.ok_or_else(|| not_converted(Code::Corrupt, Pdf, "it has no pages"))
}

pub fn render(path: &Path, page: u32) -> Result<Vec<u8>, Failure> {
    let side = longer_side(&info(path, page, &format!("Page {page:4} size:"))?).to_string();
    let page = page.to_string();
    // Viewers show only the crop box. Poppler's own PNG takes ten times as long as the drawing.
    let drawn = ExternalConverter::PdfToPpm.output(Pdf, Stdio::null(), |command| {
        command.args(["-cropbox", "-f", &page, "-l", &page, "-scale-to", &side]).arg(path)
    })?;
    let image = from_ppm(drawn);
    let image = image.ok_or_else(|| not_converted(Code::Corrupt, Pdf, "pdftoppm drew no page"))?;
    bitmap::to_png(&DynamicImage::from(image), None).map_err(|error| bitmap::explain(Pdf, &error))
}

/// One value that pdfinfo prints. The title comes earlier, and may imitate any line.
fn info(path: &Path, page: u32, label: &str) -> Result<String, Failure> {
    let page = page.to_string();
    let printed = ExternalConverter::PdfInfo
        .output(Pdf, Stdio::null(), |command| command.args(["-f", &page, "-l", &page]).arg(path))?;
    let printed = String::from_utf8_lossy(&printed);
    let value = printed.lines().rev().find_map(|line| line.strip_prefix(label));
    Ok(value.unwrap_or_default().trim().into())
}

/// In pixels, for a page whose `size` reads `612 x 792 pts`.
fn longer_side(size: &str) -> u32 {
    let mut sides = size.split_whitespace().filter_map(|word| word.parse::<f64>().ok());
    let (width, height) = sides.next().zip(sides.next()).unwrap_or((1.0, 1.0));
    let (long, short) = (width.max(height), width.min(height));
    let most = (MAX_PIXELS * long / short).sqrt().min(MAX_SIDE);
    (long * PIXELS_PER_POINT).min(most).max(MIN_SIDE).round() as u32
}

/// pdftoppm writes `P6`, the size and `255` on three lines, and then the pixels.
fn from_ppm(mut ppm: Vec<u8>) -> Option<RgbImage> {
    let end = memchr::memchr_iter(b'\n', &ppm).nth(2)?;
    let header: Vec<_> = str::from_utf8(&ppm[..end]).ok()?.split_whitespace().collect();
    let ["P6", width, height, "255"] = header[..] else { return None };
    let (width, height) = (width.parse().ok()?, height.parse().ok()?);
    ppm.drain(..=end);
    RgbImage::from_raw(width, height, ppm)
}

#[cfg(test)]
mod tests {
    use super::longer_side;

    #[test]
    fn any_page_size_gives_a_bounded_image() {
        assert_eq!(longer_side("612 x 792 pts (letter)"), 2376);
        assert_eq!(longer_side("362.8 x 272.1 pts"), 2000);
        assert_eq!(longer_side("14400 x 14400 pts"), 6325);
        assert_eq!(longer_side("1e+09 x 1 pts"), 30_000);
        for odd in ["", "0 x 0 pts", "nan x inf pts", "-5 x 3 pts"] {
            assert!((2000..=30_000).contains(&longer_side(odd)), "{odd}");
        }
    }
}
