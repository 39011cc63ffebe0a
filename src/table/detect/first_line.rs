//! The one rule that tells a header from a record, where no key names a column.

use super::layout::{Layout, LayoutError};
use crate::error::Error;
use crate::format::Syntax;
use crate::format::csv::Dialect;
use crate::key::ColumnType;
use crate::table::sample::{
    Kind, MAX_COLUMNS, MAX_RECORDS, MAX_TITLES, Purpose, Row, Sample, is_most,
};
use crate::table::source::KeySource;

/// More lines than this above a row that shows nothing are no titles.
const FEW_TITLES: usize = 4;

/// `records` takes every row from `first` on for a record. The header may be that row, or else the
/// first below some titles.
pub fn by_first_line(sample: &Sample, records: Layout, first: Row) -> Layout {
    let Layout { syntax, sources, .. } = &records;
    let settings = &sample.settings;
    let below =
        |header: &Row| Layout::below(sample, syntax, header, sources.clone(), header.span.end);
    let width = records.profile.main_width();
    let has_cells = |row: &Row| Some(row.width()) == width;
    // A spreadsheet pads its titles to the table's width.
    let is_full = |row: &Row| has_cells(row) && is_most(row.filled_width(), row.width());
    let below_titles = records.records(sample).take(MAX_TITLES + 1).find(is_full);
    let top = below_titles.as_ref().unwrap_or(&first);
    // Text whose lines lack the separator is words, unless the flags say that it is one column.
    let is_one_column = settings.format.is_some()
        || sample.given_separator().is_some()
        || syntax.dialect().is_some_and(Dialect::is_undivided);
    let shown = if top.width() > 1 || is_one_column {
        FirstLine::of(sample, syntax, top, sources)
    } else {
        FirstLine::Unknown
    };
    let above =
        sample.rows(syntax, sample.start()).take_while(|row| row.span.start < first.span.start);
    let commented_header =
        above.last().filter(|row| has_cells(row) && row.width() == row.names().len());
    let is_inspected = settings.purpose == Purpose::Inspect && records.is_mostly_regular();
    let has_value_on_top = top.span != first.span && first.recognised(sources) > 0;
    let layout = match (shown, &commented_header) {
        _ if has_value_on_top
            || (top.width() < 2 && !is_one_column && first.recognised(sources) > 0) =>
        {
            None
        }
        (FirstLine::Header, _) => Some(below(top)),
        (_, Some(comment)) => is_inspected.then(|| below(comment)),
        (FirstLine::Record, _) => None,
        (FirstLine::Unknown, _) if is_inspected => Some(below(top)),
        (FirstLine::Unknown, _) if settings.purpose.takes_first_line_as_it_comes() => None,
        (FirstLine::Unknown, _) => {
            let titles = records.records(sample).take_while(|row| row.span != top.span).count();
            let has_titles =
                (1..=FEW_TITLES).contains(&titles) && records.profile.width_below_titles() == width;
            let top = if has_titles { top } else { &first };
            let layout = Layout::new(
                sample,
                syntax.clone(),
                sources.clone(),
                if has_titles { top.span.start } else { records.records_start },
            );
            Some(layout.failing(top.span.start, ask(sample, has_titles.then_some(top))))
        }
    };
    drop((below_titles, commented_header));
    layout.unwrap_or(records)
}

/// The error for a first line that may be a header. It is given if titles stand above it.
fn ask(sample: &Sample, below_titles: Option<&Row>) -> Error {
    let flags = match below_titles {
        Some(row) => {
            let [header, titles] =
                [row.span.end, row.span.start].map(|end| sample.lines_before(end));
            format!("if it is, add --header-lines {header}; if not, add --header-lines {titles}")
        }
        None => "if it is, add --header; if not, add --no-header".into(),
    };
    let error = Error::usage("cannot tell whether this line is a header").note(flags);
    error.notes((!sample.keys.are_whole_records()).then_some("or name the columns in the keys"))
}

/// Fails if a file that is named as a table is about to be read with no header, and may have one.
/// A name never changes the output, since a pipe has none.
pub fn check_by_name(sample: &Sample, layout: &Layout) -> Result<(), LayoutError> {
    let order = &sample.keys.order;
    let is_settled = order.format.is_some()
        || order.header.is_some()
        || sample.has_given_preamble()
        || sample.settings.purpose.takes_first_line_as_it_comes();
    let name = sample.origin.name.to_ascii_lowercase();
    let mut extensions = name.rsplit('.').take(1 + usize::from(!sample.origin.layers.is_empty()));
    let dialect = extensions.find_map(|extension| match extension {
        "csv" => Some(Dialect::csv(b',')),
        "tsv" => Some(Dialect::TSV),
        _ => None,
    });
    let is_text =
        matches!(layout.syntax, Syntax::Lines(_) | Syntax::Words(_)) && layout.header.is_none();
    let Some(dialect) = dialect.filter(|_| is_text && !is_settled) else { return Ok(()) };
    let syntax = Syntax::Separated(dialect);
    let mut rows = sample.records(&syntax, layout.records_start);
    match (rows.next(), rows.next()) {
        (Some(first), Some(_))
            if FirstLine::of(sample, &syntax, &first, &layout.sources) != FirstLine::Record =>
        {
            Err(LayoutError { start: first.span.start, error: ask(sample, None) })
        }
        _ => Ok(()),
    }
}

/// What a table's first line shows of itself.
#[derive(Clone, Copy, PartialEq)]
enum FirstLine {
    Record,
    Header,
    Unknown,
}

impl FirstLine {
    /// A header has words above typed columns. A record has values that fit them or its keys, or
    /// comes again. Missing values, and years above other numbers, show neither.
    fn of(sample: &Sample, syntax: &Syntax, first: &Row, sources: &[KeySource]) -> Self {
        let is_repeat = |row: &Row| sample.ends.text(row.text()) == sample.ends.text(first.text());
        let below = || sample.records(syntax, first.span.end);
        let rows: Vec<_> = below().filter(|row| !is_repeat(row)).take(MAX_RECORDS).collect();
        let is_lone_year = |column| {
            is_year(&first.value(column))
                && !rows.is_empty()
                && !rows.iter().any(|row| is_year(&row.value(column)))
        };
        let fits_key = |key: usize| {
            first.is_recognised(key, sources[key])
                && !sources[key].column().is_some_and(is_lone_year)
        };
        if (0..sources.len()).any(fits_key) {
            return Self::Record;
        }
        let columns = (0..first.width().min(MAX_COLUMNS)).filter(|&column| !is_lone_year(column));
        let cells: Vec<_> =
            columns.map(|column| Self::of_cell(sample, first, &rows, column)).collect();
        let [values, words] = [Self::Record, Self::Header]
            .map(|shown| cells.iter().filter(|&&cell| cell == shown).count());
        match (values, words) {
            (0, 0) if below().any(|row| is_repeat(&row)) => Self::Record,
            (0, 1..) => Self::Header,
            // A record may have a stray word, and a header a column that is named by a number.
            (1.., _) if values >= words => Self::Record,
            _ => Self::Unknown,
        }
    }

    fn of_cell(sample: &Sample, first: &Row, below: &[Row], column: usize) -> Self {
        let value = first.value(column);
        let kind = Kind::of(sample, &value);
        if matches!(kind, Kind::Empty | Kind::Missing) {
            return Self::Unknown;
        }
        let values: Vec<_> = below.iter().map(|row| row.value(column)).collect();
        let is_value =
            |value: &Vec<u8>| !matches!(Kind::of(sample, value), Kind::Empty | Kind::Missing);
        let column_type =
            ColumnType::of(&values, &sample.keys.order.values).unwrap_or(ColumnType::Text);
        if matches!(column_type, ColumnType::Text) || !values.iter().any(is_value) {
            Self::Unknown
        } else if column_type.fits(&value) {
            Self::Record
        } else if kind == Kind::Word && !values.contains(&value) {
            Self::Header
        } else {
            Self::Unknown
        }
    }
}

fn is_year(value: &[u8]) -> bool {
    matches!(value, [b'1', b'8' | b'9', rest @ ..] | [b'2', b'0', rest @ ..]
        if rest.len() == 2 && rest.iter().all(u8::is_ascii_digit))
}
