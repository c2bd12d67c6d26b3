//! Deflate's copy of earlier bytes, in whole words however near they are.

use super::BUFFER;

const WORD: usize = 16;

/// How to fill a word with a pattern that is shorter than it.
#[derive(Clone, Copy)]
struct Period {
    /// Keeps the pattern's bytes.
    mask: u128,
    /// Multiplying by this repeats them.
    spread: u128,
    /// The bytes of whole patterns in a word.
    step: usize,
}

/// By the pattern's length.
static PERIODS: [Period; WORD] = {
    let mut periods = [Period { mask: 0, spread: 0, step: WORD }; WORD];
    let mut length = 1;
    while length < WORD {
        let (mut spread, mut at) = (0, 0);
        while at < WORD {
            spread |= 1 << (8 * at);
            at += length;
        }
        periods[length] =
            Period { mask: (1 << (8 * length)) - 1, spread, step: WORD - WORD % length };
        length += 1;
    }
    periods
};

/// Continues the buffer from `end` with `length` bytes from `distance` back, and up to 64 more.
#[inline(always)]
pub fn repeat(buffer: &mut [u8; BUFFER], end: usize, distance: usize, length: usize) {
    let mut at = end;
    let Some(period) = PERIODS.get(distance) else {
        while at < end + length {
            for _ in 0..2 {
                buffer.copy_within(at - distance..at - distance + WORD, at);
                at += WORD;
            }
        }
        return;
    };
    // The word is built once, since reading back bytes just written stalls the processor.
    let mut word = [0; WORD];
    word.copy_from_slice(&buffer[end - distance..][..WORD]);
    word = (u128::from_le_bytes(word) & period.mask).wrapping_mul(period.spread).to_le_bytes();
    while at < end + length {
        for _ in 0..4 {
            buffer[at..][..WORD].copy_from_slice(&word);
            at += period.step;
        }
    }
}
