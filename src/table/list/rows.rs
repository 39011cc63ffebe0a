//! From each record of a list's table to the task.

use super::columns::describe;
use super::{LazyError, ListReader, ListRules};
use crate::error::Error;
use crate::format::Cells;
use crate::input::Boundaries;
use crate::record::{ChunkError, InvalidRecord, ScanOutput, Scanner, Sign};
use crate::table::detect::Names;
use crate::table::plan::FilePlan;
use crate::table::scan::TableScanner;
use crate::table::source::Record;

/// The scan's messages suggest these, which the two tasks do not take.
const TABLE_FLAGS: [&str; 5] = ["--format", "--quote", "--escape", "--footer-start", "by number"];

/// The scan of one table, whose methods are those of [`Scanner`].
pub struct ListTable(pub(super) TableScanner);

impl ListTable {
    pub fn last_end(&self, bytes: &[u8]) -> Option<usize> {
        self.0.last_end(bytes)
    }

    pub fn scan(&self, chunk: &[u8], output: &mut ScanOutput) -> Result<(), ChunkError> {
        let scanned = self.0.scan(chunk, output);
        for sign in &mut output.signs {
            if let Sign::Doubt(_, why) | Sign::DoubtIfLast(_, why) = sign {
                why.error.drop_advice_on(&TABLE_FLAGS);
            }
        }
        scanned.map_err(without_table_flags)
    }

    pub fn explain_length(&self, bytes: &[u8], error: Error) -> ChunkError {
        without_table_flags(self.0.explain_length(bytes, error))
    }
}

fn without_table_flags(mut why: ChunkError) -> ChunkError {
    why.error.drop_advice_on(&TABLE_FLAGS);
    why
}

/// What the scan does with a record that is neither blank nor too wide.
pub struct ListRows {
    rules: ListRules,
    name: usize,
    tier: usize,
    /// For the message about an invalid record: which cells were read.
    columns_note: String,
}

impl ListRows {
    pub(super) fn new(
        reader: &ListReader,
        [name, tier]: [usize; 2],
        names: Option<&Names>,
    ) -> Self {
        let mut columns_note = format!(
            "the name was read from {}, and the {} from {}",
            describe(name, names),
            reader.rules.tier,
            describe(tier, names)
        );
        if names.is_none() {
            columns_note +=
                "; if this row is a header, give --name the column's name in place of its number";
        }
        Self { rules: reader.rules, name, tier, columns_note }
    }

    #[inline(never)]
    pub(in crate::table) fn take(
        &self,
        plan: &FilePlan,
        record: &Record<impl Cells>,
        output: &mut ScanOutput,
    ) -> Result<(), ChunkError> {
        let Err(why) = self.write(record, output) else {
            output.counts.records += 1;
            plan.checks.check_record(record, output);
            return Ok(());
        };
        // An export that quotes every cell does so in blank rows too.
        if plan.syntax.dialect().is_some_and(|dialect| dialect.are_empty_cells(record.text())) {
            output.counts.dropped += 1;
            return Ok(());
        }
        let invalid = InvalidRecord {
            chunk: record.bytes,
            record: record.span.clone(),
            missing_end: plan.missing_end(record.text()),
        };
        output.reject(invalid, || match plan.checks.remedy(record) {
            Some(remedy) => why().note(&self.columns_note).note(remedy),
            None => why().note(&self.columns_note),
        })
    }

    fn write(&self, record: &Record<impl Cells>, output: &mut ScanOutput) -> Result<(), LazyError> {
        let mut name_scratch = Vec::new();
        let mut tier_scratch = Vec::new();
        let name = record.cells.value(record.bytes, self.name, &mut name_scratch).text.bytes();
        let tier = record.cells.value(record.bytes, self.tier, &mut tier_scratch).text.bytes();
        let name = name.trim_ascii();
        if memchr::memchr2(b'\n', b'\r', name).is_some() {
            return Err(Box::new(|| {
                Error::bad_input("the name spans lines, and the output has one name a line")
                    .note("take the line break out of the cell")
            }));
        }
        (self.rules.write)(name, tier, output)
    }
}
