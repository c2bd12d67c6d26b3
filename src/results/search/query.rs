//! The words that are searched for, and how well a text matches them.

use std::collections::BTreeSet;
use std::ops::Range;

use memchr::memmem;
use regex::{Regex, RegexBuilder, bytes};
use unicode_normalization::UnicodeNormalization;

use crate::records::Failure;

const MAX_CHARS: usize = 500;
/// What Chinese puts between words where English puts a space.
const SEPARATORS: &str = "，、。；？！";
const QUOTES: [char; 3] = ['"', '“', '”'];
/// More occurrences than this say nothing more about a text.
const MAX_COUNTED: usize = 8;
/// A text of this many bytes gets half the credit of a very short one for a single occurrence.
const USUAL_BYTES: f32 = 600.0;

pub struct Query {
    words: Vec<Word>,
    /// All the words in a row.
    phrase: Option<Regex>,
    unicode_escape: memmem::Finder<'static>,
}

struct Word {
    whole: Regex,
    /// Finds a part of it in a line of JSON, where quotes and the like are escaped.
    probe: bytes::Regex,
    /// Some programs write anything but ASCII as `\uXXXX`, which the probe would miss.
    may_be_escaped: bool,
    /// Chinese puts no spaces between words, so this may be several. These are its candidates.
    pieces: Vec<Piece>,
    /// In characters.
    length: usize,
}

/// A stretch of a word, counted in characters.
struct Piece {
    chars: Range<usize>,
    pattern: Regex,
}

impl Query {
    /// Words are parted by spaces, except within double quotes.
    pub fn new(typed: &str) -> Result<Self, Failure> {
        let refuse = |why: String| Failure::fatal(why, "Give a few words to look for.");
        if typed.chars().count() > MAX_CHARS {
            return Err(refuse(format!("the query is over {MAX_CHARS} characters long")));
        }
        let is_separator = |c: char| c.is_whitespace() || SEPARATORS.contains(c);
        let words = typed.split(QUOTES).enumerate().flat_map(|(index, part)| {
            let is_quoted = index % 2 == 1;
            part.split(move |c| !is_quoted && is_separator(c)).map(str::trim)
        });
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        if words.is_empty() {
            return Err(refuse("the query is empty".into()));
        }
        let compile = || {
            Ok::<_, regex::Error>(Self {
                words: words.iter().map(|word| Word::new(word)).collect::<Result<_, _>>()?,
                phrase: (words.len() > 1).then(|| caseless(&words.join(" "))).transpose()?,
                unicode_escape: memmem::Finder::new(br"\u"),
            })
        };
        compile().map_err(|error| refuse(format!("the query cannot be used: {error}")))
    }

    /// False only for a line of JSON that cannot match. It is far quicker than parsing the line.
    pub fn may_match(&self, line: &[u8]) -> bool {
        self.words.iter().all(|word| {
            word.probe.is_match(line)
                || (word.may_be_escaped && self.unicode_escape.find(line).is_some())
        })
    }

    /// Higher is better. Nothing unless each word is in the text or in the file's name.
    pub fn score(&self, text: &str, name: &str) -> Option<f32> {
        let mut score = 0.0;
        for word in &self.words {
            let own = word.score(text) + 1.5 * word.score(name);
            score += Some(own).filter(|own| *own > 0.0)?;
        }
        let in_a_row =
            self.phrase.as_ref().is_some_and(|it| it.is_match(text) || it.is_match(name));
        Some(if in_a_row { 2.0 * score } else { score })
    }

    /// Where each word first stands in `text`, from left to right.
    pub fn first_places(&self, text: &str) -> Vec<Range<usize>> {
        merged(
            self.words.iter().flat_map(|word| word.patterns(text)).filter_map(|it| it.find(text)),
        )
    }

    /// Every stretch of `text` that matches, from left to right.
    pub fn places(&self, text: &str) -> Vec<Range<usize>> {
        let patterns = self.words.iter().flat_map(|word| word.patterns(text));
        merged(patterns.flat_map(|pattern| pattern.find_iter(text)))
    }
}

impl Word {
    fn new(word: &str) -> Result<Self, regex::Error> {
        let chars: Vec<char> = word.chars().collect();
        let length = chars.len();
        let may_cut =
            |at: usize| at == 0 || at == length || is_han(chars[at - 1]) || is_han(chars[at]);
        let cuts: Vec<_> = (0..=length).filter(|&at| may_cut(at)).collect();
        // A single character is found nearly everywhere, and any longer piece is made of these.
        let stretches = (0..cuts.len()).flat_map(|from| {
            let ends = cuts[from + 1..].iter().take(3);
            let start = cuts[from];
            ends.map(move |&end| start..end).filter(|it| (2..length).contains(&it.len()))
        });
        let mut pieces = Vec::new();
        for stretch in stretches {
            let pattern = caseless(&String::from_iter(&chars[stretch.clone()]))?;
            pieces.push(Piece { chars: stretch, pattern });
        }

        // Every match holds the word's first piece, and its letters and digits as they are.
        let first = pieces.first().filter(|piece| piece.chars.start == 0);
        let certain = String::from_iter(&chars[..first.map_or(length, |it| it.chars.end)]);
        let runs = certain.split(|c: char| c.is_whitespace() || "\"\\/<>&'".contains(c));
        let probe = runs.max_by_key(|run| run.len()).unwrap_or_default();
        Ok(Self {
            whole: caseless(word)?,
            probe: bytes::RegexBuilder::new(&spellings(probe)).case_insensitive(true).build()?,
            may_be_escaped: !probe.is_ascii(),
            pieces,
            length,
        })
    }

    /// Zero if it is absent. A whole word counts for more than a part of one, and a short text for
    /// more than a long one.
    fn score(&self, text: &str) -> f32 {
        let is_edge = |c: Option<char>| c.is_none_or(|c| !c.is_alphanumeric() || is_han(c));
        let (mut count, mut is_whole_word) = (0.0, false);
        for found in self.whole.find_iter(text).take(MAX_COUNTED) {
            count += 1.0;
            is_whole_word |= is_edge(text[..found.start()].chars().next_back())
                && is_edge(text[found.end()..].chars().next());
        }
        if count == 0.0 {
            return if self.is_in_pieces(text) { 0.1 } else { 0.0 };
        }
        let density = count / (count + text.len() as f32 / USUAL_BYTES);
        0.2 + density + f32::from(is_whole_word)
    }

    /// Whether pieces that are in `text` make up the word from end to end.
    fn is_in_pieces(&self, text: &str) -> bool {
        if self.pieces.is_empty() {
            return false;
        }
        let mut reached = BTreeSet::from([0]);
        for Piece { chars, pattern } in &self.pieces {
            if reached.contains(&chars.start) && pattern.is_match(text) {
                reached.insert(chars.end);
            }
        }
        reached.contains(&self.length)
    }

    /// The patterns by which it is found in `text`.
    fn patterns(&self, text: &str) -> Vec<&Regex> {
        if self.whole.is_match(text) {
            return vec![&self.whole];
        }
        self.pieces.iter().map(|piece| &piece.pattern).collect()
    }
}

fn caseless(words: &str) -> Result<Regex, regex::Error> {
    let pattern: Vec<_> = words.split_whitespace().map(spellings).collect();
    RegexBuilder::new(&pattern.join(r"\s+")).case_insensitive(true).build()
}

/// A pattern for `word` however its accents are encoded (macOS keeps them apart in file names),
/// with full-width letters as plain ones, and with ß as ss.
fn spellings(word: &str) -> String {
    let forms: BTreeSet<String> = BTreeSet::from([
        word.to_lowercase(),
        word.nfc().collect::<String>().to_lowercase(),
        word.nfd().collect::<String>().to_lowercase(),
        word.nfkc().collect::<String>().to_lowercase(),
        word.to_uppercase().to_lowercase(),
    ]);
    let mut forms: Vec<_> = forms.iter().map(|form| regex::escape(form)).collect();
    // The lower case of İ is two characters, which no longer match it.
    forms.extend((word.to_lowercase().len() != word.len()).then(|| regex::escape(word)));
    format!("(?:{})", forms.join("|"))
}

fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

fn merged<'a>(found: impl Iterator<Item = regex::Match<'a>>) -> Vec<Range<usize>> {
    let mut places: Vec<_> = found.map(|found| found.range()).collect();
    places.sort_by_key(|place| place.start);
    places.dedup_by(|next, place| {
        let overlaps = next.start <= place.end;
        if overlaps {
            place.end = place.end.max(next.end);
        }
        overlaps
    });
    places
}
