//! A log's levels, from fatal to trace. Names that mean the same are one value.

use super::key_type::{Encoded, KeyError, KeyType, refusal};
use crate::error::Error;
use crate::format::{Value, log};
use crate::memory::Buffer;
use crate::time::TimeShape;

#[derive(Clone)]
pub struct LevelKey;

impl KeyType for LevelKey {
    fn encode(&self, value: Value, key: &mut Buffer) -> Encoded {
        let severity = log::severity(value.text.bytes()).ok_or(KeyError::Malformed)?;
        // Inverted, a 1 would start the key of a value that does not fit.
        key.push(2 + severity as u8);
        Ok(TimeShape::NONE)
    }

    fn key_len_at_most(&self, _: &[u8]) -> usize {
        1
    }

    fn accepts(&self, value: &[u8]) -> bool {
        log::severity(value).is_some()
    }

    fn explain(&self, _: KeyError, _: &[u8], subject: &str) -> Error {
        refusal(subject, "a level", "levels look like error, WARN or info")
    }
}
