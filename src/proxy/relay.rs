//! The headers that pass through, in each direction.

use hyper::header::{self, HeaderName};
use hyper::{HeaderMap, Response};

use super::answer::Answer;
use super::guard::KEY_HEADER;

/// These concern one connection alone.
const HOP_BY_HOP: [HeaderName; 7] = [
    header::CONNECTION,
    header::PROXY_AUTHENTICATE,
    header::PROXY_AUTHORIZATION,
    header::TE,
    header::TRAILER,
    header::TRANSFER_ENCODING,
    header::UPGRADE,
];

/// A client's headers, without those that were meant for the proxy.
pub fn request_headers(mut headers: HeaderMap) -> HeaderMap {
    remove_hop_by_hop(&mut headers);
    for name in [header::HOST, header::AUTHORIZATION, header::CONTENT_LENGTH, header::EXPECT] {
        headers.remove(name);
    }
    headers.remove(KEY_HEADER);
    headers
}

pub async fn response(upstream: reqwest::Response) -> Response<Answer> {
    let (mut head, body) = Response::<reqwest::Body>::from(upstream).into_parts();
    remove_hop_by_hop(&mut head.headers);
    // Else a server that speaks HTTP/1.0 would decide how the client's connection ends.
    head.version = hyper::Version::HTTP_11;
    Response::from_parts(head, Answer::streamed(body).await)
}

fn remove_hop_by_hop(headers: &mut HeaderMap) {
    let connection = headers.remove(header::CONNECTION);
    let named =
        connection.iter().filter_map(|value| value.to_str().ok()).flat_map(|v| v.split(','));
    for name in named.map(str::trim).chain(["keep-alive", "proxy-connection"]) {
        headers.remove(name);
    }
    for name in HOP_BY_HOP {
        headers.remove(name);
    }
}
