//! The list of formats.

use std::ops::Deref;

use super::csv::Dialect;
use super::jsonl::JsonLines;
use super::log::Log;
use super::{Lines, RecordFormat, RecordReader, Wanted, Words};
use crate::error::Error;
use crate::names::named;

/// How records and cells are written down. It parses from, and displays as, its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Cells parted by a comma, semicolon, bar or tab. Quoted cells may span lines.
    Csv,
    /// Cells parted by tabs, one record a line. A quote protects nothing.
    Tsv,
    /// Cells parted by runs of spaces and tabs, as in awk.
    Words,
    /// One JSON object a line.
    Jsonl,
    /// Each line is one cell, blank or not.
    Lines,
    /// Any log, with the columns `time` and `level` beside its own fields.
    Log,
}

named!(Format, "format", {
    Csv => "csv",
    Tsv => "tsv",
    Words => "words",
    Jsonl => "jsonl",
    Lines => "lines",
    Log => "log",
});

impl Format {
    /// Whether its records have columns that a header could name.
    pub(crate) fn has_columns(self) -> bool {
        matches!(self, Self::Csv | Self::Tsv | Self::Words)
    }

    /// Whether every line is a record as it stands: blank lines and `#` lines too.
    pub(crate) fn is_raw(self) -> bool {
        self == Self::Lines
    }

    /// Whether a record stays one with a file's name before it.
    pub(crate) fn takes_prefix(self) -> bool {
        matches!(self, Self::Words | Self::Lines | Self::Log)
    }
}

/// A format with all that one file settles about it.
#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "there is only one for each file")]
pub enum Syntax {
    Separated(Dialect),
    Words(Words),
    Jsonl(JsonLines),
    Lines(Lines),
    Log(Log),
}

/// Compiles `$body` once for each format, with `$format` as its own type.
macro_rules! with_format {
    ($syntax:expr, $format:ident => $body:expr) => {
        match $syntax {
            $crate::format::Syntax::Separated($format) => $body,
            $crate::format::Syntax::Words($format) => $body,
            $crate::format::Syntax::Jsonl($format) => $body,
            $crate::format::Syntax::Lines($format) => $body,
            $crate::format::Syntax::Log($format) => $body,
        }
    };
}
pub(crate) use with_format;

impl Deref for Syntax {
    type Target = dyn RecordFormat;

    fn deref(&self) -> &Self::Target {
        with_format!(self, format => format)
    }
}

impl Syntax {
    /// The bytes that part, quote or escape its cells, beside spaces and line ends.
    pub fn marks(&self) -> Vec<u8> {
        match (self, self.dialect()) {
            (Self::Jsonl(_), _) => vec![b'\\'],
            (_, Some(dialect)) => {
                [dialect.separator, dialect.quote].into_iter().chain(dialect.escape).collect()
            }
            (_, None) => Vec::new(),
        }
    }

    pub fn boxed_reader<'a>(&'a self, wanted: Wanted<'a>) -> Box<dyn RecordReader + 'a> {
        with_format!(self, format => Box::new(format.reader(wanted)))
    }

    pub fn is_words(&self) -> bool {
        matches!(self, Self::Words(_))
    }

    pub fn is_jsonl(&self) -> bool {
        matches!(self, Self::Jsonl(_))
    }

    pub fn is_log(&self) -> bool {
        matches!(self, Self::Log(_))
    }

    /// For a file whose header is one cell: each record is one too.
    pub fn undivided(&self) -> Self {
        match self.dialect() {
            Some(dialect) => Self::Separated(dialect.undivided()),
            None if self.is_words() => Self::Separated(Dialect::TSV.undivided()),
            None => self.clone(),
        }
    }

    /// The flags that choose it, as a shell takes them.
    pub fn flags(&self) -> String {
        let format = self.format();
        match self.dialect().map(|dialect| dialect.separator) {
            None | Some(b'\n') => format!("--format {format}"),
            Some(b'\t') if format == Format::Tsv => "--format tsv".into(),
            Some(b'\t') => format!("--format {format} -d tab"),
            Some(b',') => format!("--format {format} -d ,"),
            Some(b'\'') => format!("--format {format} -d \"'\""),
            Some(byte @ b' '..0x7f) => format!("--format {} -d '{}'", format, char::from(byte)),
            Some(byte) => format!("--format {} -d $'{}'", format, byte.escape_ascii()),
        }
    }

    /// Says in `error` how the file was read.
    pub fn cited_in(&self, error: Error) -> Error {
        let syntax = &**self;
        error.note(format!("the file was read as {syntax}; if that is wrong, give --format or -d"))
    }
}
