//! A list that is a table: a column of names, and one of titles or classes.

use std::marker::PhantomData;

use super::columns::{self, GivenColumns, describe};
use super::preamble::ListPreamble;
use crate::error::{Error, Result};
use crate::input::{Boundaries, Encoding};
use crate::record::{ChunkError, Deferred, ScanOutput, Scanner};
use crate::table::{Layout, Names, RowConsumer, Sample, TableScanner};
use crate::task::rules::{ListRules, read_cells};

/// The flags of `invite` and `class` that a message about a row may name. The scanner is that of
/// any table, and so also knows remedies that only `sort` has.
const FLAGS: &[&str] = &["--name", "--skip", "--encoding", "--rejects", "--allow", "--memory"];

/// Reads a person from each row.
pub struct People<R> {
    rules: PhantomData<R>,
    /// That of the names, and that of the tiers.
    columns: [usize; 2],
    encoding: Encoding,
    /// For the message about an invalid row: which cells were read.
    columns_note: String,
}

impl<R: ListRules> People<R> {
    /// `None` if the records are a plain list after all. `names` are those of the header.
    pub fn find(
        sample: &Sample,
        layout: &Layout,
        given: &GivenColumns,
        names: Option<&Names>,
    ) -> Result<Option<Box<dyn RowConsumer>>> {
        let found = columns::find::<R>(sample, layout, given, names);
        let Some(columns) = found.map_err(|error| sample.error_at(0, error))? else {
            return Ok(None);
        };
        let [names_in, tiers_in] = columns.map(|column| describe(column, names));
        let mut columns_note =
            format!("the name was read from {names_in}, and the {} from {tiers_in}", R::TIER);
        if names.is_none() {
            columns_note +=
                "; if this row is a header, give --name the column's name in place of its number";
        }
        let encoding = sample.origin.encoding;
        Ok(Some(Box::new(Self { rules: PhantomData, columns, encoding, columns_note })))
    }
}

impl<R: ListRules> RowConsumer for People<R> {
    fn columns(&self) -> [usize; 2] {
        self.columns
    }

    fn take(&self, values: [&[u8]; 2], output: &mut ScanOutput) -> Option<usize> {
        let encoding = self.encoding;
        read_cells::<R, _>(values, encoding, |name, tier| R::write(name, encoding, tier, output))
            .ok()
    }

    fn explain(&self, values: [&[u8]; 2]) -> Error {
        let why = read_cells::<R, _>(values, self.encoding, |_, _| ()).err();
        why.expect("the values were refused")().note(self.columns_note.clone())
    }
}

/// A table's scanner, with the list's count line and without advice that cannot be followed.
pub struct RowScanner {
    pub table: TableScanner,
    pub preamble: ListPreamble,
}

impl Boundaries for RowScanner {
    fn last_end(&self, bytes: &[u8]) -> Option<usize> {
        self.table.last_end(bytes)
    }
}

impl Scanner for RowScanner {
    fn scan(&self, chunk: &[u8], output: &mut ScanOutput) -> Result<(), ChunkError> {
        let mut scanned = self.table.scan(chunk, output);
        let doubts = output.deferred.iter_mut().filter_map(Deferred::doubt_mut);
        doubts.chain(scanned.as_mut().err()).for_each(|why| why.error.advise_only(FLAGS));
        scanned
    }

    fn explain_length(&self, bytes: &[u8], error: Error) -> ChunkError {
        let mut why = self.table.explain_length(bytes, error);
        why.error.advise_only(FLAGS);
        why
    }

    fn dropped_above(&self) -> u64 {
        self.preamble.dropped
    }

    fn close(&self, records: u64) -> Result<()> {
        self.preamble.verify(records)
    }
}
