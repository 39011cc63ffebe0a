//! Finding the line that names the columns, among titles and comments that may mention them too.

use crate::error::{Error, listed, nearest, quoted};
use crate::format::text::{are_alike, trim};
use crate::key::{Column, Decimal, number};
use crate::table::detect::layout::Layout;
use crate::table::detect::sample::{Evidence, Sample, SampleRow};
use crate::table::syntax::Syntax;

/// How many lines other than `#` lines may stand above a header.
const MOST_TITLES: usize = 100;
/// Each possible header costs a pass over the sample.
const MOST_CANDIDATES: usize = 128;

/// A line that has every name.
struct Candidate<'a> {
    row: SampleRow<'a>,
    layout: Layout,
    /// Whether the rows below have its shape.
    fits: bool,
}

pub fn by_name(sample: &Sample, reading: Syntax, from: usize) -> Layout {
    let mut titles = 0;
    let within_reach = sample.rows(reading, from).take_while(|row| {
        titles += usize::from(!row.is_comment());
        titles <= MOST_TITLES + 1
    });
    let candidates =
        within_reach.filter_map(|row| Candidate::new(sample, reading, row)).take(MOST_CANDIDATES);
    let best =
        candidates.reduce(|best, next| if next.outranks(&best, sample) { next } else { best });
    best.map_or_else(|| unresolved(sample, reading, from), |best| best.layout)
}

impl<'a> Candidate<'a> {
    fn new(sample: &Sample, reading: Syntax, row: SampleRow<'a>) -> Option<Self> {
        let names = row.names();
        let places = sample
            .keys
            .columns()
            .map(|column| Some(places_of(column, &names)).filter(|it| !it.is_empty()));
        let places = places.collect::<Option<Vec<_>>>()?;
        let mut layout =
            Layout::below(sample, reading, &row, places.iter().map(|it| it[0]).collect());
        if let Some(key) = places.iter().position(|it| it.len() > 1) {
            let (a, b) = (places[key][0] + 1, places[key][1] + 1);
            let error = Error::bad_input(format!(
                "{} could be column {a} or {b}",
                sample.keys.describe(key)
            ));
            layout.obstacle =
                Some((row.span.start, error.note("give its number instead, with --header")));
        }
        // Spreadsheets pad a title with empty cells to the table's width.
        let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let divided = (layout.reading != reading)
            .then(|| Evidence::gather(sample, reading, row.span.end, &[]));
        let fits = divided
            .as_ref()
            .unwrap_or(&layout.evidence)
            .mostly(50, |width, filled| width >= named && filled <= named);
        // A comment may mention a column too.
        let is_plausible = fits || !row.is_comment() || layout.evidence.hits > 0;
        is_plausible.then_some(Self { row, layout, fits })
    }

    fn outranks(&self, earlier: &Self, sample: &Sample) -> bool {
        let between = sample.records(earlier.layout.reading, earlier.row.span.end);
        let between: Vec<_> =
            between.take_while(|row| row.span.start < self.row.span.start).collect();
        if earlier.fits
            && between.iter().any(|row| row.hits(sample.keys, &earlier.layout.columns) > 0)
        {
            return false;
        }
        // A last line has no rows to disagree with it.
        let has_rows = !self.layout.evidence.widths.is_empty();
        let fits =
            self.fits && (earlier.fits || has_rows || self.row.width() > earlier.row.width());
        match (self.layout.evidence.hits > 0, earlier.layout.evidence.hits > 0) {
            (has_hits, had_hits) if has_hits != had_hits => has_hits,
            _ if fits != earlier.fits => fits && !self.is_row_of(earlier),
            _ => self.is_header_under(earlier, &between, sample),
        }
    }

    /// Whether this is more likely a row of a ragged table than a header under a title.
    fn is_row_of(&self, earlier: &Self) -> bool {
        earlier.layout.reading != Syntax::Words
            && earlier.row.filled_width() > self.row.filled_width().max(2)
    }

    /// Of two lines that do equally well, whether the earlier is only a title.
    fn is_header_under(&self, earlier: &Self, between: &[SampleRow], sample: &Sample) -> bool {
        let has_rows_above = between
            .iter()
            .any(|row| !row.is_comment() && row.filled_width() >= self.row.filled_width());
        if earlier.row.is_comment() {
            return !has_rows_above
                && (!self.row.is_comment() || self.row.span.start < sample.comments_end);
        }
        let reading = self.layout.reading;
        let is_valid_record =
            sample.keys.encoders.iter().zip(&earlier.layout.columns).all(|(encoder, &column)| {
                encoder.accepts(&self.row.value(column).unwrap_or_default())
            });
        let above = between.last().unwrap_or(&earlier.row).span.end;
        let is_set_apart = above < self.row.span.start;
        let is_number = |row: &SampleRow, column| {
            row.value(column).is_some_and(|it| number::is_number(&it, Decimal::Point))
        };
        let heads_numbers = |column| {
            !is_number(&self.row, column)
                && self
                    .row
                    .value(column)
                    .is_some_and(|name| name.len() > 1 && !name.eq_ignore_ascii_case(b"NA"))
                && sample.records(reading, self.row.span.end).all(|row| is_number(&row, column))
        };
        let looks_like_header =
            || (reading == Syntax::Words && !self.fits) || (0..self.row.width()).any(heads_numbers);
        self.row.names() != earlier.row.names()
            && !self.layout.evidence.widths.is_empty()
            && (!is_valid_record || is_set_apart || (!has_rows_above && looks_like_header()))
    }
}

/// Where `column` is among `names`: exact matches if there are any, else loose ones.
fn places_of(column: &Column, names: &[Vec<u8>]) -> Vec<usize> {
    if let Some(index) = column.index {
        return vec![index];
    }
    let wanted = column.name.as_bytes();
    let places = |same: fn(&[u8], &[u8]) -> bool| -> Vec<usize> {
        let bare = |at: usize| names[at].strip_prefix(b"#").filter(|_| at == 0).map(trim);
        (0..names.len())
            .filter(|&at| same(&names[at], wanted) || bare(at).is_some_and(|it| same(it, wanted)))
            .collect()
    };
    Some(places(|a, b| a == b))
        .filter(|exact| !exact.is_empty())
        .unwrap_or_else(|| places(are_alike))
}

/// No line has every name: blames the one that looks most like a header.
fn unresolved(sample: &Sample, reading: Syntax, from: usize) -> Layout {
    let layout = Layout::new(sample, reading, Vec::new(), from.max(sample.comments_end));
    let usual = layout.evidence.usual_width();
    let last_comment =
        sample.rows(reading, from).take_while(|row| row.span.start < sample.comments_end).last();
    let rows =
        last_comment.into_iter().chain(sample.rows(reading, layout.top_end).take(MOST_TITLES + 1));
    let found = |names: &[Vec<u8>]| {
        sample.keys.columns().filter(|it| !places_of(it, names).is_empty()).count()
    };
    let shaped = rows.filter(|row| {
        usual.is_none_or(|usual| row.width() == usual && (usual > 1 || !row.is_comment()))
    });
    let score = |row: &SampleRow| (found(&row.names()), row.filled_width().min(2));
    let header = shaped.reduce(|best, row| if score(&row) > score(&best) { row } else { best });
    let (start, names) = header.map_or((from, Vec::new()), |row| (row.span.start, row.names()));

    let missing = sample.keys.columns().find(|column| places_of(column, &names).is_empty());
    let error = missing_column(missing.map_or("", |column| &column.name), &names)
        .note("a file with no header takes column numbers, as in -k 2");
    Layout { is_resolved: false, obstacle: Some((start, error)), ..layout }
}

pub fn missing_column(name: &str, names: &[impl AsRef<[u8]>]) -> Error {
    let mut error = Error::bad_input(format!("there is no column {}", quoted(name)));
    if name.contains(',') {
        error = error.note("for several keys, repeat -k");
    }
    let columns = format!("the columns are {}", listed(names.iter(), names.len(), 40));
    match nearest(name.as_bytes(), names.iter()) {
        Some(meant) => error.note(format!("did you mean {}? {columns}", quoted(meant))),
        None if names.is_empty() => error,
        None => error.note(columns),
    }
}
