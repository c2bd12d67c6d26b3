//! Finding a local model for a first run with no settings.

use std::env;
use std::time::Duration;

use reqwest::RequestBuilder;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::Url;

use super::transport::client_builder;

const PORT: u16 = 11434;

#[derive(Deserialize)]
struct Tags {
    models: Vec<Tag>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tag {
    name: String,
    capabilities: Option<Vec<String>>,
    /// Set for a cloud model, which would send the user's images away.
    remote_host: Option<String>,
}

/// Ollama's base URL and a model of its own that sees.
pub async fn find_seeing_model() -> Option<(String, String)> {
    let host = address(&env::var("OLLAMA_HOST").unwrap_or_default())?;
    let client = client_builder(&host).no_proxy().timeout(Duration::from_secs(2)).build().ok()?;
    let tags: Tags = fetch(client.get(host.join("api/tags").ok()?)).await?;
    for tag in tags.models.into_iter().filter(Tag::is_local) {
        let name = tag.name.clone();
        let tag = match tag.capabilities {
            Some(_) => tag,
            None => {
                let body = serde_json::json!({"model": name}).to_string();
                fetch(client.post(host.join("api/show").ok()?).body(body)).await.unwrap_or_default()
            }
        };
        if tag.is_local() && tag.capabilities.iter().flatten().any(|ability| ability == "vision") {
            return Some((host.join("v1").ok()?.into(), name));
        }
    }
    None
}

impl Tag {
    fn is_local(&self) -> bool {
        let is_cloud = self.name.ends_with("-cloud") || self.name.ends_with(":cloud");
        self.remote_host.as_deref().is_none_or(str::is_empty) && !is_cloud
    }
}

async fn fetch<T: DeserializeOwned>(request: RequestBuilder) -> Option<T> {
    serde_json::from_slice(&request.send().await.ok()?.bytes().await.ok()?).ok()
}

/// OLLAMA_HOST may be a URL, a host, a host and port, or only `:port`.
fn address(setting: &str) -> Option<Url> {
    let setting = setting.trim().trim_end_matches('/');
    if setting.contains("://") {
        return Url::parse(&format!("{setting}/")).ok();
    }
    let (host, port) = match setting.rsplit_once(':') {
        Some((host, port)) if !port.ends_with(']') => (host, port.parse().ok()?),
        _ => (setting, PORT),
    };
    let host = if matches!(host, "" | "0.0.0.0") { "127.0.0.1" } else { host };
    Url::parse(&format!("http://{host}:{port}/")).ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_host_setting_is_read_as_ollama_reads_it() {
        for (setting, url) in [
            ("", "http://127.0.0.1:11434/"),
            ("0.0.0.0", "http://127.0.0.1:11434/"),
            (":8000", "http://127.0.0.1:8000/"),
            ("box.test", "http://box.test:11434/"),
            ("[::1]", "http://[::1]:11434/"),
            ("https://box.test/ollama/", "https://box.test/ollama/"),
        ] {
            assert_eq!(super::address(setting).unwrap().as_str(), url);
        }
    }
}
