//! For a model that sees: an image that its server would refuse is repaired, and any other is left
//! as it is, since signed reasoning and the prompt cache depend on its bytes.

use std::sync::Arc;

use blake3::Hash;
use futures_util::future::join_all;
use serde::{Deserialize, Serialize};

use super::cache::{self, Cache};
use super::scan::{Content, Form, Found, Inline, Scan};
use super::splice::Replacement;
use crate::filters::{Filter, Invocation, Passed, Stage, in_background};
use crate::images::{self, Budget, Fit};
use crate::records::{Code, Data, Events, Failure, Image, MediaType};
use crate::request::{budget_under, notes};
use crate::settings::ImageLimits;

/// What one image needs under one budget.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Sound { media_type: MediaType },
    Repaired { media_type: MediaType, base64: String, caption: Option<String> },
    Damaged { note: String },
}

pub struct Repairer {
    pub cache: Arc<Cache<Verdict>>,
    pub events: Events,
}

struct Lookup {
    image: Inline,
    budget: Budget,
    key: Hash,
    known: Option<Verdict>,
}

impl Repairer {
    pub async fn replacements(
        &self,
        scan: &Arc<Scan>,
        limits: &ImageLimits,
    ) -> Vec<Option<Replacement>> {
        let (cache, shared, budget) =
            (Arc::clone(&self.cache), Arc::clone(scan), budget_under(limits));
        let lookups: Vec<_> = in_background(move || {
            shared.images.iter().map(|found| Lookup::of(found, &budget, &cache)).collect()
        })
        .await;
        let replacements = lookups.into_iter().zip(&scan.images);
        let replacements = replacements.map(|(lookup, found)| self.replacement(lookup, found));
        let mut replacements = join_all(replacements).await;
        keep_within(limits, &scan.images, &mut replacements);
        replacements
    }

    async fn replacement(&self, lookup: Option<Lookup>, found: &Found) -> Option<Replacement> {
        let Lookup { image, budget, key, known } = lookup?;
        let verdict = match known {
            Some(verdict) => verdict,
            None => {
                let (image, keeps_size) = (image.clone(), found.keeps_size);
                let events = self.events.clone();
                let warn =
                    move |failure| events.warn(format!("an image goes unchecked: {failure}"));
                let work =
                    in_background(move || examine(&image, budget, keeps_size).map_err(warn).ok());
                self.cache.make(key, work).await?
            }
        };
        match verdict {
            Verdict::Sound { media_type } => {
                let is_right =
                    image.claimed == media_type.to_string() && found.site.annex.is_none();
                let base64 = image.encoded;
                (!is_right).then_some(Replacement::Image { media_type, base64, caption: None })
            }
            Verdict::Repaired { media_type, base64, caption } => {
                Some(Replacement::Image { media_type, base64: base64.into(), caption })
            }
            Verdict::Damaged { note } => Some(Replacement::Text(note)),
        }
    }
}

impl Lookup {
    fn of(found: &Found, budget: &Budget, cache: &Cache<Verdict>) -> Option<Self> {
        let Content::Inline(image) = &found.content else { return None };
        if matches!(found.site.form, Form::Generated) {
            return None;
        }
        let mut budget = budget.clone();
        if found.keeps_size {
            budget = Budget { max_side: u32::MAX, min_side: 1, max_bytes: u64::MAX, ..budget };
        }
        let Budget { max_side, min_side, max_bytes, formats, .. } = &budget;
        let limits = format!("{max_side} {min_side} {max_bytes} {}", MediaType::list(formats));
        let key = cache::key(&[limits.as_bytes(), &image.encoded]);
        Some(Self { image: image.clone(), budget, known: cache.get(&key), key })
    }
}

pub fn decode(image: &Inline) -> Result<Data, Failure> {
    let not_base64 = || Failure::new(Code::Corrupt, "it is not valid base64", "Attach it again.");
    image.decode().ok_or_else(not_base64)
}

/// Whether the image itself is at fault, so that another try would end the same way.
pub fn is_damage(failure: &Failure) -> bool {
    matches!(failure.code, Code::Empty | Code::Corrupt | Code::UnsupportedFormat | Code::TooLarge)
}

fn examine(image: &Inline, budget: Budget, keeps_size: bool) -> Result<Verdict, Failure> {
    fit(image, budget, keeps_size).or_else(|failure| match is_damage(&failure) {
        true => Ok(Verdict::Damaged { note: notes::damaged(&failure) }),
        false => Err(failure),
    })
}

fn fit(image: &Inline, budget: Budget, keeps_size: bool) -> Result<Verdict, Failure> {
    let data = decode(image)?;
    let structure = images::inspect(&data)?;
    // Within the budget, wave-shrink only proves that the pixels decode.
    let exact = keeps_size || !structure.needs_fitting(&budget, true);
    let fit = Fit { budget, exact, no_save: true, ..Fit::default() };
    let input = std::iter::once(((), Ok(Image::from_data(data.clone()))));
    let fitted = match Stage::start(Invocation::from(&fit).in_english(true), input).next() {
        Some(((), Passed::Done(fitted))) => fitted,
        Some(((), Passed::Failed(failure))) => return Err(failure),
        _ => return Err(Filter::Shrink.unusable("it gave no result")),
    };
    let media_type = fitted.media_type.unwrap_or(structure.media_type);
    let base64 = images::load(&fitted)?.to_base64();
    Ok(match base64.as_bytes() == image.encoded {
        true => Verdict::Sound { media_type },
        false => Verdict::Repaired { media_type, base64, caption: notes::scale(&fitted) },
    })
}

/// Under the model's declared limits on a request, the oldest answered images become notes.
fn keep_within(limits: &ImageLimits, images: &[Found], replacements: &mut [Option<Replacement>]) {
    let mut images_left = limits.max_images.map_or(u32::MAX, Into::into);
    let mut bytes_left = limits.max_request_bytes.map_or(u64::MAX, Into::into);
    for (found, replacement) in images.iter().zip(replacements).rev() {
        let bytes = match (&replacement, &found.content) {
            (Some(Replacement::Text(_)), _) => continue,
            (Some(Replacement::Image { base64, .. }), _) => base64.len() as u64,
            (None, Content::Inline(image)) => image.encoded.len() as u64,
            (None, Content::Elsewhere(_)) => 0,
        };
        if found.is_answered && (images_left == 0 || bytes > bytes_left) {
            *replacement = Some(Replacement::Text(notes::no_room(&Image::default())));
        }
        (images_left, bytes_left) =
            (images_left.saturating_sub(1), bytes_left.saturating_sub(bytes));
    }
}
