//! The changes that can be made to a refused request.

use super::context::{self, MIN_RESULT_BYTES, Scope};
use super::cuts::{Cuts, Quirks, asked_at};
use super::sender::Attempt;
use crate::dialect::{self, JsonMode};
use crate::provider::Question;
use crate::provider::fault::{Fault, Kind};
use crate::records::{Dialect, Message, Trim};
use crate::request::ReasoningPolicy;

/// The smallest that an image is made. Any less, and an answer about it would mislead.
const MIN_SIDE: u32 = 640;
const MIN_IMAGE_BYTES: u64 = 24_000;
/// Every server that has a lower limit on a side takes this.
const PADDED_SIDE: u32 = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// The same request again, in case the refusal was a passing one.
    Again,
    /// Do without the field that the error names.
    Field,
    /// Do without every field that is not needed.
    Plain,
    Portable,
    /// Find the old image that is refused, by sending a few at a time.
    Search,
    OldImages,
    /// Fewer images of any age: old ones go first, then slices.
    Count,
    /// Fewer slices, and fewer of the images that tools returned.
    Slices,
    Tokens,
    OldText,
    RequestBytes,
    Smaller,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Force {
    /// Part of the way, leaving room for another try.
    Gentle,
    Full,
}

/// A request that was refused.
#[derive(Clone, Copy)]
pub struct Refusal<'a> {
    pub question: &'a Question<'a>,
    pub attempt: &'a Attempt,
    pub fault: &'a Fault,
}

impl Refusal<'_> {
    /// The cuts after `step`, which are the same as before if it has nothing to change.
    pub fn take(&self, step: Step, force: Force, mut cuts: Cuts) -> Cuts {
        let Attempt { manifest, size, .. } = self.attempt;
        let is_full = force == Force::Full;
        let new_images = manifest.images - manifest.old_images;
        match step {
            Step::Again | Step::Search => {}
            Step::Field => self.drop_named_field(&mut cuts.quirks),
            Step::Plain => {
                let Quirks {
                    no_extras,
                    no_tool_images,
                    portable_formats,
                    reasoning,
                    json_mode,
                    ..
                } = &mut cuts.quirks;
                (*no_extras, *no_tool_images, *json_mode) = (true, true, JsonMode::PromptOnly);
                *portable_formats |= manifest.has_rare_format;
                if *reasoning == ReasoningPolicy::Own {
                    *reasoning = ReasoningPolicy::None;
                }
                // A cap that only wave chose comes down to a limit that the error may be stating.
                if self.question.model.max_output_tokens.is_none() {
                    let stated = self.cap(&cuts.quirks).and_then(|cap| self.stated_cap(cap));
                    cuts.quirks.cap =
                        stated.filter(|it| it.is_multiple_of(1024)).or(cuts.quirks.cap);
                }
            }
            Step::Portable => cuts.quirks.portable_formats |= manifest.has_rare_format,
            Step::OldImages if manifest.old_images > 0 => {
                let old = manifest.old_numbers.len();
                let stated = self
                    .stated_count()
                    .map(|most| most.saturating_sub(new_images))
                    .filter(|&it| it < old);
                cuts.max_old_images = Some(if is_full { 0 } else { stated.unwrap_or(old / 2) });
            }
            Step::Count | Step::Slices => {
                let count = if step == Step::Count { manifest.images } else { new_images };
                let least = self.least_images();
                let gentle =
                    self.stated_count().filter(|&most| most < count).unwrap_or(count.div_ceil(2));
                if count > least {
                    cuts.max_images = Some(if is_full { least } else { gentle.max(least) });
                }
            }
            Step::Tokens => return self.make_room(cuts),
            Step::OldText => {
                let scope = if self.fault.kind == Kind::Filtered {
                    Scope::EarlierTurns
                } else {
                    Scope::AllText
                };
                if !is_full {
                    return context::make_room(self.question, &cuts, size.tokens / 2, scope);
                }
                let (earlier, turn) = self.question.messages.split_at(asked_at(self.question));
                let turns = context::turns(earlier).1.len();
                if turns > 0 {
                    cuts.trim = Trim {
                        noted_turns: turns,
                        summarised_turns: turns,
                        summary: String::new(),
                    };
                }
                if scope == Scope::AllText && context::longest_result(turn) > 2 * MIN_RESULT_BYTES {
                    cuts.max_result_bytes = Some(MIN_RESULT_BYTES);
                }
            }
            Step::RequestBytes if manifest.images > 0 => {
                let stated = self
                    .fault
                    .numbers
                    .iter()
                    .copied()
                    .filter(|it| (10_000..size.bytes).contains(it));
                let third = if cuts.max_request_bytes.is_some() { 1 } else { 2 };
                cuts.max_request_bytes = Some(stated.max().unwrap_or(size.bytes * third / 3));
            }
            Step::Smaller => {
                let (side, bytes) = (manifest.longest_side, manifest.heaviest);
                if side > MIN_SIDE {
                    cuts.max_side =
                        Some(if is_full { MIN_SIDE } else { (side * 3 / 4).max(MIN_SIDE) });
                }
                if bytes > MIN_IMAGE_BYTES {
                    cuts.max_image_bytes = Some(if is_full {
                        MIN_IMAGE_BYTES
                    } else {
                        (bytes * 2 / 5).max(MIN_IMAGE_BYTES)
                    });
                }
            }
            Step::OldImages | Step::RequestBytes => {}
        }
        cuts
    }

    /// The limit on images that the error states, going by the one number in it that could be.
    pub fn stated_count(&self) -> Option<usize> {
        let below = 1..self.attempt.manifest.images as u64;
        self.fault
            .numbers
            .iter()
            .filter(|number| below.contains(number))
            .max()
            .map(|&most| most as usize)
    }

    /// The question's images, and the last one that a tool has just returned.
    pub fn least_images(&self) -> usize {
        let turn = &self.question.messages[asked_at(self.question)..];
        let asked = turn.first().map_or(0, |question| question.images().count());
        let unseen = turn.iter().skip(1).rev().take_while(|message| message.result().is_some());
        let has_unseen = unseen.flat_map(Message::images).next().is_some();
        (asked + usize::from(has_unseen))
            .min(self.stated_count().unwrap_or(usize::MAX))
            .max(asked)
            .max(1)
    }

    fn make_room(&self, mut cuts: Cuts) -> Cuts {
        let mut stated: Vec<_> = self
            .fault
            .numbers
            .iter()
            .copied()
            .filter(|it| (256..20_000_000).contains(it))
            .collect();
        stated.sort_unstable();
        stated.dedup();
        let estimate = self.attempt.size.tokens;
        // In any language, the largest number is the count and the next is the limit.
        let (limit, share) = match stated[..] {
            [.., limit, count] => (Some(limit), limit as f64 / count as f64 * 0.8),
            [limit] => (Some(limit), (limit as f64 / estimate.max(1) as f64 * 0.8).min(0.6)),
            [] => (None, 0.5),
        };
        // Some servers count the cap on the answer against the context.
        let smaller_cap = limit.map_or(1024, |limit| limit / 4);
        if self.cap(&cuts.quirks).is_some_and(|cap| stated.contains(&cap) && cap > smaller_cap) {
            cuts.quirks.cap = Some(smaller_cap.max(256));
            return cuts;
        }
        // Servers count an image very differently, so new ones stay whole while text can give way.
        let room = (estimate as f64 * share) as u64;
        let tighter = [Scope::AllText, Scope::Everything]
            .map(|scope| context::make_room(self.question, &cuts, room, scope));
        tighter.into_iter().find(|tighter| *tighter != cuts).unwrap_or(cuts)
    }

    fn cap(&self, quirks: &Quirks) -> Option<u64> {
        let model = self.question.model;
        quirks.cap.or(model.max_output_tokens).or(dialect::api(model.dialect).default_cap())
    }

    fn stated_cap(&self, below: u64) -> Option<u64> {
        self.fault.numbers.iter().copied().filter(|it| (256..below).contains(it)).max()
    }

    fn drop_named_field(&self, quirks: &mut Quirks) {
        let Question { model, tools, schema, .. } = self.question;
        match self.fault.kind {
            Kind::NoToolsWhileReasoning
                if !quirks.no_reasoning_effort && model.dialect == Dialect::Chat =>
            {
                quirks.no_reasoning_effort = true;
            }
            Kind::NoTools | Kind::NoToolsWhileReasoning => quirks.no_tools = !tools.is_empty(),
            Kind::NoJsonMode if schema.is_some() => {
                let is_first = quirks.json_mode == JsonMode::Schema;
                quirks.json_mode = if is_first { JsonMode::Object } else { JsonMode::PromptOnly };
            }
            Kind::NoExtras => quirks.no_extras = true,
            Kind::NoToolImages => quirks.no_tool_images = true,
            Kind::NoMaxTokens if !quirks.cap_by_newer_name && model.dialect == Dialect::Chat => {
                quirks.cap_by_newer_name = true;
            }
            Kind::NoMaxTokens | Kind::CapTooHigh => {
                let lower = |cap| self.stated_cap(cap).unwrap_or(cap / 2);
                quirks.cap = self.cap(quirks).map(lower).filter(|&cap| cap >= 256).or(quirks.cap);
            }
            Kind::NeedsReasoning => quirks.reasoning = ReasoningPolicy::Always,
            Kind::NoReasoning => quirks.reasoning = ReasoningPolicy::None,
            Kind::ImageTooSmall if self.attempt.manifest.shortest_side < PADDED_SIDE => {
                quirks.min_side = PADDED_SIDE
            }
            _ => {}
        }
    }
}
