//! The names of levels, and which of the user's tiers each one means.

use std::ops::Range;

use foldhash::HashMap;

use super::colour::{self, ESCAPE};
use crate::format::text::fold;

/// The names of each level, from the most severe.
const NAMES: [&[&str]; 7] = [
    &["fatal", "critical", "crit", "panic", "emerg", "emergency", "alert", "ftl", "f", "60"],
    &["error", "err", "severe", "e", "50"],
    &["warn", "warning", "wrn", "w", "40"],
    &["notice", "note"],
    &["info", "information", "inf", "i", "30"],
    &["debug", "dbg", "d", "20"],
    &["trace", "trc", "v", "10"],
];

/// The fields that hold a level.
pub const FIELDS: [&str; 4] = ["level", "lvl", "severity", "log.level"];

/// A longer word is no level.
const MAX_LEN: usize = 32;

const ENDS_A_WORD: [bool; 256] = super::byte_set(b" \t[](){}<>:|,;\"\x1b");

/// What a name means.
#[derive(Debug, Default)]
pub struct Level {
    /// The tier that it takes, if it is not listed itself.
    pub synonym: Option<Vec<u8>>,
    /// Whether it is not listed, yet more severe than every level that is.
    pub is_buried: bool,
    /// A letter or a number is a level only in a level's own place.
    is_word: bool,
}

#[derive(Debug)]
pub struct Levels {
    /// By folded name.
    names: HashMap<Vec<u8>, Level>,
    /// For each first byte, a bit for each length that a name has. It spares most look-ups.
    lengths: [u64; 256],
}

impl Levels {
    /// `listed` has the values of the key's tiers, in their order.
    pub fn new<'a>(listed: impl Iterator<Item = &'a [u8]>) -> Self {
        let listed: Vec<_> = listed.filter(|name| (1..=MAX_LEN).contains(&name.len())).collect();
        let mut names = HashMap::default();
        for name in &listed {
            names.insert(fold(name).into_owned(), Level { is_word: true, ..Level::default() });
        }
        let synonyms = NAMES.map(|same| {
            let is_same = |value: &[u8]| same.iter().any(|name| name.as_bytes() == &*fold(value));
            listed.iter().find(|value| is_same(value))
        });
        let most_severe = synonyms.iter().position(Option::is_some);
        for (rank, (same, synonym)) in NAMES.iter().zip(synonyms).enumerate() {
            for name in *same {
                let level = names.entry(name.as_bytes().to_vec()).or_insert_with(|| Level {
                    synonym: synonym.map(|value| value.to_vec()),
                    is_buried: most_severe.is_some_and(|most_severe| rank < most_severe),
                    is_word: true,
                });
                level.is_word = name.len() > 2;
            }
        }
        let mut lengths = [0; 256];
        lengths[0x80..].fill(u64::MAX);
        for name in names.keys().filter(|name| (1..=MAX_LEN).contains(&name.len())) {
            let bits = if name.is_ascii() { 1 << name.len() } else { u64::MAX };
            lengths[usize::from(name[0])] |= bits;
            lengths[usize::from(name[0].to_ascii_uppercase())] |= bits;
        }
        Self { names, lengths }
    }

    #[inline]
    pub fn get(&self, name: &[u8]) -> Option<&Level> {
        if name.len() > MAX_LEN || self.lengths[usize::from(*name.first()?)] >> name.len() & 1 == 0
        {
            return None;
        }
        if !name.is_ascii() {
            return self.names.get(&*fold(name));
        }
        let mut lower = [0; MAX_LEN];
        for (lower, byte) in lower.iter_mut().zip(name) {
            *lower = byte.to_ascii_lowercase();
        }
        self.names.get(&lower[..name.len()])
    }

    /// The first word of `line[part]` that is a level.
    pub fn first_word(&self, line: &[u8], part: Range<usize>) -> Option<(Range<usize>, &Level)> {
        let line = &line[..part.end];
        let mut at = part.start;
        while at < line.len() {
            if ENDS_A_WORD[usize::from(line[at])] {
                at = if line[at] == ESCAPE { colour::skip(line, at).max(at + 1) } else { at + 1 };
                continue;
            }
            let start = at;
            let mut mark = None;
            while at < line.len() && !ENDS_A_WORD[usize::from(line[at])] {
                if matches!(line[at], b'=' | b'.') {
                    mark = Some(at);
                }
                at += 1;
            }
            let name = match mark {
                Some(mark) if leads_a_level(&line[start..=mark], &line[mark + 1..]) => mark + 1..at,
                _ => start..at,
            };
            // `"error":` is the name of a field.
            if let Some(level) = self.get(&line[name.clone()])
                && level.is_word
                && !line[at..].starts_with(b"\":")
            {
                return Some((name, level));
            }
        }
        None
    }
}

/// Whether a level may follow: after `level=`, or in capitals and before a colon, as in `app.ERROR:`.
fn leads_a_level(lead: &[u8], rest: &[u8]) -> bool {
    match lead {
        [name @ .., b'='] => FIELDS.iter().any(|field| name.eq_ignore_ascii_case(field.as_bytes())),
        _ => rest.iter().find(|byte| !byte.is_ascii_uppercase()) == Some(&b':'),
    }
}

/// Whether the first letters of `word` name a level.
pub fn starts_with_level(word: &[u8]) -> bool {
    let mut runs = word[colour::skip(word, 0)..].split(|byte| !byte.is_ascii_alphabetic());
    runs.find(|run| !run.is_empty()).is_some_and(is_level_name)
}

/// Whether `word` names a level, as a letter or a number does not.
pub fn is_level_name(word: &[u8]) -> bool {
    let mut names = NAMES.iter().copied().flatten();
    word.len() > 2 && names.any(|name| word.eq_ignore_ascii_case(name.as_bytes()))
}

/// The place of the letter that Android puts after its time: `D/Tag`, or `1702 2395 D Tag`.
pub fn android_letter(line: &[u8], time_end: usize) -> Option<usize> {
    let mut rest = line[time_end..].trim_ascii_start();
    let mut numbers = 0;
    while let digits @ 1.. = rest.iter().take_while(|byte| byte.is_ascii_digit()).count() {
        rest = rest[digits..].strip_prefix(b" ")?.trim_ascii_start();
        numbers += 1;
    }
    let [b'V' | b'D' | b'I' | b'W' | b'E' | b'F', after, ..] = *rest else { return None };
    matches!((numbers, after), (0, b'/') | (2..=3, b' ')).then_some(line.len() - rest.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn levels(listed: &str) -> Levels {
        Levels::new(listed.split(',').map(str::as_bytes))
    }

    #[test]
    fn the_first_word_that_is_a_level() {
        let levels = levels("LOG,Élevé,E");
        for (line, expected) in [
            ("[main pool] INFO an error", Some("INFO")),
            ("[core:error] x", Some("error")),
            ("\x1b[1;31mSEVERE\x1b[0m x", Some("SEVERE")),
            ("org.error.Handler /error production.ERROR: x", Some("ERROR")),
            ("err=nil msg=error level=warn", Some("warn")),
            ("log: an error", Some("log")),
            ("x ÉLEVÉ", Some("ÉLEVÉ")),
            (r#"stdout F E 50 {"error":null} errors"#, None),
        ] {
            let found = levels.first_word(line.as_bytes(), 0..line.len());
            assert_eq!(found.map(|(word, _)| &line[word]), expected, "{line}");
        }
    }

    #[test]
    fn a_name_takes_the_first_tier_that_means_the_same() {
        let levels = levels("Severe,ERR,warning,info");
        let synonym = |name: &str| levels.get(name.as_bytes()).unwrap().synonym.as_deref();
        assert_eq!(synonym("ERROR"), Some(&b"Severe"[..]));
        assert_eq!(synonym("40"), Some(&b"warning"[..]));
        assert_eq!(synonym("err"), None);
        let buried = ["FATAL", "F", "error", "notice", "debug"]
            .map(|name| levels.get(name.as_bytes()).unwrap().is_buried);
        assert_eq!(buried, [true, true, false, false, false]);
    }
}
