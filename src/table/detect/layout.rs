//! Under one reading: where the top ends, which line is the header, and which columns are keys.

use crate::error::Error;
use crate::table::detect::sample::{Evidence, Sample, SampleRow};
use crate::table::syntax::Syntax;

pub struct Layout {
    pub reading: Syntax,
    /// Each key's cell.
    pub columns: Vec<usize>,
    pub header: Option<Header>,
    /// Where the records start.
    pub top_end: usize,
    pub evidence: Evidence,
    /// Whether the keys' columns were found.
    pub is_resolved: bool,
    pub obstacle: Option<LayoutError>,
}

/// Why a layout cannot be used, after the position of the line to blame.
pub type LayoutError = (usize, Error);

#[derive(Clone)]
pub struct Header {
    pub start: usize,
    pub names: Vec<Vec<u8>>,
}

impl Layout {
    /// For a file with nothing in it, which says nothing about the reading.
    pub fn empty(sample: &Sample) -> Self {
        Self::new(sample, Syntax::Jsonl, vec![0; sample.keys.encoders.len()], 0)
    }

    pub fn usable(mut self) -> Result<Self, LayoutError> {
        match self.obstacle.take() {
            Some((at, error)) => Err((at, self.reading.cited_in(error))),
            None => Ok(self),
        }
    }

    /// The header's width, or else the usual one.
    pub fn width(&self) -> Option<usize> {
        self.header
            .as_ref()
            .map(|header| header.names.len())
            .or_else(|| self.evidence.usual_width())
    }

    /// Whether there are separated records, and none has a separator.
    pub fn is_undivided(&self) -> bool {
        let widths = &self.evidence.widths;
        matches!(self.reading, Syntax::Separated(_))
            && !widths.is_empty()
            && widths.iter().all(|&(width, _)| width == 1)
    }

    /// Whether `percent` of the records have the layout's width.
    pub fn is_steady(&self, percent: usize) -> bool {
        self.width().is_some_and(|usual| {
            usual > 1 && self.evidence.mostly(percent, |width, _| width == usual)
        })
    }

    pub fn new(sample: &Sample, reading: Syntax, columns: Vec<usize>, top_end: usize) -> Self {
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

    pub fn below(
        sample: &Sample,
        reading: Syntax,
        header: &SampleRow,
        columns: Vec<usize>,
    ) -> Self {
        let names = header.names();
        let is_divided = names.len() > 1
            || sample.keys.record_start.is_some()
            || columns.iter().any(|&it| it > 0);
        let reading = if is_divided { reading } else { reading.undivided() };
        let layout = Self::new(sample, reading, columns, header.span.end);
        Self { header: Some(Header { start: header.span.start, names }), ..layout }
    }
}

/// `header` says whether the first record is one.
pub fn by_position(
    sample: &Sample,
    reading: Syntax,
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
            if reading != Syntax::Words && first.hits(sample.keys, &columns) == 0 =>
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
