//! One request, from the guard to the answer.

use std::sync::Arc;

use bytes::Bytes;
use hyper::body::Incoming;
use hyper::header::{ACCEPT_ENCODING, CONTENT_ENCODING};
use hyper::http::request::Parts;
use hyper::{Request, Response};

use super::answer::Answer;
use super::api::{self, Operation};
use super::contents::Contents;
use super::refusal::Refusal;
use super::route::{Outgoing, Route};
use super::scan::Scan;
use super::splice::{Replacement, splice};
use super::{Proxy, body, relay};
use crate::provider::{CannotSee, cannot_see};
use crate::records::Dialect;

/// How much of an error is read to learn whether the model sees.
const MAX_ERROR_BYTES: usize = 64 << 10;

/// A request that holds images.
struct WithImages<'a> {
    /// As the client sent it.
    outgoing: Outgoing<'a>,
    /// Its body, decompressed.
    json: Bytes,
    dialect: Dialect,
    operation: Operation,
    scan: Arc<Scan>,
}

impl Proxy {
    pub(super) async fn answer(&self, request: Request<Incoming>) -> Response<Answer> {
        let (mut head, mut body) = request.into_parts();
        let dialect = api::dialect(&head);
        let answer = match self.receive(&head, &mut body).await {
            Ok(bytes) => self.forward(&mut head, dialect, bytes).await,
            Err(refusal) => {
                body::discard(body);
                Err(refusal)
            }
        };
        answer.unwrap_or_else(|refusal| refusal.response(dialect))
    }

    async fn receive(&self, head: &Parts, body: &mut Incoming) -> Result<Bytes, Refusal> {
        self.guard.admit(head)?;
        body::read(body, self.max_body_bytes).await
    }

    async fn forward(
        &self,
        head: &mut Parts,
        dialect: Dialect,
        body: Bytes,
    ) -> Result<Response<Answer>, Refusal> {
        let headers = relay::request_headers(std::mem::take(&mut head.headers));
        let path = api::path(head)?;
        let operation = api::operation(&head.method, path);
        let json = body::decompress(&headers, &body, self.max_body_bytes).await?;
        let json = json.unwrap_or_else(|| body.clone());
        let Contents { model, scan } = Contents::read(json.clone(), dialect, operation)?;
        let named = model.as_deref().or_else(|| path.strip_prefix("models/"));
        let route = self.routes.get(named, dialect)?;
        let outgoing =
            Outgoing { method: head.method.clone(), path, query: head.uri.query(), headers, body };
        if scan.images.is_empty() {
            return route.send(outgoing).await;
        }
        let request = WithImages { outgoing, json, dialect, operation, scan: Arc::new(scan) };
        if route.is_text_only() {
            self.send_described(&route, &request).await
        } else {
            self.send_repaired(&route, &request).await
        }
    }

    async fn send_described(
        &self,
        route: &Route,
        request: &WithImages<'_>,
    ) -> Result<Response<Answer>, Refusal> {
        let may_look = request.operation != Operation::Count;
        let descriptions = self.describer.replacements(&request.scan, may_look).await;
        route.send(request.with(descriptions)).await
    }

    async fn send_repaired(
        &self,
        route: &Route,
        request: &WithImages<'_>,
    ) -> Result<Response<Answer>, Refusal> {
        let mut outgoing =
            request.with(self.repairer.replacements(&request.scan, &route.model.image).await);
        if route.model.vision.is_some() {
            return route.send(outgoing).await;
        }
        // So that a refusal can be read.
        outgoing.headers.remove(ACCEPT_ENCODING);
        let mut response = route.send(outgoing).await?;
        let Some(certainty) = says_cannot_see(&mut response).await else { return Ok(response) };
        let response = self.send_described(route, request).await?;
        if response.status().is_success() {
            // One bad image must not cost a model that sees all its later ones.
            if certainty == CannotSee::Surely {
                route.learn_text_only();
            }
            let id = &route.model.id;
            self.events.warn(format!(
                "{id} refused images, and got descriptions instead. If it cannot see, set \
                 models[\"{id}\"].capabilities.vision to false."
            ));
        }
        Ok(response)
    }
}

impl<'a> WithImages<'a> {
    fn with(&self, replacements: Vec<Option<Replacement>>) -> Outgoing<'a> {
        let mut outgoing = self.outgoing.clone();
        if replacements.iter().any(Option::is_some) {
            outgoing.body = splice(&self.json, self.dialect, &self.scan, replacements);
            outgoing.headers.remove(CONTENT_ENCODING);
        }
        outgoing
    }
}

async fn says_cannot_see(response: &mut Response<Answer>) -> Option<CannotSee> {
    if response.status().is_success() {
        return None;
    }
    let error = response.body_mut().peek(MAX_ERROR_BYTES).await;
    // Some gateways compress unasked.
    let plain = body::decompress(response.headers(), &error, MAX_ERROR_BYTES).await;
    cannot_see(response.status().as_u16(), &plain.ok().flatten().unwrap_or(error))
}
