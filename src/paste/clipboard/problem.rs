//! Why a back end gave no image, and what to tell the user.

use std::fmt::Display;
use std::time::Duration;

use super::backend::Backend;
use crate::program::RunError;
use crate::records::{Code, Failure, text};

const OVER_SSH: &str = "Over SSH, paste on your own machine: \
    `wave-paste --inline | ssh HOST 'wave \"PROMPT\"'`.";
const OVER_SSH_ZH: &str =
    "通过 SSH 使用时，请在本机粘贴：`wave-paste --inline | ssh 主机 'wave \"提示词\"'`。";

#[derive(Debug)]
pub enum Problem {
    /// The helper's or the connection's own words.
    Failed(String),
    Empty,
    /// The program is not installed; perhaps also why the built-in client could not stand in.
    NoHelper(Option<String>),
    TimedOut(Duration),
    BadImage(Box<Failure>),
}

impl From<RunError> for Problem {
    fn from(error: RunError) -> Self {
        match error {
            RunError::Failed(said) => Self::Failed(said),
            RunError::TimedOut(limit) => Self::TimedOut(limit),
        }
    }
}

impl Problem {
    pub fn failed(cause: impl Display) -> Self {
        Self::Failed(text::one_line(cause.to_string().trim()).chars().take(300).collect())
    }

    /// Of several back ends' problems the user hears the heaviest, which is the nearest to the
    /// image: a stale display variable matters less than an empty clipboard, and that less than
    /// a clipboard that could not be asked.
    pub fn weight(&self) -> u8 {
        match self {
            Self::Failed(_) => 0,
            Self::Empty => 1,
            Self::NoHelper(_) => 2,
            Self::TimedOut(_) => 3,
            Self::BadImage(_) => 4,
        }
    }

    pub fn explain(self, backend: Backend) -> Failure {
        let name = backend.name();
        match self {
            Self::BadImage(failure) => *failure,
            Self::Empty => no_image(("the clipboard is empty", "剪贴板是空的")),
            Self::NoHelper(cause) => no_helper(backend, cause),
            Self::Failed(cause) => unavailable(
                (
                    format!("{name} cannot read the clipboard: {cause}"),
                    format!("{name} 无法读取剪贴板：{cause}"),
                ),
                ("Run this in your desktop session.", "请在桌面会话中运行。"),
            ),
            Self::TimedOut(limit) => {
                let seconds = limit.as_secs();
                unavailable(
                    (
                        format!("{name} got no answer from the clipboard in {seconds} seconds"),
                        format!("{name} 在 {seconds} 秒内没有得到剪贴板的响应"),
                    ),
                    ("Copy the image again, or give its file.", "请重新复制图片，或直接指定文件。"),
                )
            }
        }
    }
}

pub fn no_image(message: (&str, &str)) -> Failure {
    Failure::new(
        Code::NoImage,
        message,
        (
            "Copy a screenshot or an image file first, or name a file.",
            "请先复制一张截图或一个图片文件，或直接指定文件。",
        ),
    )
}

pub fn no_display() -> Failure {
    unavailable(
        (
            "there is no display, so no clipboard: neither WAYLAND_DISPLAY nor DISPLAY is set"
                .into(),
            "没有图形界面，因此没有剪贴板：WAYLAND_DISPLAY 和 DISPLAY 都未设置".into(),
        ),
        ("Give the image as a file.", "请直接指定图片文件。"),
    )
}

fn no_helper(backend: Backend, cause: Option<String>) -> Failure {
    let (program, step) = match backend {
        Backend::WlPaste | Backend::Wayland => {
            ("wl-paste", ("Install the wl-clipboard package.", "请安装 wl-clipboard 软件包。"))
        }
        Backend::Xclip | Backend::X11 => {
            ("xclip", ("Check DISPLAY, or install xclip.", "请检查 DISPLAY，或安装 xclip。"))
        }
        Backend::Osascript => ("osascript", ("Put /usr/bin on PATH.", "请把 /usr/bin 加入 PATH。")),
        Backend::PowerShell => {
            ("powershell.exe", ("Put its folder on PATH.", "请把它所在的文件夹加入 PATH。"))
        }
    };
    let (mut english, mut chinese) =
        (format!("{program} is not installed"), format!("未安装 {program}"));
    if let Some(cause) = cause {
        english.push_str(&format!(", and the built-in client failed: {cause}"));
        chinese.push_str(&format!("，内置客户端也失败了：{cause}"));
    }
    unavailable((english, chinese), step)
}

fn unavailable(message: (String, String), (english, chinese): (&str, &str)) -> Failure {
    let hint = (format!("{english} {OVER_SSH}"), format!("{chinese}{OVER_SSH_ZH}"));
    Failure::new(Code::ClipboardUnavailable, message, hint)
}
