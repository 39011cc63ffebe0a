//! The named fields of a line: the paths of its JSON object, and its pairs.

use std::ops::Range;

use super::pairs::{self, pairs};
use crate::cpu::Cpu;
use crate::format::Value;
use crate::format::jsonl::{self, Finder};
use crate::format::text::trim;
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

/// Finds the same names in one line after another.
pub struct Fields<'a> {
    names: Vec<&'a [u8]>,
    finder: Finder<'a>,
    /// One for each name.
    pub found: Vec<Option<Field>>,
}

impl<'a> Fields<'a> {
    pub fn new(names: Vec<&'a [u8]>, cpu: Cpu) -> Self {
        let finder = Finder::new(names.iter().copied(), cpu);
        Self { found: vec![None; names.len()], names, finder }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// Fills `found`. Gives the start of the line's JSON object, or else of its first pair.
    pub fn search(&mut self, line: &[u8]) -> Option<usize> {
        self.found.fill(None);
        let object =
            object(line).filter(|object| self.finder.search(&line[object.clone()]).is_ok());
        let Some(object) = object else { return self.search_pairs(line) };
        for (found, field) in self.found.iter_mut().zip(&self.finder.fields) {
            if let Some(value) = &field.value {
                let text = object.start + value.start..object.start + value.end;
                *found = Some(Field { text, is_json: true });
            }
        }
        if object.len() < line.len() && self.found.iter().any(Option::is_none) {
            self.search_pairs(line);
        }
        Some(object.start)
    }

    /// Of a repeated name the first wins: loggers put their own fields before the caller's.
    fn search_pairs(&mut self, line: &[u8]) -> Option<usize> {
        let mut missing = self.found.iter().filter(|found| found.is_none()).count();
        let mut first = None;
        for pair in pairs(line) {
            first = first.or(Some(pair.name.start));
            let name = &line[pair.name];
            for (found, wanted) in self.found.iter_mut().zip(&self.names) {
                if name.eq_ignore_ascii_case(wanted) && found.is_none() {
                    *found = Some(Field::pair(pair.value.clone()));
                    missing -= 1;
                }
            }
            if missing == 0 {
                break;
            }
        }
        first
    }

    /// The first that was found of some names.
    #[inline]
    pub fn first_of(&self, names: Range<usize>) -> Option<&Field> {
        self.found[names].iter().flatten().next()
    }
}

/// What may be a JSON object: from the first brace that a name follows to the last brace.
pub fn object(line: &[u8]) -> Option<Range<usize>> {
    let opens = |&at: &usize| line[at + 1..].trim_ascii_start().starts_with(b"\"");
    let start = memchr::memchr_iter(b'{', line).find(opens)?;
    Some(start..start + memchr::memrchr(b'}', &line[start..])? + 1)
}

/// The names of a line's fields, for messages.
pub fn names(line: &[u8]) -> Vec<String> {
    let mut names = object(line).map(|object| jsonl::paths(&line[object])).unwrap_or_default();
    let pairs = pairs(line).take(100);
    names.extend(pairs.map(|pair| String::from_utf8_lossy(&line[pair.name]).into_owned()));
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(name: &str, line: &str) -> Option<String> {
        let mut fields = Fields::new(vec![name.as_bytes()], Cpu::default());
        fields.search(line.as_bytes());
        let mut scratch = Vec::new();
        let value = fields.found[0].as_ref()?.value(line.as_bytes(), &mut scratch);
        Some(String::from_utf8_lossy(value.text.bytes()).into())
    }

    #[test]
    fn a_field_is_a_path_or_a_pair() {
        let line = r#"web {1} pod=a | {"req":{"ms":5},"msg":"not n=1"} n="2\"""#;
        assert_eq!(value("req.ms", line).as_deref(), Some("5"));
        assert_eq!(value("POD", line).as_deref(), Some("a"));
        assert_eq!(value("n", line).as_deref(), Some("2\""));
        assert_eq!(value("ms", line), None);
        assert_eq!(value("ms", r#"ms=1 cut={"ms":2,"x":{}"#).as_deref(), Some("1"));
    }
}
