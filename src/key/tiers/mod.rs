//! Listed tiers. A value's key is its tier's place in the output.

mod list;

use std::sync::Arc;

pub use list::Tiers;

use super::definition::TierItem;
use super::grammar::KeyOption;
use super::key_type::{Encoded, KeyError, KeyType, LookupError};
use crate::error::{Error, Result, listed, nearest, quoted};
use crate::format::Value;
use crate::input::Opener;
use crate::memory::Buffer;
use crate::record::RankEncoder;
use crate::time::TimeShape;

#[derive(Clone)]
pub struct TiersKey(pub Arc<Tiers>);

impl TiersKey {
    pub fn new(items: &[TierItem], opener: &Opener) -> Result<Self> {
        Ok(Self(Arc::new(Tiers::load(items, opener)?)))
    }

    pub fn tiers(&self) -> &Tiers {
        &self.0
    }

    fn write(&self, value: Value, descending: bool, key: &mut Buffer) -> Encoded {
        let tiers = self.tiers();
        let tier = tiers.find(value.text.bytes()).map_err(KeyError::Tier)?;
        let (bytes, len) = RankEncoder::new(tiers.count()).key(rank(tiers, tier, descending));
        key.extend_first(bytes, len);
        Ok(TimeShape::NONE)
    }
}

impl KeyType for TiersKey {
    fn encode(&self, value: Value, key: &mut Buffer) -> Encoded {
        self.write(value, false, key)
    }

    /// The engine reads the rank back from the key, so the bytes cannot simply be inverted.
    fn encode_descending(&self, value: Value, key: &mut Buffer) -> Encoded {
        self.write(value, true, key)
    }

    fn key_len_at_most(&self, _: &[u8]) -> usize {
        size_of::<u32>()
    }

    fn accepts(&self, value: &[u8]) -> bool {
        self.0.find(value).is_ok()
    }

    fn recognises(&self, value: &[u8]) -> bool {
        self.0.find_listed(value).is_ok()
    }

    fn explain(&self, error: KeyError, value: &[u8], subject: &str) -> Error {
        if let Some(message) = ambiguity(error, subject, &self.0) {
            return message;
        }
        let message = Error::bad_input(format!("{subject} is not one of the tiers"));
        with_choices(message, value, &self.0).note(remedy_for_unlisted(value, &self.0))
    }
}

/// Turns a tier's place in the list into its place in the output, and back.
#[inline(always)]
pub fn rank(tiers: &Tiers, tier: usize, descending: bool) -> usize {
    if descending { tiers.count() - 1 - tier } else { tier }
}

/// The message for a value that may fit several tiers, if that is the `error`.
pub fn ambiguity(error: KeyError, subject: &str, tiers: &Tiers) -> Option<Error> {
    if matches!(error, KeyError::Tier(LookupError::Undecoded)) {
        return Some(super::text::not_text(subject));
    }
    let KeyError::Tier(LookupError::Ambiguous(first, second)) = error else { return None };
    let first = quoted(tiers.value(first));
    let second = quoted(tiers.value(second));
    let message = Error::bad_input(format!("{subject} could be {first} or {second}"));
    Some(message.note("list this value too, with a | between it and its tier"))
}

/// Adds the listed values to a message, and the one that `value` may be a slip for.
pub fn with_choices(message: Error, value: &[u8], tiers: &Tiers) -> Error {
    let choices = format!("listed: {}", listed(tiers.values(), tiers.values().len(), 8));
    match nearest(value, tiers.values()) {
        Some(meant) => message.note(format!("did you mean {}? {choices}", quoted(meant))),
        None => message.note(choices),
    }
}

fn remedy_for_unlisted(value: &[u8], tiers: &Tiers) -> String {
    for (_, option) in KeyOption::ALL {
        if tiers.values().eq([option.as_bytes()]) {
            return format!("if {option} is meant as an option, write COLUMN:{option}");
        }
    }
    let remedy = if value.is_empty() { "list it with an empty item (a,b,)" } else { "list it" };
    format!("{remedy}, or add the tier * to take every value that is not listed")
}
