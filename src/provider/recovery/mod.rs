//! Asking a question, and changing the request for as long as the server turns it down.
//!
//! `cuts` says what a request does without, `steps` how that can be tightened, and `ladder` which
//! step comes next. Only a change that has led to an answer is kept, in `lessons`.

mod context;
mod cuts;
mod ladder;
mod lessons;
mod report;
mod search;
mod sender;
mod steps;
mod summary;

use bytes::Bytes;

use self::context::Scope;
pub use self::cuts::Cuts;
use self::cuts::{Quirks, asked_at};
use self::ladder::{Change, Ladder};
pub use self::lessons::Lessons;
use self::lessons::{Cut, Tried};
use self::search::Finding;
use self::sender::{Attempt, MAX_REQUESTS, Sender};
use self::steps::{Refusal, Step};
use super::answer::Listener;
use super::fault::{Fault, Kind};
use super::{Provider, Question, Reply, Unanswered};
use crate::records::{Author, Failure, Message, Part, Role, Trim};
use crate::sync::lock;

pub struct Recovery<'a> {
    question: &'a Question<'a>,
    sender: Sender<'a>,
    /// What was known of the server when the question was asked.
    lessons: Lessons,
    /// The cuts that the user has been told of already.
    known_cuts: Cuts,
    tried: Vec<Tried>,
    /// The faults may have passed by themselves, so nothing is to be learned from an answer.
    may_be_chance: bool,
    /// The key, the model's name and the address have been shown to work.
    has_checked_settings: bool,
}

impl<'a> Recovery<'a> {
    pub fn new(provider: &'a Provider, question: &'a Question<'a>) -> Self {
        let lessons = lock(&provider.lessons).get(&question.model.id).cloned().unwrap_or_default();
        let mut known_cuts = question.cuts.clone();
        if known_cuts.quirks == Quirks::default() {
            known_cuts.quirks = lessons.quirks.clone();
        }
        let sender = Sender::new(provider, question.model, known_cuts.quirks.clone());
        Self {
            question,
            sender,
            lessons,
            known_cuts,
            tried: Vec::new(),
            may_be_chance: false,
            has_checked_settings: false,
        }
    }

    pub async fn first_request(mut self) -> Result<Bytes, Failure> {
        self.sender.requests_left = 0;
        let (attempt, body) = self.first_attempt().await?;
        self.tell(&attempt);
        Ok(body)
    }

    pub async fn compact(mut self) -> Result<Trim, Failure> {
        summary::of_everything(&mut self.sender, self.question).await
    }

    pub async fn run(mut self, mut listener: Option<&mut Listener>) -> Result<Reply, Unanswered> {
        let question = self.question;
        question.model.endpoint()?;
        let (mut attempt, mut body) = self.first_attempt().await?;
        let (first_trim, had_images) = (attempt.cuts.trim.clone(), attempt.manifest.images > 0);
        let (mut ladder, mut refused_bodies) = (Ladder::default(), Vec::new());
        loop {
            self.sender.quirks.clone_from(&attempt.cuts.quirks);
            let fault =
                match self.sender.send(question, body.clone(), listener.as_deref_mut()).await {
                    Ok(parts) => return Ok(self.reply(parts, attempt, first_trim)),
                    Err(fault) => fault,
                };
            refused_bodies.push(blake3::hash(&body));
            let unanswered = fault.explain(question.model, had_images);
            let Some(fault) = self.find_refusal(fault).await else { return Err(unanswered) };

            // A change that leaves the body as it was costs no request.
            loop {
                let refusal = Refusal { question, attempt: &attempt, fault: &fault };
                let stated_count = refusal.stated_count();
                let Some(change) = ladder.next(refusal, self.sender.requests_left) else {
                    return Err(unanswered);
                };
                let tried = Tried {
                    step: change.step,
                    kind: fault.kind,
                    refused: attempt.size,
                    stated_count,
                };
                let Some(cuts) = self.prepare(change, &attempt).await else { continue };
                (attempt, body) = self.sender.build(question, cuts).await?;
                let is_meant_again = matches!(tried.step, Some(Step::Again | Step::Plain));
                if is_meant_again || !refused_bodies.contains(&blake3::hash(&body)) {
                    self.tried.push(tried);
                    break;
                }
            }
        }
    }

    /// The request with the cuts that are known to be needed.
    async fn first_attempt(&mut self) -> Result<(Attempt, Bytes), Failure> {
        let (question, mut cuts) = (self.question, self.known_cuts.clone());
        if let Some(room) = context::declared_room(question) {
            cuts = context::make_room(question, &cuts, room, Scope::Everything);
            summary::complete(&mut self.sender, question, &mut cuts).await;
        }
        let (attempt, body) = self.sender.build(question, cuts.clone()).await?;
        let asked = question.messages.get(asked_at(question)).map_or(0, |it| it.images().count());
        for cut in self.lessons.cuts_for(attempt.size) {
            match cut {
                Cut::Images(most) if most >= asked => cuts.max_images = Some(most),
                Cut::Images(_) => {}
                Cut::OldImages(most) => cuts.max_old_images = Some(most),
                Cut::RequestBytes(most) => cuts.max_request_bytes = Some(most),
                Cut::Tokens(room) => {
                    cuts = context::make_room(question, &cuts, room, Scope::AllText);
                    summary::complete(&mut self.sender, question, &mut cuts).await;
                }
            }
        }
        if cuts == attempt.cuts {
            Ok((attempt, body))
        } else {
            self.sender.build(question, cuts).await
        }
    }

    /// The fault as a refusal that a changed request may cure, if it is one or may be one.
    async fn find_refusal(&mut self, fault: Fault) -> Option<Fault> {
        let has_history = self.question.messages.iter().any(|it| it.role == Role::Assistant);
        let kind = match fault.kind {
            kind if kind.is_refusal() => kind,
            _ if fault.is_final => return None,
            // It has failed each time, so the cause may be in the request after all.
            Kind::Transient | Kind::RateLimited | Kind::Quota
                if fault.may_be_refusal || has_history =>
            {
                self.sender.stop_retrying();
                Kind::Transient
            }
            _ if !has_history => return None,
            Kind::Stopped => Kind::Filtered,
            Kind::Length if fault.may_be_refusal => Kind::ContextFull,
            Kind::Empty if fault.may_be_refusal => Kind::Transient,
            _ if fault.may_be_refusal => Kind::Refused,
            Kind::Key | Kind::Balance | Kind::UnknownModel | Kind::WrongAddress => {
                self.are_settings_good().await.then_some(Kind::Refused)?
            }
            _ => return None,
        };
        self.may_be_chance |= kind == Kind::Transient || fault.kind == Kind::Stopped;
        Some(fault.with_kind(kind))
    }

    /// An error may only seem to blame a setting, as when it quotes the user's words.
    /// Then a request of two words is answered.
    async fn are_settings_good(&mut self) -> bool {
        if !self.has_checked_settings && self.sender.requests_left > 1 {
            let message = Message::new(Role::User, "Reply OK.");
            let outcome = self.sender.ask_aside("settings check", message).await;
            self.has_checked_settings = matches!(outcome, Ok(_) | Err(Kind::Length | Kind::Empty));
        }
        self.has_checked_settings
    }

    /// Sends the requests that a change needs before it can be tried.
    async fn prepare(&mut self, change: Change, refused: &Attempt) -> Option<Cuts> {
        let Change { step, mut cuts, is_named } = change;
        if step == Some(Step::Search) {
            match search::find(
                &mut self.sender,
                self.question,
                &refused.manifest.old_numbers,
                is_named,
            )
            .await
            {
                Finding::Refused(number) => cuts.refused.push(number),
                Finding::Among(numbers) => cuts.suspects = numbers,
                Finding::AtMost(count) => cuts.max_old_images = Some(count),
                Finding::Nothing => return None,
            }
        }
        summary::complete(&mut self.sender, self.question, &mut cuts).await;
        Some(cuts)
    }

    fn reply(self, parts: Vec<Part>, attempt: Attempt, first_trim: Trim) -> Reply {
        self.tell(&attempt);
        let (Sender { provider, server, requests_left, usage, .. }, model) =
            (self.sender, self.question.model);
        if !self.may_be_chance {
            lock(&provider.lessons)
                .entry(model.id.clone())
                .or_default()
                .learn(&attempt, &self.tried);
        }
        let Attempt { cuts, manifest, size } = attempt;
        let author = Author {
            model: model.id.clone(),
            dialect: model.dialect,
            server,
            prefix: manifest.prefix,
            estimated_tokens: size.tokens,
            counted_tokens: if requests_left + 1 == MAX_REQUESTS { usage.prompt_tokens } else { 0 },
        };
        // After every cut at once, old text is known to be the cause only if no image was left.
        let is_unsure =
            self.tried.last().is_some_and(|it| it.step.is_none() && it.refused.images > 0);
        let trim = if self.may_be_chance || is_unsure { first_trim } else { cuts.trim.clone() };
        Reply {
            message: Message { author: Some(author), ..Message::of(Role::Assistant, parts) },
            usage,
            refused: cuts.refused_since(&self.known_cuts).collect(),
            trim: Some(trim).filter(|trim| *trim != self.known_cuts.trim),
            cuts,
        }
    }

    fn tell(&self, attempt: &Attempt) {
        for line in report::lines(self.question, &self.known_cuts, attempt) {
            self.sender.provider.events.warn(line);
        }
    }
}
