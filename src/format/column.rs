//! A column, as a key or a flag names it.

use std::fmt;

use crate::error::quoted;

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
