//! Keeping blank rows and repeated headers off the fast path. A tier or a number does that by
//! itself, since neither kind of row has one.

use crate::format::csv::Row;
use crate::table::plan::FilePlan;

pub struct RowFilter<'a> {
    plan: &'a FilePlan,
    /// The first bytes of the rows that need a closer look.
    is_suspect: Box<[bool; 256]>,
}

impl<'a> RowFilter<'a> {
    pub fn new(plan: &'a FilePlan) -> Self {
        let mut is_suspect = Box::new([false; 256]);
        if let Some(dialect) = plan.syntax.dialect() {
            *is_suspect = std::array::from_fn(|byte| dialect.may_start_blank_row(byte as u8));
        }
        for byte in plan.checks.header_starts() {
            is_suspect[usize::from(byte)] = true;
        }
        Self { plan, is_suspect }
    }

    #[inline(always)]
    pub fn admits(&self, chunk: &[u8], row: Row) -> bool {
        !self.is_suspect[usize::from(chunk[row.start])]
            || self.is_record(&chunk[row.start..row.end])
    }

    #[inline(never)]
    fn is_record(&self, row: &[u8]) -> bool {
        let is_blank = self.plan.syntax.dialect().is_some_and(|dialect| dialect.is_blank_row(row));
        !is_blank && !self.plan.checks.is_header(row)
    }
}
