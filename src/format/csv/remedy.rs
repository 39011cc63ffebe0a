//! What to tell a user whose row could not be read, and may be in another dialect.

use super::{BrokenQuote, Dialect, read_row};
use crate::error::Error;
use crate::format::text::trim;
use crate::input::LineEnds;
use crate::record::ChunkError;

/// Another way to read a row.
pub struct Suggestion {
    pub dialect: Dialect,
    /// It names only flags that were not given.
    pub remedy: String,
}

impl Dialect {
    /// The marks that `row` seems to be written with, if this dialect lacks them. A row alone
    /// cannot prove it, so the remedy starts with "if".
    pub fn suggest(self, row: &[u8]) -> Option<Suggestion> {
        let has_quotes = !self.is_quote_given && self.has_single_quotes(row);
        let dialect = self.with_marks(has_quotes.then_some(b'\''), None);
        let has_escapes = !self.is_escape_given && dialect.has_backslash_before_mark(row);
        let mut remedies = Vec::new();
        if has_quotes {
            let how = if self.quoting { "add" } else { "read the file as csv, with" };
            remedies.push(format!("if cells are in single quotes, {how} --quote \"'\""));
        }
        if has_escapes {
            let remedy = r"if a backslash makes the next character literal, add --escape '\'";
            remedies.push(remedy.into());
        }
        if remedies.is_empty() {
            return None;
        }
        let dialect = Self { quoting: self.quoting || has_quotes, ..dialect };
        let dialect = dialect.with_marks(None, has_escapes.then_some(b'\\'));
        Some(Suggestion { dialect, remedy: remedies.join("; ") })
    }

    pub fn remedy_for(self, row: &[u8]) -> Option<String> {
        self.suggest(row).map(|suggestion| suggestion.remedy)
    }

    /// Places `error` at the row that starts `bytes` and is too long, or at a stray quote in it.
    pub fn explain_length(self, bytes: &[u8], ends: LineEnds, error: Error) -> ChunkError {
        match read_row(bytes, 0, (self, ends), 1, &mut Vec::new()) {
            Err(BrokenQuote::NeverCloses(at)) => {
                let note = "the quote that opens here has not closed by then, and may be a stray";
                ChunkError::new(at..at, error.note(note))
            }
            Err(broken) => broken.explain(bytes, 0, self),
            Ok(_) => ChunkError::new(0..0, error),
        }
    }

    /// Whether some stretch starts a cell with a single quote and ends one with another.
    fn has_single_quotes(self, row: &[u8]) -> bool {
        let mut is_open = false;
        for piece in row.split(|&byte| byte == self.separator || matches!(byte, b'\n' | 0)) {
            let mut piece = trim(piece);
            if !is_open && let Some(rest) = piece.strip_prefix(b"'") {
                is_open = true;
                piece = rest;
            }
            if is_open && piece.ends_with(b"'") {
                return true;
            }
        }
        false
    }

    fn has_backslash_before_mark(self, row: &[u8]) -> bool {
        let marks = [self.separator, self.quote, b'\r', b'\n', 0];
        let is_before_mark = |at: usize| row.get(at + 1).is_some_and(|next| marks.contains(next));
        self.separator != b'\\' && memchr::memchr_iter(b'\\', row).any(is_before_mark)
    }
}

impl BrokenQuote {
    /// The error for the row at `start`. It is never a mere reject: nobody can tell how many
    /// records the quote has swallowed.
    pub fn explain(self, bytes: &[u8], start: usize, dialect: Dialect) -> ChunkError {
        /// How far past the quote the marks of another dialect are looked for.
        const REACH: usize = 1024;
        let (Self::NeverCloses(opening) | Self::TextAfterClose(opening)) = self;
        let end = dialect.after_closing_quote(bytes, opening).unwrap_or(bytes.len());
        let row = &bytes[start..end.min(opening + REACH)];

        let mut error = Error::bad_input(self.cause()).notes(dialect.remedy_for(row));
        if dialect
            .escape
            .is_some_and(|escape| row.array_windows().any(|pair| *pair == [escape, dialect.quote]))
        {
            error = error.note("if the character before a quote is only text, drop --escape");
        }
        let ignore_quotes = "if quotes mean nothing in this file, add --format tsv with its -d";
        let advice = (!dialect.is_quote_given).then_some(ignore_quotes);
        let error = error.note("close the quote or remove it").notes(advice);
        ChunkError::new(opening..opening, error)
    }

    fn cause(self) -> &'static str {
        match self {
            Self::NeverCloses(_) => "the quote that opens here never closes",
            Self::TextAfterClose(_) => {
                "the quote that opens here closes on a later line, with text after it"
            }
        }
    }
}
