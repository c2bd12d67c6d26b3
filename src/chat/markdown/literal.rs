//! Characters that CommonMark reads as markup, where a model means the characters themselves.

use std::ops::Range;

use unicode_width::UnicodeWidthChar;

const MARKS: [char; 3] = ['*', '_', '~'];

/// Whether the emphasis at `range` is part of a word, as in `2*3*4` or `__init__.py`.
pub fn is_in_word(source: &str, range: Range<usize>) -> bool {
    let marked = &source[range.clone()];
    let inner = marked.trim_matches(MARKS);
    let before = source[..range.start].trim_end_matches(MARKS);
    let after = source[range.end..].trim_start_matches(MARKS);
    let is_identifier =
        marked.starts_with("__") && inner.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let follows_word = before.ends_with([')', ']']) || goes_on(before.chars().rev());
    is_identifier
        || inner.starts_with(is_narrow) && follows_word
        || inner.ends_with(is_narrow) && goes_on(after.chars())
}

/// Whether a backslash that escapes the character at `offset` belongs to a formula, as in
/// `\(x\)`, or to a Windows path. `shown` is the text so far.
pub fn keeps_backslash(source: &str, offset: usize, shown: &str) -> bool {
    let (before, after) = source.split_at(offset);
    let is_escaped = before.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
    let is_path = || {
        let mut word = shown.chars().rev().take_while(|c| !c.is_whitespace());
        shown.ends_with(':') || word.any(|c| c == '\\')
    };
    is_escaped && (after.starts_with(['(', ')', '[', ']']) || is_path())
}

/// Whether a word or a path goes on with these characters.
fn goes_on(outwards: impl Iterator<Item = char>) -> bool {
    let next = outwards.take(2).find(|c| !['.', '/'].contains(c));
    next.is_some_and(|c| c.is_alphanumeric() && is_narrow(c))
}

/// Chinese has no spaces, so its emphasis always touches other words.
fn is_narrow(character: char) -> bool {
    character.width() == Some(1)
}
