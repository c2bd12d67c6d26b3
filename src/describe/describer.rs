//! One question about images, put to a model that sees.

use bytes::Bytes;
use serde_json::json;

use super::Schema;
use crate::filters::Filter;
use crate::images::HARD_SIDE_LIMIT;
use crate::provider::{Blame, Provider, Question, Unanswered, check_answer};
use crate::records::{Code, Failure, Image, Message, Role, Usage};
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
    /// Changes whenever the answers to `prompt` would mean something else. Results files hold it.
    pub fn job_digest(&self, prompt: &str) -> Digest {
        let mut job =
            json!([self.model.id, prompt.trim(), self.schema.as_ref().map(|s| &s.source)]);
        job.sort_all_objects();
        Digest::of(job.to_string().as_bytes())
    }

    /// An answer that breaks the schema gets one try to repair it.
    pub async fn describe(
        &self,
        prompt: &str,
        images: Vec<Image>,
    ) -> Result<Description, Unanswered> {
        let mut question = self.question(prompt, images)?;
        let first = self.provider.ask(question.clone(), None).await?;
        let why = match self.description(&first.message, first.usage) {
            Ok(description) => return Ok(description),
            Err(why) if self.schema.is_none() => return Err(self.bad_answer(&why)),
            Err(why) => why,
        };
        let repair = Schema::repair_request(&why);
        question.messages.extend([first.message, Message::new(Role::User, repair)]);
        let mut second = self.provider.ask(question, None).await?;
        second.usage += first.usage;
        self.description(&second.message, second.usage).map_err(|why| self.bad_answer(&why))
    }

    pub fn estimate_tokens(&self, prompt: &str, image: Image) -> Result<u64, Failure> {
        Ok(self.question(prompt, vec![image])?.estimated_tokens())
    }

    /// What [`Self::describe`] would send first, for a provider's batch API.
    pub async fn batch_request(&self, prompt: &str, image: Image) -> Result<Bytes, Failure> {
        self.provider.batch_request(&self.question(prompt, vec![image])?).await
    }

    /// Checks what that API answered. Whatever is wrong with it, it fails only its own image.
    pub fn read_answer(&self, status: u16, body: &str) -> Result<Description, Failure> {
        let (message, usage) = check_answer(&self.model, status, body).map_err(|unanswered| {
            let code = if unanswered.blame == Blame::Answer {
                Code::BadAnswer
            } else {
                Code::RequestFailed
            };
            Failure { code, ..unanswered.failure }
        })?;
        Ok(self.description(&message, usage).map_err(|why| self.bad_answer(&why))?)
    }

    fn question(&self, prompt: &str, images: Vec<Image>) -> Result<Question<'_>, Failure> {
        // A note would be sent in its place, and the model would describe that.
        if let Some(image) =
            images.iter().find(|image| image.size().0.max(image.size().1) > HARD_SIDE_LIMIT)
        {
            let why = format!("unfitted, this image is over {HARD_SIDE_LIMIT} px a side");
            return Err(
                image.fail(Failure { code: Code::TooLarge, ..Filter::Shrink.unusable(why) })
            );
        }
        let schema = self.schema.as_ref().map(|schema| &schema.source);
        let prompt = self.schema.as_ref().map_or(prompt.into(), |schema| schema.request(prompt));
        let messages = vec![Message::new(Role::User, prompt).with_images(images)];
        Ok(Question { schema, ..Question::new(&self.model, messages) })
    }

    /// The description that `answer` is, or what is wrong with it.
    fn description(&self, answer: &Message, usage: Usage) -> Result<Description, String> {
        let description =
            Description { model: self.model.id.clone(), usage, ..Description::default() };
        match (answer.text().trim(), &self.schema) {
            ("", _) => Err("it holds no text".into()),
            (text, None) => Ok(Description { text: Some(text.into()), ..description }),
            (text, Some(schema)) => {
                Ok(Description { json: Some(schema.extract(text)?), ..description })
            }
        }
    }

    fn bad_answer(&self, why: &str) -> Unanswered {
        unusable_answer(&self.model.id, why)
    }
}

pub fn unusable_answer(model: &str, why: &str) -> Unanswered {
    let message = format!("the answer of {model} cannot be used: {why}");
    let hint = "Run it again, or try a simpler schema or another model.";
    Unanswered { failure: Failure::new(Code::BadAnswer, message, hint), blame: Blame::Answer }
}
