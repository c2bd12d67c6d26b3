//! What to take from a clipboard that offers several things.

use std::path::PathBuf;

use super::problem::no_image;
use super::{ClipboardContent, Offer, Problem};
use crate::images::{self, OtherFormat};
use crate::paste::locate::from_file_url;
use crate::records::{Failure, text};
use crate::transcode::bitmap;

const FILE_LISTS: [&str; 3] =
    ["text/uri-list", "x-special/gnome-copied-files", "x-special/mate-copied-files"];
/// Formats that arrive untouched, then bitmaps. Any other is tried last, to be refused by name.
const IMAGES: [&str; 9] = [
    "image/png",
    "image/jpeg",
    "image/jpg",
    "image/webp",
    "image/gif",
    "image/bmp",
    "image/x-bmp",
    "image/x-ms-bmp",
    "image/tiff",
];
const TEXTS: [&str; 4] = ["text/plain;charset=utf-8", "UTF8_STRING", "text/plain", "STRING"];
/// Older versions of Nautilus offer their files as text under this first line.
const NAUTILUS: &str = "x-special/nautilus-clipboard";

/// Copied files win, since the image beside them is only their icon; then an image; then text.
pub fn content(offer: &mut dyn Offer, convert: bool) -> Result<ClipboardContent, Problem> {
    let types = offer.types()?;
    if types.is_empty() {
        return Err(Problem::Empty);
    }
    for list in offered(&types, &FILE_LISTS) {
        if let Some(files) = copied_files(&read_text(offer, list)?, convert) {
            return Ok(files);
        }
    }
    let mut first_problem = None;
    let other = types.iter().find(|name| name.starts_with("image/") && !IMAGES.contains(&&***name));
    for media_type in offered(&types, &IMAGES).chain(other.map(String::as_str)) {
        let bytes = offer.read(media_type);
        match bytes
            .and_then(|bytes| decodable(bytes, convert).map_err(|f| Problem::BadImage(f.into())))
        {
            Ok(image) => return Ok(ClipboardContent::Image(image.into())),
            Err(problem @ Problem::TimedOut(_)) => return Err(problem),
            Err(problem) => first_problem = first_problem.or(Some(problem)),
        }
    }
    first_problem.map_or_else(|| without_image(offer, &types, convert), Err)
}

/// Those of `wanted` that are on offer, as the owner spells them.
fn offered<'a>(types: &'a [String], wanted: &'a [&str]) -> impl Iterator<Item = &'a str> {
    let find = |wanted: &&str| types.iter().find(|name| name.eq_ignore_ascii_case(wanted));
    wanted.iter().filter_map(find).map(String::as_str)
}

fn decodable(bytes: Vec<u8>, convert: bool) -> Result<Vec<u8>, Failure> {
    match bitmap::from_clipboard(&bytes) {
        Some(png) => png,
        None if convert && OtherFormat::of(&bytes).is_some() => Ok(bytes),
        None => images::verify(&bytes).map(|_| bytes),
    }
}

/// The files of a list, whose other lines are comments, `copy` or `cut`, or web addresses.
fn copied_files(list: &str, convert: bool) -> Option<ClipboardContent> {
    let entry = |line: &str| from_file_url(line).or(line.starts_with('/').then(|| line.into()));
    let files: Vec<PathBuf> =
        list.split(['\r', '\n', '\0']).map(str::trim).filter_map(entry).collect();
    let is_wanted = |file: &&PathBuf| {
        images::is_image_file(file) || convert && OtherFormat::of_file(file).is_some()
    };
    let images: Vec<_> = files.iter().filter(is_wanted).cloned().collect();
    if !images.is_empty() {
        return Some(ClipboardContent::Files(images));
    }
    let failure = no_image(("what was copied is not an image file", "复制的不是图片文件"));
    let paths: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
    Some(ClipboardContent::Other(failure.at(files.first()?), Some(paths.join("\n"))))
}

fn without_image(
    offer: &mut dyn Offer,
    types: &[String],
    convert: bool,
) -> Result<ClipboardContent, Problem> {
    let text = offered(types, &TEXTS).next().map(|name| read_text(offer, name)).transpose()?;
    let text = text.filter(|text| !text.is_empty());
    if let Some(files) =
        text.as_ref().and_then(|text| copied_files(text.strip_prefix(NAUTILUS)?, convert))
    {
        return Ok(files);
    }
    let message = match text {
        Some(_) => ("the clipboard holds text, not an image", "剪贴板里是文本，不是图片"),
        None => ("the clipboard holds no image", "剪贴板里没有图片"),
    };
    Ok(ClipboardContent::Other(no_image(message), text))
}

/// An owner may list a type and then refuse it, which is as good as not listing it.
fn read_text(offer: &mut dyn Offer, media_type: &str) -> Result<String, Problem> {
    let bytes = match offer.read(media_type) {
        Err(Problem::Failed(_)) => Vec::new(),
        bytes => bytes?,
    };
    // What is not Unicode is Latin-1, as X11 defines STRING.
    Ok(text::read(&*bytes).unwrap_or_else(|_| bytes.iter().copied().map(char::from).collect()))
}
