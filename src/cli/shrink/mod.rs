//! `wave-shrink`

mod folder;
mod terminal;

use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::value_parser;

use self::folder::Folder;
use self::terminal::Cells;
use super::output::{Outcome, Output};
use super::{Command, Status, ordered};
use crate::images::{self, Budget, Canvas, Fit, Fitted, HARD_SIDE_LIMIT, MAX_SLICES};
use crate::paste::{self, Inputs};
use crate::records::{Code, Data, Failure, Image, Input, MediaType, Region, text};
use crate::stderr::{notice, report};
use crate::store::temp;

/// One thread decodes, and can keep about this many others busy.
const MAX_HELPERS: usize = 3;

const AFTER_HELP: &str = "\
Examples:
  wave-shrink --raw shot.png > small.png
  wave-paste | wave-shrink --tile | wave-convert --prompt 'Summarise this page'
  wave-shrink --crop 1200,800,600,400 --raw shot.png > detail.png
  wave-paste | wave-shrink --show
  find photos -name '*.jpg' | wave-shrink --max-side 1024 -o small

Exit status:
  0  every image was fitted
  1  an image was refused, here or upstream
  2  the command could not run";

/// Fit images to a model's budget of pixels and bytes
///
/// Writes one JSON record for each input, in order. An image within budget keeps its bytes, less
/// any metadata and trailing data. Any other, or one that servers would show wrongly, is set
/// upright, converted to sRGB, scaled once, and compressed as far as it must be. No input file is
/// ever changed.
#[derive(clap::Parser)]
#[command(name = "wave-shrink", version, after_help = AFTER_HELP)]
pub struct Args {
    /// Images to fit. Without any, stdin: records, paths, or one image's bytes
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The longest side allowed, in pixels
    #[arg(long, value_name = "N", default_value_t = Budget::default().max_side)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    max_side: u32,

    /// The most characters of base64 allowed; the file is at most 3/4 of this
    #[arg(long, value_name = "N", default_value_t = Budget::default().max_bytes)]
    #[arg(value_parser = value_parser!(u64).range(1..))]
    max_bytes: u64,

    /// Pad a shorter side up to this many pixels
    #[arg(long, value_name = "N", default_value_t = Budget::default().min_side)]
    #[arg(value_parser = value_parser!(u32).range(..=i64::from(HARD_SIDE_LIMIT)))]
    min_side: u32,

    /// Write only this format
    #[arg(long, ignore_case = true, conflicts_with = "accept", value_parser = writable_format())]
    format: Option<MediaType>,

    /// The formats that may pass, such as png,jpeg; others are converted
    #[arg(long, value_name = "FORMATS", value_delimiter = ',')]
    accept: Vec<MediaType>,

    /// Keep only this region, in the original's pixels as displayed
    #[arg(long, value_name = "X,Y,W,H")]
    crop: Option<Region>,

    /// Add up to 16 slices where text would be unreadable, or up to 8 frames of an animation
    #[arg(long)]
    tile: bool,

    /// Add at most this many slices or frames; slices are scaled down to cover the image
    #[arg(long, value_name = "N", requires = "tile")]
    #[arg(value_parser = value_parser!(u32).range(..=i64::from(MAX_SLICES)))]
    max_slices: Option<u32>,

    /// Lay an image on a contrasting ground if a model could not read it with its transparency
    #[arg(long)]
    ground: bool,

    /// Leave an image within budget byte for byte, with all that it hides
    #[arg(long)]
    exact: bool,

    /// Keep every colour of a scaled PNG, which takes about three times the bytes
    #[arg(long)]
    lossless: bool,

    /// Save no temporary copy of an original that came without a path
    #[arg(long)]
    no_save: bool,

    /// Write the images into this folder, and name each `file` in place of `data`
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,

    /// Write one image's bytes instead of its record
    #[arg(long, conflicts_with_all = ["output", "tile"])]
    raw: bool,

    /// Draw the images instead, in at most this many cells
    #[arg(long, value_name = "COLUMNSxROWS", require_equals = true)]
    #[arg(conflicts_with_all = ["output", "tile", "raw"])]
    show: Option<Option<Cells>>,

    /// Use this many threads [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

fn writable_format() -> impl TypedValueParser<Value = MediaType> {
    let jpeg = clap::builder::PossibleValue::new("jpeg").alias("jpg");
    PossibleValuesParser::new(["png".into(), jpeg]).try_map(|name| name.parse::<MediaType>())
}

impl Command for Args {
    fn run(self) -> anyhow::Result<Status> {
        let fit = self.fit()?;
        let threads = ordered::threads(self.jobs);
        let inputs = paste::inputs(self.files);
        if self.raw {
            return write_raw(inputs, &fit, threads);
        } else if let Some(most) = self.show {
            return show(inputs, &fit, terminal::canvas(most), threads);
        }
        let mut folder = self.output.as_deref().map(Folder::create).transpose()?;
        let at_work = AtomicUsize::new(0);
        let step = move |input| {
            // In a batch each image has one thread; alone, it has them all.
            let share = threads / (at_work.fetch_add(1, Ordering::Relaxed) + 1);
            let outcome = Outcome::of(input, |image| {
                let Fitted { mut image, replaced, .. } = apply(&fit, image, share)?;
                if let (None, Some(original)) = (&image.path, replaced.filter(|_| !fit.no_save)) {
                    image.path = temp::save(&original).ok();
                }
                Ok(image)
            });
            at_work.fetch_sub(1, Ordering::Relaxed);
            outcome
        };
        let mut output = Output::new();
        for outcome in ordered::map(inputs, threads, step) {
            output.emit(match (outcome, &mut folder) {
                (Outcome::Done(image), Some(folder)) => folder.store(image).into(),
                (outcome, _) => outcome,
            })?;
        }
        Ok(output.status())
    }

    fn writes_records(&self) -> bool {
        !self.raw && self.show.is_none()
    }

    fn usually_writes_records() -> bool {
        let mut arguments = std::env::args_os();
        !arguments.any(|it| it == "--raw" || it.as_encoded_bytes().starts_with(b"--show"))
    }
}

impl Args {
    fn fit(&self) -> Result<Fit, Failure> {
        let formats = match (self.format, &self.accept[..]) {
            (Some(format), _) => vec![format],
            (None, []) => MediaType::ALL.into(),
            (None, formats) => formats.into(),
        };
        if !MediaType::any_portable(&formats) {
            return Err(Failure::fatal(
                "--accept names no format that wave writes",
                "Add png or jpeg.",
            ));
        }
        let Self { max_side, max_bytes, min_side, crop, tile, max_slices, exact, .. } = *self;
        let budget = Budget { max_side, max_bytes, min_side, formats };
        let (keep_transparency, lossless) = (!self.ground, self.lossless);
        let no_save = self.no_save;
        Ok(Fit { budget, crop, tile, max_slices, keep_transparency, exact, lossless, no_save })
    }
}

fn helpers(threads: usize) -> usize {
    threads.saturating_sub(1).min(MAX_HELPERS)
}

fn apply(fit: &Fit, image: Image, threads: usize) -> Result<Fitted, Failure> {
    let fitted = fit.apply(image, helpers(threads))?;
    if let Some(advice) = &fitted.advice {
        let path = fitted.image.path.as_ref().map(|path| format!("{}: ", path.display()));
        notice(format_args!("{}{}", text::one_line(&path.unwrap_or_default()), advice.localized()));
    }
    Ok(fitted)
}

fn write_raw(mut inputs: Inputs, fit: &Fit, threads: usize) -> anyhow::Result<Status> {
    if io::stdout().is_terminal() {
        let hint = "Redirect it, as in `> small.png`, or draw the image with --show.";
        return Err(Failure::fatal("--raw does not write image bytes to a terminal", hint).into());
    }
    let input = inputs.next().unwrap_or_else(|| {
        let hint = ("Name a file, or pipe one in.", "请指定文件，或通过管道传入。");
        Input::Bad(Failure::new(Code::NoImage, ("no image was given", "没有输入图片"), hint))
    });
    if inputs.next().is_some() {
        let hint = "Write several into a folder with `-o DIR`.";
        return Err(Failure::fatal("--raw takes one image, and there are more", hint).into());
    }
    write_bytes(input, |image| Ok(apply(fit, image, threads)?.image.data.unwrap_or_default()))
}

fn show(inputs: Inputs, fit: &Fit, canvas: Canvas, threads: usize) -> anyhow::Result<Status> {
    let draw = |mut image: Image| {
        if fit.crop.is_some() {
            image = fit.apply(image, helpers(threads))?.image;
        }
        let drawn = images::load(&image).and_then(|bytes| canvas.draw(&bytes, helpers(threads)));
        Ok(drawn.map_err(|failure| image.fail(failure))?.into_bytes().into())
    };
    let mut status = Status::Success;
    for input in inputs {
        status = status.max(write_bytes(input, draw)?);
    }
    Ok(status)
}

/// Writes what `step` makes of an image. With no records on stdout, a failure has only stderr.
fn write_bytes(
    input: Input,
    step: impl FnOnce(Image) -> Result<Data, Failure>,
) -> anyhow::Result<Status> {
    let made = match input {
        Input::Image(image, _) => step(image),
        Input::Bad(failure) => Err(failure),
        Input::Upstream(_) => return Ok(Status::ItemFailed),
    };
    match made {
        Ok(bytes) => {
            let mut stdout = io::stdout();
            stdout.write_all(&bytes).and_then(|()| stdout.flush())?;
            Ok(Status::Success)
        }
        Err(failure) => {
            report(&failure);
            Ok(Status::ItemFailed)
        }
    }
}
