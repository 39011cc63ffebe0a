//! Under one syntax: where the records start, which line is the header, and where the keys are.

use std::ops::Range;

use super::names::Names;
use super::row::Row;
use super::sample::Sample;
use crate::error::Error;
use crate::format::{Format, Syntax};
use crate::table::source::KeySource;

/// The percentage of rows that must agree for a table to be regular. Titles and notes do not.
pub const NEARLY_ALL: usize = 90;

/// The percentage that still agrees in a short table with a note or two.
pub const MAJORITY: usize = 60;

pub struct Layout {
    pub syntax: Syntax,
    /// One for each key, if `has_columns`.
    pub sources: Vec<KeySource>,
    pub header: Option<Header>,
    /// Where the preamble ends.
    pub records_start: usize,
    pub evidence: Evidence,
    /// Whether the columns that the keys name were found.
    pub has_columns: bool,
    pub error: Option<LayoutError>,
}

/// Why a layout cannot be used.
pub struct LayoutError {
    /// Where the line to blame starts in the sample.
    pub start: usize,
    pub error: Error,
}

pub struct Header {
    pub span: Range<usize>,
    pub names: Names,
}

impl Layout {
    /// One with no header.
    pub fn new(
        sample: &Sample,
        syntax: Syntax,
        sources: Vec<KeySource>,
        records_start: usize,
    ) -> Self {
        let evidence = Evidence::gather(sample, &syntax, records_start, &sources);
        Self {
            syntax,
            sources,
            header: None,
            records_start,
            evidence,
            has_columns: true,
            error: None,
        }
    }

    /// One whose records start below `header`, at `records_start`.
    pub fn below(
        sample: &Sample,
        syntax: &Syntax,
        header: &Row,
        sources: Vec<KeySource>,
        records_start: usize,
    ) -> Self {
        let names = header.names();
        // A header of one cell makes each line one cell.
        let is_divided = names.len() > 1
            || sample.keys.record_start.is_some()
            || sources.iter().any(|source| source.column() > Some(0));
        let syntax = if is_divided { syntax.clone() } else { syntax.undivided() };
        let header = Some(Header { span: header.span.clone(), names });
        Self { header, ..Self::new(sample, syntax, sources, records_start) }
    }

    pub fn failing(self, start: usize, error: Error) -> Self {
        Self { error: Some(LayoutError { start, error }), ..self }
    }

    pub fn usable(mut self) -> Result<Self, LayoutError> {
        match self.error.take() {
            Some(LayoutError { start, error }) => {
                Err(LayoutError { start, error: self.syntax.cited_in(error) })
            }
            None => Ok(self),
        }
    }

    pub fn records<'a>(&'a self, sample: &'a Sample) -> impl Iterator<Item = Row<'a>> {
        sample.records(&self.syntax, self.records_start)
    }

    pub fn has_records(&self) -> bool {
        !self.evidence.widths.is_empty()
    }

    /// Whether the format has columns that a header could name.
    pub fn may_have_header(&self) -> bool {
        matches!(self.syntax.format(), Format::Csv | Format::Tsv | Format::Words)
    }

    pub fn separator(&self) -> Option<u8> {
        self.syntax.dialect().map(|dialect| dialect.separator)
    }

    /// The header's width, or else the usual one.
    pub fn width(&self) -> Option<usize> {
        match &self.header {
            Some(header) => Some(header.names.len()),
            None => self.evidence.usual_width(),
        }
    }

    /// Whether the keys' columns are all within that width.
    pub fn is_wide_enough(&self) -> bool {
        let last = self.sources.iter().filter_map(|source| source.column()).max();
        self.has_columns && (self.syntax.names_its_cells() || last < self.width().max(Some(1)))
    }

    /// Whether `percent` of the records have the layout's width, which is two cells or more.
    pub fn is_regular(&self, percent: usize) -> bool {
        self.width().is_some_and(|usual| {
            usual > 1 && self.evidence.mostly(percent, |width| width.cells == usual)
        })
    }

    /// Whether a separator gives nearly all records the same number of cells.
    pub fn is_table(&self) -> bool {
        self.separator().is_some() && self.is_regular(NEARLY_ALL)
    }

    /// Whether nearly all records have the separator, however often.
    pub fn divides_rows(&self) -> bool {
        self.separator().is_some()
            && self.has_records()
            && self.evidence.mostly(NEARLY_ALL, |width| width.cells > 1)
    }
}

/// What the sampled records say for a syntax and a choice of columns.
#[derive(Default)]
pub struct Evidence {
    /// How many values are of their keys' types: listed tiers, numbers, dates.
    pub recognised: usize,
    /// One for each record.
    pub widths: Vec<Width>,
}

#[derive(Clone, Copy)]
pub struct Width {
    pub cells: usize,
    /// Without the empty cells at the end.
    pub filled: usize,
}

impl Evidence {
    pub fn gather(sample: &Sample, syntax: &Syntax, start: usize, sources: &[KeySource]) -> Self {
        let mut evidence = Self::default();
        for row in sample.records(syntax, start) {
            // How wide a row is that the sample cuts off, nobody knows.
            if row.open_quote.is_some() && !evidence.widths.is_empty() {
                break;
            }
            evidence.recognised += row.recognised(sources);
            evidence.widths.push(Width { cells: row.width(), filled: row.filled_width() });
        }
        evidence
    }

    /// The most common width, the larger of equals.
    pub fn usual_width(&self) -> Option<usize> {
        let mut widths: Vec<_> = self.widths.iter().map(|width| width.cells).collect();
        widths.sort_unstable();
        widths.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map(|run| run[0])
    }

    /// Whether at least `percent` of the records pass `test`.
    pub fn mostly(&self, percent: usize, test: impl Fn(Width) -> bool) -> bool {
        let passing = self.widths.iter().filter(|&&width| test(width)).count();
        100 * passing >= percent * self.widths.len()
    }
}
