//! A chat over SSH, in a stand-in for a terminal that has graphics and offers its clipboard.

use std::io::{Read, Write};
use std::process::{ChildStdin, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;

use super::*;
use crate::support::{RunExt, Sandbox, base64, eventually, files_in, programs, static_png};

struct Remote {
    child: std::process::Child,
    keys: Arc<Mutex<ChildStdin>>,
    output: Arc<Mutex<Vec<u8>>>,
}

impl Remote {
    /// The terminal gives each answer when its question comes.
    fn chat(rig: &Rig, answers: Vec<(String, String)>) -> Option<Self> {
        let [script] = programs(["script"])?;
        let mut command = rig.process(script);
        command.args(["-qc", "exec \"$WAVE\"", "/dev/null"]).env("WAVE", Sandbox::binary("wave"));
        command.env("SSH_CONNECTION", "a 1 b 22").env("TERM", "xterm-kitty");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut stdout = child.stdout.take().unwrap();
        let keys = Arc::new(Mutex::new(child.stdin.take().unwrap()));
        let remote = Self { child, keys: Arc::clone(&keys), output: Arc::default() };
        let output = Arc::clone(&remote.output);
        thread::spawn(move || {
            let mut byte = [0];
            while stdout.read_exact(&mut byte).is_ok() {
                let mut output = output.lock().unwrap();
                output.extend(byte);
                for (_, answer) in answers.iter().filter(|(q, _)| output.ends_with(q.as_bytes())) {
                    let _ = keys.lock().unwrap().write_all(answer.as_bytes());
                }
            }
        });
        remote.shows("/help lists");
        Some(remote)
    }

    fn types(&self, keys: &str) -> &Self {
        self.keys.lock().unwrap().write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    fn shows(&self, text: &str) -> &Self {
        let output = || String::from_utf8_lossy(&self.output.lock().unwrap()).into_owned();
        assert!(eventually(|| output().contains(text)), "no {text:?} in {:?}", output());
        self
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn attributes() -> (String, String) {
    ("\x1b[c".into(), "\x1b[?62;c".into())
}

fn request(media_type: &str) -> String {
    format!("\x1b]5522;type=read;{}\x1b\\", base64(media_type.as_bytes()))
}

fn packet(rest: &str) -> String {
    format!("\x1b]5522;type=read:status={rest}\x1b\\")
}

/// The request for a type, and the answer as kitty's specification gives it.
fn offer(media_type: &str, bytes: &[u8]) -> (String, String) {
    let data =
        |chunk| packet(&format!("DATA:mime={};{}", base64(media_type.as_bytes()), base64(chunk)));
    let chunks: String = bytes.chunks(4096).map(data).collect();
    (request(media_type), packet("OK") + &chunks + &packet("DONE"))
}

#[test]
fn ctrl_v_reads_the_terminals_clipboard_and_previews_with_its_graphics() {
    let (rig, image) = (Rig::new(), static_png(100, 1));
    let answers = vec![
        offer(".", b"text/plain image/png\n"),
        offer("image/png", &image),
        ("a=q,t=d,f=24;AAAA\x1b\\".into(), " typed\x1b_Gi=1;OK\x1b\\ ahead".into()),
        attributes(),
    ];
    let Some(remote) = Remote::chat(&rig, answers) else { return };
    remote.types("\x16").shows("\x1b_Ga=T,f=100").shows(" typed ahead").types("\r").shows("ok\r");
    assert_eq!(rig.server.last().holds("[Image #1] typed ahead").images(), [image]);
    remote.types("/copy\r").shows(&format!("\x1b]52;c;{}\x07", base64(b"ok")));
}

#[test]
fn text_a_refusal_and_a_terminal_without_the_protocol_each_get_their_due() {
    let rig = Rig::new();
    for (mut answers, outcome) in [
        (vec![offer(".", b"text/plain"), offer("text/plain", "你好".as_bytes())], "你好"),
        (
            vec![offer(".", b"image/png"), (request("image/png"), packet("EPERM"))],
            "permission denied",
        ),
        (vec![offer(".", b"image/png"), offer("image/png", b"not an image")], "hint:"),
        (vec![offer(".", b"")], "holds no image or text"),
        (vec![], "wave-paste --inline"),
    ] {
        answers.push(attributes());
        let Some(remote) = Remote::chat(&rig, answers) else { return };
        remote.types("\x16").shows(outcome);
    }
}

#[test]
fn every_ssh_example_gives_the_remote_wave_its_question_as_one_word() {
    let sandbox = Sandbox::new();
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = files_in(&root.join("docs")).into_iter().chain([root.join("README.md")]);
    let mut texts: Vec<_> = pages.flat_map(fs::read_to_string).collect();
    texts.push(sandbox.command("wave-paste").arg("--help").run().text().into());
    texts.push(sandbox.command("wave-paste").run().stderr);
    // ssh joins its arguments with spaces, and the remote shell splits them again.
    let script =
        r#"ssh() { shift; eval "$*"; }; wave() { for word; do echo "$word"; done; }; ssh "#;
    let examples = texts.iter().flat_map(|text| text.split("| ssh ").skip(1));
    let examples: Vec<_> = examples.flat_map(|rest| rest.split(['`', '\n']).next()).collect();
    assert!(examples.len() >= 4);
    for example in examples {
        let run = sandbox.process("/bin/sh").arg("-c").arg([script, example].concat()).output();
        let words = String::from_utf8(run.unwrap().stdout).unwrap();
        assert_eq!(words.lines().filter(|word| !word.starts_with('-')).count(), 1, "{example}");
    }
}
