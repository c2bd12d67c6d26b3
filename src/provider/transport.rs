//! One HTTP call.

use std::net::IpAddr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bytes::Bytes;
use hyper_util::client::proxy::matcher::Matcher;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, ClientBuilder, Method, Response, redirect};
use url::{Host, Url};

use super::fault::{Fault, Kind};
use crate::dialect;
use crate::records::Dialect;
use crate::settings::{Endpoint, shown_url};

pub const CONNECT_LIMIT: Duration = Duration::from_secs(10);
const MAX_ERROR_BYTES: usize = 64 << 10;

pub struct Transport {
    idle: Duration,
    /// By whether they use TLS, and whether they go to this machine. Loading the system's
    /// certificates takes longer than a local call, so each is made when needed.
    clients: [[OnceLock<reqwest::Result<Client>>; 2]; 2],
    has_connected: AtomicBool,
}

impl Transport {
    pub fn new(idle: Duration) -> Self {
        Self { idle, clients: Default::default(), has_connected: false.into() }
    }

    /// A response whose status is good; its body is still to be read. Without `body` it is a GET.
    pub async fn call(
        &self,
        endpoint: &Endpoint,
        dialect: Dialect,
        url: Url,
        body: Option<Bytes>,
    ) -> Result<Response, Fault> {
        let method = if body.is_some() { Method::POST } else { Method::GET };
        let mut request = self.client(&url)?.request(method, url);
        if let Some(body) = body {
            request = request.header(CONTENT_TYPE, "application/json").body(body);
        }
        let headers =
            headers(endpoint, dialect).map_err(|setting| Fault::new(Kind::BadHeader, setting))?;
        let mut response = request.headers(headers).send().await.map_err(|error| {
            // A server that has answered before is more likely restarting than misnamed.
            let is_unreachable = error.is_connect() && !self.has_connected.load(Ordering::Relaxed);
            Fault::of_connection(&error, is_unreachable)
        })?;
        self.has_connected.store(true, Ordering::Relaxed);
        if response.status().is_success() {
            return Ok(response);
        }
        let body = read_start(&mut response, MAX_ERROR_BYTES).await;
        Err(Fault::of_response(response.status().as_u16(), response.headers(), &body))
    }

    fn client(&self, url: &Url) -> Result<&Client, Fault> {
        let slot = &self.clients[usize::from(url.scheme() == "https")][usize::from(is_local(url))];
        let client = slot.get_or_init(|| client_builder(url).read_timeout(self.idle).build());
        client.as_ref().map_err(|error| Fault::of_connection(error, true))
    }
}

/// As much of a body as comes promptly, up to about `most` bytes.
pub async fn read_start(response: &mut Response, most: usize) -> Vec<u8> {
    let (mut body, deadline) = (Vec::new(), tokio::time::Instant::now() + CONNECT_LIMIT);
    while body.len() < most
        && let Ok(Ok(Some(chunk))) = tokio::time::timeout_at(deadline, response.chunk()).await
    {
        body.extend_from_slice(&chunk);
    }
    body
}

/// The URL of `path`, such as `models`, in a dialect's API.
pub fn url(endpoint: &Endpoint, dialect: Dialect, path: &str) -> Url {
    let prefix = dialect::api(dialect).prefix(endpoint.url("").path());
    endpoint.url(&format!("{prefix}{path}"))
}

/// The dialect's headers with the key, and the user's own. Else the setting that no header can hold.
pub fn headers(endpoint: &Endpoint, dialect: Dialect) -> Result<HeaderMap, &str> {
    let own = dialect::api(dialect).headers(endpoint.key.as_deref());
    let own = own.iter().map(|(name, value)| (*name, value, endpoint.key_setting.as_str()));
    let custom =
        endpoint.headers.iter().map(|(name, value)| (name.as_str(), value, "WAVE_CUSTOM_HEADERS"));
    let mut headers = HeaderMap::new();
    for (name, value, setting) in own.chain(custom) {
        let mut value = HeaderValue::from_str(value).map_err(|_| setting)?;
        value.set_sensitive(true);
        headers.insert(HeaderName::try_from(name).map_err(|_| setting)?, value);
    }
    Ok(headers)
}

/// A client for `url`'s server, with no limit on how long an answer may take.
#[allow(deprecated, reason = "aws-lc, which adds post-quantum key exchange, needs more to build")]
pub fn client_builder(url: &Url) -> ClientBuilder {
    // Fails only if a provider is installed already.
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = Client::builder()
        .user_agent(concat!("wave/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_LIMIT)
        .redirect(redirect::Policy::custom(same_origin_only));
    let builder = if is_local(url) { builder.no_proxy() } else { builder };
    if url.scheme() == "https" { builder } else { builder.tls_certs_only([]) }
}

/// The proxy that requests to `url` go through, as it may be printed.
pub fn proxy_for(url: &Url) -> Option<String> {
    let origin = url.origin().ascii_serialization().parse().ok().filter(|_| !is_local(url))?;
    Some(shown_url(&Matcher::from_system().intercept(&origin)?.uri().to_string()))
}

/// A proxy would take the key and the images off this machine, and reach its own loopback.
fn is_local(url: &Url) -> bool {
    let is_own = |address: IpAddr| address.is_loopback() || address.is_unspecified();
    match url.host() {
        Some(Host::Domain(name)) => {
            name.trim_end_matches('.').rsplit('.').next() == Some("localhost")
        }
        Some(Host::Ipv4(address)) => is_own(address.into()),
        Some(Host::Ipv6(address)) => is_own(address.to_canonical()),
        None => false,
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
