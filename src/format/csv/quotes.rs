//! From a cell to its value, and back.

use std::borrow::Cow;
use std::ops::Range;

use super::Dialect;
use crate::format::Value;
use crate::format::text::trim;
use crate::format::trimmed;
use crate::memory::Span;

impl Dialect {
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
        if matches!(text.bytes(), [b'#'..=255, .., b'#'..=255] | [b'#'..=255]) {
            return Value::text(text);
        }
        // Taking the span apart keeps the fast path's in registers.
        let text = self.value_plainly(text, scratch);
        Value::text(text.part(0..text.len()))
    }

    /// Whether `cell` is one quoted stretch, spaces aside, with nothing after it.
    pub fn is_quoted_cell(self, cell: &[u8]) -> bool {
        between_quotes(trim(cell)).is_some_and(are_quotes_doubled)
    }

    fn value_plainly<'a>(self, cell: Span<'a>, scratch: &'a mut Vec<u8>) -> Span<'a> {
        let cell = trimmed(cell);
        let inner = between_quotes(cell.bytes());
        if inner.is_some_and(|inner| memchr::memchr(b'"', inner).is_none()) {
            return trimmed(cell.part(1..cell.len() - 1));
        }
        let is_escaped = match inner {
            Some(inner) => self.quoting || are_quotes_doubled(inner),
            None => self.quoting && cell.bytes().starts_with(b"\""),
        };
        if is_escaped {
            scratch.clear();
            unescape(&cell.bytes()[1..], scratch);
            trim(scratch).into()
        } else if inner.is_some() {
            trimmed(cell.part(1..cell.len() - 1))
        } else {
            cell
        }
    }
}

/// What stands between the quotes, if `text` begins and ends with one.
#[inline(always)]
pub fn between_quotes(text: &[u8]) -> Option<&[u8]> {
    match text {
        [b'"', inner @ .., b'"'] => Some(inner),
        _ => None,
    }
}

/// The value of `text` if it is one quoted cell, else `text` as it stands.
pub fn unquoted(text: &[u8]) -> Cow<'_, [u8]> {
    match between_quotes(text).map(trim) {
        Some(inner) if !inner.contains(&b'"') => inner.into(),
        Some(inner) if are_quotes_doubled(inner) => {
            let mut value = Vec::new();
            unescape(inner, &mut value);
            value.into()
        }
        _ => text.into(),
    }
}

pub fn in_quotes(text: &str) -> Vec<u8> {
    format!("\"{}\"", text.replace('"', "\"\"")).into()
}

/// Whether `cell` opens a quote and does not close it.
pub fn is_left_open(cell: &[u8]) -> bool {
    trim(cell).strip_prefix(b"\"").is_some_and(are_quotes_doubled)
}

/// Whether `text` could stand between the quotes of one cell.
fn are_quotes_doubled(text: &[u8]) -> bool {
    text.chunk_by(|a, b| a == b).all(|run| run[0] != b'"' || run.len() % 2 == 0)
}

/// Appends the value of a quoted cell, given from after its opening quote.
fn unescape(mut quoted: &[u8], value: &mut Vec<u8>) {
    while let Some(quote) = memchr::memchr(b'"', quoted) {
        value.extend(&quoted[..quote]);
        quoted = &quoted[quote + 1..];
        let Some(rest) = quoted.strip_prefix(b"\"") else { break };
        value.push(b'"');
        quoted = rest;
    }
    value.extend(quoted);
}
