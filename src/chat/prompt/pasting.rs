//! What a paste or a drop puts in the prompt.

use std::io;
use std::path::Path;

use crate::filters::{Ingest, Pasted};
use crate::paste::{Delivery, Mention, Paster, Source, mentioned_paths, missing_images};
use crate::records::{Code, Failure, Image, text};
use crate::terminal::Keyboard;
use crate::terminal::clipboard::{self, Copied};
use crate::tools::{is_attachable, is_picture};
use crate::transcode::split;

/// A longer paste is no list of dropped files.
const MAX_LIST_BYTES: usize = 1 << 17;
const QUOTES: [char; 2] = ['\'', '"'];

pub enum Piece {
    Text(String),
    Image(Box<Result<Image, Failure>>),
}

/// What Ctrl+V finds. Over SSH, the user's clipboard is the terminal's, not this machine's.
pub fn from_clipboard(ingest: &Ingest, keyboard: &mut Keyboard) -> Pasted {
    let mut from_terminal = || {
        Some(match keyboard.query(clipboard::read)?? {
            Ok(Copied::Text(text)) => Pasted::Text(text),
            Ok(Copied::Image(data)) => Pasted::Images(fit(ingest, Source::Bytes(data))),
            Err(failure) => Pasted::Images(vec![Err(failure)]),
        })
    };
    if clipboard::is_remote() {
        return from_terminal().unwrap_or_else(|| ingest.clipboard_or_text());
    }
    let pasted = ingest.clipboard_or_text();
    match &pasted {
        Pasted::Images(images)
            if matches!(&images[..], [Err(Failure { code: Code::ClipboardUnavailable, .. })]) =>
        {
            from_terminal().unwrap_or(pasted)
        }
        _ => pasted,
    }
}

/// Pasted text as the prompt holds it. Terminals end its lines with a carriage return.
pub fn cleaned(pasted: &str) -> String {
    text::printable(&pasted.replace("\r\n", "\n").replace('\r', "\n")).into()
}

/// The images that `pasted` stands for, read at once, if it is a `data:` URL or nothing but
/// whole paths. Any other text may be anyone's, so a file that it names is not attached.
pub fn attachments(ingest: &Ingest, pasted: &str) -> Option<Vec<Piece>> {
    let pasted = pasted.trim();
    if is_data_url(pasted) {
        let images = fit(ingest, Source::from_arg(pasted.into()));
        return Some(images.into_iter().map(Piece::from).collect());
    }
    if !is_whole_path(pasted) || pasted.len() > MAX_LIST_BYTES {
        return None;
    }
    let mentions = mentioned_paths(pasted);
    let is_wanted = |mention: &Mention| is_attachable(&mention.path, ingest.convert);
    if !is_all(pasted, &mentions) || !mentions.iter().any(is_wanted) {
        return None;
    }
    let records = |mention: &Mention| match is_wanted(mention) {
        true => records_of(&mention.path, ingest.convert),
        false => Vec::new(),
    };
    let records: Vec<_> = mentions.iter().map(records).collect();
    let mut images = ingest.records(records.concat()).into_iter();
    let pieces = |(mention, own): (&Mention, &Vec<_>)| match own.len() {
        0 => vec![Piece::Text(pasted[mention.span.clone()].into())],
        count => images.by_ref().take(count).map(Piece::from).collect(),
    };
    Some(mentions.iter().zip(&records).flat_map(pieces).collect())
}

/// One record, or with `convert` one for each page of a document.
pub fn records_of(file: &Path, convert: bool) -> Vec<Result<Image, Failure>> {
    match Image::from_path(file) {
        Ok(image) if convert => split(image),
        record => vec![record],
    }
}

/// Why nothing was attached, if `pasted` is the path of an image that is not there. A thumbnail
/// may be gone by the time it is dropped, and a file may be on the other side of an SSH link.
pub fn missing_file(pasted: &str) -> Option<Failure> {
    let path = pasted.trim().trim_matches(QUOTES);
    let is_one_path = is_whole_path(path) && path.len() <= MAX_LIST_BYTES && !path.contains('\n');
    let is_missing = is_one_path && missing_images(pasted).iter().any(|name| name == path);
    let hint = ("Copy the image itself, and press Ctrl+V.", "请复制图片本身，再按 Ctrl+V。");
    let failure = || Failure::io(Path::new(path), &io::ErrorKind::NotFound.into());
    is_missing.then(|| Failure { hint: hint.into(), ..failure() })
}

/// Whether `message` holds the whole path of an image file, which the user may think attached.
pub fn names_image_file(message: &str) -> bool {
    let is_image = |it: &Mention| is_whole_path(&message[it.span.clone()]) && is_picture(&it.path);
    message.len() <= MAX_LIST_BYTES && mentioned_paths(message).iter().any(is_image)
}

fn fit(ingest: &Ingest, source: Source) -> Vec<Result<Image, Failure>> {
    // Converting is for the filters, which `ingest` runs.
    let paster = Paster { delivery: Delivery::Path, convert: false, pages: None };
    ingest.records(paster.images(source).collect())
}

/// Base64 may be wrapped over lines, but a space starts the user's own words.
fn is_data_url(text: &str) -> bool {
    const START: &str = "data:image/";
    text.get(..START.len()).is_some_and(|start| start.eq_ignore_ascii_case(START))
        && text.contains(',')
        && !text.contains(' ')
}

/// A terminal drops whole paths. A bare name is a word like any other.
fn is_whole_path(text: &str) -> bool {
    let text = text.trim_start_matches(QUOTES);
    Path::new(text).has_root() || text.starts_with("~/") || text.starts_with("file:")
}

/// Whether `text` holds only these whole paths, and space between them.
fn is_all(text: &str, mentions: &[Mention]) -> bool {
    let mut end = 0;
    let follows = |Mention { span, .. }: &Mention| {
        let gap = &text[std::mem::replace(&mut end, span.end)..span.start];
        gap.trim().is_empty() && is_whole_path(&text[span.clone()])
    };
    mentions.iter().all(follows) && end == text.len()
}

impl From<Result<Image, Failure>> for Piece {
    fn from(image: Result<Image, Failure>) -> Self {
        Self::Image(Box::new(image))
    }
}
