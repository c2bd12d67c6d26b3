//! A sandbox whose settings point at a server of the test's own.

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::{fs, process};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Reply, Request, Run, RunExt, Sandbox, Server};

pub const KEY: &str = "sk-main-secret";

/// Its main model is `seer`. `blind` is declared text-only, and `eyes` is the vision model.
pub struct Rig {
    pub sandbox: Sandbox,
    pub server: Server,
    links: OnceLock<TempDir>,
}

impl Deref for Rig {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Rig {
    pub fn start(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        Self::around(Server::start(answer))
    }

    pub fn script(replies: impl Into<Vec<Reply>>) -> Self {
        Self::around(Server::script(replies))
    }

    /// One that answers `ok` to everything.
    pub fn new() -> Self {
        Self::script([Reply::text("ok")])
    }

    fn around(server: Server) -> Self {
        let rig = Self { sandbox: Sandbox::new(), server, links: OnceLock::new() };
        let settings = json!({
            "model": "seer",
            "env": {"WAVE_BASE_URL": rig.server.url(), "WAVE_API_KEY": KEY, "WAVE_VISION_MODEL": "eyes"},
            "models": {"seer": {"capabilities": {"vision": true}}, "blind": {"capabilities": {"vision": false}}},
        });
        rig.write(rig.settings_path(), settings.to_string());
        rig
    }

    pub fn settings_path(&self) -> PathBuf {
        self.home.join(".wave/settings.json")
    }

    /// Sets one value in the user's settings, by its keys with dots between them.
    pub fn set(&self, keys: &str, value: impl Into<Value>) -> &Self {
        let mut settings: Value =
            serde_json::from_slice(&fs::read(self.settings_path()).unwrap()).unwrap();
        *keys.split('.').fold(&mut settings, |object, key| &mut object[key]) = value.into();
        self.write(self.settings_path(), settings.to_string());
        self
    }

    pub fn wave(&self, args: &[&str]) -> Run {
        self.command("wave").args(args).run()
    }

    /// A `wave` that the test will stop.
    pub fn spawn(&self, args: &[&str]) -> process::Child {
        let mut command = self.process(Sandbox::binary("wave"));
        command.args(args).stdin(process::Stdio::null());
        command.stdout(process::Stdio::piped()).stderr(process::Stdio::piped()).spawn().unwrap()
    }

    /// Copies of the binaries, without one filter, which a stand-in on PATH may replace.
    pub fn wave_without(&self, filter: &str) -> assert_cmd::Command {
        let folder = self
            .links
            .get_or_init(|| tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap())
            .path();
        for name in super::PROGRAMS.into_iter().filter(|name| *name != filter) {
            let binary = Sandbox::binary(name);
            let link = folder.join(binary.file_name().unwrap());
            if !link.exists() {
                fs::hard_link(&binary, link).unwrap();
            }
        }
        assert_cmd::Command::from_std(self.process(folder.join("wave")))
    }

    /// The files in one folder of the data directory.
    pub fn stored(&self, folder: &str) -> Vec<PathBuf> {
        super::files_in(&self.data.join(folder))
    }
}
