//! Lines, found with memchr; or where they are short, with bit masks.

use std::ops::Range;

use crate::cpu::{BLOCK, Cpu, Kernel, Vectors};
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
    found: &'a mut Vec<u32>,
    /// Whether the lines of the last block were.
    are_short: bool,
}

impl<'a> LineFeeds<'a> {
    pub const BLOCK: usize = 16 * KIB;

    pub fn new(scratch: &'a mut Vec<u32>) -> Self {
        scratch.resize(Self::BLOCK, 0);
        Self { found: scratch, are_short: true }
    }

    /// The positions of the line feeds in the block that begins at `start`.
    #[inline(always)]
    pub fn find(&mut self, chunk: &[u8], start: usize, vectors: impl Vectors) -> &[u32] {
        let Self { found, are_short } = self;
        let count = vectors.run(ListLineFeeds { chunk, start, found, are_short });
        &found[..count]
    }
}

/// The fast twin of [`Line::at`], for a reader that takes one line after another.
pub struct LineCursor {
    ends: LineEnds,
    cpu: Cpu,
    /// The bytes that were read last, and where their next line starts.
    next: (*const [u8], usize),
    found: Vec<u32>,
    /// Which of `found` are still to come.
    unread: Range<usize>,
    are_short: bool,
}

impl LineCursor {
    /// How far ahead it looks. A scan has prefetched that much.
    const REACH: usize = 2 * KIB;

    pub fn new(ends: LineEnds, cpu: Cpu) -> Self {
        Self { ends, cpu, next: (&[], 0), found: Vec::new(), unread: 0..0, are_short: true }
    }

    #[inline(always)]
    pub fn line_at(&mut self, bytes: &[u8], start: usize) -> Line {
        let is_in_turn = std::ptr::eq(self.next.0, bytes) && self.next.1 == start;
        let line = match self.unread.next().filter(|_| is_in_turn) {
            Some(number) => Line::to_line_feed(bytes, start, self.found[number] as usize),
            None => self.look_ahead(bytes, start, is_in_turn),
        };
        self.next.1 = line.end;
        line
    }

    /// Gives the line at `start`, and lists those after it if they are likely to be wanted.
    #[inline(never)]
    fn look_ahead(&mut self, chunk: &[u8], start: usize, is_in_turn: bool) -> Line {
        let Self { ends, cpu, found, are_short, .. } = self;
        let line = Line::at(chunk, start, *ends);
        (self.next.0, self.unread) = (chunk, 0..0);
        if is_in_turn && *ends == LineEnds::Lf && !cpu.plain {
            found.resize(Self::REACH, 0);
            self.unread.end = cpu.run(ListLineFeeds { chunk, start: line.end, found, are_short });
        }
        line
    }
}

/// Lists the line feeds in as many bytes from `start` on as `found` has places, and counts them.
struct ListLineFeeds<'a> {
    chunk: &'a [u8],
    start: usize,
    found: &'a mut [u32],
    /// Whether to expect short lines. It is set for the next call.
    are_short: &'a mut bool,
}

impl Kernel for ListLineFeeds<'_> {
    const GAINS_FROM_AVX512: bool = true;

    type Output = usize;

    #[inline(always)]
    fn run(self, vectors: impl Vectors) -> usize {
        /// From this mean length on, memchr is the quicker way.
        const LONG: usize = 256;
        let Self { chunk, start, found, are_short } = self;
        let text = &chunk[start..chunk.len().min(start + found.len())];
        // memchr ends each search at a branch, which short lines leave to chance.
        let by_masks = vectors.has_quick_positions() && *are_short;
        let (blocks, rest) = if by_masks { text.as_chunks() } else { (&[][..], text) };
        let (mut at, mut count) = (start as u32, 0);
        for block in blocks {
            let line_feeds = vectors.positions(block, [b'\n']);
            let space = found[count..].first_chunk_mut().expect("there is a place for each byte");
            vectors.list::<4>(line_feeds, at, space);
            count += line_feeds.count_ones() as usize;
            at += BLOCK as u32;
        }
        for line_feed in memchr::memchr_iter(b'\n', rest) {
            found[count] = at + line_feed as u32;
            count += 1;
        }
        *are_short = text.len() < LONG * count;
        count
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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

    #[test]
    fn the_cursor_finds_the_lines_that_a_search_does() {
        let mut rng = fastrand::Rng::with_seed(11);
        for (cpu, one_in) in
            Cpu::BUILDS.into_iter().flat_map(|cpu| [(cpu, 3), (cpu, 90), (cpu, 2000)])
        {
            let byte = |_| *b"\r\n".get(rng.usize(..one_in)).unwrap_or(&b'x');
            let chunk: Vec<u8> = (0..40_000).map(byte).collect();
            for ends in [LineEnds::Lf, LineEnds::Cr] {
                let (mut cursor, mut bytes, mut start) =
                    (LineCursor::new(ends, cpu), &chunk[..], 0);
                while start < bytes.len() {
                    let [fast, plain] =
                        [cursor.line_at(bytes, start), Line::at(bytes, start, ends)];
                    assert_eq!((fast.text(), fast.end), (plain.text(), plain.end));
                    // A reader may jump, or be given other bytes.
                    (bytes, start) = match rng.usize(..50) {
                        0 => (bytes, plain.end + 1),
                        1 => (&bytes[1..], plain.end),
                        _ => (bytes, plain.end),
                    };
                }
            }
        }
    }
}
