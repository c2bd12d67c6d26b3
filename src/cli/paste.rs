//! `wave-paste`

use std::ffi::OsString;

use super::output::Output;
use super::{Command, Status};
use crate::paste::{Delivery, Source};

/// Turn the clipboard, files, folders and URLs into image records
#[derive(clap::Parser)]
#[command(name = "wave-paste", version)]
pub struct Args {
    /// A file, a folder, a file:// or data: URL, or - for an image's bytes on stdin
    #[arg(value_name = "SOURCE", required = true)]
    sources: Vec<OsString>,

    /// Put the bytes in the record in place of a path, for another machine
    #[arg(long)]
    inline: bool,
}

impl Command for Args {
    fn run(self) -> anyhow::Result<Status> {
        let delivery = if self.inline { Delivery::Inline } else { Delivery::Path };
        let mut output = Output::new();
        for image in self.sources.into_iter().flat_map(|s| Source::from_arg(s).images(delivery)) {
            output.emit(image.into())?;
        }
        Ok(output.status())
    }
}
