//! Text on its way in from a file, and on its way out to a terminal.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// `source` as UTF-8, whichever byte order mark an editor gave it.
pub fn decoded(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}

pub fn read(source: impl Read) -> io::Result<String> {
    io::read_to_string(decoded(source))
}

pub fn read_file(path: &Path) -> io::Result<String> {
    read(File::open(path)?)
}

/// Whether a stream that starts with `head` is something other than text.
pub fn looks_binary(head: &[u8]) -> bool {
    let head = &head[..head.len().min(512)];
    match head {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => false,
        [0x89, b'P', ..] | [0xff, 0xd8, ..] | [b'%', b'P', b'D', b'F', ..] => true,
        // One NUL separates paths; only binary data has two in a row.
        _ => head.windows(2).any(|pair| matches!(pair, [0, 0] | [1..=6 | 0x0e..=0x1a, _])),
    }
}

/// `text` without the characters that a terminal would obey. Lines and tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.contains(steers_terminal) {
        text.replace(steers_terminal, "").into()
    } else {
        text.into()
    }
}

/// `text` as one printable line.
pub fn one_line(text: &str) -> String {
    printable(text).replace(['\n', '\t'], " ")
}

/// Control characters, and the overrides that reorder what follows them.
pub fn steers_terminal(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
