//! JPEG: markers from the start of the image to its end marker.

use super::{Cursor, Fault, Layout, Signal, area};

const END_OF_IMAGE: u8 = 0xd9;
const START_OF_SCAN: u8 = 0xda;
const APP0: u8 = 0xe0;
const APP1: u8 = 0xe1;
const APP2: u8 = 0xe2;
const APP14: u8 = 0xee;
/// Encoders write about ten. Each can cost a pass over the image for a few bytes of file.
const MAX_SCANS: usize = 100;

pub(super) fn walk(file: &mut Cursor, layout: &mut Layout) -> Result<(), Fault> {
    file.take(2)?;
    let (mut scans, mut marker) = (0, 0);
    let (mut components, mut is_progressive) = (&[][..], false);
    loop {
        let (previous_end, follows_pixels) = (file.at, marker == START_OF_SCAN);
        marker = next_marker(file)?;
        let start = file.at - 2;
        if !follows_pixels {
            layout.cut(previous_end..start)?;
        }
        match marker {
            END_OF_IMAGE if scans > 0 => return Ok(()),
            END_OF_IMAGE => return Err(Fault::damaged("it has no pixel data")),
            // A second start: the first image was cut short and another follows.
            0xd8 => return Err(Fault::Truncated),
            _ => {}
        }
        let data = segment_data(file)?;
        match marker {
            0xc0..=0xc3 | 0xc5..=0xc7 | 0xc9..=0xcb | 0xcd..=0xcf => {
                components = read_frame(marker, data, layout)?;
                is_progressive = marker & 3 == 2;
            }
            START_OF_SCAN if scans == MAX_SCANS => {
                return Err(Fault::damaged(format_args!("it has over {MAX_SCANS} scans")));
            }
            START_OF_SCAN => {
                let size = layout.size.ok_or_else(|| Fault::damaged("it has no frame header"))?;
                let has_all = data.first().is_some_and(|&n| usize::from(n) >= components.len());
                if is_progressive || !has_all {
                    layout.coding.held_bytes = coefficient_bytes(size, components);
                }
                scans += 1;
            }
            // Tables, the number of lines, and the restart interval.
            0xc4 | 0xcc | 0xdb..=0xdd => {}
            APP2 if data.starts_with(b"ICC_PROFILE\0\x01") => {
                layout.coding.hdr = data.get(14..).and_then(Signal::from_profile);
            }
            APP2 if data.starts_with(b"ICC_PROFILE\0") => {}
            _ => match essential_part(marker, data, layout) {
                Some(part) => layout.replace(file.bytes, start..file.at, segment(marker, &part))?,
                None => layout.cut(start..file.at)?,
            },
        }
    }
}

/// What affects the picture in a segment of metadata.
fn essential_part(marker: u8, data: &[u8], layout: &mut Layout) -> Option<Vec<u8>> {
    match marker {
        // Both say how colour is stored. JFIF's header ends with the size of its thumbnail.
        APP0 if data.starts_with(b"JFIF\0") => Some([data.get(..12)?, &[0, 0]].concat()),
        APP14 if data.starts_with(b"Adobe") => Some(data.get(..12)?.into()),
        APP1 if data.starts_with(b"Exif\0") => {
            Some([b"Exif\0\0", &layout.read_exif(data.get(6..)?)?[..]].concat())
        }
        _ => None,
    }
}

fn segment(marker: u8, data: &[u8]) -> Vec<u8> {
    [&[0xff, marker], &(data.len() as u16 + 2).to_be_bytes(), data].concat()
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

/// Returns each component's number, sampling and table.
fn read_frame<'a>(marker: u8, data: &'a [u8], layout: &mut Layout) -> Result<&'a [[u8; 3]], Fault> {
    let (None, &[precision, h1, h0, w1, w0, _count, ref components @ ..]) = (layout.size, data)
    else {
        return Err(Fault::damaged("its frame header is not valid"));
    };
    layout.size = Some((u16::from_be_bytes([w1, w0]).into(), u16::from_be_bytes([h1, h0]).into()));
    layout.coding.is_rare = marker > 0xc2;
    match (marker, precision) {
        (0xc3 | 0xcb, _) => Err(Fault::RareCoding("lossless", "无损编码的")),
        (0xc5..=0xc7 | 0xcd..=0xcf, _) => Err(Fault::RareCoding("hierarchical", "分层编码的")),
        (_, 12) => Err(Fault::RareCoding("12-bit", " 12 位的")),
        (_, 8) => Ok(components.as_chunks().0),
        _ => Err(Fault::damaged("its frame header is not valid")),
    }
}

/// A JPEG of several scans is held whole, at two bytes a sample.
fn coefficient_bytes(size: (u32, u32), components: &[[u8; 3]]) -> u64 {
    let shares =
        components.iter().map(|[_, sampling, _]| u64::from((sampling >> 4) * (sampling & 15)));
    2 * area(size) * shares.clone().sum::<u64>() / shares.max().unwrap_or(1).max(1)
}
