//! The way out: neutral messages become a body that the model's server accepts.
//!
//! Images are lifted out of the messages (`picture`), checked (`gate`), thinned to the request's
//! budget (`budget`), fitted (`refit`), and put back as parts or notes (`layout`). Then `reasoning`
//! keeps what this model may see again, and the dialect writes the body.

mod budget;
mod gate;
mod input;
mod job;
mod layout;
pub mod notes;
mod picture;
mod reasoning;
mod refit;
pub mod tokens;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::budget::{RequestBudget, budget_under};
pub use self::input::ConvertInput;
pub use self::job::Job;
use self::layout::Layout;
use self::picture::{Payload, Picture};
pub use self::reasoning::ReasoningPolicy;
use crate::dialect::{self, Cap, Request};
use crate::records::{Dialect, Failure, MediaType, Message, Part};
use crate::settings::Model;

/// Builds every request. It holds no key, so it can be handed to wave-convert.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Converter {
    pub model: Model,
    /// Whether wave-shrink may be run.
    pub shrink: bool,
    pub exact: bool,
    pub lossless: bool,
    /// Whether it may write temporary files: to give an image a path, or to keep a fit.
    pub writes_files: bool,
    /// Sends a tool's images as the user's, for a server that takes them from no one else.
    pub moves_tool_images: bool,
    /// A hash of the server's address, which tells its own answers from others'.
    pub server: String,
    pub reasoning: ReasoningPolicy,
}

pub struct Converted {
    pub body: Value,
    pub manifest: Manifest,
}

/// What a request holds, so that nobody has to search its JSON.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// Slices count too.
    pub images: usize,
    /// How many of those come from before the question.
    pub old_images: usize,
    /// Their numbers in the conversation, oldest first.
    pub old_numbers: Vec<u32>,
    /// Whether any is a GIF or a WebP.
    pub has_rare_format: bool,
    /// Characters of base64 in the heaviest image.
    pub heaviest: u64,
    pub longest_side: u32,
    pub shortest_side: u32,
    /// A hash of all that it holds, in a dialect whose signatures are tied to that.
    pub prefix: String,
    /// What the user should know was left out or scaled down.
    pub warnings: Vec<String>,
}

impl Converter {
    pub fn new(model: Model) -> Self {
        Self {
            moves_tool_images: model.dialect == Dialect::Chat,
            model,
            shrink: true,
            exact: false,
            lossless: false,
            writes_files: true,
            server: String::new(),
            reasoning: ReasoningPolicy::default(),
        }
    }

    /// The body, or what is wrong with the images of the message at index `question`.
    /// Those must all go; damage to any other only becomes a note.
    pub fn convert(
        &self,
        request: Request,
        question: Option<usize>,
    ) -> Result<Converted, Vec<Failure>> {
        let (mut request, mut manifest) =
            self.with_images_ready(self.with_settings(request), question)?;
        manifest.prefix = reasoning::drop_unbound(&mut request, self);
        Ok(Converted { body: dialect::api(self.model.dialect).body(&request), manifest })
    }

    /// What one user message's parts become.
    pub fn parts(&self, message: Message) -> Result<Vec<Part>, Failure> {
        let request = Request { messages: vec![message], ..Request::default() };
        let (request, _) = self.with_images_ready(request, Some(0)).map_err(first)?;
        Ok(request.messages.into_iter().flat_map(|message| message.parts).collect())
    }

    fn with_settings(&self, mut request: Request) -> Request {
        request.model.clone_from(&self.model.id);
        request.options.clone_from(&self.model.options);
        dialect::api(self.model.dialect).adopt_options(&mut request);
        let cap = self.model.max_output_tokens.map(|tokens| Cap { tokens, by_newer_name: false });
        request.cap = request.cap.or(cap);
        reasoning::keep_own(&mut request.messages, self);
        request
    }

    fn with_images_ready(
        &self,
        request: Request,
        question: Option<usize>,
    ) -> Result<(Request, Manifest), Vec<Failure>> {
        let (layout, mut pictures) = Layout::lift(request, question, self);
        let new_images = pictures.iter().filter(|picture| picture.is_required).count();
        RequestBudget::admit(&self.model, new_images).map_err(|failure| vec![failure])?;
        gate::check(&mut pictures, self);
        let mut warnings = Vec::new();
        if self.model.sees() && pictures.iter().any(Picture::is_sent) {
            warnings = budget::meet(&layout, &mut pictures, self);
        }

        let mut refused = Vec::new();
        for picture in &pictures {
            for failure in picture.failures() {
                match picture.is_required {
                    true => refused.push(failure.clone()),
                    false => warnings.push(format!("an image became a note: {failure}")),
                }
            }
        }
        if !refused.is_empty() {
            return Err(refused);
        }
        let shown = if self.model.sees() { &pictures[..] } else { &[] };
        Ok((layout.render(&pictures, Payload::Included), Manifest::of(shown, question, warnings)))
    }
}

impl Manifest {
    fn of(pictures: &[Picture], question: Option<usize>, warnings: Vec<String>) -> Self {
        let old = || pictures.iter().filter(|it| it.is_sent() && Some(it.message) < question);
        let views = || pictures.iter().flat_map(Picture::sent);
        let sides = || views().flat_map(|view| [view.image.width, view.image.height]).flatten();
        let mut formats = views().filter_map(|view| view.image.media_type);
        Self {
            images: views().count(),
            old_images: old().flat_map(Picture::sent).count(),
            old_numbers: old().map(|picture| picture.whole.image.number()).collect(),
            has_rare_format: formats.any(|format| !MediaType::PORTABLE.contains(&format)),
            heaviest: views().map(|view| view.weight()).max().unwrap_or(0),
            longest_side: sides().max().unwrap_or(0),
            shortest_side: sides().min().unwrap_or(0),
            prefix: String::new(),
            warnings,
        }
    }
}

/// For a caller that reports one cause. `convert` never fails without any.
fn first(failures: Vec<Failure>) -> Failure {
    failures
        .into_iter()
        .next()
        .unwrap_or_else(|| Failure::fatal("the request could not be built", ""))
}

/// Some providers drop images silently, and a user with a vision model expects delegation.
pub fn undeclared_warning(model: &Model, vision_model: Option<&str>) -> Option<String> {
    (model.vision.is_none() && vision_model.is_some_and(|id| id != model.id)).then(|| {
        format!(
            "the image goes to {0} itself, which declares no capabilities.vision; \
             if {0} cannot see, set that to false so that the vision model looks",
            model.id
        )
    })
}
