//! From a cell to its value.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr2};

use super::Dialect;
use crate::format::text::trim;
use crate::format::{Value, trimmed};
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
        // Spaces and the usual quote all come before `#`.
        let is_bare = matches!(text.bytes(), [b'#'..=255, .., b'#'..=255] | [b'#'..=255]);
        if is_bare && self.has_usual_marks() {
            return Value::text(text);
        }
        // Taking the span apart keeps the fast path's in registers.
        let text = self.value_plainly(text, scratch);
        Value::text(text.part(0..text.len()))
    }

    /// Whether `cell` is one quoted stretch, spaces aside, with nothing after it.
    pub fn is_quoted_cell(self, cell: &[u8]) -> bool {
        let cell = trim(cell);
        cell.first() == Some(&self.quote) && self.after_closing_quote(cell, 0) == Some(cell.len())
    }

    /// Whether `cell` opens a quote and does not close it.
    pub fn is_left_open(self, cell: &[u8]) -> bool {
        let cell = trim(cell);
        cell.first() == Some(&self.quote) && self.after_closing_quote(cell, 0).is_none()
    }

    fn value_plainly<'a>(self, cell: Span<'a>, scratch: &'a mut Vec<u8>) -> Span<'a> {
        let cell = trimmed(cell);
        let text = cell.bytes();
        let opens = text.first() == Some(&self.quote);
        let is_wrapped = opens
            && text[1..].last() == Some(&self.quote)
            && !self.is_escaped(text, text.len() - 1);
        let inner = if is_wrapped { cell.part(1..text.len() - 1) } else { cell };
        let has_escapes = self.escape.is_some_and(|escape| memchr(escape, text).is_some());
        if !has_escapes && !opens {
            return cell;
        }
        if !has_escapes && is_wrapped && memchr(self.quote, inner.bytes()).is_none() {
            return trimmed(inner);
        }
        scratch.clear();
        // Without quoting, only a cell that csv would have written so has its quotes undoubled.
        if opens && (self.quoting || self.is_quoted_cell(text)) {
            self.decode(&text[1..], true, scratch);
        } else {
            self.decode(inner.bytes(), false, scratch);
        }
        trim(scratch).into()
    }

    /// Appends the value of `text`, which may start inside quotes. An escape at its end is dropped:
    /// it stood before a space that has been trimmed.
    fn decode(self, mut text: &[u8], mut is_inside: bool, value: &mut Vec<u8>) {
        while let Some(at) = memchr2(self.quote, self.escape.unwrap_or(self.quote), text) {
            let is_quote = text[at] == self.quote;
            value.extend(&text[..at]);
            text = &text[at + 1..];
            if is_quote && !is_inside {
                value.push(self.quote);
            } else if is_quote && text.first() != Some(&self.quote) {
                is_inside = false;
            } else if let Some((&literal, rest)) = text.split_first() {
                value.push(literal);
                text = rest;
            }
        }
        value.extend(text);
    }
}

/// What stands between the usual quotes, if `text` begins and ends with one.
#[inline(always)]
pub fn between_quotes(text: &[u8]) -> Option<&[u8]> {
    match text {
        [b'"', inner @ .., b'"'] => Some(inner),
        _ => None,
    }
}

/// The value of `text` if it is one cell in the usual quotes, else `text` as it stands.
pub fn unquoted(text: &[u8]) -> Cow<'_, [u8]> {
    const USUAL: Dialect = Dialect::csv(b',');
    match between_quotes(text).map(trim) {
        Some(inner) if !inner.contains(&b'"') => inner.into(),
        Some(inner) if USUAL.is_quoted_cell(text) => {
            let mut value = Vec::new();
            USUAL.decode(inner, true, &mut value);
            value.into()
        }
        _ => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(dialect: Dialect, cell: &str) -> String {
        let mut scratch = Vec::new();
        let value = dialect.value(cell.as_bytes(), 0..cell.len(), &mut scratch);
        String::from_utf8(value.text.bytes().into()).unwrap()
    }

    #[test]
    fn marks_are_decoded_in_and_out_of_quotes() {
        let csv = Dialect::csv(b',').with_marks(Some(b'\''), Some(b'\\'));
        assert_eq!(value(csv, r" 'a\'b''c\\' "), r"a'b'c\");
        assert_eq!(value(csv, r"\'a\,b\n'"), "'a,bn'");
        assert_eq!(value(csv, r"'a'b\,''"), "ab,''");
        assert_eq!(value(csv, r#""a"\ "#), r#""a""#);
    }

    #[test]
    fn tsv_unwraps_only_a_cell_with_a_quote_at_each_end() {
        let tsv = Dialect::TSV.with_marks(None, Some(b'\\'));
        assert_eq!(value(tsv, r#""a\"b""c""#), r#"a"b"c"#);
        assert_eq!(value(tsv, r#""a" \or "b""#), r#"a" or "b"#);
        assert_eq!(value(tsv, r#""a\""#), r#""a""#);
        assert_eq!(value(Dialect::TSV, r#""a\"#), r#""a\"#);
    }
}
