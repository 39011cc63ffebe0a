//! Under one syntax: where the records start, which line is the header, and where the keys are.

use std::ops::Range;

use crate::error::{Error, Result};
use crate::format::{Format, Syntax};
use crate::key::Decimal;
use crate::table::sample::{MAX_RECORDS, Names, Profile, Row, Sample, is_most, is_nearly_all};
use crate::table::source::KeySource;

pub struct Layout {
    pub syntax: Syntax,
    /// One for each key, if `has_columns`.
    pub sources: Vec<KeySource>,
    pub header: Option<Header>,
    /// Where the preamble ends.
    pub records_start: usize,
    pub profile: Profile,
    /// Whether the columns that the keys name were found.
    pub has_columns: bool,
    /// Why it cannot be used.
    pub error: Option<Error>,
    /// The other layouts that the file's shape allows, if this one was chosen from several.
    pub alternatives: Vec<Layout>,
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
            has_columns: true,
            error: None,
            alternatives: Vec::new(),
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
    }

    pub fn failing(self, error: Error) -> Self {
        Self { error: Some(error), ..self }
    }

    pub fn usable(mut self) -> Result<Self> {
        match self.error.take() {
            Some(error) => Err(self.syntax.cited_in(error)),
            None => Ok(self),
        }
    }

    pub fn records<'a>(&'a self, sample: &'a Sample) -> impl Iterator<Item = Row<'a>> {
        sample.records(&self.syntax, self.records_start)
    }

    /// The first records, if the format has columns.
    pub fn first_rows<'a>(&'a self, sample: &'a Sample) -> Vec<Row<'a>> {
        let most = if self.syntax.format().has_columns() { MAX_RECORDS } else { 0 };
        self.records(sample).take(most.min(self.profile.widths.len())).collect()
    }

    /// The last column that a key reads.
    pub fn last_key_column(&self) -> Option<usize> {
        self.sources.iter().filter_map(|source| source.column()).max()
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

    /// Where semicolons part the cells, commas are likely to be in the numbers.
    pub fn usual_decimal_mark(&self) -> Decimal {
        let is_semicolons = self.syntax.format() == Format::Csv && self.separator() == Some(b';');
        if is_semicolons { Decimal::Comma } else { Decimal::Point }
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
        let is_within = self.last_key_column() < self.width().max(Some(1));
        self.has_columns && (self.syntax.names_its_cells() || is_within)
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
