//! JPEG: markers from the start of the image to its end marker.

use super::{Block, Content, Cursor, Fault, Layout};

const END_OF_IMAGE: u8 = 0xd9;
const START_OF_SCAN: u8 = 0xda;
const APP1: u8 = 0xe1;
/// Encoders write about ten. Each can cost a pass over the image for a few bytes of file.
const MAX_SCANS: usize = 100;

pub(super) fn walk<'a>(file: &mut Cursor<'a>, layout: &mut Layout<'a>) -> Result<usize, Fault> {
    file.take(2)?;
    let mut scans = 0;
    loop {
        let marker = next_marker(file)?;
        let start = file.at - 2;
        match marker {
            END_OF_IMAGE if scans > 0 => return Ok(file.at),
            END_OF_IMAGE => return Err(Fault::damaged("it has no pixel data")),
            // A second start: the first image was cut short and another follows.
            0xd8 => return Err(Fault::Truncated),
            _ => {}
        }
        let data = segment_data(file)?;
        let content = match marker {
            0xc0..=0xc3 | 0xc5..=0xc7 | 0xc9..=0xcb | 0xcd..=0xcf => {
                read_frame(marker, data, layout)?;
                None
            }
            START_OF_SCAN if layout.size.is_none() => {
                return Err(Fault::damaged("it has no frame header"));
            }
            START_OF_SCAN if scans == MAX_SCANS => {
                return Err(Fault::damaged(format_args!("it has over {MAX_SCANS} scans")));
            }
            START_OF_SCAN => {
                scans += 1;
                None
            }
            APP1 if data.starts_with(b"Exif\0") => Some(Content::Exif),
            // XMP, C2PA manifests and comments.
            APP1 | 0xeb | 0xfe => Some(Content::Text),
            0xe2 if data.starts_with(b"MPF\0") => Some(Content::TrailerIndex),
            0xed => Some(Content::Photoshop),
            _ => None,
        };
        if let Some(content) = content {
            let skip = if content == Content::Exif { data.len().min(6) } else { 0 };
            layout.note(Block::new(content, start..file.at, &data[skip..]))?;
        }
    }
}

/// The data of each segment up to the first scan.
pub fn segments(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let (mut file, mut marker) = (Cursor { bytes, at: 2 }, 0);
    std::iter::from_fn(move || {
        marker = (marker != START_OF_SCAN).then(|| next_marker(&mut file))?.ok()?;
        segment_data(&mut file).ok()
    })
}

fn segment_data<'a>(file: &mut Cursor<'a>) -> Result<&'a [u8], Fault> {
    let length = u16::from_be_bytes(file.array()?);
    file.take(usize::from(length).saturating_sub(2))
}

/// Skips pixel data, and the stray bytes that some phones leave between segments.
fn next_marker(file: &mut Cursor) -> Result<u8, Fault> {
    let rest = file.rest();
    let stands_alone = |code| matches!(code, 0x00 | 0x01 | 0xd0..=0xd7 | 0xff);
    let at = memchr::memchr_iter(0xff, rest)
        .find(|at| rest.get(at + 1).is_some_and(|&code| !stands_alone(code)))
        .ok_or(Fault::Truncated)?;
    file.at += at + 2;
    Ok(rest[at + 1])
}

fn read_frame(marker: u8, data: &[u8], layout: &mut Layout) -> Result<(), Fault> {
    let (None, &[precision, h1, h0, w1, w0, ..]) = (layout.size, data) else {
        return Err(Fault::damaged("its frame header is not valid"));
    };
    layout.size = Some((u16::from_be_bytes([w1, w0]).into(), u16::from_be_bytes([h1, h0]).into()));
    layout.rare_coding = marker > 0xc2;
    match (marker, precision) {
        (0xc3 | 0xcb, _) => Err(Fault::RareCoding("lossless", "无损编码的")),
        (0xc5..=0xc7 | 0xcd..=0xcf, _) => Err(Fault::RareCoding("hierarchical", "分层编码的")),
        (_, 12) => Err(Fault::RareCoding("12-bit", " 12 位的")),
        (_, 8) => Ok(()),
        _ => Err(Fault::damaged("its frame header is not valid")),
    }
}

pub fn exif_segment(tiff: &[u8]) -> Vec<u8> {
    let length = (tiff.len() as u16 + 8).to_be_bytes();
    [&[0xff, APP1], &length, &b"Exif\0\0"[..], tiff].concat()
}
