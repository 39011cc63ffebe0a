//! Writing a tier's label in place of a cell's value.

use std::ops::Range;

use crate::error::{Error, Result, quoted};
use crate::format::csv::{self, Dialect};
use crate::format::text::{is_space, trim};
use crate::input::LineEnds;
use crate::memory::Buffer;
use crate::table::syntax::Syntax;

pub struct Labels {
    reading: Syntax,
    ends: LineEnds,
    column: usize,
    /// For each tier: the label as a bare cell is to have it, and as a quoted one is.
    cells: Vec<[Vec<u8>; 2]>,
    longest: usize,
}

impl Labels {
    pub fn new(labels: &[String], reading: Syntax, ends: LineEnds, column: usize) -> Result<Self> {
        let cells: Vec<_> = labels.iter().map(|it| as_cells(it, reading)).collect::<Result<_>>()?;
        let longest = cells.iter().flatten().map(Vec::len).max().unwrap_or(0);
        Ok(Self { reading, ends, column, cells, longest })
    }

    /// The most that a record gains: a label, and the separators that pad a short row out to it.
    pub fn growth(&self) -> usize {
        self.longest + self.column
    }

    /// Appends `bytes[record]` with the label of `tier` in its `cell`.
    pub fn write(
        &self,
        bytes: &[u8],
        record: Range<usize>,
        cell: Option<Range<usize>>,
        tier: usize,
        out: &mut Buffer,
    ) {
        let Some(cell) = cell else { return self.write_short(&bytes[record], tier, out) };
        let value = trim(&bytes[cell.clone()]);
        let padding = bytes[cell.clone()]
            .iter()
            .take_while(|&&byte| is_space(byte) && !value.is_empty())
            .count();
        let start = cell.start + padding;
        let was_quoted = self.reading != Syntax::Jsonl && matches!(value, [b'"', .., b'"']);
        out.extend(&bytes[record.start..start]);
        out.extend(&self.cells[tier][usize::from(was_quoted)]);
        out.extend(&bytes[start + value.len()..record.end]);
    }

    /// A separated row that stops short of the cell is padded out to it. In the other formats such
    /// a record has no place for a label.
    fn write_short(&self, record: &[u8], tier: usize, out: &mut Buffer) {
        let Syntax::Separated(dialect) = self.reading else { return out.extend(record) };
        let mut cell_ends = Vec::new();
        let row = csv::read_row(record, 0, (dialect, self.ends), usize::MAX, &mut cell_ends);
        let missing = row.map_or(0, |row| self.column + 1 - row.cell_ends.len());
        out.extend(self.ends.text(record));
        (0..missing).for_each(|_| out.push(dialect.separator));
        out.extend(&self.cells[tier][0]);
        out.extend(self.ends.ending(record));
    }
}

fn as_cells(label: &str, reading: Syntax) -> Result<[Vec<u8>; 2]> {
    let has_any = |bytes: &[u8]| {
        label.bytes().any(|byte| bytes.contains(&byte) || matches!(byte, b'\r' | b'\n'))
    };
    let in_quotes = format!("\"{}\"", label.replace('"', "\"\""));
    let bare = match reading {
        Syntax::Jsonl => serde_json::Value::from(label).to_string(),
        Syntax::Separated(Dialect { separator, quoting: true }) => {
            // In a table of one column, other readers would still split at a comma.
            let is_undivided = separator == b'\n';
            let needs_quotes = has_any(&[b'"', if is_undivided { b',' } else { separator }])
                || label.trim() != label
                || (is_undivided && label.is_empty());
            if needs_quotes { in_quotes.clone() } else { label.into() }
        }
        Syntax::Separated(Dialect { separator, .. }) if !has_any(&[separator]) => label.into(),
        Syntax::Words if !has_any(b" \t") && !label.is_empty() => label.into(),
        _ => {
            return Err(Error::usage(format!(
                "the label {} would not stay one cell in {reading}",
                quoted(label)
            ))
            .note("choose a label without separators or line breaks"));
        }
    };
    Ok([bare.into(), in_quotes.into()])
}
