//! Text keys. A key ends in a zero byte, so the text's own 0 and 1 become `1 1` and `1 2`.

mod fast;
pub(super) mod natural;
#[cfg(test)]
mod tests;

pub use fast::{SHORT, short_key};

use super::definition::TextStyle;
use super::key_type::{Encoded, KeyError, KeyType};
use crate::error::Error;
use crate::format::Value;
use crate::format::text::folded_chars;
use crate::memory::{Buffer, KIB};
use crate::time::TimeFacts;

#[derive(Clone)]
pub(super) struct TextKey(pub TextStyle);

impl KeyType for TextKey {
    #[inline(always)]
    fn encode(&self, value: Value, key: &mut Buffer) -> Encoded {
        if !fast::encode(value.text, self.0, key) {
            encode_plain(value.text.bytes(), self.0, key);
        }
        Ok(TimeFacts::NONE)
    }

    /// Escapes double a byte. Folding can triple a character, and so can `natural` a lone digit.
    fn max_key_len(&self, value_len: usize) -> usize {
        let factor = if self.0 == TextStyle::default() { 2 } else { 3 };
        factor * value_len + 1
    }

    fn accepts(&self, _: &[u8]) -> bool {
        true
    }

    fn is_hit(&self, _: &[u8]) -> bool {
        false
    }

    fn explain(&self, _: KeyError, _: &[u8], subject: &str) -> Error {
        never_refused(subject)
    }
}

/// Any bytes are text, so no user sees this.
pub(super) fn never_refused(subject: &str) -> Error {
    Error::bad_input(format!("{subject} is not text"))
}

#[inline(never)]
fn encode_plain(text: &[u8], style: TextStyle, key: &mut Buffer) {
    if style.nocase && !text.is_ascii() {
        write_folded(text, style, key);
    } else {
        write(text, style, key);
    }
    key.push(0);
}

/// Folds a piece at a time, so that a huge cell is not held again beside its key.
fn write_folded(text: &[u8], style: TextStyle, key: &mut Buffer) {
    // Spare room is free, but growing step by step would hold the key twice.
    key.room(TextKey(style).max_key_len(text.len()));
    let mut piece = String::new();
    for c in folded_chars(text) {
        if piece.len() >= 4 * KIB && !(style.natural && c.is_ascii_digit()) {
            write(piece.as_bytes(), style, key);
            piece.clear();
        }
        piece.push(c);
    }
    write(piece.as_bytes(), style, key);
}

/// Under `nocase`, `text` is ASCII or has been folded.
fn write(text: &[u8], style: TextStyle, key: &mut Buffer) {
    if style.natural {
        natural::write(text, style.nocase, key);
    } else {
        write_bytes(text, style.nocase, key);
    }
}

fn write_bytes(text: &[u8], lowercase: bool, key: &mut Buffer) {
    let start = key.len();
    escape(text, key);
    if lowercase {
        key[start..].make_ascii_lowercase();
    }
}

/// Appends `text` in a form that has no zero byte and sorts the same.
#[inline]
pub fn escape(mut text: &[u8], key: &mut Buffer) {
    while let Some(at) = memchr::memchr2(0, 1, text) {
        key.extend(&text[..at]);
        key.extend(&[1, text[at] + 1]);
        text = &text[at + 1..];
    }
    key.extend(text);
}
