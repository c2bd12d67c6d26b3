//! The signals on which a batch stops and keeps what it has paid for.

use std::future::pending;

/// Waits for Ctrl+C, SIGTERM or SIGHUP.
pub async fn interrupted() {
    tokio::select! {
        Ok(()) = tokio::signal::ctrl_c() => {}
        () = terminated() => {}
    }
}

/// Waits for SIGTERM or SIGHUP.
#[cfg(unix)]
pub async fn terminated() {
    use tokio::signal::unix::{SignalKind, signal};

    let heard = async |kind| signal(kind).ok()?.recv().await;
    tokio::select! {
        Some(()) = heard(SignalKind::terminate()) => {}
        Some(()) = heard(SignalKind::hangup()), if !ignores_hangup() => {}
        else => pending::<()>().await,
    }
}

#[cfg(not(unix))]
pub async fn terminated() {
    pending().await
}

/// Listening for SIGHUP would undo `nohup`.
#[cfg(unix)]
fn ignores_hangup() -> bool {
    use std::io::{self, IsTerminal};

    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    match mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok()) {
        Some(mask) => mask & 1 == 1,
        // Where the system does not say: `nohup` leaves no output on a terminal.
        None => !io::stdout().is_terminal() && !io::stderr().is_terminal(),
    }
}
