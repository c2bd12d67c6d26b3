//! Choosing the next change after a refusal.
//!
//! The error's wording chooses what is tried first. If it is unknown, or those changes do not help,
//! they are undone and a fixed ladder follows. The last request that may be sent has every cut at
//! once, so whatever an earlier turn left behind, a plain question is answered.

use super::cuts::{Cuts, asked_at};
use super::sender::Attempt;
use super::steps::{Force, Refusal, Step};
use crate::provider::fault::Kind;
use crate::request::tokens;

pub struct Change {
    /// None for every cut at once.
    pub step: Option<Step>,
    pub cuts: Cuts,
    /// Whether the error's wording chose it.
    pub is_named: bool,
}

#[derive(Default)]
pub struct Ladder {
    /// The kind of the last refusal, and how many of its steps have been taken.
    named: Option<(Kind, usize)>,
    /// The rungs that are left, once the first has been needed.
    rungs: Option<Vec<Step>>,
    /// The request before changes that are to be undone if they do not help.
    undo: Option<(Option<Step>, Attempt)>,
    has_tried_everything: bool,
}

fn named_steps(kind: Kind) -> &'static [Step] {
    match kind {
        Kind::TooManyImages => &[Step::Count; 4],
        Kind::TooLarge => &[Step::RequestBytes; 4],
        Kind::ContextFull => &[Step::Tokens; 4],
        Kind::ImageTooLarge => &[Step::Smaller; 3],
        Kind::BadImage | Kind::BadImageOrNoVision => &[Step::Portable, Step::Search, Step::Again],
        Kind::NoVision => &[Step::Portable],
        Kind::Filtered | Kind::Refused | Kind::Transient => &[],
        _ => &[Step::Field; 2],
    }
}

impl Ladder {
    /// The next request, when `left` more may be sent. It may be the same as an earlier one.
    pub fn next(&mut self, refusal: Refusal<'_>, left: usize) -> Option<Change> {
        let Refusal { question, attempt, fault } = refusal;
        let asked = question.messages.get(asked_at(question)).map_or(0, |it| it.images().count());
        let is_hopeless = fault.kind == Kind::TooManyImages
            && refusal.stated_count().is_some_and(|most| most < asked);
        if left == 0 || is_hopeless {
            return None;
        }
        if left > 1
            && let Some(change) = self.named_change(&refusal, left)
        {
            return Some(change);
        }
        // With a number in it, "does not support images" may be about how many.
        if fault.kind == Kind::NoVision && refusal.stated_count().is_none() {
            let cuts = refusal.take(Step::OldImages, Force::Full, attempt.cuts.clone());
            let change = Change { step: Some(Step::OldImages), is_named: true, cuts };
            return Some(change).filter(|it| it.cuts != attempt.cuts);
        }
        self.rung(refusal, left)
    }

    fn named_change(&mut self, refusal: &Refusal<'_>, left: usize) -> Option<Change> {
        let (attempt, kind) = (refusal.attempt, refusal.fault.kind);
        if self.named.is_some_and(|(last, _)| last != kind) {
            // Other words mean that the last change did help.
            (self.named, self.undo) = (None, None);
        }
        let (_, taken) = self.named.get_or_insert((kind, 0));
        while let Some(&step) = named_steps(kind).get(*taken) {
            *taken += 1;
            let cuts = refusal.take(step, Force::Gentle, attempt.cuts.clone());
            let applies = match step {
                Step::Again => attempt.manifest.images > 0 && left > 2,
                Step::Search => attempt.manifest.old_images > 0 && left > 2,
                _ => cuts != attempt.cuts,
            };
            if applies {
                if !matches!(step, Step::Again | Step::Search | Step::Portable) {
                    self.undo.get_or_insert_with(|| (None, attempt.clone()));
                }
                return Some(Change { step: Some(step), cuts, is_named: true });
            }
        }
        None
    }

    fn rung(&mut self, refusal: Refusal<'_>, left: usize) -> Option<Change> {
        let all = rungs(&refusal);
        let rungs = self.rungs.get_or_insert_with(|| all.clone());
        let changes = |refusal: &Refusal<'_>, step| {
            let cuts = &refusal.attempt.cuts;
            step == Step::Search || refusal.take(step, Force::Full, cuts.clone()) != *cuts
        };
        // A change that did not help is undone, unless there is more of it to try.
        let undone = self.undo.take_if(|(step, _)| {
            step.is_none_or(|step| rungs.first() != Some(&step) || !changes(&refusal, step))
                && left > 1
        });
        if let Some((Some(done), _)) = &undone {
            rungs.retain(|step| step != done);
        }
        let refusal = Refusal {
            attempt: undone.as_ref().map_or(refusal.attempt, |(_, before)| before),
            ..refusal
        };
        let attempt = refusal.attempt;
        rungs.retain(|&step| changes(&refusal, step));

        if rungs.first() == Some(&Step::Search) {
            rungs.remove(0);
            // With slices, or a number in the error, a limit is likelier and needs the requests.
            let is_worth_it = !rungs.contains(&Step::Slices) && refusal.stated_count().is_none();
            if attempt.manifest.old_images > 0 && is_worth_it && left > 4 {
                let cuts = attempt.cuts.clone();
                return Some(Change { step: Some(Step::Search), cuts, is_named: false });
            }
        }
        // Each later rung needs a request, and so does the last resort.
        let spare = left.saturating_sub(rungs.len() + 1);
        let Some(&step) = rungs.first().filter(|_| left > 1) else {
            let every_cut = |cuts, &step| refusal.take(step, Force::Full, cuts);
            let cuts = all.iter().fold(attempt.cuts.clone(), every_cut);
            let is_first = !std::mem::replace(&mut self.has_tried_everything, true);
            return is_first.then_some(Change { step: None, cuts, is_named: false });
        };

        let gentle = (spare > 0 && step != Step::Plain)
            .then(|| refusal.take(step, Force::Gentle, attempt.cuts.clone()));
        let cuts = gentle.filter(|cuts| *cuts != attempt.cuts).unwrap_or_else(|| {
            rungs.remove(0);
            refusal.take(step, Force::Full, attempt.cuts.clone())
        });
        // Old images stay out for the later rungs, since they may be a second cause.
        if step != Step::OldImages {
            self.undo.get_or_insert_with(|| (Some(step), attempt.clone()));
        }
        Some(Change { step: Some(step), cuts, is_named: false })
    }
}

/// The fixed ladder, without the rungs that this refusal rules out.
fn rungs(refusal: &Refusal<'_>) -> Vec<Step> {
    let Refusal { question, attempt, fault } = refusal;
    let mut rungs = vec![
        Step::Search,
        Step::Plain,
        Step::OldImages,
        Step::Slices,
        Step::OldText,
        Step::Smaller,
    ];
    // A few lines of history are unlikely to be the trouble, and worth more than some pixels.
    let text = question.messages.iter().map(tokens::of_words).sum::<u64>();
    if text < 1000 && text < attempt.size.tokens / 4 {
        rungs.swap(4, 5);
    }
    rungs.retain(|step| match (step, fault.kind) {
        // The wording has asked for that already.
        (Step::Search, Kind::BadImage | Kind::BadImageOrNoVision) => false,
        // Content that a filter refuses is not slipped past it, and a failing server needs no blur.
        (Step::Slices | Step::Smaller, Kind::Filtered)
        | (Step::Smaller | Step::Search, Kind::Transient) => false,
        (Step::Plain, kind) => kind == Kind::Refused || attempt.manifest.has_rare_format,
        _ => true,
    });
    rungs
}
