//! A request body, read with none of wave's own code.

use std::ops::Deref;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

#[derive(Debug, Clone, PartialEq)]
pub struct Body(pub Value);

impl Deref for Body {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.0
    }
}

impl Body {
    pub fn model(&self) -> &str {
        self["model"].as_str().unwrap_or_default()
    }

    pub fn messages(&self) -> &[Value] {
        self["messages"].as_array().unwrap()
    }

    pub fn roles(&self) -> Vec<&str> {
        self.messages().iter().map(|message| message["role"].as_str().unwrap()).collect()
    }

    pub fn tools(&self) -> Vec<&str> {
        let tools = self["tools"].as_array().into_iter().flatten();
        tools.map(|tool| tool["function"]["name"].as_str().unwrap()).collect()
    }

    pub fn tool_results(&self) -> Vec<&str> {
        let results = self.messages().iter().filter(|message| message["role"] == "tool");
        results.map(|message| message["content"].as_str().unwrap()).collect()
    }

    /// Every line of text in every message.
    pub fn text(&self) -> String {
        let texts = self.parts().filter_map(|part| part.as_str().or(part["text"].as_str()));
        texts.collect::<Vec<_>>().join("\n")
    }

    /// Asserts that some message holds `text`.
    #[track_caller]
    pub fn holds(&self, text: &str) -> &Self {
        assert!(self.text().contains(text), "no {text:?} in: {}", self.text());
        self
    }

    pub fn urls(&self) -> Vec<&str> {
        self.parts().filter_map(|part| part["image_url"]["url"].as_str()).collect()
    }

    pub fn images(&self) -> Vec<Vec<u8>> {
        let encoded = self.urls().into_iter().filter_map(|url| url.split_once(";base64,"));
        encoded.map(|(_, base64)| BASE64_STANDARD.decode(base64).unwrap()).collect()
    }

    pub fn sizes(&self) -> Vec<(u32, u32)> {
        let decoded =
            self.images().into_iter().map(|bytes| image::load_from_memory(&bytes).unwrap());
        decoded.map(|image| (image.width(), image.height())).collect()
    }

    /// The path of each `[Image source: ...]` line.
    pub fn sources(&self) -> Vec<String> {
        let path =
            |line: &str| Some(line.strip_prefix("[Image source: ")?.strip_suffix(']')?.into());
        self.text().lines().filter_map(path).collect()
    }

    fn parts(&self) -> impl Iterator<Item = &Value> {
        self.messages().iter().map(|message| &message["content"]).flat_map(|content| {
            content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice)
        })
    }
}
