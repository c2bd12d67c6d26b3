//! One item that a filter is given.

use std::path::Path;

use serde::Deserialize;

use super::{Code, Data, Failure, Frame, Image};

#[derive(Debug)]
pub enum Input {
    Image(Image, Origin),
    /// An earlier stage's error record, which that stage has already printed.
    Upstream(Failure),
    Bad(Failure),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// An argument, a record or bytes: someone asked for this very image.
    Named,
    /// A line of a path list, where `find` also puts files that are not images.
    Listed,
}

impl Input {
    pub fn from_path(path: &Path, origin: Origin) -> Self {
        Image::from_path(path).map_or_else(Self::Bad, |image| Self::Image(image, origin))
    }

    pub fn from_data(data: Result<Data, Failure>) -> Self {
        data.map_or_else(Self::Bad, |data| Self::Image(Image::from_data(data), Origin::Named))
    }

    /// Reads one record. `{"path":"x.png"}` alone is an image.
    pub fn from_json(json: &[u8]) -> serde_json::Result<Self> {
        let mut image: Image = serde_json::from_slice(json)?;
        let invalid = |why: &str| Err(serde::de::Error::custom(why));
        let kind =
            image.extra.remove("type").map(|kind| kind.as_str().map(str::to_ascii_lowercase));
        match kind.as_ref().map(Option::as_deref) {
            None | Some(Some("image")) => {}
            Some(Some("error")) => {
                return Failure::deserialize(serde_json::to_value(image)?).map(Self::Upstream);
            }
            Some(_) => return invalid("its `type` is neither `image` nor `error`"),
        }
        if image.data.is_none() && image.source_file().is_none() {
            return invalid("it has no `path`, `file` or `data`");
        }
        Ok(Self::Image(image.with_absolute_paths(), Origin::Named))
    }

    pub fn from_frame(frame: &Frame) -> Self {
        Self::from_json(&frame.json).unwrap_or_else(|error| {
            let line = frame.line;
            Self::Bad(Failure::new(
                Code::BadRecord,
                (
                    format!("the record on input line {line} is not valid: {error}"),
                    format!("输入第 {line} 行的记录无效：{error}"),
                ),
                (
                    r#"Give one JSON object a line, such as {"path":"shot.png"}."#,
                    r#"每行应为一个 JSON 对象，例如 {"path":"shot.png"}。"#,
                ),
            ))
        })
    }
}

impl From<Input> for Result<Image, Failure> {
    fn from(input: Input) -> Self {
        match input {
            Input::Image(image, _) => Ok(image),
            Input::Upstream(failure) | Input::Bad(failure) => Err(failure),
        }
    }
}
