//! The messages around the pictures.

use std::{io, mem, slice};

use super::picture::{Payload, Picture, View};
use super::{Converter, notes};
use crate::dialect::{self, Request};
use crate::records::{Dialect, ImageLocation, Message, Part, Role, WireImage};

/// Without slices, this many images in one message are few enough to leave its question in sight.
const FEW_IMAGES: usize = 3;

pub struct Layout {
    /// Each image part in it only marks the place of the next picture.
    request: Request,
    dialect: Dialect,
    sees: bool,
    moves_tool_images: bool,
}

/// What is known of the pictures in one list of parts.
#[derive(Clone, Copy)]
struct Holder {
    message: usize,
    from_tool: bool,
    is_required: bool,
}

impl Layout {
    /// Takes the pictures out of `request`, oldest first.
    pub fn lift(
        mut request: Request,
        question: Option<usize>,
        converter: &Converter,
    ) -> (Self, Vec<Picture>) {
        let (mut pictures, mut group, mut after_tool) = (Vec::new(), 0, false);
        for (index, message) in request.messages.iter_mut().enumerate() {
            let is_tool = matches!(message.role, Role::Tool | Role::Item);
            if !(is_tool && after_tool) {
                group = index;
            }
            after_tool = is_tool;
            let was_moved =
                message.parts.first().and_then(Part::as_text) == Some(notes::MOVED_HERE);
            let holder = Holder {
                message: group,
                from_tool: is_tool || was_moved,
                is_required: question == Some(index),
            };
            lift_parts(&mut message.parts, holder, &mut pictures);
        }
        let (model, moves_tool_images) = (&converter.model, converter.moves_tool_images);
        (Self { request, dialect: model.dialect, sees: model.sees(), moves_tool_images }, pictures)
    }

    /// The request's length in bytes, without its images' base64.
    pub fn text_size(&self, pictures: &[Picture]) -> u64 {
        let body = dialect::api(self.dialect).body(&self.render(pictures, Payload::Omitted));
        let mut counter = Counter(0);
        let _ = serde_json::to_writer(&mut counter, &body);
        counter.0
    }

    pub fn render(&self, pictures: &[Picture], payload: Payload) -> Request {
        let mut request = self.request.clone();
        let mut filler =
            Filler { pictures: pictures.iter(), sees: self.sees, payload, moved: Vec::new() };
        for mut message in mem::take(&mut request.messages) {
            let is_tool = matches!(message.role, Role::Tool | Role::Item);
            // Nothing may come between a tool call and its results.
            if !is_tool {
                request.messages.extend(filler.carrier());
            }
            let question = message.parts.first().and_then(Part::as_text).map(notes::question_again);
            let ahead = filler.pictures.as_slice();
            filler.fill(
                &mut message.parts,
                message.role == Role::User || is_tool && !self.moves_tool_images,
            );
            let own = &ahead[..ahead.len() - filler.pictures.len()];
            if message.role == Role::User && self.buries_question(own, &message) {
                message.parts.extend(question.map(Part::text));
            }
            request.messages.push(message);
        }
        request.messages.extend(filler.carrier());
        request
    }

    /// Ollama makes a message of each part and drops the first ones when its context is full.
    fn buries_question(&self, pictures: &[Picture], message: &Message) -> bool {
        let images = pictures.iter().flat_map(Picture::sent).count();
        let has_slices = pictures.iter().any(|picture| picture.sent().count() > 1);
        let ends_with_text =
            message.parts.last().and_then(Part::as_text).is_some_and(|it| !notes::is_caption(it));
        let is_many = has_slices || self.request.stream && images > FEW_IMAGES;
        self.sees && is_many && !ends_with_text && !pictures.iter().any(|picture| picture.from_tool)
    }
}

fn lift_parts(parts: &mut Vec<Part>, holder: Holder, pictures: &mut Vec<Picture>) {
    let mut rest = mem::take(parts).into_iter().peekable();
    while let Some(mut part) = rest.next() {
        let view = match part {
            Part::Image(image) => View::from_record(*image),
            Part::WireImage(image) => {
                let mut view = View::from_wire(*image);
                let is_caption = |part: &Part| matches!(part, Part::Text(it) if it.extra.is_empty() && notes::is_caption(&it.text));
                while let Some(Part::Text(line)) = rest.next_if(is_caption) {
                    view.absorb(line.text);
                }
                view
            }
            _ => {
                let from_tool =
                    holder.from_tool || matches!(&part, Part::Opaque(it) if it.is_tool_result);
                if let Some(inner) = part.inner_mut() {
                    lift_parts(inner, Holder { from_tool, ..holder }, pictures);
                }
                parts.push(part);
                continue;
            }
        };
        match (parts.last(), pictures.last_mut()) {
            (Some(Part::WireImage(_)), Some(whole)) if view.is_slice() => whole.slices.push(view),
            _ => {
                pictures.push(Picture::new(
                    view,
                    holder.message,
                    holder.from_tool,
                    holder.is_required,
                ));
                parts.push(WireImage::at(ImageLocation::Url(String::new())).into());
            }
        }
    }
}

/// Puts the pictures back in their places.
struct Filler<'a> {
    pictures: slice::Iter<'a, Picture>,
    sees: bool,
    payload: Payload,
    /// Images from places that cannot hold one, until a user's message can follow.
    moved: Vec<Part>,
}

impl Filler<'_> {
    fn fill(&mut self, parts: &mut Vec<Part>, takes_images: bool) {
        let already_moved = self.moved.len();
        for mut part in mem::take(parts) {
            let picture =
                matches!(part, Part::WireImage(_)).then(|| self.pictures.next()).flatten();
            let Some(picture) = picture else {
                part.inner_mut().into_iter().for_each(|inner| self.fill(inner, takes_images));
                parts.push(part);
                continue;
            };
            match self.sees.then(|| picture.parts(self.payload)) {
                None => parts.extend(picture.placeholder()),
                Some(Err(note)) => parts.push(note),
                Some(Ok(shown)) if takes_images => parts.extend(shown),
                Some(Ok(shown)) => self.moved.extend(shown),
            }
        }
        if parts.is_empty() && self.moved.len() > already_moved {
            parts.push(Part::text(notes::MOVED_AWAY));
        }
    }

    fn carrier(&mut self) -> Option<Message> {
        (!self.moved.is_empty()).then(|| {
            let mut message = Message::new(Role::User, notes::MOVED_HERE);
            message.parts.append(&mut self.moved);
            message
        })
    }
}

struct Counter(u64);

impl io::Write for Counter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
