//! The lines of text that a request puts beside, or in place of, an image.

use crate::images::HARD_SIDE_LIMIT;
use crate::records::{Failure, Ground, Image, Region, text};

pub const USER_PLACEHOLDER: &str =
    "[User shared an image, but the current model does not support image recognition]";
pub const TOOL_PLACEHOLDER: &str =
    "[Tool returned an image, but the current model does not support image recognition]";
/// Opens the `user` message that carries images which only a user may send.
pub const MOVED_HERE: &str = "[The images below come from the results above, not from the user]";
pub const MOVED_AWAY: &str = "[The image is in the next user message]";
pub const SLICES_LEFT_OUT: &str =
    "[Image slices were left out to fit the request; Read with a region shows any part]";
pub const OVERVIEW_LEFT_OUT: &str = "[Image slices stand in for the whole image, to fit the request; Read with a region shows more detail]";

/// Enough of a question to ask it again, without doubling a log that was piped in with it.
const MAX_REPEATED: usize = 2000;
const SOURCE: &str = "[Image source: ";
const SLICE: &str = "[Slice ";
const FRAME: &str = "[Frame ";

pub fn source(place: &str) -> String {
    format!("{SOURCE}{}]", text::one_line(place))
}

/// Which page of a document its path stands for.
pub fn page(image: &Image) -> Option<String> {
    Some(format!("[Image page: {} of {}]", image.page?, image.pages?))
}

pub fn parse_source(line: &str) -> Option<&str> {
    line.strip_prefix(SOURCE)?.strip_suffix(']')
}

pub fn is_slice_caption(line: &str) -> bool {
    line.starts_with(SLICE) || line.starts_with(FRAME)
}

/// Whether an earlier conversion wrote `line` about the image before it.
pub fn is_caption(line: &str) -> bool {
    let openings = [
        SOURCE,
        SLICE,
        FRAME,
        "[Image frames: ",
        "[Image ground: ",
        "[Image scaled ",
        "[Image region: ",
        "[Image page: ",
        "[Image slices ",
    ];
    openings.iter().any(|opening| line.starts_with(opening))
        && line.ends_with(']')
        && !line.contains('\n')
}

/// The lines that follow an image. `slice` is its number among the slices, and their count.
pub fn captions(image: &Image, slice: Option<(usize, usize)>) -> impl Iterator<Item = String> {
    let page = page(image).filter(|_| slice.is_none());
    let region = region(image, slice.filter(|_| image.frame.is_none()));
    [page, frame(image), region, scale(image), ground(image), omitted(image)].into_iter().flatten()
}

pub fn question_again(question: &str) -> String {
    format!("[The question again] {}", &question[..question.floor_char_boundary(MAX_REPEATED)])
}

fn region(image: &Image, slice: Option<(usize, usize)>) -> Option<String> {
    let place = describe(image.region?);
    Some(match slice {
        Some((number, count)) => {
            format!("{SLICE}{number} of {count}: region {place} of the original]")
        }
        None => format!("[Image region: {place} of the original]"),
    })
}

pub fn scale(image: &Image) -> Option<String> {
    let region = image.region.map(|region| (region.width, region.height));
    let (from_width, from_height) = region.or(image.original.map(|was| (was.width, was.height)))?;
    let (width, height) = image.size();
    let factor = f64::from(from_width.max(from_height)) / f64::from(width.max(height).max(1));
    (factor > 1.0).then(|| {
        format!(
            "[Image scaled from {from_width}x{from_height} to {width}x{height}; \
             multiply coordinates by {factor:.2} to map them back]"
        )
    })
}

fn frame(image: &Image) -> Option<String> {
    let count = image.frames?;
    Some(match image.frame {
        Some(number) => format!("{FRAME}{number} of {count}]"),
        None => {
            format!("[Image frames: an animation, of which this is the first of {count} frames]")
        }
    })
}

fn ground(image: &Image) -> Option<String> {
    let colour = match image.ground? {
        Ground::Any => return None,
        Ground::White => "white",
        Ground::Black => "black",
        Ground::Grey => "grey",
    };
    Some(format!("[Image ground: transparent in the original, and shown here on {colour}]"))
}

fn omitted(image: &Image) -> Option<String> {
    let place = describe(image.omitted?);
    Some(format!("[Image slices leave out the region {place}; Read with that region shows it]"))
}

pub fn damaged(failure: &Failure) -> String {
    text::one_line(&format!("[Image left out: {}]", failure.for_model()))
}

pub fn oversize(image: &Image) -> String {
    let (width, height) = image.size();
    let reason = format!(
        "it is {width}x{height}, over the limit of {HARD_SIDE_LIMIT} px a side. \
         Crop, split or shrink it and try again"
    );
    image.left_out(&reason)
}

pub fn no_room(image: &Image) -> String {
    image.left_out("the request would be too large with it")
}

fn describe(Region { x, y, width, height }: Region) -> String {
    format!("x={x}, y={y}, width={width}, height={height}")
}
