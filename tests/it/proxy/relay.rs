//! Requests without images, and all answers, pass as they are.

use std::io::{BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::json;

use super::rig::{Answer, Proxy, last_sent, read_chunk, read_head, text_of, usual};
use super::shapes::Api;
use crate::support::{KEY, Reply, Rig, Server, png};

const STREAM_HEAD: &[u8] = b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n";

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A request that has reached an upstream which the test plays by hand.
struct Call {
    client: TcpStream,
    upstream: TcpStream,
    _running: (Proxy, Rig),
}

impl Call {
    fn begin() -> Self {
        let (rig, listener) = (Rig::new(), TcpListener::bind("127.0.0.1:0").unwrap());
        rig.set("env.WAVE_BASE_URL", format!("http://{}/v1", listener.local_addr().unwrap()));
        let proxy = Proxy::start(&rig);
        let client = proxy.begin("POST /v1/messages", &proxy.headers(), b"{}");
        let upstream = listener.accept().unwrap().0;
        upstream.set_read_timeout(client.read_timeout().unwrap()).unwrap();
        let mut reader = BufReader::new(&upstream);
        read_head(&mut reader);
        reader.read_exact(&mut [0; 2]).unwrap();
        Self { client, upstream, _running: (proxy, rig) }
    }
}

#[test]
fn a_request_goes_on_byte_for_byte_with_the_servers_key_in_place_of_the_proxys() {
    let rig = Rig::start(usual);
    let proxy = Proxy::start(&rig);
    let body = "{ \"model\":\"blind\",\n\t\"n\":1.50, \"messages\":[], \"é\":\"\\u00e9\\/\" }\n";
    let headers = format!(
        "x-api-key: {}\r\nanthropic-beta: a,b\r\nanthropic-version: 2030-01-01\r\n\
         accept-encoding: br\r\nconnection: x-hop\r\nx-hop: 1\r\n",
        proxy.key
    );
    for api in Api::ALL {
        let target = format!("{}?beta=true", api.path());
        assert_eq!(proxy.call(&format!("POST {target}"), &headers, body.as_bytes()).status, 200);
        let sent = last_sent(&rig);
        assert_eq!((text_of(&sent), &sent.target), (body, &target));
        let kept = ["anthropic-beta", "anthropic-version", "accept-encoding", "x-hop"];
        assert_eq!(
            kept.map(|name| sent.header(name)),
            [Some("a,b"), Some("2030-01-01"), Some("br"), None]
        );
        let key_header = if api == Api::Messages { "x-api-key" } else { "authorization" };
        assert!(sent.header(key_header).unwrap().ends_with(KEY));
        assert!(!sent.headers.values().any(|value| value.contains(&proxy.key)));
    }
}

#[test]
fn the_rest_of_the_apis_is_relayed() {
    let rig = Rig::start(usual);
    let proxy = Proxy::start(&rig);
    for (method, target, body) in [
        ("GET", "/v1/models?limit=1000", ""),
        ("DELETE", "/v1/responses/resp_1", ""),
        ("POST", "/v1/responses/resp_1/cancel", ""),
        ("POST", "/v1/files", "--not\r\njson"),
    ] {
        assert_eq!(proxy.call(&format!("{method} {target}"), "", body.as_bytes()).status, 200);
        let sent = last_sent(&rig);
        assert_eq!([&sent.method, &sent.target, text_of(&sent)], [method, target, body]);
    }
}

#[test]
fn the_bodys_model_picks_the_server_and_the_key() {
    let (rig, other) = (Rig::start(usual), Server::start(usual));
    rig.set("models.far", json!({"baseURL": other.url(), "apiKey": "sk-far-secret"}));
    let proxy = Proxy::start(&rig);
    for path in ["/v1/responses", "/v1/embeddings"] {
        proxy.ask(path, &json!({"model": "far"}));
        proxy.ask(path, &json!({"model": "near"}));
    }
    assert_eq!([other.models(), rig.server.models()], [["far"; 2], ["near"; 2]]);
    assert_eq!(other.requests()[0].header("authorization"), Some("Bearer sk-far-secret"));
}

#[test]
fn upstream_names_a_base_and_the_key_stays_with_its_own_server() {
    let (rig, other) = (Rig::start(usual), Server::start(usual));
    let messages = format!("messages={}/anthropic", rig.server.origin);
    let proxy = Proxy::with(&rig, &["--upstream", &messages, "--upstream", &other.url()]);
    Api::ALL.iter().for_each(|api| proxy.ask(api.path(), &api.body("blind", [])));
    let sent = last_sent(&rig);
    assert_eq!((&*sent.target, sent.header("x-api-key")), ("/anthropic/v1/messages", Some(KEY)));
    let keys: Vec<_> =
        other.requests().iter().map(|sent| sent.header("authorization").is_some()).collect();
    assert_eq!(keys, [false; 2]);
    assert!(proxy.stop().contains("WAVE_API_KEY was set for"));
}

#[test]
fn an_upstream_error_keeps_its_status_headers_and_body() {
    let rig = Rig::script([Reply::status(529, "<html>busy").header("retry-after", "17")]);
    let answer =
        Proxy::start(&rig).post("/v1/messages", &Api::Messages.asking("new", "?", &png(8, 8, 1)));
    assert_eq!(
        (answer.status, answer.text(), answer.header("retry-after")),
        (529, "<html>busy", Some("17"))
    );
    assert_eq!(rig.server.count(), 1);
}

#[test]
fn each_piece_of_a_stream_arrives_before_the_next_is_sent() {
    let mut call = Call::begin();
    let mut client = BufReader::new(&call.client);
    call.upstream.write_all(STREAM_HEAD).unwrap();
    assert!(read_head(&mut client).starts_with("HTTP/1.1 200"));
    for piece in [": ping\n\n", "data: {\"half", "\"}\n\n", ""] {
        write!(call.upstream, "{:x}\r\n{piece}\r\n", piece.len()).unwrap();
        assert_eq!(read_chunk(&mut client).unwrap(), piece.as_bytes());
    }
}

#[test]
fn a_compressed_answer_stays_compressed() {
    let (mut call, body) = (Call::begin(), gzip(b"an answer"));
    let head = format!(
        "HTTP/1.1 200 OK\r\ncontent-encoding: gzip\r\ncontent-length: {}\r\n\r\n",
        body.len()
    );
    call.upstream.write_all(&[head.as_bytes(), &body].concat()).unwrap();
    let answer = Answer::read(call.client);
    assert_eq!((answer.header("content-encoding"), &answer.body), (Some("gzip"), &body));
}

#[test]
fn a_stream_that_breaks_off_does_not_look_whole() {
    let mut call = Call::begin();
    call.upstream.write_all(&[STREAM_HEAD, b"4\r\nhalf\r\n"].concat()).unwrap();
    drop(call.upstream);
    let answer = Answer::read(call.client);
    assert_eq!((answer.text(), answer.is_whole), ("half", false));
}

#[test]
fn a_client_that_hangs_up_ends_the_upstream_call() {
    for has_begun in [false, true] {
        let mut call = Call::begin();
        if has_begun {
            call.upstream.write_all(STREAM_HEAD).unwrap();
            read_head(&mut BufReader::new(&call.client));
        }
        drop(call.client);
        assert_eq!(call.upstream.read(&mut [0]).unwrap(), 0);
    }
}

#[test]
fn a_server_that_cannot_be_reached_is_named_with_its_setting() {
    let call = Call::begin();
    drop(call.upstream);
    let answer = Answer::read(call.client);
    assert_eq!((answer.status, &answer.json()["type"]), (502, &json!("error")));
    assert!(answer.text().contains("WAVE_BASE_URL"), "{}", answer.text());
}

#[test]
fn a_compressed_body_is_read_and_goes_on_as_it_came_unless_it_must_change() {
    let rig = Rig::start(usual);
    let proxy = Proxy::with(&rig, &["--max-body-bytes", "5000"]);
    let zstd = |bytes: &[u8]| zstd::encode_all(bytes, 1).unwrap();
    for (encoding, compress) in [("gzip", gzip as fn(&[u8]) -> _), ("zstd", zstd)] {
        let post = |body: &[u8]| {
            proxy
                .call("POST /v1/responses", &format!("content-encoding: {encoding}\r\n"), body)
                .status
        };
        let plain = compress(br#"{"model":"blind"}"#);
        assert_eq!(post(&plain), 200);
        assert_eq!(
            (last_sent(&rig).header("content-encoding"), &last_sent(&rig).raw),
            (Some(encoding), &plain)
        );

        let pictured = Api::Responses.asking("blind", "?", &png(8, 8, 1)).to_string();
        assert_eq!(post(&compress(pictured.as_bytes())), 200);
        assert!(
            last_sent(&rig).header("content-encoding").is_none()
                && text_of(&last_sent(&rig)).contains("SEEN-")
        );

        assert_eq!([post(&compress(&[b' '; 5001])), post(&plain[..plain.len() - 3])], [413, 400]);
    }
    assert_eq!(proxy.call("POST /v1/responses", "content-encoding: br\r\n", b"{}").status, 415);
}

#[test]
fn a_redirect_within_the_server_is_followed_five_times_and_then_passed_on() {
    let rig = Rig::start(|_| Reply::status(307, "moved").header("location", "/v1/other"));
    let answer = Proxy::start(&rig).post(Api::Chat.path(), &Api::Chat.body("blind", []));
    assert_eq!((answer.status, answer.header("location")), (307, Some("/v1/other")));
    assert_eq!(rig.server.count(), 6);
}
