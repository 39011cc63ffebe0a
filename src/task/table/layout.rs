//! Under one reading: where the top ends, which line is the header, and which columns are keys.

use super::reading::Reading;
use super::sample::{Evidence, Sample, SampleRow};
use crate::error::{Error, listed, nearest, quoted};
use crate::format::text::{are_alike, trim};
use crate::key::{Column, Decimal, number};

/// How many lines other than `#` lines may stand above a header.
const MOST_TITLES: usize = 100;
/// Each possible header costs a pass over the sample.
const MOST_CANDIDATES: usize = 128;

pub struct Layout {
    pub reading: Reading,
    /// Each key's cell.
    pub columns: Vec<usize>,
    pub header: Option<Header>,
    /// Where the records start.
    pub top_end: usize,
    pub evidence: Evidence,
    /// Whether the keys' columns were found.
    pub is_resolved: bool,
    /// Why this layout cannot be used, and the line to blame.
    pub obstacle: Option<(usize, Error)>,
}

#[derive(Clone)]
pub struct Header {
    pub start: usize,
    pub names: Vec<Vec<u8>>,
}

impl Layout {
    /// `from` is where to start looking. `header` says whether the first record is one, for
    /// columns by number.
    pub fn find(sample: &Sample, reading: Reading, from: usize, header: Option<bool>) -> Self {
        match sample.keys.numbered() {
            _ if reading == Reading::Jsonl => by_position(
                sample,
                reading,
                from,
                (0..sample.keys.encoders.len()).collect(),
                Some(false),
            ),
            Some(columns) => by_position(sample, reading, from, columns, header),
            None => by_name(sample, reading, from),
        }
    }

    /// For a file with nothing in it, which says nothing about the reading.
    pub fn empty(sample: &Sample) -> Self {
        Self::new(sample, Reading::Jsonl, vec![0; sample.keys.encoders.len()], 0)
    }

    /// The header's width, or else the usual one.
    pub fn width(&self) -> Option<usize> {
        self.header
            .as_ref()
            .map(|header| header.names.len())
            .or_else(|| self.evidence.usual_width())
    }

    /// Whether `percent` of the records have the layout's width.
    pub fn is_steady(&self, percent: usize) -> bool {
        self.width().is_some_and(|usual| {
            usual > 1 && self.evidence.mostly(percent, |width, _| width == usual)
        })
    }

    fn new(sample: &Sample, reading: Reading, columns: Vec<usize>, top_end: usize) -> Self {
        let evidence = Evidence::gather(sample, reading, top_end, &columns);
        Self {
            reading,
            columns,
            header: None,
            top_end,
            evidence,
            is_resolved: true,
            obstacle: None,
        }
    }

    fn below(sample: &Sample, reading: Reading, header: &SampleRow, columns: Vec<usize>) -> Self {
        let names = header.names();
        let is_divided = names.len() > 1
            || sample.keys.record_start.is_some()
            || columns.iter().any(|&it| it > 0);
        let reading = if is_divided { reading } else { reading.undivided() };
        let layout = Self::new(sample, reading, columns, header.span.end);
        Self { header: Some(Header { start: header.span.start, names }), ..layout }
    }
}

fn by_position(
    sample: &Sample,
    reading: Reading,
    from: usize,
    columns: Vec<usize>,
    header: Option<bool>,
) -> Layout {
    let mut top_end = from;
    let first = sample.rows(reading, from).find(|row| {
        let is_comment = row.is_comment() && row.hits(sample.keys, &columns) == 0;
        // Lines that belong to no record are kept like comments.
        let is_top = is_comment || !(header == Some(true) || sample.starts_record(row));
        top_end = if is_top { row.span.end } else { top_end };
        !is_top
    });
    match (first, header) {
        (Some(first), Some(true)) => Layout::below(sample, reading, &first, columns),
        (Some(first), None)
            if reading != Reading::Words && first.hits(sample.keys, &columns) == 0 =>
        {
            let error = Error::usage("cannot tell whether this line is a header")
                .note("add --header or --no-header, or name the columns in the keys");
            Layout {
                obstacle: Some((first.span.start, error)),
                ..Layout::new(sample, reading, columns, top_end)
            }
        }
        _ => Layout::new(sample, reading, columns, top_end),
    }
}

/// A line that has every name.
struct Candidate<'a> {
    row: SampleRow<'a>,
    layout: Layout,
    /// Whether the rows below have its shape.
    fits: bool,
}

fn by_name(sample: &Sample, reading: Reading, from: usize) -> Layout {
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
    fn new(sample: &Sample, reading: Reading, row: SampleRow<'a>) -> Option<Self> {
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
        let hits = self.layout.evidence.hits.cmp(&earlier.layout.evidence.hits);
        // A last line has no rows to disagree with it.
        let fits = self.fits
            && (earlier.fits
                || !self.layout.evidence.widths.is_empty()
                || self.row.width() > earlier.row.width());
        match hits {
            std::cmp::Ordering::Equal if fits == earlier.fits => {
                self.is_header_under(earlier, sample)
            }
            std::cmp::Ordering::Equal => fits && !self.is_row_of(earlier),
            _ => hits.is_gt(),
        }
    }

    /// Whether this is more likely a row of a ragged table than a header under a title.
    fn is_row_of(&self, earlier: &Self) -> bool {
        earlier.layout.reading != Reading::Words
            && earlier.row.filled_width() > self.row.filled_width().max(2)
    }

    /// Of two lines that do equally well, whether the earlier is only a title.
    fn is_header_under(&self, earlier: &Self, sample: &Sample) -> bool {
        if earlier.row.is_comment() {
            return !self.row.is_comment() || self.row.span.start < sample.comments_end;
        }
        let reading = self.layout.reading;
        let is_valid_record =
            sample.keys.encoders.iter().zip(&earlier.layout.columns).all(|(encoder, &column)| {
                encoder.accepts(&self.row.value(column).unwrap_or_default())
            });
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
        let between = sample
            .records(reading, earlier.row.span.end)
            .take_while(|row| row.span.start < self.row.span.start);
        let rows_between =
            between.filter(|row| row.filled_width() >= self.row.filled_width().max(3)).count();
        self.row.names() != earlier.row.names()
            && rows_between == 0
            && !self.layout.evidence.widths.is_empty()
            && (!is_valid_record
                || (reading == Reading::Words && !self.fits)
                || (0..self.row.width()).any(heads_numbers))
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
fn unresolved(sample: &Sample, reading: Reading, from: usize) -> Layout {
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
    let error = Error::bad_input(format!("there is no column {}", quoted(name)));
    let columns = format!("the columns are {}", listed(names.iter(), names.len(), 40));
    match nearest(name.as_bytes(), names.iter()) {
        Some(meant) => error.note(format!("did you mean {}? {columns}", quoted(meant))),
        None if names.is_empty() => error,
        None => error.note(columns),
    }
}
