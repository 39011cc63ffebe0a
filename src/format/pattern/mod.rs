//! A user's regular expression, matched against bytes that need not be UTF-8.
//!
//! `compile` makes the regex and says how much memory running it takes. A [`Pattern`] shares it
//! among the threads, and keeps their caches within the budget. Each thread has its own
//! [`Captures`] for the groups of the latest match, which `labelled` finds without the regex where
//! the pattern is simple. To a pattern, each stray byte is the unknown character U+FFFD.

mod compile;
mod labelled;

use std::ops::Range;
use std::sync::{Arc, Mutex};

use regex_automata::meta::Cache;
use regex_automata::util::primitives::NonMaxUsize;
use regex_automata::{Anchored, Input};

use self::compile::{Compiled, OTHER_CACHES, compile};
use crate::error::Result;
use crate::input::Encoding;
use crate::memory::{Budget, KIB, Reservation};
use crate::parallel::lock;

/// Up to this size, a pattern and its cache fit in a thread's working space.
const SMALL_PATTERN: usize = 256 * KIB;
/// A longer text may swell a cache, which is then not kept.
const MAX_CACHED_TEXT: usize = 16 * KIB;

#[derive(Clone)]
pub struct Pattern {
    shared: Arc<Shared>,
    /// That of the text which [`Self::is_match`] is given.
    encoding: Encoding,
}

struct Shared {
    text: String,
    compiled: Compiled,
    /// One for each thread if there is memory to spare. Otherwise the threads take turns.
    caches: Vec<Mutex<Option<Cache>>>,
    _memory: Reservation,
}

impl Pattern {
    /// A pattern that captures nothing. `flag` is what a message calls it.
    pub fn new(text: &str, flag: &'static str, budget: &Budget) -> Result<Self> {
        Self::capturing(text, |_| false, flag, budget)
    }

    /// It captures the groups whose names are `wanted`.
    pub fn capturing(
        text: &str,
        wanted: impl Fn(&str) -> bool,
        flag: &'static str,
        budget: &Budget,
    ) -> Result<Self> {
        let compiled = compile(text, wanted, flag)?;
        // Only one cache is reserved, so that a refusal does not depend on the threads.
        let mut memory = budget.reserve("a pattern of this size");
        memory.grow_to(
            (compiled.regex.memory_usage() + compiled.cache_size).saturating_sub(SMALL_PATTERN),
        )?;
        let per_cache = compiled.cache_size + OTHER_CACHES;
        let spare = (1..budget.plan.threads).take_while(|_| budget.try_spare(per_cache)).count();
        let caches = (0..=spare).map(|_| Mutex::default()).collect();
        let shared = Arc::new(Shared { text: text.into(), compiled, caches, _memory: memory });
        Ok(Self { shared, encoding: Encoding::default() })
    }

    /// The same pattern, for the lines of a file in `encoding`.
    pub fn reading(&self, encoding: Encoding) -> Self {
        Self { shared: self.shared.clone(), encoding }
    }

    pub fn as_str(&self) -> &str {
        &self.shared.text
    }

    #[inline]
    pub fn is_match(&self, text: &[u8]) -> bool {
        let is_match = |text: &[u8]| self.search(Input::new(text).earliest(true), &mut []);
        let text = self.encoding.decode(text);
        is_match(&text) || replace_stray_bytes(&text).is_some_and(|utf8| is_match(&utf8))
    }

    /// The number of the group with this name, if it is captured.
    pub fn group(&self, name: &str) -> Option<usize> {
        self.shared.compiled.regex.group_info().to_index(Default::default(), name)
    }

    /// The names of all groups, captured or not.
    pub fn group_names(&self) -> impl Iterator<Item = &str> {
        self.shared.compiled.group_names.iter().map(String::as_str)
    }

    /// Fills `slots` from the first match, if there is one.
    fn find(&self, text: &[u8], slots: &mut [Option<NonMaxUsize>]) -> bool {
        let input = Input::new(text);
        let Some(prefix) = &self.shared.compiled.prefix else { return self.search(input, slots) };
        let Some(found) = prefix.find(text, input.get_span()) else { return false };
        // Where the start is known, one pass finds the groups. Otherwise it takes three.
        let input = input.range(found.start..);
        self.search(input.clone().anchored(Anchored::Yes), slots) || self.search(input, slots)
    }

    fn search(&self, input: Input, slots: &mut [Option<NonMaxUsize>]) -> bool {
        let Shared { compiled: Compiled { regex, .. }, caches, .. } = &*self.shared;
        let mut kept = lock(&caches[rayon::current_thread_index().unwrap_or(0) % caches.len()]);
        let cache = kept.get_or_insert_with(|| regex.create_cache());
        let is_match = if slots.is_empty() {
            regex.search_half_with(cache, &input).is_some()
        } else {
            slots.fill(None);
            regex.search_slots_with(cache, &input, slots).is_some()
        };
        if input.haystack().len() > MAX_CACHED_TEXT {
            *kept = None;
        }
        is_match
    }
}

/// What a pattern's groups took in the text that it was last run on.
pub struct Captures {
    /// The start and the end of each group, counted from `start`.
    slots: Vec<Option<NonMaxUsize>>,
    /// Where the text starts, if the pattern matched.
    start: Option<usize>,
}

impl Captures {
    pub fn new(pattern: &Pattern) -> Self {
        Self {
            slots: vec![None; pattern.shared.compiled.regex.group_info().slot_len()],
            start: None,
        }
    }

    /// Runs `pattern` on `bytes[text]`, which has been decoded.
    pub fn find(&mut self, pattern: &Pattern, bytes: &[u8], text: Range<usize>) {
        let original = &bytes[text.clone()];
        if let Some(labelled) = &pattern.shared.compiled.labelled
            && let Ok(group) = labelled.find(original)
        {
            self.start = group.is_some().then_some(text.start);
            let Range { start, end } = group.unwrap_or_default();
            return self.slots[2..].copy_from_slice(&[start, end].map(NonMaxUsize::new));
        }
        let converted = replace_stray_bytes(original);
        let is_match = pattern.find(converted.as_deref().unwrap_or(original), &mut self.slots);
        self.start = is_match.then_some(text.start);
        if is_match && converted.is_some() {
            // The whole match, which is the first group, is never asked for.
            for slot in &mut self.slots[2..] {
                *slot = slot.and_then(|at| NonMaxUsize::new(original_offset(original, at.get())));
            }
        }
    }

    #[inline]
    pub fn group(&self, number: usize) -> Option<Range<usize>> {
        let place = |slot: usize| Some(self.start? + self.slots[slot]?.get());
        Some(place(2 * number)?..place(2 * number + 1)?)
    }
}

const UNKNOWN: &[u8] = "\u{fffd}".as_bytes();

/// To a regex, a stray byte is no character: not even `.` matches it. `None` if `text` has none.
#[inline]
fn replace_stray_bytes(text: &[u8]) -> Option<Vec<u8>> {
    if text.is_ascii() || str::from_utf8(text).is_ok() {
        return None;
    }
    let mut utf8 = Vec::with_capacity(UNKNOWN.len() * text.len());
    for chunk in text.utf8_chunks() {
        utf8.extend(chunk.valid().as_bytes());
        chunk.invalid().iter().for_each(|_| utf8.extend(UNKNOWN));
    }
    Some(utf8)
}

/// Where `offset` of the text with its stray bytes replaced is in the `original`.
fn original_offset(original: &[u8], mut offset: usize) -> usize {
    let mut start = 0;
    for chunk in original.utf8_chunks() {
        let (valid, stray) = (chunk.valid().len(), chunk.invalid().len());
        let replaced_len = valid + UNKNOWN.len() * stray;
        if offset <= replaced_len {
            return start
                + offset.min(valid)
                + offset.saturating_sub(valid).div_ceil(UNKNOWN.len());
        }
        start += valid + stray;
        offset -= replaced_len;
    }
    start
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::{MIB, Plan};

    fn pattern(text: &str) -> Result<Pattern> {
        Pattern::capturing(
            text,
            |name| name != "no",
            "--extract",
            &Budget::new(Plan::new(16 * MIB, 2)),
        )
    }

    #[test]
    fn a_stray_byte_is_a_character() {
        let pattern = pattern(r"^\w+.. (?<town>[^,]+),é").unwrap();
        let text = b"> Ren\xe9\xa9 K\xf6ln,\xc3\xa9";
        assert!(pattern.is_match(&text[2..]));
        let mut captures = Captures::new(&pattern);
        captures.find(&pattern, text, 2..text.len());
        assert_eq!(&text[captures.group(1).unwrap()], b"K\xf6ln");
        captures.find(&pattern, text, 0..text.len());
        assert_eq!(captures.group(1), None);
    }

    #[test]
    fn groups_are_those_of_the_regex_crate() {
        let mut rng = fastrand::Rng::with_seed(31);
        let parts =
            ["ab", "a", "é", r"\d+", "b*?", ".", "(a|ab)", "(?<no>b?)", r"\b", "^", "$", "|"];
        let mut matched = 0;
        for _ in 0..300 {
            let mut some = || (0..rng.usize(..3)).map(|_| rng.choice(parts).unwrap()).collect();
            let [before, x, between, y]: [String; 4] = [(); 4].map(|()| some());
            let text = format!("{before}(?<x>{x}){between}((?<y>{y}))+");
            let Ok(plain) = regex::Regex::new(&text) else { continue };
            let fast = pattern(&text).unwrap();
            let mut captures = Captures::new(&fast);
            for _ in 0..30 {
                let letter = |_| rng.choice(["a", "b", "ab", "é", "1", " "]).unwrap();
                let line: String = (0..8).map(letter).collect();
                captures.find(&fast, line.as_bytes(), 0..line.len());
                let expected = plain.captures(&line);
                assert_eq!(fast.is_match(line.as_bytes()), expected.is_some(), "{text} in {line}");
                matched += usize::from(expected.is_some());
                for name in ["x", "y"] {
                    let expected = expected.as_ref().and_then(|groups| groups.name(name));
                    let found = captures.group(fast.group(name).unwrap());
                    assert_eq!(found, expected.map(|group| group.range()), "{text} in {line}");
                }
            }
        }
        assert!(matched > 1000, "{matched}");
    }

    #[test]
    fn a_bad_pattern_is_shown_as_text() {
        let message = pattern("\x1b[31m(").err().unwrap().to_string();
        assert!(message.contains("\\u{1b}[31m(") && !message.contains('\x1b'), "{message}");
    }

    #[test]
    fn a_large_pattern_takes_the_same_reservation_on_any_number_of_threads() {
        let [few, many] = [2, 64].map(|threads| {
            let budget = Budget::new(Plan::new(1024 * MIB, threads));
            let pattern = Pattern::capturing(r"(?<u>\w{1,64})@\w{1,63}", |_| true, "", &budget);
            (budget.reserved(), pattern.unwrap().shared.caches.len())
        });
        assert_eq!(few.0, many.0);
        assert!(few.0 > MIB && few.1 == 2 && (3..64).contains(&many.1), "{few:?} {many:?}");
    }

    #[test]
    fn only_wanted_groups_take_memory() {
        let groups = |name: fn(usize) -> String| -> String {
            (0..400).map(|number| format!("({}[^,]*),", name(number))).collect()
        };
        assert!(pattern(&groups(|_| String::new())).is_ok());
        let refusal = pattern(&groups(|number| format!("?<g{number}>"))).err().unwrap();
        assert!(refusal.to_string().contains("--memory"));
    }
}
