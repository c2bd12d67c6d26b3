//! Finds conversations by what was said in them, or read from their images.

use crate::records::Message;

const CHARS_BEFORE: usize = 20;
const EXCERPT_CHARS: usize = 120;

/// Phrases that must all occur, in any letter case and with any spacing.
pub struct Phrases(Vec<String>);

impl Phrases {
    pub fn new(phrases: &[String]) -> Option<Self> {
        let phrases = phrases.iter().map(|phrase| lower_case(&single_spaced(phrase)));
        let phrases: Vec<_> = phrases.filter(|phrase| !phrase.is_empty()).collect();
        (!phrases.is_empty()).then_some(Self(phrases))
    }

    /// The text around the first phrase, if the messages hold every one.
    pub fn excerpt(&self, messages: &[Message]) -> Option<String> {
        let texts = messages.iter().flat_map(|message| {
            let names =
                message.images().filter_map(|image| image.path.as_deref()?.file_name()?.to_str());
            [single_spaced(&message.text())].into_iter().chain(names.map(single_spaced))
        });
        let texts: Vec<_> = texts.map(|text| (lower_case(&text), text)).collect();
        let find = |phrase: &String| {
            texts.iter().find_map(|(lower, text)| Some((&lower[..lower.find(phrase)?], text)))
        };
        let (before, text) = *self.0.iter().map(find).collect::<Option<Vec<_>>>()?.first()?;
        let skipped = before.chars().count().saturating_sub(CHARS_BEFORE);
        let mut rest = text.chars().skip(skipped);
        let excerpt: String = rest.by_ref().take(EXCERPT_CHARS).collect();
        let dots = |is_cut| if is_cut { "…" } else { "" };
        Some(format!("{}{excerpt}{}", dots(skipped > 0), dots(rest.next().is_some())))
    }
}

fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// One character for each of `text`'s, so that a place in either is the same place in the other.
fn lower_case(text: &str) -> String {
    text.chars().map(|c| c.to_lowercase().next().unwrap_or(c)).collect()
}
