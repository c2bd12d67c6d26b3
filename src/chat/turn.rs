//! Sending a message, and keeping it if it gets no answer.

use super::{Aside, Chat, labels, offer_vision, prompt};
use crate::agent::{Question, Stop};
use crate::records::{Message, Part};

/// How far a question got.
#[derive(PartialEq)]
pub(super) enum Progress {
    /// It has not joined the conversation.
    Unanswered,
    CutOff,
    Whole,
}

/// A question's own text. What follows its images is the description that --auto-describe added.
pub(super) fn words_of(question: &Message) -> String {
    question.parts.iter().map_while(Part::as_text).collect::<Vec<_>>().join("\n")
}

impl Chat<'_> {
    pub(super) async fn send(&mut self, message: String) {
        // It stays in the draft until the conversation has it.
        self.prompt.composer.put_aside(message);
        let is_answered = self.lock_conversation().await && {
            let prompt = self.prompt.composer.aside().to_owned();
            self.note_what_goes_as_text(&prompt);
            self.ask(self.question(prompt)).await != Progress::Unanswered
        };
        if !is_answered {
            self.keep_unanswered(Aside::Unanswered);
        }
        self.end_turn();
    }

    fn question(&self, text: String) -> Question {
        let composer = &self.prompt.composer;
        let question = Question { images: composer.images_in(&text), ..Question::default() };
        if !composer.names_piped_path(&text) {
            return Question { prompt: text, ..question };
        }
        self.screen.aside((
            "A path that was piped in gives the model no access. Name it in another message for that.",
            "来自管道的路径不会授权模型读取。如需授权，请在另一条消息中写出它。",
        ));
        Question { typed: composer.typed_paths(&text), piped: text, ..question }
    }

    /// Asks the question that is set aside.
    pub(super) async fn ask(&mut self, question: Question) -> Progress {
        let before = self.session.conversation.history().count();
        let mut outcome = self.prompt.during(self.session.ask(question.clone(), None)).await;
        if let Err(Stop::CannotSee(_)) = &outcome
            && self.session.conversation.history().count() == before
            && self.prompt.during(offer_vision(self.session, &self.screen)).await
        {
            self.found_text_only.push(self.session.model.id.clone());
            outcome = self.prompt.during(self.session.ask(question, None)).await;
        }
        if let Err(stop) = &outcome {
            self.report_stop(stop);
        }
        self.is_warned = false;
        if self.session.conversation.history().count() <= before {
            return Progress::Unanswered;
        }
        self.prompt.composer.mark_sent();
        self.aside = Aside::Draft;
        if outcome.is_ok() { Progress::Whole } else { Progress::CutOff }
    }

    pub(super) fn keep_unanswered(&mut self, aside: Aside) {
        self.aside = aside;
        self.screen.aside((
            "That message got no answer: /retry sends it again, and Enter brings it back.",
            "这条消息没有得到回答：/retry 重新发送，按 Enter 取回。",
        ));
    }

    pub(super) fn end_turn(&mut self) {
        self.screen.print("\n");
        self.prompt.show_attached();
        self.follow_conversation();
    }

    pub(super) fn report_stop(&mut self, stop: &Stop) {
        match stop {
            Stop::Interrupted => self.screen.aside(("Stopped.", "已停止。")),
            Stop::Failed(failure) | Stop::CannotSee(failure) => self.screen.report(failure),
        }
        // What was entered meanwhile counted on success.
        self.prompt.composer.unqueue();
    }

    /// Takes the conversation for a turn, and catches up with what other processes have added.
    /// False if the user stops the wait.
    pub(super) async fn lock_conversation(&mut self) -> bool {
        let is_busy = matches!(self.session.conversation.try_lock(), Ok(false));
        if is_busy && self.prompt.unless_stopped(self.session.wait_for_lock()).await.is_none() {
            self.report_stop(&Stop::Interrupted);
            return false;
        }
        self.follow_conversation();
        true
    }

    /// Writes a change that was made between turns.
    pub(super) fn save_change(&mut self) {
        self.session.runtime.save(&mut self.session.conversation);
        self.session.conversation.unlock();
    }

    pub(super) fn follow_conversation(&mut self) {
        for (old, new) in self.prompt.composer.follow(&self.session.conversation) {
            let (old, new) = (labels::of(old), labels::of(new));
            self.screen.aside((
                format!("{old} is now {new}, since another image took its number."),
                format!("{old} 的编号已被占用，现为 {new}。"),
            ));
        }
    }

    fn note_what_goes_as_text(&self, message: &str) {
        let (composer, conversation) = (&self.prompt.composer, &self.session.conversation);
        let is_lost =
            |&number: &u32| composer.image(number).or(conversation.image(number)).is_none();
        for label in labels::numbers(message).filter(is_lost).map(labels::of) {
            self.screen.aside((
                format!("{label} has no image here, so it goes as text."),
                format!("{label} 没有对应的图片，将作为文字发送。"),
            ));
        }
        if prompt::names_image_file(message) {
            self.screen.aside((
                "The path goes as text. Tab after a path attaches its image.",
                "该路径将作为文字发送。在路径后按 Tab 可附上图片。",
            ));
        }
    }
}
