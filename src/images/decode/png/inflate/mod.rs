//! Inflating a zlib stream (RFC 1950 and 1951).
//!
//! A flat colour is stored as "repeat the last three bytes". zlib-rs, fdeflate and miniz_oxide
//! copy that at most three bytes at a time, which is a third of the time to fit a screenshot, and
//! libdeflate needs the whole image in memory. docs/performance.md has the figures.

mod bits;
mod codes;
mod repeat;
#[cfg(test)]
mod tests;

use zlib_rs::adler32::adler32;

use self::bits::{Bits, Chunks};
use self::codes::{Codes, Kind};
use self::repeat::repeat;

/// How far back a copy can reach.
const HISTORY: usize = 32 << 10;
/// The buffer is filled up to here, which keeps it in the cache.
const FULL: usize = HISTORY + (160 << 10);
/// The last copy starts before `FULL`, and writes whole words.
const BUFFER: usize = FULL + 512;

/// Why no more bytes come.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Stop {
    /// With the right checksum.
    Finished,
    Truncated,
    Damaged,
}

enum State {
    Header,
    BetweenBlocks,
    /// With the number of bytes left.
    Stored(usize),
    Coded(Box<Codes>),
    Stopped(Stop),
}

pub struct Inflater<'a> {
    chunks: Box<Chunks<'a>>,
    bits: Bits<'a>,
    state: State,
    is_last_block: bool,
    buffer: Box<[u8; BUFFER]>,
    /// Places in the buffer: the ends of what was read, added to the checksum, and inflated.
    read: usize,
    summed: usize,
    end: usize,
    checksum: u32,
}

impl<'a> Inflater<'a> {
    pub fn new(chunks: impl Iterator<Item = &'a [u8]> + 'a) -> Self {
        Self {
            chunks: Box::new(chunks.fuse()),
            bits: Bits::default(),
            state: State::Header,
            is_last_block: false,
            buffer: Box::new([0; BUFFER]),
            read: 0,
            summed: 0,
            end: 0,
            checksum: 1,
        }
    }

    /// Fills `to`. A flaw in the stream shows only when the bytes after it are asked for.
    pub fn read(&mut self, mut to: &mut [u8]) -> Result<(), Stop> {
        while !to.is_empty() {
            if self.read == self.end {
                self.inflate_more()?;
            }
            let (part, rest) = to.split_at_mut(to.len().min(self.end - self.read));
            part.copy_from_slice(&self.buffer[self.read..][..part.len()]);
            (self.read, to) = (self.read + part.len(), rest);
        }
        Ok(())
    }

    fn inflate_more(&mut self) -> Result<(), Stop> {
        if let State::Stopped(stop) = self.state {
            return Err(stop);
        }
        if self.end >= FULL {
            self.add_to_checksum();
            self.buffer.copy_within(self.end - HISTORY..self.end, 0);
            (self.read, self.summed, self.end) = (HISTORY, HISTORY, HISTORY);
        }
        let next = match std::mem::replace(&mut self.state, State::BetweenBlocks) {
            State::Header => self.header(),
            State::BetweenBlocks if self.is_last_block => Err(self.trailer()),
            State::BetweenBlocks => self.block_header(),
            State::Stored(left) => Ok(self.stored(left)),
            State::Coded(codes) => self.coded(codes),
            State::Stopped(stop) => Err(stop),
        };
        let next = if self.bits.ran_out() { Err(Stop::Truncated) } else { next };
        self.state = next.unwrap_or_else(State::Stopped);
        Ok(())
    }

    fn take(&mut self, count: u8) -> usize {
        self.bits.refill(&mut *self.chunks);
        self.bits.take(count)
    }

    fn add_to_checksum(&mut self) {
        self.checksum = adler32(self.checksum, &self.buffer[self.summed..self.end]);
    }

    fn header(&mut self) -> Result<State, Stop> {
        let (method, flags) = (self.take(8), self.take(8));
        let (is_deflate, needs_dictionary) = (method & 0x8f == 8, flags & 0x20 != 0);
        let is_valid = is_deflate && !needs_dictionary && (method << 8 | flags) % 31 == 0;
        is_valid.then_some(State::BetweenBlocks).ok_or(Stop::Damaged)
    }

    fn trailer(&mut self) -> Stop {
        self.add_to_checksum();
        self.bits.skip_to_whole_byte();
        let expected = (self.take(32) as u32).swap_bytes();
        if expected == self.checksum { Stop::Finished } else { Stop::Damaged }
    }

    fn block_header(&mut self) -> Result<State, Stop> {
        self.is_last_block = self.take(1) == 1;
        match self.take(2) {
            0 => {
                self.bits.skip_to_whole_byte();
                let (length, inverse) = (self.take(16), self.take(16));
                (length ^ inverse == 0xffff).then_some(State::Stored(length)).ok_or(Stop::Damaged)
            }
            1 => Ok(State::Coded(Box::new(Codes::fixed()?))),
            2 => Ok(State::Coded(Box::new(Codes::read(&mut self.bits, &mut *self.chunks)?))),
            _ => Err(Stop::Damaged),
        }
    }

    fn stored(&mut self, mut left: usize) -> State {
        while left > 0 && self.end < FULL {
            let count = left.min(4);
            let bytes = (self.take(8 * count as u8) as u32).to_le_bytes();
            if self.bits.ran_out() {
                break;
            }
            self.buffer[self.end..][..4].copy_from_slice(&bytes);
            (self.end, left) = (self.end + count, left - count);
        }
        if left > 0 { State::Stored(left) } else { State::BetweenBlocks }
    }

    fn coded(&mut self, codes: Box<Codes>) -> Result<State, Stop> {
        let (mut bits, mut end, buffer) = (self.bits, self.end, &mut *self.buffer);
        let has_ended = loop {
            if end >= FULL {
                break Ok(false);
            }
            // A length and a distance take at most 48 bits.
            bits.refill(&mut *self.chunks);
            let symbol = codes.literals_and_lengths.decode(&mut bits);
            if symbol.kind == Kind::Literal && !bits.ran_out() {
                buffer[end] = symbol.value as u8;
                end += 1;
                // A photo is nearly all literals, and the bits at hand hold three more.
                for _ in 0..3 {
                    let (symbol, mut after) = (codes.literals_and_lengths.peek(&bits), bits);
                    after.take(symbol.code_bits);
                    if symbol.kind != Kind::Literal || after.ran_out() {
                        break;
                    }
                    buffer[end] = symbol.value as u8;
                    (bits, end) = (after, end + 1);
                }
                continue;
            }
            if symbol.kind != Kind::Number {
                break (symbol.kind == Kind::EndOfBlock).then_some(true).ok_or(Stop::Damaged);
            }
            let length = usize::from(symbol.value) + bits.take(symbol.extra_bits);
            let symbol = codes.distances.decode(&mut bits);
            let distance = usize::from(symbol.value) + bits.take(symbol.extra_bits);
            if symbol.kind != Kind::Number || distance > end || bits.ran_out() {
                break Err(Stop::Damaged);
            }
            repeat(buffer, end, distance, length);
            end += length;
        };
        (self.bits, self.end) = (bits, end);
        Ok(if has_ended? { State::BetweenBlocks } else { State::Coded(codes) })
    }
}
