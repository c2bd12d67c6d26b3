//! `wave-paste`

use std::ffi::OsString;

use serde::Serialize;

use super::output::Output;
use super::{Command, Status};
use crate::paste::{self, ClipboardContent, Delivery, Paster, Source};
use crate::records::Code;
use crate::settings;
use crate::stderr::notice;
use crate::transcode::PageRange;

const AFTER_HELP: &str = "\
Examples:
  wave-paste | wave-imgcheck | wave-shrink    Check and fit the clipboard's image
  wave-paste ~/Screenshots shot.png           A folder's images, then one file
  wave-paste --convert --pages 2-4 a.pdf      One record a page
  grim - | wave-paste -                       An image's bytes
  wave-paste --inline | ssh host 'wave \"What is wrong here?\"'

Environment:
  WAVE_CLIPBOARD  Use only this back end: osascript, powershell, wl-paste, wayland, xclip or x11

Exit status:
  0  Every source gave its images
  1  Some source gave an error record instead
  2  The command could not run";

/// Turn the clipboard, files, folders and URLs into image records
///
/// Writes one JSON record per image. Bytes that have no file are saved to a private temporary
/// file, which is kept for a week.
#[derive(clap::Parser)]
#[command(name = "wave-paste", version, after_help = AFTER_HELP)]
pub struct Args {
    /// A file, a folder, a file:// or data: URL, or - for stdin [default: the clipboard]
    #[arg(value_name = "SOURCE")]
    sources: Vec<OsString>,

    /// Put the bytes in the record in place of a path, for another machine
    #[arg(long)]
    inline: bool,

    /// Write a text record if the clipboard holds text and no image
    #[arg(long, conflicts_with = "sources")]
    or_text: bool,

    /// Convert HEIC, AVIF, TIFF, BMP, SVG and PDF [default: "convert" in your settings]
    #[arg(long)]
    convert: bool,

    /// Convert only these pages of each PDF and TIFF: 3, 3-7 or 3-
    #[arg(long, value_name = "RANGE")]
    pages: Option<PageRange>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "text")]
struct TextRecord {
    text: String,
}

impl Command for Args {
    fn run(self) -> anyhow::Result<Status> {
        let mut output = Output::new();
        let convert = self.convert || self.pages.is_some() || settings::user_converts();
        let sources = if self.sources.is_empty() {
            match paste::read_clipboard(convert) {
                Ok(ClipboardContent::Files(files)) => files.into_iter().map(Source::Path).collect(),
                Ok(ClipboardContent::Image(data)) => vec![Source::Bytes(data)],
                Ok(ClipboardContent::Other(_, Some(text))) if self.or_text => {
                    output.write(&TextRecord { text })?;
                    return Ok(Status::Success);
                }
                Err(failure) if failure.code == Code::Fatal => return Err(failure.into()),
                Ok(ClipboardContent::Other(failure, _)) | Err(failure) => {
                    vec![Source::Bad(failure)]
                }
            }
        } else {
            self.sources.into_iter().map(Source::from_arg).collect()
        };
        let delivery = if self.inline { Delivery::Inline } else { Delivery::Path };
        let paster = Paster { delivery, convert, pages: self.pages };
        for image in sources.into_iter().flat_map(|source| paster.images(source)) {
            if !self.inline && image.as_ref().is_ok_and(|image| image.data.is_some()) {
                notice("cannot write a temporary file, so the record carries the bytes");
            }
            output.emit(image.into())?;
        }
        Ok(output.status())
    }
}
