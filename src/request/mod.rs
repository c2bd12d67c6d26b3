//! The way out: stored messages become a request that the model's server accepts.
//!
//! Images are lifted out of the messages (`picture`), checked and fitted (`gate`), thinned to the
//! request's budget (`shed`), and put back as parts or notes (`layout`).

mod gate;
mod input;
mod layout;
mod notes;
mod picture;
mod shed;

pub use self::input::Source;
use self::layout::Layout;
use crate::images::Budget;
use crate::records::{Body, Code, Events, Failure, Message, Part};
use crate::settings::ImageLimits;
use crate::settings::Model;

#[derive(Debug, Clone, Copy)]
pub struct RequestBudget {
    pub bytes: u64,
    pub images: usize,
}

pub struct Converter {
    pub model: Model,
    pub budget: Budget,
    pub request_budget: RequestBudget,
    pub max_output_tokens: Option<u64>,
    /// Whether wave-shrink may be run.
    pub shrink: bool,
    pub exact: bool,
    pub events: Events,
}

impl RequestBudget {
    /// Refuses more new images than one request takes: an answer without some would mislead.
    pub fn admit(model: &Model, new_images: usize) -> Result<(), Failure> {
        let most = Self::under(&model.image).images;
        if new_images <= most || !model.sees() {
            return Ok(());
        }
        let message =
            format!("{new_images} images are more than the {most} that one request takes");
        Err(Failure::new(Code::TooLarge, message, "Attach fewer, or use `wave describe`."))
    }

    fn under(limits: &ImageLimits) -> Self {
        let bytes = limits.max_request_bytes.map_or(u64::MAX, Into::into).min(20_000_000);
        let images = limits.max_images.map_or(u32::MAX, Into::into).min(100) as usize;
        Self { bytes, images }
    }
}

/// The budget for one image, tightened by a model's settings.
pub fn budget_under(limits: &ImageLimits) -> Budget {
    let usual = Budget::default();
    Budget {
        max_side: limits.max_side.map_or(u32::MAX, Into::into).min(usual.max_side),
        max_bytes: limits.max_bytes.map_or(u64::MAX, Into::into).min(usual.max_bytes),
        min_side: limits.min_side.unwrap_or(0).max(usual.min_side),
        formats: limits.formats.clone().unwrap_or(usual.formats),
    }
}

impl Converter {
    pub fn new(model: Model, events: Events) -> Self {
        let (budget, request_budget) =
            (budget_under(&model.image), RequestBudget::under(&model.image));
        Self {
            model,
            budget,
            request_budget,
            max_output_tokens: None,
            shrink: true,
            exact: false,
            events,
        }
    }

    /// What one user message's parts become.
    pub fn parts(&self, message: Message) -> Vec<Part> {
        let body = self.convert(Body { messages: vec![message], ..Body::default() }.into());
        body.into_iter()
            .flat_map(|body| body.messages)
            .flat_map(|message| message.content.0)
            .collect()
    }

    /// The request, or what is wrong with the new images. Old damage only becomes notes.
    pub fn convert(&self, source: Source) -> Result<Body, Vec<Failure>> {
        RequestBudget::admit(&self.model, source.images.len()).map_err(|failure| vec![failure])?;
        let first_new = source.first_new_message();
        let (layout, mut pictures) = Layout::lift(self.with_settings(source.into_body()));
        self.gate(&mut pictures);

        let is_new = |message| first_new.is_some_and(|first| message >= first);
        let (mut refused, mut any_sent) = (Vec::new(), false);
        for picture in &pictures {
            any_sent |= picture.is_sent();
            for failure in picture.failures() {
                if is_new(picture.message) {
                    refused.push(failure.clone());
                } else {
                    self.events.warn(format!("an image became a note: {failure}"));
                }
            }
        }
        if !refused.is_empty() {
            return Err(refused);
        }
        if self.model.sees() && any_sent {
            self.shed(&layout, &mut pictures);
        }
        Ok(layout.render(&pictures, self.model.sees()))
    }

    fn with_settings(&self, mut body: Body) -> Body {
        body.model.clone_from(&self.model.id);
        for (name, value) in &self.model.options {
            if value.is_null() {
                body.extra.remove(name);
            } else if !["model", "messages"].contains(&name.as_str()) {
                body.extra.entry(name.clone()).or_insert_with(|| value.clone());
            }
        }
        let is_capped = ["max_tokens", "max_completion_tokens"]
            .into_iter()
            .any(|name| body.extra.contains_key(name) || self.model.options.contains_key(name));
        if let Some(cap) = self.max_output_tokens.filter(|_| !is_capped) {
            body.extra.insert("max_tokens".into(), cap.into());
        }
        body
    }
}
