//! Any one format, as one file uses it.

use std::ops::Deref;

use super::csv::Dialect;
use super::jsonl::JsonLines;
use super::log::Log;
use super::{Format, Lines, RecordFormat, RecordReader, Wanted, Words};
use crate::error::Error;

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
