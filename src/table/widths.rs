//! How many cells the rows of a csv or tsv may have, and what becomes of one that has not.

use std::ops::RangeInclusive;

use super::detect::Layout;
use super::doubts::{Role, line_pattern};
use super::sample::{MAX_CELLS, Sample};
use crate::doubt::Doubt;
use crate::error::Error;
use crate::format::csv::{Dialect, Row};
use crate::input::LineEnds;
use crate::record::{ChunkError, Doubts, InvalidRecord, ScanOutput, allowable};

/// How many rows have to agree with the header, in a table too short for nine in ten to.
const MIN_REGULAR_ROWS: usize = 3;

pub struct Widths {
    /// A row may have no filled cell past this many.
    most: usize,
    /// A row with fewer cells than this may be the start of a quoted cell that spans lines.
    least: usize,
    /// That of nearly all rows, where every row is expected to have it.
    usual: Option<usize>,
    has_header: bool,
    ends: LineEnds,
}

impl Widths {
    pub fn new(sample: &Sample, layout: &Layout, doubts: &Doubts) -> Self {
        let width = layout.width().filter(|&width| width < MAX_CELLS);
        let has_header = layout.header.is_some();
        let is_by_name = has_header && sample.keys.has_names();
        let is_guessed_tsv =
            layout.syntax.dialect().is_some_and(Dialect::is_tsv) && sample.format.is_none();
        // Under the wrong quotes, rows are ragged.
        let may_be_ragged = doubts.allows(Doubt::RaggedRow) || doubts.allows(Doubt::OtherQuoting);
        Self {
            most: width.filter(|_| is_by_name).unwrap_or(usize::MAX),
            least: width.filter(|_| is_guessed_tsv).unwrap_or(0),
            usual: width.filter(|&width| !may_be_ragged && is_expected(sample, layout, width)),
            has_header,
            ends: sample.ends,
        }
    }

    /// Holds rows to a header that detection has not seen, unless nearly all are wider.
    pub fn limit_to(&mut self, header_width: Option<usize>) {
        self.most = header_width.map_or(usize::MAX, |width| width.max(self.usual.unwrap_or(0)));
    }

    /// How many cells of a row have to be told apart to hold it to these widths, less one.
    pub fn cells_needed(&self) -> usize {
        let most = if self.most == usize::MAX { 0 } else { self.most };
        most.max(self.least).max(self.usual.unwrap_or(0))
    }

    /// The widths at which a row that is not blank needs no call of [`Self::admit`].
    pub fn usual(&self) -> RangeInclusive<usize> {
        self.usual.map_or(self.least..=self.most, |width| width..=width)
    }

    /// Drops a blank row, rejects one that is too wide or ragged, and fails on one that is torn.
    /// Gives whether `row` is a record; `record` is the same row.
    #[inline(never)]
    pub fn admit(
        &self,
        row: Row,
        dialect: Dialect,
        record: InvalidRecord,
        output: &mut ScanOutput,
    ) -> Result<bool, ChunkError> {
        let chunk = record.chunk;
        let span = row.start..row.end;
        let text = &chunk[span.clone()];
        let width = row.cell_ends.len();
        if dialect.is_blank_row(self.ends.text(text)) {
            output.counts.dropped += 1;
            return Ok(false);
        }
        if let Some(excess) = row.cell(self.most)
            && !dialect.are_empty_cells(self.ends.text(&chunk[excess.start..row.end]))
        {
            output.reject(record, || too_wide(self.most, dialect, text))?;
            return Ok(false);
        }
        if width < self.least
            && dialect.is_left_open(&chunk[row.cell(width - 1).unwrap_or_default()])
        {
            let cause = "this short row ends in an open quote, as if a cell spanned lines";
            let remedy =
                "if cells do, add --format csv -d tab; if quotes mean nothing, add --format tsv";
            return Err(ChunkError::new(span, Error::bad_input(cause).note(remedy)));
        }
        if let Some(usual) = self.usual.filter(|&usual| usual != width) {
            let why = || allowable(Doubt::RaggedRow, self.ragged(width, usual, dialect, text));
            output.reject(record, why)?;
            return Ok(false);
        }
        Ok(true)
    }

    fn ragged(&self, width: usize, usual: usize, dialect: Dialect, row: &[u8]) -> Error {
        let others =
            if self.has_header { "the header and nearly all rows" } else { "nearly all rows" };
        let cells = match width {
            1 => "1 cell".into(),
            _ if width < usual => format!("{width} cells"),
            _ => "more cells".into(),
        };
        let reason = if width < usual {
            "the file may be cut off, or a cell may span lines without quotes"
        } else {
            "a cell may hold a separator and lack its quotes"
        };
        let pattern = line_pattern(self.ends.text(self.ends.first_line(row)));
        Error::bad_input(format!("this row has {cells}, where {others} have {usual}"))
            .note(reason)
            .notes(dialect.remedy_for(row))
            .note(format!("if the table ends here, add --footer-start '{pattern}'"))
    }
}

fn too_wide(most: usize, dialect: Dialect, row: &[u8]) -> Error {
    let cause =
        format!("the row has more cells than the header's {most}, so its columns have shifted");
    let verb = if dialect.escape.is_some() && !dialect.quoting { "escape" } else { "quote" };
    let advice = dialect
        .remedy_for(row)
        .unwrap_or("columns given by number, as in -k 2, are not checked".into());
    Error::bad_input(cause).note(format!("{verb} the cell that holds a separator")).note(advice)
}

/// Whether every row is expected to have `width` cells.
fn is_expected(sample: &Sample, layout: &Layout, width: usize) -> bool {
    let Some(dialect) = layout.syntax.dialect() else { return false };
    // Without a header, only csv is expected to be regular: SAM, GTF and logs with tabs are not.
    let has_later_key = layout.last_key_column() > Some(0);
    let may_be = layout.header.is_some() || (dialect.quoting && has_later_key);
    may_be
        && !sample.keys.are_whole_records()
        && (layout.is_regular() || has_one_ragged_row(sample, layout, width))
}

fn has_one_ragged_row(sample: &Sample, layout: &Layout, width: usize) -> bool {
    let regular = layout.profile.count(|row| row.cells == width);
    let has_one_other = regular + 1 == layout.profile.widths.len();
    if layout.header.is_none() || width < 2 || regular < MIN_REGULAR_ROWS || !has_one_other {
        return false;
    }
    let Some(row) = layout.records(sample).find(|row| row.width() != width) else { return false };
    !Role::of_row(sample, &row).starts_footer()
        && (row.width() < width || row.filled_width() > width)
}
