//! The colour tag of a HEIC or AVIF, which converters leave out of what they write.

use memchr::memmem;

/// The data of a PNG `cICP` chunk for the decoded pixels, if the main image is HDR.
pub fn hdr_codes(file: &[u8]) -> Option<[u8; 4]> {
    let meta = child(file, b"meta")?.get(4..)?;
    let properties = child(meta, b"iprp")?;
    let all: Vec<_> = boxes(child(properties, b"ipco")?).take(1 << 15).collect();
    let own = main_properties(meta, properties).unwrap_or_default();
    let is_colour = |(kind, _): &&(&[u8], &[u8])| *kind == b"colr";
    let mut colours: Vec<_> =
        own.iter().filter_map(|number| all.get(number.checked_sub(1)?)).filter(is_colour).collect();
    // A grid may leave the tag to its tiles. Beside a gain map, an HDR tag is of their sum.
    if colours.is_empty() && memmem::find(meta, b"tmap").is_none() {
        colours.extend(all.iter().find(is_colour));
    }
    match *colours.iter().find_map(|(_, data)| data.strip_prefix(b"nclx"))? {
        // Linear light, PQ and HLG. A converter gives RGB in the full range.
        [0, primaries, 0, transfer @ (8 | 16 | 18), ..] => Some([primaries, transfer, 0, 1]),
        _ => None,
    }
}

/// The numbers, from 1, of the main image's properties.
fn main_properties(meta: &[u8], properties: &[u8]) -> Option<Vec<usize>> {
    let main = number(child(meta, b"pitm")?.get(4..)?);
    let (&[version, _, _, flags, ..], mut rest) =
        child(properties, b"ipma")?.split_first_chunk::<8>()?;
    let (item_bytes, bytes) = (if version == 0 { 2 } else { 4 }, 1 + usize::from(flags & 1));
    loop {
        let item = number(rest.split_off(..item_bytes)?);
        let count = number(rest.split_off(..1)?);
        let entries = rest.split_off(..count * bytes)?;
        if item == main {
            // The top bit says whether a reader must know the property.
            return Some(
                entries.chunks(bytes).map(|it| number(it) % (1 << (8 * bytes - 1))).collect(),
            );
        }
    }
}

fn child<'a>(parent: &'a [u8], name: &[u8]) -> Option<&'a [u8]> {
    boxes(parent).find(|(kind, _)| *kind == name).map(|(_, data)| data)
}

/// The kind and data of each box, up to the first that is broken.
fn boxes(mut rest: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    std::iter::from_fn(move || {
        let (header, length) = match number(rest.get(..4)?) {
            0 => (8, rest.len()),
            1 => (16, number(rest.get(8..16)?)),
            length => (8, length),
        };
        let whole = rest.split_off(..length)?;
        Some((whole.get(4..8)?, whole.get(header..)?))
    })
}

fn number(bytes: &[u8]) -> usize {
    bytes.iter().fold(0, |number, &byte| number << 8 | usize::from(byte))
}
