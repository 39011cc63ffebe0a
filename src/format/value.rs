//! A column as a key names it, and what the key sees of its cells.

use std::fmt;

use super::text::{is_space, trim};
use crate::error::quoted;
use crate::memory::Span;
use crate::time::ParsedTime;

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    /// From 0, if the name was a number.
    pub index: Option<usize>,
}

/// As a message names it.
impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.index {
            Some(_) => write!(f, "column {}", self.name),
            None => write!(f, "column {}", quoted(&self.name)),
        }
    }
}

/// A cell without its quotes, escapes and surrounding spaces.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub text: Span<'a>,
    pub kind: ValueKind,
}

/// What the format knows of a value beyond its text.
#[derive(Clone, Copy, PartialEq)]
pub enum ValueKind {
    Text,
    /// Its decimal mark is the point, whatever the key's is.
    JsonNumber,
    /// A time that had to be parsed to be found.
    Time(ParsedTime),
}

impl<'a> Value<'a> {
    #[inline(always)]
    pub fn text(text: impl Into<Span<'a>>) -> Self {
        Self { text: text.into(), kind: ValueKind::Text }
    }
}

#[inline]
pub fn trimmed(span: Span) -> Span {
    let start = span.bytes().iter().take_while(|&&byte| is_space(byte)).count();
    span.part(start..start + trim(span.bytes()).len())
}
