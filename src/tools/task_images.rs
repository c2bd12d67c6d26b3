//! The images that a subagent's task names, which it gets without asking.

use std::collections::BTreeMap;
use std::path::Path;

use super::read_scope::{attached_hash, told_path};
use super::{ImagePart, Output, ReadScope, images_at, is_attachable};
use crate::filters::Ingest;
use crate::paste::{fold_spaces, mentioned_paths, missing_images};
use crate::records::{Failure, Image};

enum Name<'a> {
    Label(&'a Image),
    Path(String),
}

/// The images that `task` names. Only `vision` gets the latest ones when it names none.
pub fn attach(
    task: &str,
    scope: &ReadScope,
    ingest: &Ingest,
    is_vision: bool,
) -> Result<Output, Failure> {
    let (names, missing) = named_images(task, scope, ingest.convert);
    if names.is_empty() && missing.is_empty() && is_vision {
        return Ok(Output { images: scope.latest.clone(), ..Output::default() });
    }
    let (mut images, mut notes) = (Vec::new(), Vec::new());
    for name in missing {
        // Beside another image, a bare `logo.png` is more likely the subject than a file.
        if name.contains(['/', '\\']) || is_vision && names.is_empty() {
            images_at(&name, ImagePart::default(), scope, ingest)?;
        }
        notes.push(format!("{name} is not attached, since there is no such file."));
    }
    for name in names {
        let found = match name {
            Name::Label(image) => vec![image.clone()],
            Name::Path(path) => {
                let Output { text, images } =
                    images_at(&path, ImagePart::default(), scope, ingest)?;
                let remarks = [text, earlier_versions(&path, scope)];
                notes.extend(
                    remarks.iter().filter(|r| !r.is_empty()).map(|r| format!("{path}: {r}")),
                );
                images
            }
        };
        let new: Vec<_> = found.into_iter().filter(|image| !images.contains(image)).collect();
        images.extend(new);
    }
    notes.dedup();
    Ok(Output { text: notes.join("\n"), images })
}

/// A path means its latest image, and a screenshot tool may have reused the path.
fn earlier_versions(path: &str, scope: &ReadScope) -> String {
    let is_here = |image: &&Image| {
        image.path.as_deref() == Some(path.as_ref()) && attached_hash(image).is_some()
    };
    let versions: Vec<_> = scope.images.iter().filter(is_here).collect();
    let latest = versions.last().and_then(|image| attached_hash(image));
    let earlier: Vec<_> =
        versions.iter().filter(|i| attached_hash(i) != latest).map(|i| i.label()).collect();
    if earlier.is_empty() {
        return String::new();
    }
    format!(
        "This is the latest image at that path. For an earlier one, name {}.",
        earlier.join(" or ")
    )
}

/// The images that `task` names, in its order; and the names that lead to no file.
fn named_images<'a>(
    task: &str,
    scope: &'a ReadScope,
    convert: bool,
) -> (Vec<Name<'a>>, Vec<String>) {
    let mut rest = fold_spaces(task);
    let mut names = BTreeMap::new();
    // A name that has been matched is blanked, so that no part of it is taken for another.
    let mut claim = |rest: &mut String, spelling: &str, name: Name<'a>| {
        let spelling = fold_spaces(spelling);
        names.extend(find_whole(rest, &spelling).map(|at| (at, name)));
        while let Some(at) = find_whole(rest, &spelling) {
            rest.replace_range(at..at + spelling.len(), &"\n".repeat(spelling.len()));
        }
    };
    let by_path = |path: &Path| Name::Path(path.to_string_lossy().into());

    // The conversation's own come first, since their files may be gone.
    let known: Vec<_> = scope.images.iter().rev().filter_map(told_path).collect();
    for image in scope.images.iter().rev() {
        claim(&mut rest, &image.label(), Name::Label(image));
    }
    for path in &known {
        claim(&mut rest, &path.to_string_lossy(), by_path(path));
    }
    let unclaimed = rest.clone();
    for mention in
        mentioned_paths(&unclaimed).into_iter().filter(|m| is_attachable(&m.path, convert))
    {
        claim(&mut rest, &unclaimed[mention.span], by_path(&mention.path));
    }
    for path in &known {
        claim(&mut rest, &path.file_name().unwrap_or_default().to_string_lossy(), by_path(path));
    }
    (names.into_values().collect(), missing_images(&rest))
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
