//! One HTTP call.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bytes::Bytes;
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, ClientBuilder, Method, Response, redirect};

use super::fault::{Fault, Kind};
use crate::settings::Endpoint;

const CONNECT_LIMIT: Duration = Duration::from_secs(10);
const MAX_ERROR_BYTES: usize = 64 << 10;

pub struct Transport {
    idle: Duration,
    /// Loading the system's certificates takes longer than a local call, so each is made when needed.
    plain: OnceLock<reqwest::Result<Client>>,
    secure: OnceLock<reqwest::Result<Client>>,
    has_connected: AtomicBool,
}

#[allow(deprecated, reason = "aws-lc, which adds post-quantum key exchange, is slow to build")]
pub fn client_builder() -> ClientBuilder {
    // Fails only if a provider is installed already.
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder().user_agent(concat!("wave/", env!("CARGO_PKG_VERSION")))
}

impl Transport {
    pub fn new(idle: Duration) -> Self {
        Self { idle, plain: OnceLock::new(), secure: OnceLock::new(), has_connected: false.into() }
    }

    /// A response whose status is good; its body is still to be read.
    pub async fn post(&self, endpoint: &Endpoint, body: Bytes) -> Result<Response, Fault> {
        self.call(endpoint, Method::POST, "chat/completions", Some(body)).await
    }

    pub async fn ping(&self, endpoint: &Endpoint) -> Result<(), Fault> {
        let call = self.call(endpoint, Method::GET, "models", None);
        let late = |_| Fault::new(Kind::Unreachable, "no answer in time");
        tokio::time::timeout(CONNECT_LIMIT, call).await.map_err(late)?.map(drop)
    }

    async fn call(
        &self,
        endpoint: &Endpoint,
        method: Method,
        path: &str,
        body: Option<Bytes>,
    ) -> Result<Response, Fault> {
        let url = endpoint.url(path);
        let mut request = self.client(url.scheme() == "https")?.request(method, url);
        if let Some(body) = body {
            request = request.header(CONTENT_TYPE, "application/json").body(body);
        }
        let mut response = request.headers(headers(endpoint)?).send().await.map_err(|error| {
            // A server that has answered before is more likely restarting than misnamed.
            let is_unreachable = error.is_connect() && !self.has_connected.load(Ordering::Relaxed);
            Fault::of_connection(&error, is_unreachable)
        })?;
        self.has_connected.store(true, Ordering::Relaxed);
        if response.status().is_success() {
            return Ok(response);
        }
        let mut body = Vec::new();
        while let Ok(Some(chunk)) = response.chunk().await
            && body.len() < MAX_ERROR_BYTES
        {
            body.extend_from_slice(&chunk);
        }
        Err(Fault::of_response(response.status().as_u16(), response.headers(), &body))
    }

    fn client(&self, secure: bool) -> Result<&Client, Fault> {
        let client = if secure { &self.secure } else { &self.plain }.get_or_init(|| {
            let builder = client_builder()
                .connect_timeout(CONNECT_LIMIT)
                .read_timeout(self.idle)
                .redirect(redirect::Policy::custom(same_origin_only));
            if secure { builder } else { builder.tls_certs_only([]) }.build()
        });
        client.as_ref().map_err(|error| Fault::of_connection(error, true))
    }
}

/// The key, the headers and the images were meant for this server alone.
fn same_origin_only(attempt: redirect::Attempt<'_>) -> redirect::Action {
    let hops = attempt.previous();
    let stays = hops.first().is_some_and(|first| first.origin() == attempt.url().origin());
    // After any other status a POST would be repeated as a GET, without its body.
    let keeps_body = matches!(attempt.status().as_u16(), 307 | 308);
    if stays && keeps_body && hops.len() <= 5 { attempt.follow() } else { attempt.stop() }
}

fn headers(endpoint: &Endpoint) -> Result<HeaderMap, Fault> {
    let secret = |text: &str, setting: &str| {
        let mut value =
            HeaderValue::from_str(text).map_err(|_| Fault::new(Kind::BadHeader, setting))?;
        value.set_sensitive(true);
        Ok::<_, Fault>(value)
    };
    let mut headers = HeaderMap::new();
    if let Some(key) = &endpoint.key {
        headers.insert(AUTHORIZATION, secret(&format!("Bearer {key}"), &endpoint.key_setting)?);
    }
    for (name, value) in &endpoint.headers {
        let setting = "WAVE_CUSTOM_HEADERS";
        let name = HeaderName::try_from(name).map_err(|_| Fault::new(Kind::BadHeader, setting))?;
        headers.insert(name, secret(value, setting)?);
    }
    Ok(headers)
}
