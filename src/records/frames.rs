//! Cuts a stream into JSON objects: one a line, indented, or in an array.
//!
//! A JSON parser's own stream stops at the first fault. Here a damaged object
//! costs only itself, and an array of any length takes the memory of one item.

use std::io::{self, BufRead, Read};

/// Room for the base64 of the largest image.
pub const MAX_RECORD_BYTES: usize = 384 << 20;

pub struct Frames<R> {
    reader: R,
    line: usize,
    /// On the bytes of one frame.
    limit: usize,
}

/// One object's text, or one line of something else.
pub struct Frame {
    pub line: usize,
    pub json: Vec<u8>,
}

impl<R: BufRead> Frames<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, line: 1, limit: MAX_RECORD_BYTES }
    }

    fn read(&mut self) -> io::Result<Option<Frame>> {
        let Some(first) = self.skip_separators()? else { return Ok(None) };
        let mut frame = Frame { line: self.line, json: Vec::new() };
        if first == b'{' {
            self.read_object(&mut frame.json)?;
        } else {
            self.reader.by_ref().take(self.limit as u64 + 1).read_until(b'\n', &mut frame.json)?;
        }
        if frame.json.len() > self.limit {
            let (line, limit) = (self.line, self.limit >> 20);
            return Err(io::Error::other(format!(
                "line {line} starts a record of over {limit} MiB"
            )));
        }
        self.line += memchr::memchr_iter(b'\n', &frame.json).count();
        Ok(Some(frame))
    }

    fn skip_separators(&mut self) -> io::Result<Option<u8>> {
        loop {
            match self.reader.fill_buf()?.first().copied() {
                Some(b'\n') => self.line += 1,
                // The last three are the byte order marks inside `cat a.jsonl b.jsonl`.
                Some(b' ' | b'\t' | b'\r' | b'[' | b']' | b',' | 0xef | 0xbb | 0xbf) => {}
                other => return Ok(other),
            }
            self.reader.consume(1);
        }
    }

    fn read_object(&mut self, json: &mut Vec<u8>) -> io::Result<()> {
        let mut scan = Scan::default();
        loop {
            let buffer = self.reader.fill_buf()?;
            let end = scan.find_end(buffer);
            let taken = end.unwrap_or(buffer.len());
            json.extend_from_slice(&buffer[..taken]);
            self.reader.consume(taken);
            if end.is_some() || taken == 0 || json.len() > self.limit {
                return Ok(());
            }
        }
    }
}

impl<R: BufRead> Iterator for Frames<R> {
    type Item = io::Result<Frame>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}

#[derive(Default)]
struct Scan {
    /// The brackets that are open, outermost first.
    open: Vec<u8>,
    in_string: bool,
    escaped: bool,
    after_newline: bool,
    last_token: u8,
}

impl Scan {
    /// Where the object ends in `bytes`: at its last brace, or where it plainly broke off.
    fn find_end(&mut self, bytes: &[u8]) -> Option<usize> {
        let mut at = 0;
        loop {
            if self.in_string && !self.escaped {
                at += memchr::memchr3(b'"', b'\\', b'\n', &bytes[at..])?;
            }
            let byte = *bytes.get(at)?;
            let escaped = std::mem::take(&mut self.escaped);
            match (self.in_string, byte) {
                (true, b'\n') => return Some(at),
                (true, _) if escaped => {}
                (true, b'\\') => self.escaped = true,
                (_, b'"') => self.in_string = !self.in_string,
                (_, b'{') if self.starts_next_record() => return Some(at),
                (_, b'{' | b'[') => self.open.push(byte),
                (_, b'}' | b']') => {
                    self.open.pop();
                    if self.open.is_empty() {
                        return Some(at + 1);
                    }
                }
                _ => {}
            }
            if byte == b'\n' || !byte.is_ascii_whitespace() {
                self.after_newline = byte == b'\n';
            }
            if !byte.is_ascii_whitespace() {
                self.last_token = byte;
            }
            at += 1;
        }
    }

    /// A brace opens a line, and the open object has no place for a value.
    fn starts_next_record(&self) -> bool {
        let in_array = self.open.last() == Some(&b'[');
        let expects_value = self.last_token == b':' || in_array && b"[,".contains(&self.last_token);
        self.after_newline && !expects_value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frames(text: &str, buffer: usize) -> Vec<(usize, String)> {
        Frames::new(io::BufReader::with_capacity(buffer, text.as_bytes()))
            .map(Result::unwrap)
            .map(|frame| (frame.line, String::from_utf8(frame.json).unwrap().trim().to_owned()))
            .collect()
    }

    #[test]
    fn objects_are_found_wherever_the_buffer_ends() {
        let text = "[{\"a\":\"}\\\"\\\\\"},\r\n{\n \"b\": [\n{}\n]\n}]\n";
        for buffer in 1..text.len() {
            let expected = [(1, r#"{"a":"}\"\\"}"#.into()), (2, "{\n \"b\": [\n{}\n]\n}".into())];
            assert_eq!(frames(text, buffer), expected);
        }
    }

    #[test]
    fn an_endless_record_or_line_is_an_error() {
        for start in [r#"{"a":""#, "{", "x"] {
            let endless = io::BufReader::new(start.as_bytes().chain(io::repeat(b'x')));
            let mut frames = Frames { limit: 1 << 20, ..Frames::new(endless) };
            let error = frames.next().unwrap().err().unwrap();
            assert_eq!(error.to_string(), "line 1 starts a record of over 1 MiB");
        }
    }

    #[test]
    fn a_cut_line_costs_only_itself() {
        let whole = r#"{"a":"x\n","original":{"b":12},"c":3}"#;
        // After a colon the next line is a legal value, so that cut takes it along.
        for cut in (1..whole.len()).filter(|&cut| !whole[..cut].ends_with(':')) {
            let found = frames(&format!("{}\n{whole}\n{whole}\n", &whole[..cut]), 64);
            assert_eq!(found[1..], [(2, whole.into()), (3, whole.into())], "cut at {cut}");
        }
    }
}
