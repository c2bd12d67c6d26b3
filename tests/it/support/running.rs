//! Programs that run beside a test.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

/// Ends with its test, and gets to remove its socket.
pub struct Running(Child);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self(command.stderr(Stdio::null()).spawn().unwrap())
    }

    /// A virtual X server, and its DISPLAY.
    pub fn x_server(xvfb: &Path) -> (Self, String) {
        let mut command = Command::new(xvfb);
        command.args(["-displayfd", "1", "-noreset", "-nolisten", "tcp"]).stdout(Stdio::piped());
        let mut server = Self::start(&mut command);
        let number =
            BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        (server, format!(":{number}"))
    }

    pub fn signal(&self, signal: rustix::process::Signal) {
        let _ = rustix::process::kill_process(rustix::process::Pid::from_child(&self.0), signal);
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.signal(rustix::process::Signal::TERM);
        self.signal(rustix::process::Signal::CONT);
        let _ = self.0.wait();
    }
}
