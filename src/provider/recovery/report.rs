//! What the user is told of a recovery: each change, and the setting that makes it permanent.

use super::cuts::{Cuts, Quirks};
use super::sender::Attempt;
use crate::provider::Question;
use crate::records::Message;
use crate::request::ReasoningPolicy;

/// A line for each way in which the request that was `taken` differs from one with the cuts `before`.
pub fn lines(question: &Question<'_>, before: &Cuts, taken: &Attempt) -> Vec<String> {
    let (id, cuts) = (&question.model.id, &taken.cuts);
    let entry = format!("models[\"{id}\"]");
    let changes = [
        of_form(&entry, &before.quirks, &cuts.quirks),
        of_images(&entry, before, taken),
        of_text(&entry, before, cuts),
    ];
    let mut lines: Vec<_> =
        changes.concat().iter().map(|change| format!("{id} {change}")).collect();
    for number in cuts.refused_since(before) {
        let image =
            question.messages.iter().flat_map(Message::images).find(|it| it.number() == number);
        let name =
            image.map(|image| format!("{} ({})", image.label(), image.name())).unwrap_or_default();
        lines.push(format!(
            "{name} was refused by {id} and is left out for it; /restore {number} undoes that"
        ));
    }
    lines.extend_from_slice(&taken.manifest.warnings);
    lines
}

/// The value, if it is new.
fn changed<T: PartialEq>(was: Option<T>, is: Option<T>) -> Option<T> {
    if was == is { None } else { is }
}

fn of_form(entry: &str, was: &Quirks, is: &Quirks) -> Vec<String> {
    let mut lines = Vec::new();
    if is.no_tools != was.no_tools {
        lines.push(format!(
            "takes no tools, so it is asked without them; set {entry}.capabilities.tools to false"
        ));
    }
    if is.no_reasoning_effort != was.no_reasoning_effort {
        lines.push(format!(
            "takes no tools in this dialect while it reasons, so it is asked without reasoning; \
             set {entry}.dialect to \"responses\" to have both"
        ));
    }
    if is.portable_formats != was.portable_formats {
        lines.push(format!(
            "refused an image's format, so it went as PNG; \
             set {entry}.image.formats to [\"png\", \"jpeg\"]"
        ));
    }
    if is.min_side != was.min_side {
        let side = is.min_side;
        lines.push(format!(
            "refused a tiny image, so it was padded; set {entry}.image.minSide to {side}"
        ));
    }
    if let Some(cap) = changed(was.cap, is.cap) {
        lines.push(format!("refused the cap on its answer; set WAVE_MAX_OUTPUT_TOKENS to {cap}"));
    }
    if is.is_plain() && !was.is_plain() {
        lines.push("refused the request, and took it again without its optional fields".into());
    } else if is.json_mode != was.json_mode {
        lines.push("refused the response format, so it gets the schema in the prompt".into());
    } else if is.reasoning != was.reasoning && is.reasoning == ReasoningPolicy::None {
        lines.push("refused the reasoning in earlier answers, so that is left out".into());
    }
    lines
}

fn of_images(entry: &str, was: &Cuts, taken: &Attempt) -> Vec<String> {
    let (is, mut lines) = (&taken.cuts, Vec::new());
    if let Some(most) = changed(was.max_images, is.max_images) {
        lines.push(format!(
            "got at most {most} of the request's images; \
             set {entry}.image.maxImages to {most} if that is its limit"
        ));
    }
    if let Some(most) = changed(was.max_request_bytes, is.max_request_bytes) {
        lines.push(format!(
            "refused the request as too large, and took a smaller one; \
             set {entry}.image.maxRequestBytes to {most}"
        ));
    }
    if (is.max_side, is.max_image_bytes) != (was.max_side, was.max_image_bytes) {
        let (side, bytes) = (taken.manifest.longest_side, taken.manifest.heaviest);
        lines.push(format!(
            "got the images scaled down or compressed, to at most {side} px and {bytes} bytes; \
             {entry}.image.maxSide and .maxBytes set such limits"
        ));
    }
    if let Some(most) = changed(was.max_old_images, is.max_old_images) {
        lines.push(format!(
            "refused the request until only {most} of the earlier images were left in it; \
             set {entry}.image.maxImages, or .capabilities.vision to false if it cannot see"
        ));
    }
    if is.suspects != was.suspects {
        let labels: Vec<_> = is.suspects.iter().map(|number| format!("#{number}")).collect();
        let labels = labels.join(", ");
        lines.push(format!(
            "refused the request until the images {labels} were left out; /drop the bad one"
        ));
    }
    lines
}

fn of_text(entry: &str, was: &Cuts, is: &Cuts) -> Vec<String> {
    let trimmed = (is.trim != was.trim).then(|| {
        match (is.trim.summarised_turns, is.trim.summary.is_empty()) {
            (0, _) => "older images and tool results became notes".into(),
            (turns, true) => format!("everything before turn {} is left out", turns + 1),
            (turns, false) => format!("everything before turn {} goes as a summary", turns + 1),
        }
    });
    let cut = changed(was.max_result_bytes, is.max_result_bytes)
        .map(|most| format!("tool results are cut to {most} bytes"));
    let line = |what| {
        format!(
            "cannot take the whole conversation, so {what}; the history stays whole, and \
             {entry}.maxInputTokens sets the size of its context"
        )
    };
    trimmed.into_iter().chain(cut).map(line).collect()
}
