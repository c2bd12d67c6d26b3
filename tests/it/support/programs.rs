//! Other programs and files that some tests need.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, thread};

/// The programs' paths. Without one the test is skipped, or fails under WAVE_TEST_STRICT.
pub fn programs<const N: usize>(names: [&str; N]) -> Option<[PathBuf; N]> {
    let found = names.map(|name| which::which(name).ok());
    if found.contains(&None) {
        assert!(env::var_os("WAVE_TEST_STRICT").is_none(), "this test needs {names:?}");
        eprintln!("skipped: this test needs {names:?}");
        return None;
    }
    Some(found.map(Option::unwrap))
}

/// A folder of public test files, which lives beside the checkout if at all.
///
/// Without it the test is skipped, or fails under any WAVE_TEST_STRICT but `programs`.
pub fn shared(folder: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(folder);
    let is_required = env::var_os("WAVE_TEST_STRICT").is_some_and(|it| it != "programs");
    assert!(path.exists() || !is_required, "this test needs ../shared/{folder}");
    path.canonicalize().inspect_err(|_| eprintln!("skipped: there is no ../shared/{folder}")).ok()
}

/// Whether `is_ready` comes true within half a minute.
pub fn eventually(mut is_ready: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + Duration::from_secs(30);
    while Instant::now() < deadline {
        if is_ready() {
            return true;
        }
        thread::sleep(Duration::from_millis(20));
    }
    false
}

#[track_caller]
pub fn wait_until(is_ready: impl FnMut() -> bool) {
    assert!(eventually(is_ready), "it did not happen in time");
}

#[cfg(unix)]
pub fn interrupt(child: &std::process::Child) {
    use rustix::process::{Pid, Signal, kill_process};
    kill_process(Pid::from_child(child), Signal::INT).unwrap();
}
