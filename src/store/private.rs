//! Folders and files that only their owner can read.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{self, Write};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

use tempfile::NamedTempFile;

pub fn create_dir(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    builder.mode(0o700);
    builder.recursive(true).create(path)
}

pub fn open_options() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    options.mode(0o600);
    options.read(true);
    options
}

/// Replaces `path` with `bytes`, as [`replace`] does, and creates its folder if need be.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    create_dir(folder_of(path))?;
    replace(path, |file| file.write_all(bytes)).map(drop)
}

/// Replaces `path` in one step with a file that `fill` writes, and gives that file, still open.
/// A reader, a kill or a loss of power finds the whole old file or the whole new one.
pub fn replace(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<File> {
    let file = fill_and_rename(path, |file| fill(file).and_then(|()| file.sync_all()))?;
    // The new name is in the folder. Some file systems cannot sync one, and the file is in place.
    #[cfg(unix)]
    let _ = File::open(folder_of(path)).and_then(|folder| folder.sync_all());
    Ok(file)
}

/// [`write`] without waiting for the disk, for a file whose loss with the power would do no harm.
pub fn write_unsynced(path: &Path, bytes: &[u8]) -> io::Result<()> {
    create_dir(folder_of(path))?;
    fill_and_rename(path, |file| file.write_all(bytes)).map(drop)
}

fn fill_and_rename(
    path: &Path,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<File> {
    let mut file = NamedTempFile::new_in(folder_of(path))?;
    fill(file.as_file_mut())?;
    Ok(file.persist(path)?)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
