//! Cells parted by runs of spaces and tabs, and records that span lines.

use std::fmt;
use std::ops::Range;

use super::csv::Dialect;
use super::line::Line;
use super::text::trim;
use super::{Cells, Format, Label, Next, Pattern, RecordFormat, RecordReader, Value, Wanted};
use crate::input::LineEnds;
use crate::record::ChunkError;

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

impl RecordFormat for Words {
    fn format(&self) -> Format {
        Format::Words
    }

    fn extension(&self) -> &'static str {
        "txt"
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
        Reader { record_start: self.record_start.as_ref(), wanted, cells: Vec::new() }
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
    cells: Vec<Range<u32>>,
}

impl RecordReader for Reader<'_> {
    #[inline]
    fn read(&mut self, bytes: &[u8], start: usize) -> Result<Next, ChunkError> {
        let line = Line::at(bytes, start, self.wanted.ends);
        self.cells.clear();
        if trim(&bytes[line.text()]).is_empty() {
            return Ok(Next::Blank { end: line.end });
        }
        for word in words(bytes, line.text()).take(self.wanted.cells) {
            self.cells.push(word.start as u32..word.end as u32);
        }
        let end = match self.record_start {
            Some(pattern) => {
                line.next_start(bytes, self.wanted.ends, |next| pattern.is_match(next))
            }
            None => line.end,
        };
        Ok(Next::Record { end })
    }
}

impl Cells for Reader<'_> {
    #[inline(always)]
    fn width(&self) -> usize {
        self.cells.len()
    }

    #[inline(always)]
    fn cell(&self, column: usize) -> Option<Range<usize>> {
        self.cells.get(column).map(|word| word.start as usize..word.end as usize)
    }

    #[inline(always)]
    fn value<'v>(&'v self, bytes: &'v [u8], column: usize, scratch: &'v mut Vec<u8>) -> Value<'v> {
        Dialect::TSV.value(bytes, self.cell(column).unwrap_or_default(), scratch)
    }
}
