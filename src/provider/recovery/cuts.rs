//! What a request does without, and the request that this leaves.

use std::num::{NonZeroU32, NonZeroU64};

use super::context;
use crate::dialect::{Cap, JsonMode, Request};
use crate::provider::Question;
use crate::records::{Dialect, Image, MediaType, Message, Role, Trim};
use crate::request::{Converter, Job, ReasoningPolicy, budget_under};
use crate::settings::Model;

/// Changes to a request's form, which cost none of its content.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Quirks {
    pub no_tools: bool,
    pub no_reasoning_effort: bool,
    pub no_extras: bool,
    pub no_tool_images: bool,
    pub portable_formats: bool,
    pub min_side: u32,
    pub cap_by_newer_name: bool,
    pub cap: Option<u64>,
    pub reasoning: ReasoningPolicy,
    pub json_mode: JsonMode,
}

impl Quirks {
    /// Whether the request has lost all its optional fields, as no one error asks for.
    pub fn is_plain(&self) -> bool {
        self.no_extras && self.no_tool_images && self.json_mode == JsonMode::PromptOnly
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Cuts {
    pub(super) quirks: Quirks,
    pub(super) max_images: Option<usize>,
    pub(super) max_request_bytes: Option<u64>,
    pub(super) max_image_bytes: Option<u64>,
    pub(super) max_side: Option<u32>,
    /// How many images of earlier turns may go, the newest ones.
    pub(super) max_old_images: Option<usize>,
    /// Old images among which one is refused.
    pub(super) suspects: Vec<u32>,
    /// Old images that were refused alone.
    pub(super) refused: Vec<u32>,
    pub(super) trim: Trim,
    /// Set while the trim's summary still lacks some of its turns.
    pub(super) unwritten: Option<UnwrittenSummary>,
    /// How much of each tool result of this turn may go.
    pub(super) max_result_bytes: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct UnwrittenSummary {
    pub first_turn: usize,
    /// The tokens that the context has room for.
    pub room: u64,
}

impl From<Trim> for Cuts {
    fn from(trim: Trim) -> Self {
        Self { trim, ..Self::default() }
    }
}

/// The index of the user's message that is being answered.
pub fn asked_at(question: &Question<'_>) -> usize {
    let mut asked = question.messages.iter().enumerate().filter(|(_, it)| it.role == Role::User);
    let found = if question.is_conversation { asked.next_back() } else { asked.next() };
    found.map_or(0, |(index, _)| index)
}

impl Cuts {
    pub(super) fn refused_since(&self, before: &Self) -> impl Iterator<Item = u32> {
        self.refused.iter().copied().filter(|number| !before.refused.contains(number))
    }

    /// The messages that are left, and the index of the question among them.
    pub(super) fn messages(&self, question: &Question<'_>) -> (Vec<Message>, usize) {
        let (earlier, turn) = question.messages.split_at(asked_at(question));
        let mut messages = context::trimmed(earlier, &self.trim);
        let mut kept = 0;
        for message in messages.iter_mut().rev() {
            message.leave_out(|image| self.refused.contains(&image.number()), Image::REFUSED);
            // They are visited oldest first, and it is the newest that stay.
            let count = message.images().count();
            let mut excess =
                (kept + count).saturating_sub(self.max_old_images.unwrap_or(usize::MAX));
            kept += count - excess.min(count);
            let is_out = |image: &Image| {
                let is_excess = excess > 0;
                excess = excess.saturating_sub(1);
                is_excess || self.suspects.contains(&image.number())
            };
            message.leave_out(is_out, "the server refused the request with it");
        }
        let asked = messages.len();
        messages.extend(context::with_results_cut(turn, self.max_result_bytes));
        (messages, asked)
    }

    /// The model, with its limits tightened.
    pub(super) fn model(&self, model: &Model) -> Model {
        fn tighten<T: Ord + Copy>(limit: &mut Option<T>, cut: Option<T>) {
            *limit = limit.iter().copied().chain(cut).min();
        }
        let mut model = model.clone();
        let limits = &mut model.image;
        tighten(
            &mut limits.max_images,
            self.max_images.and_then(|most| NonZeroU32::new(most as u32)),
        );
        tighten(&mut limits.max_request_bytes, self.max_request_bytes.and_then(NonZeroU64::new));
        tighten(&mut limits.max_bytes, self.max_image_bytes.and_then(NonZeroU64::new));
        tighten(&mut limits.max_side, self.max_side.and_then(NonZeroU32::new));
        limits.min_side = limits.min_side.max(Some(self.quirks.min_side));
        if self.quirks.portable_formats {
            let mut formats = budget_under(limits).formats;
            formats.retain(|format| MediaType::PORTABLE.contains(format));
            limits.formats = Some(formats);
        }
        tighten(&mut model.max_output_tokens, self.quirks.cap);
        if self.quirks.no_reasoning_effort {
            model.options.insert("reasoning_effort".into(), "none".into());
        }
        model
    }

    pub(super) fn job(&self, question: &Question<'_>, server: &str) -> Job {
        let (model, quirks, (messages, asked)) =
            (self.model(question.model), &self.quirks, self.messages(question));
        let has_tools = model.takes_tools && !quirks.no_tools;
        let request = Request {
            is_conversation: question.is_conversation,
            messages,
            tools: if has_tools { question.tools.into() } else { Vec::new() },
            schema: question.schema.map(|schema| (schema.clone(), quirks.json_mode)),
            stream: model.options.get("stream").is_none_or(|stream| stream == true),
            no_extras: quirks.no_extras,
            cap: model
                .max_output_tokens
                .map(|tokens| Cap { tokens, by_newer_name: quirks.cap_by_newer_name }),
            ..Request::default()
        };
        let converter = Converter {
            writes_files: question.writes_files,
            moves_tool_images: model.dialect == Dialect::Chat || quirks.no_tool_images,
            server: server.into(),
            reasoning: quirks.reasoning,
            ..Converter::new(model)
        };
        Job { converter, request, question: Some(asked) }
    }
}
