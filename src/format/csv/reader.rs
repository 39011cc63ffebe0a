//! csv and tsv as a format.

use std::fmt;
use std::ops::Range;

use super::{Dialect, Row, read_row};
use crate::format::{Cells, Format, Label, Next, RecordFormat, RecordReader, Value, Wanted};
use crate::input::LineEnds;
use crate::record::ChunkError;

impl RecordFormat for Dialect {
    fn format(&self) -> Format {
        if self.quoting { Format::Csv } else { Format::Tsv }
    }

    fn dialect(&self) -> Option<Dialect> {
        Some(*self)
    }

    fn last_end(&self, bytes: &[u8], ends: LineEnds) -> Option<usize> {
        super::last_end(bytes, *self, ends)
    }

    fn reader<'a>(&'a self, wanted: Wanted<'a>) -> impl RecordReader + 'a {
        Reader::new(*self, wanted)
    }

    fn label(&self, text: &str) -> Option<Label> {
        self.label_for(text)
    }

    fn remedy(&self, record: &[u8]) -> Option<String> {
        self.remedy_for(record)
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_undivided() {
            f.write_str("one cell a line, like its header")
        } else if self.is_tsv() {
            f.write_str("tsv")
        } else {
            write!(f, "{} with '{}' between cells", self.format(), self.separator.escape_ascii())
        }
    }
}

pub struct Reader<'a> {
    dialect: Dialect,
    wanted: Wanted<'a>,
    span: Range<usize>,
    cell_ends: Vec<u32>,
}

impl<'a> Reader<'a> {
    pub fn new(dialect: Dialect, wanted: Wanted<'a>) -> Self {
        // Detection makes many readers, so growing step by step would show.
        Self { dialect, wanted, span: 0..0, cell_ends: Vec::with_capacity(16) }
    }

    fn row(&self) -> Row<'_> {
        Row { start: self.span.start, end: self.span.end, cell_ends: &self.cell_ends }
    }
}

impl RecordReader for Reader<'_> {
    fn read(&mut self, bytes: &[u8], start: usize) -> Result<Next, ChunkError> {
        let Wanted { ends, cells, .. } = self.wanted;
        let end = match read_row(bytes, start, (self.dialect, ends), cells, &mut self.cell_ends) {
            Ok(row) => row.end,
            Err(broken) => return Err(broken.explain(bytes, start, self.dialect)),
        };
        self.span = start..end;
        if self.dialect.is_blank_row(ends.text(&bytes[start..end])) {
            return Ok(Next::Blank { end });
        }
        Ok(Next::Record { end })
    }
}

impl Cells for Reader<'_> {
    fn width(&self) -> usize {
        self.cell_ends.len()
    }

    #[inline]
    fn cell(&self, column: usize) -> Option<Range<usize>> {
        self.row().cell(column)
    }

    fn value<'v>(&'v self, bytes: &'v [u8], column: usize, scratch: &'v mut Vec<u8>) -> Value<'v> {
        self.dialect.value(bytes, self.cell(column).unwrap_or_default(), scratch)
    }
}

/// The cells of a row that the index has found.
pub struct RowCells<'a>(pub Row<'a>, pub Dialect);

impl Cells for RowCells<'_> {
    #[inline(always)]
    fn width(&self) -> usize {
        self.0.cell_ends.len()
    }

    #[inline(always)]
    fn cell(&self, column: usize) -> Option<Range<usize>> {
        self.0.cell(column)
    }

    #[inline(always)]
    fn value<'v>(&'v self, bytes: &'v [u8], column: usize, scratch: &'v mut Vec<u8>) -> Value<'v> {
        self.1.value(bytes, self.cell(column).unwrap_or_default(), scratch)
    }
}
