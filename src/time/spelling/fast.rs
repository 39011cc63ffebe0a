//! The fast paths: the common styles with every number at its full width.

use super::clock::Clock;
use super::{Found, Style, Suffixes};
use crate::time::cursor::{Cursor, pair, short_month};
use crate::time::fast::{self, clock_numbers, offset};
use crate::time::parsed::ParsedTime;

#[inline(always)]
pub fn read(style: Style, text: &[u8], suffixes: Suffixes) -> Option<Found> {
    let (date, rest) = match style {
        Style::YearFirst => year_first(text)?,
        Style::DayFirst => day_first(text)?,
        Style::Syslog => syslog(text)?,
        Style::Glog => glog(text)?,
        Style::Android => android(text)?,
        Style::Compact
        | Style::MonthFirst
        | Style::YearLast
        | Style::DayAndMonth
        | Style::Ambiguous
        | Style::TimeOfDay
        | Style::DateAlone
        | Style::Epoch => return None,
    };
    let (&clock, rest) = rest.split_first_chunk()?;
    let numbers = clock_numbers(clock)?;
    let mut cursor = Cursor(rest);
    let clock = match *rest {
        [b'0'..=b'9', ..] => return None,
        [b' ', sign @ (b'+' | b'-'), h1, h2, m1, m2, b']', ..] if suffixes.zone => {
            cursor.0 = &rest[6..];
            Clock::with_offset(numbers, offset([sign, h1, h2, m1, m2])?)
        }
        _ => Clock::finish(numbers, &mut cursor, suffixes),
    };
    Some(Found { len: text.len() - cursor.0.len(), time: Some(clock.on(date)?) })
}

/// A date, and the text from the hour on.
type Dated<'a> = Option<(ParsedTime, &'a [u8])>;

#[inline(always)]
fn year_first(text: &[u8]) -> Dated<'_> {
    let (&[date @ .., b' ' | b'T'], rest) = text.split_first_chunk::<11>()? else { return None };
    let date = match date[4] {
        b'-' => fast::year_first(date, b"0000-00-")?,
        _ => fast::year_first(date, b"0000/00/")?,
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
    let date = ParsedTime::on(Some(year), short_month([m1, m2, m3])?, pair(d1, d2)?)?;
    (first == second && matches!(first, b'/' | b'-' | b' ')).then_some((date, rest))
}

#[inline(always)]
fn syslog(text: &[u8]) -> Dated<'_> {
    let (&[m1, m2, m3, b' ', d1, d2, b' '], rest) = text.split_first_chunk()? else { return None };
    let day = pair(if d1 == b' ' { b'0' } else { d1 }, d2)?;
    Some((ParsedTime::on(None, short_month([m1, m2, m3])?, day)?, rest))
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
