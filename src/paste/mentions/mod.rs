//! The files that free text names: paths dropped on a prompt, and paths in a model's prose.
//!
//! Prose does not say where a path ends, so the file system decides. At each place where a path
//! could start, a few possible ends are tried, longest first. Their number and distance are
//! bounded, which keeps the time linear.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{self, Path, PathBuf};

use super::locate::{Locator, expand, has_scheme};
use crate::images::is_image_file;

const LONGEST_PATH: usize = 1024;
/// `shot 10.15.32 AM.png.bak` has two: a run of digits is no extension.
const MAX_EXTENSIONS: usize = 3;
const MAX_INNER_QUOTES: usize = 12;
const QUOTES: [(char, char); 8] = [
    ('\'', '\''),
    ('"', '"'),
    ('`', '`'),
    ('“', '”'),
    ('‘', '’'),
    ('「', '」'),
    ('『', '』'),
    ('《', '》'),
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mention {
    /// Where the text names the file, in bytes, quotes included.
    pub span: Range<usize>,
    /// Absolute.
    pub path: PathBuf,
}

/// The existing files that `text` names, in order.
pub fn mentioned_paths(text: &str) -> Vec<Mention> {
    Scan::of(text).found
}

/// What looks like the path or name of an image in `text`, but names no file. A name that only
/// repeats the end of an existing file's path does not count.
pub fn missing_images(text: &str) -> Vec<String> {
    let Scan { found, missing, .. } = Scan::of(text);
    let paths = found.iter().filter_map(|mention| mention.path.to_str());
    let mut known: HashSet<&str> = paths.flat_map(tails).collect();
    missing.into_iter().filter(|name| known.insert(name)).map(str::to_owned).collect()
}

/// The ways to shorten `path` from the left.
fn tails(path: &str) -> impl Iterator<Item = &str> {
    let cuts = path.match_indices(|c| path::is_separator(c) || !is_bare(c));
    cuts.map(|(at, cut)| &path[at + cut.len()..])
}

struct Scan<'a> {
    text: &'a str,
    /// Where each `.ext` of the text ends.
    extension_ends: Vec<usize>,
    locator: Locator,
    found: Vec<Mention>,
    missing: Vec<&'a str>,
    /// Where the name that the scan is inside began, should it prove to be a missing image.
    name_start: usize,
}

impl<'a> Scan<'a> {
    fn of(text: &'a str) -> Self {
        let mut scan = Self {
            text,
            extension_ends: extension_ends(text),
            locator: Locator::default(),
            found: Vec::new(),
            missing: Vec::new(),
            name_start: 0,
        };
        let mut at = 0;
        while let Some(c) = text[at..].chars().next() {
            let before = text[..at].chars().next_back();
            let starts = !c.is_whitespace() && !before.is_some_and(is_ascii_path);
            // Only the file system can tell `请看截图.png` from a file of that whole name.
            let inside_word = c.is_alphabetic() && before.is_some_and(is_spaced_letter);
            let taken = if starts && !inside_word { scan.take(at) } else { None };
            at = taken.unwrap_or(at + c.len_utf8());
            if taken.is_some() || !is_bare(c) {
                scan.name_start = at;
            } else if scan.extension_ends.binary_search(&at).is_ok() {
                scan.note_missing(scan.name_start..at);
            }
        }
        scan
    }

    /// Takes the URL or path that starts at `start`, and returns where it ends.
    fn take(&mut self, start: usize) -> Option<usize> {
        let rest = &self.text[start..];
        if is_web_url(rest) {
            let end = rest.find(|c: char| c.is_whitespace() || "\"`<>，。；、！？）".contains(c));
            return Some(start + end.unwrap_or(rest.len()));
        }
        let line = &rest[..rest.floor_char_boundary(LONGEST_PATH)];
        let line = line.split('\n').next().unwrap_or_default();
        self.take_quoted(start, line).or_else(|| self.take_bare(start, line))
    }

    fn take_quoted(&mut self, start: usize, line: &'a str) -> Option<usize> {
        let (whole, inside) = quoted(line)?;
        let span = start..start + whole.len();
        let mut spellings = [Some(inside.into()), unescaped(whole)].into_iter().flatten();
        spellings.any(|typed| self.note_if_file(&typed, span.clone())).then_some(span.end)
    }

    fn take_bare(&mut self, start: usize, line: &'a str) -> Option<usize> {
        let first = self.extension_ends.partition_point(|&end| end <= start);
        let extensions = self.extension_ends[first..].iter().map(|end| end - start);
        let mut lengths: Vec<usize> =
            extensions.take(MAX_EXTENSIONS).filter(|&length| length <= line.len()).collect();
        let first_name = lengths.first().map(|&length| &line[..length]);
        // A file without an extension is one word, with or without what follows it.
        if !self.text[..start].ends_with(char::is_alphabetic) || line.starts_with(is_ascii_path) {
            let word = first_word(line);
            let name = word.split(|c| !is_bare(c)).next().unwrap_or_default();
            lengths.extend([word.len(), name.trim_end_matches('.').len()]);
        }
        lengths.sort_unstable();
        lengths.dedup();
        for length in lengths.into_iter().rev().filter(|&length| length > 0) {
            let (typed, span) = (&line[..length], start..start + length);
            let mut spellings = [Some(typed.into()), unescaped(typed)].into_iter().flatten();
            if spellings.any(|typed| self.note_if_file(&typed, span.clone())) {
                return Some(start + length);
            }
        }
        // The `c.png` that ends a missing `/a/b c.png` must not pass for another file.
        let name = first_name.filter(|name| self.is_one_path(start, name))?;
        self.note_missing(start..start + name.len()).then_some(start + name.len())
    }

    /// Whether `name` is one path from its root to its extension, not a path and then prose.
    fn is_one_path(&self, start: usize, name: &str) -> bool {
        let word = first_word(name);
        if !is_rooted(word) || name.split_whitespace().skip(1).any(is_rooted) {
            return false;
        }
        let enclosed = self.text[..start].trim_end_matches(' ').ends_with(['\'', '"', '`', ':'])
            && self.text[start + name.len()..].starts_with(['\'', '"', '`', ']']);
        let word_is_whole = word.len() == name.len();
        let first = expand(word.trim_end_matches([',', '.', ':', ';']));
        let in_real_folder = first.parent().is_some_and(|up| up.parent().is_some() && up.is_dir());
        enclosed || word_is_whole || (in_real_folder && !first.exists())
    }

    fn note_if_file(&mut self, typed: &str, span: Range<usize>) -> bool {
        let file = self.locator.existing(typed).filter(|path| path.is_file());
        let path = file.and_then(|path| path::absolute(path).ok());
        path.map(|path| self.found.push(Mention { span, path })).is_some()
    }

    fn note_missing(&mut self, span: Range<usize>) -> bool {
        let name = &self.text[span];
        let image = name.len() <= LONGEST_PATH && is_image_file(Path::new(name));
        self.missing.extend(image.then_some(name));
        image
    }
}

/// The quotation that starts `line`, with and without its quotes.
fn quoted(line: &str) -> Option<(&str, &str)> {
    let (open, close) = QUOTES.into_iter().find(|(open, _)| line.starts_with(*open))?;
    let body = &line[open.len_utf8()..];
    // Passes over an apostrophe, and over the `'\''` and `\"` of a shell's quoting.
    let (end, _) = body.match_indices(close).take(MAX_INNER_QUOTES).find(|&(at, _)| {
        let continues = |c: char| c.is_ascii_alphanumeric() || c == '\\' || c == close;
        !body[at + close.len_utf8()..].starts_with(continues)
            && !body[..at].ends_with(['\\', close])
    })?;
    Some((&line[..open.len_utf8() + end + close.len_utf8()], &body[..end]))
}

/// `word` as a shell reads it, unless its backslashes are those of a Windows path.
fn unescaped(word: &str) -> Option<String> {
    let mut escaped = word.split('\\').skip(1).peekable();
    escaped.peek()?;
    if escaped.any(|rest| rest.starts_with(|c: char| c.is_ascii_alphanumeric())) {
        return None;
    }
    <[String; 1]>::try_from(shlex::split(word)?).ok().map(|[word]| word)
}

/// Up to the first space that no backslash escapes.
fn first_word(line: &str) -> &str {
    let mut spaces = line.match_indices(|c: char| c.is_ascii_whitespace());
    spaces.find(|&(at, _)| !line[..at].ends_with('\\')).map_or(line, |(at, _)| &line[..at])
}

fn extension_ends(text: &str) -> Vec<usize> {
    let end = |(dot, _): (usize, &str)| {
        let rest = &text[dot + 1..];
        let length = rest.bytes().take_while(u8::is_ascii_alphanumeric).count();
        let (extension, after) = rest.split_at(length);
        // `a.png.bak` and `a.png/b` go on; `a.png.` only ends a sentence.
        let after = after.strip_prefix(['.', '-', '_']).unwrap_or(after);
        let goes_on = after.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '/');
        (!goes_on && extension.contains(char::is_alphabetic)).then_some(dot + 1 + length)
    };
    text.match_indices('.').filter_map(end).collect()
}

fn is_web_url(text: &str) -> bool {
    let scheme = text.bytes().take(16).take_while(u8::is_ascii_alphanumeric).count();
    (scheme > 1 && text[scheme..].starts_with("://") && !has_scheme(text, "file:"))
        || has_scheme(text, "www.")
        || has_scheme(text, "data:image/")
}

fn is_rooted(word: &str) -> bool {
    ["/", "~/", "./", "../", "file:/", r"\\", r".\"].iter().any(|root| has_scheme(word, root))
        || matches!(word.as_bytes(), [drive, b':', b'\\' | b'/', ..] if drive.is_ascii_alphabetic())
}

/// No path starts right after one of these.
fn is_ascii_path(c: char) -> bool {
    c.is_ascii_alphanumeric() || r"/\._-~%+".contains(c)
}

/// Whether `c` can be part of a name that nothing encloses.
fn is_bare(c: char) -> bool {
    is_ascii_path(c) || c.is_alphanumeric()
}

/// A letter of a script that puts spaces between its words, as Thai and those of East Asia do not.
fn is_spaced_letter(c: char) -> bool {
    c.is_alphabetic() && c < '\u{0e00}'
}

#[cfg(test)]
#[cfg(unix)]
mod tests;
