//! DEFLATE's prefix codes, and what their symbols stand for (RFC 1951).

pub const MAX_CODE_LEN: usize = 15;
pub const MAX_SYMBOLS: usize = 288;
pub const END_OF_BLOCK: usize = 256;
/// How many symbols of each code stand for something.
const MAX_LITERALS: usize = 286;
const MAX_DISTANCES: usize = 30;

/// The stream breaks a rule of the format.
pub struct Corrupt;

/// A position in some bytes, whose bits are read lowest first. Past their end it reads zeros.
pub struct Bits<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
}

impl Bits<'_> {
    /// At least 56 bits.
    #[inline(always)]
    pub fn peek(&self) -> u64 {
        let rest = self.bytes.get(self.at / 8..).unwrap_or_default();
        let word = match rest.first_chunk() {
            Some(word) => u64::from_le_bytes(*word),
            None => rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        word >> (self.at % 8)
    }

    #[inline(always)]
    pub fn take(&mut self, count: usize) -> usize {
        let value = self.peek() as usize & ((1 << count) - 1);
        self.at += count;
        value
    }

    pub fn is_past_end(&self) -> bool {
        self.at > 8 * self.bytes.len()
    }
}

/// A prefix code. Its words are looked up in a table of `SIZE` entries if they are short enough.
pub struct Code<const SIZE: usize> {
    /// By the next bits: a symbol, above four bits for the length of its word. Else zero.
    table: [u16; SIZE],
    /// How many words there are of each length.
    counts: [u16; MAX_CODE_LEN + 1],
    /// In the order of their words.
    symbols: [u16; MAX_SYMBOLS],
}

impl<const SIZE: usize> Code<SIZE> {
    pub const EMPTY: Self =
        Self { table: [0; SIZE], counts: [0; MAX_CODE_LEN + 1], symbols: [0; MAX_SYMBOLS] };

    /// Becomes the code whose symbols have words of these `lengths`; zero stands for no word.
    pub fn set(&mut self, lengths: &[u8]) -> Result<(), Corrupt> {
        self.counts.fill(0);
        for &len in lengths {
            self.counts[usize::from(len)] += 1;
        }
        let mut places = [0; MAX_CODE_LEN + 2];
        let mut free_words = 1_usize;
        for len in 1..=MAX_CODE_LEN {
            let count = usize::from(self.counts[len]);
            free_words = (2 * free_words).checked_sub(count).ok_or(Corrupt)?;
            places[len + 1] = places[len] + count;
        }
        // Only a code of one bit, or an empty one, may leave words unused.
        if free_words > 0 && places[MAX_CODE_LEN + 1] > places[2] {
            return Err(Corrupt);
        }
        for (symbol, &len) in (0..).zip(lengths).filter(|(_, len)| **len > 0) {
            self.symbols[places[usize::from(len)]] = symbol;
            places[usize::from(len)] += 1;
        }

        // The table doubles with each length, which repeats the shorter words.
        self.table[0] = 0;
        let mut symbols = self.symbols.iter();
        let mut word = 0_u32;
        for len in 1..=SIZE.ilog2() {
            self.table.copy_within(..1 << (len - 1), 1 << (len - 1));
            word *= 2;
            for &symbol in symbols.by_ref().take(self.counts[len as usize].into()) {
                self.table[(word.reverse_bits() >> (32 - len)) as usize] = symbol << 4 | len as u16;
                word += 1;
            }
        }
        Ok(())
    }

    /// The symbol that `bits` start with and the length of its word, if that is in the table.
    #[inline(always)]
    pub fn look_up(&self, bits: usize) -> Option<(usize, usize)> {
        let entry = usize::from(self.table[bits % SIZE]);
        (entry != 0).then_some((entry >> 4, entry & 15))
    }

    #[inline(always)]
    pub fn read(&self, bits: &mut Bits) -> Result<usize, Corrupt> {
        let next = bits.peek() as usize;
        let (symbol, len) = self.look_up(next).or_else(|| self.search(next)).ok_or(Corrupt)?;
        bits.at += len;
        Ok(symbol)
    }

    /// The words of one length are consecutive numbers, which go on from those of the length before.
    #[inline(never)]
    fn search(&self, bits: usize) -> Option<(usize, usize)> {
        let mut rank = 0;
        let mut shorter = 0;
        for len in 1..=MAX_CODE_LEN {
            rank = 2 * rank + (bits >> (len - 1) & 1);
            let count = usize::from(self.counts[len]);
            if rank < count {
                return Some((self.symbols[shorter + rank].into(), len));
            }
            rank -= count;
            shorter += count;
        }
        None
    }
}

/// The least length that a symbol stands for, and how many bits follow to be added to it.
#[inline(always)]
pub fn length_of(symbol: usize) -> Option<(usize, usize)> {
    match symbol.wrapping_sub(END_OF_BLOCK + 1) {
        number @ 0..4 => Some((3 + number, 0)),
        number @ 4..28 => Some((3 + ((4 + number % 4) << (number / 4 - 1)), number / 4 - 1)),
        28 => Some((258, 0)),
        _ => None,
    }
}

/// The same for a distance.
#[inline(always)]
pub fn distance_of(symbol: usize) -> Option<(usize, usize)> {
    match symbol {
        0..2 => Some((1 + symbol, 0)),
        2..MAX_DISTANCES => Some((1 + ((2 + symbol % 2) << (symbol / 2 - 1)), symbol / 2 - 1)),
        _ => None,
    }
}

pub const LITERAL_TABLE: usize = 1 << 10;
pub const DISTANCE_TABLE: usize = 1 << 9;

/// The two codes of a block.
pub struct Codes {
    /// For literals, lengths and the end of the block.
    pub literals: Code<LITERAL_TABLE>,
    pub distances: Code<DISTANCE_TABLE>,
}

impl Codes {
    pub fn set_fixed(&mut self) -> Result<(), Corrupt> {
        let mut lengths = [8; MAX_SYMBOLS];
        lengths[144..256].fill(9);
        lengths[256..280].fill(7);
        self.literals.set(&lengths)?;
        self.distances.set(&[5; 32])
    }

    /// Reads them from a block's header, where their lengths are in a third code.
    pub fn read(&mut self, bits: &mut Bits) -> Result<(), Corrupt> {
        const ORDER: [usize; 19] =
            [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];
        let literal_count = 257 + bits.take(5);
        let distance_count = 1 + bits.take(5);
        if literal_count > MAX_LITERALS || distance_count > MAX_DISTANCES {
            return Err(Corrupt);
        }
        let count = literal_count + distance_count;
        let mut lengths = [0; ORDER.len()];
        for &symbol in &ORDER[..4 + bits.take(4)] {
            lengths[symbol] = bits.take(3) as u8;
        }
        let mut code = Code::<128>::EMPTY;
        code.set(&lengths)?;

        let lengths = &mut [0; MAX_SYMBOLS + 32][..count];
        let mut filled = 0_usize;
        while filled < count {
            let (len, times) = match code.read(bits)? {
                16 => (lengths[filled.checked_sub(1).ok_or(Corrupt)?], 3 + bits.take(2)),
                17 => (0, 3 + bits.take(3)),
                18 => (0, 11 + bits.take(7)),
                len => (len as u8, 1),
            };
            lengths.get_mut(filled..filled + times).ok_or(Corrupt)?.fill(len);
            filled += times;
        }
        self.literals.set(&lengths[..literal_count])?;
        self.distances.set(&lengths[literal_count..])
    }
}
