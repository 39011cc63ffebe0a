//! Keeping blank rows, repeated headers and empty keys off the fast path. A tier or a number does
//! that by itself, since none of those has one.

use crate::format::csv::Row;
use crate::memory::Span;
use crate::table::plan::FilePlan;

pub struct RowFilter<'a> {
    plan: &'a FilePlan,
    /// The first bytes of the rows that need a closer look.
    is_suspect: Box<[bool; 256]>,
    /// A shorter value may be an empty first key that is no repeat.
    never_empty_len: usize,
}

impl<'a> RowFilter<'a> {
    pub fn new(plan: &'a FilePlan, key: usize) -> Self {
        let mut is_suspect = Box::new([false; 256]);
        if let Some(dialect) = plan.syntax.dialect() {
            *is_suspect = std::array::from_fn(|byte| dialect.may_start_blank_row(byte as u8));
        }
        for byte in plan.checks.header_starts() {
            is_suspect[usize::from(byte)] = true;
        }
        let marks = plan.keys.order.values.missing.iter().map(String::len);
        let longest_empty = marks.fold("null".len(), usize::max);
        let matters = plan.emit.keeps_empty_keys && key == 0;
        Self { plan, is_suspect, never_empty_len: if matters { longest_empty + 1 } else { 0 } }
    }

    #[inline(always)]
    pub fn admits_value(&self, value: Span) -> bool {
        value.len() >= self.never_empty_len || self.is_filled(value.bytes())
    }

    #[inline(never)]
    fn is_filled(&self, value: &[u8]) -> bool {
        let keys = &self.plan.keys;
        // All the usual marks start so.
        let may_be_mark =
            matches!(value, [] | [b'n' | b'N', ..]) || !keys.order.values.missing.is_empty();
        let is_decoded = self.plan.encoding.is_utf_8() || value.is_ascii();
        !may_be_mark || (is_decoded && !keys.is_empty_value(0, value))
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
