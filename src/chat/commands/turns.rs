//! `/retry`, `/undo` and `/compact`.

use std::collections::HashSet;

use crate::agent::Question;
use crate::chat::turn::{Progress, words_of};
use crate::chat::{Aside, Chat};
use crate::records::{Failure, Image, Message, Role};
use crate::stderr::count_of;

impl Chat<'_> {
    pub(super) async fn retry(&mut self) -> Result<(), Failure> {
        match std::mem::take(&mut self.aside) {
            Aside::Unanswered => {
                self.send(self.prompt.composer.aside().into()).await;
                return Ok(());
            }
            Aside::Undone(question) => {
                if !self.lock_conversation().await
                    || self.ask(question.clone()).await == Progress::Unanswered
                {
                    self.keep_unanswered(Aside::Undone(question));
                }
            }
            Aside::Draft => {
                let Some(question) = self.take_last_turn().await? else { return Ok(()) };
                self.session.conversation.start_retry();
                let is_whole = self.ask(question).await == Progress::Whole;
                self.session.conversation.end_retry(is_whole);
                self.save_change();
                if !is_whole {
                    self.prompt.composer.mark_sent();
                    self.screen.aside(("The earlier answer stands.", "之前的回答仍然保留。"));
                }
            }
        }
        self.end_turn();
        Ok(())
    }

    pub(super) async fn undo(&mut self) -> Result<(), Failure> {
        // The last question, to the user's mind, is one that never joined the conversation.
        if matches!(self.aside, Aside::Unanswered) {
            self.aside = Aside::Draft;
            self.prompt.composer.put_aside(String::new());
            self.screen.say(("The unanswered message is discarded.", "已丢弃未得到回答的消息。"));
        } else if let Some(question) = self.take_last_turn().await? {
            self.save_change();
            self.aside = Aside::Undone(question);
            self.screen.say((
                "The last turn is taken back. Enter brings its question back.",
                "已撤回上一轮。按 Enter 可取回那个问题。",
            ));
        }
        Ok(())
    }

    pub(super) async fn compact(&mut self) -> Result<(), Failure> {
        self.session.conversation.history().next().ok_or_else(no_question)?;
        match self.prompt.during(self.session.compact()).await {
            Ok(turns) => self.screen.say((
                format!(
                    "A summary is now sent in place of {}. The history stays whole.",
                    count_of(turns, "turn")
                ),
                format!("此后以摘要代替之前的 {turns} 轮对话，历史记录保持完整。"),
            )),
            Err(stop) => self.report_stop(&stop),
        }
        self.follow_conversation();
        Ok(())
    }

    /// Sets its question aside and returns it, without the images that the user has dropped.
    /// None if the user stops the wait for the conversation.
    async fn take_last_turn(&mut self) -> Result<Option<Question>, Failure> {
        let seen = self.session.conversation.history().count();
        if !self.lock_conversation().await {
            return Ok(None);
        }
        let conversation = &mut self.session.conversation;
        let failure = match conversation.history().count() == seen {
            true => conversation.history().all(|it| it.role != Role::User).then(no_question),
            false => Some(changed()),
        };
        if let Some(failure) = failure {
            conversation.unlock();
            return Err(failure);
        }
        let sent = self.numbers_sent(None);
        let (message, typed) = self.session.conversation.undo().ok_or_else(no_question)?;
        let images: Vec<_> =
            message.images().filter(|image| sent.contains(&image.number())).cloned().collect();
        let text = words_of(&message);
        self.prompt.composer.adopt(text.clone(), images.clone(), &typed);
        // Some of the text may have been piped in, so it must not name files for `Read` anew.
        Ok(Some(Question { piped: text, images, typed, ..Question::default() }))
    }

    /// The images that are neither dropped, nor refused by `model`.
    pub(super) fn numbers_sent(&self, model: Option<&str>) -> HashSet<u32> {
        let messages = self.session.conversation.messages_for(model);
        messages.iter().flat_map(Message::images).map(Image::number).collect()
    }
}

fn no_question() -> Failure {
    Failure::fatal(("there is no question in this conversation yet", "本次对话还没有问题"), "")
}

fn changed() -> Failure {
    Failure::fatal(
        ("another wave has changed this conversation", "另一个 wave 改动了本次对话"),
        (
            "`wave history show` prints it. Repeat the command to apply it to the latest turn.",
            "可用 `wave history show` 查看。再输入一次此命令，即作用于最新的一轮。",
        ),
    )
}
