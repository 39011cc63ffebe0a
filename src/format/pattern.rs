//! A user's regular expression, matched against bytes that need not be UTF-8.
//!
//! To the regex crate, such a byte is no character: not even `.` matches it. So it is read as
//! Windows-1252 here, as it is everywhere else.

use std::ops::Range;
use std::sync::Arc;

use regex::bytes::{CaptureLocations, Regex, RegexBuilder};

use crate::error::{Error, Result, printable, quoted};
use crate::memory::{Budget, KIB, MIB, Reservation};

/// Up to this size, a pattern and its caches fit in a thread's working space.
const SMALL: usize = 256 * KIB;
/// The last is the regex crate's own limit.
const SIZES: [usize; 4] = [SMALL, MIB, 3 * MIB, 10 * MIB];

/// A clone has a cache of its own, which threads would otherwise contend for.
#[derive(Clone)]
pub struct Pattern {
    regex: Regex,
    _memory: Arc<Reservation>,
}

impl Pattern {
    /// `flag` is what a message calls it.
    pub fn new(text: &str, flag: &str, budget: &Budget) -> Result<Self> {
        let wrong = || Error::usage(format!("{flag} {} cannot be used", quoted(text)));
        for size in SIZES {
            match RegexBuilder::new(text).size_limit(size).dfa_size_limit(SMALL).build() {
                Ok(regex) => {
                    let mut memory = budget.reserve("a pattern of this size on every thread");
                    memory.grow_to((size - SMALL) * (1 + budget.plan.threads))?;
                    return Ok(Self { regex, _memory: Arc::new(memory) });
                }
                Err(regex::Error::CompiledTooBig(_)) => {}
                Err(error) => {
                    let message = error.to_string();
                    let cause = message.lines().last().unwrap_or_default();
                    let cause = printable(cause.trim_start_matches("error: ").as_bytes(), 200);
                    return Err(wrong()
                        .note(cause)
                        .note("write \\ before ( [ { * + ? to mean them"));
                }
            }
        }
        Err(wrong().note("it is too large; repeat less, or start it with (?-u) for ASCII alone"))
    }

    pub fn as_str(&self) -> &str {
        self.regex.as_str()
    }

    #[inline]
    pub fn is_match(&self, text: &[u8]) -> bool {
        self.regex.is_match(text) || (!is_utf8(text) && self.regex.is_match(&to_utf8(text)))
    }

    /// The number of the group with this name.
    pub fn group(&self, name: &str) -> Option<usize> {
        self.regex.capture_names().position(|group| group == Some(name))
    }

    pub fn group_names(&self) -> impl Iterator<Item = &str> {
        self.regex.capture_names().flatten()
    }
}

/// What a pattern's groups took in the text that it was last run on.
pub struct Captures {
    locations: CaptureLocations,
    groups: Vec<Option<Range<usize>>>,
}

impl Captures {
    pub fn new(pattern: &Pattern) -> Self {
        let locations = pattern.regex.capture_locations();
        Self { groups: vec![None; locations.len()], locations }
    }

    /// Runs `pattern` on `bytes[text]`.
    pub fn find(&mut self, pattern: &Pattern, bytes: &[u8], text: Range<usize>) {
        let original = &bytes[text.clone()];
        let converted = (!is_utf8(original)).then(|| to_utf8(original));
        let haystack = converted.as_deref().unwrap_or(original);
        let is_match = pattern.regex.captures_read(&mut self.locations, haystack).is_some();
        let place = |offset| match converted {
            Some(_) => text.start + original_offset(original, offset),
            None => text.start + offset,
        };
        for (number, group) in self.groups.iter_mut().enumerate() {
            let found = self.locations.get(number).filter(|_| is_match);
            *group = found.map(|(start, end)| place(start)..place(end));
        }
    }

    #[inline]
    pub fn group(&self, number: usize) -> Option<Range<usize>> {
        self.groups[number].clone()
    }
}

#[inline]
fn is_utf8(text: &[u8]) -> bool {
    text.is_ascii() || str::from_utf8(text).is_ok()
}

/// The stretches of `text`: each one's length, and itself in UTF-8.
fn stretches(text: &[u8]) -> impl Iterator<Item = (usize, std::borrow::Cow<'_, str>)> {
    text.utf8_chunks().flat_map(|chunk| {
        let strays = chunk.invalid().chunks(1);
        let strays =
            strays.map(|byte| (1, encoding_rs::WINDOWS_1252.decode_without_bom_handling(byte).0));
        [(chunk.valid().len(), chunk.valid().into())].into_iter().chain(strays)
    })
}

fn to_utf8(text: &[u8]) -> Vec<u8> {
    stretches(text).map(|(_, utf8)| utf8).collect::<String>().into_bytes()
}

/// Where the byte at `offset` in `to_utf8(text)` came from.
fn original_offset(text: &[u8], mut offset: usize) -> usize {
    let mut original = 0;
    for (len, utf8) in stretches(text) {
        if offset < utf8.len() {
            return original + offset.min(len);
        }
        original += len;
        offset -= utf8.len();
    }
    original
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::Plan;

    fn pattern(text: &str) -> Result<Pattern> {
        Pattern::new(text, "--flag", &Budget::new(Plan::new(16 * MIB, 2)))
    }

    #[test]
    fn a_stray_byte_is_a_character() {
        let (pattern, text) =
            (pattern(r"^\w+ (?<town>[^,]+),é").unwrap(), b"> Ren\xe9 K\xf6ln,\xc3\xa9");
        assert!(pattern.is_match(&text[2..]));
        let mut captures = Captures::new(&pattern);
        captures.find(&pattern, text, 2..text.len());
        assert_eq!(&text[captures.group(1).unwrap()], b"K\xf6ln");
        captures.find(&pattern, text, 0..text.len());
        assert_eq!(captures.group(1), None);
    }

    #[test]
    fn a_bad_pattern_is_shown_as_text() {
        let message = pattern("\x1b[31m(").err().unwrap().to_string();
        assert!(message.contains("\\u{1b}[31m(") && !message.contains('\x1b'), "{message}");
    }

    #[test]
    fn a_large_pattern_draws_on_the_budget() {
        assert!(pattern(r"\w{150}").err().unwrap().to_string().contains("--memory"));
    }
}
