//! Writing a key as text that parses to the same key.

use std::fmt::{self, Formatter, Write};

use super::option::{MODIFIERS, TYPES};
use crate::key::definition::{Key, Kind, TextStyle, TierItem};

impl fmt::Display for Key {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(text) = &self.text {
            return f.write_str(text);
        }
        let name = &self.column.name;
        if self.column.index.is_none() && name.bytes().all(|byte| byte.is_ascii_digit()) {
            f.write_char('\\')?;
        }
        write_escaped(f, name, ":=")?;
        // `:nocase` and `:natural` imply text.
        let is_implied = self.kind == Kind::Text && self.style != TextStyle::default();
        for (name, _) in TYPES.iter().filter(|(_, kind)| *kind == self.kind && !is_implied) {
            write!(f, ":{name}")?;
        }
        for (name, ..) in MODIFIERS.iter().filter(|(.., is_set)| is_set(self)) {
            write!(f, ":{name}")?;
        }
        if self.kind == Kind::Tiers && self.items.is_empty() {
            return write!(f, "={NO_VALUES}");
        }
        for (place, item) in self.items.iter().enumerate() {
            f.write_char(if place == 0 { '=' } else { ',' })?;
            write_item(f, item)?;
        }
        Ok(())
    }
}

/// A list without values cannot be used, and this does not parse either. Writing nothing would
/// list the empty value.
const NO_VALUES: &str = "@";

fn write_item(f: &mut Formatter<'_>, item: &TierItem) -> fmt::Result {
    match item {
        TierItem::File(path) => {
            f.write_char('@')?;
            write_escaped(f, &path.to_string_lossy(), ",: \t")
        }
        TierItem::Values(values) if values.is_empty() => f.write_str(NO_VALUES),
        TierItem::Values(values) => {
            for (place, value) in values.iter().enumerate() {
                if place > 0 {
                    f.write_char('|')?;
                }
                match value {
                    Some(value) => write_escaped(f, value, ",:|*@")?,
                    None => f.write_char('*')?,
                }
            }
            Ok(())
        }
    }
}

fn write_escaped(f: &mut Formatter<'_>, text: &str, marks: &str) -> fmt::Result {
    for c in text.chars() {
        if c == '\\' || marks.contains(c) {
            f.write_char('\\')?;
        }
        f.write_char(c)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::key::testing::{opener, pick, text_of};
    use crate::key::{Encoder, ValueOptions};

    fn awkward_text(rng: &mut Rng) -> String {
        text_of(rng, &["\\", ",", "|", "*", "@", ":", "=", " ", "\t", "7", "é", ":desc"], 4)
    }

    fn random_key(rng: &mut Rng) -> Key {
        let mut key = Key::named(awkward_text(rng)).or(Key::numbered(rng.usize(1..9))).unwrap();
        for _ in 0..rng.usize(..5) {
            let plain =
                [Key::text, Key::nocase, Key::natural, Key::alpha, Key::class, Key::descending];
            let typed = [Key::number, Key::date, Key::size, Key::duration, Key::ip, Key::version];
            let units = [Key::second, Key::minute, Key::hour, Key::day, Key::month, Key::year];
            key = match rng.u8(..8) {
                0 | 1 => pick(rng, &plain)(key),
                2 => pick(rng, &typed)(key),
                3 => key.tiers([awkward_text(rng), awkward_text(rng)]),
                4 => key.joined_tier([awkward_text(rng), awkward_text(rng)]),
                5 => key.rest_tier(),
                6 => pick(rng, &units)(key),
                _ => key.tier_file(awkward_text(rng) + pick(rng, &["f", " "])),
            };
        }
        if key.kind.has_missing_values() && rng.bool() { key.missing_first() } else { key }
    }

    #[test]
    fn a_built_key_parses_back_to_itself() {
        let mut rng = Rng::with_seed(21);
        let mut parsed_keys = 0;
        for _ in 0..5000 {
            let key = random_key(&mut rng);
            match key.to_string().parse::<Key>() {
                Ok(parsed) => {
                    assert_eq!(format!("{:?}", parsed.reversed()), format!("{:?}", key.reversed()));
                    parsed_keys += 1;
                }
                Err(error) => assert!(error.to_string().contains("listed twice"), "{key}: {error}"),
            }
        }
        assert!(parsed_keys > 4000);
    }

    #[test]
    fn nocase_outlasts_a_change_of_type() {
        let key = Key::named("k").unwrap().nocase().version().alpha();
        assert_eq!(key.to_string(), "k:alpha:nocase");
    }

    #[test]
    fn a_key_that_cannot_be_used_does_not_parse_either() {
        let key = || Key::named("k").unwrap();
        for wrong in [
            key().tiers([""; 0]),
            key().tiers(["a"]).joined_tier([""; 0]),
            key().tiers(["a", "a "]),
            key().rest_tier().rest_tier(),
            key().text().missing_first(),
        ] {
            assert!(Encoder::new(&wrong, &ValueOptions::default(), &opener()).is_err(), "{wrong}");
            assert!(wrong.to_string().parse::<Key>().is_err(), "{wrong}");
        }
        assert!(Key::named(" ").is_err() && Key::numbered(0).is_err());
    }
}
