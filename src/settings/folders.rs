//! The folders that wave reads from and writes to.

use std::env;
use std::path::{self, Path, PathBuf};

use etcetera::BaseStrategy;

use crate::records::Failure;

pub fn home() -> Option<PathBuf> {
    env::home_dir()
}

pub fn is_home(directory: &Path) -> bool {
    home().and_then(|home| home.canonicalize().ok()) == directory.canonicalize().ok()
}

pub fn working_dir() -> Result<PathBuf, Failure> {
    env::current_dir().map_err(|error| {
        let message = format!("the working directory cannot be used: {error}");
        Failure::fatal(message, "Change to a folder that exists.")
    })
}

/// Where conversations, drafts and trust live.
pub fn data_dir() -> Result<PathBuf, Failure> {
    let chosen = env::var_os("WAVE_DATA_DIR").filter(|value| !value.is_empty());
    let platform = || etcetera::base_strategy::choose_native_strategy().ok();
    chosen
        .and_then(|folder| path::absolute(folder).ok())
        .or_else(|| Some(platform()?.data_dir().join("wave")))
        .ok_or_else(|| Failure::fatal("there is no home folder", "Set HOME or WAVE_DATA_DIR."))
}
