//! The words that can follow a key's column.

use crate::key::definition::{Key, Kind, Unit};

pub const TYPES: [(&str, Kind); 15] = [
    ("text", Kind::Text),
    ("num", Kind::Number),
    ("date", Kind::Date(None)),
    ("second", Kind::Date(Some(Unit::Second))),
    ("minute", Kind::Date(Some(Unit::Minute))),
    ("hour", Kind::Date(Some(Unit::Hour))),
    ("day", Kind::Date(Some(Unit::Day))),
    ("month", Kind::Date(Some(Unit::Month))),
    ("year", Kind::Date(Some(Unit::Year))),
    ("size", Kind::Size),
    ("duration", Kind::Duration),
    ("ip", Kind::Ip),
    ("version", Kind::Version),
    ("alpha", Kind::Alpha),
    ("class", Kind::Class),
];

/// An option that goes with a type: its name, what it does to a key, and whether a key has it.
type Modifier = (&'static str, fn(Key) -> Key, fn(&Key) -> bool);

pub const MODIFIERS: [Modifier; 4] = [
    ("natural", Key::natural, |key| key.style.natural),
    ("nocase", Key::nocase, |key| key.style.nocase),
    ("desc", Key::descending, |key| key.descending),
    ("missing-first", Key::missing_first, |key| key.missing_first),
];

/// `k=hi,lo:desc` is refused as a slip, but `k=y,x:size` lists the value `x:size`. To add an option
/// here would break keys that scripts already have.
pub const REFUSED_AFTER_TIERS: [&str; 6] = ["num", "date", "natural", "nocase", "class", "desc"];

pub fn option_names() -> impl Iterator<Item = &'static str> {
    TYPES.into_iter().map(|(name, _)| name).chain(MODIFIERS.map(|(name, ..)| name))
}
