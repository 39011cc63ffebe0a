//! Where the records start under one syntax, and which line above them names the columns.
//!
//! The flags say so, or the kind of file does, or else the keys' columns: by their names, among
//! titles and comments that may mention them too, or by their numbers.

use super::first_line::by_first_line;
use super::layout::Layout;
use crate::format::{Column, Syntax, Words};
use crate::key::Encoder;
use crate::table::keys::Keys;
use crate::table::sample::{
    Columns, MAX_TITLES, Names, Profile, Purpose, Row, Sample, missing_column,
};
use crate::table::source::KeySource;

/// Each possible header costs a pass over the sample. So of the comments that have the names, only
/// so many at the start and at the end are tried.
const MAX_COMMENTS: usize = 16;
/// Of the `--header-lines`, so many at the end may be the header.
const MAX_HEADERS: usize = 128;

/// `has_header` says, for columns by number, whether the first record is one.
pub fn lay_out(sample: &Sample, syntax: Syntax, has_header: Option<bool>) -> Layout {
    let keys = sample.keys;
    if keys.order.header_lines.is_some() {
        return by_count(sample, &syntax);
    }
    if syntax.names_its_cells() {
        return by_position(sample, syntax, keys.named_by_records(), Some(false));
    }
    if let Some(layout) = by_mark(sample, &syntax).or_else(|| by_fixed_names(sample, &syntax)) {
        return layout;
    }
    match keys.numbered() {
        // A file that says what it is has said whether it has a header.
        Some(sources) => {
            let has_header = has_header.or(sample.known.map(|_| false));
            by_position(sample, syntax, sources, has_header)
        }
        None => by_name(sample, &syntax),
    }
}

/// The preamble is the `--header-lines`. The header is the last of them that has the keys' names,
/// and if several do, the last that is as wide as the records.
fn by_count(sample: &Sample, syntax: &Syntax) -> Layout {
    let end = sample.comments_end;
    let keys = sample.keys;
    if syntax.names_its_cells() {
        return Layout::new(sample, syntax.clone(), keys.named_by_records(), end);
    }
    let usual_width = Profile::new(sample, syntax, end, &[]).usual_width();
    let fits = |row: &Row| usual_width.is_none_or(|width| width == row.names().len());
    let above =
        || sample.rows(syntax, sample.start().min(end)).take_while(|row| row.span.start < end);
    let skipped = above().count().saturating_sub(MAX_HEADERS);
    let header = above().skip(skipped).filter(|row| match keys.numbered() {
        Some(_) => row.span.end == end && sample.known.is_none() && fits(row),
        None => find_sources(keys, &row.names()).is_ok(),
    });
    let layout = header.max_by_key(fits).and_then(|row| layout_below(sample, syntax, &row, end));
    let layout = layout.unwrap_or_else(|| match keys.numbered() {
        Some(sources) => Layout::new(sample, syntax.clone(), sources, end),
        None => not_found(sample, syntax, above().skip(skipped), end),
    });
    match above().last() {
        Some(last) if last.span.end > end && last.open_quote.is_none() => {
            let cause = "--header-lines ends inside a quoted cell of this row";
            layout.failing(sample.bad_line(last.span.start, cause, "count each line of the cell"))
        }
        _ => layout,
    }
}

/// In a pairs file or a W3C or Zeek log, the header is the comment that says so.
fn by_mark(sample: &Sample, syntax: &Syntax) -> Option<Layout> {
    let mark = sample.header_mark()?;
    let end = sample.comments_end;
    let comments = sample.rows(syntax, 0).take_while(|row| row.span.start < end);
    let row = comments.filter(|row| row.text().starts_with(mark.as_bytes())).last()?;
    // In a pairs file, spaces part the names although tabs part the cells.
    let words = Syntax::Words(Words { record_start: None });
    let row = if row.starts_with_mark() { row } else { Row::read(sample, &words, row.span.start) };
    if !row.starts_with_mark() {
        return None;
    }
    let layout = layout_below(sample, syntax, &row, end);
    Some(layout.unwrap_or_else(|| not_found(sample, syntax, [row].into_iter(), end)))
}

/// A SAM file has no header, and its columns have their usual names.
fn by_fixed_names(sample: &Sample, syntax: &Syntax) -> Option<Layout> {
    let Columns::Fixed(usual) = sample.known?.columns else { return None };
    if !sample.keys.has_names() || sample.order.header == Some(true) {
        return None;
    }
    let mut names = Names::default();
    usual.iter().for_each(|name| names.push(name.as_bytes()));
    Some(match find_sources(sample.keys, &names) {
        Ok(sources) => by_position(sample, syntax.clone(), sources, Some(false)),
        Err(column) => Layout::new(sample, syntax.clone(), Vec::new(), sample.comments_end)
            .failing(sample.error_at(0, missing_column(&column.name, names.iter()))),
    })
}

fn by_position(
    sample: &Sample,
    syntax: Syntax,
    sources: Vec<KeySource>,
    has_header: Option<bool>,
) -> Layout {
    let is_above_records = |row: &Row| {
        // `#7,high` is a record.
        let is_comment = row.is_comment()
            && !sample.starts_known_footer(row.line())
            && (sample.is_named_comment(row.text()) || row.recognised(&sources) == 0);
        // Lines that belong to no record are kept like comments.
        is_comment || (has_header != Some(true) && !syntax.starts_record(row.line()))
    };
    let mut start = sample.start();
    let mut rows = sample.rows(&syntax, start);
    let first = loop {
        match rows.next() {
            Some(row) if is_above_records(&row) => start = row.span.end,
            first => break first,
        }
    };
    let Some(first) = first else { return Layout::new(sample, syntax.clone(), sources, start) };
    if has_header == Some(true) {
        return Layout::below(sample, &syntax, &first, sources, first.span.end);
    }
    let layout = Layout::new(sample, syntax.clone(), sources, start);
    let may_have_header =
        syntax.dialect().is_some() || (syntax.is_words() && sample.purpose == Purpose::Inspect);
    if has_header.is_some() || !may_have_header || sample.starts_footer(first.line()) {
        return layout;
    }
    by_first_line(sample, &layout, &first).unwrap_or(layout)
}

/// A line that has every name.
struct Candidate<'a> {
    row: Row<'a>,
    layout: Layout,
    /// Whether the rows below have its shape.
    fits: bool,
}

fn by_name(sample: &Sample, syntax: &Syntax) -> Layout {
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
    if sample.order.header != Some(true) {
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
        if find_sources(sample.keys, &row.names()).is_ok() {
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

/// The keys' sources under a header with these `names`, or else the first column that it lacks.
fn find_sources<'k>(keys: &'k Keys, names: &Names) -> Result<Vec<KeySource>, &'k Column> {
    let source = |(key, column): (usize, &'k Column)| {
        let named = || names.find(&column.name).first().copied().map(KeySource::Cell);
        keys.numbered_source(key).or_else(named).ok_or(column)
    };
    keys.columns.iter().enumerate().map(source).collect()
}

/// The layout with `header` above the records at `records_start`, if it has the keys' names.
fn layout_below(
    sample: &Sample,
    syntax: &Syntax,
    header: &Row,
    records_start: usize,
) -> Option<Layout> {
    let names = header.names();
    let sources = find_sources(sample.keys, &names).ok()?;
    let ambiguity = sample.keys.named_columns().find_map(|column| names.ambiguity(column));
    drop(names);
    let layout = Layout::below(sample, syntax, header, sources, records_start);
    let Some(cause) = ambiguity else { return Some(layout) };
    let has_flag = sample.order.header.is_some() || sample.order.header_lines.is_some();
    let remedy =
        if has_flag { "give its number instead" } else { "give its number instead, with --header" };
    Some(layout.failing(sample.bad_line(header.span.start, cause, remedy)))
}

impl<'a> Candidate<'a> {
    fn new(sample: &Sample, syntax: &Syntax, row: Row<'a>) -> Option<Self> {
        let layout = layout_below(sample, syntax, &row, row.span.end)?;
        // Spreadsheets pad a title with empty cells to the table's width.
        let named = layout.header.as_ref()?.names.filled_len();
        let is_undivided = layout.syntax.dialect() != syntax.dialect();
        let divided = is_undivided.then(|| Profile::new(sample, syntax, row.span.end, &[]));
        let profile = divided.as_ref().unwrap_or(&layout.profile);
        let fits = !profile.most(|width| width.cells < named || width.filled > named);
        // A comment may mention a column too.
        let is_plausible = fits || !row.is_comment() || layout.profile.recognised > 0;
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
        let has_values = self.layout.profile.recognised > 0;
        if has_values != (earlier.layout.profile.recognised > 0) {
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
            && (!self.row.fits(&sample.keys.encoders, &earlier.layout.sources, Encoder::accepts)
                || is_set_apart
                || (!has_rows_above && self.looks_like_header(sample)))
    }

    /// Whether this is more likely a row of a ragged table than a header under a title.
    fn is_row_of(&self, earlier: &Self) -> bool {
        !earlier.layout.syntax.is_words()
            && earlier.row.filled_width() > self.row.filled_width().max(2)
    }

    fn looks_like_header(&self, sample: &Sample) -> bool {
        let below = self.layout.first_rows(sample);
        (self.layout.syntax.is_words() && !self.fits)
            || (self.row.heads(&below) && below[0].numbers() > 0)
    }
}

/// None of `rows` has every name. The error is about the one that looks most like a header.
fn not_found<'a>(
    sample: &Sample,
    syntax: &Syntax,
    rows: impl Iterator<Item = Row<'a>>,
    records_start: usize,
) -> Layout {
    let mut layout = Layout::new(sample, syntax.clone(), Vec::new(), records_start);
    let usual = layout.profile.usual_width();
    let mut best = (None, sample.start()..records_start, Names::default());
    for row in rows {
        let names = row.names();
        let fits = layout.profile.ends_in_separator_after(names.len())
            || usual.is_none_or(|usual| names.len() == usual && (usual > 1 || !row.is_comment()));
        let found =
            sample.keys.named_columns().filter(|column| !names.find(&column.name).is_empty());
        let score = Some((found.count(), row.filled_width().min(2)));
        if fits && score > best.0 {
            best = (score, row.span.clone(), names);
        }
    }
    let (_, span, names) = best;
    // Neither titles above that line, nor the separator that only it lacks, make a table ragged.
    let start =
        if layout.profile.ends_in_separator_after(names.len()) { span.end } else { span.start };
    if start > records_start {
        layout.start_records_at(sample, start);
    }
    let remedy = match sample.order.header_lines {
        Some(_) => "--header-lines has to include the header; with none, use numbers, as in -k 2",
        None => "a file with no header takes column numbers, as in -k 2",
    };
    let name = find_sources(sample.keys, &names).err().map_or("", |column| &column.name);
    let error = sample.keys.explain_missing(name, missing_column(name, names.iter())).note(remedy);
    layout.has_columns = false;
    layout.failing(sample.error_at(span.start, error))
}
