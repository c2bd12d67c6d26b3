//! What a result answers, and what a later result of the same file does to it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::records::Region;

/// The first 128 bits of a BLAKE3 hash, in hex.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest(Box<str>);

impl Digest {
    pub const LENGTH: usize = 32;

    pub fn of(bytes: &[u8]) -> Self {
        blake3::hash(bytes).into()
    }

    pub fn parse(hex: &str) -> Option<Self> {
        let is_digest = hex.len() == Self::LENGTH && hex.bytes().all(|c| c.is_ascii_hexdigit());
        is_digest.then(|| Self(hex.into()))
    }
}

impl From<blake3::Hash> for Digest {
    fn from(hash: blake3::Hash) -> Self {
        Self(hash.to_hex()[..Self::LENGTH].into())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// The flags that change what a model is shown of an image.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct FitOptions {
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub tile: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub exact: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lossless: bool,
}

/// What a batch asks about each of its images.
#[derive(Debug, Clone)]
pub struct Job {
    /// Of the model, prompt and schema.
    pub digest: Digest,
    pub fit: FitOptions,
}

impl Job {
    /// The key of an input whose bytes are not known.
    pub fn key(&self) -> Key {
        Key {
            job: self.digest.clone(),
            image: None,
            source: None,
            page: None,
            region: None,
            fit: Some(self.fit),
            sent: None,
        }
    }
}

/// A later run with the same key need not ask again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Key {
    pub job: Digest,
    /// Of the image's bytes, if they could be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<Digest>,
    /// Of the file at the result's path, if the image is something made from that file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Digest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub region: Option<Region>,
    /// A result that does not say counts as made with any options.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fit: Option<FitOptions>,
    /// A checksum of what the model was shown, which tells whether other options change that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sent: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Description,
    Error,
}

/// What becomes of a result when a later one names the same file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Kept,
    /// Kept, though the file no longer holds what it describes.
    Stale,
    Replaced,
}

impl Key {
    /// Whether a description with this key shows that one for `wanted` would be no different.
    pub fn has_fit_of(&self, wanted: &Self) -> bool {
        self.fit.is_none()
            || self.fit == wanted.fit
            || (wanted.sent.is_some() && self.sent == wanted.sent)
    }

    /// Whether `later` is for the same image of the same file.
    pub fn has_image_of(&self, later: &Self) -> bool {
        // A key without a source says nothing certain about which part it is.
        let is_same_part = self.source.is_none() || self.has_part_of(later);
        self.image.is_some() && self.image == later.image && is_same_part
    }

    /// The fate of a result of this `kind`. A description is replaced only by a description.
    pub fn fate(&self, kind: Kind, later: &Self, later_kind: Kind) -> Fate {
        let has_changed = later.file().is_some() && later.file() != self.file();
        let is_same = self.has_image_of(later);
        match (kind, later_kind) {
            (Kind::Error, _) if is_same || has_changed || later.file().is_none() => Fate::Replaced,
            (Kind::Error, _) => Fate::Kept,
            _ if self.job != later.job => Fate::Kept,
            (_, Kind::Description) if is_same || (has_changed && self.has_part_of(later)) => {
                Fate::Replaced
            }
            _ if has_changed && !is_same => Fate::Stale,
            _ => Fate::Kept,
        }
    }

    /// Whether a description with this key stands in place of an error with the key `failed`.
    pub fn covers(&self, failed: &Self) -> bool {
        let is_newer_content = self.has_part_of(failed) && self.file() != failed.file();
        failed.file().is_none() || is_newer_content || self.has_image_of(failed)
    }

    fn has_part_of(&self, other: &Self) -> bool {
        (self.page, self.region) == (other.page, other.region)
    }

    /// The digest of the file that the image is, or is made from.
    pub fn file(&self) -> Option<&Digest> {
        self.source.as_ref().or(self.image.as_ref())
    }
}
