//! Text in the order of a dictionary: Unicode collation, tailored to a language.

use std::sync::Arc;

use icu_collator::options::{CollatorOptions, Strength};
use icu_collator::preferences::CollationNumericOrdering;
use icu_collator::{CollatorBorrowed, CollatorPreferences};
use icu_locale_core::Locale;

use super::definition::TextStyle;
use super::key_type::{Encoded, KeyError, KeyType};
use super::text::{self, TextKey};
use crate::error::{Error, Result, quoted};
use crate::format::Value;
use crate::format::text::decode;
use crate::memory::{Buffer, KIB};
use crate::time::TimeFacts;

/// The collator needs many times its text in memory of its own, so it gets this much of a value.
/// The rest breaks ties as plain text.
const COLLATED_LEN: usize = 16 * KIB;
/// The most bytes of a collation key for one of text. Some ligatures stand for whole phrases.
const MAX_EXPANSION: usize = 20;

#[derive(Clone)]
pub struct AlphaKey {
    collator: Arc<CollatorBorrowed<'static>>,
    rest: TextKey,
}

impl AlphaKey {
    pub fn new(style: TextStyle, locale: Option<&str>) -> Result<Self> {
        let mut preferences = match locale {
            Some(name) => CollatorPreferences::from(parse_locale(name)?),
            None => CollatorPreferences::default(),
        };
        if style.natural {
            preferences.numeric_ordering = Some(CollationNumericOrdering::True);
        }
        let mut options = CollatorOptions::default();
        options.strength =
            Some(if style.nocase { Strength::Secondary } else { Strength::Tertiary });
        let collator = CollatorBorrowed::try_new(preferences, options)
            .map_err(|error| Error::usage(format!("--locale cannot be used: {error}")))?;
        Ok(Self { collator: Arc::new(collator), rest: TextKey(style) })
    }

    /// A collation key has no zero byte, so one can end it.
    fn collate(&self, text: &str, key: &mut Buffer) {
        let mut wanted = 2 * text.len();
        loop {
            match self.collator.write_sort_key_to(text, key.room(wanted)) {
                Ok(len) => break key.advance(len),
                Err(too_small) => wanted = too_small.length,
            }
        }
        key.push(0);
    }
}

impl KeyType for AlphaKey {
    fn encode(&self, value: Value, key: &mut Buffer) -> Encoded {
        let (collated, rest) = split_collated(value.text.bytes());
        self.collate(&decode(collated), key);
        self.rest.encode(Value::text(rest), key)?;
        Ok(TimeFacts::NONE)
    }

    fn key_len_at_most(&self, value: &[u8]) -> usize {
        let separators = 4;
        let (collated, rest) = split_collated(value);
        MAX_EXPANSION * collated.len() + separators + self.rest.key_len_at_most(rest)
    }

    fn accepts(&self, _: &[u8]) -> bool {
        true
    }

    fn recognises(&self, _: &[u8]) -> bool {
        false
    }

    fn explain(&self, _: KeyError, _: &[u8], subject: &str) -> Error {
        text::never_refused(subject)
    }
}

/// Cuts between two characters, since half of one would make the text pass for Windows-1252.
fn split_collated(text: &[u8]) -> (&[u8], &[u8]) {
    if text.len() <= COLLATED_LEN {
        return (text, &[]);
    }
    let starts_character = |&at: &usize| text[at] & 0xc0 != 0x80;
    text.split_at((COLLATED_LEN - 3..=COLLATED_LEN).rfind(starts_character).unwrap_or(COLLATED_LEN))
}

/// Takes a language tag, or a name as in `LANG`, such as `sv_SE.UTF-8`.
fn parse_locale(name: &str) -> Result<Locale> {
    let tag = name.split(['.', '@']).next().unwrap_or_default().replace('_', "-");
    tag.parse().map_err(|_| {
        let remedy = if ["C", "POSIX"].contains(&tag.as_str()) {
            "for byte order, drop --locale and :alpha"
        } else {
            "give its code, such as sv, pt-BR or de-u-co-phonebk"
        };
        Error::usage(format!("--locale {} names no language", quoted(name))).note(remedy)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::key::ValueOptions;
    use crate::key::testing::{Subject, text_of};

    fn in_locale(key: &str, locale: &str) -> Subject {
        Subject::with(key, &ValueOptions { locale: Some(locale.into()), ..ValueOptions::default() })
    }

    #[test]
    fn keys_sort_like_the_collator() {
        let pieces =
            ["a", "A", "ä", "a\u{308}", "c", "h", "z", "ß", " ", "-", "2", "10", "я", "太", "\0"];
        for locale in ["und", "sv", "cs", "fr-CA", "ru"] {
            let preferences = parse_locale(locale).unwrap().into();
            let collator = CollatorBorrowed::try_new(preferences, Default::default()).unwrap();
            let draw = |rng: &mut fastrand::Rng| {
                let text = text_of(rng, &pieces, 4);
                (text.clone(), text)
            };
            in_locale("k:alpha", locale).sorts_like(draw, |a, b| collator.compare(a, b));
        }
    }

    #[test]
    fn languages_and_options() {
        let root = Subject::new("k:alpha");
        root.orders("a10 < a2 < adam < Adam < Émile = E\u{301}mile < Eve < Örjan < Zoe");
        assert_eq!(root.key(b"\xc9mile"), root.key("Émile"));
        in_locale("k:alpha", "sv_SE.UTF-8").orders("Émile < Eve < Zoe < Örjan");
        in_locale("k:alpha", "de-u-co-phonebk").orders("Müller < Muffin");
        Subject::new("k:alpha:natural:nocase").orders("a2 = A02 < a10 < e < É = é");
        for name in ["", "C", "swedish", "sv SE"] {
            assert!(parse_locale(name).is_err(), "{name}");
        }
    }

    #[test]
    fn long_and_swelling_values_stay_within_their_bound() {
        let root = Subject::new("k:alpha");
        for c in ['\u{fdfa}', '\u{fdfb}', '\u{3316}', '\u{33af}', '½', '\u{10ffff}'] {
            root.key(c.to_string().repeat(2000));
        }
        root.key([0xbd; 3000]);
        let long = "é".repeat(COLLATED_LEN);
        root.orders(&format!("x{long}a < x{long}b < xf"));
    }
}
