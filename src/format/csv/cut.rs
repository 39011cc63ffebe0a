//! Finding the last record end of a chunk, exactly, without reading the chunk.
//!
//! Take the runs of adjacent quotes. An even run never changes whether we are inside a quoted
//! cell. An odd run where a cell could start flips it. After any other odd run we are outside:
//! it either closed a cell or was a stray. So reading backwards to the nearest such run, which is
//! usually the last closing quote, settles the matter, and no chunk is ever scanned twice.
//! Whether a quote or a line end is escaped shows in the bytes just before it.

use std::ops::Range;

use memchr::memrchr;

use super::Dialect;
use crate::input::LineEnds;

/// Where the last whole record ends in `bytes`, which begin with a record.
pub fn last_end(bytes: &[u8], dialect: Dialect, ends: LineEnds) -> Option<usize> {
    let chunk = Chunk { bytes, dialect, ends };
    let mut at = chunk.last_line_end(0..bytes.len())?;
    if !dialect.quoting || !chunk.is_inside(at) {
        return Some(at);
    }
    let mut inside = true;
    loop {
        at = chunk.odd_run_before(at)?;
        inside = if chunk.could_open(at) { !inside } else { chunk.is_inside(at) };
        if inside {
            continue;
        }
        let from = chunk.odd_run_before(at).unwrap_or(0);
        // The quote at `at` shows that a CR just before it is a whole line end.
        if let Some(end) = chunk.last_line_end(from..at + 1) {
            return Some(end);
        }
    }
}

impl Dialect {
    /// Whether the line at `start` is outside every quoted cell. `bytes` begin with a record.
    pub fn starts_row(self, bytes: &[u8], start: usize, ends: LineEnds) -> bool {
        // Only the byte after a CR shows that it is a whole line end.
        let seen = start + usize::from(ends == LineEnds::Cr);
        start == 0 || last_end(&bytes[..seen], self, ends).is_some_and(|end| end >= start)
    }
}

struct Chunk<'a> {
    bytes: &'a [u8],
    dialect: Dialect,
    ends: LineEnds,
}

impl Chunk<'_> {
    /// The position after the last line end in `range` that is not escaped.
    fn last_line_end(&self, mut range: Range<usize>) -> Option<usize> {
        loop {
            let end = range.start + self.ends.last_end(&self.bytes[range.clone()])?;
            if !self.dialect.is_escaped(self.bytes, end - 1) {
                return Some(end);
            }
            range.end = end - 1;
        }
    }

    fn is_inside(&self, mut at: usize) -> bool {
        let mut inside = false;
        while let Some(run) = self.odd_run_before(at)
            && self.could_open(run)
        {
            at = run;
            inside = !inside;
        }
        inside
    }

    /// Where the last odd run before `at` starts. An escaped quote is no part of a run.
    fn odd_run_before(&self, mut at: usize) -> Option<usize> {
        let quote = self.dialect.quote;
        loop {
            let end = memrchr(quote, &self.bytes[..at])? + 1;
            at = end - self.bytes[..end].iter().rev().take_while(|&&byte| byte == quote).count();
            let start = at + usize::from(self.dialect.is_escaped(self.bytes, at));
            if (end - start) % 2 == 1 {
                return Some(start);
            }
        }
    }

    fn could_open(&self, run: usize) -> bool {
        let is_text = |&byte: &u8| !self.dialect.is_padding(byte);
        let Some(before) = self.bytes[..run].iter().rposition(is_text) else { return true };
        self.dialect.ends_cell(self.bytes[before], self.ends)
            && !self.dialect.is_escaped(self.bytes, before)
    }
}
