//! What `invite` and `class` share: opening a file as a plain list or as a table.
//!
//! [`ListTask`] drops the `preamble`, which may hold a count, and looks for a `header`. If that or
//! `--name` gives a separator, the file is a table: `columns` finds the two that matter, and the
//! scanner of any table hands their cells to [`People`]. Otherwise [`LineScanner`] reads one person
//! a line, unless `extra_cells` shows that the file is a table after all.

mod columns;
mod extra_cells;
mod header;
mod lines;
mod preamble;
mod table;

use std::marker::PhantomData;
use std::sync::Arc;

use columns::{GivenColumns, NAME, columns_called};
use header::Header;
use lines::LineScanner;
use preamble::{ListPreamble, is_pasted};
use table::{People, RowScanner};

use super::rules::{ListRules, is_record};

use crate::doubt::Doubt;
use crate::error::{Error, Result, quoted};
use crate::input::{LineEnds, Origin, Source};
use crate::key::Key;
use crate::record::{Location, Scanner, Task, Tiering};
use crate::report::{Report, TierLabels};
use crate::table::{Context, Emit, Names, Order, Table, TableScanner, missing_column, open_rows};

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
    /// For a look at a file of which nothing is known yet.
    any_table: Table,
    context: Context,
    has_table: bool,
    /// Whether some header has had the cell that the flags name.
    has_given_header: bool,
    /// The error for the first header that lacked that cell. It counts only if all have.
    missing_column: Option<Error>,
}

impl<R: ListRules> ListTask<R> {
    pub fn new(columns: &ListColumns, context: Context) -> Result<Self> {
        Ok(Self {
            rules: PhantomData,
            given: GivenColumns::parse::<R>(columns.name.as_deref(), columns.tier.as_deref())?,
            any_table: Table::new(&any_table()?, Emit::default(), context.clone())?,
            context,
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
        let Origin { line_ends: ends, encoding, .. } = source.origin;
        let first = ends.text(source.peek_line()?);
        let is_name = |text: &[u8]| text.eq_ignore_ascii_case(NAME.as_bytes());
        let may_be_header = self.given.name.is_some() || first.windows(NAME.len()).any(is_name);
        if !may_be_header && is_record::<R>(first, encoding) {
            return Ok(None);
        }
        let Some(header) =
            header::find::<R>(source, self.given.heading(), preamble.declared, &self.context)?
        else {
            return Ok(None);
        };
        if let Some(start) = header.row_above {
            let why =
                Error::bad_input("this line above the header was dropped, but looks like a row")
                    .note("if it is one, move it below the header; if not, --skip N drops N lines");
            self.context.doubts.raise(
                Doubt::RowsAboveHeader,
                Some(&locate(source, start)?),
                why,
            )?;
        }
        preamble.take_titles(source, header.start)?;
        if let Some(name) = self.given.heading() {
            if columns_called(&header.names, name).is_empty() {
                let error = locate(source, 0)?.cite_in(missing_column(name, header.names.iter()));
                self.missing_column.get_or_insert(error);
            } else {
                self.has_given_header = true;
            }
        }
        Ok(Some(header))
    }

    /// Opens the table that starts `source`, and moves to its records. It leaves `source` where it
    /// was if they are a plain list.
    fn open_table(
        &self,
        source: &mut Source,
        separator: u8,
        header: Option<&Header>,
    ) -> Result<Option<TableScanner>> {
        let order = any_table()?.delimiter(separator);
        let order = order.header_lines(header.map_or(0, |header| header.lines));
        let names = header.map(|header| &header.names);
        open_rows(&order, &self.context, source, names.map(Names::len), |sample, layout| {
            People::<R>::find(sample, layout, &self.given, names)
        })
    }

    /// Fails if a table is being read as a plain list. `declared` is the file's own separator.
    fn check_for_extra_cells(&self, source: &mut Source, declared: Option<u8>) -> Result<()> {
        let Some(found) = extra_cells::find::<R>(source)? else { return Ok(()) };
        let cause = format!("most names hold several cells, as {} does", quoted(found.name));
        let mut why = Error::bad_input(cause);
        if let Some(heading) = self.given.heading() {
            why = why.note(format!("no header here has {}", quoted(heading)));
        }
        let number = found.column + 1;
        let remedy = match columns::separator::<R>(
            &self.any_table.sample(source)?,
            found.column,
            declared,
        ) {
            Some(_) => format!("if the names are in column {number}, use --name {number}"),
            None => format!("remove the other cells, or give the {} a cell of its own", R::TIER),
        };
        self.context.doubts.raise(
            Doubt::ExtraCells,
            Some(&locate(source, found.start)?),
            why.note(remedy),
        )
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
        self.any_table.line_ends(head, is_complete)
    }

    fn open(&mut self, source: &mut Source) -> Result<Arc<dyn Scanner>> {
        let mut preamble = ListPreamble::default();
        preamble.take_count(source)?;
        let header = self.find_header(source, &mut preamble)?;
        let mut table = None;
        if let Some(header) = &header {
            if let Some(separator) = header.separator {
                table = self.open_table(source, separator, Some(header))?;
            }
            if table.is_none() {
                source.consume(header.end - header.start);
            }
            preamble.dropped += header.lines;
            preamble.take_count(source)?;
        }
        if header.as_ref().is_none_or(|header| header.separator.is_none())
            && let Some(name) = self.given.name.as_ref().and_then(|name| name.index)
            && let Some(separator) =
                columns::separator::<R>(&self.any_table.sample(source)?, name, preamble.declared)
        {
            table = self.open_table(source, separator, None)?;
        }
        if let Some(table) = table {
            self.has_table = true;
            return Ok(Arc::new(RowScanner { table, preamble }));
        }

        let is_first = preamble.count.is_none() && header.is_none();
        let is_pasted = R::MAY_BE_PASTED && is_first && is_pasted(source)?;
        let Origin { line_ends: ends, encoding, .. } = source.origin;
        let mut remedy = None;
        if !is_pasted {
            self.check_for_extra_cells(source, preamble.declared)?;
            let first = source.peek_line_at(0)?.unwrap_or_default();
            if header.is_none() && !is_record::<R>(ends.text(first), encoding) {
                remedy = Some(self.remedy_for_start());
            }
        }
        let rules = self.rules;
        Ok(Arc::new(LineScanner {
            rules,
            cpu: self.context.cpu,
            ends,
            encoding,
            preamble,
            is_pasted,
            remedy,
        }))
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
        self.context.doubts.raise(Doubt::UnusedFlag, None, why)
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

/// An order under which a file's rows are held to one width. Its keys are never read.
fn any_table() -> Result<Order> {
    Ok(Order::new([Key::numbered(1)?.text(), Key::numbered(2)?.text()]))
}

/// The line that starts `start` bytes on.
fn locate(source: &mut Source, start: usize) -> Result<Location> {
    let origin = source.origin.clone();
    let line = source.line + origin.line_ends.count(source.peek(start)?.0);
    Ok(Location::new(&origin, line, source.peek_line_at(start)?.unwrap_or_default()))
}
