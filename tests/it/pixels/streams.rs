//! The filters as stages of a pipe, and as co-processes.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use super::inline;
use super::make::{png, scene};
use crate::support::{RunExt, Sandbox, base64, wait_until};

const FILTERS: [&str; 2] = ["wave-imgcheck", "wave-shrink"];

fn start(sandbox: &Sandbox, name: &str) -> Child {
    let mut command = sandbox.process(Sandbox::binary(name));
    command.arg("-j2").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
}

#[test]
fn results_keep_their_order_and_their_unknown_fields() {
    let record = |id: u32| match id % 5 {
        0 => json!({"id": id, "data": base64(&png(&scene(400, 300)))}),
        1 => json!({"id": id, "path": "missing.png"}),
        2 => json!({"id": id, "type": "error", "code": "empty", "message": "said upstream"}),
        _ => json!({"id": id, "data": base64(&png(&scene(id, 2)))}),
    };
    let input: String = (0..30).map(|id| format!("{}\n", record(id))).collect();
    for name in FILTERS {
        let run = Sandbox::new().command(name).arg("-j4").write_stdin(input.clone()).run().exits(1);
        assert!(run.records().iter().map(|record| record["id"].as_u64().unwrap()).eq(0..30));
        assert!(!run.stderr.contains("said upstream"));
    }
}

#[test]
fn each_result_comes_without_waiting_for_more_input() {
    let sandbox = Sandbox::new();
    for name in FILTERS {
        let mut child = start(&sandbox, name);
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        for width in 1..4 {
            write!(child.stdin.as_ref().unwrap(), "{}", inline([png(&scene(width, 2))])).unwrap();
            let record: Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
            assert_eq!(record["width"], width);
        }
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn a_closed_stdout_ends_the_filter_while_stdin_is_open() {
    let sandbox = Sandbox::new();
    for name in FILTERS {
        let mut child = start(&sandbox, name);
        drop(child.stdout.take());
        // Another test's fork can hold the pipe for a moment, so one record may not do.
        wait_until(|| {
            let _ = write!(child.stdin.as_ref().unwrap(), "{}", inline([png(&scene(2, 2))]));
            child.try_wait().unwrap().is_some()
        });
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn empty_input_gives_empty_output() {
    for name in FILTERS {
        assert_eq!(Sandbox::new().command(name).run().exits(0).stdout, b"");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_long_stream_runs_in_flat_memory() {
    let sandbox = Sandbox::new();
    let mut child = start(&sandbox, "wave-shrink");
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let batch = inline(vec![png(&scene(2, 2)); 100]);
    let mut peak_kb_after = |batches| {
        for _ in 0..batches {
            child.stdin.as_ref().unwrap().write_all(batch.as_bytes()).unwrap();
            assert_eq!(lines.by_ref().take(100).count(), 100);
        }
        let status = crate::support::read_text(format!("/proc/{}/status", child.id()));
        let (_, peak) = status.split_once("VmHWM:").unwrap();
        peak.split_whitespace().next().unwrap().parse::<u32>().unwrap()
    };
    let (early, late) = (peak_kb_after(5), peak_kb_after(100));
    assert!(late < early + 1000, "{early} kB grew to {late} kB");
    child.wait().unwrap();
}

#[cfg(unix)]
#[test]
fn a_pipe_is_read_as_an_argument_but_not_from_a_record() {
    let (sandbox, bytes) = (Sandbox::new(), png(&scene(9, 9)));
    let pipe = sandbox.work.join("pipe.png");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let run = sandbox.command("wave-shrink").write_stdin(json!({"path": pipe}).to_string()).run();
    assert_eq!(run.exits(1).record()["code"], "unreadable");

    let record = std::thread::scope(|scope| {
        scope.spawn(|| std::fs::write(&pipe, &bytes).unwrap());
        sandbox.command("wave-shrink").arg(&pipe).run().exits(0).record()
    });
    assert_eq!((record.get("path"), super::data(&record)), (None, bytes));
}
