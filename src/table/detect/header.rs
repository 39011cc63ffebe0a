//! Finding the line that names the columns, among titles and comments that may mention them too.

use super::layout::{Evidence, Layout};
use super::names::{Names, missing_column};
use super::row::Row;
use super::sample::Sample;
use crate::error::Error;
use crate::format::{Format, Syntax};
use crate::key::{Decimal, number};
use crate::table::source::KeySource;

/// How many lines other than comments may stand above a header.
pub const MAX_TITLES: usize = 100;
/// Each possible header costs a pass over the sample. So of the comments that have the names, only
/// so many at the start and at the end are tried.
const MAX_COMMENTS: usize = 16;

/// A line that has every name.
struct Candidate<'a> {
    row: Row<'a>,
    layout: Layout,
    /// Whether the rows below have its shape.
    fits: bool,
}

pub fn by_name(sample: &Sample, syntax: &Syntax) -> Layout {
    if let Some(layout) = pinned(sample, syntax) {
        return layout;
    }
    let mut best: Option<Candidate> = None;
    for start in lines_with_the_names(sample, syntax) {
        if let Some(next) = Candidate::new(sample, syntax, Row::read(sample, syntax, start))
            && best.as_ref().is_none_or(|best| next.outranks(best, sample))
        {
            best = Some(next);
        }
    }
    if let Some(best) = best {
        return best.layout;
    }
    let start = sample.after_comments();
    let comments = sample.rows(syntax, sample.start()).take_while(|row| row.span.start < start);
    let rows = comments.last().into_iter().chain(sample.rows(syntax, start).take(MAX_TITLES + 1));
    not_found(sample, syntax, rows, start)
}

/// With `--header`, the first line past the comments is the header if it has the names.
pub fn pinned(sample: &Sample, syntax: &Syntax) -> Option<Layout> {
    if sample.settings.header != Some(true) {
        return None;
    }
    let first = sample.rows(syntax, sample.start()).find(|row| !row.is_comment())?;
    layout_below(sample, syntax, &first, first.span.end)
}

/// Where those lines start.
fn lines_with_the_names(sample: &Sample, syntax: &Syntax) -> Vec<usize> {
    let mut comments = Vec::new();
    let mut starts = Vec::new();
    let mut titles = 0;
    for row in sample.rows(syntax, sample.start()) {
        titles += usize::from(!row.is_comment());
        if titles > MAX_TITLES + 1 {
            break;
        }
        if has_columns(sample, &row.names()) {
            let list = if row.is_comment() { &mut comments } else { &mut starts };
            list.push(row.span.start);
        }
    }
    if comments.len() > 2 * MAX_COMMENTS {
        comments.drain(MAX_COMMENTS..comments.len() - MAX_COMMENTS);
    }
    starts.extend(comments);
    starts.sort_unstable();
    starts
}

pub fn has_columns(sample: &Sample, names: &Names) -> bool {
    sample.keys.named_columns().all(|column| !names.find(&column.name).is_empty())
}

/// The layout with `header` above the records at `records_start`, if it has the keys' names.
pub fn layout_below(
    sample: &Sample,
    syntax: &Syntax,
    header: &Row,
    records_start: usize,
) -> Option<Layout> {
    let keys = sample.keys;
    let names = header.names();
    let mut sources = Vec::new();
    let mut ambiguity = None;
    for (key, column) in keys.columns.iter().enumerate() {
        if let Some(source) = keys.numbered_source(key) {
            sources.push(source);
            continue;
        }
        let found = names.find(&column.name);
        sources.push(KeySource::Cell(*found.first()?));
        if let [a, b] = found[..] {
            ambiguity.get_or_insert(format!("{column} could be column {} or {}", a + 1, b + 1));
        }
    }
    drop(names);
    let layout = Layout::below(sample, syntax, header, sources, records_start);
    let Some(cause) = ambiguity else { return Some(layout) };
    let has_flag = sample.settings.header.is_some() || keys.order.header_lines.is_some();
    let remedy =
        if has_flag { "give its number instead" } else { "give its number instead, with --header" };
    Some(layout.failing(header.span.start, Error::bad_input(cause).note(remedy)))
}

impl<'a> Candidate<'a> {
    fn new(sample: &Sample, syntax: &Syntax, row: Row<'a>) -> Option<Self> {
        let layout = layout_below(sample, syntax, &row, row.span.end)?;
        // Spreadsheets pad a title with empty cells to the table's width.
        let named = layout.header.as_ref()?.names.filled_len();
        let is_undivided = layout.syntax.dialect() != syntax.dialect();
        let divided = is_undivided.then(|| Evidence::gather(sample, syntax, row.span.end, &[]));
        let evidence = divided.as_ref().unwrap_or(&layout.evidence);
        let fits = evidence.mostly(50, |width| width.cells >= named && width.filled <= named);
        // A comment may mention a column too.
        let is_plausible = fits || !row.is_comment() || layout.evidence.recognised > 0;
        is_plausible.then_some(Self { row, layout, fits })
    }

    fn outranks(&self, earlier: &Self, sample: &Sample) -> bool {
        let between = sample.records(&earlier.layout.syntax, earlier.row.span.end);
        let mut last_end = earlier.row.span.end;
        let mut has_rows_above = false;
        for row in between.take_while(|row| row.span.start < self.row.span.start) {
            if earlier.fits && row.recognised(&earlier.layout.sources) > 0 {
                return false;
            }
            last_end = row.span.end;
            has_rows_above |= !row.is_comment() && row.filled_width() >= self.row.filled_width();
        }
        let has_values = self.layout.evidence.recognised > 0;
        if has_values != (earlier.layout.evidence.recognised > 0) {
            return has_values;
        }
        // A last line has no rows to disagree with it.
        let fits = self.fits
            && (earlier.fits
                || self.layout.has_records()
                || self.row.width() > earlier.row.width());
        if fits != earlier.fits {
            return fits && !self.is_row_of(earlier);
        }
        if earlier.row.is_comment() {
            let is_leading = !self.row.is_comment() || self.row.span.start < sample.comments_end;
            return !has_rows_above && is_leading;
        }
        // They do equally well, so the earlier has to look like a title.
        let is_set_apart = last_end < self.row.span.start;
        !self.row.names().are_exactly(&earlier.row.names())
            && self.layout.has_records()
            && (!self.is_valid_under(earlier, sample)
                || is_set_apart
                || (!has_rows_above && self.looks_like_header(sample)))
    }

    /// Whether this is more likely a row of a ragged table than a header under a title.
    fn is_row_of(&self, earlier: &Self) -> bool {
        earlier.layout.syntax.format() != Format::Words
            && earlier.row.filled_width() > self.row.filled_width().max(2)
    }

    fn is_valid_under(&self, earlier: &Self, sample: &Sample) -> bool {
        sample.keys.encoders.iter().zip(&earlier.layout.sources).all(|(encoder, &source)| {
            let accepted = self.row.with_value(source, |value| encoder.accepts(value.text.bytes()));
            accepted.unwrap_or_else(|| encoder.accepts(b""))
        })
    }

    fn looks_like_header(&self, sample: &Sample) -> bool {
        let is_number = |row: &Row, column| number::is_number(&row.value(column), Decimal::Point);
        let heads_numbers = |column| {
            let name = self.row.value(column);
            !is_number(&self.row, column)
                && name.len() > 1
                && !name.eq_ignore_ascii_case(b"NA")
                && self.layout.records(sample).all(|row| is_number(&row, column))
        };
        (self.layout.syntax.format() == Format::Words && !self.fits)
            || (0..self.row.width().min(MAX_TITLES)).any(heads_numbers)
    }
}

/// None of `rows` has every name: blames the one that looks most like a header.
pub fn not_found<'a>(
    sample: &Sample,
    syntax: &Syntax,
    rows: impl Iterator<Item = Row<'a>>,
    records_start: usize,
) -> Layout {
    let mut layout = Layout::new(sample, syntax.clone(), Vec::new(), records_start);
    let usual = layout.evidence.usual_width();
    let mut best = (None, sample.start()..records_start, Names::default());
    for row in rows {
        let names = row.names();
        let fits =
            usual.is_none_or(|usual| names.len() == usual && (usual > 1 || !row.is_comment()));
        let found =
            sample.keys.named_columns().filter(|column| !names.find(&column.name).is_empty());
        let score = Some((found.count(), row.filled_width().min(2)));
        if fits && score > best.0 {
            best = (score, row.span.clone(), names);
        }
    }
    let (_, span, names) = best;
    // Titles above that line must not make a table look ragged.
    if span.start > records_start {
        layout = Layout::new(sample, syntax.clone(), Vec::new(), span.start);
    }
    let missing = sample.keys.named_columns().find(|column| names.find(&column.name).is_empty());
    let remedy = match sample.keys.order.header_lines {
        Some(_) => "--header-lines has to include the header; with none, use numbers, as in -k 2",
        None => "a file with no header takes column numbers, as in -k 2",
    };
    let error =
        missing_column(missing.map_or("", |column| &column.name), names.iter()).note(remedy);
    Layout { has_columns: false, ..layout.failing(span.start, error) }
}
