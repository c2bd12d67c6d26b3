//! Averaging squares of pixels as they are decoded.
//!
//! The resizer holds every row that a band draws on, which at an extreme scale is the whole image.

use super::{Channels, Fault, Rows, Size, Source};

struct Averaged<'a> {
    source: Source<'a>,
    side: usize,
    unread_rows: usize,
    /// For each square: its channels weighted by alpha, and last the sum of the weights.
    sums: Vec<[u64; 5]>,
    row: Vec<u8>,
}

impl Source<'_> {
    /// The same image with a pixel for each square of `side` by `side`.
    pub fn averaged(mut self, side: u32) -> Self {
        let Size { width, height } = self.size;
        let size = Size { width: width.div_ceil(side), height: height.div_ceil(side) };
        let (channels, reduction, profile) =
            (self.channels, self.reduction * side, self.profile.take());
        let rows = Box::new(Averaged {
            source: self,
            side: side as usize,
            unread_rows: height as usize,
            sums: vec![[0; 5]; size.width as usize],
            row: Vec::new(),
        });
        Self { size, channels, reduction, profile, rows }
    }
}

impl Rows for Averaged<'_> {
    fn next(&mut self) -> Result<&[u8], Fault> {
        let (step, has_alpha) =
            (self.source.channels.count(), self.source.channels == Channels::Rgba);
        let rows = self.side.min(self.unread_rows);
        self.unread_rows -= rows;
        self.sums.fill([0; 5]);
        for _ in 0..rows {
            for (square, sums) in
                self.source.rows.next()?.chunks(self.side * step).zip(&mut self.sums)
            {
                for pixel in square.chunks_exact(step) {
                    let weight = if has_alpha { pixel[3].into() } else { 1 };
                    sums.iter_mut().zip(pixel).for_each(|(sum, &c)| *sum += u64::from(c) * weight);
                    sums[4] += weight;
                }
            }
        }
        self.row.clear();
        for (sums, left) in self.sums.iter().zip((0..).step_by(self.side)) {
            let mean = |sum: u64, count: u64| ((sum + count / 2) / count.max(1)) as u8;
            let mut pixel = [0, 1, 2, 3].map(|channel| mean(sums[channel], sums[4]));
            if has_alpha {
                let columns = self.side.min(self.source.size.width as usize - left);
                pixel[3] = mean(sums[4], (rows * columns) as u64);
            }
            self.row.extend_from_slice(&pixel[..step]);
        }
        Ok(&self.row)
    }

    fn finish(&mut self) -> Result<(), Fault> {
        self.source.rows.finish()
    }
}
