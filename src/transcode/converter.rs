//! The user's installed converters: which reads what, and how each is run.

use std::fmt::Display;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use image::metadata::Orientation;
use memchr::memmem;

use super::heif;
use crate::images::OtherFormat::{self, Avif, Bmp, Heic, Pdf, Svg, Tiff};
use crate::images::png_chunk;
use crate::program::{self, RunError};
use crate::records::{Code, Failure};

/// For one image or page.
pub(super) const TIME_LIMIT: Duration = Duration::from_secs(30);
/// A HEIC or AVIF of this size is a photo, for which PNG would be many times slower and larger.
const PHOTO_BYTES: usize = 256 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ExternalConverter {
    Sips,
    HeifDec,
    HeifConvert,
    AvifDec,
    Vips,
    Magick,
    PdfInfo,
    PdfToPpm,
    RsvgConvert,
}

/// What converts one format on this machine.
pub struct Support {
    pub format: OtherFormat,
    /// The program, or else the package to install.
    pub program: Result<&'static str, &'static str>,
}

/// The formats that need another program. Starts none.
pub fn installed() -> Vec<Support> {
    let support = |format| {
        let first = candidates(format).iter().find(|converter| converter.find().is_some());
        Support { format, program: first.map(|found| found.name()).ok_or(package(format)) }
    };
    [Heic, Avif, Pdf, Svg].map(support).into()
}

/// Best first. Only rsvg-convert gets an SVG: others load the files and addresses that it names.
fn candidates(format: OtherFormat) -> &'static [ExternalConverter] {
    use ExternalConverter::*;
    match format {
        Heic => &[Sips, HeifDec, HeifConvert, Vips, Magick],
        Avif => &[Sips, HeifDec, HeifConvert, AvifDec, Vips, Magick],
        Tiff => &[Sips, Vips, Magick],
        Bmp => &[Sips, Magick],
        Pdf => &[PdfToPpm],
        Svg => &[RsvgConvert],
    }
}

fn package(format: OtherFormat) -> &'static str {
    match format {
        Heic | Avif => "libheif-examples (apt), libheif-tools (dnf) or libheif",
        Tiff => "libvips-tools (apt), vips-tools (dnf) or vips",
        Bmp => "ImageMagick 7",
        Pdf => "poppler-utils (apt, dnf) or poppler",
        Svg => "librsvg2-bin (apt), librsvg2-tools (dnf) or librsvg",
    }
}

/// One image, by the first installed converter that can read it.
pub(super) fn convert(format: OtherFormat, bytes: &[u8]) -> Result<Vec<u8>, Failure> {
    let mut first_failure = None;
    for &converter in candidates(format).iter().filter(|converter| converter.find().is_some()) {
        match converter.convert(format, bytes) {
            Ok(image) => return Ok(image),
            Err(error @ RunError::TimedOut(_)) => return Err(converter.explain(format, &error)),
            Err(error) => first_failure = first_failure.or(Some(converter.explain(format, &error))),
        }
    }
    Err(first_failure.unwrap_or_else(|| none_installed(format)))
}

impl ExternalConverter {
    fn name(self) -> &'static str {
        match self {
            Self::Sips => "sips",
            Self::HeifDec => "heif-dec",
            Self::HeifConvert => "heif-convert",
            Self::AvifDec => "avifdec",
            Self::Vips => "vips",
            Self::Magick => "magick",
            Self::PdfInfo => "pdfinfo",
            Self::PdfToPpm => "pdftoppm",
            Self::RsvgConvert => "rsvg-convert",
        }
    }

    fn find(self) -> Option<PathBuf> {
        let beside_pdftoppm = || {
            let sibling = Self::PdfToPpm.find()?.canonicalize().ok()?.with_file_name(self.name());
            which::which(sibling).ok()
        };
        let on_path = which::which(self.name()).ok().and_then(|it| std::path::absolute(it).ok());
        on_path.or_else(|| (self == Self::PdfInfo).then(beside_pdftoppm)?)
    }

    /// The stdout of a converter that writes its result there.
    pub(super) fn output(
        self,
        format: OtherFormat,
        stdin: Stdio,
        arguments: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Result<Vec<u8>, Failure> {
        let mut command = Command::new(self.find().ok_or_else(|| none_installed(format))?);
        run(arguments(&mut command), stdin).map_err(|error| self.explain(format, &error))
    }

    /// Works in a folder of its own, under fixed names: converters read meaning into a name such
    /// as `a[1].heic`, and write depth maps and the like beside their output.
    fn convert(self, format: OtherFormat, bytes: &[u8]) -> Result<Vec<u8>, RunError> {
        let folder = tempfile::Builder::new().prefix("wave-transcode-").tempdir()?;
        let kind = format.name().to_ascii_lowercase();
        let is_libheif = matches!(self, Self::HeifDec | Self::HeifConvert);
        // sips manages colour itself, so the file's tag may not describe what it writes.
        let hdr = heif::hdr_codes(bytes).filter(|_| self != Self::Sips);
        let is_photo = matches!(format, Heic | Avif) && hdr.is_none() && is_opaque_photo(bytes);
        let extension = if is_photo { "jpg" } else { "png" };
        let (input, output) = (format!("input.{kind}"), format!("output.{extension}"));
        fs::write(folder.path().join(&input), bytes)?;

        let mut command = Command::new(self.find().unwrap_or_else(|| self.name().into()));
        match self {
            Self::Sips => {
                let written = if is_photo { "jpeg" } else { "png" };
                command.args(["-s", "format", written, &input, "--out", &output])
            }
            Self::Vips if format == Tiff => command.args(["tiffload", &input, &output]),
            Self::Vips => command.args(["heifload", &input, &output]),
            Self::Magick => command.args([&format!("{kind}:{input}[0]"), "-auto-orient", &output]),
            _ if is_photo => command.args(["-q", "95", &input, &output]),
            _ => command.args([&input, &output]),
        };
        run(command.current_dir(folder.path()), Stdio::null())?;

        let mut image = read_output(folder.path(), extension)?;
        if is_libheif && is_turned(bytes) {
            forget_rotation(&mut image);
        }
        if let Some(codes) = hdr {
            tag_as_hdr(&mut image, codes);
        }
        Ok(image)
    }

    fn explain(self, format: OtherFormat, error: &RunError) -> Failure {
        let code = match error {
            RunError::Failed(_) => Code::Corrupt,
            RunError::TimedOut(_) => Code::TooLarge,
        };
        not_converted(code, format, format_args!("{}: {error}", self.name()))
    }
}

fn run(command: &mut Command, stdin: Stdio) -> Result<Vec<u8>, RunError> {
    let child = program::start(command, stdin)?;
    #[cfg(target_os = "linux")]
    limit_memory(&child);
    program::finish(child, TIME_LIMIT)
}

/// A small file can claim any size. The converter then fails, and the machine does not.
#[cfg(target_os = "linux")]
fn limit_memory(child: &std::process::Child) {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};

    let bytes = Some(2 << 30);
    // Fails only if the child has ended, or is held to less already.
    let _ = prlimit(
        Some(Pid::from_child(child)),
        Resource::Data,
        Rlimit { current: bytes, maximum: bytes },
    );
}

fn is_opaque_photo(bytes: &[u8]) -> bool {
    let alpha_planes: [&[u8]; 2] = [b"urn:mpeg:hevc:2015:auxid:1", b"systems:auxiliary:alpha"];
    bytes.len() >= PHOTO_BYTES && alpha_planes.iter().all(|urn| memmem::find(bytes, urn).is_none())
}

/// Whether a HEIC or AVIF has its own orders to rotate or mirror.
fn is_turned(bytes: &[u8]) -> bool {
    let boxes: [&[u8]; 2] = [b"\0\0\0\x09irot", b"\0\0\0\x09imir"];
    boxes.iter().any(|name| memmem::find(bytes, name).is_some())
}

/// libheif numbers its outputs when a file holds several images.
fn read_output(folder: &Path, extension: &str) -> Result<Vec<u8>, RunError> {
    let open = |stem| File::open(folder.join(format!("{stem}.{extension}")));
    let file = open("output").or_else(|_| open("output-1"));
    Ok(program::read_bounded(file.map_err(|_| RunError::Failed("it wrote no image".into()))?)?)
}

/// libheif turns the pixels upright, and some versions also copy the tag that says to turn them.
fn forget_rotation(image: &mut Vec<u8>) {
    const IN_JPEG: &[u8] = b"Exif\0\0";
    if image.starts_with(b"\x89PNG") {
        drop_chunks(image, b"eXIf");
    } else if let Some(at) = memmem::find(&image[..image.len().min(64)], IN_JPEG) {
        let _ = Orientation::remove_from_exif_chunk(&mut image[at + IN_JPEG.len()..]);
    }
}

/// With the tag, the fit maps the picture to sRGB as it does any HDR PNG.
fn tag_as_hdr(png: &mut Vec<u8>, codes: [u8; 4]) {
    const HEADER_END: usize = 33;
    drop_chunks(png, b"cICP");
    if png.len() >= HEADER_END {
        let mut tag = Vec::new();
        png_chunk(&mut tag, b"cICP", &[&codes]);
        png.splice(HEADER_END..HEADER_END, tag);
    }
}

fn drop_chunks(png: &mut Vec<u8>, name: &[u8]) {
    let mut at = 8;
    while let Some(&[a, b, c, d, ref kind @ ..]) = png.get(at..at + 8) {
        let end = (at + 12 + u32::from_be_bytes([a, b, c, d]) as usize).min(png.len());
        if kind == name { drop(png.drain(at..end)) } else { at = end }
    }
}

pub(super) fn not_converted(code: Code, format: OtherFormat, cause: impl Display) -> Failure {
    let name = format.name();
    Failure::new(
        code,
        (format!("the {name} cannot be read: {cause}"), format!("无法读取 {name}：{cause}")),
        (
            "Check that it opens in a viewer, and save it from there as PNG or JPEG.",
            "请确认它能在看图软件中打开，并另存为 PNG/JPEG 后重试。",
        ),
    )
}

fn none_installed(format: OtherFormat) -> Failure {
    let (name, package) = (format.name(), package(format));
    Failure::new(
        Code::UnsupportedFormat,
        (
            format!("no program that converts this {name} is installed"),
            format!("没有安装能转换这个 {name} 的程序"),
        ),
        (format!("Install {package}."), format!("请安装 {package}。")),
    )
}
