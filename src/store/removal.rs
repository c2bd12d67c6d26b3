//! Removes conversations with all that is theirs alone, and nothing that another may need.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use rustyline::Config;
use rustyline::history::{FileHistory, History};

use super::Archive;
use super::entry::Entry;
use super::transcript::Transcript;
use crate::records::{Failure, Part, Role, text};

/// Removes none of `ids` if any is in use, or if it cannot be told which images are unused.
pub fn remove(archive: &Archive, ids: &HashSet<String>) -> Result<(), Failure> {
    let locks = archive.locks();
    let _alone = locks.for_removal().map_err(failed(&locks.0))?;
    for id in ids {
        if locks.is_in_use(id).map_err(failed(&locks.0))? {
            let message = format!("conversation {id} is in use by another wave");
            return Err(Failure::fatal(message, "Nothing was removed. End that wave first."));
        }
    }
    let all = archive.ids()?;
    let kept = || all.iter().map(|(id, _)| id.as_str()).filter(|id| !ids.contains(*id));
    let unused = unused_images(archive, ids, kept())?;

    let questions = ids.iter().flat_map(|id| questions_of(archive, id));
    let input_history = archive.input_history();
    forget_input(&input_history, questions)
        .map_err(io::Error::other)
        .map_err(failed(&input_history))?;

    for id in ids {
        remove_file(&archive.transcript_path(id))?;
        archive.draft(id).clear();
        locks.forget(id);
    }
    // The file only sorts, and lines for conversations that are gone do no harm.
    let _ = archive.recency().rewrite(kept());
    unused.iter().try_for_each(|name| remove_file(&archive.blobs().0.join(name)))
}

fn unused_images<'a>(
    archive: &Archive,
    removed: &HashSet<String>,
    kept: impl Iterator<Item = &'a str>,
) -> Result<HashSet<String>, Failure> {
    let files = fs::read_dir(archive.blobs().0).into_iter().flatten().flatten();
    let stored: HashSet<_> = files.filter_map(|file| file.file_name().into_string().ok()).collect();
    let mut unused = HashSet::new();
    for id in removed {
        unused.extend(names_in(&archive.transcript_path(id), &stored).unwrap_or_default());
    }
    for id in kept {
        if unused.is_empty() {
            break;
        }
        let path = archive.transcript_path(id);
        let used = match Transcript::open(archive, id) {
            // A newer format may name its images in some other way.
            Err(error) if error.kind() == io::ErrorKind::Unsupported => Err(error),
            _ => names_in(&path, &unused),
        };
        for name in used.map_err(|error| {
            let message =
                format!("this conversation may use the same images, and cannot be read: {error}");
            Failure::fatal(message, "Nothing was removed. Repair it, or remove it too.").at(&path)
        })? {
            unused.remove(&name);
        }
    }
    Ok(unused)
}

/// Those of `names` that occur in a transcript. It is not parsed, so damage hides none of them.
fn names_in(transcript: &Path, names: &HashSet<String>) -> io::Result<Vec<String>> {
    let mut found = Vec::new();
    for line in BufReader::new(text::decoded(File::open(transcript)?)).split(b'\n') {
        let line = line?;
        let words = line.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'.');
        let words =
            words.filter(|word| word.contains(&b'.')).filter_map(|word| str::from_utf8(word).ok());
        found.extend(words.filter_map(|word| names.get(word)).cloned());
    }
    Ok(found)
}

/// As they were typed, with those that were undone, and one that still awaits its answer.
fn questions_of(archive: &Archive, id: &str) -> Vec<String> {
    let entries =
        Transcript::open(archive, id).and_then(|mut it| it.read_new()).unwrap_or_default();
    let questions = entries.iter().filter_map(Entry::message).filter(|it| it.role == Role::User);
    // What follows the images is wave's own.
    let typed =
        questions.map(|it| Vec::from_iter(it.parts.iter().map_while(Part::as_text)).join("\n"));
    typed.chain([archive.draft(id).load().aside]).collect()
}

/// Without spacing, and without the numbers of labels, which may have changed since it was typed.
fn comparable(line: &str) -> String {
    let mut pieces = line.split("[Image #");
    let first = pieces.next();
    let rest = pieces.map(|piece| piece.trim_start_matches(|c: char| c.is_ascii_digit()));
    first.into_iter().chain(rest).flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

/// Takes the questions out of what Up recalls at the prompt.
fn forget_input(path: &Path, questions: impl Iterator<Item = String>) -> rustyline::Result<()> {
    if !path.exists() {
        return Ok(());
    }
    let asked: HashSet<_> = questions.map(|question| comparable(&question)).collect();
    let config = Config::builder().max_history_size(usize::MAX)?.build();
    let (mut old, mut new) = (FileHistory::with_config(&config), FileHistory::with_config(&config));
    old.load(path)?;
    for line in old.iter().filter(|line| !asked.contains(&comparable(line))) {
        new.add(line)?;
    }
    match new.len() {
        same if same == old.len() => Ok(()),
        // An empty history is not saved.
        0 => Ok(fs::remove_file(path)?),
        _ => new.save(path),
    }
}

fn remove_file(path: &Path) -> Result<(), Failure> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.map_err(failed(path)),
    }
}

fn failed(path: &Path) -> impl Fn(io::Error) -> Failure {
    move |error| {
        Failure::fatal(format!("cannot be changed: {error}"), "Check its permissions.").at(path)
    }
}
