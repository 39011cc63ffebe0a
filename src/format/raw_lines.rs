//! Each line is one cell, blank or not.

use std::fmt;
use std::ops::Range;

use super::trimmed;
use super::{Cells, Format, Label, Next, RecordFormat, RecordReader, Value, Wanted};
use crate::input::LineEnds;
use crate::memory::Span;
use crate::record::ChunkError;

#[derive(Clone, Copy)]
pub struct Lines;

impl RecordFormat for Lines {
    fn format(&self) -> Format {
        Format::Lines
    }

    fn reader<'a>(&'a self, wanted: Wanted<'a>) -> impl RecordReader + 'a {
        Reader { ends: wanted.ends, line: 0..0 }
    }

    fn label(&self, text: &str) -> Option<Label> {
        Label::unprotected(text, b"").map(|label| Label { quoted: text.into(), ..label })
    }
}

impl fmt::Display for Lines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("lines")
    }
}

struct Reader {
    ends: LineEnds,
    /// Without its line end.
    line: Range<usize>,
}

impl RecordReader for Reader {
    #[inline(always)]
    fn read(&mut self, bytes: &[u8], start: usize) -> Result<Next, ChunkError> {
        let line = self.ends.first_line(&bytes[start..]);
        self.line = start..start + self.ends.text(line).len();
        Ok(Next::Record { end: start + line.len() })
    }

    fn is_one_line(&self, _: usize) -> bool {
        true
    }
}

impl Cells for Reader {
    fn width(&self) -> usize {
        1
    }

    #[inline(always)]
    fn cell(&self, column: usize) -> Option<Range<usize>> {
        (column == 0).then(|| self.line.clone())
    }

    /// A text key takes the whole record instead, so only other types see the line trimmed.
    #[inline(always)]
    fn value<'v>(&'v self, bytes: &'v [u8], column: usize, _: &'v mut Vec<u8>) -> Value<'v> {
        Value::text(trimmed(Span::new(bytes, self.cell(column).unwrap_or_default())))
    }
}
