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

impl Source<'_> {
    /// About `size` bytes of whole records. In bytes that begin with a record, `last_end` finds
    /// where the last whole one ends, and `footer_start` where the records end for good.
    pub fn cut(
        &mut self,
        size: usize,
        last_end: impl Fn(&[u8]) -> Option<usize>,
        footer_start: impl Fn(&[u8]) -> Option<usize>,
    ) -> Result<Cut> {
        if self.is_in_footer {
            return self.cut_footer(size);
        }
        let whole_records = self.whole_records(size, last_end)?;
        let len = whole_records.unwrap_or(self.record_limit() + 1);
        if let Some(start) = footer_start(self.available(len)) {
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

    fn cut_footer(&mut self, size: usize) -> Result<Cut> {
        let ends = self.origin.line_ends;
        let (bytes, is_complete) = self.peek(size.max(4 * KIB))?;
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
