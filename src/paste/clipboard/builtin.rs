//! Wayland and X11 through libraries, for a desktop that has neither helper.

use std::time::Duration;

use anyhow::Result;
use wl_clipboard_rs::paste::{self, ClipboardType, Error, MimeType, Seat};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ConnectionExt, CreateWindowAux, EventMask, GetPropertyReply, Property, Window,
    WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::{CURRENT_TIME, NONE};

use super::helper::{TO_LIST, TO_READ};
use super::{Offer, Problem};
use crate::images::MAX_FILE_BYTES;
use crate::program::on_thread;
use crate::program::read_bounded;

pub struct Wayland;

impl Offer for Wayland {
    fn types(&mut self) -> Result<Vec<String>, Problem> {
        within(TO_LIST, || {
            match paste::get_mime_types_ordered(ClipboardType::Regular, Seat::Unspecified) {
                Err(Error::ClipboardEmpty | Error::NoSeats) => Ok(Vec::new()),
                types => Ok(types?),
            }
        })
    }

    fn read(&mut self, media_type: &str) -> Result<Vec<u8>, Problem> {
        let media_type = media_type.to_owned();
        within(TO_READ, move || {
            let wanted = MimeType::Specific(&media_type);
            let (pipe, _) = paste::get_contents(ClipboardType::Regular, Seat::Unspecified, wanted)?;
            Ok(read_bounded(pipe)?)
        })
    }
}

pub struct X11;

impl Offer for X11 {
    fn types(&mut self) -> Result<Vec<String>, Problem> {
        within(TO_LIST, || Requestor::connect()?.targets())
    }

    fn read(&mut self, media_type: &str) -> Result<Vec<u8>, Problem> {
        let media_type = media_type.to_owned();
        within(TO_READ, move || Requestor::connect()?.convert(&media_type))
    }
}

fn within<T: Send + 'static>(
    limit: Duration,
    job: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T, Problem> {
    let result = on_thread(job).recv_timeout(limit).map_err(|_| Problem::TimedOut(limit))?;
    result.map_err(|error| Problem::NoHelper(Some(error.to_string())))
}

/// The asking side of an X11 selection: a hidden window, on which the owner puts its answer.
///
/// The clipboard crates either re-encode an image or cannot list the types on offer.
struct Requestor {
    server: RustConnection,
    window: Window,
}

impl Requestor {
    fn connect() -> Result<Self> {
        let (server, screen) = x11rb::connect(None)?;
        let (window, root) = (server.generate_id()?, server.setup().roots[screen].root);
        let events = CreateWindowAux::new().event_mask(EventMask::PROPERTY_CHANGE);
        server.create_window(
            0,
            window,
            root,
            0,
            0,
            1,
            1,
            0,
            WindowClass::INPUT_ONLY,
            0,
            &events,
        )?;
        Ok(Self { server, window })
    }

    fn targets(&self) -> Result<Vec<String>> {
        let atoms = self.convert("TARGETS")?;
        let mut questions = Vec::new();
        for &atom in atoms.as_chunks().0 {
            questions.push(self.server.get_atom_name(Atom::from_ne_bytes(atom))?);
        }
        let answers = questions.into_iter().filter_map(|question| question.reply().ok());
        Ok(answers.map(|answer| String::from_utf8_lossy(&answer.name).into_owned()).collect())
    }

    /// The clipboard as `target`; nothing if it has no owner or the owner refuses.
    fn convert(&self, target: &str) -> Result<Vec<u8>> {
        let (clipboard, target) = (self.atom("CLIPBOARD")?, self.atom(target)?);
        let inbox = self.atom("WAVE_PASTE")?;
        self.server.convert_selection(self.window, clipboard, target, inbox, CURRENT_TIME)?;
        self.server.flush()?;
        loop {
            match self.server.wait_for_event()? {
                Event::SelectionNotify(answer) if answer.property == NONE => return Ok(Vec::new()),
                Event::SelectionNotify(_) => break,
                _ => {}
            }
        }
        let answer = self.take(inbox)?;
        if answer.type_ == self.atom("INCR")? { self.pieces(inbox) } else { Ok(answer.value) }
    }

    /// A large answer comes in pieces, each once the last was taken, and ends with an empty one.
    fn pieces(&self, inbox: Atom) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while bytes.len() as u64 <= MAX_FILE_BYTES {
            if let Event::PropertyNotify(change) = self.server.wait_for_event()?
                && change.state == Property::NEW_VALUE
            {
                let piece = self.take(inbox)?;
                if piece.value.is_empty() && piece.type_ != NONE {
                    break;
                }
                bytes.extend(piece.value);
            }
        }
        Ok(bytes)
    }

    fn take(&self, property: Atom) -> Result<GetPropertyReply> {
        let (any, words) = (AtomEnum::ANY, u32::MAX / 4);
        Ok(self.server.get_property(true, self.window, property, any, 0, words)?.reply()?)
    }

    fn atom(&self, name: &str) -> Result<Atom> {
        Ok(self.server.intern_atom(false, name.as_bytes())?.reply()?.atom)
    }
}
