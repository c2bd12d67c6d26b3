//! The image record.

use std::path::{self, Path, PathBuf};
use std::str::FromStr;
use std::{fmt, fs};

use serde::{Deserialize, Deserializer, Serialize};

use super::{Data, Extra, Failure, text};

/// An image, by value or by reference, and what is known about it so far.
///
/// Its bytes are `data`, else the file named by `file`, else the file at `path`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Image {
    /// The untouched original.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    /// The page of a converted PDF or TIFF, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
    /// How many pages that document has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pages: Option<u32>,
    #[serde(alias = "mimeType", deserialize_with = "claim")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub media_type: Option<MediaType>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Data>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub original: Option<Original>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    /// The part of the original that this shows, in the original's pixels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub region: Option<Region>,
    #[serde(skip_serializing_if = "Vec::is_empty", with = "tagged")]
    pub slices: Vec<Image>,
    /// The end of a long page, which the slices do not reach.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub omitted: Option<Region>,
    /// How many frames the original has, if it is an animation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frames: Option<u32>,
    /// The frame of the original that a slice shows, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<u32>,
    /// Set once the transparency of these bytes has been examined.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ground: Option<Ground>,
    /// Its place in a conversation.
    #[serde(rename = "wave_attachment", skip_serializing_if = "Option::is_none")]
    pub attachment: Option<Attachment>,
    #[serde(flatten)]
    pub extra: Extra,
}

impl Image {
    pub const REFUSED: &str = "the provider refused it";

    pub fn from_data(data: impl Into<Data>) -> Self {
        Self { data: Some(data.into()), ..Self::default() }
    }

    /// A record for a file. A name that JSON cannot hold travels as bytes instead.
    pub fn from_path(path: &Path) -> Result<Self, Failure> {
        let unreadable = |error| Failure::io(path, &error);
        let path = path::absolute(path).map_err(unreadable)?;
        if path.to_str().is_none() {
            return fs::read(path).map(Self::from_data).map_err(unreadable);
        }
        Ok(Self { path: Some(path), ..Self::default() })
    }

    pub fn with_absolute_paths(mut self) -> Self {
        for path in self.path.iter_mut().chain(&mut self.file) {
            match path::absolute(&*path) {
                Ok(absolute) if absolute.to_str().is_some() => *path = absolute,
                _ => {}
            }
        }
        self
    }

    /// The file that holds the bytes when there is no `data`.
    pub fn source_file(&self) -> Option<&Path> {
        self.file.as_deref().or(self.path.as_deref())
    }

    /// How a message to the user calls it.
    pub fn name(&self) -> String {
        self.path.as_ref().map_or("an image".into(), |path| path.display().to_string())
    }

    /// The N of `[Image #N]`, or 0 outside a conversation.
    pub fn number(&self) -> u32 {
        self.attachment.as_ref().map_or(0, |attachment| attachment.number)
    }

    pub fn label(&self) -> String {
        format!("[Image #{}]", self.number())
    }

    /// Its label, size, and where it came from.
    pub fn caption(&self) -> String {
        let (width, height) = self.size();
        let mut caption = format!("{} {width}x{height}", self.label());
        if let Some(was) = self.original.filter(|was| (was.width, was.height) != (width, height)) {
            caption += &format!(" (from {}x{})", was.width, was.height);
        }
        if !self.slices.is_empty() {
            let kind = if self.frames.is_some() { "frames" } else { "slices" };
            caption += &format!(" + {} {kind}", self.slices.len());
        }
        if let Some(path) = &self.path {
            caption += &format!(" {}", path.display());
        }
        if let Some(page) = self.page {
            caption += &format!(" page {page}");
        }
        text::one_line(&caption)
    }

    /// The line that a model gets in its place.
    pub fn left_out(&self, why: &str) -> String {
        let place = self.path.as_ref().map(|path| format!("{}: ", path.display()));
        text::one_line(&format!("[Image left out: {}{why}]", place.unwrap_or_default()))
    }

    pub fn size(&self) -> (u32, u32) {
        (self.width.unwrap_or(0), self.height.unwrap_or(0))
    }

    /// Makes `failure` this image's error record, keeping its path, page and unknown fields.
    pub fn fail(&self, failure: Failure) -> Failure {
        let path = self.path.clone().or(failure.path).or_else(|| self.file.clone());
        let mut extra = self.extra.clone();
        extra.retain(|name, _| !["code", "message", "hint"].contains(&name.as_str()));
        extra.extend(self.page.map(|page| ("page".into(), page.into())));
        Failure { path, extra, ..failure }
    }
}

/// A claimed type is only a claim, so one that wave does not know is no error.
fn claim<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<MediaType>, D::Error> {
    Ok(Option::<String>::deserialize(deserializer)?.and_then(|name| name.parse().ok()))
}

/// Slices are whole records, `type` included.
mod tagged {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::Image;

    #[derive(Serialize)]
    #[serde(tag = "type", rename = "image")]
    struct Tagged<'a> {
        #[serde(flatten)]
        image: &'a Image,
    }

    pub fn serialize<S: Serializer>(images: &[Image], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(images.iter().map(|image| Tagged { image }))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Image>, D::Error> {
        let mut images = Vec::<Image>::deserialize(deserializer)?;
        for image in &mut images {
            image.extra.remove("type");
        }
        Ok(images)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum MediaType {
    #[serde(rename = "image/png")]
    Png,
    #[serde(rename = "image/jpeg")]
    Jpeg,
    #[serde(rename = "image/gif")]
    Gif,
    #[serde(rename = "image/webp")]
    Webp,
}

impl MediaType {
    pub const ALL: [Self; 4] = [Self::Png, Self::Jpeg, Self::Gif, Self::Webp];
    /// The formats that wave writes and that every server reads.
    pub const PORTABLE: [Self; 2] = [Self::Png, Self::Jpeg];

    /// Whether `formats` leave wave one to write.
    pub fn any_portable(formats: &[Self]) -> bool {
        Self::PORTABLE.iter().any(|format| formats.contains(format))
    }

    /// The subtype: `png` of `image/png`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Jpeg => "jpeg",
            Self::Gif => "gif",
            Self::Webp => "webp",
        }
    }

    /// `png,jpeg`, as `--accept` takes it.
    pub fn list(formats: &[Self]) -> String {
        formats.iter().map(|format| format.name()).collect::<Vec<_>>().join(",")
    }

    pub fn extension(self) -> &'static str {
        if self == Self::Jpeg { "jpg" } else { self.name() }
    }
}

impl fmt::Display for MediaType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "image/{}", self.name())
    }
}

/// Takes `png`, `JPG` and `image/png` alike.
impl FromStr for MediaType {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.trim().to_ascii_lowercase();
        let name = lower.trim_start_matches("image/");
        Self::ALL
            .into_iter()
            .find(|format| name == format.name() || name == format.extension())
            .ok_or_else(|| format!("`{text}` is not png, jpeg, gif or webp"))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attachment {
    /// The N of `[Image #N]`.
    pub number: u32,
    /// The hash of the file at `path` when it was attached, which shows a later change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hash: Option<String>,
}

/// What an image was before wave changed its bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Original {
    pub media_type: MediaType,
    pub width: u32,
    pub height: u32,
    pub bytes: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Cropped,
    Rotated,
    Resized,
    Padded,
    Converted,
    Compressed,
    Stripped,
    Cleared,
    Flattened,
    Recoloured,
    /// Written by another program, and kept.
    #[serde(untagged)]
    Other(String),
}

/// What lies behind an image that has, or had, transparency.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ground {
    /// It hides nothing, and reads the same whatever a server does with its alpha channel.
    Any,
    White,
    Black,
    Grey,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Region {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

impl Region {
    /// The part that both cover, if any.
    pub fn overlap(self, other: Self) -> Option<Self> {
        let axis = |a: u32, a_length: u32, b: u32, b_length: u32| {
            let (start, end) =
                (a.max(b), a.saturating_add(a_length).min(b.saturating_add(b_length)));
            (start < end).then(|| (start, end - start))
        };
        let (x, width) = axis(self.x, self.width, other.x, other.width)?;
        let (y, height) = axis(self.y, self.height, other.y, other.height)?;
        Some(Self { x, y, width, height })
    }

    /// The smallest region that covers both.
    pub fn around(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        let right = self.x.saturating_add(self.width).max(other.x.saturating_add(other.width));
        let bottom = self.y.saturating_add(self.height).max(other.y.saturating_add(other.height));
        Self { x, y, width: right - x, height: bottom - y }
    }
}

/// `X,Y,W,H`, as `--crop` takes it.
impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{},{},{}", self.x, self.y, self.width, self.height)
    }
}

impl FromStr for Region {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers: Result<Vec<u32>, _> = text.split(',').map(|n| n.trim().parse()).collect();
        match numbers.as_deref() {
            Ok(&[x, y, width @ 1..=u32::MAX, height @ 1..=u32::MAX]) => {
                Ok(Self { x, y, width, height })
            }
            _ => Err("expected X,Y,W,H in whole pixels, with W and H above 0"),
        }
    }
}
