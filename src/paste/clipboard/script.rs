//! macOS and Windows, through one fixed script each.
//!
//! A script prints a line per type: its name, a space, and its bytes in base64. A bitmap is large
//! and seldom needed beside a PNG, so it is then only named, and a second run fetches it.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use url::Url;

use super::helper;
use super::{Offer, Problem};
use crate::paste::locate::wslpath;
use crate::records::Data;

const MACOS: &str = include_str!("macos.js");
const WINDOWS: &str = include_str!("windows.ps1");
/// Windows paths, one a line.
const FILE_DROP: &str = "windows/file-drop";

pub struct Snapshot {
    program: PathBuf,
    arguments: fn(with_bitmap: bool) -> Vec<String>,
    limit: Duration,
    /// `None` for a type that was only named.
    items: Vec<(String, Option<Data>)>,
}

impl Snapshot {
    pub fn of_macos(program: PathBuf) -> Self {
        let arguments = |with_bitmap| {
            let script = format!("const withBitmap = {with_bitmap};\n{MACOS}");
            ["-l", "JavaScript", "-e", &script].map(String::from).into()
        };
        Self { program, arguments, limit: helper::TO_READ, items: Vec::new() }
    }

    pub fn of_windows(program: PathBuf) -> Self {
        let arguments = |with_bitmap| {
            let script = format!("$withBitmap = ${with_bitmap}\n{WINDOWS}");
            ["-NoProfile", "-NonInteractive", "-Sta", "-Command", &script].map(String::from).into()
        };
        // PowerShell alone can take seconds to start.
        Self { program, arguments, limit: Duration::from_secs(10), items: Vec::new() }
    }

    fn take(&mut self, with_bitmap: bool) -> Result<(), Problem> {
        let arguments = (self.arguments)(with_bitmap);
        let printed = helper::run(Command::new(&self.program).args(arguments), self.limit)?;
        let printed = String::from_utf8_lossy(&printed);
        let lines = printed.trim_start_matches('\u{feff}').lines().filter(|line| !line.is_empty());
        self.items = lines.map(parse).collect::<Result<_, _>>()?;
        Ok(())
    }

    fn find(&self, media_type: &str) -> Option<&Data> {
        self.items.iter().find(|(name, _)| name == media_type)?.1.as_ref()
    }
}

impl Offer for Snapshot {
    fn types(&mut self) -> Result<Vec<String>, Problem> {
        self.take(false)?;
        Ok(self.items.iter().map(|(name, _)| name.clone()).collect())
    }

    fn read(&mut self, media_type: &str) -> Result<Vec<u8>, Problem> {
        if self.find(media_type).is_none() {
            self.take(true)?;
        }
        Ok(self.find(media_type).map(|data| data.to_vec()).unwrap_or_default())
    }
}

fn parse(line: &str) -> Result<(String, Option<Data>), Problem> {
    let Some((name, base64)) = line.split_once(' ') else { return Ok((line.into(), None)) };
    let data = Data::from_base64(base64).filter(|_| name.contains('/'));
    let data = data.ok_or_else(|| Problem::failed(line))?;
    if name != FILE_DROP {
        return Ok((name.into(), Some(data)));
    }
    let urls: Result<Vec<_>, _> = String::from_utf8_lossy(&data).lines().map(file_url).collect();
    Ok(("text/uri-list".into(), Some(urls?.join("\n").into_bytes().into())))
}

fn file_url(windows_path: &str) -> Result<String, Problem> {
    let path = if cfg!(windows) { windows_path.into() } else { wslpath(windows_path)? };
    let url = Url::from_file_path(&path);
    url.map(String::from)
        .map_err(|()| Problem::failed(format_args!("not a path: {}", path.display())))
}
