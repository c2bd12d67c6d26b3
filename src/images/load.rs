//! Getting a record's bytes.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use super::budget::MAX_FILE_BYTES;
use super::fault::{self, Fault};
use super::{header_size, media_type, unsupported};
use crate::records::{Code, Data, Failure, Image};

const FIRST_READ: u64 = 64 << 10;

/// The bytes of `data`, else `file`, else `path`. What is past the limits is not read.
pub fn load(image: &Image) -> Result<Data, Failure> {
    match (&image.data, image.source_file()) {
        (Some(data), _) => Ok(data.clone()),
        (None, Some(path)) => read_file(path).map_err(|failure| failure.at(path)),
        (None, None) => fault::check_length(0).map(|()| Data::default()),
    }
}

fn read_file(path: &Path) -> Result<Data, Failure> {
    let unreadable = |error| Failure::io(path, &error);
    // Asked before opening, because opening a pipe waits for its writer.
    let found = fs::metadata(path).map_err(unreadable)?;
    if found.is_dir() {
        return Err(unreadable(io::ErrorKind::IsADirectory.into()));
    } else if !found.is_file() {
        return Err(Failure::new(
            Code::Unreadable,
            ("this is a pipe or a device, not a file", "这是管道或设备，不是文件"),
            ("Send its bytes to stdin instead.", "请改为通过标准输入传入其内容。"),
        ));
    }
    fault::check_length(found.len())?;
    File::open(path).and_then(|file| read(file, found.len())).map_err(unreadable)?
}

/// Reads an image of about `expected` bytes, but no further than it takes to refuse it.
pub fn read(stream: impl Read, expected: u64) -> io::Result<Result<Data, Failure>> {
    let mut stream = stream.take(MAX_FILE_BYTES + 1);
    let mut bytes = Vec::with_capacity(expected as usize);
    // A JPEG's size can lie behind any amount of metadata.
    let mut step = FIRST_READ;
    while stream.by_ref().take(step).read_to_end(&mut bytes)? as u64 == step {
        let Some(format) = media_type(&bytes) else { return Ok(Err(unsupported::refuse(&bytes))) };
        step = match header_size(&bytes).map(|(w, h)| fault::check_pixels(w, h)) {
            Some(Err(fault @ (Fault::TooManyPixels(..) | Fault::SideTooLong(..)))) => {
                return Ok(Err(fault.in_format(format)));
            }
            Some(_) => u64::MAX,
            None => step * 2,
        };
    }
    Ok(fault::check_length(bytes.len() as u64).map(|()| bytes.into()))
}
