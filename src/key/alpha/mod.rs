//! Text in the order of a dictionary: Unicode collation, tailored to a language.

mod letters;

use std::sync::{Arc, OnceLock};

use icu_collator::options::{CollatorOptions, Strength};
use icu_collator::preferences::CollationNumericOrdering;
use icu_collator::{CollatorBorrowed, CollatorPreferences};
use icu_locale_core::Locale;
use icu_locale_core::subtags::script;

use self::letters::LetterTable;
use super::definition::TextStyle;
use super::text;
use crate::error::{Error, Result, quoted};
use crate::input::has_stray_bytes;
use crate::memory::{Buffer, KIB};

/// The collator needs many times its text in memory of its own, so it gets this much of a value.
/// The rest breaks ties as plain text.
const COLLATED_LEN: usize = 16 * KIB;
/// The most bytes of a collation key for one of text. Some ligatures stand for whole phrases.
const MAX_EXPANSION: usize = 20;

#[derive(Clone)]
pub struct AlphaKey {
    collator: Arc<CollatorBorrowed<'static>>,
    /// Those of the Latin letters and of all, each made when it is first needed.
    tables: Option<Arc<[OnceLock<LetterTable>; 2]>>,
    style: TextStyle,
}

impl AlphaKey {
    pub fn new(style: TextStyle, locale: Option<&str>) -> Result<Self> {
        let locale = locale.map_or(Ok(Locale::UNKNOWN), parse_locale)?;
        let mut preferences = CollatorPreferences::from(&locale);
        if style.natural {
            preferences.numeric_ordering = Some(CollationNumericOrdering::True);
        }
        let mut options = CollatorOptions::default();
        options.strength =
            Some(if style.nocase { Strength::Secondary } else { Strength::Tertiary });
        let collator = CollatorBorrowed::try_new(preferences, options)
            .map_err(|error| Error::usage(format!("--locale cannot be used: {error}")))?;
        let tables = LetterTable::suits(&locale).then(Arc::default);
        Ok(Self { collator: Arc::new(collator), tables, style })
    }

    #[inline]
    fn by_table(&self, text: &[u8], out: &mut [u8; letters::MAX_KEY_LEN]) -> Option<usize> {
        let [latin, all] = &**self.tables.as_ref()?;
        let make = |end| move || LetterTable::new(&self.collator, end);
        if let Some(all) = all.get() {
            return all.write(text, out);
        }
        latin.get_or_init(make(letters::LATIN_END)).write(text, out).or_else(|| {
            let is_later = |&c: &char| (letters::LATIN_END..letters::END).contains(&(c as usize));
            str::from_utf8(text).ok()?.chars().find(is_later)?;
            all.get_or_init(make(letters::END)).write(text, out)
        })
    }

    fn collate(&self, text: &str, key: &mut Buffer) {
        let mut wanted = 2 * text.len();
        loop {
            match self.collator.write_sort_key_to(text, key.spare(wanted)) {
                Ok(len) => break key.advance(len),
                Err(too_small) => wanted = too_small.length,
            }
        }
    }

    pub fn encode(&self, value: &[u8], key: &mut Buffer) -> Option<()> {
        let mut rest = &[][..];
        if let Some(len) = self.by_table(value, key.fixed_spare()) {
            key.advance(len);
        } else {
            let collated;
            (collated, rest) = split_collated(value);
            if !rest.is_empty() && has_stray_bytes(rest) {
                return None;
            }
            self.collate(collated, key);
        }
        // A collation key has no zero byte, so one can end it. Another is the key of an empty rest.
        key.extend_first([0; 2], 1 + usize::from(rest.is_empty()));
        if !rest.is_empty() {
            text::encode(rest.into(), self.style, key)?;
        }
        Some(())
    }

    pub fn key_len_at_most(&self, value: &[u8]) -> usize {
        let separators = 4;
        let (collated, rest) = split_collated(value);
        MAX_EXPANSION * collated.len() + separators + text::key_len_at_most(rest, self.style)
    }
}

/// The collator gets whole characters of UTF-8, and nothing else.
fn split_collated(text: &[u8]) -> (&str, &[u8]) {
    let start = &text[..text.len().min(COLLATED_LEN)];
    let collated = str::from_utf8(start)
        .unwrap_or_else(|_| start.utf8_chunks().next().map_or("", |chunk| chunk.valid()));
    (collated, &text[collated.len()..])
}

/// Takes a language tag, or a name as in `LANG`, such as `sv_SE.UTF-8`.
fn parse_locale(name: &str) -> Result<Locale> {
    let tag = name.split(['.', '@']).next().unwrap_or_default().replace('_', "-");
    let mut locale = tag.parse().ok().and_then(with_usual_code).ok_or_else(|| {
        let remedy = if ["C", "POSIX"].contains(&tag.as_str()) {
            "for byte order, drop --locale and :alpha"
        } else {
            "give its code, such as sv, pt-BR or de-u-co-phonebk"
        };
        Error::usage(format!("--locale {} names no language", quoted(name))).note(remedy)
    })?;
    match name.split_once('@') {
        Some((_, "latin")) => locale.id.script = Some(script!("Latn")),
        Some((_, "cyrillic")) => locale.id.script = Some(script!("Cyrl")),
        _ => {}
    }
    Ok(locale)
}

/// The collator knows Swedish as `sv` alone, and would take `swe` or a typo for a language with no
/// rules. `None` if the language is not in ISO 639.
fn with_usual_code(mut locale: Locale) -> Option<Locale> {
    let code = match locale.id.language.as_str() {
        // Java and glibc have long used these withdrawn codes.
        "iw" => "he",
        "in" => "id",
        "ji" => "yi",
        code => code,
    };
    // The crate's maps of codes hold 8,000 pointers, which every run would have to relocate.
    let language =
        isolang::languages().find(|it| it.to_639_1() == Some(code) || it.to_639_3() == code)?;
    locale.id.language = language.to_639_1().unwrap_or(language.to_639_3()).parse().ok()?;
    Some(locale)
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
    fn a_locale_names_a_language_that_exists_and_maybe_a_script() {
        let tag = |name| parse_locale(name).ok().map(|locale| locale.to_string());
        for name in ["xx", "cz", "jp_JP", "dk", "qqq"] {
            assert_eq!(tag(name), None, "{name}");
        }
        for (name, expected) in [
            ("swe", "sv"),
            ("fil", "fil"),
            ("no", "no"),
            ("und-u-kn", "und-u-kn"),
            ("iw_IL", "he-IL"),
            ("de_DE@euro", "de-DE"),
            ("sr_RS.UTF-8@latin", "sr-Latn-RS"),
        ] {
            assert_eq!(tag(name).as_deref(), Some(expected));
        }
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

    /// Says whether the table took `text`.
    fn compare_twins(key: &AlphaKey, text: &str) -> bool {
        let mut out = [0; letters::MAX_KEY_LEN];
        let Some(len) = key.by_table(text.as_bytes(), &mut out) else { return false };
        let mut expected = Vec::new();
        let Ok(()) = key.collator.write_sort_key_to(text, &mut expected);
        assert_eq!(out[..len], expected, "{text:?}");
        true
    }

    #[test]
    fn the_table_gives_the_keys_of_the_collator() {
        let mut rng = fastrand::Rng::with_seed(32);
        for locale in letters::LANGUAGES.into_iter().chain(["fr-CA", "de-AT", "en-US", "pt-BR"]) {
            let style = TextStyle { nocase: rng.bool(), natural: rng.bool() };
            let key = AlphaKey::new(style, Some(locale)).unwrap();
            let mut taken = 0;
            for _ in 0..1000 {
                let one_in = rng.choice([1, 3, 50]).unwrap();
                let len = rng.choice([0, 2, 5, 40, 99]).unwrap();
                let usual = rng.choice(['a'..='z', 'a'..='z', 'α'..='ω', 'а'..='я']).unwrap();
                let end = rng.choice([letters::LATIN_END, letters::END]).unwrap();
                let character = |_| match rng.u32(..one_in) {
                    0 => rng.char('\0'..char::from_u32(end as u32).unwrap()),
                    _ => rng.char(usual.clone()),
                };
                let text: String = (0..len).map(character).collect();
                taken += usize::from(compare_twins(&key, &text));
            }
            assert!(taken > 300 || locale == "fr-CA", "{taken} in {locale}");
            // Letters that a language sorts as one would show here.
            let some = "abcdefghijklmnopqrstuvwxyzIJL'·äåñöžı гджзийклнуьіїјαιυ";
            for pair in some.chars().flat_map(|a| some.chars().map(move |b| format!("{a}{b}"))) {
                compare_twins(&key, &pair);
            }
            // The most bytes that any text takes.
            for c in ('\0'..).take(letters::END).filter(|_| locale == "und") {
                compare_twins(&key, &c.to_string().repeat(100 / c.len_utf8()));
            }
        }
    }

    #[test]
    fn names_take_the_table_unless_their_language_joins_letters() {
        let key = |locale| AlphaKey::new(TextStyle::default(), locale).unwrap();
        for name in [
            "Zoë O'Brien-Groß",
            "ŁUKASZ Dvořák Jr. 2",
            "Ægir Sørensen",
            "Ёлка Йошкар-Ола",
            "Σοφία Ж.",
        ] {
            assert!(compare_twins(&key(None), name), "{name}");
        }
        let root = key(None);
        assert!(('А'..='я').chain('α'..='ω').all(|c| compare_twins(&root, &c.to_string())));
        for locale in ["cs", "da", "hu", "es-u-co-trad"] {
            assert!(key(Some(locale)).tables.is_none(), "{locale}");
        }
    }

    #[test]
    fn languages_and_options() {
        let root = Subject::new("k:alpha");
        root.orders("a10 < a2 < adam < Adam < Émile = E\u{301}mile < Eve < Örjan < Zoe");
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
        let long = "é".repeat(COLLATED_LEN);
        root.orders(&format!("x{long}a < x{long}b < xf"));
    }
}
