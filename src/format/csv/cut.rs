//! Finding the last record end of a chunk, exactly, without reading the chunk.
//!
//! Take the runs of adjacent quotes. An even run never changes whether we are inside a quoted
//! cell. An odd run where a cell could start flips it. After any other odd run we are outside:
//! it either closed a cell or was a stray. So reading backwards to the nearest such run, which is
//! usually the last closing quote, settles the matter, and no chunk is ever scanned twice.

use memchr::memrchr;

use super::Dialect;
use crate::input::LineEnds;

/// Where the last whole record ends in `bytes`, which begin with a record.
pub fn last_end(bytes: &[u8], dialect: Dialect, ends: LineEnds) -> Option<usize> {
    let quotes = Quotes { bytes, dialect, ends };
    let mut at = ends.last_end(bytes)?;
    if !dialect.quoting || !quotes.is_inside(at) {
        return Some(at);
    }
    let mut inside = true;
    loop {
        let run = quotes.odd_run_before(at)?;
        inside = if quotes.could_open(run) { !inside } else { quotes.is_inside(run) };
        at = run;
        let from = quotes.odd_run_before(at).unwrap_or(0);
        // The quote at `at` shows that a CR just before it is a whole line end.
        if !inside && let Some(end) = ends.last_end(&bytes[from..=at]) {
            return Some(from + end);
        }
    }
}

struct Quotes<'a> {
    bytes: &'a [u8],
    dialect: Dialect,
    ends: LineEnds,
}

impl Quotes<'_> {
    fn is_inside(&self, mut at: usize) -> bool {
        let mut inside = false;
        while let Some(run) = self.odd_run_before(at).filter(|&run| self.could_open(run)) {
            (at, inside) = (run, !inside);
        }
        inside
    }

    /// Where the last odd run before `at` starts.
    fn odd_run_before(&self, mut at: usize) -> Option<usize> {
        loop {
            let end = memrchr(b'"', &self.bytes[..at])? + 1;
            let len = self.bytes[..end].iter().rev().take_while(|&&byte| byte == b'"').count();
            at = end - len;
            if len % 2 == 1 {
                return Some(at);
            }
        }
    }

    fn could_open(&self, run: usize) -> bool {
        let before = self.bytes[..run].iter().rfind(|&&byte| !self.dialect.is_padding(byte));
        before.is_none_or(|&byte| byte == self.dialect.separator || self.ends.is_end(byte))
    }
}
