//! The `[Image #N]` labels in a message.

use std::collections::BTreeMap;
use std::ops::Range;

const START: &str = "[Image #";
const DETACHED: &str = "[Image not attached]";

/// Where each label is, and its N.
pub fn find(text: &str) -> impl Iterator<Item = (Range<usize>, u32)> {
    text.match_indices(START).filter_map(|(start, _)| {
        let rest = &text[start + START.len()..];
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        let number = rest[..digits].parse().ok().filter(|_| rest[digits..].starts_with(']'))?;
        Some((start..start + START.len() + digits + 1, number))
    })
}

pub fn numbers(text: &str) -> impl Iterator<Item = u32> {
    find(text).map(|(_, number)| number)
}

/// The label that `offset` would cut in two.
pub fn around(text: &str, offset: usize) -> Option<Range<usize>> {
    find(text).map(|(label, _)| label).find(|label| label.start < offset && offset < label.end)
}

pub fn of(number: u32) -> String {
    format!("{START}{number}]")
}

/// `text` with each label whose number is a key of `new_numbers` changed.
pub fn renumbered(text: &str, new_numbers: &BTreeMap<u32, u32>) -> String {
    replaced(text, |number| new_numbers.get(&number).copied().map(of))
}

/// `text` with labels that cannot be taken for any image's.
pub fn detached(text: &str) -> String {
    replaced(text, |_| Some(DETACHED.into()))
}

fn replaced(text: &str, new_label: impl Fn(u32) -> Option<String>) -> String {
    let (mut changed, mut copied) = (String::new(), 0);
    for (label, number) in find(text) {
        if let Some(new) = new_label(number) {
            changed += &text[copied..label.start];
            changed += &new;
            copied = label.end;
        }
    }
    changed + &text[copied..]
}
