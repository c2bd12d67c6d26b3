//! What lies under the dialects: TLS, proxies, compression, and responses that never end.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use super::*;
use crate::support::{KEY, Server};

const ANSWER: &str =
    "data: {\"choices\":[{\"delta\":{\"content\":\"ok\"},\"finish_reason\":\"stop\"}]}\n\n";

/// The port of a server that hands each connection to `serve`.
fn listen(serve: impl Fn(TcpStream) -> io::Result<()> + Send + Sync + 'static) -> u16 {
    let (listener, serve) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(serve));
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let serve = Arc::clone(&serve);
            thread::spawn(move || serve(stream));
        }
    });
    port
}

/// Reads a request, and returns its head.
fn take_request(stream: impl Read) -> io::Result<String> {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let head = lines.collect::<Vec<_>>().join("\n");
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    io::copy(&mut reader.take(length.unwrap_or(0)), &mut io::sink()).map(|_| head)
}

fn rig_at(port: u16) -> Rig {
    let rig = Rig::new();
    rig.set("env.WAVE_BASE_URL", format!("http://127.0.0.1:{port}/v1"))
        .write("a.png", png(4, 4, 1));
    rig
}

/// SSL_CERT_FILE stands in for the system's certificates only on Linux.
#[cfg(target_os = "linux")]
#[test]
fn https_is_answered_only_by_a_server_that_is_trusted() {
    let certify = || rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    let (own, other) = (certify(), certify());
    let key = rustls::pki_types::PrivatePkcs8KeyDer::from(own.signing_key.serialize_der());
    #[allow(deprecated, reason = "it is the provider that wave is built with")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let builder = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap();
    let config = Arc::new(
        builder
            .with_no_client_auth()
            .with_single_cert(vec![own.cert.der().clone()], key.into())
            .unwrap(),
    );
    let port = listen(move |stream| {
        let mut stream = rustls::StreamOwned::new(
            rustls::ServerConnection::new(Arc::clone(&config)).unwrap(),
            stream,
        );
        let status = if take_request(&mut stream)?.contains(KEY) { 200 } else { 401 };
        write!(stream, "HTTP/1.1 {status} X\r\ncontent-length: {}\r\n\r\n{ANSWER}", ANSWER.len())?;
        stream.flush()
    });
    let rig = Rig::new();
    rig.set("env.WAVE_BASE_URL", format!("https://127.0.0.1:{port}/v1"));
    let ask = |pem: String| {
        rig.command("wave").env("SSL_CERT_FILE", rig.write("ca.pem", pem)).arg("hi").run()
    };
    assert_eq!(ask(own.cert.pem()).exits(0).text(), "ok\n");
    ask(other.cert.pem()).exits(1).says("cannot trust");
}

#[test]
fn loopback_is_never_proxied_and_an_error_names_the_proxy_in_use() {
    let (rig, proxy) =
        (Rig::new(), Server::script([Reply::text("proxied"), Reply::error(400, "no")]));
    let with_password = proxy.origin.replace("//", "//me:hunter22@");
    let ask = |variable: &str| rig.command("wave").env(variable, &with_password).arg("hi").run();
    for url in [rig.server.url(), rig.server.url().replace("127.0.0.1", "LocalHost")] {
        rig.set("env.WAVE_BASE_URL", url);
        assert!(["HTTP_PROXY", "all_proxy"].iter().all(|variable| ask(variable).text() == "ok\n"));
    }
    // Only the proxy ever hears this name.
    rig.set("env.WAVE_BASE_URL", "http://model.invalid/v1");
    assert_eq!(ask("HTTP_PROXY").text(), "proxied\n");
    assert!(
        !ask("HTTP_PROXY")
            .exits(1)
            .says(&format!("the proxy {}", proxy.origin))
            .stderr
            .contains("hunter22")
    );
}

#[test]
fn a_compressed_answer_is_read() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(ANSWER.as_bytes()).unwrap();
    for (encoding, body) in [
        ("gzip", gzip.finish().unwrap()),
        ("zstd", zstd::encode_all(ANSWER.as_bytes(), 1).unwrap()),
    ] {
        let rig = rig_at(listen(move |mut stream| {
            take_request(&stream)?;
            write!(
                stream,
                "HTTP/1.1 200 OK\r\ncontent-encoding: {encoding}\r\ncontent-length: {}\r\n\r\n",
                body.len()
            )?;
            stream.write_all(&body)
        }));
        assert_eq!(rig.wave(&["hi"]).exits(0).text(), "ok\n");
    }
}

#[test]
fn a_response_that_never_ends_costs_a_batch_one_failure() {
    let looping = format!(
        "data: {}\n\n",
        json!({"choices": [{"delta": {"content": "again ".repeat(2000)}}]})
    );
    for (status, start, piece, pause, code) in [
        (200, "", looping, 0, "bad_answer"),
        (200, "data: ", "x".repeat(1 << 16), 0, "bad_answer"),
        (200, "{\"choices\":\"", "x".repeat(1 << 16), 0, "bad_answer"),
        (200, "", ": keep-alive\n\n".into(), 50, "bad_answer"),
        (404, "model not found ", "x".repeat(1 << 16), 0, "fatal"),
    ] {
        let rig = rig_at(listen(move |mut stream| {
            take_request(&stream)?;
            write!(stream, "HTTP/1.1 {status} X\r\n\r\n{start}")?;
            loop {
                stream.write_all(piece.as_bytes())?;
                thread::sleep(Duration::from_millis(pause));
            }
        }));
        rig.set("env.WAVE_IDLE_TIMEOUT", if pause > 0 { 1 } else { 60 });
        assert_eq!(rig.wave(&["describe", "a.png"]).record()["code"], code);
    }
}
