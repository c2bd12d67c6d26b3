//! What is kept from a recovery that succeeded.

use super::cuts::Quirks;
use super::sender::{Attempt, Size};
use super::steps::Step;
use crate::provider::fault::Kind;

/// The oldest lessons are forgotten, so that a long batch does not gather them without end.
const MAX_LESSONS: usize = 16;

/// What one model's server has taught this process.
#[derive(Debug, Clone, Default)]
pub struct Lessons {
    pub quirks: Quirks,
    /// A plain request has succeeded once where the full one failed, which may have been chance.
    plain_helped_once: bool,
    limits: Vec<Lesson>,
}

/// A change that was made, and the request that it was made to.
pub struct Tried {
    pub step: Option<Step>,
    pub kind: Kind,
    pub refused: Size,
    pub stated_count: Option<usize>,
}

/// A cut that helped. It is made again only for a request that is sure to be refused without it,
/// so one image's trouble never costs a smaller one anything.
#[derive(Debug, Clone, Copy)]
struct Lesson {
    refused: Size,
    cut: Cut,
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
    /// What is learned when a change has led to a request that was `taken`.
    fn of(tried: &Tried, taken: &Attempt) -> Option<Self> {
        let Tried { step, refused, stated_count, .. } = *tried;
        let (cuts, none) = (&taken.cuts, Size::default());
        let (refused, cut) = match step? {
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
    pub fn learn(&mut self, taken: &Attempt, tried: &[Tried]) {
        // Every cut at once does not tell which of them helped.
        if tried.is_empty() || tried.iter().any(|it| it.step.is_none()) {
            return;
        }
        let quirks = &taken.cuts.quirks;
        if quirks.is_plain() && !std::mem::replace(&mut self.plain_helped_once, true) {
            self.quirks.portable_formats |= quirks.portable_formats;
        } else {
            self.quirks.clone_from(quirks);
        }
        // The last change for each kind of refusal is the one that ended it.
        let runs = tried.chunk_by(|a, b| a.kind == b.kind);
        self.limits.extend(runs.filter_map(|run| Lesson::of(run.last()?, taken)));
        self.limits.drain(..self.limits.len().saturating_sub(MAX_LESSONS));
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
