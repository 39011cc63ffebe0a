//! Where records and cells begin and end. Nothing here does I/O or knows about keys.
//!
//! A [`Format`] is only a name. A [`RecordFormat`] is a format with all that one file settles, such
//! as its separator, and [`Syntax`] holds any one of those. Each makes a [`RecordReader`] that steps
//! through a chunk of the file. Between steps the reader is the [`Cells`] of the record that it has
//! just read, from which a key takes its [`Value`].

pub mod csv;
pub mod jsonl;
mod kind;
mod levels;
pub mod line;
pub mod log;
mod pattern;
mod raw_lines;
mod short_line;
mod syntax;
pub mod text;
mod value;
mod word_cells;

use std::fmt::Display;
use std::ops::Range;

pub use kind::Format;
pub use log::{is_most, is_nearly_all};
pub use pattern::{Captures, Pattern};
pub use raw_lines::Lines;
pub use syntax::Syntax;
pub(crate) use syntax::with_format;
pub use value::{Column, Value, ValueKind, trimmed};
pub use word_cells::{Words, words};

use crate::cpu::{Cpu, Vectors};
use crate::doubt::Doubt;
use crate::error::Error;
use crate::input::{Encoding, LineEnds};
use crate::record::ChunkError;

/// How one file writes its records. It displays as messages name it: "the file was read as ...".
///
/// Detection asks each candidate for readers of the sample. The scan then clones the chosen one
/// for each chunk, and asks the clone for one reader. Nothing here can fail.
pub trait RecordFormat: Display + Send + Sync {
    fn format(&self) -> Format;

    /// Whether each record names its own cells, so that there is no header. A reader's column `n`
    /// is then the `n`th of [`Wanted::columns`]; otherwise it is the record's `n`th cell.
    fn names_its_cells(&self) -> bool {
        matches!(self.format(), Format::Jsonl | Format::Log)
    }

    /// The separator and quoting, if this is csv or tsv. Those are indexed with vector code, and
    /// their rows are held to the header's width.
    fn dialect(&self) -> Option<csv::Dialect> {
        None
    }

    /// Where the last whole record ends in `bytes`, which begin with a record and may go on.
    fn last_end(&self, bytes: &[u8], ends: LineEnds) -> Option<usize> {
        ends.last_end(bytes)
    }

    /// False if `line`, given without its line end, belongs to the record above it.
    fn starts_record(&self, _line: &[u8]) -> bool {
        true
    }

    /// Making one is cheap: detection makes one for each row that it keeps.
    fn reader<'a>(&'a self, wanted: Wanted<'a>) -> impl RecordReader + 'a
    where
        Self: Sized;

    /// `text` as a cell, or `None` if it would not stay one cell.
    fn label(&self, text: &str) -> Option<Label>;

    /// The names of a record's cells, for messages, if it names them itself.
    fn cell_names(&self, _record: &[u8]) -> Vec<String> {
        Vec::new()
    }

    /// What else to try, for the message about a `record` with a value that does not fit its key.
    fn remedy(&self, _record: &[u8]) -> Option<String> {
        None
    }
}

/// What a reader is asked to find.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub ends: LineEnds,
    /// For a format that names its cells.
    pub columns: &'a [Column],
    /// For the others: cells past this many need not be told apart.
    pub cells: usize,
    pub cpu: Cpu,
}

/// Reads records one after another, on one thread. As [`Cells`] it is the record read last.
pub trait RecordReader: Cells {
    /// Reads what begins at `start`, which is before the end of `bytes`. These end with a whole
    /// record. An error means that nobody can tell where records end, and ends the job even if
    /// invalid records are being set aside.
    fn read(&mut self, bytes: &[u8], start: usize) -> Result<Next, ChunkError>;

    /// Its fast twin, if it has one that is ready. Lines have to end in LF.
    fn fast(&mut self) -> Option<&mut impl FastReader>
    where
        Self: Sized,
    {
        None::<&mut NoFastReader>
    }

    /// Says in which encoding records name their cells, if that is not UTF-8.
    fn decode_names(&mut self, _encoding: Encoding) {}

    /// Whether the record that it has just read, up to `end`, is known to be one line. That spares
    /// counting them.
    fn is_one_line(&self, _end: usize) -> bool {
        false
    }

    /// Called after each record that was read: a reason to think that it has been misread. The
    /// first of each kind is reported, so a reader need give no other.
    fn take_doubt(&mut self) -> Option<(Doubt, Error)> {
        None
    }
}

/// Reads the records that are one ordinary line each, inside a [`Kernel`](crate::cpu::Kernel).
pub trait FastReader: Cells {
    /// Whether it takes lines of more than one [`BLOCK`](crate::cpu::BLOCK).
    const MAY_BE_LONG: bool;

    /// Like [`RecordReader::read`]. Gives the end of the line, or declines it.
    fn read_line(&mut self, bytes: &[u8], start: usize, vectors: impl Vectors) -> Option<usize>;
}

enum NoFastReader {}

impl FastReader for NoFastReader {
    const MAY_BE_LONG: bool = false;

    fn read_line(&mut self, _: &[u8], _: usize, _: impl Vectors) -> Option<usize> {
        match *self {}
    }
}

impl Cells for NoFastReader {
    fn width(&self) -> usize {
        match *self {}
    }

    fn cell(&self, _: usize) -> Option<Range<usize>> {
        match *self {}
    }

    fn value<'v>(&'v self, _: &'v [u8], _: usize, _: &'v mut Vec<u8>) -> Value<'v> {
        match *self {}
    }
}

/// What a reader has found, and where it ends: after its last line end, if it has one.
pub enum Next {
    Record {
        end: usize,
    },
    /// A line or row with nothing in it, which is dropped.
    Blank {
        end: usize,
    },
    Invalid {
        end: usize,
        why: Error,
    },
}

/// The cells of one record. Positions count in the bytes that it was read from.
pub trait Cells {
    /// How many cells there are, up to [`Wanted::cells`].
    fn width(&self) -> usize;

    /// The cell as it stands, with any quotes and spaces. Its value follows from these bytes alone.
    fn cell(&self, column: usize) -> Option<Range<usize>>;

    /// The cell's value, which is empty for a missing cell. `scratch` is for undoing escapes.
    fn value<'v>(&'v self, bytes: &'v [u8], column: usize, scratch: &'v mut Vec<u8>) -> Value<'v>;

    /// Writes the value of a cell in `encoding` to `decoded`.
    fn decode(&self, bytes: &[u8], column: usize, encoding: Encoding, decoded: &mut Vec<u8>) {
        encoding.decode_into(self.value(bytes, column, &mut Vec::new()).text.bytes(), decoded);
    }
}

/// A label in the two forms that a cell may need.
pub struct Label {
    pub bare: Vec<u8>,
    /// For a cell that stands between two of `quote`.
    pub quoted: Vec<u8>,
    pub quote: u8,
}

impl Label {
    /// For a format in which a quote protects nothing: `None` if `text` has a line end or one of
    /// `separators`.
    fn unprotected(text: &str, separators: &[u8]) -> Option<Self> {
        if text.bytes().any(|byte| separators.contains(&byte) || matches!(byte, b'\r' | b'\n')) {
            return None;
        }
        let quoted = format!("\"{}\"", text.replace('"', "\"\""));
        Some(Self { bare: text.into(), quoted: quoted.into(), quote: b'"' })
    }
}
