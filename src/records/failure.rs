//! The error record: a stable code, the cause, and the next step.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use serde::{Deserialize, Serialize};

use super::{Extra, Text};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    NoImage,
    ClipboardUnavailable,
    NotFound,
    Unreadable,
    Empty,
    UnsupportedFormat,
    Corrupt,
    TooLarge,
    BadRecord,
    RequestFailed,
    BadAnswer,
    /// The command could not run at all.
    Fatal,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    pub code: Code,
    #[serde(default)]
    pub message: Text,
    #[serde(default)]
    pub hint: Text,
    #[serde(flatten)]
    pub extra: Extra,
}

impl Failure {
    pub fn new(code: Code, message: impl Into<Text>, hint: impl Into<Text>) -> Self {
        Self { path: None, code, message: message.into(), hint: hint.into(), extra: Extra::new() }
    }

    pub fn fatal(message: impl Into<Text>, hint: impl Into<Text>) -> Self {
        Self::new(Code::Fatal, message, hint)
    }

    /// Why the file at `path` could not be read.
    pub fn io(path: &Path, error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::new(
                Code::NotFound,
                ("no such file", "文件不存在"),
                (
                    "Check the path, and quote it if it has spaces.",
                    "请检查路径；路径含空格时请加引号。",
                ),
            ),
            io::ErrorKind::IsADirectory => Self::new(
                Code::Unreadable,
                ("this is a folder, not an image", "这是文件夹，不是图片"),
                (
                    "List its images with `wave-paste FOLDER`, and pipe them on.",
                    "请用 `wave-paste 文件夹` 列出其中的图片，再通过管道传入。",
                ),
            ),
            _ => Self::new(
                Code::Unreadable,
                (format!("cannot be read: {error}"), format!("无法读取：{error}")),
                ("Check the file's permissions.", "请检查文件权限。"),
            ),
        }
        .at(path)
    }

    /// Names the file. JSON holds only Unicode, so other bytes are replaced.
    pub fn at(mut self, path: &Path) -> Self {
        self.path = Some(path.to_string_lossy().into_owned().into());
        self
    }

    /// Path, cause and next step on one English line.
    pub fn for_model(&self) -> String {
        let place = self.place();
        let cause = self.message.english().trim_end_matches('.');
        format!("{place}{cause}. {}", self.hint.english()).trim_end().to_owned()
    }

    fn place(&self) -> String {
        let page = self.extra.get("page").and_then(serde_json::Value::as_u64);
        let page = page.map(|page| format!(" page {page}")).unwrap_or_default();
        self.path.as_ref().map(|path| format!("{}{page}: ", path.display())).unwrap_or_default()
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.place(), self.message.localized())
    }
}

impl std::error::Error for Failure {}
