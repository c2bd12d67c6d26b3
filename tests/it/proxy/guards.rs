//! The proxy holds keys, so it serves only the user's own programs.

use std::net::TcpListener;

use super::rig::{Answer, Proxy, usual};
use super::shapes::{Api, user};
use crate::support::{Rig, png};

fn status_with(proxy: &Proxy, headers: &str) -> u16 {
    Answer::read(proxy.begin("POST /v1/messages", headers, b"{}")).status
}

#[test]
fn it_listens_on_loopback_with_a_new_key_each_time_unless_one_is_fixed() {
    let rig = Rig::start(usual);
    let (first, second) = (Proxy::start(&rig), Proxy::start(&rig));
    assert!(first.key != second.key && first.key.len() >= 32);
    let port = first.address.strip_prefix("127.0.0.1:").unwrap();
    rig.wave(&["proxy", "--port", port]).exits(2).says("--port");

    rig.set("env.WAVE_PROXY_KEY", "fixed-key");
    assert_eq!(Proxy::start(&rig).key, "fixed-key");
    rig.set("env.WAVE_PROXY_KEY", "two words");
    rig.wave(&["proxy"]).exits(2).says("WAVE_PROXY_KEY");
}

#[test]
fn it_refuses_to_be_its_own_upstream() {
    for setting in ["WAVE_BASE_URL", "WAVE_VISION_BASE_URL"] {
        let rig = Rig::start(usual);
        // Another test may take the port in between.
        let mut tries = (0..20).map(|_| {
            let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
            rig.set(&format!("env.{setting}"), format!("http://{address}/v1"));
            rig.wave(&["proxy", "--port", &address.port().to_string()]).exits(2)
        });
        let run = tries.find(|run| !run.stderr.contains("--port")).unwrap();
        run.says(&format!("{setting} is the proxy's own address"));
    }
}

#[test]
fn too_many_images_are_refused_before_any_look() {
    let (rig, api) = (Rig::start(usual), Api::Chat);
    let body = api.body("blind", [user(vec![api.image(&png(2, 2, 1)); 2001])]);
    assert_eq!((Proxy::start(&rig).post(api.path(), &body).status, rig.server.count()), (413, 0));
}

#[test]
fn every_request_needs_the_key() {
    let rig = Rig::start(usual);
    let proxy = Proxy::start(&rig);
    let key = &proxy.key;
    let with = |line: &str| status_with(&proxy, &format!("host: localhost\r\n{line}\r\n"));
    for line in [
        "x-other: 1",
        "x-api-key: ",
        &format!("authorization: Basic {key}"),
        &format!("x-api-key: {key}x"),
    ] {
        assert_eq!(with(line), 401, "{line}");
    }
    assert_eq!(Answer::read(proxy.begin("GET /v1/models", "host: localhost\r\n", b"")).status, 401);
    assert_eq!(rig.server.count(), 0);
    assert_eq!(
        [with(&format!("x-api-key: {key}")), with(&format!("authorization: bearer {key}"))],
        [200; 2]
    );
}

#[test]
fn web_pages_and_foreign_hosts_are_refused_even_with_the_key() {
    let rig = Rig::start(usual);
    let proxy = Proxy::start(&rig);
    let with =
        |lines: &str| status_with(&proxy, &format!("x-api-key: {}\r\n{lines}\r\n", proxy.key));
    for lines in [
        "host: localhost\r\norigin: https://page.example",
        "host: localhost\r\norigin: null",
        "host: localhost\r\norigin: http://localhost:3000",
        "host: page.example",
        "host: localhost.page.example",
        "host: page.example@localhost",
        "host: localhost\r\nhost: page.example",
        "x-no-host: 1",
    ] {
        assert_eq!(with(lines), 403, "{lines}");
    }
    assert_eq!(rig.server.count(), 0);
    assert_eq!(["host: LOCALHOST:9", "host: [::1]:9", "host: 127.0.0.1"].map(with), [200; 3]);
}

#[test]
fn no_path_leads_above_the_base() {
    let rig = Rig::start(usual);
    let proxy = Proxy::start(&rig);
    for path in
        ["/", "/keys", "/v1/../keys", "/v1/%2E%2e/keys", "/v1/a/.%2e/../keys", "/v1/..%2fkeys"]
    {
        assert_eq!(proxy.call(&format!("GET {path}"), "", b"").status, 404, "{path}");
    }
    assert_eq!(rig.server.count(), 0);
}

#[test]
fn a_body_past_the_limit_is_refused_before_it_is_read() {
    let rig = Rig::start(usual);
    let head = |proxy: &Proxy, length| {
        format!("POST /v1/messages HTTP/1.1\r\n{}{length}\r\n", proxy.headers())
    };
    let proxy = Proxy::start(&rig);
    let answer = Answer::read(proxy.open(&head(&proxy, "content-length: 134217729"), b"{"));
    assert_eq!(
        (answer.status, answer.json()["error"]["type"].as_str()),
        (413, Some("request_too_large"))
    );

    let proxy = Proxy::with(&rig, &["--max-body-bytes", "16"]);
    let endless =
        proxy.open(&head(&proxy, "transfer-encoding: chunked"), b"11\r\n12345678901234567\r\n");
    assert_eq!(Answer::read(endless).status, 413);
    // A client that sends it all before reading still gets the answer.
    assert_eq!(proxy.call("POST /v1/messages", "", &vec![b' '; 8 << 20]).status, 413);
    assert_eq!(proxy.call("POST /v1/messages", "", &[b"{}", &[b' '; 14][..]].concat()).status, 200);
}

#[test]
fn a_bad_request_gets_an_error_in_its_own_dialect() {
    let rig = Rig::start(usual);
    let proxy = Proxy::start(&rig);
    for api in Api::ALL {
        for body in ["", "{\"model\":", "[]", "{\"model\":7}", &"[".repeat(100_000)] {
            let answer = proxy.call(&format!("POST {}", api.path()), "", body.as_bytes());
            let error = answer.json();
            assert_eq!(
                (answer.status, error["error"]["type"].as_str()),
                (400, Some("invalid_request_error"))
            );
            assert!(error["error"]["message"].as_str().unwrap().starts_with("wave proxy: "));
            assert_eq!(error["type"] == "error", api == Api::Messages);
        }
    }
    assert_eq!(rig.server.count(), 0);
}

#[test]
fn a_websocket_upgrade_gets_426() {
    let rig = Rig::start(usual);
    let answer = Proxy::start(&rig).call(
        "GET /v1/responses",
        "connection: Upgrade\r\nupgrade: websocket\r\n",
        b"",
    );
    assert_eq!((answer.status, rig.server.count()), (426, 0));
}
