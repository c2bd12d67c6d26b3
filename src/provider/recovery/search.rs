//! Finding the old image that a server refuses. It never says which, so a few are sent at a time.

use super::cuts::asked_at;
use super::sender::Sender;
use crate::provider::Question;
use crate::provider::fault::Kind;
use crate::records::{Image, Message, Role};

/// Requests that are kept back for the answer, and for the last resort.
const RESERVE: usize = 2;

pub enum Finding {
    /// This one was refused alone.
    Refused(u32),
    /// One of these is, and no request is left to tell which.
    Among(Vec<u32>),
    /// They are refused together and not apart. There is room for this many.
    AtMost(usize),
    /// No old image is to blame, or the server's answers tell nothing.
    Nothing,
}

/// Halves the old images with these numbers until one is left.
/// `is_named` says that the error blamed an image, so it need not be shown that one is at fault.
pub async fn find(
    sender: &mut Sender<'_>,
    question: &Question<'_>,
    numbers: &[u32],
    is_named: bool,
) -> Finding {
    let (earlier, turn) = question.messages.split_at(asked_at(question));
    let old =
        |&number: &u32| earlier.iter().flat_map(Message::images).rfind(|it| it.number() == number);
    let mut suspects: Vec<_> = numbers.iter().filter_map(old).collect();
    let new: Vec<_> = turn.iter().flat_map(Message::images).collect();
    let is_old_to_blame = match is_named {
        true => new.is_empty() || refuses(sender, &new).await == Some(false),
        false => refuses(sender, &suspects).await == Some(true),
    };
    match suspects[..] {
        _ if !is_old_to_blame => return Finding::Nothing,
        [alone] if !is_named => return Finding::Refused(alone.number()),
        _ => {}
    }
    let (all, mut most_taken) = (suspects.len(), 0);
    while sender.requests_left > RESERVE && !suspects.is_empty() {
        let rest = suspects.split_off(suspects.len().div_ceil(2));
        match (refuses(sender, &suspects).await, &suspects[..]) {
            (None, _) => return Finding::Nothing,
            (Some(true), [alone]) => return Finding::Refused(alone.number()),
            (Some(true), _) => {}
            (Some(false), _) => (most_taken, suspects) = (most_taken.max(suspects.len()), rest),
        }
    }
    match suspects.len() {
        0 if !is_named => Finding::AtMost(most_taken.saturating_sub(new.len())),
        left if (1..all).contains(&left) => {
            Finding::Among(suspects.iter().map(|it| it.number()).collect())
        }
        _ => Finding::Nothing,
    }
}

/// Whether a request of these images and nothing else is refused.
async fn refuses(sender: &mut Sender<'_>, images: &[&Image]) -> Option<bool> {
    let whole = |&image: &&Image| Image { slices: Vec::new(), omitted: None, ..image.clone() };
    let message = Message::new(Role::User, "Reply OK.").with_images(images.iter().map(whole));
    match sender.ask_aside("image check", message).await {
        Ok(_) | Err(Kind::Length | Kind::Empty) => Some(false),
        Err(Kind::BadImage | Kind::BadImageOrNoVision | Kind::Filtered | Kind::Refused) => {
            Some(true)
        }
        Err(_) => None,
    }
}
