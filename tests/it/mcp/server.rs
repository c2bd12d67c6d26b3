//! `wave mcp`

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use super::*;
use crate::support::Sandbox;

/// The result of one request. Every line of stdout must be the protocol's.
fn request(sandbox: &Sandbox, args: &[&str], method: &str, params: Value) -> Value {
    let mut wave = sandbox.process(Sandbox::binary("wave"));
    let mut wave =
        wave.arg("mcp").args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut stdin, mut lines) =
        (wave.stdin.take().unwrap(), BufReader::new(wave.stdout.take().unwrap()).lines());
    let mut reply =
        || serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap()["result"].take();
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    writeln!(
        stdin,
        "{}",
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})
    )
    .unwrap();
    assert_eq!(reply()["serverInfo"]["name"], "wave");
    writeln!(stdin, "{}", json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))
        .unwrap();
    writeln!(stdin, "{}", json!({"jsonrpc": "2.0", "id": 2, "method": method, "params": params}))
        .unwrap();
    let result = reply();
    drop(stdin);
    assert!(lines.next().is_none() && wave.wait().unwrap().success());
    result
}

fn call(sandbox: &Sandbox, args: &[&str], name: &str, arguments: Value) -> Value {
    request(sandbox, args, "tools/call", json!({"name": name, "arguments": arguments}))
}

#[track_caller]
fn error_text(result: &Value) -> &str {
    assert_eq!(result["isError"], true, "{result}");
    result["content"][0]["text"].as_str().unwrap()
}

#[test]
fn two_tools_are_offered() {
    let tools = request(&Sandbox::new(), &[], "tools/list", json!({}))["tools"].take();
    assert_eq!([&tools[0]["name"], &tools[1]["name"]], ["describe_image", "read_image"]);
    assert_eq!(tools[0]["inputSchema"]["required"], json!(["paths"]));
}

#[test]
fn describe_image_is_answered_by_the_vision_model() {
    let rig = Rig::script([Reply::text("A chart.")]);
    rig.write("a.png", png(3000, 1500, 1));
    let arguments = json!({"paths": ["a.png"], "question": "Trend?", "region": {"x": 2500, "y": 0, "width": 300, "height": 200}});
    assert_eq!(
        call(&rig, &[], "describe_image", arguments)["content"],
        json!([{"type": "text", "text": "A chart."}])
    );
    assert_eq!(
        (rig.server.last().holds("Trend?").sizes(), rig.server.models()),
        (vec![(300, 200)], vec!["eyes".into()])
    );
}

#[test]
fn read_image_needs_no_model_and_gives_slices() {
    let sandbox = Sandbox::new();
    sandbox.write("a.png", png(8, 8, 1));
    sandbox.write("page.png", png(300, 5000, 1));
    let content =
        call(&sandbox, &[], "read_image", json!({"paths": ["a.png", "page.png"]}))["content"]
            .take();
    assert_eq!(
        content[0],
        json!({"type": "image", "data": base64(&png(8, 8, 1)), "mimeType": "image/png"})
    );
    assert!(
        content.to_string().contains("300x5000 to 120x2000")
            && content.to_string().contains("[Slice 3 of")
    );
    assert!(
        error_text(&call(&sandbox, &[], "describe_image", json!({"paths": ["a.png"]})))
            .contains("WAVE_MODEL")
    );
}

#[test]
fn paths_are_confined_and_errors_carry_hints() {
    let sandbox = Sandbox::new();
    let outside = sandbox.write(sandbox.home.join("a.png"), png(8, 8, 1));
    sandbox.write(".hidden.png", png(8, 8, 1));
    fs::write(sandbox.work.join("empty.png"), "").unwrap();
    for (arguments, hint) in [
        (json!({"paths": [outside]}), "--add-dir"),
        (json!({"paths": [".hidden.png"]}), "hidden"),
        (json!({"paths": ["empty.png"]}), "again"),
        (json!({"paths": 3}), "list of file paths"),
        (json!({}), "--clipboard"),
    ] {
        assert!(error_text(&call(&sandbox, &[], "read_image", arguments)).contains(hint), "{hint}");
    }
    assert_eq!(
        call(&sandbox, &["--add-dir", "../home"], "read_image", json!({"path": outside}))["content"]
            [0]["type"],
        "image"
    );
}
