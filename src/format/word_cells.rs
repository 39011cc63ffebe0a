//! Cells parted by runs of spaces and tabs, and records that span lines.

use std::fmt;
use std::ops::Range;

use super::csv::Dialect;
use super::line::{Line, LineCursor};
use super::short_line::ShortLine;
use super::text::trim;
use super::{
    Cells, FastReader, Format, Label, Next, Pattern, RecordFormat, RecordReader, Value, Wanted,
};
use crate::cpu::{BLOCK, Kernel, Vectors};
use crate::input::LineEnds;
use crate::memory::array_at;
use crate::record::ChunkError;

/// Fewer words are quicker found byte by byte.
const MIN_MASKED_WORDS: usize = 4;

#[derive(Clone)]
pub struct Words {
    /// A line that does not match belongs to the record above it.
    pub record_start: Option<Pattern>,
}

/// The words of `bytes[text]`.
#[inline]
pub fn words(bytes: &[u8], text: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let is_gap = |byte: &u8| matches!(byte, b' ' | b'\t');
    let mut at = text.start;
    std::iter::from_fn(move || {
        let start = at + bytes[at..text.end].iter().position(|byte| !is_gap(byte))?;
        at = bytes[start..text.end].iter().position(is_gap).map_or(text.end, |len| start + len);
        Some(start..at)
    })
}

/// The fast twin of [`words`]: lists where each starts and ends, and counts those edges, up to
/// `wanted`. It declines near the end of `bytes`.
struct FindEdges<'a> {
    bytes: &'a [u8],
    text: Range<usize>,
    wanted: usize,
    edges: &'a mut Vec<u32>,
}

impl Kernel for FindEdges<'_> {
    const GAINS_FROM_AVX512: bool = true;

    type Output = Option<usize>;

    #[inline(always)]
    fn run(self, vectors: impl Vectors) -> Option<usize> {
        let Self { bytes, text, wanted, edges } = self;
        let mut follows_gap = 1;
        let (mut at, mut count) = (text.start, 0);
        while at <= text.end && count < wanted {
            let past_end = u64::MAX.unbounded_shl((text.end - at).min(BLOCK) as u32);
            let gaps = vectors.positions(array_at(bytes, at)?, *b" \t") | past_end;
            let changes = gaps ^ (gaps << 1 | follows_gap);
            if edges.len() < count + BLOCK {
                edges.resize(count + BLOCK, 0);
            }
            vectors.list::<8>(changes, at as u32, edges[count..].first_chunk_mut()?);
            count += changes.count_ones() as usize;
            follows_gap = gaps >> 63;
            at += BLOCK;
        }
        Some(count.min(wanted))
    }
}

impl RecordFormat for Words {
    fn format(&self) -> Format {
        Format::Words
    }

    fn last_end(&self, bytes: &[u8], ends: LineEnds) -> Option<usize> {
        match &self.record_start {
            Some(pattern) => Line::last_start(bytes, ends, |line| pattern.is_match(line)),
            None => ends.last_end(bytes),
        }
    }

    fn starts_record(&self, line: &[u8]) -> bool {
        self.record_start.as_ref().is_none_or(|pattern| pattern.is_match(line))
    }

    fn reader<'a>(&'a self, wanted: Wanted<'a>) -> impl RecordReader + 'a {
        let short = ShortLine::new(wanted.cells);
        let lines = LineCursor::new(wanted.ends, wanted.cpu);
        Reader {
            record_start: self.record_start.as_ref(),
            wanted,
            lines,
            edges: Vec::new(),
            width: 0,
            short,
        }
    }

    fn label(&self, text: &str) -> Option<Label> {
        Label::unprotected(text, b" \t").filter(|_| !text.is_empty())
    }

    fn remedy(&self, _record: &[u8]) -> Option<String> {
        let remedy = "if this line goes on from the one above, add --record-start REGEX";
        self.record_start.is_none().then(|| remedy.into())
    }
}

impl fmt::Display for Words {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("words")
    }
}

struct Reader<'a> {
    record_start: Option<&'a Pattern>,
    wanted: Wanted<'a>,
    lines: LineCursor,
    /// Where each of the `width` words starts and ends.
    edges: Vec<u32>,
    width: usize,
    short: ShortLine,
}

impl RecordReader for Reader<'_> {
    fn fast(&mut self) -> Option<&mut impl FastReader> {
        self.record_start.is_none().then_some(&mut self.short)
    }

    #[inline(always)]
    fn read(&mut self, bytes: &[u8], start: usize) -> Result<Next, ChunkError> {
        let line = self.lines.line_at(bytes, start);
        self.width = 0;
        if trim(&bytes[line.text()]).is_empty() {
            return Ok(Next::Blank { end: line.end });
        }
        let Wanted { cpu, cells, .. } = self.wanted;
        let wanted = cells.saturating_mul(2);
        let find = FindEdges { bytes, text: line.text(), wanted, edges: &mut self.edges };
        let is_fast = !cpu.plain && cells >= MIN_MASKED_WORDS;
        let edges = is_fast.then(|| cpu.run(find)).flatten().unwrap_or_else(|| {
            self.edges.clear();
            for word in words(bytes, line.text()).take(cells) {
                self.edges.extend([word.start as u32, word.end as u32]);
            }
            self.edges.len()
        });
        self.width = edges / 2;
        let end = match self.record_start {
            Some(pattern) => {
                line.next_start(bytes, self.wanted.ends, |next| pattern.is_match(next))
            }
            None => line.end,
        };
        Ok(Next::Record { end })
    }

    fn is_one_line(&self, _: usize) -> bool {
        self.record_start.is_none()
    }
}

impl Cells for Reader<'_> {
    #[inline(always)]
    fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    fn cell(&self, column: usize) -> Option<Range<usize>> {
        let &[start, end] = self.edges.as_chunks().0.get(column).filter(|_| column < self.width)?;
        Some(start as usize..end as usize)
    }

    #[inline(always)]
    fn value<'v>(&'v self, bytes: &'v [u8], column: usize, scratch: &'v mut Vec<u8>) -> Value<'v> {
        Dialect::TSV.value(bytes, self.cell(column).unwrap_or_default(), scratch)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::Cpu;

    #[test]
    fn edges_are_those_of_the_plain_words() {
        let mut rng = fastrand::Rng::with_seed(5);
        for _ in 0..2000 {
            let gaps = rng.u8(1..40);
            let byte =
                |_| if rng.u8(..40) < gaps { *rng.choice(b" \t").unwrap() } else { rng.u8(..) };
            let bytes: Vec<_> = (0..300).map(byte).collect();
            let start = rng.usize(..40);
            let text = start..start + rng.choice([0, 1, 63, 64, 65, 128, 150]).unwrap();
            let mut edges = Vec::new();
            let wanted = 2 * rng.usize(..60);
            let find = FindEdges { bytes: &bytes, text: text.clone(), wanted, edges: &mut edges };
            let count = rng.choice(Cpu::BUILDS).unwrap().run(find).unwrap();
            let plain = words(&bytes, text).flat_map(|word| [word.start as u32, word.end as u32]);
            assert_eq!(edges[..count], plain.take(wanted).collect::<Vec<_>>());
        }
    }
}
