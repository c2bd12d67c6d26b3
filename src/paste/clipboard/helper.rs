//! The clipboard through wl-paste or xclip.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use super::{Offer, Problem};
use crate::program;

/// Listing takes milliseconds, unless the clipboard's owner or the display hangs.
pub const TO_LIST: Duration = Duration::from_secs(3);
/// The owner may encode a large image only when it is asked for.
pub const TO_READ: Duration = Duration::from_secs(8);

pub struct WlPaste(pub PathBuf);

impl Offer for WlPaste {
    fn types(&mut self) -> Result<Vec<String>, Problem> {
        let listing = run(Command::new(&self.0).arg("--list-types"), TO_LIST);
        lines(listing, &["Nothing is copied", "No selection"])
    }

    fn read(&mut self, media_type: &str) -> Result<Vec<u8>, Problem> {
        run(Command::new(&self.0).args(["--no-newline", "--type", media_type]), TO_READ)
    }
}

pub struct Xclip(pub PathBuf);

impl Xclip {
    fn target(&self, target: &str, limit: Duration) -> Result<Vec<u8>, Problem> {
        run(Command::new(&self.0).args(["-selection", "clipboard", "-t", target, "-o"]), limit)
    }
}

impl Offer for Xclip {
    fn types(&mut self) -> Result<Vec<String>, Problem> {
        lines(self.target("TARGETS", TO_LIST), &["not available", "no owner"])
    }

    fn read(&mut self, media_type: &str) -> Result<Vec<u8>, Problem> {
        self.target(media_type, TO_READ)
    }
}

/// Both helpers fail on an empty clipboard, and only their words tell that from a fault.
fn lines(listing: Result<Vec<u8>, Problem>, when_empty: &[&str]) -> Result<Vec<String>, Problem> {
    match listing {
        Ok(bytes) => Ok(String::from_utf8_lossy(&bytes).lines().map(str::to_owned).collect()),
        Err(Problem::Failed(said)) if when_empty.iter().any(|words| said.contains(words)) => {
            Ok(Vec::new())
        }
        Err(problem) => Err(problem),
    }
}

pub fn run(command: &mut Command, limit: Duration) -> Result<Vec<u8>, Problem> {
    Ok(program::run(command, limit)?)
}
