//! The messages around the pictures.

use std::{io, mem};

use super::notes;
use super::picture::{Payload, Picture, View};
use crate::records::{Body, Message, Part, Role};

pub struct Layout {
    /// Its messages are empty; their parts are in `slots`.
    body: Body,
    slots: Vec<Vec<Slot>>,
}

enum Slot {
    Part(Part),
    /// The next picture goes here.
    Picture,
}

impl Layout {
    /// Takes the pictures out of `body`, oldest first.
    pub fn lift(mut body: Body) -> (Self, Vec<Picture>) {
        let (mut slots, mut pictures) = (Vec::new(), Vec::new());
        let (mut group, mut after_tool) = (0, false);
        for (index, message) in body.messages.iter_mut().enumerate() {
            let is_tool = message.role == Role::Tool;
            if !(is_tool && after_tool) {
                group = index;
            }
            after_tool = is_tool;
            let parts = mem::take(&mut message.content.0);
            let was_moved = matches!(parts.first(), Some(Part::Text(t)) if t == notes::MOVED_HERE);
            let picture = |view| Picture::new(view, group, is_tool || was_moved);
            slots.push(lift_parts(parts, picture, &mut pictures));
        }
        (Self { body, slots }, pictures)
    }

    pub fn render(&self, pictures: &[Picture], sees: bool) -> Body {
        self.assemble(pictures, sees, Payload::Included)
    }

    /// The request's length in bytes, without its images' base64.
    pub fn text_size(&self, pictures: &[Picture]) -> u64 {
        let mut counter = Counter(0);
        let _ =
            serde_json::to_writer(&mut counter, &self.assemble(pictures, true, Payload::Omitted));
        counter.0
    }

    fn assemble(&self, pictures: &[Picture], sees: bool, payload: Payload) -> Body {
        let mut pictures = pictures.iter();
        let (mut messages, mut moved) = (Vec::new(), Vec::new());
        for (message, slots) in self.body.messages.iter().zip(&self.slots) {
            // Nothing may come between a tool call and its results.
            if message.role != Role::Tool {
                messages.extend(carrier(&mut moved));
            }
            let mut message = message.clone();
            let (parts, already_moved) = (&mut message.content.0, moved.len());
            for slot in slots {
                if let Slot::Part(part) = slot {
                    parts.push(part.clone());
                } else if let Some(picture) = pictures.next() {
                    match sees.then(|| picture.parts(payload)) {
                        None => parts.extend(picture.placeholder()),
                        Some(Err(note)) => parts.push(Part::Text(note)),
                        Some(Ok(shown)) if message.role == Role::User => parts.extend(shown),
                        Some(Ok(shown)) => moved.extend(shown),
                    }
                }
            }
            if parts.is_empty() && moved.len() > already_moved {
                parts.push(Part::Text(notes::MOVED_AWAY.into()));
            }
            messages.push(message);
        }
        messages.extend(carrier(&mut moved));
        Body { model: self.body.model.clone(), messages, extra: self.body.extra.clone() }
    }
}

/// Servers take images only from the user, so those of other roles follow in a user message.
fn carrier(moved: &mut Vec<Part>) -> Option<Message> {
    (!moved.is_empty()).then(|| {
        let mut message = Message::new(Role::User, notes::MOVED_HERE);
        message.content.0.append(moved);
        message
    })
}

fn lift_parts(
    parts: Vec<Part>,
    picture: impl Fn(View) -> Picture,
    pictures: &mut Vec<Picture>,
) -> Vec<Slot> {
    let mut slots = Vec::new();
    let mut parts = parts.into_iter().peekable();
    while let Some(part) = parts.next() {
        let view = match part {
            Part::Image(image) => View::from_record(*image),
            Part::Broken(failure) => View::from_failure(*failure),
            Part::Url(url) => {
                let mut view = View::from_url(url);
                let is_caption =
                    |part: &Part| matches!(part, Part::Text(t) if notes::is_caption(t));
                while let Some(Part::Text(line)) = parts.next_if(is_caption) {
                    view.absorb(line);
                }
                view
            }
            other => {
                slots.push(Slot::Part(other));
                continue;
            }
        };
        match (slots.last(), pictures.last_mut()) {
            (Some(Slot::Picture), Some(whole)) if view.is_slice() => whole.slices.push(view),
            _ => {
                pictures.push(picture(view));
                slots.push(Slot::Picture);
            }
        }
    }
    slots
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
