//! The bytes that mean something in one file, and what each of them does.

use crate::format::text::is_space;
use crate::input::LineEnds;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    /// A line feed makes every record one cell.
    pub separator: u8,
    pub quoting: bool,
    pub quote: u8,
    /// It makes the next byte literal. It is never the quote or the separator.
    pub escape: Option<u8>,
    /// Whether the user chose the quote, so that no message asks for one.
    pub is_quote_given: bool,
    /// The same for the escape.
    pub is_escape_given: bool,
}

impl Dialect {
    pub const TSV: Self = Self::tsv(b'\t');
    /// Those that are told by content.
    pub const USUAL: [Self; 4] =
        [Self::csv(b','), Self::csv(b';'), Self::csv(b'|'), Self::csv(b'\t')];

    pub const fn csv(separator: u8) -> Self {
        Self {
            separator,
            quoting: true,
            quote: b'"',
            escape: None,
            is_quote_given: false,
            is_escape_given: false,
        }
    }

    pub const fn tsv(separator: u8) -> Self {
        Self { quoting: false, ..Self::csv(separator) }
    }

    /// With the marks that the user gave. One that is the separator stays the separator.
    pub fn with_marks(mut self, quote: Option<u8>, escape: Option<u8>) -> Self {
        if let Some(quote) = quote {
            self.is_quote_given = true;
            self.quote = quote;
            self.quoting &= quote != self.separator;
        }
        if let Some(escape) = escape {
            self.is_escape_given = true;
            // A quote that escapes itself is the doubling that every dialect has.
            self.escape = (escape != self.quote && escape != self.separator).then_some(escape);
        }
        self
    }

    #[inline(always)]
    pub fn has_usual_marks(self) -> bool {
        self.quote == b'"' && self.escape.is_none()
    }

    /// Whether it has tabs and no quoting, with an escape or without.
    pub fn is_tsv(self) -> bool {
        self.separator == b'\t' && !self.quoting
    }

    /// The same, but with each record as one cell.
    pub fn undivided(self) -> Self {
        Self { separator: b'\n', ..self }
    }

    pub fn is_undivided(self) -> bool {
        self.separator == b'\n'
    }

    /// Whether `byte` ends a cell, unless it is quoted or escaped.
    #[inline(always)]
    pub(super) fn ends_cell(self, byte: u8, ends: LineEnds) -> bool {
        ends.is_end(byte) || (byte == self.separator && !self.is_undivided())
    }

    /// What may stand between a separator and a quote.
    #[inline(always)]
    pub(super) fn is_padding(self, byte: u8) -> bool {
        matches!(byte, b' ' | b'\t') && byte != self.separator
    }

    /// Whether an escape makes the byte at `at` literal. `at` may be the end of `bytes`.
    ///
    /// Escapes work alike in and out of quotes, so it does if an odd number stand just before it.
    #[inline(always)]
    pub(super) fn is_escaped(self, bytes: &[u8], at: usize) -> bool {
        let Some(escape) = self.escape else { return false };
        let mut before = &bytes[..at];
        if bytes.get(at) == Some(&b'\n') {
            before = before.strip_suffix(b"\r").unwrap_or(before);
        }
        before.iter().rev().take_while(|&&byte| byte == escape).count() % 2 == 1
    }

    /// Whether the line end of `record`, or the one that it would be given, is escaped.
    pub fn ends_in_escape(self, record: &[u8], ends: LineEnds) -> bool {
        let mut text = ends.text(record);
        if ends == LineEnds::Lf && text.len() == record.len() {
            text = text.strip_suffix(b"\r").unwrap_or(text);
        }
        self.is_escaped(text, text.len())
    }

    /// The position after the quote that closes the one at `opening`.
    #[inline]
    pub(super) fn after_closing_quote(self, bytes: &[u8], opening: usize) -> Option<usize> {
        let mut at = opening + 1;
        loop {
            at += memchr::memchr(self.quote, &bytes[at..])? + 1;
            if self.is_escaped(bytes, at - 1) {
                continue;
            }
            if bytes.get(at) != Some(&self.quote) {
                return Some(at);
            }
            at += 1;
        }
    }

    /// What a blank row is made of.
    #[inline(always)]
    pub fn is_blank(self, byte: u8) -> bool {
        byte == self.separator || byte == b'\n' || is_space(byte)
    }

    /// A quick test of a row's first byte, which may be its line end.
    #[inline(always)]
    pub fn may_start_blank_row(self, byte: u8) -> bool {
        byte <= b' ' || byte == self.separator
    }

    /// `row` comes without its line end.
    pub fn is_blank_row(self, row: &[u8]) -> bool {
        row.iter().all(|&byte| self.is_blank(byte))
    }

    /// Whether the end of a row's text, from the start of a cell, has nothing but empty cells.
    pub fn are_empty_cells(self, cells: &[u8]) -> bool {
        cells.iter().all(|&byte| self.is_blank(byte) || byte == self.quote)
    }
}
