//! The fast paths, for short text that needs no escapes.

use super::encoding::NUMBER;
use crate::format::text::{FOLD_BUFFER_LEN, fold_fast};
use crate::key::definition::TextStyle;
use crate::memory::{Buffer, Span};

/// How many bytes [`short_key`] may write. It takes only shorter text.
pub const SHORT: usize = 64;

/// Appends the key of `text`, or returns false and appends nothing.
#[inline(always)]
pub fn encode(text: Span, style: TextStyle, key: &mut Buffer) -> bool {
    let len = write(text, style, key.fixed_spare());
    key.advance(len.unwrap_or(0));
    len.is_some()
}

/// Writes the key of `text` to `out`, and gives its length.
#[inline(always)]
pub fn write(text: Span, style: TextStyle, out: &mut [u8; 256]) -> Option<usize> {
    match (style.nocase, style.natural) {
        (false, false) => short_key(text, false, out.first_chunk_mut()?),
        (false, true) => natural_key(text.bytes(), out),
        (true, false) => folded_utf8_key(text, out),
        (true, true) => folded_natural_key(text, out),
    }
}

/// Writes the key of `text` in byte order to `out`, and gives its length.
#[inline(always)]
pub fn short_key(text: Span, descending: bool, out: &mut [u8; SHORT]) -> Option<usize> {
    let bytes = text.within::<SHORT>()?;
    // Looking past the text's end too spares a branch on its length.
    let least = bytes.iter().fold(u8::MAX, |least, &byte| least.min(byte));
    if least < 2 || text.len() >= SHORT {
        return None;
    }
    let flip = if descending { 0xff } else { 0 };
    *out = bytes.map(|byte| byte ^ flip);
    out[text.len()] = flip;
    Some(text.len() + 1)
}

/// No text that [`fold_fast`] takes needs an escape.
#[inline(always)]
fn folded_key(
    text: Span,
    single_bytes: Option<&[char; 256]>,
    out: &mut [u8; FOLD_BUFFER_LEN],
) -> Option<usize> {
    let len = fold_fast(text, single_bytes, out)?;
    *out.get_mut(len)? = 0;
    Some(len + 1)
}

#[inline]
fn folded_utf8_key(text: Span, out: &mut [u8; FOLD_BUFFER_LEN]) -> Option<usize> {
    folded_key(text, None, out)
}

#[inline(never)]
pub fn folded_single_byte_key(
    text: Span,
    characters: &[char; 256],
    out: &mut [u8; FOLD_BUFFER_LEN],
) -> Option<usize> {
    folded_key(text, Some(characters), out)
}

#[inline(never)]
fn folded_natural_key(text: Span, out: &mut [u8; 256]) -> Option<usize> {
    let mut folded = [0; FOLD_BUFFER_LEN];
    let len = fold_fast(text, None, &mut folded)?;
    natural_key(&folded[..len], out)
}

/// Places in `out` are bytes, which spares the loop its bounds checks.
#[inline]
fn natural_key(text: &[u8], out: &mut [u8; 256]) -> Option<usize> {
    if text.len() >= SHORT {
        return None;
    }
    let mut len = 0u8;
    // Where the length of the current number stands.
    let mut number = None;
    for &byte in text {
        if !byte.is_ascii_digit() {
            if byte < 2 {
                return None;
            }
            number = None;
        } else {
            let digit_count = *number.get_or_insert_with(|| {
                out[usize::from(len)] = NUMBER;
                out[usize::from(len) + 1] = 0;
                len += 2;
                usize::from(len - 1)
            });
            if byte == b'0' && out[digit_count] == 0 {
                continue;
            }
            out[digit_count] += 1;
        }
        out[usize::from(len)] = byte;
        len += 1;
    }
    out[usize::from(len)] = 0;
    Some(usize::from(len) + 1)
}
