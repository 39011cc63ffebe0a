//! What stands above a list's records, and is dropped: titles, and the optional count.

use std::ops::Range;

use crate::error::{Error, Result, printable};
use crate::format::csv::{declared_separator, unquoted};
use crate::format::text::trim;
use crate::input::{Encoding, Source};
use crate::task::separators::{content, is_separator, with_plain_spaces, words};

/// Among titles, such a number is a year and not a count.
const YEARS: Range<u32> = 1900..2100;

#[derive(Default)]
pub struct ListPreamble {
    pub count: Option<Count>,
    /// The separator in Excel's `sep=;`.
    pub declared: Option<u8>,
    /// How many lines were dropped. The count line is not among them.
    pub dropped: u64,
}

impl ListPreamble {
    /// Moves past blank lines, `sep=;`, and a count if there has been none.
    pub fn take_count(&mut self, source: &mut Source) -> Result<()> {
        let ends = source.origin.line_ends;
        loop {
            // The scan will say more of a line that is too long.
            let line = source.peek_line_at(0)?.unwrap_or_default();
            let len = line.len();
            let text = ends.text(line);
            if len == 0 {
                return Ok(());
            } else if content(text).is_empty() {
                self.dropped += 1;
            } else if let Some(separator) =
                declared_separator(text).filter(|_| self.count.is_none())
            {
                self.declared = Some(separator);
                self.dropped += 1;
            } else if let Some(digits) = count_in(content(text)).filter(|_| self.count.is_none()) {
                self.count = Some(Count::new(digits, source));
            } else {
                return Ok(());
            }
            source.consume(len);
        }
    }

    /// Moves past `len` bytes of titles. A number among them is the count, unless it may be a year.
    pub fn take_titles(&mut self, source: &mut Source, mut len: usize) -> Result<()> {
        let ends = source.origin.line_ends;
        while len > 0 {
            let line = source.peek_line()?;
            let line_len = line.len();
            match count_in(content(ends.text(line))) {
                Some(digits)
                    if self.count.is_none()
                        && !digits.parse().is_ok_and(|number| YEARS.contains(&number)) =>
                {
                    self.count = Some(Count::new(digits, source));
                }
                _ => self.dropped += 1,
            }
            source.consume(line_len);
            len -= line_len;
        }
        Ok(())
    }

    /// Fails if there was a count, and it is not `records`.
    pub fn verify(&self, records: u64) -> Result<()> {
        let Some(Count { digits, file, line }) = &self.count else { return Ok(()) };
        if *digits == records.to_string() {
            return Ok(());
        }
        let cause = format!("the count line says {digits} records, but the file has {records}");
        let remedy =
            "the file may be cut off or doubled; if it is whole, correct or delete the count";
        Err(Error::bad_input(cause).note(remedy).at(file, *line))
    }
}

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
}

/// The number that `text` is, without leading zeros.
pub fn count_in(text: &[u8]) -> Option<String> {
    if text.first().is_some_and(u8::is_ascii_alphabetic) {
        return None;
    }
    let spaced = with_plain_spaces(text, Encoding::default());
    let digits = unquoted(spaced.as_deref().unwrap_or(text));
    let digits = trim(&digits);
    let significant =
        digits.iter().position(|&digit| digit != b'0').unwrap_or(digits.len().checked_sub(1)?);
    digits.iter().all(u8::is_ascii_digit).then(|| printable(&digits[significant..], 40))
}
