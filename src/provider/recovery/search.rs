//! Finding the old image that a server refuses. It never says which, so a few are sent at a time.

use super::Recovery;
use super::cuts::{Cuts, asked_at};
use crate::provider::Question;
use crate::provider::fault::Kind;
use crate::records::{Image, Message, Role};

pub enum Finding {
    /// This one was refused alone.
    Refused(u32),
    /// One of these is, and no request is left to tell which.
    Among(Vec<u32>),
    /// No old image is to blame, or the server's answers tell nothing.
    Nothing,
}

impl Recovery<'_> {
    /// Halves the images with these numbers until one is left, and keeps `reserve` requests back.
    pub(super) async fn search(
        &mut self,
        numbers: &[u32],
        checks_new: bool,
        reserve: usize,
    ) -> Finding {
        let (earlier, turn) = self.question.messages.split_at(asked_at(self.question));
        let new: Vec<_> = turn.iter().flat_map(Message::images).collect();
        // A new image is the likelier cause, and then no old one need be paid for.
        if checks_new && !new.is_empty() && self.refuses(&new).await != Some(false) {
            return Finding::Nothing;
        }
        let old: Vec<_> = earlier.iter().flat_map(Message::images).collect();
        let mut suspects: Vec<_> = numbers
            .iter()
            .filter_map(|&number| old.iter().copied().rfind(|it| it.number() == number))
            .collect();
        let all = suspects.len();
        while self.requests_left > reserve && !suspects.is_empty() {
            let rest = suspects.split_off(suspects.len().div_ceil(2));
            match (self.refuses(&suspects).await, &suspects[..]) {
                (None, _) => return Finding::Nothing,
                (Some(true), [alone]) => return Finding::Refused(alone.number()),
                (Some(true), _) => {}
                (Some(false), _) => suspects = rest,
            }
        }
        match suspects.len() {
            narrowed if (1..all).contains(&narrowed) => {
                Finding::Among(suspects.iter().map(|it| it.number()).collect())
            }
            _ => Finding::Nothing,
        }
    }

    /// Whether a request of these images and nothing else is refused.
    async fn refuses(&mut self, images: &[&Image]) -> Option<bool> {
        let wholes = images.iter().map(|&image| Image {
            slices: Vec::new(),
            omitted: None,
            ..image.clone()
        });
        let message = Message::new(Role::User, "Reply OK.").with_images(wholes);
        let mut cuts = Cuts { quirks: self.quirks.clone(), ..Cuts::default() };
        cuts.quirks.portable_formats = true;
        match self
            .ask_aside(Question { cuts, ..Question::new(self.question.model, vec![message]) })
            .await
        {
            Ok(_) | Err(Kind::Length | Kind::Stopped | Kind::Empty) => Some(false),
            Err(Kind::BadImage | Kind::BadImageOrNoVision | Kind::Filtered | Kind::Refused) => {
                Some(true)
            }
            Err(_) => None,
        }
    }
}
