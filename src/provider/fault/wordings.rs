//! What providers' errors mean, as data.
//!
//! A row only says what to try first. A refusal that no row knows, or that a row reads wrongly,
//! still goes down the ladder of `recovery`. Each row has an example in `examples.tsv`.

use self::Statuses::{Any, Client, Only, Refusal};
use super::Kind::{self, *};

#[derive(Debug, Clone, Copy)]
pub enum Statuses {
    Any,
    Only(u16),
    /// 4xx, other than those that mean the same everywhere.
    Client,
    /// Those, and the 500 with which some servers refuse.
    Refusal,
}

impl Statuses {
    fn hold(self, status: u16) -> bool {
        match self {
            Any => true,
            Only(only) => status == only,
            Client => (400..500).contains(&status) && ![401, 402, 408, 409, 429].contains(&status),
            Refusal => status == 500 || Client.hold(status),
        }
    }
}

/// A kind, its statuses, and fragments that must all be in the error's lower-case words.
pub type Row = (Kind, Statuses, &'static [&'static str]);

/// The first row that matches wins.
pub const WORDINGS: &[Row] = &[
    // Money and rates, which share statuses with each other and with sizes.
    (RateLimited, Any, &["in_flight_budget_exhausted"]),
    (Balance, Any, &["credit_balance_exhausted"]),
    (Balance, Any, &["credit balance is too low"]),
    (Balance, Any, &["spend_limit_exceeded"]),
    (Balance, Any, &["organization_usage_limit_exceeded"]),
    (Balance, Any, &["arrearage"]),
    (Balance, Any, &["insufficient balance"]),
    (Balance, Any, &["code=1113 "]),
    (Balance, Any, &["余额不足"]),
    (Balance, Only(402), &[]),
    (Key, Only(401), &[]),
    (ContextFull, Any, &["request too large", "tokens per min"]),
    (Quota, Only(429), &["insufficient_quota"]),
    (RateLimited, Only(429), &[]),
    // A full context, whose messages often name images and options as well.
    (ContextFull, Any, &["context size"]),
    (ContextFull, Any, &["context length"]),
    (ContextFull, Refusal, &["context_length"]),
    (ContextFull, Any, &["context window"]),
    (ContextFull, Any, &["context limit"]),
    (ContextFull, Refusal, &["maximum model length"]),
    (ContextFull, Refusal, &["prompt is too long"]),
    (ContextFull, Refusal, &["input is too long"]),
    (ContextFull, Refusal, &["input token count", "exceeds"]),
    (ContextFull, Refusal, &["range of input length"]),
    (ContextFull, Refusal, &["token limit"]),
    (ContextFull, Refusal, &["code=1261 "]),
    // The number of images, and sizes.
    (NoVision, Refusal, &["at most 0 image"]),
    (TooManyImages, Refusal, &["at most", "image(s)"]),
    (TooManyImages, Refusal, &["too many images"]),
    (TooManyImages, Refusal, &["number of images"]),
    (TooManyImages, Refusal, &["images per"]),
    (TooManyImages, Refusal, &["图片数量"]),
    (ImageTooLarge, Refusal, &["image_too_large"]),
    (ImageTooLarge, Refusal, &["image exceeds"]),
    (ImageTooLarge, Refusal, &["image dimensions exceed"]),
    (ImageTooLarge, Refusal, &["max bytes per data-uri"]),
    (ImageTooSmall, Refusal, &["image_too_small"]),
    (ImageTooSmall, Refusal, &["do not meet the model restrictions"]),
    (ImageTooSmall, Refusal, &["image", "too small"]),
    (ImageTooSmall, Refusal, &["图片", "过小"]),
    (TooLarge, Only(413), &[]),
    (TooLarge, Refusal, &["request_too_large"]),
    (TooLarge, Refusal, &["entity too large"]),
    (TooLarge, Refusal, &["payload", "exceeds"]),
    // The key, where it is not a 401.
    (Key, Refusal, &["api key"]),
    (Key, Refusal, &["api_key"]),
    (Key, Refusal, &["apikey"]),
    (Key, Refusal, &["authentication"]),
    // Images at all.
    (NoToolImages, Refusal, &["output of tool call should be"]),
    (NoVision, Refusal, &["unknown variant `image_url`"]),
    (NoVision, Refusal, &["unexpected item type in content"]),
    (NoVision, Refusal, &["not support image"]),
    (NoVision, Refusal, &["not support multimodal"]),
    (NoVision, Refusal, &["not support vision"]),
    (NoVision, Refusal, &["not accept image"]),
    (NoVision, Refusal, &["support image input"]),
    (NoVision, Refusal, &["image input is not supported"]),
    (NoVision, Refusal, &["images are not supported"]),
    (NoVision, Refusal, &["image_url is only supported"]),
    (NoVision, Refusal, &["not a multimodal model"]),
    (NoVision, Refusal, &["text-only"]),
    (BadImageOrNoVision, Client, &["code=1210 "]),
    // One field.
    (NoToolsWhileReasoning, Refusal, &["tools with reasoning_effort"]),
    (NoTools, Refusal, &["not support tool"]),
    (NoTools, Refusal, &["not support function"]),
    (NoTools, Refusal, &["support tool use"]),
    (NoTools, Refusal, &["tool call is not supported"]),
    (NoTools, Refusal, &["tools are not supported"]),
    (NoTools, Refusal, &["tools param requires"]),
    (NoTools, Refusal, &["tool choice requires"]),
    (NoTools, Refusal, &["argument supplied: tools"]),
    (NeedsReasoning, Refusal, &["must be passed back"]),
    (NeedsReasoning, Refusal, &["reasoning_content is missing"]),
    (NoReasoning, Refusal, &["reasoning_content"]),
    (NoReasoning, Refusal, &["reasoning_details"]),
    (NoReasoning, Refusal, &["extra_content"]),
    (NoReasoning, Refusal, &["signature", "thinking"]),
    (NoReasoning, Refusal, &["bound to a different conversation"]),
    (NoReasoning, Refusal, &["encrypted_content"]),
    (NoReasoning, Refusal, &["item with id"]),
    (NoReasoning, Refusal, &["tool call id"]),
    (NoJsonMode, Refusal, &["response_format"]),
    (NoJsonMode, Refusal, &["json_schema"]),
    (NoJsonMode, Refusal, &["output_config"]),
    (NoJsonMode, Refusal, &["text.format"]),
    (NoExtras, Refusal, &["stream_options"]),
    (NoExtras, Refusal, &["cache_control"]),
    (NoExtras, Refusal, &["encrypted content is not supported"]),
    (NoMaxTokens, Refusal, &["max_completion_tokens"]),
    (NoMaxTokens, Refusal, &["unsupported_parameter", "max_tokens"]),
    (CapTooHigh, Refusal, &["max_tokens"]),
    // Content.
    (Filtered, Refusal, &["data_inspection_failed"]),
    (Filtered, Refusal, &["content_filter"]),
    (Filtered, Refusal, &["content exists risk"]),
    (Filtered, Refusal, &["code=1301 "]),
    (Filtered, Client, &["moderat"]),
    (Filtered, Client, &["policy"]),
    (Filtered, Client, &["safety"]),
    // The model's name, and the address.
    (BadImage, Client, &["the image", "not found"]),
    (UnknownModel, Refusal, &["code=1211 "]),
    (UnknownModel, Only(404), &["status=not_found "]),
    (UnknownModel, Refusal, &["model", "not found"]),
    (UnknownModel, Refusal, &["model", "not_found"]),
    (UnknownModel, Refusal, &["model", "not exist"]),
    (UnknownModel, Refusal, &["unknown model"]),
    (UnknownModel, Refusal, &["invalid model"]),
    (UnknownModel, Refusal, &["not a valid model"]),
    (WrongAddress, Refusal, &["unexpected endpoint"]),
    (WrongAddress, Only(404), &[]),
    (WrongAddress, Only(405), &[]),
    // One image. A 500 is the image's fault only where it says so.
    (BadImage, Client, &["image"]),
    (BadImage, Only(500), &["load image"]),
    (BadImage, Only(500), &["image", "decode"]),
    (BadImage, Only(500), &["image", "invalid"]),
    (BadImage, Only(500), &["image", "format"]),
    (Key, Only(403), &[]),
];

/// The index of the row for an error.
fn row(status: u16, words: &str) -> Option<usize> {
    let matches = |(_, statuses, fragments): &Row| {
        statuses.hold(status) && fragments.iter().all(|fragment| words.contains(fragment))
    };
    WORDINGS.iter().position(matches)
}

pub fn kind(status: u16, words: &str) -> Kind {
    match (row(status, words), status) {
        (Some(row), _) => WORDINGS[row].0,
        (None, 300..400) => WrongAddress,
        (None, 408 | 409 | 500..) => Transient,
        (None, _) => Refused,
    }
}

#[cfg(test)]
mod tests {
    use super::super::error_body::ErrorBody;
    use super::*;

    #[test]
    fn each_row_is_reached_by_an_example_of_its_kind() {
        let mut reached = vec![false; WORDINGS.len()];
        for line in include_str!("examples.tsv").lines().filter(|line| !line.starts_with('#')) {
            let [expected, status, body] = line.split('\t').collect::<Vec<_>>()[..] else {
                panic!("{line}")
            };
            let (status, words) = (status.parse().unwrap(), ErrorBody::read(body).words());
            assert_eq!(format!("{:?}", kind(status, &words)), expected, "{line}");
            row(status, &words).into_iter().for_each(|row| reached[row] = true);
        }
        let missed: Vec<_> = WORDINGS.iter().zip(reached).filter(|(_, reached)| !reached).collect();
        assert!(missed.is_empty(), "no example reaches {missed:?}");
    }
}
