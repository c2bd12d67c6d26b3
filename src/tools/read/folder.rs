//! A folder's names, without those that `Read` would refuse.

use std::fs;
use std::path::Path;

use super::lines::LineRange;
use crate::records::{Code, Failure, text};
use crate::tools::ReadScope;

const MAX_ENTRIES: usize = 200_000;

/// One name a line, sorted. A folder's ends with a slash.
pub fn list(folder: &Path, range: LineRange, scope: &ReadScope) -> Result<String, Failure> {
    let entries = fs::read_dir(folder).map_err(|error| Failure::io(folder, &error))?;
    let mut names: Vec<_> =
        entries.flatten().take(MAX_ENTRIES + 1).map(|it| it.file_name()).collect();
    if names.len() > MAX_ENTRIES {
        let message = format!("this folder has over {MAX_ENTRIES} entries");
        return Err(Failure::new(Code::TooLarge, message, "Name a file in it.").at(folder));
    }
    names.sort_unstable();

    let mut confinement = scope.confinement();
    let readable = names.iter().filter(|name| confinement.lists(&folder.join(name)));
    let mut listing = String::new();
    for (number, name) in (1..).zip(readable).skip(range.first - 1) {
        if let Some(note) = range.ends_before(number, &listing) {
            return Ok(listing + &note);
        }
        listing += &text::one_line(&name.to_string_lossy());
        listing += if folder.join(name).is_dir() { "/\n" } else { "\n" };
    }
    Ok(if listing.is_empty() { "This folder has nothing more to list.".into() } else { listing })
}
