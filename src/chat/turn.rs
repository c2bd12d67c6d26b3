//! Sending a message, and keeping it if it gets no answer.

use super::{Chat, labels, prompt};
use crate::agent::{Question, Stop};

impl Chat<'_> {
    pub(super) async fn send(&mut self, message: String) {
        // It stays in the draft until the conversation has it.
        self.prompt.composer.put_aside(message);
        // Another wave may have added images, whose numbers this message must not use.
        let _ = self.session.conversation.try_lock();
        self.follow_conversation();
        let prompt = self.prompt.composer.aside().to_owned();
        self.note_what_goes_as_text(&prompt);
        let images = self.prompt.composer.images_in(&prompt);
        let question = Question { prompt, images, ..Question::default() };

        let before = self.session.conversation.history().count();
        self.screen.start_turn();
        let outcome = self.prompt.during(self.session.ask(question, None)).await;
        match &outcome {
            Ok(_) => {}
            Err(Stop::Interrupted) => self.screen.aside(("Stopped.", "已停止。")),
            Err(Stop::Failed(failure) | Stop::CannotSee(failure)) => self.screen.report(failure),
        }
        // What was entered meanwhile counted on a whole answer.
        if outcome.is_err() {
            self.prompt.composer.unqueue();
        }
        self.is_warned = false;
        self.has_unanswered = self.session.conversation.history().count() <= before;
        if self.has_unanswered {
            self.screen.aside((
                "That message got no answer: /retry sends it again, and Enter brings it back.",
                "这条消息没有得到回答：/retry 重新发送，按 Enter 取回。",
            ));
        } else {
            self.prompt.composer.mark_sent();
        }
        self.screen.print("\n");
        self.prompt.show_attached();
        self.follow_conversation();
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
                "A path among other words goes as text. Tab after a path attaches its image.",
                "夹在文字中的路径将作为文字发送。在路径后按 Tab 可附上图片。",
            ));
        }
    }
}
