//! A stretch of one type's keys, which is what a comparison or a window of time keeps.

use std::ops::RangeInclusive;

use super::condition::Comparison;
use super::decimal::Decimal;
use super::encoder::{Encoder, Typing};
use super::inferred::MISFIT;
use super::key_type::KeyType;
use crate::format::Value;
use crate::input::has_stray_bytes;
use crate::memory::{Buffer, Span};

#[derive(Clone)]
pub struct KeyRange {
    start: Vec<u8>,
    /// It is not included. Text has no greatest key.
    end: Option<Vec<u8>>,
    /// The first words of both, which nearly always decide.
    words: [u64; 2],
}

impl KeyRange {
    fn new(start: Vec<u8>, end: Option<Vec<u8>>) -> Self {
        let word = |key: &[u8]| first_word(key.into());
        Self { words: [word(&start), end.as_deref().map_or(u64::MAX, word)], start, end }
    }

    /// The end of `keys` has to be past a key, and so is none itself.
    pub fn of(keys: RangeInclusive<Vec<u8>>) -> Self {
        let (start, end) = keys.into_inner();
        Self::new(start, Some(end))
    }

    #[inline(always)]
    pub fn contains(&self, key: Span) -> bool {
        let (word, [first, last]) = (first_word(key), self.words);
        if (word == first) | (word == last) {
            return self.contains_plainly(key.bytes());
        }
        (first < word) & (word < last)
    }

    #[inline(never)]
    fn contains_plainly(&self, key: &[u8]) -> bool {
        *self.start <= *key && self.end.as_deref().is_none_or(|end| key < end)
    }

    /// Whether all its keys come before those of `other`.
    pub fn is_before(&self, other: &Self) -> bool {
        self.end.as_ref().is_some_and(|end| *end <= other.start)
    }
}

#[inline(always)]
fn first_word(key: Span) -> u64 {
    let past_end = u64::MAX.checked_shr(8 * key.len().min(8) as u32).unwrap_or(0);
    u64::from_be_bytes(key.load()) & !past_end
}

/// What comes after every key that starts with `key`.
fn past(key: &[u8]) -> Vec<u8> {
    [key, &[u8::MAX]].concat()
}

impl Encoder {
    /// The key of a value to compare with, which has a decimal point and is never missing.
    pub fn key_of_bound(&self, text: &str) -> Option<Vec<u8>> {
        let (mut encoder, mut key) = (self.clone(), Buffer::new());
        if let Some(mark) = encoder.decimal_mut() {
            *mark = Decimal::Point;
        }
        encoder.key_type.encode(Value::text(text.as_bytes()), false, &mut key).ok()?;
        Some(key.to_vec())
    }

    /// The keys on one side of `bound`, less those of empty and missing values, and of values that
    /// do not fit.
    pub fn keys_beside(&self, bound: &[u8], comparison: &Comparison) -> KeyRange {
        // Levels are ordered from the worst, which is the greatest.
        let is_after = comparison.keeps_greater != matches!(self.key_type, KeyType::Level);
        let edge = if comparison.keeps_equal == is_after { bound.to_vec() } else { past(bound) };
        let (least, end) = match (&self.missing, self.typing) {
            (None, _) => (self.key_of_bound("").map_or(Vec::new(), |empty| past(&empty)), None),
            (Some(_), Typing::Written) => (vec![1], Some(vec![u8::MAX])),
            (Some(_), _) => (vec![1], Some(vec![MISFIT])),
        };
        if is_after { KeyRange::new(edge, end) } else { KeyRange::new(least, Some(edge)) }
    }

    /// Whether a comparison just leaves out this refused `value`, since no flag would make it fit.
    pub fn never_fits(&self, value: &[u8]) -> bool {
        !self.needs_flag(value) && (self.missing.is_some() || !has_stray_bytes(value))
    }
}
