//! Text keys.

pub(super) mod encoding;
pub(super) mod short;
#[cfg(test)]
mod tests;

pub use encoding::escape;

use super::definition::TextStyle;
use super::key_type::{Encoded, KeyError, KeyType};
use crate::error::Error;
use crate::format::Value;
use crate::format::text::fold_each;
use crate::input::has_stray_bytes;
use crate::memory::{Buffer, KIB, Span};
use crate::time::TimeShape;

/// How much folded text is held at a time.
const PIECE: usize = 4 * KIB;

#[derive(Clone)]
pub(super) struct TextKey(pub TextStyle);

impl KeyType for TextKey {
    #[inline(always)]
    fn encode(&self, value: Value, key: &mut Buffer) -> Encoded {
        if !short::encode(value.text, self.0, key) {
            if !self.accepts(value.text.bytes()) {
                return Err(KeyError::Malformed);
            }
            encode_plain(value.text.bytes(), self.0, key);
        }
        Ok(TimeShape::NONE)
    }

    fn key_len_at_most(&self, value: &[u8]) -> usize {
        let mut len = 1;
        in_pieces(value, self.0, |piece| {
            len += piece.len() + memchr::memchr2_iter(0, 1, piece).count();
            if self.0.natural {
                len += encoding::natural_overhead(piece);
            }
        });
        len
    }

    fn accepts(&self, value: &[u8]) -> bool {
        !(self.0.nocase && has_stray_bytes(value))
    }

    fn recognises(&self, _: &[u8]) -> bool {
        false
    }

    fn explain(&self, _: KeyError, _: &[u8], subject: &str) -> Error {
        not_text(subject)
    }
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

/// Appends the key of `text` in byte order.
#[inline]
pub(super) fn write_exact(text: Span, key: &mut Buffer) {
    if !short::encode(text, TextStyle::default(), key) {
        encode_plain(text.bytes(), TextStyle::default(), key);
    }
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
