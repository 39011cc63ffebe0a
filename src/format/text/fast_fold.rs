//! Folding short text a character at a time, from a table that the plain twin fills.
//!
//! That is exact when no character can combine with the one before it, as in nearly all text that
//! is not written with separate accents.

use std::sync::OnceLock;

use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use super::{decode, folded_chars};
use crate::memory::Span;

/// The room that [`fold_fast`] needs. It takes text of up to [`MAX_LEN`] bytes.
pub const FAST_FOLD_ROOM: usize = 256;
const MAX_LEN: usize = 160;

/// A character's folded bytes, then how many they are: 0 if it needs the plain twin.
type Entry = [u8; 4];

/// The characters below U+10000, in pages that are filled when first met.
static PAGES: [OnceLock<Box<[Entry; 64]>>; 1024] = [const { OnceLock::new() }; 1024];

/// Writes `text` folded to `room`, and gives its length. It takes no text with a control character.
#[inline]
pub fn fold_fast(text: Span, room: &mut [u8; FAST_FOLD_ROOM]) -> Option<usize> {
    // The plain twin may trim these.
    if text.len() > MAX_LEN || matches!(text.bytes(), [b' ', ..] | [.., b' ']) {
        return None;
    }
    fold_utf8(text, room).or_else(|| fold_windows_1252(text.bytes(), room))
}

#[inline(always)]
fn fold_utf8(text: Span, room: &mut [u8; FAST_FOLD_ROOM]) -> Option<usize> {
    let mut read = 0;
    let mut written = 0;
    loop {
        let rest = text.part(read..text.len());
        let (lowercase, ascii_len) = lower_ascii(rest.load());
        *room.get_mut(written..)?.first_chunk_mut()? = lowercase;
        if ascii_len >= rest.len() {
            return Some(written + rest.len());
        }
        read += ascii_len;
        written += ascii_len;
        if ascii_len == lowercase.len() {
            continue;
        }
        let (code, char_len) = first_code(&rest.bytes()[ascii_len..])?;
        let entry = PAGES[code / 64].get_or_init(|| fill_page(code / 64))[code % 64];
        if entry[3] == 0 {
            return None;
        }
        *room.get_mut(written..)?.first_chunk_mut()? = entry;
        read += char_len;
        written += usize::from(entry[3]);
    }
}

#[cold]
fn fold_windows_1252(text: &[u8], room: &mut [u8; FAST_FOLD_ROOM]) -> Option<usize> {
    if str::from_utf8(text).is_ok() {
        return None;
    }
    fold_utf8(decode(text).as_bytes().into(), room)
}

/// Eight bytes in lower case, and how many lead them that are ASCII and no control characters.
#[inline(always)]
fn lower_ascii(bytes: [u8; 8]) -> ([u8; 8], usize) {
    const EACH: u64 = 0x0101_0101_0101_0101;
    const HIGH: u64 = 0x80 * EACH;
    let word = u64::from_le_bytes(bytes);
    // Sets the high bit of each ASCII byte that is at least `least`.
    let at_least = |least: u8| (word & !HIGH) + u64::from(0x80 - least) * EACH;
    let capitals = at_least(b'A') & !at_least(b'Z' + 1) & HIGH;
    let others = (word | !at_least(b' ')) & HIGH;
    ((word | capitals >> 2).to_le_bytes(), others.trailing_zeros() as usize / 8)
}

/// The code and the length of a leading UTF-8 character of two or three bytes.
#[inline(always)]
fn first_code(text: &[u8]) -> Option<(usize, usize)> {
    let low = |byte: u8| usize::from(byte & 0x3f);
    match *text {
        [first @ 0xc2..=0xdf, second @ 0x80..=0xbf, ..] => Some((low(first) << 6 | low(second), 2)),
        [first @ 0xe0..=0xef, second @ 0x80..=0xbf, third @ 0x80..=0xbf, ..] => {
            let code = usize::from(first & 0xf) << 12 | low(second) << 6 | low(third);
            (code >= 0x800).then_some((code, 3))
        }
        _ => None,
    }
}

#[cold]
fn fill_page(page: usize) -> Box<[Entry; 64]> {
    let entry = |offset| char::from_u32((64 * page + offset) as u32).and_then(entry_of);
    Box::new(std::array::from_fn(|offset| entry(offset).unwrap_or_default()))
}

fn entry_of(c: char) -> Option<Entry> {
    let folded: String = folded_chars(c.to_string().as_bytes()).collect();
    let firsts = [c.nfd().next()?, c.nfkd().next()?, folded.nfd().next()?];
    if folded.len() > 3 || !firsts.into_iter().all(stands_alone) {
        return None;
    }
    let mut entry = [0, 0, 0, folded.len() as u8];
    entry[..folded.len()].copy_from_slice(folded.as_bytes());
    Some(entry)
}

/// Whether `c` neither combines nor changes places with what stands before it.
fn stands_alone(c: char) -> bool {
    canonical_combining_class(c) == 0 && is_nfc_quick([c].into_iter()) == IsNormalized::Yes
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Panics if the fast path takes `text[..len]` and folds it otherwise. Says whether it took it.
    fn compare_twins(text: &[u8], len: usize) -> bool {
        let mut room = [0; FAST_FOLD_ROOM];
        let Some(fast_len) = fold_fast(Span::new(text, 0..len), &mut room) else { return false };
        let plain: String = folded_chars(&text[..len]).collect();
        assert_eq!(room[..fast_len], *plain.as_bytes(), "{}", text[..len].escape_ascii());
        true
    }

    #[test]
    fn the_fast_path_agrees() {
        let mut rng = fastrand::Rng::with_seed(12);
        // Latin, accents, Greek, Cyrillic, Indian scripts, Hangul and its parts, signs, kana.
        let ranges = [
            0..0x80,
            0xa0..0x250,
            0x300..0x500,
            0x900..0xc00,
            0x1100..0x1200,
            0x1e00..0x2130,
            0x3040..0x3100,
            0xac00..0xac40,
            0xfb00..0xfb50,
        ];
        let mut taken = 0;
        for _ in 0..10_000 {
            let range = &ranges[rng.usize(..ranges.len())];
            let mut text = String::new();
            for _ in 0..rng.usize(..5) {
                text += ["", "", "E", "@AZ[`az{ Word"][rng.usize(..4)];
                text.extend(char::from_u32(rng.u32(range.clone())));
            }
            let mut text = text.into_bytes();
            if let Some(byte) = text.get_mut(rng.usize(..100)) {
                *byte = rng.u8(..);
            }
            let len = if rng.u8(..8) == 0 { rng.usize(..=text.len()) } else { text.len() };
            taken += usize::from(compare_twins(&text, len));
        }
        assert!(taken > 5000, "{taken}");
    }

    #[test]
    fn names_in_most_scripts_take_it() {
        for name in ["Zoë O’Brien", "İpek Groß", "Nguyễn", "Σοφία", "Ёлка", "太郎", "한글"]
        {
            assert!(compare_twins(name.as_bytes(), name.len()), "{name}");
        }
        assert!(compare_twins(b"\xc9mile", 5));
        assert!(compare_twins("İ".repeat(MAX_LEN / 2).as_bytes(), MAX_LEN));
    }
}
