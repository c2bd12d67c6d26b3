//! GIF: blocks from the screen descriptor to the trailer.

use super::{Block, Content, Cursor, Fault, Layout};
use crate::images::fault::check_pixels;

pub(super) fn walk<'a>(file: &mut Cursor<'a>, layout: &mut Layout<'a>) -> Result<usize, Fault> {
    file.take(6)?;
    let screen = (number(file)?, number(file)?);
    layout.size = Some(screen);
    let [flags, _background, _aspect] = file.array()?;
    skip_palette(file, flags)?;
    let mut has_pixels = false;
    loop {
        let start = file.at;
        match file.array()? {
            [b','] => {
                let (left, top) = (number(file)?, number(file)?);
                let (width, height) = (number(file)?, number(file)?);
                if !has_pixels {
                    // Browsers grow the screen to hold the first frame.
                    layout.size = Some((screen.0.max(left + width), screen.1.max(top + height)));
                }
                check_pixels(width.max(1), height.max(1))?;
                let [flags] = file.array()?;
                skip_palette(file, flags)?;
                let [_code_size] = file.array()?;
                skip_sub_blocks(file)?;
                has_pixels = true;
            }
            [b'!'] => {
                let [label] = file.array()?;
                skip_sub_blocks(file)?;
                let data = &file.bytes[start + 2..file.at];
                let is_comment = label == 0xfe;
                if is_comment || data.starts_with(b"\x0bXMP DataXMP") {
                    layout.note(Block::new(Content::Text, start..file.at, data))?;
                }
            }
            [b';'] if has_pixels => return Ok(file.at),
            [b';'] => return Err(Fault::damaged("it has no pixel data")),
            _ => return Err(Fault::damaged(format_args!("no block starts at byte {start}"))),
        }
    }
}

fn number(file: &mut Cursor) -> Result<u32, Fault> {
    Ok(u16::from_le_bytes(file.array()?).into())
}

fn skip_palette(file: &mut Cursor, flags: u8) -> Result<(), Fault> {
    let colours = if flags & 0x80 == 0 { 0 } else { 2 << (flags & 7) };
    file.take(3 * colours).map(drop)
}

fn skip_sub_blocks(file: &mut Cursor) -> Result<(), Fault> {
    while let [length @ 1..=255] = file.array()? {
        file.take(length.into())?;
    }
    Ok(())
}
