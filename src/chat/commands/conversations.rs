//! `/new` and `/resume`.

use crate::chat::{Aside, Chat};
use crate::records::{Failure, Role, text};
use crate::store::Conversation;

const RECAP_MESSAGES: usize = 4;
const RECAP_COLUMNS: usize = 300;
const LISTED_CONVERSATIONS: usize = 10;

impl Chat<'_> {
    pub(super) fn start_conversation(&mut self) {
        let mut conversation = self.archive.start(self.session.runtime.settings.directory());
        self.session
            .conversation
            .chosen_model()
            .into_iter()
            .for_each(|id| conversation.choose_model(id));
        self.switch_to(conversation);
        self.screen.aside(("This is a new conversation.", "这是新的对话。"));
    }

    pub(super) async fn resume(&mut self, id: &str) -> Result<(), Failure> {
        // The one to resume may be one whose last turns are not on disk yet.
        let _ = self.save_all();
        self.switch_to(self.archive.reopen(Some(id), self.session.runtime.settings.directory())?);
        match self.session.conversation.chosen_model().map(String::from) {
            Some(id) if id != self.session.model.id => self.switch_model(&id).await,
            _ => Ok(()),
        }
    }

    pub(super) fn list_conversations(&self) {
        let ids =
            self.archive.ids_in(self.session.runtime.settings.directory()).into_iter().flatten();
        let summaries: Vec<_> =
            ids.take(LISTED_CONVERSATIONS).flat_map(|id| self.archive.summary(&id)).collect();
        for summary in &summaries {
            self.screen.say(format!(
                "{}  {}  {}",
                summary.id,
                summary.updated_here(),
                summary.title
            ));
        }
        self.screen.aside(match summaries.is_empty() {
            true => ("There are no conversations in this directory yet.", "此目录下还没有对话。"),
            false => (
                "/resume ID switches to one; the start of an id is enough.",
                "/resume ID 可切换过去，只写 id 的开头即可。",
            ),
        });
    }

    /// Shows the session's conversation, and opens its draft.
    pub(in crate::chat) fn take_up_conversation(&mut self) {
        self.recap();
        self.aside = Aside::Draft;
        self.prompt.composer.open(&self.session.conversation);
        self.follow_conversation();
        if !self.prompt.composer.aside().is_empty() {
            self.screen.aside((
                "Another message is set aside: Enter on an empty prompt brings it back.",
                "另有一条消息已暂存：在空的输入行按 Enter 可取回。",
            ));
        }
    }

    fn switch_to(&mut self, conversation: Conversation) {
        let mut left = std::mem::replace(&mut self.session.conversation, conversation);
        let is_saved = left.save().is_ok();
        left.unlock();
        self.unsaved.extend((!is_saved).then_some(left));
        self.take_up_conversation();
    }

    /// The last few messages, to pick up from.
    fn recap(&self) {
        let conversation = &self.session.conversation;
        let Some(id) = conversation.id() else { return };
        let count = conversation.history().count();
        self.screen.aside((
            format!("Conversation {id}, {count} messages:"),
            format!("对话 {id}，共 {count} 条消息："),
        ));
        let spoken =
            conversation.history().rev().filter(|m| m.role != Role::Tool && !m.text().is_empty());
        for message in spoken.take(RECAP_MESSAGES).collect::<Vec<_>>().into_iter().rev() {
            let mark = if message.role == Role::User { "> " } else { "" };
            let line = format!("{mark}{}", text::one_line(&message.text()));
            self.screen.aside(&*console::truncate_str(&line, RECAP_COLUMNS, "…"));
        }
    }
}
