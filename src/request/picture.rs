//! An image on its way out, with its slices and captions.

use std::iter;
use std::path::Path;

use super::notes;
use crate::images;
use crate::paste::locate;
use crate::records::message::ImageUrl;
use crate::records::{Code, Data, Failure, Image, Part, base64_len};

pub struct Picture {
    /// The message that holds it. A run of tool results counts as its first.
    pub message: usize,
    pub from_tool: bool,
    pub whole: View,
    pub slices: Vec<View>,
}

/// One `image_url` part: a whole image, or a slice.
#[derive(Default)]
pub struct View {
    pub image: Image,
    pub state: State,
    /// The part as it came. Only a web address keeps its `url`.
    part: ImageUrl,
    /// Lines that an earlier conversion put after it.
    captions: Vec<String>,
}

#[derive(Default)]
pub enum State {
    #[default]
    Sent,
    Web,
    Damaged(Box<Failure>),
    Noted(String),
}

impl View {
    pub fn from_record(image: Image) -> Self {
        Self { image: image.with_absolute_paths(), ..Self::default() }
    }

    pub fn from_failure(failure: Failure) -> Self {
        Self { state: State::Damaged(Box::new(failure)), ..Self::default() }
    }

    pub fn from_url(mut part: ImageUrl) -> Self {
        let url = std::mem::take(&mut part.url);
        let scheme = url.trim_start().split_once(':').map(|(scheme, _)| scheme.to_lowercase());
        let image = match scheme.as_deref() {
            Some("data") => Data::from_url(url.trim()).map(Image::from_data).ok_or_else(|| {
                Failure::new(Code::Corrupt, "the data URL is not valid base64", "Attach it again.")
            }),
            // One letter is a Windows drive.
            Some(scheme) if scheme != "file" && scheme.len() > 1 && url.contains("://") => {
                return Self {
                    state: State::Web,
                    part: ImageUrl { url, ..part },
                    ..Self::default()
                };
            }
            _ if url.trim().is_empty() => Ok(Image::from_data(Vec::new())),
            // Longer than any path: base64 that lacks its `data:` prefix.
            _ if url.len() > 4096 => {
                Ok(Image::from_data(Data::from_base64(&url).unwrap_or_default()))
            }
            _ => Image::from_path(&locate(&url)),
        };
        Self { part, ..image.map_or_else(Self::from_failure, Self::from_record) }
    }

    /// Takes back a line that an earlier conversion wrote, so that it is not written twice.
    pub fn absorb(&mut self, line: String) {
        match notes::parse_source(&line) {
            Some(path) if self.image.data.is_some() || self.image.path.is_some() => {
                self.image.path.get_or_insert_with(|| Path::new(path).into());
            }
            _ => self.captions.push(line),
        }
    }

    pub fn is_slice(&self) -> bool {
        self.captions.first().is_some_and(|line| notes::is_slice_caption(line))
    }

    pub fn is_sent(&self) -> bool {
        matches!(self.state, State::Sent | State::Web)
    }

    pub fn fail(&mut self, failure: Failure) {
        self.state = State::Damaged(Box::new(self.image.fail(failure)));
    }

    /// Characters of base64 that it adds to the request.
    pub fn weight(&self) -> u64 {
        if self.is_sent() { base64_len(self.image.bytes.unwrap_or(0)) } else { 0 }
    }

    /// The image part, or the note that stands for it.
    fn part(&self, payload: Payload) -> Result<Part, String> {
        let url = match (&self.state, self.image.media_type) {
            (State::Damaged(failure), _) => return Err(notes::damaged(failure)),
            (State::Noted(note), _) => return Err(note.clone()),
            (State::Web, _) | (_, None) => self.part.url.clone(),
            (State::Sent, Some(media_type)) => match payload {
                Payload::Omitted => Data::default().to_url(media_type),
                Payload::Included => images::load(&self.image)
                    .map_err(|gone| notes::damaged(&gone))?
                    .to_url(media_type),
            },
        };
        Ok(Part::Url(ImageUrl { url, extra: self.part.extra.clone() }))
    }

    fn source_line(&self) -> Option<String> {
        self.image.path.as_ref().map(|path| notes::source(&path.to_string_lossy()))
    }
}

/// Bytes are left out when a request is only being measured.
#[derive(Clone, Copy)]
pub enum Payload {
    Included,
    Omitted,
}

impl Picture {
    pub fn new(mut whole: View, message: usize, from_tool: bool) -> Self {
        let slices = whole.image.slices.drain(..).map(View::from_record).collect();
        Self { message, from_tool, whole, slices }
    }

    pub fn is_sent(&self) -> bool {
        self.whole.is_sent()
    }

    /// The views that go out: none once the whole image is a note.
    pub fn sent(&self) -> impl Iterator<Item = &View> {
        iter::once(&self.whole).chain(&self.slices).filter(|view| self.is_sent() && view.is_sent())
    }

    pub fn views_mut(&mut self) -> impl Iterator<Item = &mut View> {
        iter::once(&mut self.whole).chain(&mut self.slices)
    }

    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        iter::once(&self.whole).chain(&self.slices).filter_map(|view| match &view.state {
            State::Damaged(failure) => Some(&**failure),
            _ => None,
        })
    }

    pub fn shed_slices(&mut self) {
        if !std::mem::take(&mut self.slices).is_empty() {
            self.whole.image.omitted = None;
            self.whole.captions.push(notes::SLICES_SHED.into());
        }
    }

    pub fn shed(&mut self) {
        let note = match self.whole.state {
            State::Sent => notes::shed(&self.whole.image),
            State::Web => notes::source(&self.whole.part.url),
            _ => return,
        };
        self.whole.state = State::Noted(note);
    }

    /// For a model that sees: each image followed by its captions, or else one note.
    pub fn parts(&self, payload: Payload) -> Result<Vec<Part>, String> {
        let whole = &self.whole;
        let mut parts = vec![whole.part(payload)?];
        let captions = (whole.source_line().into_iter())
            .chain(whole.captions.iter().cloned())
            .chain(notes::region(&whole.image, None))
            .chain(notes::scale(&whole.image))
            .chain(notes::omitted(&whole.image));
        parts.extend(captions.map(Part::Text));
        for (index, slice) in self.slices.iter().enumerate() {
            match slice.part(payload) {
                Ok(part) => {
                    let captions = (slice.captions.iter().cloned())
                        .chain(notes::region(&slice.image, Some((index + 1, self.slices.len()))))
                        .chain(notes::scale(&slice.image));
                    parts.extend(iter::once(part).chain(captions.map(Part::Text)));
                }
                Err(note) => parts.push(Part::Text(note)),
            }
        }
        Ok(parts)
    }

    /// For a text-only model: the placeholder, and where a model that sees can find the image.
    pub fn placeholder(&self) -> Vec<Part> {
        let source = match &self.whole.state {
            State::Damaged(failure) => return vec![Part::Text(notes::damaged(failure))],
            State::Web => Some(notes::source(&self.whole.part.url)),
            State::Sent | State::Noted(_) => self.whole.source_line(),
        };
        let placeholder =
            if self.from_tool { notes::TOOL_PLACEHOLDER } else { notes::USER_PLACEHOLDER };
        iter::once(placeholder.into()).chain(source).map(Part::Text).collect()
    }
}
