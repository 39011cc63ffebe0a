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

use crate::memory::{Buffer, Span, array_at};

pub const SHORT_HEADER: usize = 4;
pub const LONG_HEADER: usize = 16;
pub const LONG_MARK: [u8; 4] = [0xff; 4];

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

    /// A key that stands elsewhere, as an item to be read. It has no header, so it is not for copying whole.
    #[inline(always)]
    pub fn of_key(key: &'a [u8]) -> Self {
        let end = key.len();
        Self { padded: key, key_start: 0, key_end: end, payload_start: end, end }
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
    pub fn key_span(self) -> Span<'a> {
        Span::new(self.padded, self.key_start..self.key_end)
    }

    #[inline(always)]
    pub fn key_len(self) -> usize {
        self.key_end - self.key_start
    }

    #[inline(always)]
    pub fn payload(self) -> Span<'a> {
        Span::new(self.padded, self.payload_start..self.end)
    }

    /// Whether the key is the start of the payload, as that of a whole line is.
    #[inline(always)]
    pub fn is_own_key(self) -> bool {
        self.payload_start == self.key_start && self.key_end > self.key_start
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

/// Appends the header and the key of an item whose payload does not overlap it, and has to follow.
#[inline(always)]
pub fn append_key(key: &[u8], payload_len: usize, out: &mut Buffer) {
    match key_header(key.len(), payload_len) {
        (header, SHORT_HEADER) => out.extend_first(header, SHORT_HEADER),
        (header, _) => out.extend(&header),
    }
    out.extend(key);
}

/// Like [`append_key`] with the payload, for lists that are too small to be worth a [`Buffer`].
#[inline]
pub fn append_to_vec(key: &[u8], payload: &[u8], out: &mut Vec<u8>) {
    let (header, len) = key_header(key.len(), payload.len());
    for part in [&header[..len], key, payload] {
        out.extend_from_slice(part);
    }
}

/// The header of an item whose payload follows its key, padded, and its length.
#[inline(always)]
pub fn key_header(key_len: usize, payload_len: usize) -> ([u8; LONG_HEADER], usize) {
    let body_len = key_len + payload_len;
    let mut header = [0; LONG_HEADER];
    if key_len <= 0xff && body_len < 0xffff {
        header[..SHORT_HEADER].copy_from_slice(&short_header(key_len, key_len, body_len));
        return (header, SHORT_HEADER);
    }
    let fields = [key_len, key_len, body_len].map(|field| (field as u32).to_le_bytes());
    header[..LONG_MARK.len()].copy_from_slice(&LONG_MARK);
    header[LONG_MARK.len()..].copy_from_slice(fields.as_flattened());
    (header, LONG_HEADER)
}
