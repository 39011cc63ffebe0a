//! Finding cells 64 bytes at a time.
//!
//! Taking quotes as alternately opening and closing is right as long as each opener starts a cell
//! and each closer ends one. That is checked as we go, and indexing stops before a record where it
//! is not so, leaving that record to the plain reader.

use super::masks::{Escapes, Quotes};
use super::{Dialect, Row};
use crate::cpu::{AHEAD, BLOCK, Kernel, Vectors, prefetch, spread};

/// The cells of some consecutive records.
pub struct Index {
    /// The positions of separators and line feeds that are neither quoted nor escaped.
    cell_ends: Vec<u32>,
    /// For each record, how many cells there are up to its end.
    row_ends: Vec<u32>,
    rows: usize,
    start: usize,
    /// Whether no line feed is within a row. That spares counting the lines.
    pub has_one_line_a_row: bool,
}

impl Index {
    /// An index that fits the L1 cache, unless rows of `width` cells need more.
    pub fn new(width: usize) -> Self {
        let len = (8 * width).max(2048) + BLOCK;
        let [cell_ends, row_ends] = [vec![0; len], vec![0; len]];
        Self { cell_ends, row_ends, rows: 0, start: 0, has_one_line_a_row: false }
    }

    /// Indexes records from `start` that end in a line feed. False if it could index none.
    #[inline(always)]
    pub fn fill(
        &mut self,
        chunk: &[u8],
        start: usize,
        dialect: Dialect,
        vectors: impl Vectors,
    ) -> bool {
        let ends = [&mut self.cell_ends[..], &mut self.row_ends[..]];
        self.start = start;
        (self.rows, self.has_one_line_a_row) = if dialect.escape.is_some() {
            vectors.run(FindEnds::<true> { chunk, start, dialect, ends })
        } else {
            vectors.run(FindEnds::<false> { chunk, start, dialect, ends })
        };
        self.rows > 0
    }

    #[inline(always)]
    pub fn rows(&self) -> Rows<'_> {
        Rows {
            cell_ends: &self.cell_ends,
            row_ends: &self.row_ends[..self.rows],
            start: self.start,
            first_cell: 0,
        }
    }
}

struct FindEnds<'a, const HAS_ESCAPE: bool> {
    chunk: &'a [u8],
    start: usize,
    dialect: Dialect,
    /// Those of the cells, and of the rows.
    ends: [&'a mut [u32]; 2],
}

impl<const HAS_ESCAPE: bool> Kernel for FindEnds<'_, HAS_ESCAPE> {
    const GAINS_FROM_AVX512: bool = true;

    /// The number of rows, and whether all line feeds end one.
    type Output = (usize, bool);

    #[inline(always)]
    fn run(self, vectors: impl Vectors) -> Self::Output {
        let Self { chunk, start, dialect, ends: [cell_ends, row_ends] } = self;
        let mut quoting = Quotes::at_row_start();
        let mut escapes = Escapes::new(dialect.escape.unwrap_or_default());
        let mut cells = 0;
        let mut rows = 0;
        let mut inner_line_feeds = 0;
        let mut at = start;
        let mut last_block = [0; BLOCK];
        while at < chunk.len()
            && let Some(cell_ends) = cell_ends[cells..].first_chunk_mut::<BLOCK>()
            && let Some(row_ends) = row_ends[rows..].first_chunk_mut::<BLOCK>()
        {
            let block = chunk[at..].first_chunk().unwrap_or_else(|| {
                last_block[..chunk.len() - at].copy_from_slice(&chunk[at..]);
                &last_block
            });
            prefetch(chunk, at + AHEAD);
            let line_feeds = vectors.positions(block, [b'\n']);
            let mut edges = line_feeds | vectors.positions(block, [dialect.separator]);
            let mut quotes =
                if dialect.quoting { vectors.positions(block, [dialect.quote]) } else { 0 };
            if HAS_ESCAPE {
                let escaped = escapes.step(block, line_feeds, vectors);
                edges &= !escaped;
                quotes &= !escaped;
            }
            let mut irregular = 0;
            if quotes | quoting.pending == 0 {
                quoting.skip(edges);
            } else {
                let returns = vectors.positions(block, [b'\r']);
                let inside;
                (inside, irregular) = quoting.step(quotes, edges, line_feeds, returns, vectors);
                let before_irregular = irregular.wrapping_sub(1) & !irregular;
                edges &= !inside & before_irregular;
            }
            vectors.list::<8>(edges, at as u32, cell_ends);
            if let Some(pick) = vectors.bit_picker() {
                vectors.list::<2>(pick(line_feeds, edges), cells as u32 + 1, row_ends);
            } else {
                let cells_through =
                    |bits: u64| (edges & (bits ^ bits.wrapping_sub(1))).count_ones();
                spread::<2>(edges & line_feeds, row_ends, |bits| {
                    cells as u32 + cells_through(bits)
                });
            }
            cells += edges.count_ones() as usize;
            rows += (edges & line_feeds).count_ones() as usize;
            inner_line_feeds |= line_feeds & !edges;
            if irregular != 0 {
                break;
            }
            at += BLOCK;
        }
        (rows, inner_line_feeds == 0)
    }
}

#[derive(Clone)]
pub struct Rows<'a> {
    cell_ends: &'a [u32],
    row_ends: &'a [u32],
    /// Where the next row starts.
    pub start: usize,
    first_cell: usize,
}

impl Rows<'_> {
    pub fn len(&self) -> usize {
        self.row_ends.len()
    }

    #[inline(always)]
    pub fn mean_len(&self) -> usize {
        let Some(&cells) = self.row_ends.last() else { return 0 };
        (self.cell_ends[cells as usize - 1] as usize - self.start) / self.len()
    }
}

impl<'a> Iterator for Rows<'a> {
    type Item = Row<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Row<'a>> {
        let (&cells, later) = self.row_ends.split_first()?;
        let cell_ends = self.cell_ends.get(self.first_cell..cells as usize)?;
        let row = Row { start: self.start, end: *cell_ends.last()? as usize + 1, cell_ends };
        self.row_ends = later;
        self.start = row.end;
        self.first_cell = cells as usize;
        Some(row)
    }
}
