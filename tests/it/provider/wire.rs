//! A server's side of the three dialects, written with none of wave's own code.

use std::collections::HashSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::{Reply, Request, Rig};

pub const DIALECTS: [&str; 3] = ["chat", "messages", "responses"];

/// A rig whose models all speak `dialect`, to a server that first checks each request's form.
pub fn rig_in(dialect: &str, answer: impl Fn(&Seen) -> Reply + Send + Sync + 'static) -> Rig {
    let rig = Rig::start(move |request| {
        let seen = Seen::of(request);
        seen.form_error().map_or_else(|| answer(&seen), |why| Reply::error(401, &why))
    });
    rig.set("env.WAVE_DIALECT", dialect);
    rig
}

/// One that answers `ok`, unless `refusal` finds something to refuse.
pub fn refusing(
    dialect: &str,
    refusal: impl Fn(&Seen) -> Option<Reply> + Send + Sync + 'static,
) -> Rig {
    rig_in(dialect, move |seen| refusal(seen).unwrap_or_else(|| seen.reply(Say::text("ok"))))
}

pub fn last(rig: &Rig) -> Seen {
    Seen::of(rig.server.requests().last().unwrap())
}

/// A request, whichever dialect it is in.
#[derive(Default)]
pub struct Seen {
    pub dialect: &'static str,
    pub number: usize,
    pub size: usize,
    pub body: Value,
    pub texts: Vec<String>,
    pub images: Vec<Vec<u8>>,
    pub images_in_results: usize,
    pub calls: Vec<String>,
    pub results: Vec<String>,
    /// The signature of each piece of reasoning.
    pub signatures: Vec<String>,
    /// Whether a tool's result has come since the model last spoke.
    pub follows_result: bool,
}

impl Seen {
    pub fn of(request: &Request) -> Self {
        let dialect = match request.target.rsplit('/').next().unwrap() {
            "messages" => "messages",
            "responses" => "responses",
            _ => "chat",
        };
        let body = request.body.0.clone();
        let mut seen =
            Self { dialect, number: request.number, size: request.size, ..Self::default() };
        ["system", "messages", "input"].iter().for_each(|field| seen.visit(&body[field], false));
        Self { body, ..seen }
    }

    fn visit(&mut self, value: &Value, in_result: bool) {
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let image = match (value, value["type"].as_str()) {
            (Value::Null, _) => return,
            (Value::String(text), _) => return self.texts.push(text.clone()),
            (Value::Array(all), _) => return all.iter().for_each(|it| self.visit(it, in_result)),
            (_, Some("text" | "input_text" | "output_text")) => {
                return self.texts.push(text(&value["text"]));
            }
            (_, Some("thinking")) => return self.signatures.push(text(&value["signature"])),
            (_, Some("reasoning")) => {
                return self.signatures.push(text(&value["encrypted_content"]));
            }
            (_, Some("tool_use" | "function" | "function_call")) => {
                return self.calls.push(text(value.get("call_id").unwrap_or(&value["id"])));
            }
            (_, Some("image_url")) => text(&value["image_url"]["url"]),
            (_, Some("input_image")) => text(&value["image_url"]),
            (_, Some("image")) => text(&value["source"]["data"]),
            _ => {
                let id = ["tool_call_id", "tool_use_id", "call_id"]
                    .iter()
                    .find_map(|name| value.get(name));
                self.results.extend(id.map(text));
                let is_moved = value["content"][0]["text"]
                    .as_str()
                    .is_some_and(|it| it.starts_with("[The images below"));
                self.follows_result = id.is_some() || is_moved;
                self.signatures.extend(value.get("reasoning_content").map(text));
                let inside = ["content", "output", "tool_calls"];
                return inside
                    .iter()
                    .for_each(|field| self.visit(&value[field], in_result || id.is_some()));
            }
        };
        self.images.push(BASE64_STANDARD.decode(image.rsplit(',').next().unwrap()).unwrap());
        self.images_in_results += usize::from(in_result);
    }

    /// What a strict server of this dialect would refuse.
    fn form_error(&self) -> Option<String> {
        let is_plain = |id: &String| {
            id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
        };
        let has_good_ids = self.calls.iter().all(is_plain)
            && self.calls.iter().collect::<HashSet<_>>().len() == self.calls.len();
        let rules = [
            (self.calls == self.results, "each call needs its result"),
            (self.dialect == "chat" || has_good_ids, "ids are plain, and none comes twice"),
            (self.dialect != "chat" || self.images_in_results == 0, "only a user sends images"),
            (
                self.dialect != "messages" || self.body["max_tokens"].is_u64(),
                "max_tokens is required",
            ),
            (
                self.dialect != "messages" || !self.texts.contains(&String::new()),
                "no text is empty",
            ),
            (self.dialect != "responses" || self.body["store"] == false, "nothing may be stored"),
        ];
        rules.iter().find(|(holds, _)| !holds).map(|(_, rule)| format!("bad form: {rule}"))
    }

    pub fn model(&self) -> &str {
        self.body["model"].as_str().unwrap()
    }

    pub fn text(&self) -> String {
        self.texts.join("\n")
    }

    #[track_caller]
    pub fn holds(&self, text: &str) -> &Self {
        assert!(self.text().contains(text), "{}: no {text:?} in: {}", self.dialect, self.text());
        self
    }

    pub fn sizes(&self) -> Vec<(u32, u32)> {
        let reader = |bytes| {
            image::ImageReader::new(std::io::Cursor::new(bytes)).with_guessed_format().unwrap()
        };
        self.images.iter().map(|bytes| reader(bytes).into_dimensions().unwrap()).collect()
    }

    /// Four bytes of text a token, and 750 pixels.
    pub fn tokens(&self) -> usize {
        self.text().len() / 4
            + self.sizes().iter().map(|(w, h)| (w * h / 750) as usize).sum::<usize>()
    }

    /// A stream in this request's dialect. It used 10 tokens in, 4 of them cached, and 5 out.
    pub fn reply(&self, say: Say) -> Reply {
        let events = match self.dialect {
            "chat" => say.chat(),
            "messages" => say.messages(),
            _ => say.responses(),
        };
        let event = |event: &Value| match event["type"].as_str() {
            Some(name) => format!("event: {name}\ndata: {event}\n\n"),
            None => format!("data: {event}\n\n"),
        };
        Reply::status(200, events.iter().map(event).collect::<String>())
    }
}

/// What a model replies.
#[derive(Clone, Default)]
pub struct Say {
    pub text: String,
    /// It thinks first, and signs that with this.
    pub signature: Option<String>,
    pub calls: Vec<(&'static str, Value)>,
    /// A finish reason in place of the good one.
    pub finish: Option<&'static str>,
}

impl Say {
    pub fn text(text: &str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn calls(calls: impl IntoIterator<Item = (&'static str, Value)>) -> Self {
        Self { calls: calls.into_iter().collect(), ..Self::default() }
    }

    pub fn read<'a>(paths: impl IntoIterator<Item = &'a str>) -> Self {
        Self::calls(paths.into_iter().map(|path| ("Read", json!({"file_path": path}))))
    }

    pub fn signed(self, signature: impl Into<String>) -> Self {
        Self { signature: Some(signature.into()), ..self }
    }

    /// The text in pieces that cut through tags.
    fn pieces(text: &str) -> Vec<String> {
        let characters: Vec<_> = text.chars().collect();
        characters.chunks(5.max(characters.len() / 20)).map(String::from_iter).collect()
    }

    fn chat(&self) -> Vec<Value> {
        let mut deltas =
            Vec::from_iter(self.signature.iter().map(|it| json!({"reasoning_content": it})));
        deltas.extend(Self::pieces(&self.text).iter().map(|piece| json!({"content": piece})));
        deltas.extend(self.calls.iter().enumerate().map(|(index, (name, arguments))| {
            let function = json!({"name": name, "arguments": arguments.to_string()});
            json!({"tool_calls": [{"index": index, "id": format!("functions.{name}:{index}"), "function": function}]})
        }));
        let usage = json!({"prompt_tokens": 10.0, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 4}});
        let end =
            json!({"choices": [{"finish_reason": self.finish.unwrap_or("stop")}], "usage": usage});
        deltas.iter().map(|delta| json!({"choices": [{"delta": delta}]})).chain([end]).collect()
    }

    fn messages(&self) -> Vec<Value> {
        let mut blocks = Vec::from_iter(self.signature.iter().map(|signature| {
            let deltas = [
                json!({"type": "thinking_delta", "thinking": "hm"}),
                json!({"type": "signature_delta", "signature": signature}),
            ];
            (json!({"type": "thinking", "thinking": ""}), deltas.to_vec())
        }));
        let text = Self::pieces(&self.text)
            .into_iter()
            .map(|piece| json!({"type": "text_delta", "text": piece}));
        blocks.push((json!({"type": "text", "text": ""}), text.collect()));
        blocks.extend(self.calls.iter().enumerate().map(|(index, (name, arguments))| {
            let pieces = Self::pieces(&arguments.to_string()).into_iter();
            let deltas = pieces.map(|piece| json!({"type": "input_json_delta", "partial_json": piece}));
            (json!({"type": "tool_use", "id": format!("toolu_{index}"), "name": name, "input": {}}), deltas.collect())
        }));
        let usage = json!({"input_tokens": 5, "cache_creation_input_tokens": 1, "cache_read_input_tokens": 4, "output_tokens": 1});
        let mut events = vec![
            json!({"type": "message_start", "message": {"content": [], "usage": usage}}),
            json!({"type": "ping"}),
        ];
        for (index, (block, deltas)) in blocks.into_iter().enumerate() {
            events.push(
                json!({"type": "content_block_start", "index": index, "content_block": block}),
            );
            events.extend(
                deltas
                    .iter()
                    .map(|it| json!({"type": "content_block_delta", "index": index, "delta": it})),
            );
            events.push(json!({"type": "content_block_stop", "index": index}));
        }
        let delta = json!({"stop_reason": self.finish.unwrap_or("end_turn")});
        events.extend([
            json!({"type": "message_delta", "delta": delta, "usage": {"output_tokens": 5}}),
            json!({"type": "message_stop"}),
        ]);
        events
    }

    fn responses(&self) -> Vec<Value> {
        let done = |item| json!({"type": "response.output_item.done", "item": item});
        let mut events = vec![
            json!({"type": "response.created", "response": {"status": "in_progress", "error": null}}),
        ];
        events.extend(self.signature.iter().map(|signature| {
            let summary = json!([{"type": "summary_text", "text": "hm"}]);
            done(json!({"type": "reasoning", "id": "rs_1", "summary": summary, "encrypted_content": signature, "status": null}))
        }));
        events.extend(
            Self::pieces(&self.text)
                .iter()
                .map(|it| json!({"type": "response.output_text.delta", "delta": it})),
        );
        let content = json!([{"type": "output_text", "text": self.text, "annotations": []}]);
        events.push(done(json!({"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "phase": "final_answer", "content": content})));
        events.extend(self.calls.iter().enumerate().map(|(index, (name, arguments))| {
            let (id, call_id) = (format!("fc_{index}"), format!("call_{index}"));
            done(json!({"type": "function_call", "id": id, "call_id": call_id, "name": name, "arguments": arguments.to_string()}))
        }));
        let status = if self.finish.is_some() { "incomplete" } else { "completed" };
        let usage = json!({"input_tokens": 10, "input_tokens_details": {"cached_tokens": 4}, "output_tokens": 5});
        let response = json!({"status": status, "incomplete_details": self.finish.map(|it| json!({"reason": it})), "usage": usage});
        events.push(json!({"type": format!("response.{status}"), "response": response}));
        events
    }
}
