//! GIF: the first frame's palette indices, coloured a row at a time.

use gif::{DecodeOptions, Decoder, DecodingError};

use super::{Channels, Fault, Rows, Size, Source};
use crate::records::Region;

struct Gif<'a> {
    decoder: Decoder<&'a [u8]>,
    /// The frame's place on the screen, of which the rest is clear.
    place: Region,
    indices: Vec<u8>,
    palette: [[u8; 4]; 256],
    row: Vec<[u8; 4]>,
    y: u32,
}

pub fn open(bytes: &[u8]) -> Result<Source<'_>, Fault> {
    let mut options = DecodeOptions::new();
    options.allow_unknown_blocks(true);
    let mut decoder = options.read_info(bytes)?;
    let frame = decoder.next_frame_info()?.ok_or(Fault::Truncated)?;
    let [x, y, width, height] = [frame.left, frame.top, frame.width, frame.height].map(u32::from);
    let transparent = frame.transparent;

    let mut palette = [[0, 0, 0, u8::MAX]; 256];
    for (entry, &[r, g, b]) in palette.iter_mut().zip(decoder.palette()?.as_chunks().0) {
        *entry = [r, g, b, u8::MAX];
    }
    if let Some(index) = transparent {
        palette[usize::from(index)] = [0; 4];
    }
    let mut indices = vec![0; decoder.buffer_size()];
    decoder.read_into_buffer(&mut indices)?;

    let size = Size {
        width: u32::from(decoder.width()).max(x + width),
        height: u32::from(decoder.height()).max(y + height),
    };
    let profile = decoder.icc_profile().map(<[u8]>::to_vec);
    let (place, row) = (Region { x, y, width, height }, vec![[0; 4]; size.width as usize]);
    let rows = Box::new(Gif { decoder, place, indices, palette, row, y: 0 });
    Ok(Source { size, channels: Channels::Rgba, reduction: 1, profile, rows })
}

impl Rows for Gif<'_> {
    fn next(&mut self) -> Result<&[u8], Fault> {
        let Region { x, y, width, height } = self.place;
        if (y..y + height).contains(&self.y) {
            let indices = &self.indices[((self.y - y) * width) as usize..][..width as usize];
            for (pixel, &index) in self.row[x as usize..].iter_mut().zip(indices) {
                *pixel = self.palette[usize::from(index)];
            }
        } else {
            self.row.fill([0; 4]);
        }
        self.y += 1;
        Ok(self.row.as_flattened())
    }

    fn finish(&mut self, later_frames: usize) -> Result<(), Fault> {
        for _ in 0..later_frames {
            // A frame larger than the screen is more work than was allowed for.
            let screen = self.row.len() * self.y as usize;
            if self.decoder.next_frame_info()?.is_none() || self.decoder.buffer_size() > screen {
                break;
            }
            self.indices.resize(self.decoder.buffer_size(), 0);
            self.decoder.read_into_buffer(&mut self.indices)?;
        }
        Ok(())
    }
}

impl From<DecodingError> for Fault {
    fn from(error: DecodingError) -> Self {
        Self::damaged(error)
    }
}
