//! Missing values, which come last, or first if so asked, whatever the key's direction.

use std::sync::Arc;

use crate::error::{Error, printable};
use crate::format::text::trim;
use crate::memory::Buffer;

/// In any letter case.
const USUAL_MARKS: [&str; 5] = ["", "NA", "N/A", "NaN", "null"];

#[derive(Clone)]
pub struct Missing {
    /// From `--missing`. They match exactly, and win over a reading: `-999` can be one.
    marks: Arc<[Box<[u8]>]>,
    key: u8,
}

impl Missing {
    /// The cause and the remedy for `:missing-first` on a type without missing values.
    pub const NOT_IN_TYPE: &str = ":missing-first needs a type that has missing values";
    pub const TYPES: &str =
        "drop it, or add one of :num, :date, :size, :duration, :ip and :version";

    pub fn new(marks: &[String], first: bool) -> Self {
        let marks = marks.iter().map(|mark| trim(mark.as_bytes()).into()).collect();
        Self { marks, key: if first { u8::MIN } else { u8::MAX } }
    }

    pub fn given_marks(&self) -> impl Iterator<Item = &[u8]> {
        self.marks.iter().map(|mark| &**mark)
    }

    #[inline(always)]
    pub fn is_given_mark(&self, value: &[u8]) -> bool {
        self.given_marks().any(|mark| mark == value)
    }

    pub fn includes(&self, value: &[u8]) -> bool {
        self.is_given_mark(value)
            || USUAL_MARKS.iter().any(|mark| value.eq_ignore_ascii_case(mark.as_bytes()))
    }

    pub fn encode(&self, key: &mut Buffer) {
        key.push(self.key);
    }

    /// Adds the remedy for a refused `value` that may well stand for a missing one.
    pub fn suggest_mark(error: Error, value: &[u8]) -> Error {
        const MAX_MARK_LEN: usize = 20;
        if value.len() > MAX_MARK_LEN || value.iter().any(u8::is_ascii_digit) {
            return error;
        }
        let mark = printable(value, MAX_MARK_LEN).replace('\'', r"'\''");
        // After a space, `--` would be taken for a flag.
        let gap = if value.len() > 1 && value.starts_with(b"-") { '=' } else { ' ' };
        error.note(format!("if this value stands for a missing one, add --missing{gap}'{mark}'"))
    }
}
