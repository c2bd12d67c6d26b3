//! The clipboard of the machine that the terminal runs on, which over SSH is the user's own.
//!
//! Reading uses kitty's protocol, OSC 5522. Writing uses OSC 52, which most terminals have.

use std::time::Duration;

use super::{Query, variable};
use crate::images::MAX_FILE_BYTES;
use crate::records::{Code, Data, Failure, MediaType};

/// Asks whether the terminal knows the protocol. Older ones only show it by answering a request.
const ASK_MODE: &str = "\x1b[?5522$p";
const MODE_IS_KNOWN: [&str; 2] = ["[?5522;1$y", "[?5522;2$y"];
/// In place of a media type, asks for the list of types.
const TYPES: &str = ".";
const TEXT: &str = "text/plain";
/// The terminal may first ask the user for permission.
const PATIENCE: Duration = Duration::from_secs(60);

pub enum Copied {
    Image(Data),
    Text(String),
}

/// Whether this program runs on another machine than its terminal.
pub fn is_remote() -> bool {
    ["SSH_CONNECTION", "SSH_TTY"].iter().any(|name| !variable(name).is_empty())
}

/// The escape sequence that copies `text`.
pub fn copy_sequence(text: &str) -> String {
    format!("\x1b]52;c;{}\x07", base64(text))
}

/// What was copied, or `None` if the terminal does not offer its clipboard.
pub fn read(query: &mut Query) -> Option<Result<Copied, Failure>> {
    if Query::is_misread() {
        return None;
    }
    let replies = query.ask(&(request(TYPES) + ASK_MODE));
    let is_offered = |reply: &String| packet(reply).is_some() || MODE_IS_KNOWN.contains(&&**reply);
    replies.iter().any(is_offered).then(|| read_best_type(query, replies))
}

fn read_best_type(query: &mut Query, replies: Vec<String>) -> Result<Copied, Failure> {
    let types = receive(replies.into_iter().chain(std::iter::from_fn(|| query.reply(PATIENCE))))?;
    let types = String::from_utf8_lossy(&types);
    let preferred = [MediaType::Png, MediaType::Jpeg, MediaType::Webp, MediaType::Gif];
    let mut wanted = preferred.iter().map(ToString::to_string).chain([TEXT.into()]);
    let best = wanted.find(|it| types.split_whitespace().any(|offered| offered == it));
    let best = best.ok_or_else(nothing_to_paste)?;
    query.send(&request(&best));
    let bytes = receive(std::iter::from_fn(|| query.reply(PATIENCE)))?;
    Ok(match best.as_str() {
        TEXT => Copied::Text(String::from_utf8_lossy(&bytes).into()),
        _ => Copied::Image(bytes.into()),
    })
}

fn request(media_type: &str) -> String {
    format!("\x1b]5522;type=read;{}\x1b\\", base64(media_type))
}

/// Joins the packets of one answer.
fn receive(replies: impl Iterator<Item = String>) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    for reply in replies {
        match packet(&reply) {
            None | Some(("OK", _)) => {}
            Some(("DONE", _)) => return Ok(bytes),
            Some(("DATA", _)) if bytes.len() as u64 > MAX_FILE_BYTES => {
                return Err(not_handed_over("it is too large", "内容过大"));
            }
            Some(("DATA", payload)) => match Data::from_base64(payload) {
                Some(data) => bytes.extend_from_slice(&data),
                None => return Err(not_handed_over("the data is damaged", "数据已损坏")),
            },
            Some(("EPERM", _)) => return Err(not_handed_over("permission denied", "未获许可")),
            Some((status, _)) => return Err(not_handed_over(status, status)),
        }
    }
    Err(not_handed_over("no answer came", "没有回应"))
}

/// The status and the payload, if `reply` belongs to the protocol.
fn packet(reply: &str) -> Option<(&str, &str)> {
    let body = reply.strip_prefix("]5522;")?;
    let (metadata, payload) = body.split_once(';').unwrap_or((body, ""));
    Some((metadata.split(':').find_map(|pair| pair.strip_prefix("status="))?, payload))
}

fn base64(text: &str) -> String {
    Data::from(text.as_bytes().to_vec()).to_base64()
}

fn nothing_to_paste() -> Failure {
    Failure::new(
        Code::NoImage,
        ("the terminal's clipboard holds no image or text", "终端的剪贴板里没有图片或文字"),
        ("Copy a PNG, JPEG, GIF or WebP image.", "请先复制 PNG、JPEG、GIF 或 WebP 图片。"),
    )
}

fn not_handed_over(why: &str, why_in_chinese: &str) -> Failure {
    Failure::new(
        Code::ClipboardUnavailable,
        (
            format!("the terminal did not hand over its clipboard: {why}"),
            format!("终端没有提供剪贴板内容：{why_in_chinese}"),
        ),
        ("Paste again, and allow it if the terminal asks.", "请重新粘贴；若终端询问，请选择允许。"),
    )
}
