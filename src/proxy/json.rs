//! JSON as byte ranges, so that a body can be read and edited without being rebuilt.
//!
//! serde_json gives a value's range only by reading it whole, which would be once for each level
//! above an image. This is one pass, in which a megabyte of base64 is one `memchr`. It checks the
//! structure, and leaves what is inside strings and numbers to the server.

use std::borrow::Cow;
use std::iter;
use std::ops::Range;

use bytes::Bytes;

/// Keeps the index of a body made of tiny values under 50 MB.
const MAX_VALUES: usize = 4_000_000;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum JsonError {
    #[error("it is not valid JSON at byte {0}")]
    Syntax(usize),
    #[error("it holds more than {MAX_VALUES} JSON values")]
    TooMany,
}

/// A JSON text, and where each of its values and keys lies, in the order written.
pub struct Document {
    text: Bytes,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    start: u32,
    end: u32,
    /// The first entry that is not inside this one.
    after: u32,
}

/// One value of a document. Asked for what it is not, it answers with nothing.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    document: &'a Document,
    index: usize,
}

impl Document {
    pub fn parse(text: Bytes) -> Result<Self, JsonError> {
        if u32::try_from(text.len()).is_err() {
            return Err(JsonError::TooMany);
        }
        let mut parser = Parser { text: &text, at: 0, entries: Vec::new(), open: Vec::new() };
        parser.document()?;
        Ok(Self { entries: parser.entries, text })
    }

    pub fn root(&self) -> Node<'_> {
        Node { document: self, index: 0 }
    }
}

impl<'a> Node<'a> {
    pub fn span(self) -> Range<usize> {
        let Entry { start, end, .. } = self.document.entries[self.index];
        start as usize..end as usize
    }

    /// As it was written.
    pub fn raw(self) -> &'a [u8] {
        &self.document.text[self.span()]
    }

    pub fn is_object(self) -> bool {
        self.raw().starts_with(b"{")
    }

    pub fn is_string(self) -> bool {
        self.raw().starts_with(b"\"")
    }

    /// Itself and all that is inside it, at any depth, in the order written.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        let Self { document, index } = self;
        (index..document.entries[index].after as usize).map(move |index| Self { document, index })
    }

    /// An array's items.
    pub fn items(self) -> impl Iterator<Item = Self> {
        self.children(b"[")
    }

    /// An object's keys and values.
    pub fn fields(self) -> impl Iterator<Item = (Self, Self)> {
        let mut children = self.children(b"{");
        iter::from_fn(move || children.next().zip(children.next()))
    }

    /// Of two fields with one name the last counts, as it does for servers.
    pub fn get(self, name: &str) -> Option<Self> {
        self.fields().filter(|(key, _)| key.is(name)).last().map(|(_, value)| value)
    }

    /// The items of the array in the field `name`.
    pub fn list(self, name: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.get(name).into_iter().flat_map(Self::items)
    }

    /// The string in the field `name`, or an empty one.
    pub fn string(self, name: &str) -> Cow<'a, str> {
        self.get(name).and_then(Self::text).unwrap_or_default()
    }

    pub fn text(self) -> Option<Cow<'a, str>> {
        Some(match self.unescaped()? {
            Cow::Borrowed(bytes) => String::from_utf8_lossy(bytes),
            Cow::Owned(bytes) => String::from_utf8_lossy(&bytes).into_owned().into(),
        })
    }

    /// A string's bytes, which share the document's unless they had escapes.
    pub fn bytes(self) -> Option<Bytes> {
        Some(match self.unescaped()? {
            Cow::Borrowed(bytes) => self.document.text.slice_ref(bytes),
            Cow::Owned(bytes) => bytes.into(),
        })
    }

    fn is(self, text: &str) -> bool {
        self.unescaped().is_some_and(|bytes| *bytes == *text.as_bytes())
    }

    fn unescaped(self) -> Option<Cow<'a, [u8]>> {
        let inside = self.raw().strip_prefix(b"\"")?.strip_suffix(b"\"")?;
        if memchr::memchr(b'\\', inside).is_none() {
            return Some(inside.into());
        }
        // Read as bytes, a string may hold half a surrogate pair, as JavaScript's cut strings do.
        let mut reader = serde_json::Deserializer::from_slice(self.raw());
        serde::Deserializer::deserialize_bytes(&mut reader, OwnedBytes).ok().map(Cow::Owned)
    }

    fn children(self, opening: &[u8]) -> impl Iterator<Item = Self> + use<'a> {
        let Self { document, index } = self;
        let after = |index: usize| document.entries[index].after as usize;
        let end = if self.raw().starts_with(opening) { after(index) } else { 0 };
        let within = move |index: usize| (index < end).then_some(index);
        iter::successors(within(index + 1), move |&index| within(after(index)))
            .map(move |index| Self { document, index })
    }
}

struct OwnedBytes;

impl serde::de::Visitor<'_> for OwnedBytes {
    type Value = Vec<u8>;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Vec<u8>, E> {
        Ok(bytes.into())
    }
}

/// Has no recursion, so that no nesting can overflow the stack.
struct Parser<'a> {
    text: &'a [u8],
    at: usize,
    entries: Vec<Entry>,
    /// The entry of each unfinished array and object, and the byte that will close it.
    open: Vec<(u32, u8)>,
}

impl Parser<'_> {
    fn document(&mut self) -> Result<(), JsonError> {
        self.value()?;
        while let Some(&(index, closing)) = self.open.last() {
            if self.take(closing) {
                let after = self.entries.len() as u32;
                let entry = &mut self.entries[index as usize];
                (entry.end, entry.after) = (self.at as u32, after);
                self.open.pop();
                continue;
            }
            let is_first = index as usize + 1 == self.entries.len();
            self.require(|parser| is_first || parser.take(b','))?;
            if closing == b'}' {
                self.require(|parser| parser.peek() == Some(b'"'))?;
                self.value()?;
                self.require(|parser| parser.take(b':'))?;
            }
            self.value()?;
        }
        self.require(|parser| parser.peek().is_none())
    }

    /// Reads a whole scalar, or opens an array or an object.
    fn value(&mut self) -> Result<(), JsonError> {
        if self.entries.len() == MAX_VALUES {
            return Err(JsonError::TooMany);
        }
        let (first, start, index) = (self.peek(), self.at, self.entries.len() as u32);
        let length = match first {
            Some(opening @ (b'[' | b'{')) => {
                self.open.push((index, if opening == b'[' { b']' } else { b'}' }));
                Some(1)
            }
            Some(b'"') => string_length(&self.text[start..]),
            _ => word_length(&self.text[start..]),
        };
        self.at += length.ok_or(JsonError::Syntax(start))?;
        self.entries.push(Entry { start: start as u32, end: self.at as u32, after: index + 1 });
        Ok(())
    }

    fn peek(&mut self) -> Option<u8> {
        while matches!(self.text.get(self.at), Some(b' ' | b'\n' | b'\r' | b'\t')) {
            self.at += 1;
        }
        self.text.get(self.at).copied()
    }

    fn take(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.at += usize::from(is_next);
        is_next
    }

    fn require(&mut self, step: impl FnOnce(&mut Self) -> bool) -> Result<(), JsonError> {
        if step(self) { Ok(()) } else { Err(JsonError::Syntax(self.at)) }
    }
}

fn string_length(text: &[u8]) -> Option<usize> {
    let backslashes = |at: usize| text[..at].iter().rev().take_while(|&&b| b == b'\\').count();
    let mut quotes = memchr::memchr_iter(b'"', &text[1..]).map(|at| at + 1);
    quotes.find(|&at| backslashes(at) % 2 == 0).map(|at| at + 1)
}

/// Of a number, `true`, `false` or `null`.
fn word_length(text: &[u8]) -> Option<usize> {
    let is_inside = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
    match &text[..text.iter().take_while(is_inside).count()] {
        word @ (b"true" | b"false" | b"null" | [b'-' | b'0'..=b'9', ..]) => Some(word.len()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn random_value(rng: &mut fastrand::Rng, depth: u32) -> Value {
        let text = |rng: &mut fastrand::Rng| -> String {
            let pieces = ["\"", "\\", "\n", "a", "é", "😀", "}", "]", ",", ":", " "];
            (0..rng.usize(..6)).map(|_| pieces[rng.usize(..pieces.len())]).collect()
        };
        let count = 0..rng.usize(..4);
        match rng.u32(..if depth == 0 { 3 } else { 6 }) {
            0 => text(rng).into(),
            1 => json!(f64::from(rng.i16(..)) / 4.0),
            2 => json!(rng.bool().then(|| rng.bool())),
            3 => count.map(|_| random_value(rng, depth - 1)).collect(),
            _ => count.map(|_| (text(rng), random_value(rng, depth - 1))).collect(),
        }
    }

    fn rebuild(node: Node<'_>) -> Value {
        let value = match node.raw()[0] {
            b'{' => {
                node.fields().map(|(key, value)| (key.text().unwrap(), rebuild(value))).collect()
            }
            b'[' => node.items().map(rebuild).collect(),
            b'"' => node.text().unwrap().into(),
            _ => serde_json::from_slice(node.raw()).unwrap(),
        };
        assert_eq!(serde_json::from_slice::<Value>(node.raw()).unwrap(), value);
        value
    }

    #[test]
    fn it_reads_what_serde_json_reads() {
        for seed in 0..2000 {
            let rng = &mut fastrand::Rng::with_seed(seed);
            let value = random_value(rng, 4);
            let mut text =
                if rng.bool() { format!("{value}") } else { format!(" {value:#}\n") }.into_bytes();
            assert_eq!(rebuild(Document::parse(text.clone().into()).unwrap().root()), value);

            text.remove(rng.usize(..text.len()));
            let parsed = Document::parse(text.clone().into());
            if let Ok(value) = serde_json::from_slice::<Value>(&text) {
                assert_eq!(rebuild(parsed.unwrap().root()), value);
            }
        }
    }

    #[test]
    fn it_refuses_broken_structure() {
        for text in
            ["", "{", "[1,]", "[,1]", "[1 2]", "{\"a\"}", "{1:2}", "[}", "\"a\\\"", "{}x", "nul"]
        {
            assert!(matches!(Document::parse(text.into()), Err(JsonError::Syntax(_))), "{text}");
        }
        let deep = Document::parse("[".repeat(MAX_VALUES + 1).into());
        assert_eq!(deep.err(), Some(JsonError::TooMany));
    }
}
