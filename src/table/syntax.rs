//! One way to read a file: its format and separator, and what a cell's value is under it.

use std::fmt;
use std::ops::Range;

use crate::error::Error;
use crate::format::csv::{self, Dialect};
use crate::format::jsonl;
use crate::format::text::{is_space, trim};
use crate::format::{Value, ValueKind};
use crate::memory::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Separated(Dialect),
    Words,
    Jsonl,
}

impl Syntax {
    pub const TSV: Self = Self::Separated(Dialect { separator: b'\t', quoting: false });

    pub const fn csv(separator: u8) -> Self {
        Self::Separated(Dialect { separator, quoting: true })
    }

    /// The same, but with each record as one cell.
    pub fn undivided(self) -> Self {
        let quoting = matches!(self, Self::Separated(Dialect { quoting: true, .. }));
        Self::Separated(Dialect { separator: b'\n', quoting })
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Separated(Dialect { quoting: true, .. }) => "csv",
            Self::Separated(_) => "tsv",
            Self::Words => "txt",
            Self::Jsonl => "jsonl",
        }
    }

    /// Says in `error` which reading was used.
    pub fn cited_in(self, error: Error) -> Error {
        error.note(format!("the file was read as {self}; --format and -d choose another reading"))
    }

    /// The value of the cell at `cell`: unquoted, unescaped and trimmed.
    #[inline(always)]
    pub fn value<'a>(
        self,
        bytes: &'a [u8],
        cell: Range<usize>,
        scratch: &'a mut Vec<u8>,
    ) -> Value<'a> {
        // The last cell of a CRLF line still has its CR.
        let end = cell.end - usize::from(bytes[cell.clone()].last() == Some(&b'\r'));
        let text = Span::new(bytes, cell.start..end);
        // Spaces and the quote all come before `#`.
        let is_bare = matches!(text.bytes(), [b'#'..=255, .., b'#'..=255] | [b'#'..=255]);
        if is_bare && self != Self::Jsonl {
            return Value { text, kind: ValueKind::Text };
        }
        // Taking the fields apart keeps the fast path's in registers.
        let Value { text, kind } = self.value_plainly(bytes, cell.start..end, scratch);
        Value { text: text.part(0..text.len()), kind }
    }

    fn value_plainly<'a>(
        self,
        bytes: &'a [u8],
        cell: Range<usize>,
        scratch: &'a mut Vec<u8>,
    ) -> Value<'a> {
        let cell = trimmed(Span::new(bytes, cell));
        let is_json = self == Self::Jsonl;
        let (wrapped, opens) =
            (matches!(cell.bytes(), [b'"', .., b'"']), cell.bytes().starts_with(b"\""));
        let quoting = matches!(self, Self::Separated(Dialect { quoting: true, .. }));
        if !(wrapped || (opens && quoting)) {
            let text = if is_json && cell.bytes() == b"null" { cell.part(0..0) } else { cell };
            return Value {
                text,
                kind: if is_json { ValueKind::JsonNumber } else { ValueKind::Text },
            };
        }
        let inner = cell.part(1..cell.len() - usize::from(wrapped));
        let escape = if is_json { b'\\' } else { b'"' };
        if wrapped && memchr::memchr(escape, inner.bytes()).is_none() {
            return Value { text: trimmed(inner), kind: ValueKind::Text };
        }
        scratch.clear();
        if is_json {
            jsonl::unescape(inner.bytes(), scratch);
        } else if quoting || csv::are_quotes_doubled(inner.bytes()) {
            csv::unescape(&cell.bytes()[1..], scratch);
        } else {
            scratch.extend(inner.bytes());
        }
        Value { text: trim(scratch).into(), kind: ValueKind::Text }
    }
}

#[inline]
fn trimmed(span: Span) -> Span {
    let start = span.bytes().iter().take_while(|&&byte| is_space(byte)).count();
    span.part(start..start + trim(span.bytes()).len())
}

impl fmt::Display for Syntax {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Separated(Dialect { separator: b'\n', .. }) => {
                f.write_str("one cell a line, like its header")
            }
            Self::TSV => f.write_str("tsv"),
            Self::Separated(Dialect { separator, .. }) => {
                write!(f, "{} with '{}' between cells", self.extension(), separator.escape_ascii())
            }
            Self::Words => f.write_str("words"),
            Self::Jsonl => f.write_str("jsonl"),
        }
    }
}
