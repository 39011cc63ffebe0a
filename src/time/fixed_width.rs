//! The fast paths of the grammar: the common styles, with every number at its full width.

use super::clock::{self, Clock};
use super::cursor::{Cursor, pair, pairs};
use super::grammar::{Found, Grammar, Style};
use super::names::MONTHS;
use super::parsed::{DatePart, Detail, ParsedTime};

/// A cell of `2024-03-05`, alone or with `T10:00:00`, a fraction, and `Z` or `+02:00`.
#[inline(always)]
pub fn cell(text: &[u8]) -> Option<ParsedTime> {
    let (&date, rest) = text.split_first_chunk()?;
    let date = year_first(date, b"0000-00-")?;
    let [b'T' | b' ', rest @ ..] = rest else {
        return rest.is_empty().then_some(date);
    };
    let (&clock, rest) = rest.split_first_chunk()?;
    let [hour, minute, second] = clock_numbers(clock)?;
    let mut cursor = Cursor(rest);
    let mut nanosecond = 0;
    if let [b'.' | b',', b'0'..=b'9', ..] = rest {
        cursor = Cursor(&rest[1..]);
        nanosecond = cursor.nanoseconds();
    }
    let offset = match *cursor.0 {
        [] => None,
        [b'Z'] => Some(0),
        [sign, h1, h2, b':', m1, m2] => Some(offset([sign, h1, h2, m1, m2])?),
        _ => return None,
    };
    Some(date.at(hour, minute, second, nanosecond)?.with_offset(offset))
}

/// The time that `text` starts with, in a log.
#[inline(always)]
pub fn in_log(grammar: &Grammar, style: Style, text: &[u8]) -> Option<Found> {
    let (date, rest) = match style {
        Style::YearFirst => dated_year_first(text)?,
        Style::DayFirst => day_first(text)?,
        Style::Syslog => syslog(text)?,
        Style::Glog => glog(text)?,
        Style::Android => android(text)?,
        _ => return None,
    };
    let (&clock, rest) = rest.split_first_chunk()?;
    let [hour, minute, second] = clock_numbers(clock)?;
    if clock::goes_on_as_address(rest) {
        return None;
    }
    let suffixes = grammar.suffixes;
    let mut cursor = Cursor(rest);
    let nanosecond = clock::fraction(&mut cursor, suffixes);
    let local = date.at(hour, minute, second, nanosecond)?;
    let (time, rest) = match *cursor.0 {
        [b'0'..=b'9', ..] => return None,
        _ if !(suffixes.zone | suffixes.meridiem) && !clock::may_have_sure_zone(cursor.0) => {
            (local, cursor.0)
        }
        [b'Z', b' ', ..] => (local.with_offset(Some(0)), &cursor.0[1..]),
        [sign @ (b'+' | b'-'), h1, h2, b':', m1, m2, b' ' | b']', ..] => {
            (local.with_offset(Some(offset([sign, h1, h2, m1, m2])?)), &cursor.0[6..])
        }
        [b' ', sign @ (b'+' | b'-'), h1, h2, m1, m2, b']', ..] if suffixes.zone => {
            (local.with_offset(Some(offset([sign, h1, h2, m1, m2])?)), &cursor.0[6..])
        }
        _ => with_suffixes(grammar, date, Clock::new([hour, minute, second], nanosecond), cursor)?,
    };
    let detail = if date.date == DatePart::Full { Detail::Full } else { Detail::NoYear };
    Some(Found { len: text.len() - rest.len(), time: Some(time), detail })
}

#[inline(never)]
fn with_suffixes<'a>(
    grammar: &Grammar,
    date: ParsedTime,
    clock: Clock,
    mut cursor: Cursor<'a>,
) -> Option<(ParsedTime, &'a [u8])> {
    let time = clock.with_meridiem(&mut cursor, grammar.suffixes).on(date)?;
    Some((grammar.with_zone(time, &mut cursor), cursor.0))
}

/// A date, and the text from the hour on.
type Dated<'a> = Option<(ParsedTime, &'a [u8])>;

#[inline(always)]
fn dated_year_first(text: &[u8]) -> Dated<'_> {
    let (&[date @ .., b' ' | b'T'], rest) = text.split_first_chunk::<11>()? else { return None };
    let date = match date[4] {
        b'-' => year_first(date, b"0000-00-")?,
        _ => year_first(date, b"0000/00/")?,
    };
    Some((date, rest))
}

#[inline(always)]
fn day_first(text: &[u8]) -> Dated<'_> {
    let (&[d1, d2, first, m1, m2, m3, second, y1, y2, y3, y4, b':' | b' '], rest) =
        text.split_first_chunk()?
    else {
        return None;
    };
    let year = 100 * pair(y1, y2)? + pair(y3, y4)?;
    let date = ParsedTime::on(Some(year), MONTHS.short([m1, m2, m3])?, pair(d1, d2)?)?;
    (first == second && matches!(first, b'/' | b'-' | b' ')).then_some((date, rest))
}

#[inline(always)]
fn syslog(text: &[u8]) -> Dated<'_> {
    let (&[m1, m2, m3, b' ', d1, d2, b' '], rest) = text.split_first_chunk()? else { return None };
    let day = pair(if d1 == b' ' { b'0' } else { d1 }, d2)?;
    Some((ParsedTime::on(None, MONTHS.short([m1, m2, m3])?, day)?, rest))
}

#[inline(always)]
fn glog(text: &[u8]) -> Dated<'_> {
    let (&[b'I' | b'W' | b'E', m1, m2, d1, d2, b' '], rest) = text.split_first_chunk()? else {
        return None;
    };
    Some((ParsedTime::on(None, pair(m1, m2)?, pair(d1, d2)?)?, rest))
}

#[inline(always)]
fn android(text: &[u8]) -> Dated<'_> {
    let (&[m1, m2, b'-', d1, d2, b' '], rest) = text.split_first_chunk()? else { return None };
    rest.get(8).filter(|&&byte| byte == b'.')?;
    Some((ParsedTime::on(None, pair(m1, m2)?, pair(d1, d2)?)?, rest))
}

/// `2024-03-05`, with the marks of `shape`.
#[inline(always)]
fn year_first([head @ .., d1, d2]: [u8; 10], shape: &[u8; 8]) -> Option<ParsedTime> {
    let pair_at = pairs(head, shape)?;
    ParsedTime::on(Some(100 * pair_at(0) + pair_at(2)), pair_at(5), pair(d1, d2)?)
}

/// The numbers of `10:00:02`, which may be out of range.
#[inline(always)]
fn clock_numbers(text: [u8; 8]) -> Option<[i32; 3]> {
    let pair_at = pairs(text, b"00:00:00")?;
    Some([pair_at(0), pair_at(3), pair_at(6)])
}

/// `+0100`, in seconds.
#[inline(always)]
pub fn offset([sign, h1, h2, m1, m2]: [u8; 5]) -> Option<i32> {
    let hours = pair(h1, h2).filter(|&hours| hours < 24)?;
    let minutes = pair(m1, m2).filter(|&minutes| minutes < 60)?;
    Some(Cursor(&[sign]).sign()? * (3600 * hours + 60 * minutes))
}

/// Panics if a fast path takes `text` and gives another time. Returns whether one for logs took it.
#[cfg(any(test, feature = "testing"))]
pub fn compare_twins(text: &[u8]) -> bool {
    let shown = text.escape_ascii();
    let mut grammar = Grammar::default();
    assert!(cell(text).is_none() || cell(text) == super::cell::parse(&grammar, text), "{shown}");
    let mut is_taken = false;
    for (zone, meridiem) in [(true, true), (true, false), (false, false)] {
        grammar.suffixes = clock::Suffixes { zone, meridiem, is_cell: false };
        for style in Style::ALL {
            let Some(fast) = in_log(&grammar, style, text) else { continue };
            assert_eq!(Some(fast), grammar.read(style, text), "{style:?}: {shown}");
            is_taken = true;
        }
    }
    is_taken
}

#[cfg(test)]
mod tests {
    use super::compare_twins;

    #[test]
    fn the_fast_path_for_cells_agrees() {
        let mut rng = fastrand::Rng::with_seed(13);
        let mut taken = 0;
        for _ in 0..10_000 {
            let year = if rng.bool() { rng.u16(..10_000) } else { 100 * rng.u16(..100) };
            let mut text = format!("{year:04}-{:02}-{:02}", rng.u8(..14), rng.u8(..33));
            if rng.u8(..5) > 0 {
                text += &format!("T{:02}:{:02}:{:02}", rng.u8(..25), rng.u8(..61), rng.u8(..62));
                text += &".0123456789"[..rng.usize(..12) * rng.usize(..2)];
                text += ["", "Z", "+05:30", "-23:59", "-00:00"][rng.usize(..5)];
            }
            let mut text = text.into_bytes();
            if let Some(byte) = text.get_mut(rng.usize(..100)) {
                *byte = b"09/:- .,Z"[rng.usize(..9)];
            }
            compare_twins(&text);
            taken += usize::from(super::cell(&text).is_some());
        }
        assert!(taken > 3000);
    }

    #[test]
    fn the_fast_paths_for_logs_agree() {
        let patterns = ["%F %T", "%Y/%m/%dT%T", "%d/%b/%Y:%T", "%b %e %T", "E%m%d %T", "%m-%d %T"];
        let ends = ["", ".5", ",123", ":45", ".1234567891"];
        let suffixes = [
            "",
            "Z",
            " +0100]",
            "-05:30",
            " PM",
            " CET",
            " -1234 ",
            " x",
            "7",
            " INFO",
            " UTC",
            " US/Alaska",
            " Etc/UTC",
            " - a",
            "[Asia/Tokyo]",
            "z",
            "+01",
            "\u{202f}GMT",
        ];
        let mut rng = fastrand::Rng::with_seed(16);
        let mut taken = 0;
        for _ in 0..6000 {
            let time = jiff::Timestamp::from_second(rng.i64(0..4_000_000_000)).unwrap();
            let mut text = time.strftime(rng.choice(patterns).unwrap()).to_string().into_bytes();
            text.extend(rng.choice(ends).unwrap().bytes());
            text.extend(rng.choice(suffixes).unwrap().bytes());
            if let Some(byte) = text.get_mut(rng.usize(..60)) {
                *byte = rng.choice(*b"0369/:- .aT").unwrap();
            }
            taken += usize::from(compare_twins(&text));
        }
        assert!(taken > 2000, "{taken}");
    }
}
