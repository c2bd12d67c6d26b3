//! A deflate block's Huffman codes (RFC 1951, sections 3.2.2 and 3.2.5 to 3.2.7).

use std::array;

use super::Stop;
use super::bits::{Bits, Chunks};

const LONGEST_CODE: usize = 15;
/// Codes of up to 11 bits are found by one look in a table.
const TABLE: usize = 1 << 11;
const MOST_SYMBOLS: usize = 288;
const END_OF_BLOCK: usize = 256;

#[derive(Clone, Copy, PartialEq, Default)]
pub enum Kind {
    /// No code, or in the table, none that is short enough.
    #[default]
    Unknown,
    Literal,
    /// A length or a distance: `value` plus the number in the next `extra_bits`.
    Number,
    EndOfBlock,
}

#[derive(Clone, Copy, Default)]
#[repr(align(8))]
pub struct Symbol {
    pub code_bits: u8,
    pub extra_bits: u8,
    pub kind: Kind,
    pub value: u16,
}

pub struct Code {
    table: [Symbol; TABLE],
    /// The longer codes, in order, each with its first bit highest.
    long: Vec<(u16, Symbol)>,
}

pub struct Codes {
    pub literals_and_lengths: Code,
    pub distances: Code,
}

impl Codes {
    pub fn fixed() -> Result<Self, Stop> {
        let bits = |symbol| match symbol {
            144..256 => 9,
            256..280 => 7,
            _ => 8,
        };
        Self::new(&array::from_fn::<_, MOST_SYMBOLS, _>(bits), &[5; 32])
    }

    /// Reads the codes that a block declares, which are themselves Huffman-coded.
    pub fn read<'a>(bits: &mut Bits<'a>, chunks: &mut Chunks<'a>) -> Result<Self, Stop> {
        const ORDER: [usize; 19] =
            [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];
        let (literals, distances, listed) =
            (bits.take(5) + 257, bits.take(5) + 1, bits.take(4) + 4);
        let mut code_bits = [0; ORDER.len()];
        for &symbol in &ORDER[..listed] {
            bits.refill(chunks);
            code_bits[symbol] = bits.take(3) as u8;
        }
        let code = Code::new(&code_bits, |value| Symbol::of(Kind::Literal, value, 0))?;

        let mut all = Vec::with_capacity(literals + distances);
        while all.len() < literals + distances {
            bits.refill(chunks);
            let symbol = code.decode(bits);
            let (length, times) = match (symbol.kind, symbol.value, all.last()) {
                (Kind::Unknown, ..) | (_, 16, None) => return Err(Stop::Damaged),
                (_, 16, Some(&last)) => (last, 3 + bits.take(2)),
                (_, 17, _) => (0, 3 + bits.take(3)),
                (_, 18, _) => (0, 11 + bits.take(7)),
                (_, length, _) => (length as u8, 1),
            };
            all.resize(all.len() + times, length);
        }
        let is_valid = literals <= 286 && distances <= 30 && all.len() == literals + distances;
        if !is_valid || all[END_OF_BLOCK] == 0 {
            return Err(Stop::Damaged);
        }
        Self::new(&all[..literals], &all[literals..])
    }

    fn new(literals_and_lengths: &[u8], distances: &[u8]) -> Result<Self, Stop> {
        let literals_and_lengths = Code::new(literals_and_lengths, |symbol| match symbol {
            0..END_OF_BLOCK => Symbol::of(Kind::Literal, symbol, 0),
            END_OF_BLOCK => Symbol::of(Kind::EndOfBlock, 0, 0),
            257..285 => Symbol::number(symbol - 257, 4, 3),
            285 => Symbol::of(Kind::Number, 258, 0),
            _ => Symbol::default(),
        })?;
        let distances = Code::new(distances, |symbol| match symbol {
            0..30 => Symbol::number(symbol, 2, 1),
            _ => Symbol::default(),
        })?;
        Ok(Self { literals_and_lengths, distances })
    }
}

impl Symbol {
    fn of(kind: Kind, value: usize, extra_bits: usize) -> Self {
        Self { code_bits: 0, extra_bits: extra_bits as u8, kind, value: value as u16 }
    }

    /// Numbers count up from `least`, and after two groups of symbols each has one more extra bit.
    fn number(symbol: usize, group: usize, least: usize) -> Self {
        match (symbol / group).checked_sub(1) {
            Some(extra) => {
                Self::of(Kind::Number, least + ((group + symbol % group) << extra), extra)
            }
            None => Self::of(Kind::Number, least + symbol, 0),
        }
    }
}

impl Code {
    /// From each symbol's length in bits, where 0 means that it is unused.
    fn new(lengths: &[u8], meaning: impl Fn(usize) -> Symbol) -> Result<Self, Stop> {
        let mut counts = [0; LONGEST_CODE + 1];
        lengths.iter().for_each(|&length| counts[usize::from(length)] += 1);
        // Like zlib, this allows unused codes only if there is at most one symbol, of one bit.
        let used = counts[1..].iter().fold(0, |used, count| used * 2 + count);
        let is_lone = counts[1] <= 1 && counts[0] + counts[1] == lengths.len();
        if used != 1 << LONGEST_CODE && !is_lone {
            return Err(Stop::Damaged);
        }

        // Codes are given out by length, and within a length by symbol.
        let mut places: [usize; LONGEST_CODE + 1] =
            array::from_fn(|length| counts[..length].iter().sum());
        let mut in_order = [0; MOST_SYMBOLS];
        for (index, &length) in lengths.iter().enumerate() {
            in_order[places[usize::from(length)]] = index as u16;
            places[usize::from(length)] += 1;
        }
        let mut code = Self { table: [Symbol::default(); TABLE], long: Vec::new() };
        let (mut pattern, mut filled) = (0_u16, 1);
        for &index in &in_order[counts[0]..lengths.len()] {
            let code_bits = lengths[usize::from(index)];
            let symbol = Symbol { code_bits, ..meaning(index.into()) };
            if 1 << code_bits > TABLE {
                code.long.push((pattern, symbol));
            } else {
                filled = code.grow_table(filled, 1 << code_bits);
                code.table[usize::from(pattern.reverse_bits())] = symbol;
            }
            pattern = pattern.wrapping_add(1 << (16 - code_bits));
        }
        code.grow_table(filled, TABLE);
        Ok(code)
    }

    /// A code matches whatever bits follow it, so a table for one more bit is the table twice.
    fn grow_table(&mut self, mut filled: usize, wanted: usize) -> usize {
        while filled < wanted {
            self.table.copy_within(..filled, filled);
            filled *= 2;
        }
        filled
    }

    /// The next symbol, if its code is in the table. Takes no bits.
    #[inline(always)]
    pub fn peek(&self, bits: &Bits) -> Symbol {
        self.table[bits.next as usize % self.table.len()]
    }

    #[inline(always)]
    pub fn decode(&self, bits: &mut Bits) -> Symbol {
        let mut symbol = self.peek(bits);
        if symbol.code_bits == 0 {
            symbol = self.search(bits.next as u16);
        }
        bits.take(symbol.code_bits);
        symbol
    }

    #[cold]
    fn search(&self, next: u16) -> Symbol {
        let after = self.long.partition_point(|&(pattern, _)| pattern <= next.reverse_bits());
        self.long[..after].last().map(|&(_, symbol)| symbol).unwrap_or_default()
    }
}
