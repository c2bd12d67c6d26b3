//! `wave-imgcheck`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::output::{Outcome, Output};
use super::{Command, Status, ordered};
use crate::records::{Failure, Image};
use crate::{images, paste};

const AFTER_HELP: &str = "\
Examples:
  wave-imgcheck shot.png
  wave-paste | wave-imgcheck --quick | wave-shrink
  find . -name '*.jpg' | wave-imgcheck | jq -r 'select(.type == \"error\").path'

Exit status:
  0  every image was accepted
  1  an image was refused, here or upstream
  2  the command could not run";

/// Accept whole, decodable PNG, JPEG, GIF and WebP images, and say what is wrong with the rest
///
/// Writes one JSON record for each input, in order: the image's true type, its size as displayed
/// and its length, or an error with the cause and the next step.
#[derive(clap::Parser)]
#[command(name = "wave-imgcheck", version, after_help = AFTER_HELP)]
pub struct Args {
    /// Images to check. Without any, stdin: records, paths, or one image's bytes
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Check the file's structure from start to end, but decode no pixels
    #[arg(long)]
    quick: bool,

    /// Check this many images at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Command for Args {
    fn run(self) -> anyhow::Result<Status> {
        let step = move |input| Outcome::of(input, |image| checked(image, self.quick));
        let mut output = Output::new();
        for outcome in ordered::map(paste::inputs(self.files), ordered::threads(self.jobs), step) {
            output.emit(outcome)?;
        }
        Ok(output.status())
    }
}

fn checked(mut image: Image, quick: bool) -> Result<Image, Failure> {
    check(&mut image, quick).map_err(|failure| image.fail(failure))?;
    Ok(image)
}

fn check(image: &mut Image, quick: bool) -> Result<(), Failure> {
    let bytes = images::load(image)?;
    let structure = if quick { images::inspect(&bytes) } else { images::verify(&bytes) };
    structure?.describe(image);
    image.slices.iter_mut().try_for_each(|slice| check(slice, quick))
}
