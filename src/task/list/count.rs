//! The optional count at the top of a list.

use super::typed::{is_separator, words};
use crate::error::{Error, Result, printable};
use crate::format::csv::unquoted;
use crate::format::text::trim;
use crate::input::Source;

/// The first line that is not blank.
pub enum Opening {
    Count(String),
    CountAndWords,
    Other,
}

impl Opening {
    pub fn of(text: &[u8], pastes: bool) -> Self {
        match count_in(text) {
            Some(digits) => Self::Count(digits),
            None if pastes && words(text).next().and_then(count_in).is_some() => {
                Self::CountAndWords
            }
            None => Self::Other,
        }
    }
}

/// Whether only blank lines follow the next `len` bytes.
pub fn is_sole_line(source: &mut Source, len: usize) -> Result<bool> {
    let mut ahead = 256;
    loop {
        let (bytes, complete) = source.peek(len + ahead)?;
        let blank = bytes[len..].iter().all(|&byte| is_separator(byte) || byte == b'\n');
        if !blank || complete || ahead > source.record_limit() {
            return Ok(blank);
        }
        ahead *= 2;
    }
}

/// A count stays text: it is only ever compared, and may have any number of digits.
pub struct Count {
    pub digits: String,
    pub file: String,
    pub line: u64,
}

impl Count {
    pub fn verify(&self, records: u64) -> Result<()> {
        if self.digits == records.to_string() {
            return Ok(());
        }
        Err(Error::bad_input(format!(
            "the count line says {} records, but the file has {records}",
            self.digits
        ))
        .note("the file may be cut off or doubled; if it is whole, correct or delete the count")
        .at(&self.file, self.line))
    }
}

/// The number that `text` is, without leading zeros.
pub fn count_in(text: &[u8]) -> Option<String> {
    let digits = unquoted(text);
    let digits = trim(&digits);
    let significant =
        digits.iter().position(|&digit| digit != b'0').unwrap_or(digits.len().checked_sub(1)?);
    digits.iter().all(u8::is_ascii_digit).then(|| printable(&digits[significant..], 40))
}
