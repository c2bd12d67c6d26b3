//! A home, a working directory and a temporary folder of one test's own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

pub struct Sandbox {
    _root: TempDir,
    pub home: PathBuf,
    /// The working directory.
    pub work: PathBuf,
    pub tmp: PathBuf,
    /// The only folder on PATH, for stand-in programs.
    pub bin: PathBuf,
    /// WAVE_DATA_DIR, which does not exist yet.
    pub data: PathBuf,
}

impl Sandbox {
    pub fn new() -> Self {
        let root = tempfile::Builder::new().prefix("wave-test-").tempdir().unwrap();
        // macOS reaches its temporary folder by a link; Windows would add a `\\?\` prefix.
        let real =
            if cfg!(unix) { root.path().canonicalize().unwrap() } else { root.path().into() };
        let [home, work, tmp, bin] = ["home", "work", "tmp", "bin"].map(|name| {
            let folder = real.join(name);
            fs::create_dir(&folder).unwrap();
            folder
        });
        Self { _root: root, data: home.join("data"), home, work, tmp, bin }
    }

    /// Where Cargo built one of the six binaries.
    pub fn binary(name: &str) -> PathBuf {
        let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
        Path::new(env!("CARGO_BIN_EXE_wave")).with_file_name(file)
    }

    /// Any program, with nothing of the real environment.
    pub fn process(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().current_dir(&self.work);
        command.env("HOME", &self.home).env("TMPDIR", &self.tmp).env("PATH", &self.bin);
        command.env("WAVE_DATA_DIR", &self.data);
        // What Windows reads in their place, and cannot open a socket without.
        command.env("USERPROFILE", &self.home).env("TMP", &self.tmp);
        command.envs(std::env::var_os("SystemRoot").map(|root| ("SystemRoot", root)));
        // Nothing listens on port 1, so no test can find a real Ollama.
        command.env("OLLAMA_HOST", "127.0.0.1:1");
        command
    }

    /// One of the six binaries, with empty stdin unless the test writes some.
    pub fn command(&self, name: &str) -> assert_cmd::Command {
        let mut command = assert_cmd::Command::from_std(self.process(Self::binary(name)));
        command.timeout(Duration::from_secs(120));
        command
    }

    /// Writes a file under the working directory, or at an absolute path.
    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.work.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// Puts a shell script on PATH in place of a real program.
    #[cfg(unix)]
    pub fn stand_in(&self, name: &str, script: &str) -> PathBuf {
        // A child writes it: a file that this process had open may be "busy" for a moment,
        // held by another test's fork.
        let path = self.bin.join(name);
        let text = format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n");
        let mut sh = Command::new("/bin/sh");
        sh.args(["-c", r#"printf %s "$1" > "$0" && chmod +x "$0""#]).arg(&path).arg(text);
        assert!(sh.status().unwrap().success());
        path
    }
}

/// A finished command.
pub struct Run {
    pub status: i32,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Run {
    /// Asserts the exit status.
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "stderr: {}", self.stderr);
        self
    }

    /// Asserts that stderr mentions `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in stderr: {}", self.stderr);
        self
    }

    pub fn text(&self) -> &str {
        std::str::from_utf8(&self.stdout).unwrap()
    }

    pub fn records(&self) -> Vec<Value> {
        self.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The only record.
    #[track_caller]
    pub fn record(&self) -> Value {
        let mut records = self.records();
        assert_eq!(records.len(), 1, "stderr: {}", self.stderr);
        records.remove(0)
    }
}

pub trait RunExt {
    fn run(&mut self) -> Run;
}

impl RunExt for assert_cmd::Command {
    fn run(&mut self) -> Run {
        let output = self.output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(!stderr.contains("panicked"), "{stderr}");
        Run { status: output.status.code().unwrap_or(-1), stdout: output.stdout, stderr }
    }
}
