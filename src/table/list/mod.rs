//! A table as the input of `invite` or `class`: a column of names, and one of titles or classes.
//!
//! [`header`] and [`columns`] settle what flags would for `sort`. The planner and the scan of any
//! table then read the file, and hand each record to [`rows`].

mod columns;
mod header;
mod rows;

use std::sync::Arc;

pub use rows::{ListRows, ListTable};

use super::detect::{self, LayoutError, Sample};
use super::keys::Keys;
use super::planner::Planner;
use super::scan::TableScanner;
use super::{Emit, Order, Payload};
use crate::cpu::Cpu;
use crate::error::{Error, Result};
use crate::format::Column;
use crate::input::{Opener, Source};
use crate::key::Key;
use crate::record::{Doubts, Location, ScanOutput};
pub use header::Header;

/// Makes the error for an invalid record, should it be needed.
pub type LazyError = Box<dyn FnOnce() -> Error>;

/// Puts one record into the output.
type WriteRecord = fn(name: &[u8], tier: &[u8], &mut ScanOutput) -> Result<(), LazyError>;

/// What one of the two tasks makes of lines and cells. A "tier" is a title or a class.
#[derive(Clone, Copy)]
pub struct ListRules {
    /// "title" or "class". The flag for their column is called the same.
    pub tier: &'static str,
    /// Whether a line is a valid record of a plain list.
    pub is_record: fn(&[u8]) -> bool,
    /// Whether a cell's value is a valid tier.
    pub is_tier: fn(&[u8]) -> bool,
    pub write: WriteRecord,
}

/// Opens the tables of one job, each by its own header and separator.
pub struct ListReader {
    rules: ListRules,
    /// `--name`.
    pub name: Option<Column>,
    /// `--title` or `--class`.
    pub tier: Option<Column>,
    opener: Opener,
    doubts: Doubts,
    cpu: Cpu,
    /// For samples that are taken before the columns are known.
    any_keys: Keys,
}

impl ListReader {
    pub fn new(
        rules: ListRules,
        [name, tier]: [Option<&str>; 2],
        opener: &Opener,
        doubts: &Doubts,
        cpu: Cpu,
    ) -> Result<Self> {
        Ok(Self {
            rules,
            name: name.map(|text| columns::parse(text, "name")).transpose()?,
            tier: tier.map(|text| columns::parse(text, rules.tier)).transpose()?,
            opener: opener.clone(),
            doubts: doubts.clone(),
            cpu,
            any_keys: Keys::new(&Order::new([Key::numbered(1)?]), opener)?,
        })
    }

    /// The header among the next lines of `source`, if there is one. `declared` is the separator
    /// that the file has declared.
    pub fn find_header(&self, source: &mut Source, declared: Option<u8>) -> Result<Option<Header>> {
        // A plain list need not be sampled.
        let ends = source.origin.line_ends;
        let first = ends.text(source.peek_line()?);
        let is_name = |text: &[u8]| text.eq_ignore_ascii_case(header::NAME.as_bytes());
        let may_be_header = self.name.is_some() || first.windows(header::NAME.len()).any(is_name);
        if !may_be_header && (self.rules.is_record)(first) {
            return Ok(None);
        }
        let sample = Sample::take(source, &self.any_keys, &self.opener.budget)?;
        Ok(header::find(&sample, self, declared))
    }

    /// Opens the table that starts `source`, with its `header` if it has one, and moves to the
    /// records. Gives `None` if they are a plain list after all.
    pub fn open(
        &self,
        source: &mut Source,
        header: Option<&Header>,
        declared: Option<u8>,
    ) -> Result<Option<ListTable>> {
        let table = self.plan(source, header, declared)?;
        if let (None, Some(header)) = (&table, header) {
            source.consume(header.end - header.start);
        }
        Ok(table)
    }

    /// Moves `source` only if it gives a table.
    fn plan(
        &self,
        source: &mut Source,
        header: Option<&Header>,
        declared: Option<u8>,
    ) -> Result<Option<ListTable>> {
        let separator = match header {
            Some(header) => header.separator,
            None => {
                let sample = Sample::take(source, &self.any_keys, &self.opener.budget)?;
                columns::separator(&sample, self, declared)
            }
        };
        let Some(separator) = separator else { return Ok(None) };
        let header_lines = header.map_or(0, |header| header.lines);
        let keys = |columns: [usize; 2]| {
            let keys = [Key::numbered(columns[0] + 1)?, Key::numbered(columns[1] + 1)?];
            let order = Order::new(keys).delimiter(separator).header_lines(header_lines);
            Keys::new(&order, &self.opener)
        };

        let origin = source.origin.clone();
        let first_line = source.line;
        let first_columns = keys([0, 0])?;
        let sample = Sample::take(source, &first_columns, &self.opener.budget)?;
        let blame = |LayoutError { start, error }| {
            let line = first_line + sample.ends.count(&sample.bytes[..start]);
            Location::new(&origin, line, sample.line_at(start)).blame(error)
        };
        let layout = detect::detect(&sample).map_err(blame)?.layout;
        let names = header.map(|header| &header.names);
        let Some(columns) = columns::find(&sample, &layout, self, names).map_err(blame)? else {
            return Ok(None);
        };

        // A payload that is no copy of the record keeps the scan on its plain path.
        let emit = Emit { payload: Payload::Values, ..Emit::default() };
        let mut planner =
            Planner::new(Arc::new(keys(columns)?), emit, &self.opener.budget, &self.doubts);
        let mut plan = planner.plan(source)?;
        plan.list = Some(ListRows::new(self, columns, names));
        if let Some(names) = names.filter(|names| names.len() < detect::MAX_CELLS) {
            plan.max_cells = names.len();
        }
        Ok(Some(ListTable(TableScanner::new(plan, self.cpu))))
    }

    /// The cell that `--name` says a header has, or else that `--title` or `--class` does where
    /// `--name` is a number.
    pub fn given_header(&self) -> Option<&str> {
        let name = self.name.as_ref()?;
        let column = if name.index.is_none() { name } else { self.tier.as_ref()? };
        column.index.is_none().then_some(&column.name)
    }
}
