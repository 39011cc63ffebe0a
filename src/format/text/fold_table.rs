//! Folding text a character at a time, from a table that the plain twin fills.
//!
//! That is exact when no character can combine with the one before it, as in nearly all text that
//! is not written with separate accents.

use std::iter;
use std::sync::OnceLock;

use caseless::Caseless;
use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use crate::memory::Span;

/// The size of the buffer that [`fold_fast`] writes to.
pub const FOLD_BUFFER_LEN: usize = 256;
/// The longest text that it takes. Folding can make text half as long again.
const MAX_LEN: usize = 160;

/// A character's folded bytes, then how many they are: 0 if it needs the plain twin.
type Folded = [u8; 4];

/// The characters below U+10000, in pages that are filled when first met.
static PAGES: [OnceLock<Box<[Folded; 64]>>; 1024] = [const { OnceLock::new() }; 1024];

/// Writes `text` folded to `buffer`, and gives its length. It takes no text with a control character.
/// The text is UTF-8, unless `single_bytes` gives the character of each byte.
#[inline(always)]
pub fn fold_fast(
    text: Span,
    single_bytes: Option<&[char; 256]>,
    buffer: &mut [u8; FOLD_BUFFER_LEN],
) -> Option<usize> {
    // Spaces at either end are left to the plain twin, which may trim them.
    if text.len() > MAX_LEN || matches!(text.bytes(), [b' ', ..] | [.., b' ']) {
        return None;
    }
    // The loop below ends at a branch that text of varying length leaves to chance.
    if let Some(bytes) = text.within::<64>().filter(|_| single_bytes.is_none()) {
        let len = text.len() as u8;
        let is_other = |(&byte, at): (&u8, u8)| (at < len) & (byte.cast_signed() < b' ' as i8);
        if !bytes.iter().zip(0..64).fold(false, |any, byte| any | is_other(byte)) {
            *buffer.first_chunk_mut()? = bytes.map(|byte| byte.to_ascii_lowercase());
            return Some(text.len());
        }
    }
    let mut read = 0;
    let mut written = 0;
    loop {
        let rest = text.part(read..text.len());
        let (lowercase, ascii_len) = lower_ascii(rest.load());
        *buffer.get_mut(written..)?.first_chunk_mut()? = lowercase;
        if ascii_len >= rest.len() {
            return Some(written + rest.len());
        }
        read += ascii_len;
        written += ascii_len;
        if ascii_len == lowercase.len() {
            continue;
        }
        let rest = &rest.bytes()[ascii_len..];
        let (code, char_len) = match single_bytes {
            Some(characters) => (characters[usize::from(rest[0])] as usize, 1),
            None => first_code(rest)?,
        };
        // The plain twin may trim a no-break space.
        let folded = look_up(code).filter(|_| code > 0xa0)?;
        *buffer.get_mut(written..)?.first_chunk_mut()? = folded;
        read += char_len;
        written += usize::from(folded[3]);
    }
}

/// Hands over any `text` folded, in UTF-8, a character or three at a time. The plain twin gets only
/// the characters that may combine.
#[inline]
pub fn fold_each(text: &[u8], mut take: impl FnMut(&[u8])) {
    let (utf8, rest) = split_utf8(text);
    let mut chars = utf8.chars().map(|c| (c, look_up(c as usize))).peekable();
    while let Some((first, folded)) = chars.next() {
        let is_followed = chars.peek().is_some_and(|(_, next)| next.is_none());
        if let Some(folded) = folded.filter(|_| !is_followed) {
            take(&folded[..usize::from(folded[3])]);
            continue;
        }
        let later = iter::from_fn(|| Some(chars.next_if(|(_, next)| next.is_none())?.0));
        for c in fold_chars(iter::once(first).chain(later)) {
            take(c.encode_utf8(&mut [0; 4]).as_bytes());
        }
    }
    rest.chunks(1).for_each(take);
}

/// The plain twin, for the UTF-8 that `text` starts with. It needs little memory, however long
/// that is.
pub fn folded_chars(text: &[u8]) -> impl Iterator<Item = char> {
    fold_chars(split_utf8(text).0.chars())
}

fn fold_chars(chars: impl Iterator<Item = char>) -> impl Iterator<Item = char> {
    let plain_space = |c| if c == '\u{a0}' { ' ' } else { c };
    // Normalising holds a whole run of accents, so `stream_safe` ends a run after thirty.
    chars.stream_safe().nfd().default_case_fold().nfc().map(plain_space)
}

/// The UTF-8 that `text` starts with, and the rest. Values come trimmed of plain spaces, but a
/// no-break space may have hidden some, so text that is all UTF-8 is trimmed again.
pub fn split_utf8(text: &[u8]) -> (&str, &[u8]) {
    let utf8 = text.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let rest = &text[utf8.len()..];
    let is_trimmed = rest.is_empty() && !utf8.is_ascii();
    (if is_trimmed { utf8.trim_matches([' ', '\u{a0}']) } else { utf8 }, rest)
}

#[inline(always)]
fn look_up(code: usize) -> Option<Folded> {
    let folded = PAGES.get(code / 64)?.get_or_init(|| fill_page(code / 64))[code % 64];
    (folded[3] > 0).then_some(folded)
}

/// Gives the eight bytes in lower case, and how many of them, from the first on, are ASCII and no
/// control characters.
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
fn fill_page(page: usize) -> Box<[Folded; 64]> {
    let entry = |offset| char::from_u32((64 * page + offset) as u32).and_then(entry_of);
    Box::new(std::array::from_fn(|offset| entry(offset).unwrap_or_default()))
}

/// `None` for a character that may combine with another, or whose folded form is too long.
fn entry_of(c: char) -> Option<Folded> {
    let folded: String = fold_chars(iter::once(c)).collect();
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
    use crate::input::Encoding;

    /// Panics if the table folds `text[..len]` otherwise. Says whether [`fold_fast`] took it.
    fn compare_twins(text: &[u8], len: usize) -> bool {
        let mut plain = folded_chars(&text[..len]).collect::<String>().into_bytes();
        plain.extend(split_utf8(&text[..len]).1);
        let mut each = Vec::new();
        fold_each(&text[..len], |character| each.extend_from_slice(character));
        assert_eq!(each, plain, "{}", text[..len].escape_ascii());
        let mut buffer = [0; FOLD_BUFFER_LEN];
        let Some(fast_len) = fold_fast(Span::new(text, 0..len), None, &mut buffer) else {
            return false;
        };
        assert_eq!(buffer[..fast_len], plain, "{}", text[..len].escape_ascii());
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
        assert!(taken > 4000, "{taken}");
    }

    #[test]
    fn single_bytes_fold_as_their_decoded_text_does() {
        let mut rng = fastrand::Rng::with_seed(13);
        let mut taken = 0;
        for name in ["windows-1252", "windows-1251", "windows-1253", "windows-1258"] {
            let encoding = Encoding::named(name).unwrap();
            let table = encoding.single_byte_table().unwrap();
            for _ in 0..2000 {
                let byte = |_| if rng.u8(..3) == 0 { rng.u8(..) } else { b'A' };
                let text: Vec<u8> = (0..9).map(byte).collect();
                let mut buffer = [0; FOLD_BUFFER_LEN];
                let Some(len) = fold_fast(text[..].into(), Some(&table), &mut buffer) else {
                    continue;
                };
                let plain: String = folded_chars(&encoding.decode(&text)).collect();
                assert_eq!(buffer[..len], *plain.as_bytes(), "{}", text.escape_ascii());
                taken += 1;
            }
        }
        assert!(taken > 2000, "{taken}");
    }

    #[test]
    fn names_in_most_scripts_take_it() {
        for name in ["Zoë O’Brien", "İpek Groß", "Nguyễn", "Σοφία", "Ёлка", "太郎", "한글"]
        {
            assert!(compare_twins(name.as_bytes(), name.len()), "{name}");
        }
        assert!(compare_twins("İ".repeat(MAX_LEN / 2).as_bytes(), MAX_LEN));
    }
}
