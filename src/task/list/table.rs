//! A list that is a table: a column of names, and one of titles or classes.

use std::marker::PhantomData;

use super::columns::{self, GivenColumns, describe};
use super::header::Header;
use super::preamble::ListPreamble;
use crate::cpu::Cpu;
use crate::error::{Error, LazyError, Result};
use crate::format::Cells;
use crate::format::csv::RowCells;
use crate::input::{Boundaries, Opener, Source};
use crate::record::{ChunkError, ScanOutput, Scanner};
use crate::table::{RowConsumer, RowReader, Sampler};
use crate::task::rules::{ListRules, write_cells};

pub struct RowScanner<R> {
    rules: PhantomData<R>,
    reader: RowReader,
    name: usize,
    tier: usize,
    /// For the message about an invalid row: which cells were read.
    columns_note: String,
    pub preamble: ListPreamble,
}

impl<R: ListRules> RowScanner<R> {
    /// Opens the table that starts `source`, with its `header` if it has one, and moves to the
    /// records. It leaves `source` where it was if they are a plain list after all.
    pub fn open(
        source: &mut Source,
        separator: u8,
        header: Option<&Header>,
        given: &GivenColumns,
        opener: &Opener,
        cpu: Cpu,
    ) -> Result<Option<Self>> {
        let sampler =
            Sampler::new(Some((separator, header.map_or(0, |header| header.lines))), opener)?;
        let sample = sampler.take(source)?;
        let names = header.map(|header| &header.names);
        let (reader, layout) = RowReader::new(&sample, names.map(|names| names.len()), cpu)?;
        let found = columns::find::<R>(&sample, &layout, given, names);
        let Some([name, tier]) = found.map_err(|error| sample.locate(0).blame(error))? else {
            return Ok(None);
        };
        let [names_in, tiers_in] = [name, tier].map(|column| describe(column, names));
        let mut columns_note =
            format!("the name was read from {}, and the {} from {}", names_in, R::TIER, tiers_in);
        if names.is_none() {
            columns_note = format!(
                "{columns_note}; if this row is a header, give --name the column's name in place of its number"
            );
        }
        source.consume(layout.records_start);
        source.shrink();
        let preamble = ListPreamble::default();
        Ok(Some(Self { rules: PhantomData, reader, name, tier, columns_note, preamble }))
    }
}

impl<R: ListRules> RowConsumer for RowScanner<R> {
    fn take(&self, chunk: &[u8], row: &RowCells, output: &mut ScanOutput) -> Result<(), LazyError> {
        let mut name_scratch = Vec::new();
        let mut tier_scratch = Vec::new();
        let name = row.value(chunk, self.name, &mut name_scratch).text.bytes().trim_ascii();
        let tier = row.value(chunk, self.tier, &mut tier_scratch).text.bytes();
        if memchr::memchr2(b'\n', b'\r', name).is_some() {
            return Err(Box::new(|| {
                Error::bad_input("the name spans lines, and the output has one name a line")
                    .note("take the line break out of the cell")
            }));
        }
        write_cells::<R>(name, tier, output)
    }

    fn explain(&self, error: Error) -> Error {
        error.note(self.columns_note.clone())
    }
}

impl<R: ListRules> Boundaries for RowScanner<R> {
    fn last_end(&self, bytes: &[u8]) -> Option<usize> {
        self.reader.last_end(bytes)
    }
}

impl<R: ListRules> Scanner for RowScanner<R> {
    fn scan(&self, chunk: &[u8], output: &mut ScanOutput) -> Result<(), ChunkError> {
        self.reader.scan(chunk, 1 + self.name.max(self.tier), self, output)
    }

    fn explain_length(&self, bytes: &[u8], error: Error) -> ChunkError {
        self.reader.explain_length(bytes, error)
    }

    fn dropped_above(&self) -> u64 {
        self.preamble.dropped
    }

    fn close(&self, records: u64) -> Result<()> {
        self.preamble.verify(records)
    }
}
