//! What a filter is given: files, or on stdin records, paths or one image's bytes.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::iter;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{Code, Failure, Frame, Frames, Image, text};

/// One byte more than any image that wave accepts, so that the check can refuse it.
const MOST_IMAGE_BYTES: u64 = (256 << 20) + 1;
const BUFFER: usize = 64 << 10;

pub type Inputs = Box<dyn Iterator<Item = Input> + Send>;

#[derive(Debug)]
pub enum Input {
    Image(Image, Origin),
    /// An earlier stage's error record, which that stage has already printed.
    Upstream(Failure),
    Bad(Failure),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// An argument, a record or bytes: someone asked for this very image.
    Named,
    /// A line of a path list, where `find` also puts files that are not images.
    Listed,
}

impl Input {
    /// The `files`, where `-` is stdin; without any, stdin.
    pub fn from_args(files: Vec<PathBuf>) -> Inputs {
        let files = if files.is_empty() { vec!["-".into()] } else { files };
        Box::new(files.into_iter().flat_map(|file| -> Inputs {
            if file == Path::new("-") || file == Path::new("/dev/stdin") {
                Self::from_reader(io::stdin())
            } else if let Some(pipe) = open_pipe(&file) {
                Self::from_reader(pipe)
            } else {
                Box::new(iter::once(Self::from_path(&file, Origin::Named)))
            }
        }))
    }

    /// Streams records or paths, or yields the one image whose bytes these are.
    pub fn from_reader(source: impl Read + Send + 'static) -> Inputs {
        match Stream::open(source) {
            Ok(stream) => stream.into_inputs(),
            Err(error) => Box::new(iter::once(Self::unreadable(&error))),
        }
    }

    pub fn from_path(path: &Path, origin: Origin) -> Self {
        Image::from_path(path).map_or_else(Self::Bad, |image| Self::Image(image, origin))
    }

    /// Reads one record. `{"path":"x.png"}` alone is an image.
    pub fn from_json(json: &[u8]) -> serde_json::Result<Self> {
        let mut image: Image = serde_json::from_slice(json)?;
        let invalid = |why: &str| Err(serde::de::Error::custom(why));
        let kind =
            image.extra.remove("type").map(|kind| kind.as_str().map(str::to_ascii_lowercase));
        match kind.as_ref().map(Option::as_deref) {
            None | Some(Some("image")) => {}
            Some(Some("error")) => {
                return Failure::deserialize(serde_json::to_value(image)?).map(Self::Upstream);
            }
            Some(_) => return invalid("its `type` is neither `image` nor `error`"),
        }
        if image.data.is_none() && image.source_file().is_none() {
            return invalid("it has no `path`, `file` or `data`");
        }
        Ok(Self::Image(image.with_absolute_paths(), Origin::Named))
    }

    fn from_frame(frame: &Frame) -> Self {
        Self::from_json(&frame.json).unwrap_or_else(|error| {
            let line = frame.line;
            Self::Bad(Failure::new(
                Code::BadRecord,
                (
                    format!("the record on input line {line} is not valid: {error}"),
                    format!("输入第 {line} 行的记录无效：{error}"),
                ),
                (
                    r#"Give one JSON object a line, such as {"path":"shot.png"}."#,
                    r#"每行应为一个 JSON 对象，例如 {"path":"shot.png"}。"#,
                ),
            ))
        })
    }

    fn unreadable(error: &io::Error) -> Self {
        Self::Bad(Failure::new(
            Code::Unreadable,
            (format!("stdin cannot be read: {error}"), format!("无法读取标准输入：{error}")),
            ("Pipe in records, paths or one image.", "请通过管道传入记录、路径或一张图片。"),
        ))
    }
}

type Decoded = BufReader<Box<dyn Read + Send>>;

/// What stdin turned out to hold.
pub enum Stream {
    ImageBytes(Vec<u8>),
    Json(Frames<Decoded>),
    Paths(io::Split<Decoded>),
}

impl Stream {
    pub fn open(source: impl Read + Send + 'static) -> io::Result<Self> {
        let (head, source) = peek(source)?;
        if looks_binary(&head) || is_mistaken_download(&head) {
            let mut bytes = Vec::new();
            source.take(MOST_IMAGE_BYTES).read_to_end(&mut bytes)?;
            return Ok(Self::ImageBytes(bytes));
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
            Self::ImageBytes(bytes) => {
                Box::new(iter::once(Input::Image(Image::from_data(bytes), Origin::Named)))
            }
            Self::Json(frames) => until_error(frames, |frame| Some(Input::from_frame(&frame))),
            Self::Paths(entries) => until_error(entries, |entry| {
                let path = listed_path(entry);
                let wanted = !path.as_os_str().is_empty() && !path.is_dir();
                wanted.then(|| Input::from_path(&path, Origin::Listed))
            }),
        }
    }
}

impl From<Input> for Result<Image, Failure> {
    fn from(input: Input) -> Self {
        match input {
            Input::Image(image, _) => Ok(image),
            Input::Upstream(failure) | Input::Bad(failure) => Err(failure),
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

/// Whether a stream that starts with `head` is something other than text.
pub fn looks_binary(head: &[u8]) -> bool {
    let head = &head[..head.len().min(512)];
    match head {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => false,
        [0x89, b'P', ..] | [0xff, 0xd8, ..] | [b'%', b'P', b'D', b'F', ..] => true,
        // One NUL separates paths; only binary data has two in a row.
        _ => head.windows(2).any(|pair| matches!(pair, [0, 0] | [1..=6 | 0x0e..=0x1a, _])),
    }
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
                    return Some(Input::unreadable(&error));
                }
            }
        }
    }))
}
