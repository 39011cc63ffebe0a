//! The fast path: `NAME: ` and then levels with one space or hyphen after each.
//!
//! The gaps are found first, 64 bytes at a time, and the level before each is matched as one
//! machine word. If the levels' lengths add up to that of the class, nothing else stands in it.

use super::SCALE;
use crate::cpu::{Vectors, prefetch};
use crate::format::lines::{Line, LineFeeds};
use crate::key::class::{GROUP_BYTES, LEVEL_BITS, LEVELS};
use crate::memory::{Span, window};
use crate::record::{Items, SHORT_HEADER, short_header};
use crate::task::roster::typed::{Word, is_plain_edge};

const SHORT_NAME: usize = 32;
const CLASS: Word = Word::new(b"class");
/// How much is searched for gaps at a time, and how much before that a level may take.
const STRETCH: usize = 64;
const BEFORE: usize = 8;

/// The only level that can stand before a gap, by the low bits of its third letter from the end:
/// `p`, `d` or `w`. The fields are apart so that one index reaches them all.
struct Candidates {
    bytes: [u64; 8],
    masks: [u64; 8],
    /// As [`Levels::packed`] has it.
    packed: [u64; 8],
}

const CANDIDATES: Candidates = {
    let mut table = Candidates { bytes: [1; 8], masks: [0; 8], packed: [0; 8] };
    let mut level = 0;
    while level < LEVELS.len() {
        let name = LEVELS[level].as_bytes();
        let (word, slot) = (Word::new(name), name[name.len() - 3] as usize % 8);
        (table.bytes[slot], table.masks[slot]) = (word.bytes, word.mask);
        table.packed[slot] = (level as u64 ^ 1) << 62;
        level += 1;
    }
    table
};

/// The levels that end in one stretch: eleven at most.
struct Levels {
    /// Two bits each from the top down, last level first, as `Scale::group` takes them.
    packed: u64,
    count: u32,
}

impl Levels {
    /// Those in the stretch before `end`, of a class that begins at `start`.
    #[inline(always)]
    fn before(chunk: &[u8], start: usize, end: usize, vectors: impl Vectors) -> Option<Self> {
        let sight = window::<{ BEFORE + STRETCH }>(chunk, end.wrapping_sub(BEFORE + STRETCH))?;
        let outside = (start + STRETCH).saturating_sub(end);
        let mut gaps = vectors.positions(sight.last_chunk()?, *b" -") >> outside << outside;
        let (count, mut packed, mut mismatch) = (gaps.count_ones(), 0, 0);
        while gaps != 0 {
            let last_bytes = sight[gaps.trailing_zeros() as usize..].first_chunk()?;
            let slot = usize::from(last_bytes[5]) % 8;
            let word = Word { bytes: CANDIDATES.bytes[slot], mask: CANDIDATES.masks[slot] };
            mismatch |= word.mismatch(u64::from_le_bytes(*last_bytes));
            packed = packed >> 2 | CANDIDATES.packed[slot];
            gaps &= gaps - 1;
        }
        (mismatch == 0).then_some(Self { packed, count })
    }

    /// The bytes that they take with their gaps. `upper` and `lower`, which are odd, are shorter.
    #[inline(always)]
    fn len(&self) -> usize {
        (7 * self.count - (self.packed & 0x5555_5555_5555_5555).count_ones()) as usize
    }
}

#[inline(always)]
fn group(packed: u64) -> [u8; 4] {
    SCALE.group((packed >> (64 - LEVEL_BITS)) as u32)
}

/// Appends the item of `line`, if it is clean.
#[inline(always)]
pub fn append(chunk: &[u8], line: Line, items: &mut Items, vectors: impl Vectors) -> Option<()> {
    prefetch(chunk, line.start + LineFeeds::BLOCK);
    // Bytes 0 and 1 in a name need escaping.
    let head = window(chunk, line.start)?;
    let name_len = match vectors.positions(head, [b':', 0, 1]) {
        0 => memchr::memchr3(b':', 0, 1, &chunk[line.text()])?,
        found => found.trailing_zeros() as usize,
    };
    let colon = line.start + name_len;
    let &[last_of_name, b':', b' '] = window(chunk, colon.wrapping_sub(1))? else { return None };
    let last_bytes = u64::from_le_bytes(*window(chunk, line.text_end.wrapping_sub(8))?);
    let (start, end) = (colon + ": ".len(), line.text_end - "class".len());
    if name_len == 0
        || start >= end
        || !is_plain_edge(head[0])
        || !is_plain_edge(last_of_name)
        || CLASS.mismatch(last_bytes) != 0
    {
        return None;
    }

    let last = Levels::before(chunk, start, end, vectors)?;
    if last.len() == end - start
        && name_len <= SHORT_NAME
        && let Some(room) = items.bytes.window::<{ SHORT_HEADER + GROUP_BYTES + SHORT_NAME + 1 }>()
    {
        let key_len = GROUP_BYTES + name_len;
        let (header, body) = room.split_at_mut(SHORT_HEADER);
        header.copy_from_slice(&short_header(key_len, GROUP_BYTES, key_len + 1));
        *body.first_chunk_mut()? = group(last.packed);
        body[GROUP_BYTES..][..SHORT_NAME].copy_from_slice(&head[..SHORT_NAME]);
        body[key_len] = b'\n';
        items.advance(SHORT_HEADER + key_len + 1, line.start);
        return Some(());
    }

    let body = items.begin();
    if write_groups(chunk, start..end, last, items, vectors).is_none() {
        items.abandon(body);
        return None;
    }
    SCALE.link_groups(&mut items.bytes, body);
    let class_len = items.bytes.len() - body;
    items.bytes.extend_span::<SHORT_NAME>(Span::new(chunk, line.start..colon));
    items.bytes.push(b'\n');
    items.finish(body, class_len + name_len, class_len, line.start);
    Some(())
}

/// Writes the groups of a class of any length, whose `last` stretch has been read.
#[inline(always)]
fn write_groups(
    chunk: &[u8],
    class: std::ops::Range<usize>,
    last: Levels,
    items: &mut Items,
    vectors: impl Vectors,
) -> Option<()> {
    let (mut levels, mut end, mut len) = (last, class.end, 0);
    let (mut pending, mut pending_bits) = (0, 0);
    loop {
        len += levels.len();
        pending |= levels.packed >> pending_bits;
        pending_bits += 2 * levels.count;
        let full = u32::from(pending_bits >= LEVEL_BITS);
        items.bytes.extend_first(group(pending), GROUP_BYTES * full as usize);
        (pending, pending_bits) =
            (pending << (LEVEL_BITS * full), pending_bits - LEVEL_BITS * full);
        if end <= class.start + STRETCH {
            items.bytes.extend_first(group(pending), GROUP_BYTES);
            return (len == class.len()).then_some(());
        }
        end -= STRETCH;
        prefetch(chunk, end + LineFeeds::BLOCK);
        levels = Levels::before(chunk, class.start, end, vectors)?;
    }
}
