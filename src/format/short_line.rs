//! The fast twin of the reader of words, for a line that fits one mask of bits.

use std::ops::Range;

use super::{Cells, FastReader, Value};
use crate::cpu::{BLOCK, Vectors};
use crate::memory::{Span, array_at};

#[derive(Default)]
pub struct ShortLine {
    start: usize,
    /// The bytes of its words, counted from `start`.
    filled: u64,
    /// Words past this many are not counted.
    cells: usize,
}

impl ShortLine {
    pub fn new(cells: usize) -> Self {
        Self { cells, ..Self::default() }
    }
}

impl FastReader for ShortLine {
    const MAY_BE_LONG: bool = false;

    /// It declines a line that is long or blank, has a quote or a stray CR, or is near the end of `bytes`.
    #[inline(always)]
    fn read_line(&mut self, bytes: &[u8], start: usize, vectors: impl Vectors) -> Option<usize> {
        let block: &[u8; BLOCK] = array_at(bytes, start)?;
        let line_feed = vectors.positions(block, [b'\n']).trailing_zeros() as usize;
        block.get(line_feed)?;
        let len = line_feed - usize::from(block.get(line_feed.wrapping_sub(1)) == Some(&b'\r'));
        let filled = !vectors.positions(block, *b" \t") & ((1 << len) - 1);
        if filled == 0 || filled & vectors.positions(block, *b"\"\r") != 0 {
            return None;
        }
        (self.start, self.filled) = (start, filled);
        Some(start + line_feed + 1)
    }
}

impl Cells for ShortLine {
    #[inline(always)]
    fn width(&self) -> usize {
        self.cells.min((self.filled & !(self.filled << 1)).count_ones() as usize)
    }

    #[inline(always)]
    fn cell(&self, column: usize) -> Option<Range<usize>> {
        // Adding a word's first bit clears the word, and sets the bit after it.
        let past_first = |words: u64| words + (words & words.wrapping_neg());
        let words = (0..column.min(BLOCK)).fold(self.filled, |words, _| words & past_first(words));
        let place = |bits: u64| self.start + bits.trailing_zeros() as usize;
        (words != 0).then(|| place(words)..place(past_first(words)))
    }

    #[inline(always)]
    fn value<'v>(&'v self, bytes: &'v [u8], column: usize, _: &'v mut Vec<u8>) -> Value<'v> {
        Value::text(Span::new(bytes, self.cell(column).unwrap_or_default()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::{Cpu, Portable};
    use crate::format::{Next, RecordFormat, RecordReader, Wanted, Words};
    use crate::input::LineEnds;

    #[test]
    fn it_has_the_cells_that_the_reader_finds() {
        let mut rng = fastrand::Rng::with_seed(28);
        let mut taken = 0;
        for _ in 0..5000 {
            let mut bytes: Vec<_> = (0..100).map(|_| b"aaa!  \t"[rng.usize(..7)]).collect();
            bytes[rng.usize(..40)] = rng.choice(*b"\r\"a").unwrap();
            bytes[rng.usize(..70) >> rng.u8(..3)] = b'\n';
            let cells = rng.usize(1..9);
            let mut line = ShortLine::new(cells);
            let Some(line_end) = line.read_line(&bytes, 0, Portable) else { continue };
            let wanted = Wanted { ends: LineEnds::Lf, columns: &[], cells, cpu: Cpu::PLAIN };
            let words = Words { record_start: None };
            let mut reader = words.reader(wanted);
            assert!(matches!(reader.read(&bytes, 0), Ok(Next::Record { end }) if end == line_end));
            assert_eq!(line.width(), reader.width());
            for column in 0..cells {
                assert_eq!(line.cell(column), reader.cell(column));
                let [fast, plain] = [&line as &dyn Cells, &reader].map(|cells| {
                    cells.value(&bytes, column, &mut Vec::new()).text.bytes().to_vec()
                });
                assert_eq!(fast, plain);
            }
            taken += 1;
        }
        assert!(taken > 2500, "{taken}");
    }
}
