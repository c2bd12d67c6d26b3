//! tmux as the terminal, and Xvfb with xclip as the desktop.

use std::cell::RefCell;
use std::fs::File;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::support::{Rig, Running, Sandbox, eventually, programs, wait_until};

pub struct Terminal<'a> {
    rig: &'a Rig,
    tmux: PathBuf,
    xclip: PathBuf,
    socket: TempDir,
    display: String,
    owner: RefCell<Option<Running>>,
    _x_server: Running,
}

impl<'a> Terminal<'a> {
    pub fn new(rig: &'a Rig) -> Option<Self> {
        let [tmux, xvfb, xclip] = programs(["tmux", "Xvfb", "xclip"])?;
        let (x_server, display) = Running::x_server(&xvfb);
        let (socket, owner) = (tempfile::tempdir().unwrap(), RefCell::default());
        let terminal = Self { rig, tmux, xclip, socket, display, owner, _x_server: x_server };
        terminal.tmux(&["new-session", "-d", "-x", "150", "-y", "100", "/bin/cat"]);
        terminal.tmux(&["set", "-g", "remain-on-exit", "on"]);
        Some(terminal)
    }

    /// A terminal in which the chat is waiting for input.
    pub fn chat(rig: &'a Rig, args: &[&str]) -> Option<Self> {
        let terminal = Self::new(rig)?;
        terminal.start(&[], args).shows("/help lists").ready();
        Some(terminal)
    }

    /// Starts `wave` on an empty screen.
    pub fn start(&self, variables: &[&str], args: &[&str]) -> &Self {
        self.run(&[variables, &[Sandbox::binary("wave").to_str().unwrap()], args].concat())
    }

    pub fn run(&self, words: &[&str]) -> &Self {
        self.tmux(&["clear-history"]);
        self.tmux(&[&["respawn-pane", "-k", "/usr/bin/env"], words].concat());
        self
    }

    pub fn kill(&self) -> &Self {
        self.ends_by(rustix::process::Signal::KILL)
    }

    pub fn ends_by(&self, signal: rustix::process::Signal) -> &Self {
        let pid = self.tmux(&["display", "-p", "#{pane_pid}"]).trim().parse().unwrap();
        let pid = rustix::process::Pid::from_raw(pid).unwrap();
        rustix::process::kill_process(pid, signal).unwrap();
        self.has_exited()
    }

    pub fn has_exited(&self) -> &Self {
        wait_until(|| self.tmux(&["display", "-p", "#{pane_dead}"]).trim() == "1");
        self
    }

    pub fn copy(&self, media_type: &str, bytes: impl AsRef<[u8]>) -> &Self {
        let input = File::open(self.rig.write(self.rig.home.join("copied"), &bytes)).unwrap();
        let xclip = |mode| {
            let mut command = self.program(&self.xclip);
            command.args([mode, "-selection", "clipboard", "-t", media_type]);
            command
        };
        self.owner.replace(Some(Running::start(xclip("-quiet").stdin(input))));
        wait_until(|| xclip("-o").output().unwrap().stdout == bytes.as_ref());
        self
    }

    pub fn clipboard(&self) -> String {
        let mut xclip = self.program(&self.xclip);
        String::from_utf8(xclip.args(["-o", "-selection", "clipboard"]).output().unwrap().stdout)
            .unwrap()
    }

    pub fn types(&self, text: &str) -> &Self {
        self.tmux(&["send-keys", "-l", "--", text]);
        self
    }

    /// As a terminal pastes text, or drops a file.
    pub fn pastes(&self, text: &str) -> &Self {
        let file = self.rig.write(self.rig.home.join("pasted"), text);
        self.tmux(&["load-buffer", file.to_str().unwrap(), ";", "paste-buffer", "-p"]);
        self
    }

    pub fn resize(&self, columns: u16, rows: u16) -> &Self {
        self.tmux(&["resize-window", "-x", &columns.to_string(), "-y", &rows.to_string()]);
        self
    }

    pub fn presses(&self, keys: &str) -> &Self {
        self.tmux(&[vec!["send-keys"], keys.split(' ').collect()].concat());
        self
    }

    /// Types a line, and waits for `reaction` and the next prompt.
    #[track_caller]
    pub fn enters(&self, line: &str, reaction: &str) -> &Self {
        self.types(line).presses("Enter").shows(reaction).ready()
    }

    #[track_caller]
    pub fn shows(&self, text: &str) -> &Self {
        assert!(eventually(|| self.screen().contains(text)), "no {text:?} on:\n{}", self.screen());
        self
    }

    /// Waits until no answer is under way, and the last line is a prompt.
    #[track_caller]
    pub fn ready(&self) -> &Self {
        let is_ready = |screen: String| {
            !screen.contains("Esc stops")
                && screen.lines().last().is_some_and(|l| l.starts_with('>'))
        };
        assert!(eventually(|| is_ready(self.screen())), "no prompt on:\n{}", self.screen());
        self
    }

    #[track_caller]
    pub fn has_prompt(&self, text: &str) -> &Self {
        let prompt = format!("> {text}");
        assert!(
            eventually(|| self.last_line() == prompt.trim_end()),
            "no {prompt:?} on:\n{}",
            self.screen()
        );
        self
    }

    pub fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p", "-S", "-"]).trim_end().into()
    }

    /// With the escape sequences of its styles.
    pub fn styled_screen(&self) -> String {
        self.tmux(&["capture-pane", "-p", "-e", "-S", "-"])
    }

    #[track_caller]
    pub fn exits(&self, status: u8) -> &Self {
        // tmux calls a pane dead before it has the status, which it collects when any child ends.
        let found =
            || self.tmux(&["run-shell", "true", ";", "display", "-p", "#{pane_dead_status}"]);
        self.has_exited();
        eventually(|| !found().trim().is_empty());
        assert_eq!(found().trim(), status.to_string(), "{}", self.screen());
        self
    }

    pub fn cursor_column(&self) -> usize {
        self.tmux(&["display", "-p", "#{cursor_x}"]).trim().parse().unwrap()
    }

    fn last_line(&self) -> String {
        self.screen().lines().last().unwrap_or_default().into()
    }

    fn tmux(&self, args: &[&str]) -> String {
        let mut tmux = self.program(&self.tmux);
        tmux.args(["-u", "-f", "/dev/null", "-S"]).arg(self.socket.path().join("tmux"));
        String::from_utf8(tmux.args(args).output().unwrap().stdout).unwrap()
    }

    fn program(&self, path: &PathBuf) -> Command {
        let mut command = self.rig.process(path);
        command.env("DISPLAY", &self.display).env("LANG", "C.UTF-8").env("SHELL", "/bin/sh");
        command
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}
