//! What a line starts with. The records of a log tend to start alike, and unlike their traces.

use super::levels;
use super::pairs::pairs;

#[derive(Clone, Copy, PartialEq)]
pub enum Beginning {
    Object,
    Pair,
    Level,
    Number,
    Other,
}

impl Beginning {
    pub fn of(line: &[u8]) -> Self {
        let word = first_word(line);
        if word.starts_with(b"{") {
            Self::Object
        } else if pairs(word).next().is_some() {
            Self::Pair
        } else if levels::starts_with_level(word) {
            Self::Level
        } else if word.iter().all(u8::is_ascii_digit) {
            Self::Number
        } else {
            Self::Other
        }
    }
}

pub fn first_word(line: &[u8]) -> &[u8] {
    line.trim_ascii_start().split(u8::is_ascii_whitespace).next().unwrap_or_default()
}
