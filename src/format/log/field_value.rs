//! The value of a field, whether a pair or a JSON object holds it.

use std::ops::Range;

use super::pairs;
use crate::format::text::trim;
use crate::format::{Value, jsonl};
use crate::memory::Span;

/// A value's place in its line.
#[derive(Clone, Debug)]
pub struct Field {
    /// With its quotes, if it has any.
    pub text: Range<usize>,
    pub is_json: bool,
}

impl Field {
    pub fn pair(text: Range<usize>) -> Self {
        Self { text, is_json: false }
    }

    /// The text between its quotes, escapes and all.
    #[inline]
    pub fn inner(&self, line: &[u8]) -> Range<usize> {
        let quotes = usize::from(pairs::unquoted(&line[self.text.clone()]).is_some());
        self.text.start + quotes..self.text.end - quotes
    }

    /// `line` may go on past the line's end.
    #[inline]
    pub fn value<'v>(&self, line: &'v [u8], scratch: &'v mut Vec<u8>) -> Value<'v> {
        let text = Span::new(line, self.text.clone());
        if self.is_json {
            return jsonl::value_of(text, scratch);
        }
        match pairs::unquoted(text.bytes()) {
            None => Value::text(text),
            Some(inner) if !inner.contains(&b'\\') => Value::text(trim(inner)),
            Some(inner) => {
                scratch.clear();
                pairs::unescape(inner, scratch);
                Value::text(trim(scratch))
            }
        }
    }
}
