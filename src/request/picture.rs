//! An image on its way out, with its slices and captions.

use std::iter;
use std::path::Path;

use super::notes;
use crate::images;
use crate::paste::locate;
use crate::records::{Code, Data, Failure, Image, ImageLocation, Part, WireImage, base64_len};

pub struct Picture {
    /// The message that holds it. A run of tool results counts as its first.
    pub message: usize,
    pub from_tool: bool,
    /// It is the question's, so the request goes with it or not at all.
    pub is_required: bool,
    pub whole: View,
    pub slices: Vec<View>,
}

/// One image part: a whole image, or a slice.
pub struct View {
    pub image: Image,
    pub state: ViewState,
    pub needs_fit: bool,
    /// Its number among the slices, and their count.
    slice: Option<(usize, usize)>,
    /// The part as it came, for the fields beside the image.
    part: WireImage,
    /// Lines to put after it, such as those that an earlier conversion wrote.
    captions: Vec<String>,
}

pub enum ViewState {
    Sent,
    /// Only the server can fetch it, so it goes unchecked.
    Remote,
    Damaged(Box<Failure>),
    Noted(String),
}

/// Bytes are left out when a request is only being measured.
#[derive(Clone, Copy)]
pub enum Payload {
    Included,
    Omitted,
}

impl View {
    pub fn from_record(image: Image) -> Self {
        let mut part = WireImage::at(ImageLocation::Url(String::new()));
        // A record's other fields are for scripts, and a server would refuse them.
        part.extra.extend(
            image.extra.get_key_value("cache_control").map(|(k, v)| (k.clone(), v.clone())),
        );
        let image = image.with_absolute_paths();
        Self {
            image,
            state: ViewState::Sent,
            needs_fit: false,
            slice: None,
            part,
            captions: Vec::new(),
        }
    }

    pub fn from_wire(mut part: WireImage) -> Self {
        let mut view = Self::from_record(Image::default());
        match std::mem::replace(&mut part.location, ImageLocation::Url(String::new())) {
            ImageLocation::Inline(_, data) | ImageLocation::Unchecked(data) => {
                view.image.data = Some(data)
            }
            ImageLocation::Broken(failure) => view.state = ViewState::Damaged(failure),
            ImageLocation::Url(url) if !is_web_address(&url) => match read_url(&url) {
                Ok(image) => view.image = image,
                Err(failure) => view.state = ViewState::Damaged(Box::new(failure)),
            },
            remote => (view.state, part.location) = (ViewState::Remote, remote),
        }
        Self { part, ..view }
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

    /// Whether an earlier conversion wrote it as a slice of the image before it.
    pub fn is_slice(&self) -> bool {
        self.image.path.is_none()
            && self.captions.first().is_some_and(|line| notes::is_slice_caption(line))
    }

    pub fn is_sent(&self) -> bool {
        matches!(self.state, ViewState::Sent | ViewState::Remote)
    }

    pub fn fail(&mut self, failure: Failure) {
        self.state = ViewState::Damaged(Box::new(self.image.fail(failure)));
    }

    /// Characters of base64 that it adds to the request.
    pub fn weight(&self) -> u64 {
        if self.is_sent() { base64_len(self.image.bytes.unwrap_or(0)) } else { 0 }
    }

    /// The image part and its captions, or the note that stands for it.
    fn parts(&self, source: Option<String>, payload: Payload) -> Result<Vec<Part>, String> {
        let location = match (&self.state, self.image.media_type, payload) {
            (ViewState::Damaged(failure), ..) => return Err(notes::damaged(failure)),
            (ViewState::Noted(note), ..) => return Err(note.clone()),
            (ViewState::Remote, ..) | (_, None, _) => self.part.location.clone(),
            (_, Some(media_type), Payload::Omitted) => {
                ImageLocation::Inline(media_type, Data::default())
            }
            (_, Some(media_type), Payload::Included) => {
                let data = images::load(&self.image).map_err(|gone| notes::damaged(&gone))?;
                ImageLocation::Inline(media_type, data)
            }
        };
        // The bytes of an animation say again what an earlier conversion wrote of its frames.
        let fresh =
            notes::captions(&self.image, self.slice).filter(|it| !self.captions.contains(it));
        let captions = source.into_iter().chain(fresh).chain(self.captions.clone());
        let image = WireImage { location, ..self.part.clone() };
        Ok(iter::once(image.into()).chain(captions.map(Part::text)).collect())
    }

    fn source_line(&self) -> Option<String> {
        match (&self.state, &self.part.location) {
            (ViewState::Remote, ImageLocation::Url(place) | ImageLocation::FileId(place)) => {
                Some(notes::source(place))
            }
            _ => self.image.path.as_ref().map(|path| notes::source(&path.to_string_lossy())),
        }
    }

    /// Text in the image's place. It takes over a cache mark, which belongs to the place.
    fn note(&self, text: String) -> Part {
        let mut part = Part::text(text);
        if let Part::Text(note) = &mut part {
            note.extra = self.part.extra.clone();
            note.extra.retain(|name, _| {
                ["cache_control", "prompt_cache_breakpoint"].contains(&name.as_str())
            });
        }
        part
    }
}

fn is_web_address(url: &str) -> bool {
    let scheme = url.trim_start().split_once(':').map(|(scheme, _)| scheme.to_lowercase());
    // One letter is a Windows drive.
    scheme.is_some_and(|scheme| scheme.len() > 1 && scheme != "file" && scheme != "data")
        && url.contains("://")
}

fn read_url(url: &str) -> Result<Image, Failure> {
    let is_data =
        url.trim_start().get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"));
    if is_data {
        let invalid =
            || Failure::new(Code::Corrupt, "the data URL is not valid base64", "Attach it again.");
        Data::from_url(url.trim()).map(Image::from_data).ok_or_else(invalid)
    } else if url.trim().is_empty() || url.len() > 4096 {
        // Longer than any path: base64 that lacks its `data:` prefix.
        Ok(Image::from_data(Data::from_base64(url).unwrap_or_default()))
    } else {
        Image::from_path(&locate(url))
    }
}

impl Picture {
    pub fn new(whole: View, message: usize, from_tool: bool, is_required: bool) -> Self {
        let mut picture = Self { message, from_tool, is_required, whole, slices: Vec::new() };
        picture.unpack_slices();
        picture
    }

    /// Its record, with the slices inside.
    pub fn record(&self) -> Image {
        let slices = self.slices.iter().map(|slice| slice.image.clone()).collect();
        Image { slices, ..self.whole.image.clone() }
    }

    /// Takes a newly fitted record in place of its own.
    pub fn replace(&mut self, image: Image) {
        (self.whole.image, self.whole.needs_fit) = (image, false);
        self.unpack_slices();
    }

    fn unpack_slices(&mut self) {
        let count = self.whole.image.slices.len();
        let slices = self.whole.image.slices.drain(..).zip(1..);
        self.slices = slices
            .map(|(it, number)| View { slice: Some((number, count)), ..View::from_record(it) })
            .collect();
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
            ViewState::Damaged(failure) => Some(&**failure),
            _ => None,
        })
    }

    pub fn leave_out(&mut self) {
        let note = match self.whole.state {
            ViewState::Sent => Some(notes::no_room(&self.whole.image)),
            ViewState::Remote => self.whole.source_line(),
            ViewState::Damaged(_) | ViewState::Noted(_) => return,
        };
        self.whole.state = ViewState::Noted(note.unwrap_or_default());
    }

    pub fn leave_out_slices(&mut self) {
        self.keep_first_slices(0);
    }

    pub fn keep_first_slices(&mut self, count: usize) {
        if self.slices.len() > count {
            self.slices.truncate(count);
            self.whole.image.omitted = None;
            self.whole.captions.push(notes::SLICES_LEFT_OUT.into());
        }
    }

    /// The first slice takes the overview's place, and its path.
    pub fn drop_overview(&mut self) {
        if !self.slices.is_empty() {
            let mut first = self.slices.remove(0);
            first.image.path = self.whole.image.path.take();
            first.image.attachment = self.whole.image.attachment.take();
            first.captions.push(notes::OVERVIEW_LEFT_OUT.into());
            self.whole = View { part: self.whole.part.clone(), ..first };
        }
    }

    /// For a model that sees: each image followed by its captions, or else one note.
    pub fn parts(&self, payload: Payload) -> Result<Vec<Part>, Part> {
        let source =
            self.whole.source_line().filter(|_| matches!(self.whole.state, ViewState::Sent));
        let mut parts = self.whole.parts(source, payload).map_err(|note| self.whole.note(note))?;
        for slice in &self.slices {
            parts.extend(slice.parts(None, payload).unwrap_or_else(|note| vec![slice.note(note)]));
        }
        Ok(parts)
    }

    /// For a text-only model: the placeholder, and where a model that sees can find the image.
    pub fn placeholder(&self) -> Vec<Part> {
        if let ViewState::Damaged(failure) = &self.whole.state {
            return vec![self.whole.note(notes::damaged(failure))];
        }
        let placeholder =
            if self.from_tool { notes::TOOL_PLACEHOLDER } else { notes::USER_PLACEHOLDER };
        let lines = self.whole.source_line().into_iter().chain(notes::page(&self.whole.image));
        iter::once(self.whole.note(placeholder.into())).chain(lines.map(Part::text)).collect()
    }
}
