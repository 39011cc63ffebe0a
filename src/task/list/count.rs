//! The optional count at the top of a list.

use crate::error::{Error, Result, printable};
use crate::format::csv::unquoted;
use crate::format::text::trim;
use crate::input::Source;
use crate::task::typed::{content, is_separator, with_plain_spaces, words};

/// Whether the next line starts with a count, and only blank lines follow it.
pub fn is_pasted(source: &mut Source) -> Result<bool> {
    let ends = source.origin.line_ends;
    let line = source.peek_line()?;
    let len = line.len();
    if words(content(ends.text(line))).next().and_then(count_in).is_none() {
        return Ok(false);
    }
    let mut ahead = 256;
    loop {
        let (bytes, is_complete) = source.peek(len + ahead)?;
        let is_blank = bytes[len..].iter().all(|&byte| is_separator(byte) || byte == b'\n');
        if !is_blank || is_complete || ahead > source.record_limit() {
            return Ok(is_blank);
        }
        ahead *= 2;
    }
}

/// A count stays text: it is only ever compared, and may have any number of digits.
pub struct Count {
    digits: String,
    file: String,
    line: u64,
}

impl Count {
    /// The count in the next line of `source`.
    pub fn new(digits: String, source: &Source) -> Self {
        Self { digits, file: source.origin.name.clone(), line: source.line }
    }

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
    if text.first().is_some_and(u8::is_ascii_alphabetic) {
        return None;
    }
    let spaced = with_plain_spaces(text);
    let digits = unquoted(spaced.as_deref().unwrap_or(text));
    let digits = trim(&digits);
    let significant =
        digits.iter().position(|&digit| digit != b'0').unwrap_or(digits.len().checked_sub(1)?);
    digits.iter().all(u8::is_ascii_digit).then(|| printable(&digits[significant..], 40))
}
