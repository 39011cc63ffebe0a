//! Text in which runs of digits compare as numbers.

use super::write_bytes;
use crate::memory::Buffer;

/// Starts a number, so that it sorts among other text where a digit would.
pub const NUMBER: u8 = b'0';
/// From this many digits on, their count needs more than a byte.
const LONG: usize = u8::MAX as usize;

/// `lowercase` is for ASCII letters alone.
pub fn write(text: &[u8], lowercase: bool, key: &mut Buffer) {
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
pub fn overhead(text: &[u8]) -> usize {
    let numbers = text.split(|byte| !byte.is_ascii_digit()).filter(|digits| !digits.is_empty());
    numbers.map(|digits| if digits.len() < LONG { 2 } else { 2 + size_of::<u32>() }).sum()
}
