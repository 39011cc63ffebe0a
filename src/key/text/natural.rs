//! Text in which runs of digits compare as numbers.

use super::write_bytes;
use crate::memory::Buffer;

/// Starts a number, so that it sorts among other text where a digit would.
pub const NUMBER: u8 = b'0';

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
    key.extend(&[NUMBER, digits.len().min(255) as u8]);
    if digits.len() >= 255 {
        key.extend(&(digits.len() as u32).to_be_bytes());
    }
    key.extend(digits);
}
