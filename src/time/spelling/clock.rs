//! The time of day in a log, with its fraction and its zone.

use super::Suffixes;
use crate::time::cursor::{Cursor, hour_of_day, value_of};
use crate::time::parsed::ParsedTime;

/// Abbreviations that leave no real choice, in minutes east of UTC. `CST` and `IST` each stand for
/// three zones.
const ZONE_NAMES: [(&str, i32); 27] = [
    ("UTC", 0),
    ("GMT", 0),
    ("WET", 0),
    ("WEST", 60),
    ("BST", 60),
    ("CET", 60),
    ("CEST", 120),
    ("EET", 120),
    ("EEST", 180),
    ("SAST", 120),
    ("MSK", 180),
    ("HKT", 480),
    ("AWST", 480),
    ("JST", 540),
    ("KST", 540),
    ("ACST", 570),
    ("ACDT", 630),
    ("AEST", 600),
    ("AEDT", 660),
    ("NZST", 720),
    ("NZDT", 780),
    ("EST", -300),
    ("EDT", -240),
    ("MST", -420),
    ("MDT", -360),
    ("PST", -480),
    ("PDT", -420),
];

/// As written: the numbers may be out of range.
#[derive(Clone, Copy)]
pub struct Clock {
    hour: i32,
    minute: i32,
    second: i32,
    nanosecond: i32,
    meridiem: Option<i32>,
    offset: Option<i32>,
}

impl Clock {
    /// `10:00`, or `10:00:02` and what follows it, with `separator` for the colons.
    pub fn read(cursor: &mut Cursor, separator: u8, suffixes: Suffixes) -> Option<Self> {
        let hour = cursor.number(1..=2)?;
        cursor.one_of(&[separator])?;
        let minute = cursor.digits();
        let second = cursor.attempt(|cursor| {
            cursor.one_of(&[separator])?;
            cursor.number(1..=2)
        });
        match (minute.len(), second) {
            (1..=2, Some(second)) => {
                Some(Self::finish([hour, value_of(minute) as i32, second], cursor, suffixes))
            }
            (2, None) if separator == b':' => {
                Some(Self::with_suffixes([hour, value_of(minute) as i32, 0], 0, cursor, suffixes))
            }
            _ => None,
        }
    }

    /// `100002`, and what follows it. Six digits may be anything, so they must be in range.
    pub fn read_compact(cursor: &mut Cursor, suffixes: Suffixes) -> Option<Self> {
        let digits = cursor.number(6..=6)?;
        let clock =
            Self::finish([digits / 10_000, digits / 100 % 100, digits % 100], cursor, suffixes);
        clock.on(ParsedTime::NO_DATE).map(|_| clock)
    }

    /// Reads on from the end of the seconds.
    #[inline(always)]
    pub fn finish(numbers: [i32; 3], cursor: &mut Cursor, suffixes: Suffixes) -> Self {
        let nanosecond = match cursor.0 {
            [b'.' | b',', b'0'..=b'9', ..] => {
                cursor.0 = &cursor.0[1..];
                let nanosecond = cursor.nanoseconds();
                cursor.digits();
                nanosecond
            }
            [b':', b'0'..=b'9', ..] => cursor.attempt(after_colon).unwrap_or(0),
            _ => 0,
        };
        Self::with_suffixes(numbers, nanosecond, cursor, suffixes)
    }

    #[inline(always)]
    fn with_suffixes(
        [hour, minute, second]: [i32; 3],
        nanosecond: i32,
        cursor: &mut Cursor,
        suffixes: Suffixes,
    ) -> Self {
        let meridiem = if suffixes.meridiem { cursor.attempt(meridiem) } else { None };
        let offset = match cursor.0 {
            [b'Z', ..] => cursor.attempt(|cursor| {
                cursor.0 = &cursor.0[1..];
                cursor.is_at_word_end().then_some(0)
            }),
            [b'+' | b'-', _, _, b':', ..] => cursor.attempt(numeric_offset),
            _ if suffixes.zone => cursor.attempt(zone),
            _ => None,
        };
        Self { hour, minute, second, nanosecond, meridiem, offset }
    }

    #[inline(always)]
    pub fn on(self, date: ParsedTime) -> Option<ParsedTime> {
        let hour = match self.meridiem {
            Some(meridiem) => hour_of_day(self.hour, meridiem)?,
            None => self.hour,
        };
        Some(date.at(hour, self.minute, self.second, self.nanosecond)?.with_offset(self.offset))
    }

    #[inline(always)]
    pub fn with_offset([hour, minute, second]: [i32; 3], offset: i32) -> Self {
        Self { hour, minute, second, nanosecond: 0, meridiem: None, offset: Some(offset) }
    }
}

/// A count of milliseconds, which some programs do not pad, or of microseconds.
fn after_colon(cursor: &mut Cursor) -> Option<i32> {
    cursor.eat(":");
    let digits = cursor.digits();
    let unit = match digits.len() {
        1..=3 => 1_000_000,
        6 => 1000,
        _ => return None,
    };
    // It may be the start of an address.
    if let [b'.' | b':', b'0'..=b'9', ..] = cursor.0 {
        return None;
    }
    Some(unit * value_of(digits) as i32)
}

fn meridiem(cursor: &mut Cursor) -> Option<i32> {
    // Java writes a narrow no-break space.
    cursor.eat_any(&[" ", "\u{202f}"]);
    cursor.meridiem().filter(|_| cursor.is_at_word_end())
}

fn zone(cursor: &mut Cursor) -> Option<i32> {
    cursor.eat(" ");
    let name = cursor.take(u8::is_ascii_uppercase);
    if matches!(name, b"" | b"UTC" | b"GMT")
        && let Some(offset) = cursor.attempt(numeric_offset)
    {
        return Some(offset);
    }
    let (_, minutes) = ZONE_NAMES.iter().find(|(known, _)| known.as_bytes() == name)?;
    cursor.is_at_word_end().then_some(60 * minutes)
}

/// `+01`, `+0100` or `+01:00`, if some place could have it.
fn numeric_offset(cursor: &mut Cursor) -> Option<i32> {
    let sign = cursor.sign()?;
    let (hours, minutes) = match cursor.attempt(|cursor| cursor.number(4..=4)) {
        Some(both) => (both / 100, both % 100),
        None => {
            let hours = cursor.number(1..=2)?;
            let minutes = cursor.attempt(|cursor| cursor.one_of(b":").and(cursor.number(2..=2)));
            (hours, minutes.unwrap_or(0))
        }
    };
    (hours < 24 && minutes < 60 && cursor.is_at_word_end())
        .then_some(sign * (3600 * hours + 60 * minutes))
}
