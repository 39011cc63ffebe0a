//! A record as the sort sees it: a key and a payload behind a small header.
//!
//! ```text
//! header: key length, payload start, body length     body: [ key ......]
//!                                                               [ payload ......]
//! ```
//!
//! The two may overlap, so that a name which is both is stored once. The header is two bytes and
//! a `u16`; where those are too small it is four `0xff` and three `u32`. Items lie back to back,
//! the same in memory and in spill files.
//!
//! Keys compare as bytes. No key may be another key followed by zeros: that lets the sort read
//! keys as zero-padded words of eight bytes.

use super::Referrer;
use crate::memory::{Buffer, Span, array_at};

pub const SHORT_HEADER: usize = 4;
const LONG_HEADER: usize = 16;
const LONG_MARK: [u8; 4] = [0xff; 4];
const LONG_KEY: usize = 4096;

#[derive(Clone, Copy)]
pub struct Item<'a> {
    /// From the item's first byte to the end of its buffer.
    padded: &'a [u8],
    /// These four are offsets from the item's first byte.
    key_start: usize,
    key_end: usize,
    payload_start: usize,
    end: usize,
}

impl<'a> Item<'a> {
    /// The item at the start of `bytes`, which must hold all of it.
    #[inline(always)]
    pub fn first(bytes: &'a [u8]) -> Self {
        Self::header(bytes).expect("items are stored whole")
    }

    /// The item at the start of `bytes` if its header is there; its body may not be yet.
    #[inline(always)]
    pub fn header(bytes: &'a [u8]) -> Option<Self> {
        let short = *bytes.first_chunk::<SHORT_HEADER>()?;
        let (header, [key, payload, body]) = if short != LONG_MARK {
            let body = u16::from_le_bytes([short[2], short[3]]);
            (SHORT_HEADER, [short[0].into(), short[1].into(), body.into()])
        } else {
            let fields = bytes.first_chunk::<LONG_HEADER>()?.as_chunks::<4>().0;
            (LONG_HEADER, [1, 2, 3].map(|i| u32::from_le_bytes(fields[i]) as usize))
        };
        Some(Self {
            padded: bytes,
            key_start: header,
            key_end: header + key,
            payload_start: header + payload,
            end: header + body,
        })
    }

    /// The bytes that the whole item takes.
    #[inline(always)]
    pub fn size(self) -> usize {
        self.end
    }

    #[inline(always)]
    pub fn whole(self) -> Span<'a> {
        Span::new(self.padded, 0..self.end)
    }

    #[inline(always)]
    pub fn key(self) -> &'a [u8] {
        &self.padded[self.key_start..self.key_end]
    }

    #[inline(always)]
    pub fn key_len(self) -> usize {
        self.key_end - self.key_start
    }

    #[inline(always)]
    pub fn payload(self) -> Span<'a> {
        Span::new(self.padded, self.payload_start..self.end)
    }

    /// Eight bytes of the key from `depth` on, padded with zeros, as a number that sorts like them.
    #[inline(always)]
    pub fn key_word(self, depth: usize) -> u64 {
        let rest = Span::new(self.padded, (self.key_start + depth).min(self.key_end)..self.key_end);
        u64::from_be_bytes(rest.load()) & FIRST_BYTES[rest.len().min(8)]
    }
}

/// For each length of a short key, the bits of a word that it fills.
const FIRST_BYTES: [u64; 256] = {
    let mut masks = [u64::MAX; 256];
    let mut len = 0;
    while len < 8 {
        masks[len] = !(u64::MAX >> (8 * len));
        len += 1;
    }
    masks
};

/// What the sort's hot loops need of an item, from one bounds check. Its twin is [`Item`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ItemHeader {
    /// [`Item::key_word`] at a depth of 0.
    pub first_word: u64,
    pub key_len: usize,
    /// From the item's first byte.
    pub payload_start: usize,
    pub size: usize,
}

impl ItemHeader {
    #[inline(always)]
    pub fn at(bytes: &[u8], offset: usize) -> Self {
        if let Some(&[key_len, payload_start, low, high, ref key @ ..]) =
            array_at::<12>(bytes, offset)
            && [low, high] != [0xff; 2]
        {
            return Self {
                first_word: u64::from_be_bytes(*key) & FIRST_BYTES[usize::from(key_len)],
                key_len: key_len.into(),
                payload_start: SHORT_HEADER + usize::from(payload_start),
                size: SHORT_HEADER + usize::from(u16::from_le_bytes([low, high])),
            };
        }
        // Taking the fields apart keeps the fast path's in registers.
        let [first_word, key_len, payload_start, size] = Self::plain(bytes, offset);
        Self {
            first_word,
            key_len: key_len as usize,
            payload_start: payload_start as usize,
            size: size as usize,
        }
    }

    #[cold]
    #[inline(never)]
    fn plain(bytes: &[u8], offset: usize) -> [u64; 4] {
        let item = Item::first(&bytes[offset..]);
        [item.key_word(0), item.key_len() as u64, item.payload_start as u64, item.size() as u64]
    }
}

/// The items in `bytes`, each with its offset.
#[inline(always)]
pub fn items(bytes: &[u8]) -> impl Iterator<Item = (usize, Item<'_>)> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let item = Item::header(&bytes[offset..])?;
        offset += item.size();
        Some((offset - item.size(), item))
    })
}

/// For a key of up to 255 bytes, in a body of less than 65,535.
#[inline(always)]
pub fn short_header(key_len: usize, payload_start: usize, body_len: usize) -> [u8; SHORT_HEADER] {
    ((key_len | payload_start << 8 | body_len << 16) as u32).to_le_bytes()
}

/// Appends an item whose key and payload do not overlap.
#[inline(always)]
pub fn append_item(key: &[u8], payload: &[u8], out: &mut Buffer) {
    append_key(key, payload.len(), out);
    out.extend(payload);
}

/// Appends the header and the key of such an item. Its payload has to follow.
#[inline(always)]
pub fn append_key(key: &[u8], payload_len: usize, out: &mut Buffer) {
    let body_len = key.len() + payload_len;
    if key.len() <= 0xff && body_len < 0xffff {
        out.extend_first(short_header(key.len(), key.len(), body_len), SHORT_HEADER);
    } else {
        out.extend(&LONG_MARK);
        out.extend(
            [key.len(), key.len(), body_len]
                .map(|field| (field as u32).to_le_bytes())
                .as_flattened(),
        );
    }
    out.extend(key);
}

/// Items being written: [`Self::begin`], append the body to `bytes`, [`Self::finish`].
#[derive(Default)]
pub struct Items {
    pub bytes: Buffer,
    pub starts: Vec<u32>,
    pub outliers: Outliers,
    /// Present if the order of the items will be verified: where each one's record starts.
    pub origins: Option<Vec<u32>>,
    /// Present if the engine can keep the chunk that is being scanned.
    pub referrer: Option<Referrer>,
    /// Whether the scanner has taken that offer.
    pub refers: bool,
}

/// The few items that are large enough to matter to the budget by themselves.
#[derive(Clone, Copy, Default)]
pub struct Outliers {
    pub largest_item: usize,
    pub long_key_bytes: usize,
}

impl Outliers {
    #[inline(always)]
    fn note(&mut self, key_len: usize, size: usize) {
        self.largest_item = self.largest_item.max(size);
        if key_len > LONG_KEY {
            self.long_key_bytes += key_len;
        }
    }
}

impl Items {
    pub fn with_origins() -> Self {
        Self { origins: Some(Vec::new()), ..Self::default() }
    }

    /// For a scanner that wants to write references in place of records. Call it once a chunk.
    pub fn start_referring(&mut self) -> Option<Referrer> {
        self.refers = self.referrer.is_some();
        self.referrer
    }

    /// Notes where the record of the last item starts in its chunk.
    #[inline(always)]
    pub fn note_origin(&mut self, start: usize) {
        if let Some(origins) = &mut self.origins {
            origins.push(start as u32);
        }
    }

    /// Empties the list, and gives its memory back if it holds more than `keep` bytes.
    pub fn reset(&mut self, keep: usize) {
        self.bytes.reset(keep);
        self.starts.clear();
        self.outliers = Outliers::default();
        self.refers = false;
    }

    /// Copies an item from another list.
    pub fn push(&mut self, item: Item) {
        self.starts.push(self.bytes.len() as u32);
        self.bytes.extend_span::<64>(item.whole());
        self.outliers.note(item.key_len(), item.size());
    }

    /// Returns where the body starts.
    #[inline(always)]
    pub fn begin(&mut self) -> usize {
        self.bytes.extend_first([0; SHORT_HEADER], SHORT_HEADER);
        self.bytes.len()
    }

    #[inline(always)]
    pub fn abandon(&mut self, body: usize) {
        self.bytes.truncate(body - SHORT_HEADER);
    }

    /// Takes in a short item of `size` bytes that was written straight into the spare room.
    #[inline(always)]
    pub fn advance(&mut self, size: usize) {
        self.starts.push(self.bytes.len() as u32);
        self.bytes.advance(size);
    }

    /// `payload_start` counts from `body`, and is at most `key_len`.
    #[inline(always)]
    pub fn finish(&mut self, body: usize, key_len: usize, payload_start: usize) {
        let body_len = self.bytes.len() - body;
        self.starts.push((body - SHORT_HEADER) as u32);
        if key_len <= 0xff && body_len < 0xffff {
            let header = short_header(key_len, payload_start, body_len);
            self.bytes[body - SHORT_HEADER..body].copy_from_slice(&header);
        } else {
            self.finish_long(body, [key_len, payload_start, body_len]);
        }
    }

    #[inline(never)]
    fn finish_long(&mut self, body: usize, fields: [usize; 3]) {
        self.outliers.note(fields[0], LONG_HEADER + fields[2]);
        let fields = fields.map(|field| (field as u32).to_le_bytes());
        self.bytes.extend(fields.as_flattened());
        self.bytes[body..].rotate_right(LONG_HEADER - SHORT_HEADER);
        self.bytes[body - SHORT_HEADER..body].copy_from_slice(&LONG_MARK);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_of_every_size_read_back() {
        let sizes = [(0, 0), (3, 5), (255, 1), (256, 1), (255, 0xffff - 256), (255, 0xffff - 255)];
        let mut written = Items::default();
        for (key, payload) in sizes {
            let body = written.begin();
            written.bytes.extend(&[vec![b'k'; key], vec![b'p'; payload]].concat());
            written.finish(body, key, key);
        }
        let read: Vec<_> = items(&written.bytes).map(|(_, item)| item).collect();
        assert_eq!(read.len(), sizes.len());
        for (item, (key, payload)) in read.iter().zip(sizes) {
            assert_eq!(item.key(), vec![b'k'; key]);
            assert_eq!(item.payload().bytes(), vec![b'p'; payload]);
        }
        assert_eq!(read[1].key_word(1).to_be_bytes(), *b"kk\0\0\0\0\0\0");
        assert_eq!(read[1].key_word(9), 0);
        for (offset, item) in items(&written.bytes) {
            let ItemHeader { first_word, key_len, payload_start, size } =
                ItemHeader::at(&written.bytes, offset);
            assert_eq!(
                (first_word, key_len, size),
                (item.key_word(0), item.key_len(), item.size())
            );
            assert_eq!(payload_start, item.payload_start);
        }
    }
}
