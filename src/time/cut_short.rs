//! Noticing that a cell holds only the first part of a time.

use super::cursor::Cursor;
use super::parsed::{ClockPart, ParsedTime};

/// The time of day, fraction or `PM` that carries on the time in a cell, as its place in
/// `following`. That is the rest of the line, from the separator after the cell.
pub fn continuation(
    time: ParsedTime,
    cell: &[u8],
    following: &[u8],
) -> Option<std::ops::Range<usize>> {
    let mut cursor = Cursor(following);
    if !(1..=4).contains(&cursor.skip(b" \t,.;|\"[]")) {
        return None;
    }
    let start = following.len() - cursor.0.len();
    let ends_in_seconds = matches!(cell, [.., b':', _, _, b':', b'0'..=b'9', b'0'..=b'9']);
    let is_found = match time.clock {
        ClockPart::Absent => time_of_day(&mut cursor).is_some(),
        ClockPart::Local if ends_in_seconds && following.starts_with(b".") => {
            start == 1 && !cursor.digits().is_empty()
        }
        ClockPart::Local if ends_in_seconds && following.starts_with(b",") => {
            // In a table the number would fill its cell.
            matches!(cursor.digits().len(), 3 | 6 | 9) && matches!(cursor.0, [b' ' | b']', ..])
        }
        ClockPart::Local => {
            matches!(following, [b' ', b'A' | b'P', b'M', ..])
                && cursor.meridiem().is_some()
                && cursor.is_at_word_end()
        }
        ClockPart::WithOffset => false,
    };
    is_found.then_some(start..following.len() - cursor.0.len())
}

fn time_of_day(cursor: &mut Cursor) -> Option<ParsedTime> {
    let hour = cursor.number(1..=2)?;
    cursor.one_of(b":")?;
    let minute = cursor.number(2..=2)?;
    let second = if cursor.eat(":") { cursor.number(2..=2)? } else { 0 };
    ParsedTime::NO_DATE.at(hour, minute, second, 0)
}

#[cfg(test)]
mod tests {
    use crate::time::TimeSettings;

    fn rest<'a>(cell: &str, following: &'a str) -> Option<&'a str> {
        let time = TimeSettings::default().parse(cell.as_bytes()).unwrap();
        Some(&following[super::continuation(time, cell.as_bytes(), following.as_bytes())?])
    }

    #[test]
    fn a_time_a_fraction_or_pm_carries_on() {
        assert_eq!(rest("2024-03-05", " 10:00:00 b"), Some("10:00:00"));
        assert_eq!(rest("2024-03-05", "\",\"9:30\""), Some("9:30"));
        assert_eq!(rest("2024-03-05 09:00:07", ",923 INFO"), Some("923"));
        assert_eq!(rest("2024-03-05T09:00", " PM x"), Some("PM"));
    }

    #[test]
    fn other_cells_do_not() {
        assert_eq!(rest("2024-03-05", " 45:10 b"), None);
        assert_eq!(rest("2024-03-05", ",12,3"), None);
        assert_eq!(rest("2024-03-05 09:00:07", ",923,x"), None);
        assert_eq!(rest("2024-03-05 09:00:07", ",10:00:00"), None);
        assert_eq!(rest("2024-03-05T09:00:07Z", " 10:00:00"), None);
    }
}
