//! The one rule that tells a header from a record, where no key names a column.

use memchr::memmem;

use super::layout::Layout;
use crate::error::{Error, Result};
use crate::format::Syntax;
use crate::format::csv::Dialect;
use crate::key::ColumnType;
use crate::table::sample::{
    Kind, MAX_COLUMNS, MAX_RECORDS, MAX_TITLES, Purpose, Row, Sample, is_most, is_year,
};
use crate::table::source::KeySource;

/// More lines than this above a row that shows nothing are no titles.
const FEW_TITLES: usize = 4;

/// `records` takes every row from `first` on for a record. This gives the layout to use in its
/// place, if that row or the first below some titles is a header, or may be one.
pub fn by_first_line(sample: &Sample, records: &Layout, first: &Row) -> Option<Layout> {
    let Layout { syntax, sources, .. } = records;
    let purpose = sample.purpose;
    let width = records.profile.main_width();
    // A spreadsheet pads its titles to the table's width.
    let is_full = |row: &Row| {
        (Some(row.width()) == width || records.profile.ends_in_separator_after(row.width()))
            && is_most(row.filled_width(), row.width())
    };
    let mut rows = records.records(sample).take(MAX_TITLES + 1).enumerate();
    let full = rows.find(|(_, row)| is_full(row));
    let (titles, top) = full.as_ref().map_or((0, first), |(titles, row)| (*titles, row));

    // A line without the separator is words, unless the file is known to be one column.
    let has_cells = top.width() > 1
        || sample.format.is_some()
        || sample.given_separator().is_some()
        || syntax.dialect().is_some_and(Dialect::is_undivided);
    if (titles > 0 || !has_cells) && first.recognised(sources) > 0 {
        return None;
    }
    let shown =
        if has_cells { FirstLine::of(sample, syntax, top, sources) } else { FirstLine::Unknown };

    let comments = sample.rows(syntax, sample.start());
    let last_comment = comments.take_while(|row| row.span.start < first.span.start).last();
    let names_in_comment = last_comment.filter(|row| Some(row.names().len()) == width);
    let shows_names = purpose == Purpose::Inspect && records.is_mostly_regular();
    let below = |row: &Row| Layout::below(sample, syntax, row, sources.clone(), row.span.end);
    match (shown, names_in_comment) {
        (FirstLine::Header, _) => Some(below(top)),
        (_, Some(comment)) => shows_names.then(|| below(&comment)),
        (FirstLine::Record, None) => None,
        _ if shows_names => Some(below(top)),
        _ if purpose.takes_first_line_as_it_comes() => None,
        _ => {
            let has_titles =
                (1..=FEW_TITLES).contains(&titles) && records.profile.width_below_titles() == width;
            let start = if has_titles { top.span.start } else { first.span.start };
            let layout = Layout::new(sample, syntax.clone(), sources.clone(), start);
            Some(layout.failing(sample.error_at(start, ask(sample, has_titles.then_some(top)))))
        }
    }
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
pub fn check_by_name(sample: &Sample, layout: &Layout) -> Result<()> {
    let order = sample.order;
    let is_settled = order.format.is_some()
        || order.header.is_some()
        || sample.has_given_preamble()
        || sample.purpose.takes_first_line_as_it_comes();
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
            Err(sample.error_at(first.span.start, ask(sample, None)))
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
        let may_repeat = || memmem::find(&sample.bytes[first.span.end..], first.line()).is_some();
        match (values, words) {
            (0, 0) if may_repeat() && below().any(|row| is_repeat(&row)) => Self::Record,
            (0, 1..) => Self::Header,
            // A record may have a stray word, and a header a column that is named by a number.
            (1.., _) if values >= words => Self::Record,
            _ => Self::Unknown,
        }
    }

    fn of_cell(sample: &Sample, first: &Row, below: &[Row], column: usize) -> Self {
        let value = first.value(column);
        let kind = Kind::of(sample, &value);
        if !kind.is_value() {
            return Self::Unknown;
        }
        let values: Vec<_> = below.iter().map(|row| row.value(column)).collect();
        let is_value = |value: &Vec<u8>| Kind::of(sample, value).is_value();
        let column_type = ColumnType::of(&values, &sample.order.values).unwrap_or(ColumnType::Text);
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
