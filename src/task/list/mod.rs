//! What `invite` and `class` share: opening a file as a plain list or as a table.

mod columns;
mod extra_cells;
mod header;
mod lines;
mod preamble;
mod table;

use std::marker::PhantomData;
use std::sync::Arc;

use columns::GivenColumns;
use header::Header;
use lines::LineScanner;
use preamble::{ListPreamble, is_pasted};
use table::RowScanner;

use super::rules::{ListRules, is_record};
use crate::cpu::Cpu;
use crate::doubt::Doubt;
use crate::error::{Error, Result, quoted};
use crate::input::{LineEnds, Opener, Source};
use crate::record::{Doubts, Location, Scanner, Task, Tiering};
use crate::report::{Report, TierLabels};
use crate::table::Sampler;

/// The columns of a table that the user has named.
#[derive(Clone, Debug, Default)]
pub struct ListColumns {
    pub name: Option<String>,
    /// That of the titles or the classes.
    pub tier: Option<String>,
}

pub struct ListTask<R> {
    rules: PhantomData<R>,
    given: GivenColumns,
    sampler: Sampler,
    opener: Opener,
    doubts: Doubts,
    cpu: Cpu,
    has_table: bool,
    /// Whether some header has had the cell that the flags name.
    has_given_header: bool,
    /// About the first header that lacked it.
    missing_column: Option<Error>,
}

impl<R: ListRules> ListTask<R> {
    pub fn new(columns: &ListColumns, opener: &Opener, doubts: &Doubts, cpu: Cpu) -> Result<Self> {
        Ok(Self {
            rules: PhantomData,
            given: GivenColumns::parse::<R>(columns.name.as_deref(), columns.tier.as_deref())?,
            sampler: Sampler::new(None, opener)?,
            opener: opener.clone(),
            doubts: doubts.clone(),
            cpu,
            has_table: false,
            has_given_header: false,
            missing_column: None,
        })
    }

    /// Moves `source` to its header, if it has one.
    fn find_header(
        &mut self,
        source: &mut Source,
        preamble: &mut ListPreamble,
    ) -> Result<Option<Header>> {
        // A plain list need not be sampled.
        let ends = source.origin.line_ends;
        let first = ends.text(source.peek_line()?);
        let is_name = |text: &[u8]| text.eq_ignore_ascii_case(header::NAME.as_bytes());
        let may_be_header =
            self.given.name.is_some() || first.windows(header::NAME.len()).any(is_name);
        if !may_be_header && is_record::<R>(first) {
            return Ok(None);
        }
        let sample = self.sampler.take(source)?;
        let Some(header) = header::find::<R>(&sample, self.given.heading(), preamble.declared)
        else {
            return Ok(None);
        };
        if let Some(start) = header.row_above {
            let why =
                Error::bad_input("this line above the header was dropped, but looks like a row")
                    .note("if it is one, move it below the header; if not, --skip N drops N lines");
            self.doubts.raise(Doubt::RowsAboveHeader, Some(&sample.locate(start)), why)?;
        }
        preamble.take_titles(source, header.start)?;
        if let Some(name) = self.given.heading() {
            match header.lacks(name) {
                Some(error) => {
                    self.missing_column.get_or_insert(locate(source, 0)?.blame(error));
                }
                None => self.has_given_header = true,
            }
        }
        Ok(Some(header))
    }

    /// `None` if the records are a plain list. `declared` is the separator that the file has named.
    fn open_table(
        &self,
        source: &mut Source,
        header: Option<&Header>,
        declared: Option<u8>,
    ) -> Result<Option<RowScanner<R>>> {
        let separator = match header {
            Some(header) => header.separator,
            None => columns::separator::<R>(&self.sampler.take(source)?, &self.given, declared),
        };
        let Some(separator) = separator else { return Ok(None) };
        RowScanner::open(source, separator, header, &self.given, &self.opener, self.cpu)
    }

    /// For the message about a first line that is invalid, and so may be a title or a header.
    fn remedy_for_start(&self) -> String {
        let columns = match &self.given.name {
            None => {
                "for a table with no column called \"name\", add --name with a column's name or number".into()
            }
            Some(column) if column.index.is_none() => {
                format!("no header above the records has a column {}", quoted(&column.name))
            }
            Some(column) => format!("no row has a {} in a cell apart from {}", R::TIER, column),
        };
        format!("{columns}; --skip N drops N lines that are not records")
    }
}

impl<R: ListRules> Task for ListTask<R> {
    fn tiering(&self) -> Option<Tiering> {
        (!R::GROUPS.is_empty()).then_some(Tiering { count: R::GROUPS.len(), decides: true })
    }

    fn tier_labels(&self) -> Option<Arc<dyn TierLabels>> {
        if R::GROUPS.is_empty() { None } else { Some(Arc::new(R::GROUPS)) }
    }

    fn line_ends(&self, head: &[u8], is_complete: bool) -> LineEnds {
        self.sampler.line_ends(head, is_complete)
    }

    fn open(&mut self, source: &mut Source) -> Result<Arc<dyn Scanner>> {
        let mut preamble = ListPreamble::default();
        preamble.take_count(source)?;
        let header = self.find_header(source, &mut preamble)?;
        let table = self.open_table(source, header.as_ref(), preamble.declared)?;
        if let Some(header) = &header {
            if table.is_none() {
                source.consume(header.end - header.start);
            }
            preamble.dropped += header.lines;
            preamble.take_count(source)?;
        }
        if let Some(mut table) = table {
            self.has_table = true;
            table.preamble = preamble;
            return Ok(Arc::new(table));
        }

        let is_first = preamble.count.is_none() && header.is_none();
        let is_pasted = R::MAY_BE_PASTED && is_first && is_pasted(source)?;
        let ends = source.origin.line_ends;
        let mut remedy = None;
        if !is_pasted {
            if let Some((start, why)) = extra_cells::find::<R>(source, self.given.heading())? {
                self.doubts.raise(Doubt::ExtraCells, Some(&locate(source, start)?), why)?;
            }
            let first = source.peek_line_at(0)?.unwrap_or_default();
            if header.is_none() && !is_record::<R>(ends.text(first)) {
                remedy = Some(self.remedy_for_start());
            }
        }
        let rules = self.rules;
        Ok(Arc::new(LineScanner { rules, cpu: self.cpu, ends, preamble, is_pasted, remedy }))
    }

    fn finish(&mut self, report: &mut Report) -> Result<()> {
        if !self.has_given_header
            && let Some(error) = self.missing_column.take()
        {
            return Err(error);
        }
        let flag = match (&self.given.name, &self.given.tier) {
            (Some(_), _) => "--name",
            (None, Some(_)) => R::TIER_FLAG,
            (None, None) => return Ok(()),
        };
        if self.has_table || self.has_given_header || report.records == 0 {
            return Ok(());
        }
        let why = Error::usage(format!("{flag} had no effect: no input was read as a table")).note(
            "a table needs a header with the column of names, or that column's number in --name",
        );
        self.doubts.raise(Doubt::UnusedFlag, None, why)
    }
}

impl TierLabels for &[&str] {
    fn len(&self) -> usize {
        <[_]>::len(self)
    }

    fn label(&self, rank: usize) -> String {
        self[rank].into()
    }
}

/// The line that starts `start` bytes on.
fn locate(source: &mut Source, start: usize) -> Result<Location> {
    let origin = source.origin.clone();
    let line = source.line + origin.line_ends.count(source.peek(start)?.0);
    Ok(Location::new(&origin, line, source.peek_line_at(start)?.unwrap_or_default()))
}
