//! Reading bits, lowest first, from data that comes in chunks.

pub type Chunks<'a> = dyn Iterator<Item = &'a [u8]> + 'a;

/// Small enough to live in registers while a block is decoded.
#[derive(Clone, Copy, Default)]
pub struct Bits<'a> {
    unread: &'a [u8],
    /// The next bits. Past the end of the data they are zeros.
    pub next: u64,
    /// How many of `next` are counted as read. Negative once more were taken than there are.
    count: i32,
}

impl<'a> Bits<'a> {
    /// Makes at least 56 bits ready, unless the data ends first.
    #[inline(always)]
    pub fn refill(&mut self, chunks: &mut Chunks<'a>) {
        match self.unread.first_chunk() {
            Some(&word) => {
                self.next |= u64::from_le_bytes(word) << self.count;
                self.unread = &self.unread[7 - (self.count as usize >> 3 & 7)..];
                self.count |= 56;
            }
            None => *self = self.refilled_across(chunks),
        }
    }

    #[cold]
    fn refilled_across(mut self, chunks: &mut Chunks<'a>) -> Self {
        while (0..56).contains(&self.count) {
            if let Some(&byte) = self.unread.split_off_first() {
                self.next |= u64::from(byte) << self.count;
                self.count += 8;
            } else if let Some(chunk) = chunks.next() {
                self.unread = chunk;
            } else {
                break;
            }
        }
        self
    }

    #[inline(always)]
    pub fn take(&mut self, count: u8) -> usize {
        let value = self.next & !(u64::MAX << count);
        self.next >>= count;
        self.count -= i32::from(count);
        value as usize
    }

    pub fn skip_to_whole_byte(&mut self) {
        self.take((self.count & 7) as u8);
    }

    /// Whether bits were taken from past the end.
    #[inline(always)]
    pub fn ran_out(&self) -> bool {
        self.count < 0
    }
}
