//! What a filter is given: files, or on stdin records, paths or one image's bytes.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::iter;
use std::path::{Path, PathBuf};

use crate::images;
use crate::records::{Code, Data, Failure, Frames, Input, Origin, text};

const BUFFER: usize = 64 << 10;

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
            return Box::new(iter::once(Input::from_path(&file, Origin::Named)));
        };
        stream
            .map_or_else(|error| Box::new(iter::once(unreadable(&error))) as _, Stream::into_inputs)
    }))
}

type Decoded = BufReader<Box<dyn Read + Send>>;

/// What stdin turned out to hold.
pub enum Stream {
    ImageBytes(Result<Data, Failure>),
    Json(Frames<Decoded>),
    Paths(io::Split<Decoded>),
}

impl Stream {
    pub fn open(source: impl Read + Send + 'static) -> io::Result<Self> {
        let (head, source) = peek(source)?;
        if text::looks_binary(&head) || is_mistaken_download(&head) {
            return Ok(Self::ImageBytes(images::read(source, 0)?));
        }
        let (head, source) = peek(text::decoded(source))?;
        let source: Decoded = BufReader::with_capacity(BUFFER, Box::new(source));
        Ok(if starts_json(&head) {
            Self::Json(Frames::new(source))
        } else {
            Self::Paths(source.split(if head.contains(&0) { 0 } else { b'\n' }))
        })
    }

    pub fn into_inputs(self) -> Inputs {
        match self {
            Self::ImageBytes(data) => Box::new(iter::once(Input::from_data(data))),
            Self::Json(frames) => until_error(frames, |frame| Some(Input::from_frame(&frame))),
            Self::Paths(entries) => until_error(entries, |entry| {
                let path = listed_path(entry);
                let wanted = !path.as_os_str().is_empty() && !path.is_dir();
                wanted.then(|| Input::from_path(&path, Origin::Listed))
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

/// A web page, an SVG or a Git LFS pointer in an image's place, which the check will name.
fn is_mistaken_download(head: &[u8]) -> bool {
    head.trim_ascii_start().starts_with(b"<") || head.starts_with(b"version http")
}

/// Tells records from paths such as `[draft] a.png`.
fn starts_json(head: &[u8]) -> bool {
    let mut tokens = head.iter().filter(|byte| !byte.is_ascii_whitespace());
    matches!(
        (tokens.next(), tokens.next()),
        (Some(b'['), None | Some(b'{' | b']')) | (Some(b'{'), None | Some(b'"' | b'}'))
    ) || head.trim_ascii_start().starts_with(b"{") && head.contains(&b':')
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

/// The start of `source`, without waiting for more than a signature's worth, and all of it.
fn peek<R: Read>(source: R) -> io::Result<(Vec<u8>, impl Read + use<R>)> {
    let mut source = BufReader::with_capacity(BUFFER, source);
    let mut head = Vec::new();
    while head.trim_ascii_start().len() < 12 && head.len() < BUFFER {
        let more = source.fill_buf()?;
        let count = more.len();
        if count == 0 {
            break;
        }
        head.extend_from_slice(more);
        source.consume(count);
    }
    Ok((head.clone(), io::Cursor::new(head).chain(source)))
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
                    return Some(unreadable(&error));
                }
            }
        }
    }))
}

fn unreadable(error: &io::Error) -> Input {
    Input::Bad(Failure::new(
        Code::Unreadable,
        (format!("stdin cannot be read: {error}"), format!("无法读取标准输入：{error}")),
        ("Pipe in records, paths or one image.", "请通过管道传入记录、路径或一张图片。"),
    ))
}
