//! The images that a subagent's task names, which it gets without asking.

use super::reach::{fold_spaces, told_path};
use super::{Output, Reach, read};
use crate::paste::{mentioned_paths, missing_images};
use crate::pipeline::WayIn;
use crate::records::Failure;

/// The images that `task` names. Only `vision` gets the latest ones when it names none.
pub fn attach(
    task: &str,
    reach: &Reach,
    way_in: &WayIn,
    is_vision: bool,
) -> Result<Output, Failure> {
    let mut names = named_images(task, reach);
    if names.is_empty() && is_vision {
        return Ok(Output { images: reach.latest.clone(), ..Output::default() });
    }
    names.sort();
    let mut attached = Output::default();
    for (_, name) in names {
        let Output { text, images } = reach.image(&name, None, way_in)?;
        for image in images {
            if !attached.images.contains(&image) {
                attached.text +=
                    &if text.is_empty() { String::new() } else { format!("{name}: {text}\n") };
                attached.images.push(image);
            }
        }
    }
    Ok(attached)
}

/// Each image's position in `task` and its path, whether or not a file is there.
fn named_images(task: &str, reach: &Reach) -> Vec<(usize, String)> {
    let mut rest = fold_spaces(task);
    let mut names = Vec::new();
    // The conversation's own come first, since their files may be gone. A name that has been
    // matched is blanked, so that no part of it is taken for another.
    let mut claim = |rest: &mut String, spelling: &str, path: &str| {
        let spelling = fold_spaces(spelling);
        while let Some(at) = find_whole(rest, &spelling) {
            rest.replace_range(at..at + spelling.len(), &"\n".repeat(spelling.len()));
            names.push((at, path.to_owned()));
        }
    };
    let known = || reach.images.iter().rev().filter_map(|image| Some((image, told_path(image)?)));
    for (image, path) in known() {
        let path = path.to_string_lossy();
        claim(&mut rest, &path, &path);
        claim(&mut rest, &image.label(), &path);
    }
    for mention in mentioned_paths(&rest.clone()).into_iter().filter(|m| read::is_picture(&m.path))
    {
        let spelling = rest[mention.span].to_owned();
        claim(&mut rest, &spelling, &mention.path.to_string_lossy());
    }
    for (_, path) in known() {
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        claim(&mut rest, &file_name, &path.to_string_lossy());
    }
    names.extend(missing_images(&rest).into_iter().map(|name| (usize::MAX, name)));
    names
}

/// Where `name` stands on its own, and not as a part of a longer path.
fn find_whole(text: &str, name: &str) -> Option<usize> {
    let continues = |c: char| c.is_ascii_alphanumeric() || "_-/\\".contains(c);
    let is_whole = |&at: &usize| {
        let (before, after) = (&text[..at], &text[at + name.len()..]);
        let before = before.strip_suffix("file://").unwrap_or(before);
        !before.ends_with(continues)
            && !after.strip_prefix('.').unwrap_or(after).starts_with(continues)
    };
    text.match_indices(name).map(|(at, _)| at).find(is_whole).filter(|_| !name.trim().is_empty())
}
