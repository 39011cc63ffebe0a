//! Cutting an input into chunks of whole records, and then into the parts of its footer.

use super::{Chunk, Source};
use crate::error::{Error, Result};
use crate::memory::KIB;

/// What a source gives next.
pub enum Cut {
    Chunk(Chunk),
    /// The next part of a footer: whole lines, unless one is very long.
    Footer(Chunk),
    /// The start of a record that is over the limit, which the error states.
    TooLong(Chunk, Error),
    End,
}

impl Cut {
    pub fn chunk(&self) -> Option<&Chunk> {
        match self {
            Self::Chunk(chunk) | Self::Footer(chunk) | Self::TooLong(chunk, _) => Some(chunk),
            Self::End => None,
        }
    }
}

/// So much is read of a line that crosses the record limit, to see whether it starts a record.
const LOOKAHEAD: usize = 64 * KIB;

/// A footer that nothing but its place gives away starts within this many bytes of the file's end.
pub const FOOTER_REACH: usize = 8 * KIB;

/// Where the records of one file end. All `bytes` here begin with a record, and may go on.
pub trait Boundaries {
    /// Where the last whole record ends.
    fn last_end(&self, bytes: &[u8]) -> Option<usize>;

    /// Where the file's footer starts, if it does in `bytes`.
    fn footer_start(&self, _bytes: &[u8]) -> Option<usize> {
        None
    }

    /// Whether the last rows may be a footer, which only [`Self::last_rows_len`] can tell.
    fn judges_last_rows(&self) -> bool {
        false
    }

    /// The length of that footer. `bytes` end the file, and are all its records or more than
    /// [`FOOTER_REACH`] of them.
    fn last_rows_len(&self, _bytes: &[u8]) -> usize {
        0
    }

    /// Whether `bytes`, which are whole lines, are whole records if the next line starts one.
    fn may_end(&self, _bytes: &[u8]) -> bool {
        false
    }

    /// Whether `line`, given without its line end, starts a record.
    fn starts_record(&self, _line: &[u8]) -> bool {
        true
    }
}

impl Source<'_> {
    /// About `size` bytes of whole records.
    pub fn cut(&mut self, size: usize, records: &dyn Boundaries) -> Result<Cut> {
        if self.is_in_footer {
            return self.cut_footer(size);
        }
        if records.judges_last_rows() {
            // Read in two steps, the buffer would double, and be too large to use again.
            self.peek(size + FOOTER_REACH)?;
        }
        let whole_records = match self.whole_records(size, |bytes| records.last_end(bytes))? {
            _ if std::mem::take(&mut self.is_end_assumed) && !self.is_at_start(records)? => None,
            None => self.end_near_limit(records)?,
            len => len,
        };
        let len = whole_records.unwrap_or(self.available(self.record_limit() + 1).len());
        let last_rows = self.last_rows_start(len, records)?;
        if let Some(start) = last_rows.or_else(|| records.footer_start(self.available(len))) {
            self.is_in_footer = true;
            return if start == 0 {
                self.cut_footer(size)
            } else {
                Ok(Cut::Chunk(self.take(start)))
            };
        }
        Ok(match whole_records {
            Some(0) => Cut::End,
            Some(len) => Cut::Chunk(self.take(len)),
            None => Cut::TooLong(self.take(len), self.too_long()),
        })
    }

    /// Where the last rows start, if they are a footer and start in the next `len` bytes.
    fn last_rows_start(&mut self, len: usize, records: &dyn Boundaries) -> Result<Option<usize>> {
        if self.last_rows_len.is_none()
            && records.judges_last_rows()
            && let (rest, true) = self.peek(len + FOOTER_REACH)?
        {
            self.last_rows_len = Some(records.last_rows_len(rest));
        }
        let rest = self.available(usize::MAX).len();
        let footer_len = self.last_rows_len.filter(|&footer_len| footer_len > 0);
        Ok(footer_len
            .and_then(|footer_len| rest.checked_sub(footer_len))
            .filter(|&start| start < len))
    }

    /// A log's record ends where a line starts the next, and that line may cross the limit. If it
    /// is long too, the record is taken to end there, and the next cut sees whether it did.
    fn end_near_limit(&mut self, records: &dyn Boundaries) -> Result<Option<usize>> {
        let (ends, limit) = (self.origin.line_ends, self.record_limit());
        let (bytes, is_complete) = self.peek(limit + LOOKAHEAD)?;
        let Some(end) =
            ends.last_end(&bytes[..limit]).filter(|&end| records.may_end(&bytes[..end]))
        else {
            return Ok(None);
        };
        let line = ends.first_line(&bytes[end..]);
        if is_complete || end + line.len() < bytes.len() {
            return Ok(records.starts_record(ends.text(line)).then_some(end));
        }
        self.is_end_assumed = true;
        Ok(Some(end))
    }

    /// Whether the next line starts a record or the footer. One that is too long does neither.
    fn is_at_start(&mut self, records: &dyn Boundaries) -> Result<bool> {
        let ends = self.origin.line_ends;
        Ok(self.peek_line_at(0)?.is_some_and(|line| {
            records.starts_record(ends.text(line)) || records.footer_start(line).is_some()
        }))
    }

    fn cut_footer(&mut self, size: usize) -> Result<Cut> {
        let ends = self.origin.line_ends;
        let (bytes, is_complete) = self.peek(size.max(FOOTER_REACH))?;
        let len = ends.last_end(bytes).filter(|_| !is_complete).unwrap_or(bytes.len());
        Ok(if len == 0 { Cut::End } else { Cut::Footer(self.take(len)) })
    }

    /// The length of about `size` bytes of records. `None` if the first is over the limit.
    fn whole_records(
        &mut self,
        size: usize,
        last_end: impl Fn(&[u8]) -> Option<usize>,
    ) -> Result<Option<usize>> {
        let longest = self.record_limit() + 1;
        let mut too_short = 0;
        let mut len = size.min(longest);
        let mut end = loop {
            let (bytes, is_complete) = self.peek(len)?;
            match if is_complete { Some(bytes.len()) } else { last_end(bytes) } {
                Some(end) => break end,
                None if len == longest => return Ok(None),
                None => too_short = len,
            }
            len = (2 * len).min(longest);
        };
        // Keep a long record from taking as much again in short ones with it.
        while end > too_short + size.max(end / 16) {
            let middle = too_short.midpoint(end);
            match last_end(self.available(middle)) {
                Some(earlier) => end = earlier,
                None => too_short = middle,
            }
        }
        Ok(Some(end))
    }
}
