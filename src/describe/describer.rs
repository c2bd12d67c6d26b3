//! One question about images, put to a model that sees.

use serde_json::json;

use super::Schema;
use crate::filters::Filter;
use crate::images::HARD_SIDE_LIMIT;
use crate::provider::{Provider, Question};
use crate::records::{Code, Failure, Image, Message, Role};
use crate::results::{Description, Digest};
use crate::settings::Model;

pub const DEFAULT_PROMPT: &str =
    "Describe this image: what it is, what it shows, and the text that matters, quoted exactly.";

pub struct Describer {
    pub provider: Provider,
    pub model: Model,
    pub schema: Option<Schema>,
}

impl Describer {
    /// Changes whenever the answers to `prompt` would mean something else.
    pub fn job_key(&self, prompt: &str) -> Digest {
        let mut job =
            json!([self.model.id, prompt.trim(), self.schema.as_ref().map(|s| &s.source)]);
        job.sort_all_objects();
        Digest::of(job.to_string().as_bytes())
    }

    pub async fn describe(&self, prompt: &str, images: Vec<Image>) -> Result<Description, Failure> {
        // wave-convert would send a note in its place, and the model would describe that.
        if let Some(image) =
            images.iter().find(|image| image.size().0.max(image.size().1) > HARD_SIDE_LIMIT)
        {
            let why = format!("unfitted, this image is over {HARD_SIDE_LIMIT} px a side");
            return Err(
                image.fail(Failure { code: Code::TooLarge, ..Filter::Shrink.unusable(why) })
            );
        }
        let prompt = match &self.schema {
            Some(schema) => format!(
                "{prompt}\nAnswer only with JSON that follows this JSON Schema: {}",
                schema.source
            ),
            None => prompt.into(),
        };
        let mut messages = vec![Message::new(Role::User, prompt).with_images(images)];
        let mut description =
            Description { model: self.model.id.clone(), ..Description::default() };
        loop {
            let schema = self.schema.as_ref().map(|schema| &schema.source);
            let question = Question { schema, ..Question::new(&self.model, messages.clone()) };
            let reply = self.provider.ask(question, None).await?;
            description.usage += reply.usage;
            let text = reply.message.text();
            match self.schema.as_ref().map(|schema| schema.extract(&text)) {
                _ if text.trim().is_empty() => return Err(self.bad_answer("it holds no text")),
                None => return Ok(Description { text: Some(text.trim().into()), ..description }),
                Some(Ok(json)) => return Ok(Description { json: Some(json), ..description }),
                Some(Err(why)) if messages.len() > 1 => return Err(self.bad_answer(&why)),
                Some(Err(why)) => {
                    let repair = format!(
                        "That does not follow the schema: {why}. Answer again, with only the JSON."
                    );
                    messages.extend([reply.message, Message::new(Role::User, repair)]);
                }
            }
        }
    }

    fn bad_answer(&self, why: &str) -> Failure {
        let message = format!("the answer of {} cannot be used: {why}", self.model.id);
        Failure::new(
            Code::BadAnswer,
            message,
            "Run it again, or try a simpler schema or another model.",
        )
    }
}
