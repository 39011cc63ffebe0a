//! Lines, found with memchr.

use std::ops::Range;

use crate::cpu::Vectors;
use crate::input::LineEnds;

/// One line of a chunk.
#[derive(Clone, Copy)]
pub struct Line {
    pub start: usize,
    /// Before the line end.
    pub text_end: usize,
    /// After the line end.
    pub end: usize,
}

impl Line {
    #[inline(always)]
    pub fn text(self) -> Range<usize> {
        self.start..self.text_end
    }

    #[inline(always)]
    pub fn whole(self) -> Range<usize> {
        self.start..self.end
    }

    #[inline(always)]
    pub fn has_end(self) -> bool {
        self.text_end < self.end
    }

    /// The line at `start`, if it ends in LF or CRLF. The fast path of [`Self::at`].
    #[inline(always)]
    pub fn ending_in_lf(chunk: &[u8], start: usize, vectors: impl Vectors) -> Option<Self> {
        let line_feed = start + vectors.find_line_feed(&chunk[start..])?;
        let crlf = line_feed > start && chunk[line_feed - 1] == b'\r';
        Some(Self { start, text_end: line_feed - usize::from(crlf), end: line_feed + 1 })
    }

    pub fn at(chunk: &[u8], start: usize, ends: LineEnds) -> Self {
        let line = ends.first_line(&chunk[start..]);
        Self { start, text_end: start + ends.text(line).len(), end: start + line.len() }
    }
}
