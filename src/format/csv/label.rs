//! From a value to a cell.

use super::Dialect;
use crate::format::Label;

impl Dialect {
    /// `None` if the dialect has no way to keep `text` in one cell.
    pub(super) fn label_for(self, text: &str) -> Option<Label> {
        if self.quoting {
            let quoted = self.in_quotes(text);
            let bare = if self.needs_quotes(text) { quoted.clone() } else { text.into() };
            return Some(Label { bare, quoted, quote: self.quote });
        }
        let Some(escape) = self.escape else { return Label::unprotected(text, &[self.separator]) };
        let bare = escaped(text, &[self.separator, self.quote, b'\r', b'\n'], escape);
        let quoted = [&[self.quote], &bare[..], &[self.quote]].concat();
        Some(Label { bare, quoted, quote: self.quote })
    }

    fn needs_quotes(self, text: &str) -> bool {
        // In a table of one column, other readers would still split at a comma.
        let separator = if self.is_undivided() { b',' } else { self.separator };
        let marks = [separator, self.quote, self.escape.unwrap_or(self.quote), b'\r', b'\n'];
        text.bytes().any(|byte| marks.contains(&byte))
            || text.trim() != text
            || (self.is_undivided() && text.is_empty())
    }

    fn in_quotes(self, text: &str) -> Vec<u8> {
        let inner = escaped(text, &[self.quote], self.escape.unwrap_or(self.quote));
        [&[self.quote], &inner[..], &[self.quote]].concat()
    }
}

/// `text` with `escape` before each of `marks`, and before itself.
fn escaped(text: &str, marks: &[u8], escape: u8) -> Vec<u8> {
    let mut cell = Vec::new();
    for byte in text.bytes() {
        if byte == escape || marks.contains(&byte) {
            cell.push(escape);
        }
        cell.push(byte);
    }
    cell
}
