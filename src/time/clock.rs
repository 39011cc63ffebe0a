//! The time of day, with its fraction and the words after it.

use super::cursor::{Cursor, value_of};
use super::given::Given;
use super::parsed::{ClockPart, DAY, DatePart, ParsedTime};

/// Which words after a time of day belong to it. In another log they would start the message.
///
/// What can be nothing but a zone always does: `Z`, `UTC`, `+0100`, `-05:00`, `Europe/Paris`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Suffixes {
    /// `CET`, `-03`, `-1000`.
    pub zone: bool,
    /// `AM` and `PM`, after a clock of full width.
    pub meridiem: bool,
    /// Whether no message can follow, so that spaces and letter case do not matter.
    pub is_cell: bool,
}

impl Default for Suffixes {
    fn default() -> Self {
        Self { is_cell: true, ..Self::ALL }
    }
}

impl Suffixes {
    pub const ALL: Self = Self { zone: true, meridiem: true, is_cell: false };

    pub fn widened(self) -> Self {
        Self { is_cell: self.is_cell, ..Self::ALL }
    }
}

/// As written: the numbers may be out of range.
#[derive(Clone, Copy)]
pub struct Clock {
    pub numbers: [i32; 3],
    pub nanosecond: i32,
    meridiem: Option<i32>,
    pub has_seconds: bool,
}

impl Clock {
    #[inline(always)]
    pub fn new(numbers: [i32; 3], nanosecond: i32) -> Self {
        Self { numbers, nanosecond, meridiem: None, has_seconds: true }
    }

    /// `10:00` or `10:00:02.5 PM`, with `separator` for the colons.
    pub fn read(cursor: &mut Cursor, separator: u8, mut suffixes: Suffixes) -> Option<Self> {
        let hour = Some(cursor.digits()).filter(|hour| (1..=2).contains(&hour.len()))?;
        cursor.one_of(&[separator])?;
        let minute = cursor.digits();
        let second = cursor.attempt(|cursor| cursor.one_of(&[separator]).and(cursor.number(1..=2)));
        if goes_on_as_address(cursor.0) {
            return None;
        }
        let numbers = |second| [value_of(hour) as i32, value_of(minute) as i32, second];
        let clock = match (minute.len(), second) {
            // `10.1.2.3` is an address.
            (1, _) if separator != b':' => return None,
            (1..=2, Some(second)) => Self::new(numbers(second), fraction(cursor, suffixes)),
            (2, None) if separator == b':' => {
                Self { has_seconds: false, ..Self::new(numbers(0), 0) }
            }
            _ => return None,
        };
        let is_full_width = hour.len() == 2 && clock.has_seconds;
        suffixes.meridiem |= !is_full_width && (1..=12).contains(&clock.numbers[0]);
        Some(clock.with_meridiem(cursor, suffixes))
    }

    /// `100002.5`. Six digits may be anything, so they must be in range.
    pub fn read_compact(cursor: &mut Cursor, suffixes: Suffixes) -> Option<Self> {
        let digits = cursor.number(6..=6)?;
        let numbers = [digits / 10_000, digits / 100 % 100, digits % 100];
        let clock = Self::new(numbers, fraction(cursor, suffixes)).with_meridiem(cursor, suffixes);
        clock.is_in_range().then_some(clock)
    }

    /// `5 PM`; or where it follows the `T` of ISO 8601, `17` or `1700`.
    pub fn read_short(cursor: &mut Cursor, is_iso: bool, suffixes: Suffixes) -> Option<Self> {
        let digits = cursor.digits();
        let numbers = match digits.len() {
            1..=2 => [value_of(digits) as i32, 0, 0],
            4 if is_iso => [value_of(&digits[..2]) as i32, value_of(&digits[2..]) as i32, 0],
            _ => return None,
        };
        let clock = Self { has_seconds: false, ..Self::new(numbers, 0) }
            .with_meridiem(cursor, Suffixes { meridiem: true, ..suffixes });
        let is_whole = is_iso && digits.len() > 1 && (cursor.is_at_end() || cursor.0[0] == b'Z');
        ((clock.meridiem.is_some() || is_whole) && clock.is_in_range()).then_some(clock)
    }

    pub fn with_meridiem(self, cursor: &mut Cursor, suffixes: Suffixes) -> Self {
        let read = |cursor: &mut Cursor| {
            skip_space(cursor, suffixes);
            let hours = cursor.meridiem()?;
            let is_before_more = Cursor(cursor.0).eat_any(&["Z", "UTC", "GMT", "1", "2"]);
            (cursor.is_at_word_end() || (suffixes.is_cell && is_before_more)).then_some(hours)
        };
        Self { meridiem: if suffixes.meridiem { cursor.attempt(read) } else { None }, ..self }
    }

    pub fn is_in_range(self) -> bool {
        self.on(ParsedTime::NO_DATE).is_some()
    }

    #[inline(always)]
    pub fn on(self, date: ParsedTime) -> Option<ParsedTime> {
        let [hour, minute, second] = self.numbers;
        let hour = match self.meridiem {
            Some(meridiem) => (1..=12).contains(&hour).then_some(hour % 12 + meridiem)?,
            None => hour,
        };
        date.at(hour, minute, second, self.nanosecond).or_else(|| {
            // ISO 8601 calls the end of a day 24:00.
            let is_end = (self.numbers, self.nanosecond) == ([24, 0, 0], 0);
            let end = ParsedTime { second: DAY, clock: ClockPart::Local, ..date };
            (is_end && date.date != DatePart::Absent).then_some(end)
        })
    }
}

/// Whether `rest` has two more groups of a hardware address, such as `:3f:40`.
#[inline(always)]
pub fn goes_on_as_address(rest: &[u8]) -> bool {
    let is_group = |group: &[u8]| group[0] == b':' && group[1..].iter().all(u8::is_ascii_hexdigit);
    rest.first() == Some(&b':') && rest.get(..6).is_some_and(|next| next.chunks(3).all(is_group))
}

/// Reads on from the end of the seconds, and gives nanoseconds.
#[inline(always)]
pub fn fraction(cursor: &mut Cursor, suffixes: Suffixes) -> i32 {
    match cursor.0 {
        [b'.' | b',', b'0'..=b'9', ..] => {
            cursor.0 = &cursor.0[1..];
            let nanosecond = cursor.nanoseconds();
            // Cells that differ further on are refused, rather than made equal.
            cursor.take(|&digit| digit == b'0' || (digit.is_ascii_digit() && !suffixes.is_cell));
            nanosecond
        }
        [b':', b'0'..=b'9', ..] => cursor.attempt(after_colon).unwrap_or(0),
        [b'.' | b',', rest @ ..] if suffixes.is_cell => {
            cursor.0 = rest;
            0
        }
        _ => 0,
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

fn skip_space(cursor: &mut Cursor, suffixes: Suffixes) {
    // Java writes a narrow no-break space.
    while cursor.eat_any(&[" ", "\u{202f}"]) && suffixes.is_cell {}
}

/// Moves past the zone that follows `time`, if one does, and gives its offset.
pub fn zone(
    cursor: &mut Cursor,
    time: ParsedTime,
    given: &Given,
    suffixes: Suffixes,
) -> Option<i32> {
    cursor.attempt(|cursor| {
        if cursor.eat("[") {
            let name = Some(zone_name(cursor)).filter(|name| name.contains(&b'/'))?;
            return cursor.one_of(b"]").and(given.named_offset(name, time));
        }
        let is_attached = cursor.0.first() != Some(&b' ');
        skip_space(cursor, suffixes);
        let name = zone_name(cursor);
        let is = |known: &str| {
            name == known.as_bytes()
                || (suffixes.is_cell && name.eq_ignore_ascii_case(known.as_bytes()))
        };
        let is_utc = is("UTC") || is("GMT") || (is("Z") && suffixes.is_cell);
        let written = cursor.0;
        if (name.is_empty() || is_utc)
            && let Some(offset) = cursor.attempt(|cursor| whole_offset(cursor, suffixes))
        {
            let is_sure =
                is_utc || is_no_number(&written[..written.len() - cursor.0.len()], is_attached);
            return (suffixes.zone || is_sure).then_some(offset);
        }
        let offset = match name {
            b"" => None,
            b"Z" | b"z" if is_attached => Some(0),
            _ if is_utc || (is("Z") && suffixes.zone) => Some(0),
            _ if suffixes.zone || name.contains(&b'/') => given.named_offset(name, time),
            _ => None,
        };
        offset.filter(|_| suffixes.is_cell || cursor.is_at_word_end())
    })
}

/// A word of letters, or what may be an IANA name.
fn zone_name<'a>(cursor: &mut Cursor<'a>) -> &'a [u8] {
    let start = cursor.0;
    let area = cursor.take(u8::is_ascii_alphabetic);
    // Neither a path nor Android's `I/Tag` is worth looking up.
    let is_area = matches!(area, b"US" | [b'A'..=b'Z', b'a'..=b'z', b'a'..=b'z', ..]);
    if is_area && matches!(cursor.0, [b'/', b'A'..=b'Z', ..]) {
        cursor.take(|byte| byte.is_ascii_alphanumeric() || b"/_+-".contains(byte));
    }
    &start[..start.len() - cursor.0.len()]
}

fn whole_offset(cursor: &mut Cursor, suffixes: Suffixes) -> Option<i32> {
    let offset = cursor.offset()?;
    (cursor.is_at_word_end() && (suffixes.is_cell || offset.abs() < DAY)).then_some(offset)
}

/// A message may start with `-1000` or `+5`, but hardly with these.
fn is_no_number(offset: &[u8], is_attached: bool) -> bool {
    match offset {
        [_, _, _, b':', ..] => true,
        [b'+', _, _, minutes @ ..] | [b'-', b'0', _, minutes @ ..] => {
            matches!(minutes, b"00" | b"30" | b"45") || (is_attached && minutes.is_empty())
        }
        _ => false,
    }
}

/// False if `rest`, which follows the seconds, certainly has no suffix that always counts.
#[inline(always)]
pub fn may_have_sure_zone(rest: &[u8]) -> bool {
    match rest {
        [b' ', b'+' | b'-', second, ..] => second.is_ascii_digit(),
        // One test for a level, whichever it is: the third byte of a name is in lower case.
        [b' ', first, second, third, ..] if !third.is_ascii_lowercase() & first.is_ascii() => {
            matches!([*first, *second], [b'U', b'T' | b'S'] | [b'G', b'M'])
        }
        [b' ', b'a'..=b'z' | b'[', ..] | [] | [b']' | b'"' | b'|' | b'\t', ..] => false,
        _ => true,
    }
}
