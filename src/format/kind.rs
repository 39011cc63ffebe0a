//! The formats that `--format` names.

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
    /// That of the files that `split` writes.
    pub(crate) fn extension(self) -> &'static str {
        if matches!(self, Self::Words | Self::Lines) { "txt" } else { self.name() }
    }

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
