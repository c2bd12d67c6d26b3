//! What Tab can complete: commands, models, conversations and paths.

use std::path::{self, Path, PathBuf};

use crate::chat::commands::Command;
use crate::paste::locate;
use crate::store::Archive;

/// On Windows a backslash separates folders, so a space stays as it is.
const SPACE: &str = if cfg!(windows) { " " } else { "\\ " };
const LONGEST_PATH: usize = 1024;
/// Each place where a path could start costs a listing of a folder.
const MAX_STARTS: usize = 16;

pub struct Completer {
    pub archive: Archive,
    pub models: Vec<String>,
}

/// What could replace the text from `start` to the cursor.
#[derive(Default)]
pub struct Completion {
    pub start: usize,
    pub choices: Vec<String>,
    /// The file that this text names already.
    pub file: Option<PathBuf>,
}

impl Completer {
    /// `typed` is the text before the cursor.
    pub fn complete(&self, typed: &str) -> Completion {
        let (start, names): (_, Vec<String>) = match typed.split_once(' ') {
            Some(("/model", _)) => ("/model ".len(), self.models.clone()),
            Some(("/resume", _)) => {
                let ids = self.archive.ids().unwrap_or_default().into_iter();
                ("/resume ".len(), ids.map(|(id, _)| id).collect())
            }
            None if !typed.is_empty() && Command::names().any(|name| name.starts_with(typed)) => {
                (0, Command::names().map(Into::into).collect())
            }
            _ => return complete_path(typed),
        };
        let wanted = typed[start..].to_lowercase();
        let matching = |is_match: &dyn Fn(&str) -> bool| -> Vec<String> {
            names.iter().filter(|name| is_match(&name.to_lowercase())).cloned().collect()
        };
        let mut choices = matching(&|name| name.starts_with(&wanted));
        // Many servers put the maker first, as in `maker/model`.
        if choices.is_empty() {
            choices = matching(&|name| name.contains(&wanted));
        }
        Completion { start, choices, file: None }
    }
}

impl Completion {
    /// What all the choices start with.
    pub fn common_start(&self) -> &str {
        let first = self.choices.first().map_or("", String::as_str);
        let shared =
            |other: &String| first.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
        &first[..first.floor_char_boundary(self.choices.iter().map(shared).min().unwrap_or(0))]
    }
}

/// The end of the one command that `typed` can become.
pub fn hint(typed: &str) -> Option<&'static str> {
    let mut endings = Command::names().filter_map(|name| name.strip_prefix(typed));
    endings.next().filter(|_| typed.len() > 1 && endings.next().is_none())
}

fn complete_path(typed: &str) -> Completion {
    let is_gap = |&(at, gap): &(usize, &str)| gap != " " || !typed[..at].ends_with('\\');
    let gap = typed.rmatch_indices(char::is_whitespace).find(is_gap);
    let word_start = gap.map_or(0, |(at, gap)| at + gap.len());
    let word = Some(&typed[word_start..]).filter(|word| word.len() <= LONGEST_PATH).unwrap_or("");
    // A path may follow a quote or a bracket, and in Chinese any character.
    let marks = word.match_indices(|c: char| !c.is_ascii() || "\"'`(<[@=".contains(c));
    let starts = [0].into_iter().chain(marks.map(|(at, mark)| at + mark.len()));
    let starts = starts.filter(|&at| at < word.len()).take(MAX_STARTS);
    let mut completions = starts.map(|at| Completion {
        start: word_start + at,
        choices: paths_starting_with(&word[at..]),
        file: Some(unescaped(&word[at..])).filter(|path| path.is_file()),
    });
    completions.find(|completion| !completion.choices.is_empty()).unwrap_or_default()
}

fn paths_starting_with(typed: &str) -> Vec<String> {
    let is_separator = |c| path::is_separator(c);
    let (folder, start) = typed.split_at(typed.rfind(is_separator).map_or(0, |at| at + 1));
    let entries = Path::new(".").join(unescaped(folder)).read_dir().into_iter().flatten().flatten();
    let choice = |entry: std::fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?.replace(' ', SPACE);
        let is_wanted = name.starts_with(start) && (!name.starts_with('.') || !start.is_empty());
        is_wanted.then(|| format!("{folder}{name}{}", if entry.path().is_dir() { "/" } else { "" }))
    };
    let mut choices: Vec<_> = entries.filter_map(choice).collect();
    choices.sort();
    choices
}

fn unescaped(typed: &str) -> PathBuf {
    locate(&typed.replace(SPACE, " "))
}
