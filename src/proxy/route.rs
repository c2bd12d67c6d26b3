//! Which server, and which key, a request's `model` stands for.

use std::collections::HashMap;
use std::str::FromStr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use hyper::{HeaderMap, Method, Response, StatusCode};
use reqwest::Client;
use url::{Origin, Url};

use super::answer::Answer;
use super::refusal::Refusal;
use super::{Options, guard, relay};
use crate::provider::{cause, transport};
use crate::records::{Dialect, Events, Failure};
use crate::settings::{Endpoint, Model, Settings};
use crate::sync::lock;

/// Clients can name any number of models.
const MAX_ROUTES: usize = 256;

/// `--upstream [DIALECT=]URL`
#[derive(Debug, Clone)]
pub struct Upstream {
    dialect: Option<Dialect>,
    url: Url,
}

impl FromStr for Upstream {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (dialect, url) = match text.split_once('=').filter(|(name, _)| !name.contains(':')) {
            Some((name, url)) => (Some(name.parse()?), url),
            None => (None, text),
        };
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        Ok(Self { dialect, url: url.ok_or("expected a URL that starts with https:// or http://")? })
    }
}

pub struct Routes {
    settings: Arc<Settings>,
    upstreams: Vec<Upstream>,
    /// For a request that names no model.
    main: String,
    text_only: bool,
    own_port: u16,
    known: Mutex<HashMap<(String, Dialect), Arc<Route>>>,
    clients: Mutex<HashMap<Origin, Client>>,
    events: Events,
}

pub struct Route {
    pub model: Model,
    endpoint: Endpoint,
    /// The key, and the user's own headers.
    headers: HeaderMap,
    client: Client,
    /// Declared, or learned from a refusal.
    is_text_only: AtomicBool,
}

/// A request on its way out.
#[derive(Clone)]
pub struct Outgoing<'a> {
    pub method: Method,
    pub path: &'a str,
    pub query: Option<&'a str>,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Routes {
    pub fn new(settings: Arc<Settings>, options: &Options, own_port: u16, events: Events) -> Self {
        Self {
            main: options.model.clone().unwrap_or_default(),
            own_port,
            settings,
            upstreams: options.upstreams.clone(),
            text_only: options.text_only,
            known: Mutex::default(),
            clients: Mutex::default(),
            events,
        }
    }

    /// The main model's route, if there is a main model, in a dialect that should have one.
    pub fn main(&self) -> Result<Option<Arc<Route>>, Failure> {
        let dialect = self.upstreams.first().and_then(|upstream| upstream.dialect);
        (!self.main.is_empty()).then(|| self.get(None, dialect.unwrap_or_default())).transpose()
    }

    pub fn get(&self, model: Option<&str>, dialect: Dialect) -> Result<Arc<Route>, Failure> {
        let key = (model.unwrap_or(&self.main).to_owned(), dialect);
        let mut known = lock(&self.known);
        if let Some(route) = known.get(&key) {
            return Ok(Arc::clone(route));
        }
        let route = Arc::new(self.resolve(&key.0, dialect)?);
        if known.len() == MAX_ROUTES {
            known.clear();
        }
        known.insert(key, Arc::clone(&route));
        Ok(route)
    }

    fn resolve(&self, id: &str, dialect: Dialect) -> Result<Route, Failure> {
        let chosen = |wanted| self.upstreams.iter().rfind(|upstream| upstream.dialect == wanted);
        let upstream = chosen(Some(dialect)).or(chosen(None)).map(|upstream| upstream.url.as_str());
        let model = self.settings.model_in(id, dialect, upstream)?;
        let endpoint = model.endpoint()?.clone();
        guard::refuse_loop(&endpoint, self.own_port)?;
        if let Ok(usual) = self.settings.model(id).endpoint()
            && usual.key.is_some()
            && endpoint.key.is_none()
        {
            let (setting, own, other) = (&usual.key_setting, usual.shown(), endpoint.shown());
            self.events.warn(format!("{setting} was set for {own}, so it is not sent to {other}"));
        }
        Ok(Route {
            is_text_only: (self.text_only || !model.sees()).into(),
            headers: transport::headers(&endpoint, dialect).map_err(|setting| {
                let message = format!("{setting} has characters that an HTTP header cannot hold");
                Failure::fatal(message, "Set it again, without line breaks or quotes.")
            })?,
            client: self.client(&endpoint)?,
            model,
            endpoint,
        })
    }

    fn client(&self, endpoint: &Endpoint) -> Result<Client, Failure> {
        let url = endpoint.url("");
        let mut clients = lock(&self.clients);
        if let Some(client) = clients.get(&url.origin()) {
            return Ok(client.clone());
        }
        // Answers stay compressed as the client asked for them, and it decides how long to wait.
        let builder = transport::client_builder(&url).no_gzip().no_deflate().no_brotli().no_zstd();
        let client = builder.build().map_err(|error| {
            Failure::fatal(
                format!("no connection can be made: {}", cause(&error)),
                "Run `wave doctor`.",
            )
        })?;
        clients.insert(url.origin(), client.clone());
        Ok(client)
    }
}

impl Route {
    pub fn is_text_only(&self) -> bool {
        self.is_text_only.load(Ordering::Relaxed)
    }

    pub fn learn_text_only(&self) {
        self.is_text_only.store(true, Ordering::Relaxed);
    }

    pub async fn send(&self, outgoing: Outgoing<'_>) -> Result<Response<Answer>, Refusal> {
        let Outgoing { method, path, query, mut headers, body } = outgoing;
        let mut url = transport::url(&self.endpoint, self.model.dialect, path);
        if let Some(query) = query {
            let joined = url.query().map_or(query.into(), |own| format!("{own}&{query}"));
            url.set_query(Some(&joined));
        }
        for (name, value) in &self.headers {
            // The client reads the answer, so it chooses the API's version.
            if name != "anthropic-version" || !headers.contains_key(name) {
                headers.insert(name, value.clone());
            }
        }
        let request = self.client.request(method, url).headers(headers).body(body);
        let response = request.send().await.map_err(|error| {
            let (server, setting) = (self.endpoint.shown(), &self.endpoint.url_setting);
            let cause = self.endpoint.redact(&cause(&error));
            let message = format!("{server} cannot be reached: {cause}. Check {setting}.");
            Refusal::new(StatusCode::BAD_GATEWAY, message)
        })?;
        Ok(relay::response(response).await)
    }
}
