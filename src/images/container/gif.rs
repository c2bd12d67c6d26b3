//! GIF: blocks from the screen descriptor to the trailer.

use super::{Animation, Cursor, Fault, Layout, area};

const GRAPHIC_CONTROL: u8 = 0xf9;
const APPLICATION: u8 = 0xff;

pub(super) fn walk(file: &mut Cursor, layout: &mut Layout) -> Result<(), Fault> {
    file.take(6)?;
    let screen = (number(file)?, number(file)?);
    layout.size = Some(screen);
    let [flags, _background, _aspect] = file.array()?;
    skip_palette(file, flags)?;
    let (mut animation, mut largest) = (Animation::default(), 0);
    loop {
        let start = file.at;
        match file.array()? {
            [b','] => {
                let (left, top) = (number(file)?, number(file)?);
                let size @ (width, height) = (number(file)?, number(file)?);
                if animation.frames == 0 {
                    // Browsers grow the screen to hold the first frame.
                    let screen = (screen.0.max(left + width), screen.1.max(top + height));
                    layout.size = Some(screen);
                    layout.coding.may_be_transparent |= size != screen;
                    largest = area(screen);
                }
                animation.add_frame(size);
                largest = largest.max(area(size));
                let is_animated = animation.frames > 1;
                layout.coding.animation = is_animated.then_some(animation);
                layout.coding.held_bytes =
                    largest * if is_animated { Animation::HELD_BYTES_PER_PIXEL } else { 1 };
                let [flags] = file.array()?;
                skip_palette(file, flags)?;
                let [_code_size] = file.array()?;
                skip_sub_blocks(file)?;
            }
            [b'!'] => {
                let [label] = file.array()?;
                skip_sub_blocks(file)?;
                match (label, &file.bytes[start + 2..file.at]) {
                    (GRAPHIC_CONTROL, [4, flags, _, _, _, 0]) => {
                        layout.coding.may_be_transparent |= animation.frames == 0 && flags & 1 != 0;
                    }
                    (APPLICATION, data) if is_loop_count(data) || is_profile(data) => {}
                    _ => layout.cut(start..file.at)?,
                }
            }
            [b';'] if animation.frames > 0 => return Ok(()),
            [b';'] => return Err(Fault::damaged("it has no pixel data")),
            _ => return Err(Fault::damaged(format_args!("no block starts at byte {start}"))),
        }
    }
}

fn is_loop_count(data: &[u8]) -> bool {
    matches!(
        data.split_at_checked(12),
        Some((b"\x0bNETSCAPE2.0" | b"\x0bANIMEXTS1.0", [3, 1, _, _, 0]))
    )
}

fn is_profile(data: &[u8]) -> bool {
    data.starts_with(b"\x0bICCRGBG1012")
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
