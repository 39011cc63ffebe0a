//! The fast path for text in Latin, Greek or Cyrillic letters: the collator's own key, put together
//! from the keys that it gives each letter alone.
//!
//! A key has up to three levels with a byte of 1 between them: the letters, their accents and their
//! case. In the last two, a run of usual weights is one byte that tells its length. In the first,
//! a run of Greek or of Cyrillic letters has their shared lead byte only once.

use std::ops::Range;

use icu_collator::CollatorBorrowed;
use icu_locale_core::Locale;

/// Languages that sort no two letters as one, as Czech does "ch" and Danish "aa".
pub const LANGUAGES: [&str; 31] = [
    "und", "af", "be", "bg", "ca", "de", "el", "en", "es", "et", "eu", "fi", "fr", "ga", "gl",
    "id", "is", "it", "kk", "mk", "ms", "nl", "pl", "pt", "ro", "ru", "sl", "sv", "sw", "tr", "uk",
];
/// Where the Latin blocks end, and where the Cyrillic ones do.
pub const LATIN_END: usize = 0x250;
pub const END: usize = 0x530;
/// Outside these, no character with a weight on the first level combines with another.
const MODIFIERS: Range<usize> = LATIN_END..0x370;
/// Longer text is left to the collator.
const MAX_LEN: usize = 100;
/// Enough for each level of such text.
const MAX_LEVEL_LEN: usize = 9 * MAX_LEN;
pub const MAX_KEY_LEN: usize = 3 * MAX_LEVEL_LEN;

const SEPARATOR: u8 = 1;
/// What ends a run of letters with one lead byte, before a lesser and before a greater letter.
const BEFORE_LESSER: u8 = 3;
const BEFORE_GREATER: u8 = 0xff;
/// A run of one usual weight at a level's end. Longer runs count up from it.
const RUN_AT_END: u8 = 5;
/// For the second and the third level: the longest run that one byte tells.
const LONGEST_RUNS: [u8; 2] = [33, 97];

/// Up to seven bytes, and then how many they are.
#[derive(Clone, Copy, Default)]
struct Few([u8; 8]);

impl Few {
    fn new(bytes: &[u8]) -> Option<Self> {
        let mut few = [0; 8];
        few[..7].get_mut(..bytes.len())?.copy_from_slice(bytes);
        few[7] = bytes.len() as u8;
        Some(Self(few))
    }

    #[inline(always)]
    fn len(self) -> usize {
        self.0[7].into()
    }

    /// Gives where they end.
    #[inline(always)]
    fn write(self, out: &mut [u8], at: usize) -> usize {
        out[at..at + 8].copy_from_slice(&self.0);
        at + self.len()
    }
}

/// What a character adds to the second or the third level.
#[derive(Clone, Copy, Default)]
struct Marks {
    usual_before: u8,
    unusual: Few,
    usual_after: u8,
}

impl Marks {
    fn parse(mut level: &[u8], longest_run: u8) -> Option<Self> {
        let mut marks = Self::default();
        let longest = RUN_AT_END + longest_run - 1;
        if let [rest @ .., last] = level
            && (RUN_AT_END..longest).contains(last)
        {
            marks.usual_after = last - RUN_AT_END + 1;
            level = rest;
        }
        if let [first, rest @ ..] = level
            && (longest + 1..=run_before_mark(longest_run)).contains(first)
        {
            marks.usual_before = run_before_mark(longest_run) - first + 1;
            level = rest;
        }
        marks.unusual = Few::new(level)?;
        Some(marks)
    }
}

/// A run of one usual weight before a greater one. Longer runs count down from it.
const fn run_before_mark(longest_run: u8) -> u8 {
    RUN_AT_END + 2 * (longest_run - 1)
}

#[derive(Clone, Copy, Default)]
struct Weights {
    /// Empty for a character that is left to the collator.
    letter: Few,
    /// The lead byte that it shares with its neighbours, and which `letter` then lacks. Or else zero.
    shared_lead: u8,
    marks: [Marks; 2],
    /// Whether it has one usual weight on both of those levels, as "a" has.
    is_plain: bool,
}

impl Weights {
    /// From the keys of a character, and of two of it.
    fn parse(key: &[u8], doubled: Option<Vec<u8>>) -> Option<Self> {
        let mut levels = key.split(|&byte| byte == SEPARATOR);
        let letter = levels.next()?;
        let is_shortened = |key: Vec<u8>| {
            memchr::memchr(SEPARATOR, &key).is_some_and(|len| len < 2 * letter.len())
        };
        let (shared_lead, letter) = match letter {
            [lead, rest @ ..] if doubled.is_some_and(is_shortened) => (*lead, rest),
            _ => (0, letter),
        };
        let mut weights =
            Self { letter: Few::new(letter)?, shared_lead, is_plain: true, ..Self::default() };
        for ((marks, level), longest_run) in weights.marks.iter_mut().zip(levels).zip(LONGEST_RUNS)
        {
            *marks = Marks::parse(level, longest_run)?;
            weights.is_plain &= level == [RUN_AT_END];
        }
        Some(weights)
    }
}

pub struct LetterTable {
    weights: Vec<Weights>,
    /// Those after the first.
    levels: usize,
}

impl LetterTable {
    pub fn suits(locale: &Locale) -> bool {
        let is_bare = locale.id.script.is_none() && locale.extensions.is_empty();
        is_bare && locale.id.variants.is_empty() && LANGUAGES.contains(&locale.id.language.as_str())
    }

    /// For the collator of a locale that it [suits](Self::suits), and the characters before `end`.
    pub fn new(collator: &CollatorBorrowed, end: usize) -> Self {
        let key_of = |text: &str| {
            let mut key = Vec::new();
            let Ok(()) = collator.write_sort_key_to(text, &mut key);
            key
        };
        let levels = key_of("a").iter().filter(|&&byte| byte == SEPARATOR).count();
        let mut table = Self { weights: vec![Weights::default(); end], levels };
        let characters = || ('\0'..).take(end).filter(|&c| !MODIFIERS.contains(&(c as usize)));
        for c in characters() {
            let key = key_of(&c.to_string());
            // Latin letters share no lead byte, and their table has to be quick to make.
            let doubled =
                if (c as usize) < LATIN_END { None } else { Some(key_of(&format!("{c}{c}"))) };
            table.weights[c as usize] = Weights::parse(&key, doubled).unwrap_or_default();
        }
        // Out go those whose weights depend on their neighbours: digits that count as numbers, the
        // dot of "l·l", and all where accents compare backwards, as in Canadian French.
        let mut out = [0; MAX_KEY_LEN];
        let mut checked = table.weights.clone();
        for c in characters() {
            let text = format!("{c}{c}l{c}aÉ{c}");
            let key = table.write(text.as_bytes(), &mut out).map(|len| &out[..len]);
            if key != Some(&key_of(&text)) {
                checked[c as usize] = Weights::default();
            }
        }
        Self { weights: checked, levels }
    }

    /// Writes the key of `text`, and gives its length.
    #[inline]
    pub fn write(&self, mut text: &[u8], out: &mut [u8; MAX_KEY_LEN]) -> Option<usize> {
        if text.len() > MAX_LEN {
            return None;
        }
        let (letters, later) = out.split_at_mut(MAX_LEVEL_LEN);
        let (accents, cases) = later.split_at_mut(MAX_LEVEL_LEN);
        let mut accents = Level { out: accents, len: 0, run: 0, longest_run: LONGEST_RUNS[0] };
        let mut cases = Level { out: cases, len: 0, run: 0, longest_run: LONGEST_RUNS[1] };
        let (mut len, mut lead) = (0, 0);
        loop {
            let code;
            (code, text) = match *text {
                [] => break,
                [byte @ ..0x80, ref rest @ ..] => (usize::from(byte), rest),
                [high @ 0xc2..0xe0, low @ 0x80..0xc0, ref rest @ ..] => {
                    (usize::from(high & 0x1f) << 6 | usize::from(low & 0x3f), rest)
                }
                _ => return None,
            };
            let weights = self.weights.get(code)?;
            if weights.shared_lead != lead {
                let next = if weights.shared_lead == 0 {
                    weights.letter.0[0]
                } else {
                    weights.shared_lead
                };
                letters[len] = if next < lead { BEFORE_LESSER } else { BEFORE_GREATER };
                len += usize::from(lead != 0);
                lead = weights.shared_lead;
                letters[len] = lead;
                len += usize::from(lead != 0);
            }
            len = weights.letter.write(letters, len);
            if weights.is_plain && weights.letter.len() > 0 {
                accents.run += 1;
                cases.run += 1;
            } else if weights.letter.len() > 0 {
                accents.add(&weights.marks[0]);
                cases.add(&weights.marks[1]);
            } else {
                return None;
            }
        }
        let level_lens = [accents.finish(), cases.finish()];
        for (level, level_len) in (1..=self.levels).zip(level_lens) {
            out[len] = SEPARATOR;
            out.copy_within(level * MAX_LEVEL_LEN..level * MAX_LEVEL_LEN + level_len, len + 1);
            len += 1 + level_len;
        }
        Some(len)
    }
}

/// The second or the third level, being written.
struct Level<'a> {
    out: &'a mut [u8],
    len: usize,
    /// How many usual weights have yet to be written.
    run: usize,
    longest_run: u8,
}

impl Level<'_> {
    #[inline(always)]
    fn add(&mut self, marks: &Marks) {
        if marks.unusual.len() > 0 {
            self.run += usize::from(marks.usual_before);
            let first = run_before_mark(self.longest_run);
            self.end_run(|more| first.wrapping_sub(more));
            self.len = marks.unusual.write(self.out, self.len);
        }
        self.run += usize::from(marks.usual_after);
    }

    /// `byte_for` gets one less than the length of the run.
    #[inline(always)]
    fn end_run(&mut self, byte_for: impl Fn(u8) -> u8) {
        while self.run > self.longest_run.into() {
            self.out[self.len] = RUN_AT_END + self.longest_run - 1;
            self.len += 1;
            self.run -= usize::from(self.longest_run);
        }
        self.out[self.len] = byte_for((self.run as u8).wrapping_sub(1));
        self.len += usize::from(self.run > 0);
        self.run = 0;
    }

    #[inline(always)]
    fn finish(mut self) -> usize {
        self.end_run(|more| RUN_AT_END.wrapping_add(more));
        self.len
    }
}
