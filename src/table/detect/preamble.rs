//! Where the records start, under one syntax: as the flags say, or by the keys' columns.

use super::header;
use super::layout::{Evidence, Layout};
use super::row::Row;
use super::sample::Sample;
use crate::error::Error;
use crate::format::{Format, Syntax};
use crate::table::source::KeySource;

/// Of the `--header-lines`, so many at the end may be the header.
const MAX_HEADERS: usize = 128;

/// `has_header` says, for columns by number, whether the first record is one.
pub fn lay_out(sample: &Sample, syntax: Syntax, has_header: Option<bool>) -> Layout {
    let keys = sample.keys;
    if keys.order.header_lines.is_some() {
        return by_count(sample, syntax);
    }
    if syntax.names_its_cells() {
        return by_position(sample, syntax, keys.named_by_records(), Some(false));
    }
    if let Some(layout) = by_mark(sample, &syntax) {
        return layout;
    }
    match keys.numbered() {
        // A file that says what it is has said whether it has a header.
        Some(sources) => {
            let has_header = has_header.or(sample.settings.known.map(|_| false));
            by_position(sample, syntax, sources, has_header)
        }
        None => header::by_name(sample, &syntax),
    }
}

/// The preamble is the `--header-lines`. The header is the last of them that has the keys' names,
/// and if several do, the last that is as wide as the records.
fn by_count(sample: &Sample, syntax: Syntax) -> Layout {
    let end = sample.comments_end;
    let keys = sample.keys;
    if syntax.names_its_cells() {
        return Layout::new(sample, syntax, keys.named_by_records(), end);
    }
    let usual_width = Evidence::gather(sample, &syntax, end, &[]).usual_width();
    let above =
        || sample.rows(&syntax, sample.start().min(end)).take_while(|row| row.span.start < end);
    let skipped = above().count().saturating_sub(MAX_HEADERS);
    let mut best: Option<(bool, Layout)> = None;
    for row in above().skip(skipped) {
        let names = row.names();
        let fits = usual_width.is_none_or(|width| width == names.len());
        let is_candidate = match keys.numbered() {
            Some(_) => row.span.end == end && sample.settings.known.is_none(),
            None => header::has_columns(sample, &names),
        };
        if is_candidate && best.as_ref().is_none_or(|(best_fits, _)| fits >= *best_fits) {
            best = header::layout_below(sample, &syntax, &row, end).map(|layout| (fits, layout));
        }
    }
    let layout = match (best, keys.numbered()) {
        (Some((true, layout)), _) | (Some((false, layout)), None) => layout,
        (_, Some(sources)) => Layout::new(sample, syntax.clone(), sources, end),
        (None, None) => header::not_found(sample, &syntax, above().skip(skipped), end),
    };
    match above().last() {
        Some(last) if last.span.end > end && last.open_quote.is_none() => {
            let error = Error::bad_input("--header-lines ends inside a quoted cell of this row");
            layout.failing(last.span.start, error.note("count each line of the cell"))
        }
        _ => layout,
    }
}

/// In a W3C or Zeek log, the header is the comment that says so.
fn by_mark(sample: &Sample, syntax: &Syntax) -> Option<Layout> {
    let mark = sample.settings.header_mark()?;
    let end = sample.comments_end;
    let comments = sample.rows(syntax, 0).take_while(|row| row.span.start < end);
    let row = comments.filter(|row| row.text().starts_with(mark.as_bytes())).last()?;
    if !row.starts_with_mark() {
        return None;
    }
    let layout = header::layout_below(sample, syntax, &row, end);
    Some(layout.unwrap_or_else(|| header::not_found(sample, syntax, [row].into_iter(), end)))
}

pub fn by_position(
    sample: &Sample,
    syntax: Syntax,
    sources: Vec<KeySource>,
    has_header: Option<bool>,
) -> Layout {
    let settings = &sample.settings;
    let is_above_records = |row: &Row| {
        if row.is_comment() && !(settings.known.is_some() && settings.starts_footer(row.line())) {
            // `#7,high` is a record.
            if settings.is_named_comment(row.text()) || row.recognised(&sources) == 0 {
                return true;
            }
        }
        // Lines that belong to no record are kept like comments.
        has_header != Some(true) && !syntax.starts_record(row.line())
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
    let may_be_header = has_header.is_none()
        && matches!(syntax.format(), Format::Csv | Format::Tsv)
        && first.recognised(&sources) == 0
        && !settings.starts_footer(first.line());
    let layout = Layout::new(sample, syntax.clone(), sources, start);
    if !may_be_header {
        return layout;
    }
    let error = Error::usage("cannot tell whether this line is a header")
        .note("add --header or --no-header, or name the columns in the keys");
    layout.failing(first.span.start, error)
}
