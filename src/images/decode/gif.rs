//! GIF: a frame's palette indices, coloured a row at a time.

use gif::{DecodeOptions, Decoder, DecodingError, DisposalMethod};

use super::animation::{Disposal, Patch, Patches};
use super::{Channels, Fault, Rows, Size, Source};
use crate::records::Region;

pub struct Gif<'a> {
    decoder: Decoder<&'a [u8]>,
    indices: Vec<u8>,
    palette: [[u8; 4]; 256],
}

impl<'a> Gif<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self, Fault> {
        let mut options = DecodeOptions::new();
        options.allow_unknown_blocks(true);
        Ok(Self { decoder: options.read_info(bytes)?, indices: Vec::new(), palette: [[0; 4]; 256] })
    }

    /// Reads the next frame's indices and palette.
    fn read_frame(&mut self) -> Result<Option<Patch>, Fault> {
        let Some(frame) = self.decoder.next_frame_info()? else { return Ok(None) };
        let [x, y, width, height] =
            [frame.left, frame.top, frame.width, frame.height].map(u32::from);
        let disposal = match frame.dispose {
            DisposalMethod::Any | DisposalMethod::Keep => Disposal::Keep,
            DisposalMethod::Background => Disposal::Clear,
            DisposalMethod::Previous => Disposal::Restore,
        };
        let transparent = frame.transparent;
        self.palette.fill([0, 0, 0, u8::MAX]);
        for (entry, &[r, g, b]) in
            self.palette.iter_mut().zip(self.decoder.palette()?.as_chunks().0)
        {
            *entry = [r, g, b, u8::MAX];
        }
        if let Some(index) = transparent {
            self.palette[usize::from(index)] = [0; 4];
        }
        self.indices.resize(self.decoder.buffer_size(), 0);
        if !self.indices.is_empty() {
            self.decoder.read_into_buffer(&mut self.indices)?;
        }
        Ok(Some(Patch { region: Region { x, y, width, height }, blends: true, disposal }))
    }
}

impl Patches for Gif<'_> {
    fn next(&mut self, pixels: &mut Vec<[u8; 4]>) -> Result<Option<Patch>, Fault> {
        let patch = self.read_frame()?;
        pixels.clear();
        pixels.extend(self.indices.iter().map(|&index| self.palette[usize::from(index)]));
        Ok(patch)
    }

    fn profile(&self) -> Option<Vec<u8>> {
        self.decoder.icc_profile().map(<[u8]>::to_vec)
    }
}

struct Still<'a> {
    gif: Gif<'a>,
    /// The frame's part of the screen, of which the rest is clear.
    region: Region,
    row: Vec<[u8; 4]>,
    y: u32,
}

pub fn open(bytes: &[u8]) -> Result<Source<'_>, Fault> {
    let mut gif = Gif::new(bytes)?;
    let region = gif.read_frame()?.ok_or(Fault::Truncated)?.region;
    let size = Size {
        width: u32::from(gif.decoder.width()).max(region.x + region.width),
        height: u32::from(gif.decoder.height()).max(region.y + region.height),
    };
    let profile = gif.profile();
    let rows = Box::new(Still { gif, region, row: vec![[0; 4]; size.width as usize], y: 0 });
    Ok(Source { size, channels: Channels::Rgba, reduction: 1, profile, rows })
}

impl Rows for Still<'_> {
    fn next(&mut self) -> Result<&[u8], Fault> {
        let Region { x, y, width, height } = self.region;
        if (y..y + height).contains(&self.y) {
            let indices = &self.gif.indices[((self.y - y) * width) as usize..][..width as usize];
            for (pixel, &index) in self.row[x as usize..].iter_mut().zip(indices) {
                *pixel = self.gif.palette[usize::from(index)];
            }
        } else {
            self.row.fill([0; 4]);
        }
        self.y += 1;
        Ok(self.row.as_flattened())
    }
}

impl From<DecodingError> for Fault {
    fn from(error: DecodingError) -> Self {
        Self::damaged(error)
    }
}
