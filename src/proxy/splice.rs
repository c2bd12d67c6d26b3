//! Putting text or a repaired image where an image was. Every other byte of the body stays.

use std::ops::Range;

use bytes::Bytes;
use serde_json::{Value, json};

use super::scan::{Annex, ComputerCall, Form, Scan, Site};
use crate::records::{Dialect, MediaType};
use crate::request::notes;

pub enum Replacement {
    Text(String),
    /// `base64` is known to need no escapes.
    Image {
        media_type: MediaType,
        base64: Bytes,
        caption: Option<String>,
    },
}

/// `replacements` has an entry for each image of `scan`; an image without one stays.
pub fn splice(
    body: &[u8],
    dialect: Dialect,
    scan: &Scan,
    replacements: Vec<Option<Replacement>>,
) -> Bytes {
    let mut splice = Splice {
        dialect,
        original: body,
        body: Edits::default(),
        quotes: scan.quotes.iter().map(|_| Edits::default()).collect(),
        annexed: vec![Vec::new(); scan.annexes.len()],
    };
    for (found, replacement) in scan.images.iter().zip(replacements) {
        match replacement {
            Some(Replacement::Text(text)) => splice.text(&found.site, &text),
            Some(Replacement::Image { media_type, base64, caption }) => {
                splice.image(&found.site, media_type, &base64, caption);
            }
            None => {}
        }
    }
    splice.finish(scan)
}

struct Splice<'a> {
    dialect: Dialect,
    original: &'a [u8],
    body: Edits,
    quotes: Vec<Edits>,
    /// The parts that move to each annex, each after a comma.
    annexed: Vec<Vec<u8>>,
}

impl Splice<'_> {
    fn edits(&mut self, quote: Option<usize>) -> &mut Edits {
        quote.map_or(&mut self.body, |quote| &mut self.quotes[quote])
    }

    fn text(&mut self, site: &Site, text: &str) {
        let (span, part) = (site.span.clone(), text_part(self.dialect, text, &site.marks));
        match &site.form {
            Form::Part { .. } => self.body.replace(span, part),
            Form::Object => self.edits(site.quote).replace(span, part),
            Form::String => self.edits(site.quote).replace(span, Value::from(text).to_string()),
            Form::Screenshot { call: Some(ComputerCall { span: call, id, action }), .. } => {
                // A call needs its output, so the two become a plain function's together.
                let arguments = format!("{{\"action\":{action}}}");
                let function = json!({
                    "type": "function_call", "call_id": id, "name": "computer", "arguments": arguments,
                });
                let output = json!({"type": "function_call_output", "call_id": id, "output": text});
                self.body.replace(call.clone(), function.to_string());
                self.body.replace(span, output.to_string());
            }
            Form::Screenshot { call: None, .. } | Form::Generated => {
                self.body.replace(span, json!({"role": "user", "content": text}).to_string());
            }
        }
    }

    fn image(
        &mut self,
        site: &Site,
        media_type: MediaType,
        base64: &[u8],
        caption: Option<String>,
    ) {
        let caption = caption.map(|text| [b",", &*text_part(self.dialect, &text, b"")].concat());
        if let Some(annex) = site.annex {
            let is_chat = self.dialect == Dialect::Chat;
            self.text(site, if is_chat { notes::MOVED_AWAY } else { "[The image follows]" });
            let part = [b",", &*image_part(self.dialect, media_type, base64)].concat();
            self.annexed[annex].extend(part.into_iter().chain(caption.unwrap_or_default()));
        } else if let Form::Part { address, .. } | Form::Screenshot { address, .. } = &site.form {
            // Some gateways take another dialect's parts, so each keeps the shape that it has.
            let written = if self.original[address.start] == b'{' { source } else { data_url };
            self.body.replace(address.clone(), written(media_type, base64));
            if let (Form::Part { is_listed: true, .. }, Some(caption)) = (&site.form, caption) {
                self.body.insert(site.span.end, caption);
            }
        }
    }

    fn finish(mut self, scan: &Scan) -> Bytes {
        // The inner ones first, since each is an edit to the one that holds it.
        for quote in scan.quotes.iter().rev() {
            let Some(edits) = self.quotes.pop().filter(|edits| !edits.0.is_empty()) else {
                continue;
            };
            let text = Value::from(String::from_utf8_lossy(&edits.apply(&quote.text)));
            self.edits(quote.outer).replace(quote.span.clone(), text.to_string());
        }
        for (annex, parts) in scan.annexes.iter().zip(self.annexed).filter(|(_, p)| !p.is_empty()) {
            match annex {
                Annex::Part(end) => self.body.insert(*end, parts),
                Annex::String(string) => {
                    self.body.insert(string.start, format!("[{}", text_opening(self.dialect)));
                    self.body.insert(string.end, [b"}", &*parts, b"]"].concat());
                }
                Annex::Object(part) => {
                    self.body.insert(part.start, "[");
                    self.body.insert(part.end, [&*parts, b"]"].concat());
                }
                Annex::Message(end) => {
                    let first = text_part(self.dialect, notes::MOVED_HERE, b"");
                    let opening = br#",{"role":"user","content":["#;
                    self.body.insert(*end, [opening, &*first, &parts, b"]}"].concat());
                }
            }
        }
        self.body.apply(self.original).into()
    }
}

/// Changes to ranges that do not overlap, in any order.
#[derive(Default)]
struct Edits(Vec<(Range<usize>, Vec<u8>)>);

impl Edits {
    fn replace(&mut self, span: Range<usize>, with: impl Into<Vec<u8>>) {
        self.0.push((span, with.into()));
    }

    fn insert(&mut self, at: usize, text: impl Into<Vec<u8>>) {
        self.replace(at..at, text);
    }

    fn apply(mut self, text: &[u8]) -> Vec<u8> {
        self.0.sort_by_key(|(span, _)| (span.start, span.end));
        let (mut pieces, mut at) = (Vec::new(), 0);
        for (span, with) in &self.0 {
            pieces.extend([&text[at..span.start], with]);
            at = span.end;
        }
        pieces.push(&text[at..]);
        pieces.concat()
    }
}

fn text_opening(dialect: Dialect) -> &'static str {
    match dialect {
        Dialect::Chat | Dialect::Messages => r#"{"type":"text","text":"#,
        Dialect::Responses => r#"{"type":"input_text","text":"#,
    }
}

fn text_part(dialect: Dialect, text: &str, marks: &[u8]) -> Vec<u8> {
    [format!("{}{}", text_opening(dialect), Value::from(text)).as_bytes(), marks, b"}"].concat()
}

fn source(media_type: MediaType, base64: &[u8]) -> Vec<u8> {
    let opening = format!(r#"{{"type":"base64","media_type":"{media_type}","data":""#);
    [opening.as_bytes(), base64, b"\"}"].concat()
}

fn data_url(media_type: MediaType, base64: &[u8]) -> Vec<u8> {
    [format!("\"data:{media_type};base64,").as_bytes(), base64, b"\""].concat()
}

fn image_part(dialect: Dialect, media_type: MediaType, base64: &[u8]) -> Vec<u8> {
    let (opening, closing) = match dialect {
        Dialect::Chat => (r#"{"type":"image_url","image_url":{"url":"#, "}}"),
        Dialect::Messages => (r#"{"type":"image","source":"#, "}"),
        Dialect::Responses => (r#"{"type":"input_image","detail":"auto","image_url":"#, "}"),
    };
    let written = if dialect == Dialect::Messages { source } else { data_url };
    [opening.as_bytes(), &written(media_type, base64), closing.as_bytes()].concat()
}
