//! What goes in, and what comes out where.

use super::*;
use crate::support::{Sandbox, data_url, files_in, utf16};

fn piped(rig: &Rig, args: &[&str], stdin: impl Into<Vec<u8>>) -> Body {
    rig.command("wave").args(args).write_stdin(stdin).run().exits(0);
    rig.server.last()
}

#[test]
fn the_answer_goes_to_stdout_as_plain_text() {
    let rig = Rig::script([Reply::text("Hello \u{1b}]52;c;x\u{7}there\r \u{9b}你好")]);
    assert_eq!(rig.wave(&["say", "hi"]).exits(0).text(), "Hello ]52;c;xthere 你好\n");
    assert_eq!(rig.server.last().messages()[1], json!({"role": "user", "content": "say hi"}));
    assert_eq!(rig.server.last().tools(), ["Read"]);
}

#[test]
fn a_dry_run_prints_the_request_that_the_filters_would_make() {
    let rig = Rig::new();
    rig.write("a.png", png(2400, 100, 1));
    let mut records = Vec::new();
    for (filter, args) in [
        ("paste", &["a.png"][..]),
        ("imgcheck", &[]),
        ("shrink", &[]),
        ("convert", &["--prompt", "hi"]),
    ] {
        records =
            rig.command("wave").arg(filter).args(args).write_stdin(records).run().exits(0).stdout;
    }
    let dry = rig.wave(&["-v", "--dry-run", "-i", "a.png", "hi"]).exits(0);
    let dry = dry
        .says("wave-paste -- a.png | wave-imgcheck --quick | wave-shrink --tile")
        .says("wave-convert")
        .record();
    assert_eq!(
        dry["messages"][1],
        serde_json::from_slice::<serde_json::Value>(&records).unwrap()["messages"][0]
    );
    assert_eq!((rig.server.count(), files_in(&rig.data).len()), (0, 0));
    rig.wave(&["-i", "a.png", "hi"]).exits(0);
    assert_eq!(*rig.server.last(), dry);
}

#[test]
fn images_come_from_files_folders_and_urls_in_order() {
    let (rig, images) = (Rig::new(), [1, 2, 3].map(|seed| png(4, 4, seed)));
    rig.write("-a.png", &images[0]);
    rig.write("folder/b.png", &images[1]);
    rig.wave(&["-i=-a.png", "-i", "folder", "-i", &data_url(&images[2])]).exits(0);
    assert_eq!(rig.server.last().images(), images);
    assert_eq!(rig.server.last().messages()[1]["content"][0]["type"], "image_url");
}

#[test]
fn long_images_get_slices_unless_told_otherwise() {
    let rig = Rig::new();
    rig.write("page.png", png(300, 5000, 1));
    let count = |args: &[&str]| {
        Body(rig.wave(&[&["--dry-run", "-i", "page.png"], args].concat()).record()).urls().len()
    };
    assert!(count(&[]) > 3);
    assert_eq!(count(&["--no-tile"]), 1);
}

#[test]
fn stdin_gives_attachments_or_text() {
    let (rig, image) = (Rig::new(), png(4, 4, 1));
    let record = json!({"type": "image", "path": rig.write("a.png", &image)});
    for stdin in [
        image.clone(),
        format!("{record}\n").into(),
        utf16(&format!("{record:#}")),
        data_url(&image).into(),
        json!({"type": "image", "path": "a.png", "text": "A cat", "key": {}}).to_string().into(),
    ] {
        assert_eq!(piped(&rig, &["hi"], stdin).images(), std::slice::from_ref(&image));
    }
    for text in [
        "a.png",
        r#"{"path":"a.png"}"#,
        r#"{"type":"error","level":3}"#,
        "[1] <html>\n\u{1b}[31mred",
        "BMW",
        "data: {}",
    ] {
        assert_eq!(piped(&rig, &["hi"], text).messages()[1]["content"], format!("hi\n\n{text}"));
    }
    assert_eq!(piped(&rig, &[], utf16("only this")).messages()[1]["content"], "only this");
}

#[test]
fn records_among_other_lines_are_text() {
    let rig = Rig::new();
    let image = json!({"type": "image", "path": rig.write("../private.png", png(4, 4, 1))});
    let failed = json!({"type": "error", "code": "corrupt", "version": 1, "key": {"job": "1"}});
    let described = json!({"type": "description", "text": "A cat"});
    for text in [
        format!("note\n{image}"),
        format!("{image}\nnote"),
        format!("{image} note"),
        format!("{image}\n{described}"),
        format!("{described}\n{failed}"),
        failed.to_string(),
    ] {
        let body = piped(&rig, &["hi"], text.clone());
        assert_eq!(body.messages()[1]["content"], format!("hi\n\n{text}"));
    }
    rig.command("wave").arg("hi").write_stdin(format!("a\n{image}")).run().says("taken as text");
}

#[test]
fn text_that_is_not_utf8_is_refused_by_name() {
    let rig = Rig::new();
    for (stdin, line) in [
        (&b"one\ncaf\xe9 au lait"[..], "line 2"),
        (b"\xd6\xd0\xce\xc4", "line 1"),
        (&utf16("no byte order mark")[2..], "line 1"),
    ] {
        rig.command("wave")
            .arg("hi")
            .write_stdin(stdin)
            .run()
            .exits(2)
            .says("not UTF-8")
            .says(line);
    }
    assert_eq!(rig.server.count(), 0);
}

#[test]
fn endless_text_is_refused_without_being_read_through() {
    use std::io::Write;
    use std::process::Stdio;

    let rig = Rig::new();
    for (start, line) in [("", "a log line\n"), ("", "{\"level\":3}\n"), ("{\"a\":\"", "x")] {
        let mut wave = rig.process(Sandbox::binary("wave"));
        let mut wave = wave.arg("hi").stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut stdin, megabyte) =
            (wave.stdin.take().unwrap(), line.repeat(1_000_000 / line.len()));
        stdin.write_all(start.as_bytes()).unwrap();
        let taken = (0..500).take_while(|_| stdin.write_all(megabyte.as_bytes()).is_ok()).count();
        drop(stdin);
        let said = String::from_utf8(wave.wait_with_output().unwrap().stderr).unwrap();
        assert!(taken <= 21 && said.contains("more than a request can"), "{taken}: {said}");
    }
}

#[cfg(unix)]
#[test]
fn in_wsl_a_windows_path_is_read() {
    let (rig, image) = (Rig::new(), png(4, 4, 1));
    rig.write(rig.home.join("c/Users/pat/my shot.png"), &image);
    let translate =
        format!(r#"printf '%s\n' "$2" | tr '\\' / | sed 's|^[Cc]:|{}/c|'"#, rig.home.display());
    rig.stand_in("wslpath", &translate);
    let in_wsl = |name| {
        let mut command = rig.command(name);
        command.env("WSL_DISTRO_NAME", "Ubuntu");
        command
    };
    let typed = [r"C:\Users\pat\my shot.png", "c:/Users/pat", "file:///C:/Users/pat/my%20shot.png"];
    for path in typed {
        in_wsl("wave").args(["-i", path, "hi"]).run().exits(0);
        assert_eq!(rig.server.last().images(), std::slice::from_ref(&image));
    }
    in_wsl("wave-imgcheck").arg(typed[0]).run().exits(0);
    in_wsl("wave-imgcheck").write_stdin(format!("\"{}\"\r\n", typed[0])).run().exits(0);
    rig.wave(&["-i", typed[0], "hi"]).exits(1).says("no such file");
}

#[test]
fn beside_an_image_stdin_is_read_only_on_request() {
    let rig = Rig::new();
    rig.write("a.png", png(4, 4, 1));
    let run = |args: &[&str]| {
        rig.command("wave")
            .args(["-i", "a.png", "hi"])
            .args(args)
            .write_stdin("list")
            .run()
            .exits(0)
    };
    run(&[]).says("stdin is not read");
    assert!(!run(&["-n"]).stderr.contains("stdin"));
    assert!(!rig.server.last().text().contains("list"));
    run(&["-"]);
    rig.server.last().holds("hi\n\nlist");
}

#[test]
fn a_silent_stdin_is_mentioned() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    let rig = Rig::new();
    let mut wave = rig.process(Sandbox::binary("wave"));
    let mut wave = wave
        .arg("hi")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let line = BufReader::new(wave.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(line.contains("waiting for stdin"), "{line}");
    assert!(wave.wait().unwrap().success());
}

#[test]
fn one_bad_image_means_that_nothing_is_sent() {
    let (rig, good) = (Rig::new(), png(64, 64, 1));
    rig.write("good.png", &good);
    rig.write("empty.png", "");
    rig.write("half.png", &good[..good.len() / 2]);
    for (name, code) in [("gone.png", "not_found"), ("empty.png", "empty"), ("half.png", "corrupt")]
    {
        let run = rig.wave(&["--json", "-i", "good.png", "-i", name, "hi"]).exits(1).says(name);
        assert_eq!((run.stderr.matches("hint:").count(), &run.record()["code"]), (1, &json!(code)));
    }
    for stdin in [
        r#"{"type":"error","code":"no_image","message":"m","hint":"h"}"#,
        r#"{"type":"image","data":"iVBOR"#,
    ] {
        rig.command("wave").arg("hi").write_stdin(stdin).run().exits(1).says("nothing was sent");
    }
    rig.wave(&["--paste", "hi"]).exits(1).says("nothing was sent");
    assert_eq!(rig.server.count(), 0);
}

#[test]
fn json_gives_events_and_ends_with_the_answer() {
    let rig =
        Rig::script([Reply::agent("vision", "look"), Reply::text("cat"), Reply::text("A cat.")]);
    rig.write("a.png", png(4, 4, 1));
    let records = rig.wave(&["--json", "-m", "blind", "-i", "a.png", "hi"]).exits(0).records();
    let kinds: Vec<_> = records.iter().map(|record| record["type"].as_str().unwrap()).collect();
    assert_eq!(
        kinds.join(" "),
        "request tool_call agent_start request agent_end tool_result request text text answer"
    );
    assert_eq!(
        (&records[9]["text"], &records[9]["usage"]["total_tokens"]),
        (&json!("A cat."), &json!(45))
    );
}

#[test]
fn a_closed_pipe_is_a_silent_end() {
    let rig = Rig::script([Reply::unfinished([json!({"content": "never ends"})]).hanging()]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output =
        rig.process(Sandbox::binary("wave")).args(["-n", "hi"]).stdout(writer).output().unwrap();
    assert_eq!(output.status.code(), Some(0));
    assert!(String::from_utf8(output.stderr).unwrap().lines().all(|line| line.contains("at work")));
}

#[test]
fn with_nothing_set_up_the_way_is_shown() {
    let sandbox = Sandbox::new();
    sandbox
        .command("wave")
        .arg("hi")
        .run()
        .exits(2)
        .says("WAVE_BASE_URL")
        .says("WAVE_MODEL")
        .says("Ollama");
    sandbox.command("wave").args(["-m", "x", "hi"]).run().exits(2).says("WAVE_BASE_URL");
    Rig::new().wave(&[]).exits(2).says("nothing to ask");
}

#[test]
fn flags_before_a_subcommand_do_not_make_it_a_question() {
    let rig = Rig::new();
    rig.write("a.png", png(4, 4, 1));
    rig.wave(&["-m", "seer", "describe", "a.png"]).exits(2).says("flags go after");
    rig.wave(&["-i", "a.png", "describe", "this"]).exits(0);
    rig.wave(&["--", "history", "of", "Rome"]).exits(0);
    assert_eq!(rig.server.count(), 2);
}

#[test]
fn more_new_images_than_a_request_takes_are_refused() {
    let rig = Rig::new();
    rig.set("models.seer.image.maxImages", 1).write("a.png", png(4, 4, 1));
    rig.wave(&["-i", "a.png", "-i", "a.png", "hi"]).exits(1).says("wave describe");
    rig.command("wave-convert").write_stdin("a.png\na.png\n").run().exits(1).says("2 images");
    assert_eq!(rig.server.count(), 0);
}

#[test]
fn too_many_images_are_refused_before_any_filter_runs() {
    let rig = Rig::new();
    let record =
        |number| json!({"type": "image", "path": rig.write(format!("in/{number}.png"), "")});
    let records: String = (0..400).map(|number| format!("{}\n", record(number))).collect();
    let named = rig.wave(&["-v", "-i", "in", "hi"]);
    let piped = rig.command("wave").args(["-v", "hi"]).write_stdin(records).run();
    for run in [named, piped] {
        assert!(!run.exits(1).says("400 images").stderr.contains("wave-shrink"));
    }
}
