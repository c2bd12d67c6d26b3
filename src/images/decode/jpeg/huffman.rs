//! The entropy coding of a baseline JPEG, read with at most one look-up for each coefficient.

use super::Fault;

const LOOKUP_BITS: u32 = 11;
/// More than the six blocks of one unit can take.
const UNIT_BYTES: usize = 2048;
/// A merged code holds no code that starts this many coefficients in.
const MERGED_SPAN: usize = 12;
const BUFFER_BYTES: usize = 32 << 10;

/// In zigzag order. The upper half takes the write that an end-of-block code makes.
pub type Block = [i16; 128];

#[derive(Clone, Copy, Default)]
#[repr(align(4))]
struct Code {
    /// Of the code and the value after it; 0 if there is no such code.
    all_bits: u8,
    value_bits: u8,
    /// The coefficients skipped before this one.
    zeros: u8,
}

pub struct Table {
    /// By the next bits: one code, and for skipping, all the codes that those bits hold.
    short: Box<[[Code; 1 << LOOKUP_BITS]; 2]>,
    /// Each longer code, after the first 16-bit pattern that is past it.
    long: Vec<(u32, Code)>,
}

impl Table {
    /// From the number of codes of each length, and their symbols.
    pub fn new(counts: &[u8; 16], symbols: &[u8], is_dc: bool) -> Option<Self> {
        let mut table = Self { short: Box::new([[Code::default(); _]; 2]), long: Vec::new() };
        let lengths =
            (1..=16).zip(counts).flat_map(|(bits, &n)| std::iter::repeat_n(bits, n.into()));
        let mut start = 0_u32;
        for (bits, &symbol) in lengths.zip(symbols) {
            let end = start + (1 << (16 - bits));
            let (zeros, value_bits) = (symbol >> 4, symbol & 15);
            if end > 1 << 16 || value_bits > 11 || is_dc && zeros > 0 {
                return None;
            }
            let ends_block = !is_dc && value_bits == 0 && zeros < 15;
            let zeros = if ends_block { 64 } else { zeros };
            let code = Code { all_bits: bits + value_bits, value_bits, zeros };
            if u32::from(bits) <= LOOKUP_BITS {
                let index = |pattern: u32| (pattern >> (16 - LOOKUP_BITS)) as usize;
                table.short[0][index(start)..index(end)].fill(code);
            } else {
                table.long.push((end, code));
            }
            start = end;
        }
        table.short[1] = std::array::from_fn(|pattern| table.merged(pattern));
        Some(table)
    }

    fn merged(&self, pattern: usize) -> Code {
        let mut run = self.short[0][pattern];
        while run.all_bits > 0 && usize::from(run.zeros) + 1 < MERGED_SPAN {
            let next = self.short[0][(pattern << run.all_bits) % (1 << LOOKUP_BITS)];
            let is_within =
                u32::from(run.all_bits + next.all_bits - next.value_bits) <= LOOKUP_BITS;
            if next.all_bits == 0 || !is_within {
                break;
            }
            run.all_bits += next.all_bits;
            run.zeros += next.zeros + 1;
        }
        run
    }

    #[cold]
    fn long_code(&self, bits: u64) -> Option<Code> {
        let index = self.long.partition_point(|&(end, _)| u64::from(end) <= bits >> 48);
        self.long.get(index).map(|&(_, code)| code)
    }
}

/// A scan's bits, with the bytes that escape 0xFF taken out ahead of time.
pub struct Scan<'a> {
    rest: &'a [u8],
    /// Real bytes up to `filled`, and zeros after them once a marker is reached.
    buffer: Box<[u8; BUFFER_BYTES + 8]>,
    filled: usize,
    at_marker: bool,
    bits: Bits,
}

#[derive(Clone, Copy, Default)]
struct Bits {
    /// The next bits, highest first, of which `count` have been taken from the buffer.
    ahead: u64,
    count: u32,
    next_byte: usize,
}

impl Bits {
    /// Leaves at least 56 bits, which is two coefficients.
    fn refill(&mut self, buffer: &[u8; BUFFER_BYTES + 8]) {
        let word =
            buffer[self.next_byte % BUFFER_BYTES..].first_chunk().copied().unwrap_or_default();
        self.ahead |= u64::from_be_bytes(word) >> self.count;
        self.next_byte += (63 - self.count as usize) / 8;
        self.count |= 56;
    }

    /// The zeros before the next coefficient, and its value.
    fn coefficient(&mut self, table: &Table, skip: bool) -> Option<(usize, i16)> {
        let mut code = table.short[usize::from(skip)][(self.ahead >> (64 - LOOKUP_BITS)) as usize];
        if code.all_bits == 0 {
            code = table.long_code(self.ahead)?;
        }
        let mask = (1 << code.value_bits) - 1;
        let raw = self.ahead.rotate_left(code.all_bits.into()) as i32 & mask;
        self.ahead <<= code.all_bits;
        self.count -= u32::from(code.all_bits);
        // The lower half of the range stands for the negative values.
        let is_negative = (2 * raw - mask) >> 31;
        Some((code.zeros.into(), (raw - (mask & is_negative)) as i16))
    }
}

impl<'a> Scan<'a> {
    pub fn new(rest: &'a [u8]) -> Self {
        Self { rest, buffer: Box::new([0; _]), filled: 0, at_marker: false, bits: Bits::default() }
    }

    /// Reads the next block into a zeroed `block`, of which the first `wanted` values are right.
    /// The very first is a difference.
    #[inline(always)]
    pub fn block(&mut self, [dc, ac]: [&Table; 2], wanted: usize, block: &mut Block) -> Option<()> {
        let mut bits = self.bits;
        bits.refill(&self.buffer);
        block[0] = bits.coefficient(dc, false)?.1;
        let mut at = 1;
        let mut read = |bits: &mut Bits| {
            // A block may end without a code that says so, and a merged code must not pass that.
            let skip = (wanted..64 - MERGED_SPAN).contains(&at);
            let (zeros, value) = bits.coefficient(ac, skip)?;
            block[(at + zeros) % 128] = value;
            at += zeros + 1;
            Some(at < 64)
        };
        while read(&mut bits)? {
            bits.refill(&self.buffer);
            if !read(&mut bits)? {
                break;
            }
        }
        self.bits = bits;
        Some(())
    }

    /// Makes sure that a unit's worth of bytes lies ahead.
    pub fn prepare_unit(&mut self) {
        if self.at_marker || self.bits.next_byte + UNIT_BYTES <= self.filled {
            return;
        }
        // The bytes whose bits are waiting stay, so that `is_overrun` can count them.
        let used = self.bits.next_byte.saturating_sub(8);
        self.buffer.copy_within(used..self.filled, 0);
        self.filled -= used;
        self.bits.next_byte -= used;
        while self.filled < BUFFER_BYTES - 2 * UNIT_BYTES && !self.at_marker {
            let part = &self.rest[..self.rest.len().min(UNIT_BYTES / 2)];
            let plain = memchr::memchr(0xff, part).unwrap_or(part.len());
            let (kept, skipped) = match self.rest[plain..] {
                [0xff, 0x00, ..] => (plain + 1, plain + 2),
                [0xff, 0xff, ..] => (plain, plain + 1),
                [0xff, ..] | [] => {
                    self.at_marker = true;
                    (plain, plain)
                }
                _ => (plain, plain),
            };
            self.buffer[self.filled..][..kept].copy_from_slice(&self.rest[..kept]);
            self.filled += kept;
            self.rest = &self.rest[skipped..];
        }
        if self.at_marker {
            self.buffer[self.filled..][..UNIT_BYTES].fill(0);
        }
    }

    /// Whether more bits have been read than the file has.
    pub fn is_overrun(&self) -> bool {
        self.bits.next_byte * 8 > self.filled * 8 + self.bits.count as usize
    }

    /// Goes on after the restart marker that ends interval `number`.
    pub fn restart(&mut self, number: usize) -> Result<(), Fault> {
        while !self.at_marker {
            self.bits.next_byte = self.filled;
            self.prepare_unit();
        }
        match self.rest {
            [0xff, marker, rest @ ..] if usize::from(*marker) == 0xd0 + number % 8 => {
                self.rest = rest
            }
            [0xff, 0xd0..=0xd7, ..] => return Err(Fault::undecodable()),
            _ => return Err(Fault::Truncated),
        }
        (self.filled, self.at_marker, self.bits) = Default::default();
        Ok(())
    }
}
