//! Editing the prompt's text, with undo and earlier input.

use std::collections::{HashSet, VecDeque};
use std::ops::Range;
use std::path::PathBuf;

use rustyline::Config;
use rustyline::history::{FileHistory, History, SearchDirection};

use super::buffer::{Buffer, Motion};
use super::keys::Edit;
use crate::chat::labels;
use crate::store::private;

const MAX_HISTORY: usize = 1000;
const MAX_UNDO: usize = 100;

pub struct Editor {
    buffer: Buffer,
    undo: VecDeque<Buffer>,
    cut: String,
    history: FileHistory,
    history_file: PathBuf,
    recall: Option<Recall>,
    /// The earlier lines whose labels were numbered in the present conversation.
    pub own_lines: HashSet<String>,
}

/// Earlier input is in the prompt, and is not edited yet.
struct Recall {
    /// Its place in the history.
    index: usize,
    /// What was being written before.
    draft: Buffer,
    /// What Ctrl+R is looking for.
    search: Option<String>,
}

impl Editor {
    pub fn new(history_file: PathBuf) -> Self {
        let mut history = FileHistory::with_config(&Config::default());
        let _ = history.set_max_len(MAX_HISTORY).and_then(|()| history.load(&history_file));
        let (buffer, undo, cut, own_lines) = Default::default();
        Self { buffer, undo, cut, history, history_file, recall: None, own_lines }
    }

    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    /// The user's own text, which looking through earlier input does not change.
    pub fn draft(&self) -> &Buffer {
        self.recall.as_ref().map_or(&self.buffer, |recall| &recall.draft)
    }

    pub fn search(&self) -> Option<&str> {
        self.recall.as_ref()?.search.as_deref()
    }

    /// Starts on another text, and returns the one that was there.
    pub fn start(&mut self, buffer: Buffer) -> Buffer {
        self.undo.clear();
        self.recall = None;
        std::mem::replace(&mut self.buffer, buffer)
    }

    /// Best effort: storage never gets in the way of sending.
    pub fn remember(&mut self, line: &str) {
        self.own_lines.insert(line.into());
        let _ = self.history.add(line);
        let _ = self.history_file.parent().map(private::create_dir);
        let _ = self.history.append(&self.history_file);
    }

    pub fn insert(&mut self, text: &str) {
        self.replace(self.buffer.cursor()..self.buffer.cursor(), text);
    }

    /// One step for undo.
    pub fn replace(&mut self, range: Range<usize>, new: &str) -> String {
        if !range.is_empty() || !new.is_empty() {
            self.undo.push_back(self.draft().clone());
            self.undo.drain(..self.undo.len().saturating_sub(MAX_UNDO));
            self.recall = None;
        }
        self.buffer.replace(range, new)
    }

    /// Puts labels in the place of paths. Undo gives the paths back, to stay text.
    pub fn attach(&mut self, paths: Range<usize>, labels: &str) {
        self.replace(paths, labels);
        self.undo.back_mut().into_iter().for_each(|earlier| earlier.is_literal = true);
    }

    pub fn apply(&mut self, edit: Edit) {
        if self.search().is_some() && self.apply_to_search(edit) {
            return;
        }
        match edit {
            Edit::Type(character) => self.insert(&character.to_string()),
            Edit::Move(motion) if self.buffer.go(motion) => {}
            Edit::Move(Motion::Up) => self.recall(self.recalled().checked_sub(1)),
            Edit::Move(Motion::Down) => self.recall(Some(self.recalled() + 1)),
            Edit::Move(_) => {}
            Edit::Delete(motion) => drop(self.replace(self.buffer.span(motion), "")),
            Edit::Cut(motion) => match self.replace(self.buffer.span(motion), "") {
                cut if cut.is_empty() => {}
                cut => self.cut = cut,
            },
            Edit::PutBack => self.insert(&self.cut.clone()),
            Edit::Transpose => self.transpose(),
            Edit::Undo => {
                self.stop_recall();
                self.undo.pop_back().into_iter().for_each(|earlier| self.buffer = earlier);
            }
            Edit::Search => self.start_recall().search = Some(String::new()),
        }
    }

    /// Brings back what was being written.
    pub fn stop_recall(&mut self) {
        if let Some(recall) = self.recall.take() {
            self.buffer = recall.draft;
        }
    }

    /// Whether the search took the key. Any other key ends the search at what it has found.
    fn apply_to_search(&mut self, edit: Edit) -> bool {
        let (newest, recall) = (self.history.len().checked_sub(1), self.start_recall());
        let mut wanted = recall.search.take().unwrap_or_default();
        let from = match edit {
            Edit::Type(character) => {
                wanted.push(character);
                newest.min(Some(recall.index))
            }
            Edit::Delete(Motion::Left) => wanted.pop().and(newest),
            Edit::Search => recall.index.checked_sub(1),
            _ => return false,
        };
        let search = |from| self.history.search(&wanted, from, SearchDirection::Reverse).ok()?;
        self.recall(from.and_then(search).map(|found| found.idx));
        self.start_recall().search = Some(wanted);
        true
    }

    fn recalled(&self) -> usize {
        self.recall.as_ref().map_or(self.history.len(), |recall| recall.index)
    }

    fn recall(&mut self, index: Option<usize>) {
        let Some(index) = index else { return };
        let entry = self.history.iter().nth(index).cloned();
        match entry {
            Some(entry) => {
                self.start_recall().index = index;
                // Another conversation's number may mean a different image here.
                let is_own = self.own_lines.contains(&entry);
                self.buffer = if is_own { entry } else { labels::detached(&entry) }.into();
            }
            None => self.stop_recall(),
        }
    }

    fn start_recall(&mut self) -> &mut Recall {
        let index = self.history.len();
        self.recall.get_or_insert_with(|| Recall {
            index,
            draft: self.buffer.clone(),
            search: None,
        })
    }

    fn transpose(&mut self) {
        let mut at = self.buffer.clone();
        if at.span(Motion::LineEnd).is_empty() {
            at.go(Motion::Left);
        }
        let (left, right) = (at.span(Motion::Left), at.span(Motion::Right));
        let swapped = [&at.text()[right.clone()], &at.text()[left.clone()]].concat();
        self.replace(left.start..right.end, &swapped);
    }
}
