//! The fast path: `NAME: ` and then levels with one space or hyphen after each.

use super::levels::{Levels, SCALE, STRETCH};
use crate::cpu::{Vectors, prefetch};
use crate::format::line::{Line, LineFeeds};
use crate::key::class::{GROUP_BYTES, LEVEL_BITS};
use crate::memory::{Span, array_at};
use crate::record::{Items, SHORT_HEADER, short_header};
use crate::task::separators::{PackedWord, is_plain_edge};

/// A name up to this long is copied with one move of fixed width.
const SHORT_NAME: usize = 32;
/// Bytes 0 and 1 in a name need escaping, so a name that ends at one is declined.
const NAME_ENDS: [u8; 3] = [b':', 0, 1];
const CLASS: PackedWord = PackedWord::new(b"class");
/// After a run of fewer short lines than this, the next lines are expected to be long.
const MIN_SHORT_RUN: usize = 2;
/// So many lines are then taken as long ones, before the loop for short ones is tried again.
const LONG_RUN: usize = 64;
/// The loop for short lines takes no more at a time, since it zeroes a start for each beforehand.
const MAX_SHORT_RUN: usize = 256;

/// The key's bytes for the levels at the top of `packed`.
#[inline(always)]
fn group(packed: u64) -> [u8; 4] {
    SCALE.group((packed >> (64 - LEVEL_BITS)) as u32)
}

/// Takes the lines from `at` to each of `line_feeds` until it declines one, and returns how many it
/// took.
#[inline(always)]
pub fn append_lines(
    chunk: &[u8],
    mut at: usize,
    line_feeds: &[u32],
    items: &mut Items,
    vectors: impl Vectors,
) -> usize {
    let mut rest = line_feeds;
    loop {
        let taken = append_short(chunk, at, rest, items, vectors);
        at = rest[..taken].last().map_or(at, |&line_feed| line_feed as usize + 1);
        rest = &rest[taken..];
        for &line_feed in &rest[..rest.len().min(if taken < MIN_SHORT_RUN { LONG_RUN } else { 1 })]
        {
            let line = Line::to_line_feed(chunk, at, line_feed as usize);
            if append(chunk, line, items, vectors).is_none() {
                return line_feeds.len() - rest.len();
            }
            at = line.end;
            rest = &rest[1..];
        }
        if rest.is_empty() {
            return line_feeds.len();
        }
    }
}

/// Takes lines for as long as the name is short and the class is one group.
#[inline(always)]
fn append_short(
    chunk: &[u8],
    at: usize,
    line_feeds: &[u32],
    items: &mut Items,
    vectors: impl Vectors,
) -> usize {
    const MAX_WRITTEN: usize = SHORT_HEADER + GROUP_BYTES + SHORT_NAME + 1;
    // More than a block of lines can give, since an item is shorter than its line.
    const MAX_BLOCK_OUTPUT: usize = 2 * LineFeeds::BLOCK;
    let first = items.bytes.len();
    let target = items.bytes.fixed_spare::<{ MAX_BLOCK_OUTPUT + MAX_WRITTEN }>();
    let starts = &mut items.starts;
    let (count, len) = vectors.apart(
        #[inline(always)]
        move || {
            let mut at = at;
            let mut len = 0;
            let before = starts.len();
            starts.resize(before + line_feeds.len().min(MAX_SHORT_RUN), 0);
            let mut write = |line_feed: usize| {
                prefetch(chunk, at + LineFeeds::BLOCK);
                let head = array_at(chunk, at)?;
                let name_len = vectors.positions(head, NAME_ENDS).trailing_zeros() as usize;
                if !(1..=SHORT_NAME).contains(&name_len)
                    || !is_bare_name(head[0], head[name_len - 1..].first_chunk()?)
                {
                    return None;
                }
                let start = at + name_len + ": ".len();
                let end = class_end(chunk, line_feed)?;
                let levels = Levels::before(chunk, start, end, vectors)
                    .filter(|levels| levels.len() == end - start)?;
                // The remainder changes nothing, but spares the bounds check.
                let (header, body) =
                    target[len % MAX_BLOCK_OUTPUT..][..MAX_WRITTEN].split_at_mut(SHORT_HEADER);
                let key_len = GROUP_BYTES + name_len;
                header.copy_from_slice(&short_header(key_len, GROUP_BYTES, key_len + 1));
                *body.first_chunk_mut()? = group(levels.packed);
                body[GROUP_BYTES..][..SHORT_NAME].copy_from_slice(&head[..SHORT_NAME]);
                body[key_len] = b'\n';
                let item_start = first + len;
                at = line_feed + 1;
                len += SHORT_HEADER + key_len + 1;
                Some(item_start as u32)
            };
            let mut count = 0;
            for (start, &line_feed) in starts[before..].iter_mut().zip(line_feeds) {
                let Some(written) = write(line_feed as usize) else { break };
                *start = written;
                count += 1;
            }
            starts.truncate(before + count);
            (count, len)
        },
    );
    items.bytes.advance(len);
    count
}

/// Whether a name needs no trimming or unquoting. `ending` is its last byte and the two after it.
#[inline(always)]
fn is_bare_name(first: u8, ending: &[u8; 3]) -> bool {
    ending[1..] == *b": " && is_plain_edge(first) && is_plain_edge(ending[0])
}

/// Where the word "class" starts, if the line ends with it.
#[inline(always)]
fn class_end(chunk: &[u8], line_feed: usize) -> Option<usize> {
    let last_bytes = u64::from_le_bytes(*array_at(chunk, line_feed.wrapping_sub(8))?);
    if CLASS.mismatch(last_bytes) == 0 {
        return Some(line_feed - "class".len());
    }
    (CLASS.then(b'\r').mismatch(last_bytes) == 0).then(|| line_feed - "class\r".len())
}

/// Takes a line of any length, or declines it.
#[inline(always)]
fn append(chunk: &[u8], line: Line, items: &mut Items, vectors: impl Vectors) -> Option<()> {
    prefetch(chunk, line.start + LineFeeds::BLOCK);
    let head = array_at(chunk, line.start)?;
    let name_len = match vectors.positions(head, NAME_ENDS) {
        0 => memchr::memchr3(b':', 0, 1, &chunk[line.text()])?,
        found => found.trailing_zeros() as usize,
    };
    let colon = line.start + name_len;
    if name_len == 0 || !is_bare_name(head[0], array_at(chunk, colon - 1)?) {
        return None;
    }
    let class = colon + ": ".len()..class_end(chunk, line.end - 1)?;
    let body = items.begin();
    if write_groups(chunk, class, items, vectors).is_none() {
        items.abandon(body);
        return None;
    }
    SCALE.link_groups(&mut items.bytes, body);
    let class_len = items.bytes.len() - body;
    items.bytes.extend_span::<SHORT_NAME>(Span::new(chunk, line.start..colon));
    items.bytes.push(b'\n');
    items.finish(body, class_len + name_len, class_len);
    Some(())
}

/// Writes the groups of a class of any length.
#[inline(always)]
fn write_groups(
    chunk: &[u8],
    class: std::ops::Range<usize>,
    items: &mut Items,
    vectors: impl Vectors,
) -> Option<()> {
    let mut end = class.end;
    let mut len = 0;
    let mut pending = 0;
    let mut pending_bits = 0;
    loop {
        let levels = Levels::before(chunk, class.start, end, vectors)?;
        len += levels.len();
        pending |= levels.packed >> pending_bits;
        pending_bits += 2 * levels.count;
        let full = u32::from(pending_bits >= LEVEL_BITS);
        items.bytes.extend_first(group(pending), GROUP_BYTES * full as usize);
        pending <<= LEVEL_BITS * full;
        pending_bits -= LEVEL_BITS * full;
        if end <= class.start + STRETCH {
            items.bytes.extend_first(group(pending), GROUP_BYTES);
            return (len == class.len()).then_some(());
        }
        end -= STRETCH;
        prefetch(chunk, end + LineFeeds::BLOCK);
    }
}
