//! The scanner of a list that is a table.

use super::preamble::ListPreamble;
use crate::error::{Error, Result};
use crate::input::Boundaries;
use crate::record::{ChunkError, ScanOutput, Scanner};
use crate::table::list::ListTable;

pub struct RowScanner {
    pub table: ListTable,
    pub preamble: ListPreamble,
}

impl Boundaries for RowScanner {
    fn last_end(&self, bytes: &[u8]) -> Option<usize> {
        self.table.last_end(bytes)
    }
}

impl Scanner for RowScanner {
    fn scan(&self, chunk: &[u8], output: &mut ScanOutput) -> Result<(), ChunkError> {
        self.table.scan(chunk, output)
    }

    fn explain_length(&self, bytes: &[u8], error: Error) -> ChunkError {
        self.table.explain_length(bytes, error)
    }

    fn dropped_above(&self) -> u64 {
        self.preamble.dropped
    }

    fn close(&self, records: u64) -> Result<()> {
        self.preamble.verify(records)
    }
}
