//! An image as the escape sequences that draw it in a terminal.

use std::fmt::{self, Write};

use super::encode::{Codec, Palette};
use super::fault::{self, Fault};
use super::inspect;
use super::raster::{Channels, Frame, Size, flatten};
use super::render::{Form, Scene, View};
use crate::records::{Data, Failure};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Graphics {
    Kitty,
    Iterm,
    Sixel,
    /// Two pixels a cell, in 24-bit colour.
    Blocks,
    /// The same for a terminal with 256 colours.
    CoarseBlocks,
}

/// The room to draw in.
#[derive(Debug, Clone, Copy)]
pub struct Canvas {
    pub graphics: Graphics,
    pub columns: u16,
    pub rows: u16,
    /// The width and height of a cell, in pixels.
    pub cell: (u16, u16),
}

impl Canvas {
    /// Text that draws the image, never enlarged, and leaves the cursor below it.
    pub fn draw(&self, bytes: &[u8], helpers: usize) -> Result<String, Failure> {
        let found = inspect(bytes)?;
        let is_blocks = matches!(self.graphics, Graphics::Blocks | Graphics::CoarseBlocks);
        let cell = if is_blocks { (1, 2) } else { self.cell };
        let scale = |cells, cell, side| f64::from(cells) * f64::from(cell) / f64::from(side);
        let scale =
            scale(self.columns, cell.0, found.width).min(scale(self.rows, cell.1, found.height));
        let size = found.size().within((f64::from(found.size().long()) * scale) as u32);
        fault::contain(|| {
            let view = View { region: found.size().whole(), size, form: Form::Frame };
            let frame = Scene::open(bytes, &found, &[view])?.scaled(size, helpers)?;
            let png = || Codec::Png.encode(&frame, helpers).map(Data::from);
            let mut text = String::new();
            match self.graphics {
                Graphics::Kitty => kitty(&mut text, &png()?),
                Graphics::Iterm => iterm(&mut text, &png()?, size),
                Graphics::Sixel => sixel(&mut text, &on_white(frame)),
                coarse => blocks(&mut text, &on_white(frame), coarse == Graphics::CoarseBlocks),
            }
            .map_err(Fault::damaged)?;
            Ok(text)
        })
        .map_err(|fault| fault.in_format(found.media_type))
    }
}

fn on_white(frame: Frame) -> Frame {
    let mut pixels = Vec::new();
    match frame.channels {
        Channels::Rgb => return frame,
        Channels::Grey => pixels.extend(frame.pixels.iter().flat_map(|&grey| [grey; 3])),
        Channels::Rgba | Channels::Cmyk => flatten(&frame.pixels, &mut pixels),
    }
    Frame { size: frame.size, channels: Channels::Rgb, pixels }
}

fn kitty(text: &mut String, png: &Data) -> fmt::Result {
    const CHUNK: usize = 4096;
    let base64 = png.to_base64();
    for start in (0..base64.len()).step_by(CHUNK) {
        let end = base64.len().min(start + CHUNK);
        // Transmit and show a PNG, and send no reply.
        let command = if start == 0 { "a=T,f=100,q=2," } else { "" };
        let more = u8::from(end < base64.len());
        write!(text, "\x1b_G{command}m={more};{}\x1b\\", &base64[start..end])?;
    }
    writeln!(text)
}

fn iterm(text: &mut String, png: &Data, Size { width, height }: Size) -> fmt::Result {
    let (size, base64) = (png.len(), png.to_base64());
    writeln!(
        text,
        "\x1b]1337;File=inline=1;size={size};width={width}px;height={height}px:{base64}\x07"
    )
}

fn sixel(text: &mut String, frame: &Frame) -> fmt::Result {
    let Size { width, height } = frame.size;
    let palette = Palette::new(frame, 256);
    write!(text, "\x1bP0;1;0q\"1;1;{width};{height}")?;
    for (index, colour) in palette.colours().iter().enumerate() {
        let [r, g, b, _] = colour.map(|value| (u32::from(value) * 100 + 127) / 255);
        write!(text, "#{index};2;{r};{g};{b}")?;
    }
    // Six rows at a time, each colour is a pass of characters whose bits are its pixels.
    for band in frame.bands(6) {
        let mut passes = vec![Vec::new(); palette.colours().len()];
        for (at, index) in palette.indices(band).into_iter().enumerate() {
            let pass = &mut passes[usize::from(index)];
            pass.resize(width as usize, 0_u8);
            pass[at % width as usize] |= 1 << (at / width as usize);
        }
        for (index, pass) in passes.iter().enumerate().filter(|(_, pass)| !pass.is_empty()) {
            write!(text, "#{index}")?;
            for run in pass.chunk_by(|a, b| a == b) {
                if run.len() > 1 {
                    write!(text, "!{}", run.len())?;
                }
                text.push(char::from(b'?' + run[0]));
            }
            text.push('$');
        }
        text.push('-');
    }
    writeln!(text, "\x1b\\")
}

fn blocks(text: &mut String, frame: &Frame, coarse: bool) -> fmt::Result {
    const FOREGROUND: u8 = 38;
    const BACKGROUND: u8 = 48;
    let paint = |text: &mut String, layer, [r, g, b]: [u8; 3]| {
        let [r6, g6, b6] = [r, g, b].map(|value| value.saturating_sub(35) / 40);
        match coarse {
            true => write!(text, "\x1b[{layer};5;{}m", 16 + 36 * r6 + 6 * g6 + b6),
            false => write!(text, "\x1b[{layer};2;{r};{g};{b}m"),
        }
    };
    for pair in frame.bands(2) {
        let (upper, lower) = pair.pixels.as_chunks().0.split_at(pair.width as usize);
        for (x, &pixel) in upper.iter().enumerate() {
            paint(text, FOREGROUND, pixel)?;
            lower.get(x).map_or(Ok(()), |&pixel| paint(text, BACKGROUND, pixel))?;
            text.push('▀');
        }
        text.push_str("\x1b[0m\n");
    }
    Ok(())
}
