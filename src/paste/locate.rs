//! From a path as someone typed it to the file that they meant.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use url::Url;

use crate::program::{self, RunError};

const WSLPATH_LIMIT: Duration = Duration::from_secs(3);
/// Each costs a process, and a pasted log can name thousands.
const MAX_WINDOWS_PATHS: usize = 200;

/// The path that `typed` means: a `file://` URL, a path under `~/`, in WSL a Windows path, or the
/// one sibling whose name differs only in its kind of spaces. Otherwise the path as typed.
pub fn locate(typed: &str) -> PathBuf {
    Locator::default()
        .existing(typed)
        .or_else(|| from_windows(typed))
        .unwrap_or_else(|| expand(typed))
}

pub fn has_scheme(text: &str, scheme: &str) -> bool {
    text.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme))
}

/// Looks up many paths, listing each folder at most once.
#[derive(Default)]
pub struct Locator {
    /// Per folder, each folded name and its only bearer; `None` where there are several.
    listings: HashMap<PathBuf, HashMap<String, Option<OsString>>>,
    windows_paths: usize,
}

impl Locator {
    /// What `typed` means, if that exists.
    pub fn existing(&mut self, typed: &str) -> Option<PathBuf> {
        if Path::new(typed).exists() {
            return Some(typed.into());
        }
        let translated = (self.windows_paths < MAX_WINDOWS_PATHS).then(|| from_windows(typed));
        let translated = translated.flatten().inspect(|_| self.windows_paths += 1);
        let path = translated.unwrap_or_else(|| expand(typed));
        if path != Path::new(typed) && path.exists() { Some(path) } else { self.lookalike(&path) }
    }

    fn lookalike(&mut self, path: &Path) -> Option<PathBuf> {
        let folded = fold(path.file_name()?.to_str()?)?;
        let folder = path.parent()?;
        if !self.listings.contains_key(folder) {
            self.listings.insert(folder.to_owned(), folded_names(folder)?);
        }
        Some(folder.join(self.listings.get(folder)?.get(&folded)?.as_ref()?))
    }
}

fn folded_names(folder: &Path) -> Option<HashMap<String, Option<OsString>>> {
    let mut names = HashMap::new();
    for entry in fs::read_dir(Path::new(".").join(folder)).ok()?.flatten() {
        let name = entry.file_name();
        if let Some(folded) = name.to_str().and_then(fold) {
            names.entry(folded).and_modify(|bearer| *bearer = None).or_insert(Some(name));
        }
    }
    Some(names)
}

/// `name` folded, if it has a space or an apostrophe.
fn fold(name: &str) -> Option<String> {
    Some(fold_spaces(name)).filter(|folded| folded.contains([' ', '\'']))
}

/// `text` as a keyboard or a model types it. macOS puts U+202F before "PM" in a screenshot's
/// name, and U+2019 in "Capture d’écran".
pub fn fold_spaces(text: &str) -> String {
    let plain = |c: char| match c {
        '’' => '\'',
        _ if c.is_whitespace() && c != '\n' => ' ',
        _ => c,
    };
    text.chars().map(plain).collect()
}

pub fn is_wsl() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(unix) && (is_set("WSL_DISTRO_NAME") || is_set("WSL_INTEROP"))
}

/// In WSL, where Linux finds `C:\a.png`, `C:/a.png`, `file:///C:/a.png` or `\\wsl$\Ubuntu\a.png`.
pub fn from_windows(typed: &str) -> Option<PathBuf> {
    let url = from_file_url(typed);
    let windows = url.as_deref().map_or(Some(typed), |path| path.to_str()?.strip_prefix('/'))?;
    let drive = match windows.as_bytes() {
        [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic() => Some(*letter),
        [b'\\', b'\\', ..] => None,
        _ => return None,
    };
    if !is_wsl() {
        return None;
    }
    let usual_mount = |letter: u8| {
        let drive = Path::new("/mnt").join(char::from(letter).to_ascii_lowercase().to_string());
        drive.join(windows[2..].replace('\\', "/").trim_start_matches('/'))
    };
    wslpath(windows).ok().or_else(|| drive.map(usual_mount))
}

/// Only WSL knows where it has mounted each drive.
pub fn wslpath(windows: &str) -> Result<PathBuf, RunError> {
    let printed = program::run(Command::new("wslpath").args(["-u", windows]), WSLPATH_LIMIT)?;
    Ok(String::from_utf8_lossy(&printed).trim_end_matches('\n').into())
}

/// Resolves `file://` and `~/`, whether or not the file exists.
pub fn expand(typed: &str) -> PathBuf {
    let under_home = || {
        let rest = typed.strip_prefix('~').filter(|rest| rest.starts_with(path::is_separator))?;
        Some(env::home_dir()?.join(rest.trim_start_matches(path::is_separator)))
    };
    from_file_url(typed).or_else(under_home).unwrap_or_else(|| typed.into())
}

pub fn from_file_url(url: &str) -> Option<PathBuf> {
    if !has_scheme(url, "file:/") {
        return None;
    }
    let parse = |url: &str| Url::parse(url).ok()?.to_file_path().ok();
    // Some programs only put `file://` before a path, leaving `#`, `?` and `%` as they are.
    let unescaped = url.replace('#', "%23").replace('?', "%3F");
    let verbatim = url.replace('%', "%25").replace('#', "%23").replace('?', "%3F");
    let readings = [url, &unescaped, &verbatim].map(parse);
    readings.iter().flatten().find(|path| path.is_file()).cloned().or_else(|| parse(url))
}
