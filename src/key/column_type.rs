//! The type that a column's sampled values have.

use jiff::fmt::strtime::BrokenDownTime;

use super::duration::DURATION;
use super::missing::Missing;
use super::options::ValueOptions;
use super::size::SIZE;
use super::{ip, number};
use crate::error::Result;
use crate::format::log;
use crate::input::has_stray_bytes;
use crate::time::TimeSettings;

/// Dates and times with one meaning, which `:date` reads only by a pattern.
const PATTERNS: [&str; 17] = [
    "%b %Y",
    "%B %Y",
    "%b-%Y",
    "%Y %B",
    "%m/%Y",
    "%m-%Y",
    "%Y/%m",
    "%b %d",
    "%B %d",
    "%d %b",
    "%d %B",
    "%d-%b",
    "%Y年%m月%d日",
    // The fourth word of an access log.
    "[%d/%b/%Y:%H:%M:%S",
    "%I:%M %p",
    "%I:%M%p",
    "%I:%M:%S %p",
];

/// `Jan-24` is a month of some century, or a day.
const AMBIGUOUS_PATTERN: &str = "%b-%y";

/// What people write for "no value". Like punctuation alone, it says nothing of the column.
const PLACEHOLDERS: [&str; 10] =
    ["none", "nil", "unknown", "missing", "tbd", "n.a.", "n.d.", "#N/A", "<NA>", r"\N"];

/// If none of so many scattered values fits a type, most values do not.
const PROBES: usize = 32;

const MAX_DATE_LEN: usize = 80;

#[derive(Clone)]
pub enum ColumnType {
    Text,
    Address,
    Number,
    Date(TimeSettings),
    /// Dates that have to stop the job, since only `--date-format` can say what they mean.
    AmbiguousDate,
    Duration,
    Size,
    /// The levels of a log, from fatal to trace. No column has it by its values alone.
    Level,
}

impl ColumnType {
    /// The type that most of `values` fit, missing ones aside, or else text. With no value it is
    /// number. It fails only for a `--date-format` that cannot be used.
    pub fn of(values: &[impl AsRef<[u8]>], options: &ValueOptions) -> Result<Self> {
        let missing = Missing::new(&options.missing, false);
        let mut values: Vec<_> = values.iter().map(AsRef::as_ref).collect();
        values.retain(|value| !missing.includes(value));
        if values.is_empty() {
            return Ok(Self::Number);
        }
        values.retain(|value| !is_placeholder(value));

        let date = Self::Date(TimeSettings::new(options.date_format.as_deref(), None, None)?);
        let mut types = [Self::Address, Self::Number, date, Self::Duration, Self::Size];
        if options.date_format.is_some() {
            // `05032024` is a number too, but the pattern shows what is meant.
            types.swap(1, 2);
        }
        if let Some(found) = best_fit(types, &values, Self::fits) {
            // Numbers in a row, such as `10012001` and `10012002`, have one order either way.
            let are_packed_dates = matches!(found, Self::Number)
                && values.iter().all(|value| is_packed_date(value))
                && values.iter().any(|value| value[..4] != values[0][..4]);
            return Ok(if are_packed_dates { Self::AmbiguousDate } else { found });
        }
        let patterns = PATTERNS.into_iter().chain([AMBIGUOUS_PATTERN]);
        Ok(match best_fit(patterns, &values, |pattern, value| has_pattern(value, pattern)) {
            Some(AMBIGUOUS_PATTERN) => Self::AmbiguousDate,
            Some(pattern) => Self::Date(TimeSettings::new(Some(pattern), None, None)?),
            None => Self::Text,
        })
    }

    /// Whether `value` stands for none, whatever the type.
    pub fn is_missing(value: &[u8]) -> bool {
        is_placeholder(value) || Missing::new(&[], false).includes(value)
    }

    /// Whether `value` is of this type, under either decimal mark and any order of day and month.
    pub fn fits(&self, value: &[u8]) -> bool {
        match self {
            Self::Text => true,
            Self::Address => ip::is_address(value),
            Self::Number => number::is_any_amount(value) || is_unread_number(value),
            Self::Date(times) => is_date(value, times),
            Self::AmbiguousDate => has_pattern(value, AMBIGUOUS_PATTERN) || is_packed_date(value),
            Self::Duration => DURATION.fits(value),
            Self::Size => SIZE.fits(value),
            Self::Level => log::severity(value).is_some(),
        }
    }
}

/// Of the `candidates` that over half of the values fit, the first that the most fit. So a column
/// of `500` and a few `12K` has sizes.
fn best_fit<T>(
    candidates: impl IntoIterator<Item = T>,
    values: &[&[u8]],
    fits: impl Fn(&T, &[u8]) -> bool,
) -> Option<T> {
    let mut best = None;
    let mut fewest_misfits = values.len().div_ceil(2);
    for candidate in candidates {
        // A large prime as the step scatters them, whatever period the values have.
        let mut probes = (0..PROBES.min(values.len())).map(|n| n * 1_000_003 % values.len());
        if fewest_misfits == 0 || !probes.any(|at| fits(&candidate, values[at])) {
            continue;
        }
        let misfits = values.iter().filter(|value| !fits(&candidate, value));
        let misfits = misfits.take(fewest_misfits).count();
        if misfits < fewest_misfits {
            (best, fewest_misfits) = (Some(candidate), misfits);
        }
    }
    best
}

fn is_placeholder(value: &[u8]) -> bool {
    value.iter().all(u8::is_ascii_punctuation)
        || ["–", "—", "…"].iter().any(|mark| value == mark.as_bytes())
        || PLACEHOLDERS.iter().any(|word| value.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether `value` is a number that cannot be read as it stands: an amount in Windows-1252, with its
/// currency sign and its no-break spaces; or a decimal in single quotes, or before a bank's CR or DR.
pub(super) fn is_unread_number(value: &[u8]) -> bool {
    if let [b'\'', inner @ .., b'\''] | [inner @ .., b'C' | b'D', b'R' | b'r'] = value {
        let inner = inner.trim_ascii_end();
        return inner.iter().any(|byte| b".,".contains(byte)) && number::is_any_number(inner);
    }
    let guess = |&byte: &u8| match byte {
        0xa0 => b' ',
        0x80.. => b'$',
        _ => byte,
    };
    has_stray_bytes(value) && number::is_any_number(&value.iter().map(guess).collect::<Vec<_>>())
}

fn is_date(value: &[u8], times: &TimeSettings) -> bool {
    if !value.iter().any(u8::is_ascii_digit) {
        return false;
    }
    let is_read = times.read(value).is_some();
    let is_by_pattern = || times.pattern().is_some_and(|it| has_pattern(value, it.text()));
    (is_read || is_unread_date(value, times)) && (!only_looks_like_date(value) || is_by_pattern())
}

/// Whether `value`, which `times` cannot read, is a date all the same: in another order of day and
/// month, of an unknown century, or in an unknown zone. Each is tried by rewriting that part.
pub(super) fn is_unread_date(value: &[u8], times: &TimeSettings) -> bool {
    if value.len() > MAX_DATE_LEN || !value.iter().any(u8::is_ascii_digit) {
        return false;
    }
    let unsettled = TimeSettings::default();
    let is_date = |pieces: &[&[u8]]| {
        let text = pieces.concat();
        (times.settled().is_none() && unsettled.awaits_order(&text))
            || unsettled.parse_lone(&text).is_some()
    };
    let is_swapped = || {
        matches!(value, [_, _, _, _, b'-' | b'/' | b'.', b'1'..=b'3', _, _, b'0' | b'1', _, ..])
            && is_date(&[&value[..5], &value[8..10], &value[7..8], &value[5..7], &value[10..]])
    };
    let mut end = 0;
    let mut runs = value.chunk_by(|a, b| a.is_ascii_alphanumeric() == b.is_ascii_alphanumeric());
    let lacks_century_or_zone = |run: &[u8]| {
        let before = &value[..end];
        end += run.len();
        let replacement: &[u8] = match run {
            [b'4'..=b'6', b'0'..=b'9'] if !before.ends_with(b":") => b"99",
            [b'A'..=b'Z', .., b'T'] if run.len() <= 5 && before.contains(&b':') => b"UTC",
            _ => return false,
        };
        // A year of two digits follows the day and the month.
        before.len() >= "1/1/".len() && is_date(&[before, replacement, &value[end..]])
    };
    is_date(&[value]) || is_swapped() || runs.any(lacks_century_or_zone)
}

/// Whether `value` is a date but for its month's name, such as `5 Okt 2024`.
pub(super) fn has_foreign_month(value: &[u8]) -> bool {
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
    let Some(start) = value.iter().position(is_letter) else { return false };
    let end = start + value[start..].iter().take_while(|byte| is_letter(byte)).count();
    let in_english = || [&value[..start], b"Jan", &value[end..]].concat();
    value.len() <= MAX_DATE_LEN && is_date(&in_english(), &TimeSettings::default())
}

/// `2024-100` is more often an id, `3.11.10` a version, and `2010-11` a season.
fn only_looks_like_date(value: &[u8]) -> bool {
    if value.len() > "00.00.00".len() {
        return false;
    }
    let lengths = |mark: u8| value.split(move |&byte| byte == mark).map(<[u8]>::len);
    let is_version =
        lengths(b'.').count() == 3 && lengths(b'.').all(|len| len < 4) && value.len() < 8;
    let is_id = lengths(b'-').eq([4, 3]) && value[5].is_ascii_digit();
    is_version || is_id || is_season(value)
}

/// Eight digits that may be a day and a month in either order, and then a year.
fn is_packed_date(value: &[u8]) -> bool {
    matches!(value, [_, _, _, _, b'1', b'9', _, _] | [_, _, _, _, b'2', b'0', _, _])
        && ["%d%m%Y", "%m%d%Y"].iter().any(|pattern| has_pattern(value, pattern))
}

/// A year and the end of the next.
fn is_season(value: &[u8]) -> bool {
    let [_, _, tens, ones, b'-' | b'/', next_tens, next_ones] = *value else { return false };
    let number = |tens: u8, ones: u8| 10 * u32::from(tens & 15) + u32::from(ones & 15);
    (number(tens, ones) + 1) % 100 == number(next_tens, next_ones)
}

fn has_pattern(value: &[u8], pattern: &str) -> bool {
    // `%Y` would also take the last part of `1/3`.
    let is_recent =
        |time: BrokenDownTime| time.year().is_none_or(|year| (1800..2200).contains(&year));
    value.iter().any(u8::is_ascii_digit)
        && !is_season(value)
        && BrokenDownTime::parse(pattern, value).is_ok_and(is_recent)
}
