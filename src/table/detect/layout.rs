//! Under one syntax: where the records start, which line is the header, and where the keys are.

use std::cell::OnceCell;
use std::ops::Range;

use crate::error::Error;
use crate::format::Syntax;
use crate::table::sample::{
    MAX_RECORDS, Names, Profile, Row, RowKinds, Sample, is_most, is_nearly_all,
};
use crate::table::source::KeySource;

pub struct Layout {
    pub syntax: Syntax,
    /// One for each key, if `has_columns`.
    pub sources: Vec<KeySource>,
    pub header: Option<Header>,
    /// Where the preamble ends.
    pub records_start: usize,
    pub profile: Profile,
    first_rows: OnceCell<Vec<RowKinds>>,
    /// Whether the columns that the keys name were found.
    pub has_columns: bool,
    pub error: Option<LayoutError>,
}

/// Why a layout cannot be used.
pub struct LayoutError {
    /// Where the line at fault starts in the sample.
    pub start: usize,
    pub error: Error,
}

impl LayoutError {
    pub fn located(self, sample: &Sample) -> Error {
        sample.locate(self.start).cite_in(self.error)
    }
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
        let profile = Profile::new(sample, &syntax, records_start, &sources);
        Self {
            syntax,
            sources,
            header: None,
            records_start,
            profile,
            first_rows: OnceCell::new(),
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

    /// Moves the lines before `start` to those on top.
    pub fn start_records_at(&mut self, sample: &Sample, start: usize) {
        self.records_start = start;
        self.profile = Profile::new(sample, &self.syntax, start, &self.sources);
        self.first_rows.take();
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

    /// The kinds of cells in the first records, if the format has columns. They are found on
    /// demand, since most layouts are ruled out before anyone asks.
    pub fn first_rows(&self, sample: &Sample) -> &[RowKinds] {
        self.first_rows.get_or_init(|| {
            let most = if self.syntax.format().has_columns() { MAX_RECORDS } else { 0 };
            let rows = self.records(sample).take(most.min(self.profile.widths.len()));
            rows.map(|row| RowKinds::of(sample, &row)).collect()
        })
    }

    pub fn has_records(&self) -> bool {
        !self.profile.widths.is_empty()
    }

    /// Where the header starts, or else the records.
    pub fn start(&self) -> usize {
        self.header.as_ref().map_or(self.records_start, |header| header.span.start)
    }

    pub fn separator(&self) -> Option<u8> {
        self.syntax.dialect().map(|dialect| dialect.separator)
    }

    /// The header's width, or else the usual one.
    pub fn width(&self) -> Option<usize> {
        match &self.header {
            Some(header) => Some(header.names.len()),
            None => self.profile.usual_width(),
        }
    }

    /// Whether the keys' columns are all within that width.
    pub fn is_wide_enough(&self) -> bool {
        let last = self.sources.iter().filter_map(|source| source.column()).max();
        self.has_columns && (self.syntax.names_its_cells() || last < self.width().max(Some(1)))
    }

    /// Whether `share` holds of how many records have the layout's width, which is two cells or
    /// more, and of how many there are.
    fn agrees(&self, share: fn(usize, usize) -> bool) -> bool {
        let Some(usual @ 2..) = self.width() else { return false };
        share(self.profile.count(|width| width.cells == usual), self.profile.widths.len())
    }

    pub fn is_uniform(&self) -> bool {
        self.agrees(|agreeing, all| agreeing == all)
    }

    pub fn is_regular(&self) -> bool {
        self.agrees(is_nearly_all)
    }

    /// As a short table with a note or two is.
    pub fn is_mostly_regular(&self) -> bool {
        self.agrees(is_most)
    }

    /// Whether a separator gives nearly all records the same number of cells.
    pub fn is_table(&self) -> bool {
        self.separator().is_some() && self.is_regular()
    }

    /// Whether nearly all records have the separator, however often.
    pub fn divides_rows(&self) -> bool {
        self.separator().is_some()
            && self.has_records()
            && self.profile.nearly_all(|width| width.cells > 1)
    }
}
