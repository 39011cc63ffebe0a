//! The rows of csv and tsv: found with vector code where that is exact, and held to a width.

use super::encoder::RowEncoder;
use super::fast;
use crate::cpu::{Kernel, Vectors};
use crate::doubt::Doubt;
use crate::error::Error;
use crate::format::Wanted;
use crate::format::csv::{self, Dialect, Index, Row, RowCells, Rows};
use crate::input::LineEnds;
use crate::record::ChunkError;

/// Wider rows are left to the plain reader.
const MAX_INDEXED_CELLS: usize = 1 << 14;

pub fn scan(dialect: Dialect, wanted: Wanted, encoder: &mut RowEncoder) -> Result<(), ChunkError> {
    wanted.cpu.run(RowScan { dialect, wanted, encoder })
}

struct RowScan<'s, 'e, 'o> {
    dialect: Dialect,
    wanted: Wanted<'s>,
    encoder: &'s mut RowEncoder<'e, 'o>,
}

impl Kernel for RowScan<'_, '_, '_> {
    type Output = Result<(), ChunkError>;

    #[inline(always)]
    fn run(mut self, vectors: impl Vectors) -> Self::Output {
        let Wanted { ends, cells, cpu, .. } = self.wanted;
        let chunk = self.encoder.chunk;
        let may_index = ends == LineEnds::Lf && !cpu.plain;
        let has_fast_path = fast::is_possible(self.encoder)
            && self.encoder.chooser.is_none()
            && self.dialect.has_usual_marks();
        let mut index = Index::new(cells.min(MAX_INDEXED_CELLS));
        let mut cell_ends = Vec::new();
        let mut start = 0;
        while start < chunk.len() {
            if !(may_index && index.fill(chunk, start, self.dialect, vectors)) {
                start = self.take_plainly(start, &mut cell_ends)?;
                continue;
            }
            let mut rows = index.rows();
            if has_fast_path {
                self.take_fast(&mut rows, vectors)?;
            } else {
                for row in &mut rows {
                    self.take(row)?;
                }
            }
            start = rows.start;
        }
        Ok(())
    }
}

impl RowScan<'_, '_, '_> {
    /// The plain path takes each row that the fast one declines.
    #[inline(always)]
    fn take_fast(&mut self, rows: &mut Rows, vectors: impl Vectors) -> Result<(), ChunkError> {
        // Only the plain path notices which columns occur.
        while self.encoder.has_unseen_columns {
            let Some(row) = rows.next() else { return Ok(()) };
            self.take(row)?;
        }
        for key in &self.encoder.keys.fast {
            key.prefetch(self.encoder.chunk, rows);
        }
        while let Some(declined) = fast::take_rows(rows, self.encoder, vectors) {
            self.take(declined)?;
        }
        Ok(())
    }

    /// Takes the row at `start` without the index, and gives its end.
    #[inline(never)]
    fn take_plainly(
        &mut self,
        start: usize,
        cell_ends: &mut Vec<u32>,
    ) -> Result<usize, ChunkError> {
        let Wanted { ends, cells, .. } = self.wanted;
        let chunk = self.encoder.chunk;
        let row = csv::read_row(chunk, start, (self.dialect, ends), cells, cell_ends)
            .map_err(|broken| broken.explain(chunk, start, self.dialect))?;
        if row.end == chunk.len() && self.dialect.ends_in_escape(&chunk[start..], ends) {
            // In the output it would swallow the record after it.
            self.encoder.reject(start..row.end, || {
                Error::bad_input("the file ends after an escape, so its last row is unfinished")
                    .note("the file may be cut off; if this escape is meant as text, double it")
            })?;
        } else {
            self.take(row)?;
        }
        Ok(row.end)
    }

    #[inline(never)]
    fn take(&mut self, row: Row) -> Result<(), ChunkError> {
        let may_be_blank = self.dialect.may_start_blank_row(self.encoder.chunk[row.start]);
        let is_usual = self.encoder.usual_widths.contains(&row.cell_ends.len()) && !may_be_blank;
        let cells = RowCells(row, self.dialect);
        if (is_usual || self.is_record(row)?) && self.encoder.chooses(row.start..row.end, &cells)? {
            self.encoder.take(row.start..row.end, &cells)?;
        }
        Ok(())
    }

    /// Drops a blank row, rejects one that is too wide, fails on one that is torn, and doubts one
    /// that is ragged.
    #[inline(never)]
    fn is_record(&mut self, row: Row) -> Result<bool, ChunkError> {
        let RowEncoder { plan, chunk, .. } = *self.encoder;
        let span = row.start..row.end;
        let width = row.cell_ends.len();
        let dialect = self.dialect;
        let record = &chunk[span.clone()];
        if dialect.is_blank_row(plan.ends.text(record)) {
            self.encoder.output.counts.dropped += 1;
            return Ok(false);
        }
        if let Some(excess) = row.cell(plan.max_cells)
            && !dialect.are_empty_cells(plan.ends.text(&chunk[excess.start..row.end]))
        {
            self.encoder.reject(span, || {
                let cause = format!(
                    "the row has more cells than the header's {}, so its columns have shifted",
                    plan.max_cells
                );
                Error::bad_input(cause).note(dialect.remedy_for_width(record))
            })?;
            return Ok(false);
        }
        let last = &chunk[row.cell(width - 1).unwrap_or_default()];
        if width < plan.min_cells && dialect.is_left_open(last) {
            let cause = "this short row ends in an open quote, as if a cell spanned lines";
            let remedy =
                "if cells do, add --format csv -d tab; if quotes mean nothing, add --format tsv";
            return Err(ChunkError::new(span, Error::bad_input(cause).note(remedy)));
        }
        if let Some(why) = plan.checks.ragged_row(width) {
            self.encoder.output.doubt(Doubt::RaggedRow, span, || match dialect.suggest(record) {
                Some(suggestion) => why().note(suggestion.remedy),
                None => why(),
            });
            // One is enough, so the rest of the chunk need not leave the fast path.
            self.encoder.usual_widths = plan.min_cells..=plan.max_cells;
        }
        Ok(true)
    }
}
