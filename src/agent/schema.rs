//! A turn whose answer must follow a JSON Schema.

use super::{Answer, Participant, Runtime};
use crate::describe::{Schema, unusable_answer};
use crate::provider::Unanswered;
use crate::records::{Message, Role};
use crate::store::Conversation;

impl Participant {
    /// Has the server enforce `schema`, unless the model can learn what the images show only by
    /// calling a tool: some servers then leave it no way to.
    pub(super) fn hold_to(&mut self, schema: Option<&Schema>, conversation: &Conversation) {
        let has_images = conversation.history().any(|message| message.images().next().is_some());
        let must_delegate = has_images && !self.model.sees() && !self.agents.is_empty();
        self.schema = schema.filter(|_| !must_delegate).map(|schema| schema.source.clone());
    }
}

impl Runtime {
    /// Nothing is shown until it has been checked. An answer that breaks the schema gets one try
    /// to repair it.
    pub(super) async fn take_turn_for_schema(
        &self,
        mut participant: Participant,
        conversation: &mut Conversation,
        schema: &Schema,
    ) -> Result<Answer, Unanswered> {
        participant.hold_to(Some(schema), conversation);
        let first = self.take_turn(&participant, conversation, None).await?;
        let why = match schema.extract(&first.text) {
            Ok(json) => return Ok(Answer { json: Some(json), ..first }),
            Err(why) => why,
        };
        participant.schema = Some(schema.source.clone());
        conversation.push(Message::new(Role::User, Schema::repair_request(&why)), Vec::new());
        let mut second = self.take_turn(&participant, conversation, None).await?;
        second.usage += first.usage;
        let json = schema.extract(&second.text);
        let json = json.map_err(|why| unusable_answer(&participant.model.id, &why))?;
        Ok(Answer { json: Some(json), ..second })
    }
}
