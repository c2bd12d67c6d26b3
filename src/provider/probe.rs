//! Finding out which models a server has, and whether a model really sees.

use std::io;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::fault::{Fault, Kind};
use super::transport::{self, CONNECT_LIMIT};
use super::{Blame, Provider, Question, Unanswered};
use crate::records::lenient::or_default;
use crate::records::{Dialect, Failure, Image, Message, Role};
use crate::settings::Model;

const MAX_LIST_BYTES: usize = 16 << 20;
const SIDE: u32 = 64;
const COLOURS: [(&str, [u8; 3]); 4] = [
    ("red", [255, 0, 0]),
    ("green", [0, 160, 0]),
    ("blue", [0, 0, 255]),
    ("yellow", [255, 235, 0]),
];
const QUESTION: &str = "What color is this image? Answer with one word.";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum VisionProbe {
    Sees,
    /// The server refuses images.
    Refuses,
    /// The server takes them, but the answers show that the model does not get them.
    Ignores,
}

impl VisionProbe {
    /// What to say after the model's name.
    pub fn finding(self) -> &'static str {
        match self {
            Self::Sees => "sees images",
            Self::Refuses => "does not see: its server refuses images",
            Self::Ignores => "does not see: it named the wrong colour",
        }
    }
}

/// A server's list of models.
#[derive(Deserialize)]
struct ModelList {
    #[serde(default, deserialize_with = "or_default")]
    data: Vec<Listed>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Listed {
    id: String,
}

impl Provider {
    /// The ids of the models that `model`'s server lists. It spends no token.
    pub async fn list_models(&self, model: &Model) -> Result<Vec<String>, Failure> {
        let endpoint = model.endpoint()?;
        let mut url = transport::url(endpoint, model.dialect, "models");
        if model.dialect == Dialect::Messages {
            url.query_pairs_mut().append_pair("limit", "1000");
        }
        let list = async {
            let call = self.transport.call(endpoint, model.dialect, url, None);
            let late = |_| Fault::new(Kind::Unreachable, "no answer in time");
            let mut response = tokio::time::timeout(CONNECT_LIMIT, call).await.map_err(late)??;
            let body = transport::read_start(&mut response, MAX_LIST_BYTES).await;
            match serde_json::from_slice(&body) {
                Ok(ModelList { error: Some(error), .. }) => Err(Fault::of_error_object(&error)),
                Ok(ModelList { data, .. }) => {
                    Ok(data.into_iter().map(|listed| listed.id).collect())
                }
                Err(_) if body.trim_ascii_start().starts_with(b"<") => {
                    Err(Fault::of_web_page(&String::from_utf8_lossy(&body)))
                }
                // It answers, though with a list in a form of its own.
                Err(_) => Ok(Vec::new()),
            }
        };
        list.await.map_err(|fault| fault.explain(model, false).failure)
    }

    /// Whether the model's server answers and takes the key. It spends no token.
    pub async fn ping(&self, model: &Model) -> Result<(), Failure> {
        self.list_models(model).await.map(drop)
    }

    /// Asks for the colours of two images, so that no fixed guess can pass.
    pub async fn probe(&self, model: &Model) -> Result<VisionProbe, Failure> {
        let unmade = |error| Failure::fatal(format!("no test image could be made: {error}"), "");
        // What is declared is the very thing in doubt, so the request must not act on it.
        let model = Model { vision: Some(true), ..model.clone() };
        for (name, colour) in fastrand::choose_multiple(COLOURS, 2) {
            let image = Image::from_data(swatch(colour).map_err(unmade)?);
            let messages = vec![Message::new(Role::User, QUESTION).with_images([image])];
            let question = Question { writes_files: false, ..Question::new(&model, messages) };
            let answer = match self.ask(question, None).await {
                Ok(reply) => reply.message.text().to_lowercase(),
                Err(Unanswered { blame: Blame::CannotSee, .. }) => return Ok(VisionProbe::Refuses),
                Err(Unanswered { blame: Blame::Request, failure }) => {
                    // Whatever its words, it refuses images if it takes the question without one.
                    let blind = Question::new(&model, vec![Message::new(Role::User, "Reply OK.")]);
                    return self
                        .ask(blind, None)
                        .await
                        .map(|_| VisionProbe::Refuses)
                        .map_err(|_| failure);
                }
                Err(unanswered) => return Err(unanswered.failure),
            };
            let words: Vec<_> = answer.split(|c: char| !c.is_alphabetic()).collect();
            if !COLOURS.iter().all(|(other, _)| words.contains(other) == (*other == name)) {
                return Ok(VisionProbe::Ignores);
            }
        }
        Ok(VisionProbe::Sees)
    }
}

fn swatch(colour: [u8; 3]) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, SIDE, SIDE);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&colour.repeat((SIDE * SIDE) as usize))?;
    writer.finish()?;
    Ok(bytes)
}
