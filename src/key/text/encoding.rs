//! The bytes of a text key, in byte order or with runs of digits as numbers.
//!
//! A key ends in a zero byte, so the text's own 0 and 1 become `1 1` and `1 2`.

use crate::memory::Buffer;

/// Starts a number, so that it sorts among other text where a digit would.
pub const NUMBER: u8 = b'0';
/// From this many digits on, their count needs more than a byte.
const LONG: usize = u8::MAX as usize;

/// `lowercase` is for ASCII letters alone.
pub fn write_bytes(text: &[u8], lowercase: bool, key: &mut Buffer) {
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

/// Like [`write_bytes`], but runs of digits compare as numbers.
pub fn write_natural(text: &[u8], lowercase: bool, key: &mut Buffer) {
    for run in text.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            write_number(run, key);
        } else {
            write_bytes(run, lowercase, key);
        }
    }
}

/// Writes [`NUMBER`], how many digits there are without leading zeros, and those digits.
pub fn write_number(digits: &[u8], key: &mut Buffer) {
    let zeros = digits.iter().take_while(|&&digit| digit == b'0').count();
    let digits = &digits[zeros..];
    key.extend(&[NUMBER, digits.len().min(LONG) as u8]);
    if digits.len() >= LONG {
        key.extend(&(digits.len() as u32).to_be_bytes());
    }
    key.extend(digits);
}

/// The most bytes that the numbers in `text` take beyond their digits.
pub fn natural_overhead(text: &[u8]) -> usize {
    let numbers = text.split(|byte| !byte.is_ascii_digit()).filter(|digits| !digits.is_empty());
    numbers.map(|digits| if digits.len() < LONG { 2 } else { 2 + size_of::<u32>() }).sum()
}
