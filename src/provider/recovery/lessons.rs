//! What is kept from a recovery that succeeded, and what the user is told of it.

use super::cuts::{Cuts, Quirks};
use super::steps::Step;
use super::{Attempt, Size};
use crate::dialect::JsonMode;
use crate::request::ReasoningPolicy;

/// The oldest lessons are forgotten, so that a long batch does not gather them without end.
const MAX_LESSONS: usize = 16;

/// What one model's server has taught this process.
#[derive(Debug, Clone, Default)]
pub struct Lessons {
    pub quirks: Quirks,
    /// A plain request has succeeded once where the full one failed, which may have been chance.
    pub plain_helped_once: bool,
    limits: Vec<Lesson>,
}

/// A cut that helped. It is made again only for a request that is sure to be refused without it,
/// so one image's trouble never costs a smaller one anything.
#[derive(Debug, Clone, Copy)]
pub struct Lesson {
    refused: Size,
    pub cut: Cut,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cut {
    Images(usize),
    OldImages(usize),
    RequestBytes(u64),
    /// The room in wave's estimate of tokens.
    Tokens(u64),
}

impl Lesson {
    /// What it teaches if `step` turns a request of the size `refused` into one that is `taken`.
    pub fn of(
        step: Step,
        refused: Size,
        stated_count: Option<usize>,
        taken: &Attempt,
    ) -> Option<Self> {
        let (cuts, none) = (&taken.cuts, Size::default());
        let (refused, cut) = match step {
            Step::Count => {
                let images = stated_count.map_or(refused.images, |most| most + 1);
                (Size { images, ..none }, Cut::Images(cuts.max_images?))
            }
            Step::RequestBytes => {
                (Size { bytes: refused.bytes, ..none }, Cut::RequestBytes(cuts.max_request_bytes?))
            }
            Step::Tokens if taken.size.tokens < refused.tokens => (
                Size { tokens: refused.tokens, ..none },
                Cut::Tokens(taken.size.tokens.max(refused.tokens / 2)),
            ),
            // The server did not say which measure it minds, so all of them must be as large.
            Step::Slices => (refused, Cut::Images(cuts.max_images?)),
            Step::OldImages | Step::Search => (refused, Cut::OldImages(cuts.max_old_images?)),
            _ => return None,
        };
        Some(Self { refused, cut })
    }
}

impl Lessons {
    pub fn add(&mut self, lesson: Lesson) {
        self.limits.drain(..self.limits.len().saturating_sub(MAX_LESSONS - 1));
        self.limits.push(lesson);
    }

    /// The cuts that a request of this size is known to need.
    pub fn cuts_for(&self, size: Size) -> impl Iterator<Item = Cut> {
        let is_known = move |lesson: &&Lesson| {
            let Size { images, bytes, tokens } = lesson.refused;
            size.images >= images && size.bytes >= bytes && size.tokens >= tokens
        };
        self.limits.iter().filter(is_known).map(|lesson| lesson.cut)
    }
}

/// A line for each way in which `after` differs from `before`, with the setting that makes it last.
pub fn report(id: &str, before: &Cuts, after: &Attempt) -> Vec<String> {
    let (entry, cuts) = (format!("models[\"{id}\"]"), &after.cuts);
    let (was, is) = (&before.quirks, &cuts.quirks);
    let is_plain = is.no_extras && is.no_tool_images && !was.no_tool_images;
    let side = after.manifest.longest_side;
    let changes = [
        (is.no_tools != was.no_tools).then(|| {
            format!("takes no tools, so it is asked without them; set {entry}.capabilities.tools to false")
        }),
        (is.no_reasoning_effort != was.no_reasoning_effort).then(|| {
            format!(
                "takes no tools in this dialect while it reasons, so it is asked without reasoning; \
                 set {entry}.dialect to \"responses\" to have both"
            )
        }),
        (is.portable_formats != was.portable_formats).then(|| {
            format!("refused an image's format, so it went as PNG; set {entry}.image.formats to [\"png\", \"jpeg\"]")
        }),
        (is.min_side != was.min_side).then(|| {
            format!("refused a tiny image, so it was padded; set {entry}.image.minSide to {}", is.min_side)
        }),
        is.cap.filter(|_| is.cap != was.cap).map(|cap| {
            format!("refused the cap on its answer, and took {cap}; set WAVE_MAX_OUTPUT_TOKENS to that")
        }),
        is_plain.then(|| "refused the request, and took it again without its optional fields".into()),
        (!is_plain && is.json_mode != was.json_mode && is.json_mode != JsonMode::Schema)
            .then(|| "refused the response format, so it gets the schema in the prompt".into()),
        (!is_plain && is.reasoning != was.reasoning && is.reasoning == ReasoningPolicy::None)
            .then(|| "refused the reasoning in earlier answers, so that is left out".into()),
        cuts.max_images.filter(|_| cuts.max_images != before.max_images).map(|most| {
            format!("got at most {most} images in the request; set {entry}.image.maxImages if that is its limit")
        }),
        cuts.max_request_bytes.filter(|_| cuts.max_request_bytes != before.max_request_bytes).map(|most| {
            format!("refused the request as too large, and took {most} bytes; set {entry}.image.maxRequestBytes to that")
        }),
        ((cuts.max_side, cuts.max_image_bytes) != (before.max_side, before.max_image_bytes)).then(|| {
            format!(
                "got the images scaled down or compressed, to {side} px and {} bytes at most; \
                 {entry}.image.maxSide and .maxBytes set such limits",
                after.manifest.heaviest
            )
        }),
        cuts.max_old_images.filter(|_| cuts.max_old_images != before.max_old_images).map(|most| {
            format!(
                "refused the request until only {most} earlier images were left in it; set \
                 {entry}.image.maxImages, or .capabilities.vision to false if it cannot see"
            )
        }),
        (cuts.suspects != before.suspects).then(|| {
            let labels: Vec<_> = cuts.suspects.iter().map(|number| format!("#{number}")).collect();
            format!("refuses one of the images {}, so they were left out; /drop the bad one", labels.join(", "))
        }),
        (cuts.trim != before.trim).then(|| {
            let what = match (cuts.trim.summarised_turns, cuts.trim.summary.is_empty()) {
                (0, _) => "older images and tool results became notes".into(),
                (turns, true) => format!("the first {turns} turns are left out"),
                (turns, false) => format!("the first {turns} turns go as a summary"),
            };
            format!("cannot take the whole conversation, so {what}; the history stays whole, and {entry}.maxInputTokens sets the size of its context")
        }),
        cuts.max_result_bytes.filter(|_| cuts.max_result_bytes != before.max_result_bytes).map(|most| {
            format!("has a full context, so tool results are cut to {most} bytes; {entry}.maxInputTokens sets the limit")
        }),
    ];
    changes.into_iter().flatten().map(|change| format!("{id} {change}")).collect()
}
