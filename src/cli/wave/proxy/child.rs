//! Running a client to its end. The terminal is the client's, and the proxy outlives its Ctrl+C.

use std::io;
use std::process::ExitStatus;

use tokio::process::Child;

use crate::proxy::clients::Launch;
use crate::records::Failure;

/// The status to exit with.
pub async fn run(launch: Launch) -> Result<i32, Failure> {
    let Launch { command, file: _kept_until_the_end } = launch;
    let program = command.get_program().display().to_string();
    let spawn = || tokio::process::Command::from(command).spawn();
    let status = supervise(spawn).await.map_err(|error| {
        Failure::fatal(
            format!("{program} cannot be run: {error}"),
            "Check that it is installed, and on PATH.",
        )
    })?;
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return Ok(128 + signal);
    }
    Ok(status.code().unwrap_or(1))
}

#[cfg(unix)]
async fn supervise(spawn: impl FnOnce() -> io::Result<Child>) -> io::Result<ExitStatus> {
    use rustix::process::{Pid, Signal, getpgrp, kill_process};
    use tokio::signal::unix::{SignalKind, signal};

    // Before the child exists, so that no signal can end the proxy under it.
    let listen = |number: Signal| signal(SignalKind::from_raw(number.as_raw()));
    let [mut interrupt, mut quit] = [listen(Signal::INT)?, listen(Signal::QUIT)?];
    let [mut terminate, mut hang_up] = [listen(Signal::TERM)?, listen(Signal::HUP)?];
    let has_keyboard = || {
        let terminal = std::fs::File::open("/dev/tty");
        terminal.is_ok_and(|tty| rustix::termios::tcgetpgrp(tty) == Ok(getpgrp()))
    };
    let mut child = spawn()?;
    loop {
        let received = tokio::select! {
            status = child.wait() => return status,
            _ = interrupt.recv() => Signal::INT,
            _ = quit.recv() => Signal::QUIT,
            _ = terminate.recv() => Signal::TERM,
            _ = hang_up.recv() => Signal::HUP,
        };
        // The terminal has sent those to the child as well, and a second Ctrl+C means "quit".
        let is_from_keyboard = [Signal::INT, Signal::QUIT].contains(&received) && has_keyboard();
        if let Some(id) = child.id().and_then(|id| Pid::from_raw(id.cast_signed()))
            && !is_from_keyboard
        {
            // It fails only if the child has just ended.
            let _ = kill_process(id, received);
        }
    }
}

#[cfg(not(unix))]
async fn supervise(spawn: impl FnOnce() -> io::Result<Child>) -> io::Result<ExitStatus> {
    // The console sends Ctrl+C to the child as well.
    let _ignored = tokio::signal::windows::ctrl_c()?;
    spawn()?.wait().await
}
