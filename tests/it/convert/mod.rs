//! wave-convert.

mod budget;
mod dialects;
mod gate;
mod shape;

use serde_json::{Value, json};

use crate::support::{Body, Rig, Run, RunExt, base64, data_url, png};

fn run(rig: &Rig, args: &[&str], input: impl ToString) -> Run {
    rig.command("wave-convert").args(args).write_stdin(input.to_string()).run()
}

/// Converts, and checks that converting the result changes nothing.
#[track_caller]
fn convert(rig: &Rig, args: &[&str], input: impl ToString) -> Body {
    let first = run(rig, args, input).exits(0);
    assert!(
        run(rig, args, first.text()).exits(0).stdout == first.stdout,
        "a second pass changed it"
    );
    Body(first.record())
}

fn user(parts: impl Into<Value>) -> Value {
    json!({"role": "user", "content": parts.into()})
}

fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn url(url: &str) -> Value {
    json!({"type": "image_url", "image_url": {"url": url}})
}

fn file(rig: &Rig, name: &str, bytes: impl AsRef<[u8]>) -> Value {
    json!({"type": "image", "path": rig.write(name, bytes)})
}

fn tool_turn(results: &[Value]) -> Vec<Value> {
    let call = |id| json!({"id": format!("c{id}"), "type": "function", "function": {"name": "f", "arguments": "{}"}});
    let calls: Vec<_> = (0..results.len()).map(call).collect();
    let result = |(id, content)| json!({"role": "tool", "tool_call_id": format!("c{id}"), "content": content});
    let assistant = json!({"role": "assistant", "content": null, "tool_calls": calls});
    [user("go"), assistant].into_iter().chain(results.iter().enumerate().map(result)).collect()
}
