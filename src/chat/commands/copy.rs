//! `/copy`

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use wait_timeout::ChildExt;

use crate::chat::Chat;
use crate::records::{Failure, Role, text};
use crate::terminal::clipboard;

/// Programs that copy their input, each with the variable that shows that it applies.
const PROGRAMS: [(Option<&str>, &str, &[&str]); 5] = [
    (None, "pbcopy", &[]),
    (None, "powershell.exe", &["-NoProfile", "-Command", POWERSHELL_COPY]),
    (Some("WAYLAND_DISPLAY"), "wl-copy", &["--type", "text/plain"]),
    (Some("DISPLAY"), "xclip", &["-selection", "clipboard"]),
    (Some("DISPLAY"), "xsel", &["--clipboard", "--input"]),
];
const POWERSHELL_COPY: &str =
    "[Console]::InputEncoding = [Text.Encoding]::UTF8; Set-Clipboard ([Console]::In.ReadToEnd())";
const PATIENCE: Duration = Duration::from_secs(5);

impl Chat<'_> {
    pub(super) fn copy(&self, what: &str) -> Result<(), Failure> {
        let answers =
            self.session.conversation.history().rev().filter(|m| m.role == Role::Assistant);
        let answer = answers.map(|message| message.text()).find(|text| !text.trim().is_empty());
        let answer =
            answer.ok_or_else(|| Failure::fatal(("there is no answer yet", "还没有回答"), ""))?;
        let hint = ("/copy alone copies the whole answer.", "只输入 /copy 可复制整个回答。");
        let wanted = match what.to_ascii_lowercase().as_str() {
            "" => answer,
            "code" => last_code_block(&answer).ok_or_else(|| {
                Failure::fatal(
                    ("the last answer has no code block", "上一个回答里没有代码块"),
                    hint,
                )
            })?,
            _ => {
                return Err(Failure::fatal(
                    ("/copy takes only `code`", "/copy 只接受 `code`"),
                    hint,
                ));
            }
        };
        // It may be pasted into a terminal next.
        let wanted = text::printable(wanted.trim_matches('\n'));
        if !clipboard::is_remote() && PROGRAMS.iter().any(|it| run(it, &wanted).is_some()) {
            self.screen.say(("Copied.", "已复制。"));
        } else {
            self.screen.write(clipboard::copy_sequence(&wanted).as_bytes());
            self.screen.say((
                "Sent to the terminal's clipboard, which a few terminals do not allow.",
                "已发给终端的剪贴板（少数终端不允许这样做）。",
            ));
        }
        Ok(())
    }
}

fn last_code_block(markdown: &str) -> Option<String> {
    let (mut last, mut is_inside) = (None, false);
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => (last, is_inside) = (Some(String::new()), true),
            Event::End(TagEnd::CodeBlock) => is_inside = false,
            Event::Text(code) if is_inside => last.get_or_insert_default().push_str(&code),
            _ => {}
        }
    }
    last
}

/// None if the program does not apply, is not installed, or fails.
fn run(&(variable, program, args): &(Option<&str>, &str, &[&str]), text: &str) -> Option<()> {
    if variable.is_some_and(|name| std::env::var_os(name).is_none()) {
        return None;
    }
    let mut command = Command::new(program);
    // pbcopy reads its input in the locale's encoding.
    command.args(args).env("LC_CTYPE", "UTF-8");
    // On X11 and Wayland it stays behind to own the clipboard, and must outlive the terminal.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?;
    let (mut stdin, text) = (child.stdin.take()?, text.to_owned());
    std::thread::spawn(move || stdin.write_all(text.as_bytes()));
    let status = child.wait_timeout(PATIENCE).ok().flatten();
    if status.is_none() {
        let _ = child.kill().and_then(|()| child.wait());
    }
    status?.success().then_some(())
}
