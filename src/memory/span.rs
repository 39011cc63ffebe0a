//! Reading and copying short byte strings at a fixed width.

use std::ops::Range;

/// Some bytes, and whatever follows them in their buffer.
///
/// Loading or copying a fixed width and ignoring the excess is far cheaper than branching on a
/// length. A span allows that safely, and falls back to exact work at the buffer's end.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    padded: &'a [u8],
    len: usize,
}

impl<'a> Span<'a> {
    #[inline(always)]
    pub fn new(buffer: &'a [u8], range: Range<usize>) -> Self {
        Self { padded: &buffer[range.start..], len: range.end - range.start }
    }

    #[inline(always)]
    pub fn bytes(self) -> &'a [u8] {
        &self.padded[..self.len]
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn part(self, range: Range<usize>) -> Self {
        Self::new(self.padded, range)
    }

    /// The span and what follows it, as `N` bytes, if it is no longer and there are that many.
    #[inline(always)]
    pub fn within<const N: usize>(self) -> Option<&'a [u8; N]> {
        self.padded.first_chunk().filter(|_| self.len <= N)
    }

    /// The `N` bytes at `at`, in the span or after it, if there are that many.
    #[inline(always)]
    pub fn array_at<const N: usize>(self, at: usize) -> Option<&'a [u8; N]> {
        array_at(self.padded, at)
    }

    /// The first `N` bytes, of which those past the span's end are arbitrary.
    #[inline(always)]
    pub fn load<const N: usize>(self) -> [u8; N] {
        match self.padded.first_chunk() {
            Some(bytes) => *bytes,
            None => zero_padded(self.padded),
        }
    }
}

/// Copies `from[range]` to `to[at..]`, and may overwrite up to `WIDTH` bytes there, but none from
/// `limit` on.
#[inline(always)]
pub fn copy_short<const WIDTH: usize>(
    from: &[u8],
    range: Range<usize>,
    to: &mut [u8],
    at: usize,
    limit: usize,
) {
    let fits = range.end - range.start <= WIDTH && at + WIDTH <= limit;
    match (array_at::<WIDTH>(from, range.start), to.get_mut(at..at + WIDTH)) {
        (Some(from), Some(to)) if fits => to.copy_from_slice(from),
        _ => copy_exactly(&from[range], &mut to[at..]),
    }
}

/// The `N` bytes at `at`, if there are that many.
#[inline(always)]
pub fn array_at<const N: usize>(bytes: &[u8], at: usize) -> Option<&[u8; N]> {
    // In this form a loop is left with one comparison.
    if at > bytes.len().checked_sub(N)? {
        return None;
    }
    bytes[at..at + N].first_chunk()
}

/// How many bytes `a` and `b` start with in common.
#[inline]
pub fn shared_len(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

#[cold]
fn zero_padded<const N: usize>(bytes: &[u8]) -> [u8; N] {
    std::array::from_fn(|i| bytes.get(i).copied().unwrap_or(0))
}

/// Out of line, or the compiler folds the fixed-width copy into this one.
#[inline(never)]
fn copy_exactly(bytes: &[u8], target: &mut [u8]) {
    target[..bytes.len()].copy_from_slice(bytes);
}

impl<'a> From<&'a [u8]> for Span<'a> {
    fn from(bytes: &'a [u8]) -> Self {
        Self { padded: bytes, len: bytes.len() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_load_never_reads_past_the_buffer() {
        assert_eq!(Span::new(b"abc", 1..2).load::<4>(), *b"bc\0\0");
    }
}
