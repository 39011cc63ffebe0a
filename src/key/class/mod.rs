//! Classes: nested levels, such as `upper middle`, from the highest class down.

mod scale;

use std::sync::Arc;

pub use scale::{GROUP_BYTES, LEVEL_BITS, Scale};

use super::definition::TierItem;
use super::encoding::KeyError;
use super::tiers::Tiers;
use crate::error::{Error, Result};
use crate::input::Opener;
use crate::memory::Buffer;

/// The usual levels, from the highest.
pub const LEVELS: [&str; 3] = ["upper", "middle", "lower"];

pub fn words(class: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    class.split(|byte| matches!(byte, b' ' | b'\t' | b'-')).filter(|word| !word.is_empty())
}

#[derive(Clone)]
pub(super) struct ClassKey {
    levels: Arc<Tiers>,
    scale: Scale,
}

impl ClassKey {
    pub fn new(items: &[TierItem], opener: &Opener) -> Result<Self> {
        let usual = LEVELS.map(|level| TierItem::Values(vec![Some(level.into())]));
        let levels = Tiers::load(if items.is_empty() { &usual } else { items }, opener)?;
        let count = levels.count();
        let are_words = levels.values().all(|level| words(level).eq([level]));
        if count.is_multiple_of(2)
            || count > Scale::MAX_LEVELS
            || levels.rest().is_some()
            || !are_words
        {
            let cause = "a class needs an odd number of levels, each a single word, and no *";
            return Err(Error::usage(cause).note(
                "list them from the highest, as in :class=high,mid,low; the central one is the default",
            ));
        }
        Ok(Self { levels: Arc::new(levels), scale: Scale::new(count) })
    }

    /// The words of a class, without the word "class" itself.
    fn level_words<'a>(
        &self,
        class: &'a [u8],
    ) -> impl DoubleEndedIterator<Item = &'a [u8]> + use<'a> {
        let mut words = words(class);
        let last = words.next_back();
        let is_level = |word: &&[u8]| !word.eq_ignore_ascii_case(b"class") || self.is_level(word);
        words.chain(last.filter(is_level))
    }

    fn is_level(&self, word: &[u8]) -> bool {
        self.levels.find_listed(word).is_ok()
    }

    pub fn encode(&self, value: &[u8], key: &mut Buffer) -> Result<(), KeyError> {
        let mut words = self.level_words(value).rev().peekable();
        if words.peek().is_none() {
            return Err(KeyError::Malformed);
        }
        let mut outcome = Ok(());
        let levels = words.map_while(|word| match self.levels.find_listed(word) {
            Ok(level) => Some(level as u32),
            Err(error) => {
                outcome = Err(error);
                None
            }
        });
        self.scale.encode(levels, key);
        outcome
    }

    /// A group holds at least two levels, which take four bytes of text.
    pub fn key_len_at_most(value: &[u8]) -> usize {
        value.len() + 2 * GROUP_BYTES
    }

    pub fn accepts(&self, value: &[u8]) -> bool {
        let mut words = self.level_words(value).peekable();
        words.peek().is_some() && words.all(|word| self.is_level(word))
    }

    pub fn explain(&self, error: KeyError, value: &[u8], subject: &str) -> Error {
        let unknown = self.level_words(value).find(|word| !self.is_level(word));
        let remedy = "a class is one or more of these; name others with :class=HIGH,MID,LOW";
        self.levels.refusal(error, unknown.unwrap_or_default(), subject, "a class", remedy)
    }
}
