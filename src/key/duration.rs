//! Durations such as `250ms`, `1h30m`, `1:27:09` and `PT1H`, by their length.
//!
//! jiff reads ISO 8601 and runs of units, and knows the units' names. A lone amount is multiplied
//! here, since jiff takes neither `1.5d` nor `0.25ns`. So are clocks, since it takes neither `21:31`
//! nor `1-02:30:00`, and gives Python's `-1 day, 23:59:59` another meaning.

use jiff::Span;

use super::amount::{self, Quantity};
use super::decimal::Decimal;
use super::number;

/// Lengths are counted in femtoseconds, so that fractions of a nanosecond keep their order.
const NANOSECOND: i128 = 1_000_000;
const SECOND: i128 = 1_000_000_000 * NANOSECOND;
const MINUTE: i128 = 60 * SECOND;
const HOUR: i128 = 60 * MINUTE;
const DAY: i128 = 24 * HOUR;

pub static DURATION: Quantity = Quantity {
    noun: "a duration",
    plural: "durations",
    examples: "durations look like 250ms, 1h30m, 21:31, 1:27:09 or PT1H",
    usual_units: "ns|us|\u{b5}s|\u{3bc}s|ms|s|sec|m|min|h",
    count: femtoseconds,
    // Programs write `1.234s` all the time, and hardly anyone means 1234 seconds by it.
    favours_point: true,
};

fn femtoseconds(value: &[u8], mark: Decimal) -> Option<i128> {
    // An age, as docker shows it, is a length like any other.
    let value = match value.split_last_chunk::<4>() {
        Some((age, last)) if last.eq_ignore_ascii_case(b" ago") => age,
        _ => value,
    };
    let text = str::from_utf8(value).ok()?;
    if text.contains(':') { with_clock(text, mark) } else { with_units(text, mark) }
}

fn with_units(text: &str, mark: Decimal) -> Option<i128> {
    let (number, unit) = amount::split_unit(text);
    let number = number.as_bytes();
    if !number::is_any_number(number) {
        return by_jiff(text);
    }
    if unit.is_empty() {
        // Any other bare number could be seconds, minutes or milliseconds.
        return amount::count(number, mark, DAY as u128).filter(|&length| length == 0);
    }
    amount::count(number, mark, by_jiff(&format!("1{unit}"))? as u128)
}

fn by_jiff(text: &str) -> Option<i128> {
    let is_iso = text.trim_start_matches(['-', '+']).starts_with(['P', 'p']);
    // Outside ISO 8601, some programs mean minutes by it and others months.
    let has_lone_m = text.split(|c: char| !c.is_alphabetic()).any(|unit| unit == "M");
    if has_lone_m && !is_iso {
        return None;
    }
    let span: Span =
        if is_iso || text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
            text.parse().ok()?
        } else {
            // Micro is written with the Greek letter as often as with the sign.
            text.to_ascii_lowercase().replace('\u{3bc}', "\u{b5}").parse().ok()?
        };
    let terms: [(i64, i128); 10] = [
        (span.get_years().into(), 365 * DAY),
        (span.get_months().into(), 30 * DAY),
        (span.get_weeks().into(), 7 * DAY),
        (span.get_days().into(), DAY),
        (span.get_hours().into(), HOUR),
        (span.get_minutes(), MINUTE),
        (span.get_seconds(), SECOND),
        (span.get_milliseconds(), 1_000_000 * NANOSECOND),
        (span.get_microseconds(), 1000 * NANOSECOND),
        (span.get_nanoseconds(), NANOSECOND),
    ];
    Some(terms.iter().map(|&(count, unit)| i128::from(count) * unit).sum())
}

fn with_clock(text: &str, mark: Decimal) -> Option<i128> {
    let Some((days, clock)) = text.rsplit_once(' ') else { return signed_clock(text, false) };
    // In Python, pandas and PostgreSQL, the days and the clock each have their own sign.
    let days = with_units(days.trim_end_matches([' ', ',']), mark)?;
    if days % DAY != 0 {
        return None;
    }
    days.checked_add(signed_clock(clock, true)?)
}

/// `[-][DAYS-]CLOCK` as in ps and Slurm, or `[-]DAYS.CLOCK` as in .NET.
fn signed_clock(text: &str, follows_days: bool) -> Option<i128> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let first_field = &unsigned[..unsigned.find(':')?];
    let length = match first_field.find(['-', '.']) {
        Some(_) if follows_days => return None,
        // `1.30:00` would rather be a slip than one day and thirty hours.
        Some(at) if !is_below(&first_field[at + 1..], 24) => return None,
        Some(at) => whole_number(&unsigned[..at])? * DAY + clock(&unsigned[at + 1..], true)?,
        None => clock(unsigned, follows_days)?,
    };
    Some(if text.starts_with('-') { -length } else { length })
}

/// `H:MM:SS` or `M:SS`, with any fraction. After days, two fields are hours and minutes, as in
/// Slurm and uptime.
fn clock(text: &str, follows_days: bool) -> Option<i128> {
    let (whole, fraction) = match text.split_once(['.', ',']) {
        Some((whole, fraction)) => (whole, Some(fraction)),
        None => (text, None),
    };
    let mut fields = whole.split(':');
    let mut count = whole_number(fields.next()?)?;
    let mut later_fields = 0;
    for field in fields {
        later_fields += 1;
        if later_fields > 2 || !is_below(field, 60) {
            return None;
        }
        count = 60 * count + whole_number(field)?;
    }
    let unit = if follows_days && later_fields == 1 { MINUTE } else { SECOND };
    let Some(digits) = fraction else { return Some(count * unit) };
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let carry = |carry, digit| (i128::from(digit - b'0') * unit + carry) / 10;
    Some(count * unit + digits.bytes().rev().fold(0, carry))
}

/// Whether `field` is one or two digits, and less than `limit`.
fn is_below(field: &str, limit: i128) -> bool {
    field.len() <= 2 && whole_number(field).is_some_and(|number| number < limit)
}

/// Few enough digits that no sum of a clock overflows.
fn whole_number(digits: &str) -> Option<i128> {
    if digits.len() > 15 || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    digits.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::key::ValueOptions;
    use crate::key::testing::Subject;

    fn spelled(millis: u64, spelling: u8) -> String {
        let fraction = millis % 1000;
        let seconds = millis / 1000;
        let minutes = seconds / 60;
        let hours = minutes / 60;
        let days = hours / 24;
        let (h, m, s) = (hours % 24, minutes % 60, seconds % 60);
        match spelling {
            0 => format!("{millis}ms"),
            1 => format!("{seconds}.{fraction:03} s"),
            2 => format!("{hours}h{m}m{s}.{fraction:03}s"),
            3 => format!("{}y{}d{h}h{m}m{s}s{fraction}ms", days / 365, days % 365),
            4 => format!("{minutes}:{s:02}.{fraction:03}"),
            5 => format!("{hours}:{m:02}:{s:02},{fraction:03}"),
            6 => format!("{days}-{h:02}:{m:02}:{s:02}.{fraction:03}"),
            _ => format!("P{days}DT{h}H{m}M{s}.{fraction:03}S"),
        }
    }

    #[test]
    fn keys_sort_like_their_lengths() {
        let draw = |rng: &mut fastrand::Rng| {
            let millis = rng.u64(..1 << 38) >> rng.u32(..38);
            let text = spelled(millis, rng.u8(..8));
            if rng.u8(..4) == 0 {
                (format!("-{text}"), -(millis as i64))
            } else {
                (text, millis as i64)
            }
        };
        Subject::new("k:duration").sorts_like(draw, Ord::cmp);
    }

    #[test]
    fn durations_as_programs_write_them() {
        let durations = Subject::new("k:duration");
        durations.orders(
            "-1 days -02:00:00 = -26h < -1 day, 23:59:59 = -1 days +23:59:59 = -1s = -PT1S = -0:01 \
             < 0 = 0s = 0:00 = P0D < 0.25ns < 1.5ns < 1µs = 1μs = 1us = 1e-6s < 1,500 ms = 1.5s = 0m1.500s = PT1,5S \
             < 21:31 = 21m31s = 21 min 31 sec < 90m = 1.5h = 1H30m = 90:00 = 1:30:00 = 1 hour, 30 minutes \
             < 2 hours ago = 2 Hours Ago = 2h < 1-02:30 = 1 day, 2:30 = 1-02:30:00 = 1.02:30:00 = 1 day, 2:30:00 = 1d2h30m \
             < 1.5 days = 36h < 2w = P2W = 14d < 1mo = P1M = 30d < 1y = P1Y = 365d < 2y4d < 1 year 400 days 00:00:01",
        );
        durations.refuses(&[
            "5", "1.5", "s", "5M", "1h30M", "1h30", "1:60", "1:2:3:4", ":30", "1:", "--1:00",
        ]);
        durations.refuses(&[
            "2024-03-05 10:00",
            "2024-03-05",
            "5 kg",
            "P",
            "1,5s",
            "1:30.5:00",
            "1h 2:30",
        ]);
        let options = ValueOptions { decimal: Some(Decimal::Comma), ..ValueOptions::default() };
        Subject::with("k:duration", &options).orders("1,25s < 1,5s = 1.500 ms = 0:01.5 = PT1.5S");
    }

    #[test]
    fn a_point_is_taken_for_the_decimal_mark() {
        let shown = ["1.234s", "1,5s", "1,234ms", "0:01.5", "1.234,5 ms"]
            .map(|text| Subject::new("k:duration").ascending.decimal_shown_by(text.as_bytes()));
        assert_eq!(
            shown,
            [Some(Decimal::Point), Some(Decimal::Comma), None, None, Some(Decimal::Comma)]
        );
    }
}
