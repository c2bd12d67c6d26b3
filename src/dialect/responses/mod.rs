//! OpenAI's Responses, used without its server-side state.

mod stream;
mod write;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Api, Reader, Request, chat, content};
use crate::records::{ImageLocation, Message, Part, Role, WireImage};

pub(super) struct Responses;

impl Api for Responses {
    fn title(&self) -> &'static str {
        "Responses"
    }

    fn path(&self) -> &'static str {
        "responses"
    }

    fn adopt_options(&self, request: &mut Request) {
        request.name_cap_option("max_output_tokens");
        if let Some(effort) = request.options.remove("reasoning_effort").filter(Value::is_string) {
            request.options.entry("reasoning".into()).or_insert(json!({"effort": effort}));
        }
    }

    fn body(&self, request: &Request) -> Value {
        write::body(request)
    }

    fn read_message(&self, item: Value) -> serde_json::Result<Message> {
        if item.get("role").is_some() && item.get("type").is_none_or(|kind| kind == "message") {
            return chat::read_portable_message(item);
        }
        Ok(Message::of(Role::Item, vec![Part::Opaque(content::read_opaque(item))]))
    }

    fn read_body(&self, body: Value) -> serde_json::Result<Request> {
        if body.get("input").is_none() {
            return chat::read_body(body, chat::read_portable_message);
        }
        let mut fields = content::fields(body, &[]);
        let model = Option::<String>::deserialize(fields.remove("model").unwrap_or_default())?;
        let messages = match fields.remove("input").unwrap_or_default() {
            Value::Array(items) => {
                items.into_iter().map(|item| self.read_message(item)).collect::<Result<_, _>>()?
            }
            text => vec![Message::of(Role::User, content::read(text))],
        };
        Ok(Request {
            model: model.unwrap_or_default(),
            messages,
            fields,
            is_native: true,
            ..Request::default()
        })
    }

    fn reader(&self) -> Box<dyn Reader> {
        Box::<stream::Stream>::default()
    }
}

pub(super) fn read_image(part: Value) -> serde_json::Result<WireImage> {
    let mut extra = content::fields(part, &["type"]);
    let mut take = |name: &str| extra.remove(name).filter(|value| !value.is_null());
    let (detail, url, file_id) = (take("detail"), take("image_url"), take("file_id"));
    let location = match (url, file_id) {
        (None, Some(id)) => ImageLocation::FileId(String::deserialize(id)?),
        (url, _) => ImageLocation::Url(serde_json::from_value(url.unwrap_or_default())?),
    };
    Ok(WireImage { detail, extra, ..WireImage::at(location) })
}
