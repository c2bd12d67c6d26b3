//! What a filter is given: files, or on stdin records, paths or one image's bytes.

use std::fs::File;
use std::io::{self, BufRead, Read};
use std::iter;
use std::path::{Path, PathBuf};

use super::locate::from_windows;
use super::sniff::{Decoded, Sniffed, StreamKind};
use crate::records::{Code, Data, Failure, Frames, Input, Origin};

/// Longer than any system's paths.
const MAX_PATH_BYTES: u64 = 128 << 10;

pub type Inputs = Box<dyn Iterator<Item = Input> + Send>;

/// The `files`, where `-` is stdin; without any, stdin.
pub fn inputs(files: Vec<PathBuf>) -> Inputs {
    let files = if files.is_empty() { vec!["-".into()] } else { files };
    Box::new(files.into_iter().flat_map(|file| -> Inputs {
        let stream = if file == Path::new("-") || file == Path::new("/dev/stdin") {
            Stream::open(io::stdin())
        } else if let Some(pipe) = open_pipe(&file) {
            Stream::open(pipe)
        } else {
            return Box::new(iter::once(from_path(&file, Origin::Named)));
        };
        stream.map_or_else(
            |error| Box::new(iter::once(Input::Bad(unreadable(&error)))) as _,
            Stream::into_inputs,
        )
    }))
}

/// What a filter's stdin turned out to hold.
pub enum Stream {
    ImageBytes(Result<Data, Failure>),
    Json(Frames<Decoded>),
    /// With the byte that ends each.
    Paths(Decoded, u8),
}

impl Stream {
    pub fn open(source: impl Read + Send + 'static) -> io::Result<Self> {
        let stream = Sniffed::open(source)?;
        Ok(match stream.kind {
            StreamKind::Json => Self::Json(Frames::new(stream.into_text())),
            StreamKind::Lines(end) => Self::Paths(stream.into_text(), end),
            _ => Self::ImageBytes(stream.into_file()?),
        })
    }

    pub fn into_inputs(self) -> Inputs {
        match self {
            Self::ImageBytes(data) => Box::new(iter::once(Input::from_data(data))),
            Self::Json(frames) => until_error(frames, |frame| Some(Input::from_frame(&frame))),
            Self::Paths(list, end) => until_error(entries(list, end), |entry| {
                let path = listed_path(entry);
                let wanted = !path.as_os_str().is_empty() && !path.is_dir();
                wanted.then(|| from_path(&path, Origin::Listed))
            }),
        }
    }
}

/// An argument such as `<(command)`, which can be read only once and has no lasting path.
fn open_pipe(path: &Path) -> Option<File> {
    #[cfg(unix)]
    let is_pipe = std::os::unix::fs::FileTypeExt::is_fifo(&path.metadata().ok()?.file_type());
    #[cfg(not(unix))]
    let is_pipe = false;
    is_pipe.then(|| File::open(path).ok())?
}

fn from_path(path: &Path, origin: Origin) -> Input {
    let translated = path.to_str().and_then(from_windows);
    Input::from_path(translated.as_deref().unwrap_or(path), origin)
}

fn entries(mut list: Decoded, end: u8) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    iter::from_fn(move || {
        let mut entry = Vec::new();
        match list.by_ref().take(MAX_PATH_BYTES).read_until(end, &mut entry) {
            Ok(0) => None,
            Ok(length) if length as u64 == MAX_PATH_BYTES => {
                Some(Err(io::Error::other("a line is too long to be a path")))
            }
            Ok(_) => {
                entry.pop_if(|last| *last == end);
                Some(Ok(entry))
            }
            Err(error) => Some(Err(error)),
        }
    })
}

/// The path on a line, which a person may have indented or Explorer quoted.
fn listed_path(entry: Vec<u8>) -> PathBuf {
    match String::from_utf8(entry) {
        Ok(line) => {
            let tidy = line.trim().trim_matches('"');
            let literal = tidy != line && Path::new(&line).exists();
            if literal { line.into() } else { tidy.into() }
        }
        #[cfg(unix)]
        Err(error) => {
            use std::os::unix::ffi::OsStringExt;
            std::ffi::OsString::from_vec(error.into_bytes()).into()
        }
        #[cfg(not(unix))]
        Err(error) => String::from_utf8_lossy(error.as_bytes()).trim().into(),
    }
}

/// Maps items to inputs. A read error is the last input, since it would repeat forever.
fn until_error<T>(
    items: impl Iterator<Item = io::Result<T>> + Send + 'static,
    to_input: impl Fn(T) -> Option<Input> + Send + 'static,
) -> Inputs {
    let mut items = Some(items);
    Box::new(iter::from_fn(move || {
        loop {
            match items.as_mut()?.next()? {
                Ok(item) => match to_input(item) {
                    None => {}
                    input => return input,
                },
                Err(error) => {
                    items = None;
                    return Some(Input::Bad(unreadable(&error)));
                }
            }
        }
    }))
}

pub(super) fn unreadable(error: &io::Error) -> Failure {
    Failure::new(
        Code::Unreadable,
        (format!("stdin cannot be read: {error}"), format!("无法读取标准输入：{error}")),
        ("Pipe in records, paths or one image.", "请通过管道传入记录、路径或一张图片。"),
    )
}
