//! Cutting out what the user cannot see: where a picture was taken, and bytes after its end.

use std::borrow::Cow;
use std::io::Read;

use exif::{Context, Tag};
use flate2::read::ZlibDecoder;
use image::metadata::Orientation;
use memchr::memmem;

use super::container::{Block, Content, Layout, Packing};
use super::media_type;

/// Properties that give a place, as XMP and ImageMagick's text chunks name them, in lower case.
const PLACE_NAMES: [&str; 11] = [
    "latitude",
    "longitude",
    "gpsaltitude",
    "gpscoordinates",
    "gpsposition",
    "photoshop:city",
    "photoshop:state",
    "photoshop:country",
    ":location",
    ":sublocation",
    ":countrycode",
];
const PLACE_TAGS: [Tag; 6] = [
    Tag::GPSLatitude,
    Tag::GPSLongitude,
    Tag::GPSAltitude,
    Tag::GPSDestLatitude,
    Tag::GPSDestLongitude,
    Tag::GPSAreaInformation,
];
/// IPTC's datasets for city, sublocation, province, country code and country.
const PLACE_DATASETS: [u8; 5] = [90, 92, 95, 100, 101];
/// Compressed metadata past this total is cut out unread.
const MAX_INFLATED: u64 = 8 << 20;

/// `bytes` without location metadata and trailing bytes, or `None` if they have neither.
///
/// Pixels, colour profile and orientation are untouched.
pub fn strip(bytes: &[u8]) -> Option<Vec<u8>> {
    let (layout, _) = Layout::read(bytes, media_type(bytes)?);
    strip_layout(bytes, &layout)
}

pub(super) fn strip_layout(bytes: &[u8], layout: &Layout) -> Option<Vec<u8>> {
    let end = layout.end.unwrap_or(bytes.len());
    let mut allowance = MAX_INFLATED;
    let located = layout.blocks.iter().any(|block| gives_place(block, &mut allowance));
    if !located && end == bytes.len() {
        return None;
    }
    // A place is often repeated in maker notes and continuation blocks, so all of it goes.
    let unwanted = |block: &&Block| located || block.content == Content::TrailerIndex;
    let mut orientation = Some(layout.orientation()).filter(|&o| o != Orientation::NoTransforms);
    let mut kept = Vec::with_capacity(end);
    let mut from = 0;
    for block in layout.blocks.iter().filter(unwanted) {
        kept.extend_from_slice(&bytes[from..block.span.start]);
        from = block.span.end;
        if let Some(orientation) = orientation.take_if(|_| block.is_plain_exif()) {
            kept.extend(layout.exif_block(&orientation_only(orientation)));
        }
    }
    kept.extend_from_slice(&bytes[from..end]);
    layout.mend(&mut kept);
    Some(kept)
}

/// A big-endian TIFF header and one directory with one entry.
fn orientation_only(orientation: Orientation) -> Vec<u8> {
    let entry = [0x01, 0x12, 0, 3, 0, 0, 0, 1, 0, orientation.to_exif(), 0, 0];
    [&b"MM\0*\0\0\0\x08\0\x01"[..], &entry, &[0; 4]].concat()
}

fn gives_place(block: &Block, allowance: &mut u64) -> bool {
    let Some(payload) = unpack(block.payload, block.packing, allowance) else { return true };
    match block.content {
        Content::Exif => exif_gives_place(payload.strip_prefix(b"Exif\0\0").unwrap_or(&payload)),
        Content::Text => names_place(block.name) || names_place(&payload),
        Content::Photoshop => photoshop_gives_place(&payload),
        Content::TrailerIndex => false,
    }
}

fn unpack<'a>(payload: &'a [u8], packing: Packing, allowance: &mut u64) -> Option<Cow<'a, [u8]>> {
    let mut payload = Cow::from(payload);
    if packing.deflated {
        let mut inflated = Vec::new();
        ZlibDecoder::new(&*payload).take(*allowance).read_to_end(&mut inflated).ok()?;
        *allowance = allowance.checked_sub(inflated.len() as u64).filter(|&left| left > 0)?;
        payload = inflated.into();
    }
    if packing.hex {
        // The digits follow an empty line, the profile's name and its length.
        let digits = payload.splitn(4, |&byte| byte == b'\n').nth(3)?;
        let digits: Vec<_> = digits.iter().filter_map(|&c| char::from(c).to_digit(16)).collect();
        payload = digits.chunks_exact(2).map(|pair| (pair[0] << 4 | pair[1]) as u8).collect();
    }
    Some(payload)
}

fn names_place(text: &[u8]) -> bool {
    // Without its zeros, UTF-16 reads like ASCII.
    let text: Vec<u8> = text.iter().filter(|&&c| c != 0).map(u8::to_ascii_lowercase).collect();
    PLACE_NAMES.iter().any(|name| memmem::find(&text, name.as_bytes()).is_some())
}

fn exif_gives_place(tiff: &[u8]) -> bool {
    const XMP: Tag = Tag(Context::Tiff, 700);
    let gps_pointer: &[u8] = if tiff.starts_with(b"II") { b"\x25\x88" } else { b"\x88\x25" };
    match exif::Reader::new().read_raw(tiff.to_vec()) {
        Ok(exif) => exif
            .fields()
            .any(|field| PLACE_TAGS.contains(&field.tag) || field.tag == XMP && names_place(tiff)),
        // A more forgiving reader might still follow the pointer.
        Err(_) => memmem::find(tiff, gps_pointer).is_some(),
    }
}

/// Photoshop's resources hold IPTC records, and sometimes copies of EXIF and XMP.
fn photoshop_gives_place(resources: &[u8]) -> bool {
    let after = |mark: &'static [u8]| {
        memmem::find_iter(resources, mark).map(move |at| &resources[at + mark.len()..])
    };
    let is_place = |rest: &[u8]| matches!(rest, [set, 0, ..] if PLACE_DATASETS.contains(set));
    after(b"\x1c\x02").any(is_place)
        || after(b"8BIM\x04\x22")
            .next()
            .and_then(|rest| rest.get(6..))
            .is_some_and(exif_gives_place)
        || names_place(resources)
}
