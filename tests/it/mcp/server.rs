//! `wave mcp`

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use super::*;
use crate::support::{KEY, Sandbox};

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

pub fn call(sandbox: &Sandbox, args: &[&str], name: &str, arguments: Value) -> Value {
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

#[test]
fn a_result_fits_in_the_ten_mebibytes_that_clients_read() {
    let sandbox = Sandbox::new();
    let (mut noise, mut photo) = (vec![0; 1400 * 1400], Vec::new());
    fastrand::Rng::with_seed(1).fill(&mut noise);
    let mut encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut photo, 100);
    encoder.encode(&noise, 1400, 1400, image::ExtendedColorType::L8).unwrap();
    assert!((2_700_000..3_900_000).contains(&photo.len()), "each is within its own budget");
    sandbox.write("a.jpg", photo);
    sandbox.write("small.png", png(8, 8, 1));
    let paths = json!({"paths": ["small.png", "a.jpg", "a.jpg", "a.jpg"]});
    let result = call(&sandbox, &[], "read_image", paths);
    let images: Vec<_> =
        result["content"].as_array().unwrap().iter().filter(|it| it["type"] == "image").collect();
    assert_eq!((images.len(), &images[0]["data"]), (4, &json!(base64(&png(8, 8, 1)))));
    assert!(result.to_string().len() < 10 << 20);
}

#[test]
fn a_description_never_holds_a_key() {
    let rig = Rig::script([Reply::text(&format!("It says {KEY}."))]);
    rig.write("a.png", png(8, 8, 1));
    let result = call(&rig, &[], "describe_image", json!({"paths": ["a.png"]}));
    assert_eq!(result["content"][0]["text"], "It says (hidden).");
}
