//! What stands above a list's records, and is dropped.

use super::count::{Count, count_in};
use crate::error::Result;
use crate::format::csv::declared_separator;
use crate::input::Source;
use crate::task::typed::content;

#[derive(Default)]
pub struct ListPreamble {
    pub count: Option<Count>,
    /// The separator in Excel's `sep=;`.
    pub declared: Option<u8>,
    /// Its lines, but for the count.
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
                    if self.count.is_none() && !matches!(digits.parse(), Ok(1900..2100)) =>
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
        match &self.count {
            Some(count) => count.verify(records),
            None => Ok(()),
        }
    }
}
