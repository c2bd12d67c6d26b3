//! Finding out whether a server answers, and whether a model really sees.

use std::io;

use serde::Serialize;

use super::fault::Kind;
use super::{Provider, Question};
use crate::records::{Body, Failure, Image, Message, Role};
use crate::request::Converter;
use crate::settings::Model;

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

impl Provider {
    /// Whether the model's server answers and takes the key. It spends no token.
    pub async fn ping(&self, model: &Model) -> Result<(), Failure> {
        let endpoint = self.settings.endpoint(&model.id)?;
        self.transport.ping(&endpoint).await.map_err(|fault| fault.explain(&endpoint, model, false))
    }

    /// Asks for the colours of two images, so that no fixed guess can pass.
    pub async fn probe(&self, model: &Model) -> Result<VisionProbe, Failure> {
        let endpoint = self.settings.endpoint(&model.id)?;
        let unmade =
            |error: io::Error| Failure::fatal(format!("no test image could be made: {error}"), "");
        // What is declared is the very thing in doubt, so wave-convert must not act on it.
        let model = Model { vision: Some(true), ..model.clone() };
        let converter = Converter::new(model.clone(), self.events.clone());
        for (name, colour) in fastrand::choose_multiple(COLOURS, 2) {
            let image = Image::from_data(swatch(colour).map_err(unmade)?);
            let messages = vec![Message::new(Role::User, QUESTION).with_images([image])];
            let body =
                converter.convert(Body { messages, ..Body::default() }.into()).unwrap_or_default();
            let body = serde_json::to_vec(&body).map_err(|error| unmade(error.into()))?;
            let answer = match self
                .send(&Question::new(&model, Vec::new()), &endpoint, body.into(), &mut |_| {})
                .await
            {
                Ok(reply) => reply.message.text().to_lowercase(),
                Err(fault) if fault.kind == Kind::NoVision => return Ok(VisionProbe::Refuses),
                Err(fault) => return Err(fault.explain(&endpoint, &model, true)),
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
