//! Keeping blank rows and repeated headers off the fast path. A tier or a number does that by
//! itself, since neither kind of row has one.

use crate::format::csv::{Dialect, Row};
use crate::table::plan::FilePlan;

pub struct RowFilter<'a> {
    plan: &'a FilePlan,
    dialect: Dialect,
    /// The first bytes of the rows that need a closer look.
    is_suspect: Box<[bool; 256]>,
}

impl<'a> RowFilter<'a> {
    /// `None` unless the file is csv or tsv.
    pub fn new(plan: &'a FilePlan) -> Option<Self> {
        let dialect = plan.syntax.dialect()?;
        let mut is_suspect =
            Box::new(std::array::from_fn(|byte| dialect.may_start_blank_row(byte as u8)));
        for byte in plan.checks.header_starts() {
            is_suspect[usize::from(byte)] = true;
        }
        Some(Self { plan, dialect, is_suspect })
    }

    #[inline(always)]
    pub fn admits(&self, chunk: &[u8], row: Row) -> bool {
        !self.is_suspect[usize::from(chunk[row.start])]
            || self.is_record(&chunk[row.start..row.end])
    }

    #[inline(never)]
    fn is_record(&self, row: &[u8]) -> bool {
        !self.dialect.is_blank_row(row) && !self.plan.checks.is_header(row)
    }
}
