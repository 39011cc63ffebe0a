//! Listed tiers. A value's key is its tier's place in the output.

use std::hash::BuildHasher;
use std::path::Path;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::definition::TierItem;
use super::encoding::KeyError;
use super::grammar::option_names;
use super::text::not_text;
use crate::error::{Error, Result, listed, nearest, quoted};
use crate::format::text::{are_alike, fold, fold_within, trim};
use crate::input::{Encoding, Input, NAME_THE_ENCODING, Opener, Source, has_stray_bytes};
use crate::memory::{Buffer, KIB, Reservation};
use crate::record::RankEncoder;

/// Beyond its text: an end, a tier, a count, and a slot in each table.
const BYTES_PER_VALUE: usize = 26;
/// So much of a tier file shows whether it is UTF-8.
const UTF_8_SAMPLE: usize = 64 * KIB;

pub struct Tiers {
    values: Values,
    count: usize,
    /// The tier of `*`.
    rest: Option<usize>,
    hasher: RandomState,
    exact: HashTable<u32>,
    /// The values that folding changes, by their folded form. The others are in `exact` already.
    folded: HashTable<u32>,
    /// In bytes. No value that folds to more can be listed.
    longest_folded: usize,
    is_ascii: bool,
    /// Whether all values are one tier, in which they may repeat.
    is_one_tier: bool,
    memory: Reservation,
}

/// Back to back, since there may be millions.
#[derive(Default)]
struct Values {
    text: Vec<u8>,
    ends: Vec<u32>,
    tiers: Vec<u32>,
    is_irregular: bool,
}

impl Values {
    fn get(&self, index: u32) -> &[u8] {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.text[start as usize..self.ends[index as usize] as usize]
    }

    fn tier(&self, index: u32) -> usize {
        // A long list mostly has one value a tier, and the look-up would be a cache miss.
        if self.is_irregular { self.tiers[index as usize] as usize } else { index as usize }
    }
}

impl Tiers {
    pub fn load(items: &[TierItem], opener: &Opener) -> Result<Self> {
        let tiers = Self::read(items, false, opener)?;
        if tiers.count == 0 {
            let error = Error::usage("the tier file lists no tiers");
            return Err(error.note("give it one value a line"));
        }
        Ok(tiers)
    }

    /// Two tiers: the values that are listed, once or more, and all others.
    pub fn load_as_one(items: &[TierItem], opener: &Opener) -> Result<Self> {
        Ok(Self { count: 2, rest: Some(1), ..Self::read(items, true, opener)? })
    }

    fn read(items: &[TierItem], is_one_tier: bool, opener: &Opener) -> Result<Self> {
        let mut tiers = Self {
            values: Values::default(),
            count: 0,
            rest: None,
            hasher: RandomState::default(),
            exact: HashTable::new(),
            folded: HashTable::new(),
            longest_folded: 0,
            is_ascii: true,
            is_one_tier,
            memory: opener.budget.reserve("this many tiers"),
        };
        for item in items {
            match item {
                TierItem::File(path) => tiers.add_file(path, opener)?,
                TierItem::Values(values) => tiers.add_tier(values)?,
            }
        }
        if items.is_empty() {
            return Err(Error::usage("the key lists no tiers").note("give it at least one"));
        }
        Ok(tiers)
    }

    fn add_tier(&mut self, values: &[Option<String>]) -> Result<()> {
        if values.is_empty() {
            return Err(Error::usage("a tier has no values").note("give it at least one"));
        }
        for value in values {
            match value {
                Some(value) => self.add_value(value.as_bytes())?,
                None if self.rest.is_some() => return Err(listed_twice(b"*")),
                None => self.rest = Some(self.count),
            }
        }
        self.count += usize::from(!self.is_one_tier);
        Ok(())
    }

    fn add_file(&mut self, path: &Path, opener: &Opener) -> Result<()> {
        let mut source = Source::open(opener, Input::path(path))?;
        let ends = source.origin.line_ends;
        // A list is often typed apart from its data, so `--encoding` is only for one that needs it.
        let (head, is_complete) = source.peek(UTF_8_SAMPLE)?;
        let is_utf8 = str::from_utf8(head)
            .err()
            .is_none_or(|error| error.error_len().is_none() && !is_complete);
        let encoding =
            if is_utf8 && !head.is_ascii() { Encoding::default() } else { source.origin.encoding };
        loop {
            let line = source.peek_line()?;
            let len = line.len();
            if len == 0 {
                return Ok(());
            }
            let first_cell = ends.text(line).split(|&byte| byte == b'\t').next();
            let value = encoding.decode(trim(first_cell.unwrap_or_default()));
            if !value.is_empty() {
                self.add_value(&value)
                    .map_err(|error| error.at(&source.origin.name, source.line))?;
                self.count += usize::from(!self.is_one_tier);
            }
            source.consume(len);
        }
    }

    /// Adds a value to the tier that is being listed.
    fn add_value(&mut self, value: &[u8]) -> Result<()> {
        if has_stray_bytes(value) {
            let cause = format!("the tier {} has bytes whose meaning is not known", quoted(value));
            return Err(Error::bad_input(cause).note(NAME_THE_ENCODING));
        }
        self.is_ascii &= value.is_ascii();
        if self.find_exactly(value).is_some() {
            return if self.is_one_tier { Ok(()) } else { Err(listed_twice(value)) };
        }
        let Self { values, hasher, .. } = self;
        let index = values.ends.len() as u32;
        let end = values.text.len() + value.len();
        self.memory.grow_to(end + BYTES_PER_VALUE * values.ends.len())?;
        let Ok(end) = u32::try_from(end) else {
            return Err(Error::usage("the tiers are longer than 4 GiB").note("list fewer"));
        };
        values.ends.push(end);
        values.text.extend(value);
        values.tiers.push(self.count as u32);
        values.is_irregular |= self.count != index as usize;
        let rehash = |&index: &u32| hasher.hash_one(values.get(index));
        self.exact.insert_unique(hasher.hash_one(value), index, rehash);
        let folded = fold(value);
        self.longest_folded = self.longest_folded.max(folded.len());
        if *folded != *value {
            let rehash = |&index: &u32| hasher.hash_one(&*fold(values.get(index)));
            self.folded.insert_unique(hasher.hash_one(&*folded), index, rehash);
        }
        Ok(())
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// The tier of `*`.
    pub fn rest(&self) -> Option<usize> {
        self.rest
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        (0..self.values.ends.len() as u32).map(|index| self.value(index))
    }

    pub fn value(&self, index: u32) -> &[u8] {
        self.values.get(index)
    }

    /// A tier that is only `*` has none.
    pub fn first_value(&self, tier: usize) -> Option<&[u8]> {
        let first = self.values.tiers.partition_point(|&earlier| (earlier as usize) < tier);
        (self.values.tiers.get(first) == Some(&(tier as u32))).then(|| self.value(first as u32))
    }

    pub fn label(&self, tier: usize) -> String {
        String::from_utf8_lossy(self.first_value(tier).unwrap_or(b"other")).into()
    }

    pub fn find(&self, value: &[u8]) -> Result<usize, KeyError> {
        match (self.find_listed(value), self.rest) {
            (Err(KeyError::Malformed), Some(rest)) => Ok(rest),
            (found, _) => found,
        }
    }

    /// Like [`Self::find`], but `*` takes nothing.
    pub fn find_listed(&self, value: &[u8]) -> Result<usize, KeyError> {
        if let Some(index) = self.find_exactly(value) {
            return Ok(self.values.tier(index));
        }
        if !self.is_ascii && has_stray_bytes(value) {
            return Err(KeyError::Undecoded);
        }
        let folded = fold_within(value, self.longest_folded).ok_or(KeyError::Malformed)?;
        let unchanged = if *folded == *value { None } else { self.find_exactly(&folded) };
        let changed = self.folded.iter_hash(self.hasher.hash_one(&*folded)).copied();
        let changed = changed.filter(|&index| are_alike(self.value(index), &folded));
        let mut alike = unchanged.into_iter().chain(changed);
        let first = alike.next().ok_or(KeyError::Malformed)?;
        match alike.find(|&other| self.values.tier(other) != self.values.tier(first)) {
            Some(other) => Err(KeyError::Ambiguous(first.min(other), first.max(other))),
            None => Ok(self.values.tier(first)),
        }
    }

    fn find_exactly(&self, value: &[u8]) -> Option<u32> {
        self.exact.find(self.hasher.hash_one(value), |&index| self.value(index) == value).copied()
    }

    /// Turns a tier's place in the list into its place in the output, and back.
    #[inline(always)]
    pub(super) fn rank(&self, tier: usize, descending: bool) -> usize {
        if descending { self.count - 1 - tier } else { tier }
    }

    /// The engine reads the rank back from the key, so a descending one is not simply inverted.
    pub(super) fn encode(
        &self,
        value: &[u8],
        descending: bool,
        key: &mut Buffer,
    ) -> Result<(), KeyError> {
        let (bytes, len) =
            RankEncoder::new(self.count).key(self.rank(self.find(value)?, descending));
        key.extend_first(bytes, len);
        Ok(())
    }

    pub(super) fn explain(&self, error: KeyError, value: &[u8], subject: &str) -> Error {
        let remedy = match option_names().find(|name| self.values().eq([name.as_bytes()])) {
            Some(option) => format!("if {option} is meant as an option, write COLUMN:{option}"),
            None => {
                let how = if value.is_empty() { " with an empty item (a,b,)" } else { "" };
                format!("list it{how}, or add the tier * to take every value that is not listed")
            }
        };
        self.refusal(error, value, subject, "one of the tiers", &remedy)
    }

    /// Says that `subject` is not `noun`, with the listed value that `word` may be a slip for.
    pub(super) fn refusal(
        &self,
        error: KeyError,
        word: &[u8],
        subject: &str,
        noun: &str,
        remedy: &str,
    ) -> Error {
        match error {
            KeyError::Undecoded => not_text(subject),
            KeyError::Ambiguous(first, second) => {
                let [first, second] = [first, second].map(|index| quoted(self.value(index)));
                Error::bad_input(format!("{subject} could be {first} or {second}"))
                    .note("list this value too, with a | between it and its tier")
            }
            KeyError::Malformed => {
                let guess = nearest(word, self.values())
                    .map_or(String::new(), |meant| format!("did you mean {}? ", quoted(meant)));
                Error::bad_input(format!("{subject} is not {noun}"))
                    .note(format!(
                        "{guess}listed: {}",
                        listed(self.values(), self.values().len(), 8)
                    ))
                    .note(remedy.to_owned())
            }
        }
    }
}

fn listed_twice(value: &[u8]) -> Error {
    Error::usage(format!("{} is listed twice", quoted(value))).note("list each value once")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::key::testing::opener;

    fn load(values: &[String]) -> Tiers {
        let items: Vec<_> =
            values.iter().map(|value| TierItem::Values(vec![Some(value.clone())])).collect();
        Tiers::load(&items, &opener()).unwrap()
    }

    #[test]
    fn lookups_agree_with_a_linear_search() {
        let mut rng = fastrand::Rng::with_seed(9);
        let mut word = || -> String {
            let prefix = ["", "", "fourteen bytes"][rng.usize(..3)];
            (0..rng.usize(..3)).fold(prefix.into(), |word: String, _| {
                word + ["a", "A", "b", "é", "É", "\0"][rng.usize(..6)]
            })
        };
        for _ in 0..300 {
            let listed: Vec<_> = (0..12)
                .map(|_| word())
                .collect::<std::collections::BTreeSet<_>>()
                .into_iter()
                .collect();
            let tiers = load(&listed);
            for value in (0..40).map(|_| word()) {
                let alike: Vec<_> = (0..listed.len())
                    .filter(|&i| listed[i].to_lowercase() == value.to_lowercase())
                    .collect();
                let expected = listed
                    .iter()
                    .position(|listed| *listed == value)
                    .or((alike.len() == 1).then(|| alike[0]));

                assert_eq!(tiers.find(value.as_bytes()).ok(), expected, "{value:?}");
            }
        }
    }
}
