//! Temporary files that give pathless images a path.

use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::sync::Once;
use std::time::{Duration, SystemTime};
use std::{env, io};

use super::private;

const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// A name that depends only on the bytes, with their format's extension.
pub fn content_name(bytes: &[u8]) -> String {
    let extension = infer::get(bytes).map_or("bin", |kind| kind.extension());
    format!("{}.{extension}", &blake3::hash(bytes).to_hex()[..32])
}

/// Saves `bytes` for a week from now. The same bytes always get the same path.
pub fn save(bytes: &[u8]) -> io::Result<PathBuf> {
    static SWEEP: Once = Once::new();
    let folder = folder()?;
    let path = folder.join(content_name(bytes));
    if fs::read(&path).is_ok_and(|saved| saved == bytes) {
        File::options().write(true).open(&path)?.set_modified(SystemTime::now())?;
    } else {
        private::write_unsynced(&path, bytes)?;
    }
    SWEEP.call_once(|| sweep(&folder));
    Ok(path)
}

pub fn folder() -> io::Result<PathBuf> {
    let root = path::absolute(env::temp_dir())?;
    // A missing TMPDIR is the user's to create, and records cannot name a non-Unicode one.
    if !root.is_dir() || root.to_str().is_none() {
        return Err(io::Error::other(format!("{} is not a usable folder", root.display())));
    }
    claim_folder(&root)
}

/// Anyone can create names in a shared `/tmp`, so the folder must prove to be ours.
#[cfg(unix)]
fn claim_folder(root: &Path) -> io::Result<PathBuf> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};

    let user = rustix::process::geteuid().as_raw();
    let folder = root.join(format!("wave-{user}"));
    private::create_dir(&folder)?;
    let found = fs::symlink_metadata(&folder)?;
    if !found.is_dir() || found.uid() != user {
        return Err(io::Error::other(format!("{} is not this user's folder", folder.display())));
    }
    if found.mode() & 0o077 != 0 {
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o700))?;
    }
    Ok(folder)
}

#[cfg(not(unix))]
fn claim_folder(root: &Path) -> io::Result<PathBuf> {
    let folder = root.join("wave-images");
    private::create_dir(&folder).map(|()| folder)
}

/// Best effort: a file that cannot be removed now is tried again next time.
fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let modified = entry.metadata().and_then(|metadata| metadata.modified());
        if modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
