//! The start of a file, from which its reading and header are decided.

use std::borrow::Cow;
use std::ops::Range;

use crate::error::Result;
use crate::format::csv::{self, Dialect};
use crate::format::jsonl::Finder;
use crate::format::lines::Line;
use crate::format::text::trim;
use crate::format::words::words;
use crate::input::{LineEnds, Source};
use crate::key::Encoder;
use crate::memory::KIB;
use crate::table::keys::Keys;
use crate::table::syntax::Syntax;

/// How much is looked at past the leading `#` lines.
const SIZE: usize = 64 * KIB;
/// Bounds the memory that one monstrous line can take.
const MOST_CELLS: usize = 1 << 21;

pub struct Sample<'a> {
    /// Whole lines.
    pub bytes: &'a [u8],
    pub ends: LineEnds,
    /// Where the leading `#` lines, and blank lines among them, end.
    pub comments_end: usize,
    /// Whether this is the whole file.
    pub complete: bool,
    pub keys: &'a Keys,
}

impl<'a> Sample<'a> {
    pub fn take(source: &'a mut Source, keys: &'a Keys) -> Result<Self> {
        let (ends, limit) = (source.origin.line_ends, source.record_limit() + 1);
        let mut len = (2 * SIZE).min(limit);
        let (comments_end, end) = loop {
            let (bytes, complete) = source.peek(len)?;
            let whole_lines =
                if complete { bytes } else { &bytes[..ends.last_end(bytes).unwrap_or(0)] };
            let comments = ends
                .lines(whole_lines)
                .take_while(|line| line[0] == b'#' || line.trim_ascii().is_empty());
            let comments_end: usize = comments.map(<[u8]>::len).sum();
            // The sample takes in the line that crosses its size, and at least a header and a row.
            let (mut end, mut lines) =
                (comments_end, ends.lines(&whole_lines[comments_end..]).enumerate());
            let is_enough = lines.any(|(index, line)| {
                end += line.len();
                index > 0 && end >= comments_end + SIZE
            });
            if is_enough || complete || len == limit {
                break (comments_end, end);
            }
            len = (2 * len).min(limit);
        };
        if end == 0 {
            // Fails if the first line is too long.
            source.peek_line()?;
        }
        let (bytes, complete) = source.peek(end)?;
        Ok(Self { bytes, ends, comments_end, complete, keys })
    }

    /// Whether the whole file is blank lines.
    pub fn is_blank(&self) -> bool {
        self.complete && self.bytes.trim_ascii().is_empty()
    }

    /// The line end of the first line.
    pub fn line_end(&self) -> &'static [u8] {
        Some(self.ends.ending(self.ends.first_line(self.bytes)))
            .filter(|it| !it.is_empty())
            .unwrap_or(b"\n")
    }

    /// The rows from `start` on that are not blank.
    pub fn rows(&self, reading: Syntax, mut start: usize) -> impl Iterator<Item = SampleRow<'a>> {
        let mut scratch = Vec::new();
        let all = std::iter::from_fn(move || {
            (start < self.bytes.len())
                .then(|| self.row(reading, start, &mut scratch))
                .inspect(|row| start = row.span.end)
        });
        all.filter(|row| !row.is_blank())
    }

    /// A sample's worth of the records from `start` on.
    pub fn records(&self, reading: Syntax, start: usize) -> impl Iterator<Item = SampleRow<'a>> {
        let mut enough = false;
        let is_wanted =
            move |row: &SampleRow| !std::mem::replace(&mut enough, row.span.end >= start + SIZE);
        self.rows(reading, start).take_while(is_wanted).filter(|row| self.starts_record(row))
    }

    pub fn starts_record(&self, row: &SampleRow) -> bool {
        self.keys
            .record_start
            .as_ref()
            .is_none_or(|pattern| pattern.is_match(self.ends.text(row.text())))
    }

    pub fn row(&self, reading: Syntax, start: usize, scratch: &mut Vec<u32>) -> SampleRow<'a> {
        let line = Line::at(self.bytes, start, self.ends);
        let mut row =
            SampleRow { bytes: self.bytes, reading, span: line.whole(), cells: Vec::new() };
        match reading {
            Syntax::Separated(dialect) => {
                // A stray quote in a comment, or the sample's end, must not swallow other lines.
                let bytes =
                    if start < self.comments_end { &self.bytes[..line.end] } else { self.bytes };
                let mut read = |dialect| {
                    let found =
                        csv::read_row(bytes, start, (dialect, self.ends), MOST_CELLS, scratch)
                            .ok()?;
                    Some((
                        start..found.end,
                        (0..).map_while(|column| found.cell(column)).map(Some).collect(),
                    ))
                };
                (row.span, row.cells) = read(dialect)
                    .or_else(|| read(Dialect { quoting: false, ..dialect }))
                    .unwrap_or((line.whole(), vec![]));
            }
            Syntax::Words => {
                row.cells = words(self.bytes, line.text()).take(MOST_CELLS).map(Some).collect()
            }
            Syntax::Jsonl => {
                let mut finder =
                    Finder::new(self.keys.columns().map(|column| column.name.as_bytes()), true);
                if finder.search(&self.bytes[line.text()]).is_ok() {
                    let place = |value: Range<usize>| start + value.start..start + value.end;
                    row.cells =
                        finder.fields.into_iter().map(|field| field.value.map(place)).collect();
                }
            }
        }
        row
    }
}

pub struct SampleRow<'a> {
    bytes: &'a [u8],
    reading: Syntax,
    /// With the line end.
    pub span: Range<usize>,
    /// In JSON Lines: one for each key, or none if the line is invalid.
    pub cells: Vec<Option<Range<usize>>>,
}

impl<'a> SampleRow<'a> {
    pub fn text(&self) -> &'a [u8] {
        &self.bytes[self.span.clone()]
    }

    pub fn is_comment(&self) -> bool {
        self.text().starts_with(b"#")
    }

    fn is_blank(&self) -> bool {
        match self.reading {
            Syntax::Separated(dialect) => self.text().iter().all(|&byte| dialect.is_blank(byte)),
            _ => self.text().trim_ascii().is_empty(),
        }
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// The width without empty cells at the end.
    pub fn filled_width(&self) -> usize {
        (0..self.width())
            .rfind(|&column| self.value(column).is_some_and(|it| !it.is_empty()))
            .map_or(0, |it| it + 1)
    }

    pub fn value(&self, column: usize) -> Option<Cow<'a, [u8]>> {
        let cell = self.cells.get(column)?.clone()?;
        let raw = &self.bytes[cell.clone()];
        if self.reading != Syntax::Jsonl && !raw.contains(&b'"') {
            return Some(trim(raw).into());
        }
        Some(self.reading.value(self.bytes, cell, &mut Vec::new()).text.bytes().to_vec().into())
    }

    pub fn is_quoted(&self, column: usize) -> bool {
        self.cells
            .get(column)
            .cloned()
            .flatten()
            .is_some_and(|cell| self.bytes[cell].starts_with(b"\""))
    }

    /// The cells as a header's names. In words, a `#` by itself names no column.
    pub fn names(&self) -> Vec<Vec<u8>> {
        let names = (0..self.width()).filter_map(|column| self.value(column)).map(Cow::into_owned);
        let lone_hash =
            self.reading == Syntax::Words && self.value(0).is_some_and(|it| *it == *b"#");
        names.skip(usize::from(lone_hash && self.width() > 1)).collect()
    }

    /// How many keys find in this row what they are looking for.
    pub fn hits(&self, keys: &Keys, columns: &[usize]) -> usize {
        let is_hit = |&(encoder, &column): &(&Encoder, _)| {
            self.value(column).is_some_and(|it| encoder.is_hit(&it))
        };
        keys.encoders.iter().zip(columns).filter(is_hit).count()
    }
}

/// What some records say for a reading and a choice of columns.
#[derive(Default)]
pub struct Evidence {
    pub hits: usize,
    /// Each record's width and filled width.
    pub widths: Vec<(usize, usize)>,
}

impl Evidence {
    pub fn gather(sample: &Sample, reading: Syntax, start: usize, columns: &[usize]) -> Self {
        let mut evidence = Self::default();
        for row in sample.records(reading, start) {
            evidence.hits += row.hits(sample.keys, columns);
            evidence.widths.push((row.width(), row.filled_width()));
        }
        evidence
    }

    /// The most common width, the larger of equals.
    pub fn usual_width(&self) -> Option<usize> {
        let mut widths: Vec<_> = self.widths.iter().map(|&(width, _)| width).collect();
        widths.sort_unstable();
        widths.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map(|run| run[0])
    }

    /// Whether at least `percent` of the records pass `test` of their width and filled width.
    pub fn mostly(&self, percent: usize, test: impl Fn(usize, usize) -> bool) -> bool {
        let passing = self.widths.iter().filter(|&&(width, filled)| test(width, filled)).count();
        100 * passing >= percent * self.widths.len()
    }
}
