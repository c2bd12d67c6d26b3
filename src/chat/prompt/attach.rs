//! Putting images in the prompt, and showing the user what was attached.

use std::ops::Range;
use std::path::Path;
use std::process::Output;

use console::style;

use super::Composer;
use super::pasting::{self, Piece};
use crate::chat::Screen;
use crate::filters::{Filter, Ingest, Invocation, Pasted};
use crate::records::{Failure, Image, Record};
use crate::terminal::{Cells, GRAPHICS_VARIABLE, Keyboard, Support};
use crate::tools::is_attachable;

const PREVIEW: Cells = Cells(60, 10);
const PREVIEW_IN_BLOCKS: Cells = Cells(40, 8);
/// More than this at once would only scroll by.
const MAX_PREVIEWS: usize = 4;

pub struct Attacher {
    ingest: Ingest,
    /// What was attached or refused, and is not shown yet.
    results: Vec<Result<Image, Failure>>,
    /// The terminal is asked once, when the first image is drawn.
    support: Option<Support>,
}

impl Attacher {
    pub fn new(ingest: Ingest) -> Self {
        Self { ingest, results: Vec::new(), support: None }
    }

    pub(super) fn append(&mut self, images: Vec<Image>, composer: &mut Composer) {
        for image in images {
            let label = self.add(vec![Ok(image).into()], composer);
            let end = composer.editor.buffer().text().len();
            composer.editor.replace(end..end, &format!("{label} "));
        }
    }

    pub(super) fn paste_clipboard(&mut self, keyboard: &mut Keyboard, composer: &mut Composer) {
        match pasting::from_clipboard(&self.ingest, keyboard) {
            Pasted::Text(text) => self.paste(&text, composer),
            Pasted::Images(images) => {
                let labels = self.add(images.into_iter().map(Piece::from).collect(), composer);
                composer.editor.insert(&labels);
            }
        }
    }

    pub(super) fn paste(&mut self, pasted: &str, composer: &mut Composer) {
        let text = pasting::cleaned(pasted);
        self.results.extend(pasting::missing_file(&text).map(Err));
        self.insert(&text, composer);
    }

    /// A run of typed characters can be a drop only at the start of a word.
    pub(super) fn type_text(&mut self, run: &str, composer: &mut Composer) {
        let before = composer.editor.buffer().before_cursor();
        // A `data:` URL comes in many runs, and is attached whole when it is sent.
        if before.ends_with(|c: char| c.is_ascii_graphic() && c != ']') || run.starts_with("data:")
        {
            composer.editor.insert(run);
        } else {
            self.insert(run, composer);
        }
    }

    /// Attaches a text that is nothing but paths, however it was written. False if one is bad.
    pub(super) fn attach_whole_text(&mut self, composer: &mut Composer) -> bool {
        if composer.editor.buffer().is_literal {
            return true;
        }
        let text = composer.editor.buffer().text();
        let Some(pieces) = pasting::attachments(&self.ingest, text) else { return true };
        let is_good = !pieces.iter().any(|it| matches!(it, Piece::Image(image) if image.is_err()));
        let (all, labels) = (0..text.len(), self.add(pieces, composer));
        composer.editor.attach(all, &labels);
        is_good
    }

    /// Puts `file` in the place of `range`, if it is an image.
    pub(super) fn attach_file(
        &mut self,
        file: &Path,
        range: Range<usize>,
        composer: &mut Composer,
    ) -> bool {
        if !is_attachable(file, self.ingest.convert) {
            return false;
        }
        let images = self.ingest.records(pasting::records_of(file, self.ingest.convert));
        match self.add(images.into_iter().map(Into::into).collect(), composer) {
            label if label.is_empty() => {}
            label => composer.editor.attach(range, &label),
        }
        true
    }

    /// Whether an image was refused, and the user has not seen that yet.
    pub(super) fn has_unseen_refusal(&self) -> bool {
        self.results.iter().any(Result::is_err)
    }

    /// A small picture over each caption, or the caption alone where colour is off.
    pub(super) fn show_results(&mut self, keyboard: &mut Keyboard, screen: &Screen) {
        let has_previews = console::colors_enabled() && self.results.len() <= MAX_PREVIEWS;
        for result in std::mem::take(&mut self.results) {
            match result {
                Ok(image) => {
                    let preview = || {
                        let support = self.support(keyboard);
                        let room = if support.has_pixels() { PREVIEW } else { PREVIEW_IN_BLOCKS };
                        draw(&image, support, room, screen).ok()
                    };
                    let picture = has_previews.then(preview).flatten();
                    let caption = style(Image { path: None, ..image }.caption()).dim();
                    screen.print(&format!("{}{caption}\n", picture.unwrap_or_default()));
                }
                Err(failure) => screen.report(&failure),
            }
        }
    }

    pub(super) fn draw(
        &mut self,
        image: &Image,
        keyboard: &mut Keyboard,
        screen: &Screen,
    ) -> Result<String, Failure> {
        draw(image, self.support(keyboard), Cells(u16::MAX, u16::MAX), screen)
    }

    fn insert(&mut self, text: &str, composer: &mut Composer) {
        let Some(pieces) = pasting::attachments(&self.ingest, text) else {
            return composer.editor.insert(text);
        };
        let labels = self.add(pieces, composer);
        if labels.is_empty() {
            return;
        }
        // In two steps, so that undo gives the text to someone who wanted the path itself.
        let start = composer.editor.buffer().cursor();
        composer.editor.insert(text);
        let space = |has_space: bool| if has_space { " " } else { "" };
        let labels = [space(text.starts_with(' ')), &labels, space(text.ends_with(' '))].concat();
        composer.editor.attach(start..start + text.len(), &labels);
    }

    /// Returns the text that stands for `pieces`. A bad image adds nothing to it.
    fn add(&mut self, pieces: Vec<Piece>, composer: &mut Composer) -> String {
        let word = |piece| match piece {
            Piece::Text(text) => Some(text),
            Piece::Image(image) => {
                let added = image.map(|image| composer.add(image));
                self.results.push(added.clone());
                added.ok().map(|image| image.label())
            }
        };
        pieces.into_iter().filter_map(word).collect::<Vec<_>>().join(" ")
    }

    fn support(&mut self, keyboard: &mut Keyboard) -> Support {
        let find = || Support::named().or_else(|| keyboard.query(Support::ask));
        self.support = self.support.or_else(find);
        self.support.unwrap_or_else(Support::blocks)
    }
}

/// wave-shrink does the drawing, since only filters touch pixels.
fn draw(image: &Image, support: Support, limit: Cells, screen: &Screen) -> Result<String, Failure> {
    let Some((columns, rows)) = screen.size() else { return Ok(String::new()) };
    let within = |limit: u16, cells: usize| limit.min(cells.try_into().unwrap_or(u16::MAX)).max(1);
    // Rows stay free for the caption and the prompt.
    let room = Cells(within(limit.0, columns), within(limit.1, rows.saturating_sub(3)));
    let record = Record::Image(Image { slices: Vec::new(), ..image.clone() });
    let shrink = Invocation::new(Filter::Shrink).option("--show", Some(room));
    let shrink = shrink.variable(GRAPHICS_VARIABLE, support.to_string());
    let record = serde_json::to_vec(&record).map_err(|error| Filter::Shrink.unusable(error))?;
    let Output { status, stdout, stderr } = shrink.run(&record)?;
    match status.success() {
        true => Ok(String::from_utf8_lossy(&stdout).into()),
        false => Err(Failure::fatal(String::from_utf8_lossy(&stderr).trim(), "")),
    }
}
