//! The fast path for a bucket of a few parts that are each in order: a true merge.

use std::cmp::Ordering;

use crate::cpu::{AHEAD, CACHE_LINE, prefetch};
use crate::memory::{Buffer, Span};
use crate::record::{Item, ItemHeader};

/// With more parts, the radix sort is quicker than finding each item's turn.
pub const MAX_PARTS: usize = 8;

/// What is left of one part.
#[derive(Clone, Copy)]
struct Head<'a> {
    bytes: &'a [u8],
    item: ItemHeader,
    part: usize,
}

impl Head<'_> {
    #[inline(always)]
    fn order(&self, other: &Self) -> Ordering {
        let by_keys = || Item::first(self.bytes).key().cmp(Item::first(other.bytes).key());
        let by_words = self.item.first_word.cmp(&other.item.first_word);
        by_words.then_with(by_keys).then(self.part.cmp(&other.part))
    }
}

/// Appends the items of `parts`, none of which is empty, or only their payloads. Ties go to the
/// earlier part.
#[inline(never)]
pub fn interleave<'a>(parts: impl Iterator<Item = &'a [u8]>, whole_items: bool, out: &mut Buffer) {
    let head = |(part, bytes)| Head { bytes, item: ItemHeader::at(bytes, 0), part };
    let mut heads: Vec<_> = parts.enumerate().map(head).collect();
    heads.sort_by(Head::order);
    let mut heads = &mut heads[..];
    while let Some(&Head { bytes, item, part }) = heads.first() {
        let skipped = if whole_items { 0 } else { item.payload_start };
        out.extend_span::<128>(Span::new(bytes, skipped..item.size));
        let bytes = &bytes[item.size..];
        // Another core has written these.
        prefetch(bytes, AHEAD);
        prefetch(bytes, AHEAD + CACHE_LINE);
        if bytes.is_empty() {
            heads = &mut heads[1..];
            continue;
        }
        let next = Head { bytes, item: ItemHeader::at(bytes, 0), part };
        let mut at = 0;
        while let Some(&other) = heads.get(at + 1).filter(|other| other.order(&next).is_lt()) {
            heads[at] = other;
            at += 1;
        }
        heads[at] = next;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::append_to_vec;

    #[test]
    fn it_agrees_with_a_stable_sort() {
        let mut rng = fastrand::Rng::with_seed(7);
        for _ in 0..300 {
            let mut all = Vec::new();
            let mut parts = Vec::new();
            for _ in 0..rng.usize(..=MAX_PARTS) {
                let key = |rng: &mut fastrand::Rng| {
                    let shared = "k".repeat(rng.choice([0, 7, 8, 300]).unwrap());
                    shared + &"ab"[rng.usize(..=2)..]
                };
                let mut keys: Vec<_> = (0..rng.usize(..12)).map(|_| key(&mut rng)).collect();
                keys.sort();
                let mut part = Vec::new();
                for key in keys {
                    let payload = format!("{},", all.len());
                    append_to_vec(key.as_bytes(), payload.as_bytes(), &mut part);
                    all.push((key, payload));
                }
                parts.push(part);
            }
            all.sort_by(|a, b| a.0.cmp(&b.0));
            let mut out = Buffer::new();
            let filled = parts.iter().map(|part| &**part).filter(|part| !part.is_empty());
            interleave(filled, false, &mut out);
            let expected: String = all.into_iter().map(|(_, payload)| payload).collect();
            assert_eq!(*out, *expected.as_bytes());
        }
    }
}
