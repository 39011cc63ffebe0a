//! Text keys.

pub(super) mod encoding;
pub(super) mod short;
#[cfg(test)]
mod tests;

pub use encoding::escape;

use super::definition::TextStyle;
use crate::error::Error;
use crate::format::text::fold_each;
use crate::input::has_stray_bytes;
use crate::memory::{Buffer, KIB, Span};

/// How much folded text is held at a time.
const PIECE: usize = 4 * KIB;

/// It fails only if `style` needs the meaning of stray bytes.
#[inline(always)]
pub(super) fn encode(text: Span, style: TextStyle, key: &mut Buffer) -> Option<()> {
    if !short::encode(text, style, key) {
        if style.nocase && has_stray_bytes(text.bytes()) {
            return None;
        }
        encode_plain(text.bytes(), style, key);
    }
    Some(())
}

/// Appends the key of `text` in byte order.
#[inline]
pub(super) fn write_exact(text: Span, key: &mut Buffer) {
    encode(text, TextStyle::default(), key);
}

pub(super) fn key_len_at_most(text: &[u8], style: TextStyle) -> usize {
    let mut len = 1;
    in_pieces(text, style, |piece| {
        len += piece.len() + memchr::memchr2_iter(0, 1, piece).count();
        if style.natural {
            len += encoding::natural_overhead(piece);
        }
    });
    len
}

/// The message for a value with stray bytes, where their meaning is needed.
pub(super) fn not_text(subject: &str) -> Error {
    Error::bad_input(format!("{subject} has bytes whose meaning is not known"))
}

#[inline(never)]
fn encode_plain(text: &[u8], style: TextStyle, key: &mut Buffer) {
    // Growing would hold a huge key twice, and capacity costs nothing until it is used. Folded text may
    // be three times as long, and its record follows.
    key.spare(if style.nocase { 4 * text.len() + PIECE } else { text.len() });
    in_pieces(text, style, |piece| {
        if style.natural {
            encoding::write_natural(piece, style.nocase, key);
        } else {
            encoding::write_bytes(piece, style.nocase, key);
        }
    });
    key.push(0);
}

/// Hands over `text`, folded if `style` asks for more than ASCII's lower case. It comes in pieces
/// that part no number, so that a huge cell is not held again beside its key.
pub(super) fn in_pieces(text: &[u8], style: TextStyle, mut take: impl FnMut(&[u8])) {
    if !style.nocase || text.is_ascii() {
        return take(text);
    }
    let mut piece = Vec::new();
    fold_each(text, |character| {
        if piece.len() >= PIECE && !(style.natural && character[0].is_ascii_digit()) {
            take(&piece);
            piece.clear();
        }
        for &byte in character {
            piece.push(byte);
        }
    });
    take(&piece);
}

/// Hands over, in pieces, the text whose key in byte order starts `key`. Gives that key's length.
pub fn unescape(key: &[u8], mut take: impl FnMut(&[u8])) -> usize {
    let end = memchr::memchr(0, key).unwrap_or(key.len());
    let mut text = &key[..end];
    while let Some(at) = memchr::memchr(1, text) {
        take(&text[..at]);
        take(&[text[at + 1] - 1]);
        text = &text[at + 2..];
    }
    take(text);
    key.len().min(end + 1)
}
