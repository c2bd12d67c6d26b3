//! An estimate of a request's tokens. Each model counts its own way, so it errs on the high side.

use super::{RequestBudget, budget_under};
use crate::dialect::ToolSpec;
use crate::records::{Image, Message, Part};
use crate::settings::Model;

/// English prose takes four bytes a token, and code and logs fewer.
pub const BYTES_PER_TOKEN: u64 = 3;
/// The side of the square that one token covers, at the models where that is smallest.
const PATCH: u32 = 28;
const PER_MESSAGE: u64 = 5;
/// The lines that stand beside an image, or in its place.
const PER_CAPTION: u64 = 30;

pub fn of_request(messages: &[Message], tools: &[ToolSpec], model: &Model) -> u64 {
    let tools =
        tools.iter().map(|tool| of_text(&tool.description) + of_text(&tool.parameters.to_string()));
    messages.iter().map(of_words).chain(tools).sum::<u64>() + of_images(messages, model)
}

/// A message without its images' pixels.
pub fn of_words(message: &Message) -> u64 {
    let of_part = |part: &Part| match part {
        Part::Text(text) => of_text(&text.text),
        Part::ToolCall(call) => of_text(&call.arguments) + PER_MESSAGE,
        Part::Reasoning(reasoning) if !reasoning.original.is_empty() => of_text(&reasoning.text),
        Part::Image(_) => PER_CAPTION,
        _ => 0,
    };
    PER_MESSAGE + message.content().iter().map(of_part).sum::<u64>()
}

/// The pixels of the images that `model` would get.
pub fn of_images(messages: &[Message], model: &Model) -> u64 {
    let images = messages.iter().flat_map(Message::images).filter(|_| model.sees());
    let views = images.flat_map(|image| std::iter::once(image).chain(&image.slices));
    let (most, max_side) =
        (RequestBudget::under(&model.image).images, budget_under(&model.image).max_side);
    views.rev().take(most).map(|view| of_image(view, max_side)).sum()
}

fn of_image(image: &Image, max_side: u32) -> u64 {
    let (width, height) = image.size();
    let scale = (f64::from(max_side) / f64::from(width.max(height).max(1))).min(1.0);
    let patches = |side: u32| (f64::from(side) * scale / f64::from(PATCH)).ceil() as u64;
    patches(width) * patches(height)
}

/// A Chinese character is three bytes and about one token, so bytes serve for any language.
fn of_text(text: &str) -> u64 {
    (text.len() as u64).div_ceil(BYTES_PER_TOKEN)
}
