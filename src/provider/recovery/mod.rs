//! Asking a question, and changing the request for as long as the server turns it down.
//!
//! `cuts` says what a request does without, `steps` how that can be tightened, and `ladder` which
//! step comes next. Only a change that has led to an answer is kept, in `lessons`.

mod context;
mod cuts;
mod ladder;
mod lessons;
mod search;
mod steps;
mod summary;

use bytes::Bytes;

use self::context::Scope;
pub use self::cuts::Cuts;
use self::cuts::{Quirks, UnwrittenSummary, asked_at};
use self::ladder::{Change, Ladder};
pub use self::lessons::Lessons;
use self::lessons::{Cut, Lesson};
use self::search::Finding;
use self::steps::{Refusal, Step};
use super::answer::Listener;
use super::fault::{Fault, Kind};
use super::retry::{Call, TRANSIENT_RETRIES};
use super::{Provider, Question, Reply, Unanswered};
use crate::records::{Author, Code, Failure, Message, Part, Role, Trim, Usage};
use crate::request::{Manifest, tokens};
use crate::sync::lock;

/// For one answer, with the requests that find a bad image or write a summary.
const MAX_REQUESTS: usize = 8;
/// What `/compact` takes a model's context to be, where that is not declared.
const DEFAULT_ROOM: u64 = 64_000;

#[derive(Debug, Clone, Copy, Default)]
struct Size {
    images: usize,
    bytes: u64,
    tokens: u64,
}

/// One form of the request.
#[derive(Clone)]
struct Attempt {
    cuts: Cuts,
    manifest: Manifest,
    size: Size,
}

/// A change that was made, and the request that it was made to.
struct Tried {
    step: Option<Step>,
    kind: Kind,
    refused: Size,
    stated_count: Option<usize>,
}

pub struct Recovery<'a> {
    provider: &'a Provider,
    question: &'a Question<'a>,
    /// A hash of the server's address.
    server: String,
    /// Those of the request that was sent last.
    quirks: Quirks,
    requests_left: usize,
    may_retry: bool,
    /// The faults may have passed by themselves, so nothing is to be learned from an answer.
    may_be_chance: bool,
    usage: Usage,
}

impl<'a> Recovery<'a> {
    pub fn new(provider: &'a Provider, question: &'a Question<'a>) -> Self {
        let address = question
            .model
            .endpoint()
            .map(|endpoint| endpoint.url("").origin().ascii_serialization());
        let server = blake3::hash(address.unwrap_or_default().as_bytes()).to_hex()[..16].into();
        let (quirks, usage) = Default::default();
        Self {
            provider,
            question,
            server,
            quirks,
            requests_left: MAX_REQUESTS,
            may_retry: true,
            may_be_chance: false,
            usage,
        }
    }

    pub async fn first_request(mut self) -> Result<Bytes, Failure> {
        self.requests_left = 0;
        let (attempt, body) = self.first_attempt().await?;
        self.tell(&attempt);
        Ok(body)
    }

    pub async fn run(mut self, mut listener: Option<&mut Listener>) -> Result<Reply, Unanswered> {
        let (question, endpoint) = (self.question, self.question.model.endpoint()?);
        let (mut attempt, mut body) = self.first_attempt().await?;
        let (first_trim, had_images) = (attempt.cuts.trim.clone(), attempt.manifest.images > 0);
        let (mut ladder, mut tried, mut refused_bodies) =
            (Ladder::default(), Vec::new(), Vec::new());
        loop {
            self.requests_left = self.requests_left.saturating_sub(1);
            self.quirks.clone_from(&attempt.cuts.quirks);
            let call = Call { question, endpoint, body, may_retry: self.may_retry };
            let fault =
                match call.send(self.provider, listener.as_deref_mut(), &mut self.usage).await {
                    Ok(parts) => return Ok(self.succeed(parts, attempt, &tried, first_trim)),
                    Err(fault) => fault,
                };
            refused_bodies.push(blake3::hash(&call.body));
            drop(call);
            let unanswered = fault.explain(question.model, had_images);
            let Some(fault) = self.as_refusal(fault) else { return Err(unanswered) };

            loop {
                let change = ladder
                    .next(question, &attempt, &fault, self.requests_left)
                    .ok_or_else(|| unanswered.clone())?;
                let stated_count =
                    Refusal { question, attempt: &attempt, fault: &fault }.stated_count();
                let step = change.step;
                let Some(cuts) = self.prepare(change, &attempt).await else { continue };
                let refused = attempt.size;
                (attempt, body) = self.build(cuts).await?;
                let is_meant_again = matches!(step, Some(Step::Again | Step::Plain));
                if is_meant_again || !refused_bodies.contains(&blake3::hash(&body)) {
                    tried.push(Tried { step, kind: fault.kind, refused, stated_count });
                    break;
                }
            }
        }
    }

    /// The fault as a refusal that a changed request may cure, if it is one or may be one.
    fn as_refusal(&mut self, fault: Fault) -> Option<Fault> {
        let has_history = self.question.messages.iter().any(|it| it.role == Role::Assistant);
        let kind = match fault.kind {
            kind if kind.is_refusal() => kind,
            _ if !fault.may_be_refusal || fault.is_final => return None,
            // It has failed each time, so the cause may be in the request after all.
            Kind::Transient => {
                if std::mem::take(&mut self.may_retry) {
                    self.requests_left =
                        self.requests_left.saturating_sub(TRANSIENT_RETRIES as usize);
                }
                self.may_be_chance = true;
                Kind::Transient
            }
            _ if !has_history => return None,
            Kind::Stopped => {
                self.may_be_chance = true;
                Kind::Filtered
            }
            _ => Kind::Refused,
        };
        Some(fault.with_kind(kind))
    }

    pub async fn compact(mut self) -> Result<Trim, Failure> {
        let (before, (_, turns)) =
            (&self.question.cuts.trim, context::turns(&self.question.messages));
        self.quirks = self.lessons().quirks;
        let mut trim = Trim {
            noted_turns: turns.len(),
            summarised_turns: turns.len(),
            summary: String::new(),
        };
        let new = turns.get(before.summarised_turns..).unwrap_or_default();
        if new.is_empty() {
            return Ok(before.clone());
        }
        let mut room = context::declared_room(self.question).unwrap_or(DEFAULT_ROOM);
        loop {
            match self.ask_for_summary(&before.summary, new, room).await {
                Ok(summary) => trim.summary = summary,
                Err(kind) if kind.is_refusal() && self.requests_left > MAX_REQUESTS / 2 => {
                    room /= 4;
                    continue;
                }
                Err(_) => {
                    let message = format!("{} gave no summary", self.question.model.id);
                    return Err(Failure::new(
                        Code::BadAnswer,
                        message,
                        "Nothing was changed. Try again.",
                    ));
                }
            }
            return Ok(trim);
        }
    }

    /// The request with the cuts that are known to be needed.
    async fn first_attempt(&mut self) -> Result<(Attempt, Bytes), Failure> {
        let (question, lessons) = (self.question, self.lessons());
        let mut cuts = question.cuts.clone();
        if cuts.quirks == Quirks::default() {
            cuts.quirks = lessons.quirks.clone();
        }
        self.quirks.clone_from(&cuts.quirks);
        if let Some(room) = context::declared_room(question) {
            cuts = self.make_room(&cuts, room).await;
        }
        let (attempt, body) = self.build(cuts).await?;
        let mut cuts = attempt.cuts.clone();
        let least = question.messages.get(asked_at(question)).map_or(0, |it| it.images().count());
        for cut in lessons.cuts_for(attempt.size) {
            match cut {
                Cut::Images(most) if most >= least => cuts.max_images = Some(most),
                Cut::Images(_) => {}
                Cut::OldImages(most) => cuts.max_old_images = Some(most),
                Cut::RequestBytes(most) => cuts.max_request_bytes = Some(most),
                Cut::Tokens(room) => cuts = self.make_room(&cuts, room).await,
            }
        }
        if cuts == attempt.cuts { Ok((attempt, body)) } else { self.build(cuts).await }
    }

    async fn make_room(&mut self, cuts: &Cuts, room: u64) -> Cuts {
        let tighter = context::make_room(self.question, cuts, room, Scope::Everything);
        self.with_summary(tighter).await
    }

    /// Sends the requests that a change needs before it can be tried.
    async fn prepare(&mut self, change: Change, refused: &Attempt) -> Option<Cuts> {
        let Change { step, mut cuts, is_named } = change;
        match step {
            Some(Step::Search) => {
                match self.search(&refused.manifest.old_numbers, is_named).await {
                    Finding::Refused(number) => cuts.refused.push(number),
                    Finding::Among(numbers) => cuts.suspects = numbers,
                    Finding::AtMost(count) => cuts.max_old_images = Some(count),
                    Finding::Nothing => return None,
                }
            }
            _ => cuts = self.with_summary(cuts).await,
        }
        Some(cuts)
    }

    /// Writes the summary that `cuts` lack. Excerpts stand in if the model gives none.
    async fn with_summary(&mut self, mut cuts: Cuts) -> Cuts {
        if let Some(UnwrittenSummary { first_turn, room }) = cuts.unwritten.take() {
            let (before, (_, turns)) =
                (&cuts.trim.summary, context::turns(&self.question.messages));
            let new = turns.get(first_turn..cuts.trim.summarised_turns).unwrap_or_default();
            let written = match self.requests_left {
                2.. => self.ask_for_summary(before, new, room).await.ok(),
                _ => None,
            };
            cuts.trim.summary =
                written.unwrap_or_else(|| summary::excerpts(before, new, summary::max_bytes(room)));
        }
        cuts
    }

    async fn ask_for_summary(
        &mut self,
        before: &str,
        turns: &[&[Message]],
        room: u64,
    ) -> Result<String, Kind> {
        let bytes = (room.saturating_mul(tokens::BYTES_PER_TOKEN) / 3 * 2) as usize;
        let cuts = Cuts { quirks: self.quirks.clone(), ..Cuts::default() };
        let messages = vec![summary::request(before, turns, bytes)];
        let question = Question {
            cuts,
            agent: Some("summary"),
            ..Question::new(self.question.model, messages)
        };
        let text = self.ask_aside(question).await?;
        Ok(summary::clip(text.trim(), summary::max_bytes(room)).into())
    }

    /// One request beside the question, whose text is not shown.
    async fn ask_aside(&mut self, question: Question<'_>) -> Result<String, Kind> {
        let endpoint = question.model.endpoint().map_err(|_| Kind::WrongAddress)?;
        let job = question.cuts.job(&question, &self.server);
        let (_, body) = self.provider.build(job).await.map_err(|_| Kind::TooManyImages)?;
        self.requests_left = self.requests_left.saturating_sub(1);
        let call = Call { question: &question, endpoint, body, may_retry: self.may_retry };
        let kind = |fault: Fault| match fault.kind {
            Kind::Key | Kind::WrongAddress if fault.may_be_refusal => Kind::Refused,
            kind => kind,
        };
        let parts = call.send(self.provider, None, &mut self.usage).await.map_err(kind)?;
        Ok(Message::of(Role::Assistant, parts).text())
    }

    async fn build(&self, cuts: Cuts) -> Result<(Attempt, Bytes), Failure> {
        let job = cuts.job(self.question, &self.server);
        let tokens =
            tokens::of_request(&job.request.messages, &job.request.tools, &job.converter.model);
        let (manifest, body) = self.provider.build(job).await?;
        let size = Size { images: manifest.images, bytes: body.len() as u64, tokens };
        Ok((Attempt { cuts, manifest, size }, body))
    }

    fn succeed(
        self,
        parts: Vec<Part>,
        attempt: Attempt,
        tried: &[Tried],
        first_trim: Trim,
    ) -> Reply {
        self.tell(&attempt);
        self.learn(&attempt, tried);
        let (model, Attempt { cuts, manifest, size }) = (self.question.model, attempt);
        let author = Author {
            model: model.id.clone(),
            dialect: model.dialect,
            server: self.server,
            prefix: manifest.prefix,
            estimated_tokens: size.tokens,
            counted_tokens: if self.requests_left + 1 == MAX_REQUESTS {
                self.usage.prompt_tokens
            } else {
                0
            },
        };
        // After every cut at once, old text is known to be the cause only if no image was left.
        let is_unsure =
            tried.last().is_some_and(|last| last.step.is_none() && last.refused.images > 0);
        let trim = if self.may_be_chance || is_unsure { first_trim } else { cuts.trim.clone() };
        let refused =
            cuts.refused.iter().copied().filter(|it| !self.question.cuts.refused.contains(it));
        Reply {
            message: Message { author: Some(author), ..Message::of(Role::Assistant, parts) },
            usage: self.usage,
            refused: refused.collect(),
            trim: Some(trim).filter(|trim| *trim != self.question.cuts.trim),
            cuts,
        }
    }

    fn tell(&self, attempt: &Attempt) {
        let (model, mut before) = (self.question.model, self.question.cuts.clone());
        if before.quirks == Quirks::default() {
            before.quirks = self.lessons().quirks;
        }
        let images = self.question.messages.iter().flat_map(Message::images);
        let is_news =
            |number| attempt.cuts.refused.contains(&number) && !before.refused.contains(&number);
        let refused = images.filter(|image| is_news(image.number())).map(|image| {
            let (label, name, number) = (image.label(), image.name(), image.number());
            format!("{label} ({name}) was refused by {} and is left out for it; /restore {number} undoes that", model.id)
        });
        let lines = lessons::report(&model.id, &before, attempt).into_iter().chain(refused);
        lines
            .chain(attempt.manifest.warnings.clone())
            .for_each(|line| self.provider.events.warn(line));
    }

    fn learn(&self, taken: &Attempt, tried: &[Tried]) {
        let mut all = lock(&self.provider.lessons);
        let lessons = all.entry(self.question.model.id.clone()).or_default();
        let has_tried = |step| tried.iter().any(|it| it.step == step);
        if has_tried(None) || self.may_be_chance || tried.is_empty() {
            return;
        }
        if taken.cuts.quirks.no_tool_images
            && has_tried(Some(Step::Plain))
            && !std::mem::replace(&mut lessons.plain_helped_once, true)
        {
            lessons.quirks.portable_formats |= taken.cuts.quirks.portable_formats;
        } else {
            lessons.quirks = taken.cuts.quirks.clone();
        }
        // The last change for each kind of refusal is the one that ended it.
        for run in tried.chunk_by(|a, b| a.kind == b.kind) {
            if let Some(Tried { step: Some(step), refused, stated_count, .. }) = run.last()
                && let Some(lesson) = Lesson::of(*step, *refused, *stated_count, taken)
            {
                lessons.add(lesson);
            }
        }
    }

    fn lessons(&self) -> Lessons {
        lock(&self.provider.lessons).get(&self.question.model.id).cloned().unwrap_or_default()
    }
}
