//! Lines, found with memchr.

use std::ops::Range;

use crate::cpu::{BLOCK, Vectors};
use crate::input::LineEnds;
use crate::memory::KIB;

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

    /// The line from `start` to the line feed at `line_feed`.
    #[inline(always)]
    pub fn to_line_feed(chunk: &[u8], start: usize, line_feed: usize) -> Self {
        let crlf = line_feed > start && chunk[line_feed - 1] == b'\r';
        Self { start, text_end: line_feed - usize::from(crlf), end: line_feed + 1 }
    }

    #[inline(always)]
    pub fn at(chunk: &[u8], start: usize, ends: LineEnds) -> Self {
        let line = ends.first_line(&chunk[start..]);
        Self { start, text_end: start + ends.text(line).len(), end: start + line.len() }
    }

    /// Where the next line starts that `starts_record`, which gets it without its line end.
    #[inline]
    pub fn next_start(
        self,
        bytes: &[u8],
        ends: LineEnds,
        starts_record: impl Fn(&[u8]) -> bool,
    ) -> usize {
        let attached =
            ends.lines(&bytes[self.end..]).take_while(|line| !starts_record(ends.text(line)));
        self.end + attached.map(<[u8]>::len).sum::<usize>()
    }

    /// Where the last whole line starts that `starts_record`, the first line aside. All before it is
    /// known to be whole records.
    pub fn last_start(
        bytes: &[u8],
        ends: LineEnds,
        starts_record: impl Fn(&[u8]) -> bool,
    ) -> Option<usize> {
        let mut end = ends.last_end(bytes)?;
        loop {
            let text = ends.text(&bytes[..end]);
            let start = text.iter().rposition(|&byte| ends.is_end(byte))? + 1;
            if starts_record(&text[start..]) {
                return Some(start);
            }
            end = start;
        }
    }
}

/// Finds the line feeds of a chunk, a cache-sized block at a time.
pub struct LineFeeds<'a> {
    found: [&'a mut [u32]; 2],
    /// Whether the lines of the last block were.
    are_short: bool,
}

impl<'a> LineFeeds<'a> {
    pub const BLOCK: usize = 16 * KIB;
    /// From this mean length on, memchr is the quicker way.
    const LONG: usize = 96;

    pub fn new(scratch: &'a mut Vec<u32>) -> Self {
        scratch.resize(Self::BLOCK + Self::BLOCK / 2, 0);
        Self { found: scratch.split_at_mut(Self::BLOCK).into(), are_short: true }
    }

    /// The positions of the line feeds in the block that begins at `start`.
    #[inline(always)]
    pub fn find<V: Vectors>(&mut self, chunk: &[u8], start: usize, vectors: V) -> &[u32] {
        let end = chunk.len().min(start + Self::BLOCK);
        let count = if V::HAS_QUICK_POSITIONS && self.are_short {
            vectors.apart(
                #[inline(always)]
                || self.find_short(chunk, start, end, vectors),
            )
        } else {
            self.find_by_memchr(chunk, start, end, vectors)
        };
        self.are_short = end - start < Self::LONG * count;
        &self.found[0][..count]
    }

    /// The fast path. memchr ends each search at a branch, which short lines leave to chance.
    #[inline(always)]
    fn find_short(
        &mut self,
        chunk: &[u8],
        start: usize,
        end: usize,
        vectors: impl Vectors,
    ) -> usize {
        let found = &mut *self.found[0];
        let (parts, rest) = chunk[start..end].as_chunks();
        let mut count = 0;
        for (part, at) in parts.iter().zip((start as u32..).step_by(BLOCK)) {
            let line_feeds = vectors.positions(part, [b'\n']);
            let space = found[count..].first_chunk_mut().expect("there is a place for each byte");
            vectors.list::<4>(line_feeds, at, space);
            count += line_feeds.count_ones() as usize;
        }
        for at in memchr::memchr_iter(b'\n', rest) {
            found[count] = (end - rest.len() + at) as u32;
            count += 1;
        }
        count
    }

    /// Each search has to wait for the one before it, so the block's two halves are searched by
    /// turns. That nearly halves the time on short lines.
    #[inline(never)]
    fn find_by_memchr(
        &mut self,
        chunk: &[u8],
        start: usize,
        end: usize,
        vectors: impl Vectors,
    ) -> usize {
        let middle = start.midpoint(end + 1);
        let [first, second] = self.found.each_mut().map(|found| &mut found[..]);
        let (mut left, mut right) = (&chunk[start..middle], &chunk[middle..end]);
        let step = |rest: &mut &[u8], end: usize, slot: &mut u32| {
            *rest = &rest[vectors.find_line_feed(rest)? + 1..];
            *slot = (end - rest.len() - 1) as u32;
            Some(())
        };
        let mut both = 0;
        let mut left_count = loop {
            if both == second.len() || step(&mut left, middle, &mut first[both]).is_none() {
                break both;
            } else if step(&mut right, end, &mut second[both]).is_none() {
                break both + 1;
            }
            both += 1;
        };
        left_count +=
            first[left_count..].iter_mut().map_while(|slot| step(&mut left, middle, slot)).count();
        let right_count =
            both + second[both..].iter_mut().map_while(|slot| step(&mut right, end, slot)).count();
        first[left_count..][..right_count].copy_from_slice(&second[..right_count]);
        left_count + right_count
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::{Cpu, Kernel};

    struct AllLineFeeds<'a>(&'a [u8]);

    impl Kernel for AllLineFeeds<'_> {
        type Output = Vec<u32>;

        fn run(self, vectors: impl Vectors) -> Vec<u32> {
            let mut scratch = Vec::new();
            let mut line_feeds = LineFeeds::new(&mut scratch);
            let starts = (0..self.0.len()).step_by(LineFeeds::BLOCK);
            starts.flat_map(|start| line_feeds.find(self.0, start, vectors).to_vec()).collect()
        }
    }

    #[test]
    fn every_line_feed_is_found_in_order() {
        let mut rng = fastrand::Rng::with_seed(10);
        for (len, one_in) in [(1, 1), (2, 1), (99, 3), (40_000, 1), (40_001, 20), (40_000, 9000)] {
            let chunk: Vec<u8> =
                (0..len).map(|_| if rng.usize(..one_in) == 0 { b'\n' } else { b'x' }).collect();
            let expected = Vec::from_iter(memchr::memchr_iter(b'\n', &chunk).map(|at| at as u32));
            for cpu in Cpu::BUILDS {
                assert_eq!(cpu.run(AllLineFeeds(&chunk)), expected);
            }
        }
    }
}
