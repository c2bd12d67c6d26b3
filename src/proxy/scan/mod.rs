//! Finding the images in a request, and what was being asked when each one appeared.
//!
//! `walk` goes through a conversation in order, `part` reads one image, `output` searches what a
//! tool wrote, and `question` follows who said what. The result is byte ranges, which `splice` edits.

mod output;
mod part;
mod question;
mod walk;

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;

use self::walk::Walk;
use super::json::Node;
use crate::records::{Data, Dialect};

/// The images of one request, oldest first.
#[derive(Default)]
pub struct Scan {
    pub images: Vec<Found>,
    /// Each comes after the one that holds it.
    pub quotes: Vec<Quote>,
    pub annexes: Vec<Annex>,
}

pub struct Found {
    pub content: Content,
    /// It depends only on the history up to the next reply, so a later turn does not change it.
    pub question: Arc<str>,
    /// What the question was, latest first, if text has joined the image's message since.
    pub earlier_questions: Vec<Arc<str>>,
    /// Coordinates refer to its pixels, as with a computer-use screenshot.
    pub keeps_size: bool,
    /// Whether the model has replied since.
    pub is_answered: bool,
    pub site: Site,
}

pub enum Content {
    Inline(Inline),
    /// A URL, a path or a file's id, none of which the proxy opens.
    Elsewhere(String),
}

#[derive(Clone)]
pub struct Inline {
    /// Base64, or a `data:` URL that has none.
    pub encoded: Bytes,
    /// The media type that the client gave.
    pub claimed: String,
}

/// Where an image stands in the body.
pub struct Site {
    pub span: Range<usize>,
    /// The quote whose text the span refers to, if not to the body.
    pub quote: Option<usize>,
    pub form: Form,
    /// The part's cache marks as JSON fields, each after a comma.
    pub marks: Vec<u8>,
    /// Where it must move to, if it stands where servers take no image.
    pub annex: Option<usize>,
}

pub enum Form {
    /// A content part, with the value that says where its bytes are. Only in a list can more follow.
    Part { address: Range<usize>, is_listed: bool },
    /// An object in a tool's output that stands for an image.
    Object,
    /// A string in a tool's output that is a `data:` URL or base64.
    String,
    /// A `computer_call_output` item, which cannot hold text.
    Screenshot { address: Range<usize>, call: Option<ComputerCall> },
    /// An `image_generation_call` item.
    Generated,
}

#[derive(Clone)]
pub struct ComputerCall {
    pub span: Range<usize>,
    pub id: String,
    /// As JSON.
    pub action: String,
}

/// A string of JSON in a tool's output.
pub struct Quote {
    pub span: Range<usize>,
    /// The quote whose text the span refers to, if not to the body.
    pub outer: Option<usize>,
    pub text: Bytes,
}

/// The nearest place that takes images.
pub enum Annex {
    /// After the text part that ends here.
    Part(usize),
    /// After this string, which must then become a list of parts.
    String(Range<usize>),
    /// After this lone part, which must then be put in a list.
    Object(Range<usize>),
    /// A new user message after the message that ends here.
    Message(usize),
}

impl Scan {
    /// `requests` is the body itself, or each request of a batch.
    pub fn of<'a>(dialect: Dialect, requests: impl IntoIterator<Item = Node<'a>>) -> Self {
        let mut scan = Self::default();
        requests.into_iter().for_each(|request| Walk::new(dialect, &mut scan).request(request));
        scan
    }
}

impl Site {
    fn of(node: Node<'_>, form: Form) -> Self {
        Self { span: node.span(), quote: None, form, marks: Vec::new(), annex: None }
    }
}

impl Inline {
    pub fn decode(&self) -> Option<Data> {
        let text = str::from_utf8(&self.encoded).ok()?;
        if text.starts_with("data:") { Data::from_url(text) } else { Data::from_base64(text) }
    }
}
