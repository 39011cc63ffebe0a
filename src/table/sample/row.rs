//! The rows of a sample, under one syntax.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use super::names::Names;
use super::{Kind, MAX_COLUMNS, SIZE, Sample};
use crate::cpu::Cpu;
use crate::format::csv::{self, Dialect};
use crate::format::text::trim;
use crate::format::{Column, Next, RecordReader, Syntax, Value, ValueKind, Wanted};
use crate::input::LineEnds;
use crate::key::Encoder;
use crate::table::source::{Extractor, KeySource};

/// So much of a value is enough to tell its type, and for any doubt.
pub const VALUE_START: usize = 256;

/// One more than the highest column number. It bounds the memory that a monstrous line can take.
pub const MAX_CELLS: usize = (1 << 20) + 1;

/// How many rows of words may stand between a heading and its numbers, such as units and types.
const MAX_WORD_ROWS: usize = 2;

/// A row shares it with whoever reads the next, who can use it again once the row is gone.
type Reader<'a> = Rc<Box<dyn RecordReader + 'a>>;

pub struct Row<'a> {
    sample: &'a Sample<'a>,
    syntax: &'a Syntax,
    reader: Reader<'a>,
    /// With the line end.
    pub span: Range<usize>,
    is_blank: bool,
    is_valid: bool,
    kinds: OnceCell<Vec<Kind>>,
    /// A quote that is still open at the sample's end. The row then runs to there.
    pub open_quote: Option<usize>,
}

impl<'a> Row<'a> {
    pub fn read(sample: &'a Sample<'a>, syntax: &'a Syntax, start: usize) -> Self {
        Self::read_fields(sample, syntax, &sample.keys.columns, start, &mut None)
    }

    /// In a format that names its cells, the row's cells are the `columns`. `last` is the reader of
    /// an earlier call with the same ones.
    pub fn read_fields(
        sample: &'a Sample<'a>,
        syntax: &'a Syntax,
        columns: &'a [Column],
        start: usize,
        last: &mut Option<Reader<'a>>,
    ) -> Self {
        let Sample { bytes, ends, .. } = *sample;
        let wanted = Wanted { ends, columns, cells: MAX_CELLS, cpu: Cpu::default() };
        let line_end = || start + ends.first_line(&bytes[start..]).len();
        // A stray quote in a comment must not swallow other lines.
        let is_comment = start < sample.comments_end && sample.is_comment(&bytes[start..]);
        let may_go_on = syntax.dialect().is_some() && !is_comment;
        last.take_if(|reader| Rc::strong_count(reader) > 1);
        let shared = last.get_or_insert_with(|| Rc::new(syntax.boxed_reader(wanted)));
        let own = Rc::get_mut(shared).expect("no row has it");
        own.decode_names(sample.origin.encoding);
        let mut next = own.read(if may_go_on { bytes } else { &bytes[..line_end()] }, start);
        let mut reader = shared.clone();
        let mut open_quote = None;
        if let (Err(_), Some(dialect)) = (&next, syntax.dialect()) {
            if may_go_on && !sample.is_complete {
                open_quote = csv::open_quote(bytes, start, dialect, ends);
            }
            let mut unquoted = csv::Reader::new(Dialect::tsv(dialect.separator), wanted);
            next = unquoted.read(bytes, start);
            reader = Rc::new(Box::new(unquoted));
        }
        let (end, is_blank, is_valid) = match next {
            Ok(Next::Record { end }) => (end, false, true),
            Ok(Next::Blank { end }) => (end, true, false),
            Ok(Next::Invalid { end, .. }) => (end, false, false),
            Err(_) => (line_end(), false, false),
        };
        let span = start..if open_quote.is_some() { bytes.len() } else { end };
        Self {
            sample,
            syntax,
            reader,
            span,
            is_blank,
            is_valid,
            kinds: OnceCell::new(),
            open_quote,
        }
    }

    pub fn text(&self) -> &'a [u8] {
        &self.sample.bytes[self.span.clone()]
    }

    /// The first line, without its line end.
    pub fn line(&self) -> &'a [u8] {
        self.sample.line_at(self.span.start)
    }

    pub fn is_comment(&self) -> bool {
        self.sample.is_comment(self.text())
    }

    /// An invalid row has no cells.
    pub fn width(&self) -> usize {
        if self.is_valid { self.reader.width() } else { 0 }
    }

    pub fn cells(&self) -> &dyn RecordReader {
        &**self.reader
    }

    pub fn cell(&self, column: usize) -> Option<Range<usize>> {
        self.reader.cell(column).filter(|_| self.is_valid)
    }

    /// Where each cell stands.
    pub fn cell_spans(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.width()).filter_map(|column| self.cell(column))
    }

    /// Gives `look` the value of `source`, if the row has it.
    pub fn with_value<T>(&self, source: KeySource, look: impl FnOnce(Value) -> T) -> Option<T> {
        if !self.is_valid {
            return None;
        }
        let is_capture = matches!(source, KeySource::Capture { .. });
        let mut extractor = Extractor::new(
            if is_capture { &self.sample.keys.extracts } else { &[] },
            self.sample.origin.encoding,
        );
        let Sample { bytes, ends, .. } = *self.sample;
        let record = extractor.record(bytes, self.span.clone(), self.cells(), ends);
        record.find(source)?;
        Some(look(record.value(source, &mut Vec::new())))
    }

    /// The value of a cell, which is empty if the row lacks it.
    pub fn value(&self, column: usize) -> Vec<u8> {
        let copy = |value: Value| value.text.bytes().to_vec();
        self.with_value(KeySource::Cell(column), copy).unwrap_or_default()
    }

    /// The first bytes of the value of `source`, which are none if the row lacks it.
    pub fn start_of_value(&self, source: KeySource) -> Vec<u8> {
        let copy = |value: Value| value.text.bytes()[..value.text.len().min(VALUE_START)].to_vec();
        self.with_value(source, copy).unwrap_or_default()
    }

    pub fn is_filled(&self, column: usize) -> bool {
        self.cell(column).is_some()
            && self.reader.value(self.sample.bytes, column, &mut Vec::new()).text.len() > 0
    }

    /// The width without empty cells at the end.
    pub fn filled_width(&self) -> usize {
        (0..self.width()).rfind(|&column| self.is_filled(column)).map_or(0, |last| last + 1)
    }

    /// Whether the first cell only marks the line as a comment, and so names no column.
    pub fn starts_with_mark(&self) -> bool {
        let sample = self.sample;
        let first = self.cell(0).map_or(&[][..], |cell| trim(&sample.bytes[cell]));
        let is_lone_mark =
            first == b"#" || sample.comments.iter().any(|mark| mark.as_bytes() == first);
        let is_header_mark = sample.header_mark().is_some_and(|mark| mark.as_bytes() == first);
        self.width() > 1 && (is_header_mark || (is_lone_mark && self.syntax.is_words()))
    }

    /// The cells as a header's names.
    pub fn names(&self) -> Names {
        let mut names = Names::new(&self.sample.comments);
        let mut scratch = Vec::new();
        for column in usize::from(self.starts_with_mark())..self.width() {
            let name = self.reader.value(self.sample.bytes, column, &mut scratch);
            names.push(&self.sample.origin.encoding.decode(name.text.bytes()));
        }
        names
    }

    /// Whether `source` has a value of the type of `key` here: a listed tier, a number, a date.
    pub fn is_recognised(&self, key: usize, source: KeySource) -> bool {
        let encoder = &self.sample.keys.encoders[key];
        let is_recognised = |value: Value| match value.kind {
            ValueKind::Time(_) => encoder.is_date(),
            ValueKind::Text | ValueKind::JsonNumber => encoder.recognises(value.text.bytes()),
        };
        source != KeySource::Record && self.with_value(source, is_recognised) == Some(true)
    }

    /// For how many keys that holds.
    pub fn recognised(&self, sources: &[KeySource]) -> usize {
        (0..sources.len()).filter(|&key| self.is_recognised(key, sources[key])).count()
    }

    /// Whether each of the `encoders` `takes` the value of its source.
    pub fn fits(
        &self,
        encoders: &[Encoder],
        sources: &[KeySource],
        takes: fn(&Encoder, &[u8]) -> bool,
    ) -> bool {
        encoders.iter().zip(sources).all(|(encoder, &source)| {
            let fits = |value: Value| {
                matches!(value.kind, ValueKind::Time(_)) || takes(encoder, value.text.bytes())
            };
            self.with_value(source, fits).unwrap_or_else(|| takes(encoder, b""))
        })
    }

    /// Those of its first cells.
    pub fn kinds(&self) -> &[Kind] {
        self.kinds.get_or_init(|| {
            let (sample, mut scratch) = (self.sample, Vec::new());
            let kind = |column| {
                Kind::of(
                    sample,
                    self.cells().value(sample.bytes, column, &mut scratch).text.bytes(),
                )
            };
            (0..self.width().min(MAX_COLUMNS)).map(kind).collect()
        })
    }

    pub fn numbers(&self) -> usize {
        self.kinds().iter().filter(|&&kind| kind == Kind::Number).count()
    }

    pub fn filled(&self) -> usize {
        self.kinds().iter().filter(|&&kind| kind != Kind::Empty).count()
    }

    /// Whether it has, as a header does, a word in some column in which the rows `below` have numbers.
    pub fn heads(&self, below: &[Row]) -> bool {
        self.has_above_numbers(Kind::Word, below)
    }

    /// The same, where no number of its own makes it look like one of those rows.
    pub fn only_heads(&self, below: &[Row]) -> bool {
        below.len() > 1 && self.heads(below) && !self.has_above_numbers(Kind::Number, below)
    }

    fn has_above_numbers(&self, wanted: Kind, below: &[Row]) -> bool {
        let mut kinds = self.kinds().iter().enumerate();
        kinds.any(|(column, &kind)| kind == wanted && are_numbers(below, column))
    }
}

fn are_numbers(rows: &[Row], column: usize) -> bool {
    let mut words = 0;
    let mut numbers = 0;
    for row in rows {
        match row.kinds().get(column) {
            Some(Kind::Number) => numbers += 1,
            Some(Kind::Word) if numbers == 0 && words < MAX_WORD_ROWS => words += 1,
            Some(Kind::Word) => return false,
            _ => {}
        }
    }
    // Each row of words takes more numbers to explain it away.
    numbers >= rows.len().clamp(1, 2 + 3 * words)
}

impl Sample<'_> {
    /// The rows from `start` on that are not blank. Each is one line, unless a quoted cell goes on.
    pub fn rows<'s>(
        &'s self,
        syntax: &'s Syntax,
        mut start: usize,
    ) -> impl Iterator<Item = Row<'s>> {
        let keeps_blank_lines = syntax.format().is_raw();
        let mut reader = None;
        std::iter::from_fn(move || {
            loop {
                if !keeps_blank_lines {
                    start += blank_lines_len(&self.bytes[start..], self.ends);
                }
                if start == self.bytes.len() {
                    return None;
                }
                let row = Row::read_fields(self, syntax, &self.keys.columns, start, &mut reader);
                start = row.span.end;
                if !row.is_blank {
                    return Some(row);
                }
            }
        })
    }

    /// A sample's worth of the records from `start` on, up to any footer.
    pub fn records<'s>(
        &'s self,
        syntax: &'s Syntax,
        start: usize,
    ) -> impl Iterator<Item = Row<'s>> {
        // Finding each row's first line adds up, so it is done only where it matters.
        let may_have_footer = self.footer_start.is_some();
        let is_separated = syntax.dialect().is_some();
        let mut is_enough = false;
        let is_wanted = move |row: &Row| {
            let was_enough = is_enough;
            is_enough = row.span.end >= start + SIZE;
            let is_footer = may_have_footer && self.starts_footer(row.line());
            !was_enough && !is_footer
        };
        self.rows(syntax, start)
            .take_while(is_wanted)
            .filter(move |row| is_separated || syntax.starts_record(row.line()))
    }
}

/// The length of the blank lines that `bytes` begin with.
fn blank_lines_len(bytes: &[u8], ends: LineEnds) -> usize {
    let spaces = bytes.iter().take_while(|byte| b" \t\r\n".contains(byte)).count();
    bytes[..spaces].iter().rposition(|&byte| ends.is_end(byte)).map_or(0, |last| last + 1)
}
