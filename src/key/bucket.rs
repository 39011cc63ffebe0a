//! Times cut down to a unit of a zone's calendar, as `:hour` and `:day` ask.
//!
//! A key is five bytes of seconds, and one that says how much of the date is known. Days, months and
//! years count their seconds on the zone's clocks. Shorter units count them in UTC and end when the
//! clocks change, so an hour that is repeated is two buckets.

use std::sync::Arc;

use jiff::SignedDuration;
use jiff::civil::{self, Date};

use super::definition::Unit;
use crate::memory::Buffer;
use crate::time::{Instant, LEAP_YEAR_START, Period, TimeShape, Zone};

pub const KEY_LEN: usize = 6;
/// Makes the seconds of every year that can be read positive.
const BIAS: i64 = 1 << 39;

const DAY: i64 = 86_400;
/// The calendar repeats after 400 years.
const DAYS_IN_CYCLE: i64 = 146_097;
const EPOCH: Date = civil::date(1970, 1, 1);

// What a time's text left out.
const WHOLE: u8 = 0;
const NO_YEAR: u8 = 1;
const NO_DATE: u8 = 2;

pub struct Bucket {
    unit: Unit,
    zone: Arc<Zone>,
    /// The offset of times without a year, as they are read.
    yearless_offset: i32,
}

impl Bucket {
    pub fn new(unit: Unit, zone: Arc<Zone>) -> Self {
        let yearless_offset = zone.period(i64::from(LEAP_YEAR_START) * DAY).offset;
        Self { unit, zone, yearless_offset }
    }

    /// The key of the bucket that holds `instant`, in the high bytes.
    #[inline(never)]
    pub fn key_of(&self, instant: Instant, shape: TimeShape) -> u128 {
        let seconds = instant.as_secs() - i64::from(instant.subsec_nanos() < 0);
        let left_out = left_out(shape);
        let Period { start, offset } = self.period(seconds, left_out);
        let local = seconds + i64::from(offset);
        let cut = |length: i64| start.max(seconds - local.rem_euclid(length));
        let day = local.div_euclid(DAY);
        let first_second = match self.unit {
            Unit::Second => seconds,
            Unit::Minute => cut(60),
            Unit::Hour => cut(3600),
            Unit::Day => DAY * day,
            Unit::Month => DAY * (day + 1 - i64::from(date_of(day).1.day())),
            Unit::Year => DAY * (day + 1 - i64::from(date_of(day).1.day_of_year())),
        };
        ((first_second + BIAS) as u128) << 88 | u128::from(left_out) << 80
    }

    /// Appends the name of the bucket that has this ascending `key`, such as `2024-03-05T14:00Z`.
    pub fn write_name(&self, key: [u8; KEY_LEN], out: &mut Buffer) {
        let [a, b, c, d, e, left_out] = key;
        let seconds = i64::from_be_bytes([0, 0, 0, a, b, c, d, e]) - BIAS;
        let has_clock = matches!(self.unit, Unit::Second | Unit::Minute | Unit::Hour);
        let offset = if has_clock { self.period(seconds, left_out).offset.into() } else { 0 };
        let local = seconds + offset;
        self.write_date(local.div_euclid(DAY), left_out, out);
        if !has_clock {
            return;
        }
        let clock = local.rem_euclid(DAY);
        write_pair(b'T', clock / 3600, out);
        write_pair(b':', if self.unit == Unit::Hour { 0 } else { clock / 60 % 60 }, out);
        if self.unit == Unit::Second {
            write_pair(b':', clock % 60, out);
        }
        // Without a year nobody knows whether it was summer time.
        if left_out == WHOLE || self.zone.is_steady() {
            write_offset(offset, out);
        }
    }

    /// What the times did not say is written as `X`, as in ISO 8601-2.
    fn write_date(&self, day: i64, left_out: u8, out: &mut Buffer) {
        let (year, date) = date_of(day);
        if left_out == WHOLE {
            write_year(year, out);
        } else {
            out.extend(b"XXXX");
        }
        let fields = match self.unit {
            Unit::Year => 0,
            Unit::Month => 1,
            Unit::Second | Unit::Minute | Unit::Hour | Unit::Day => 2,
        };
        for field in [date.month(), date.day()].into_iter().take(fields) {
            if left_out == NO_DATE {
                out.extend(b"-XX");
            } else {
                write_pair(b'-', field.into(), out);
            }
        }
    }

    #[inline(always)]
    fn period(&self, seconds: i64, left_out: u8) -> Period {
        if left_out != WHOLE {
            return Period { start: i64::MIN, offset: self.yearless_offset };
        }
        self.zone.period(seconds)
    }
}

#[inline(always)]
fn left_out(shape: TimeShape) -> u8 {
    if shape.has(TimeShape::NO_DATE) {
        NO_DATE
    } else if shape.has(TimeShape::NO_YEAR) {
        NO_YEAR
    } else {
        WHOLE
    }
}

/// The year of a `day` since 1970, and the same date in a year that jiff surely has. An offset can
/// move the common `9999-12-31` past its last.
#[inline]
fn date_of(day: i64) -> (i64, Date) {
    let date = EPOCH + SignedDuration::from_secs(day.rem_euclid(DAYS_IN_CYCLE) * DAY);
    (i64::from(date.year()) + 400 * day.div_euclid(DAYS_IN_CYCLE), date)
}

fn write_year(year: i64, out: &mut Buffer) {
    if (0..10_000).contains(&year) {
        out.extend([digits(year / 100), digits(year % 100)].as_flattened());
    } else {
        out.extend(format!("{year:+07}").as_bytes());
    }
}

fn write_offset(offset: i64, out: &mut Buffer) {
    if offset == 0 {
        return out.push(b'Z');
    }
    let seconds = offset.abs();
    write_pair(if offset < 0 { b'-' } else { b'+' }, seconds / 3600, out);
    write_pair(b':', seconds / 60 % 60, out);
    if seconds % 60 != 0 {
        write_pair(b':', seconds % 60, out);
    }
}

fn write_pair(mark: u8, number: i64, out: &mut Buffer) {
    let [tens, ones] = digits(number);
    out.extend(&[mark, tens, ones]);
}

fn digits(number: i64) -> [u8; 2] {
    [b'0' + (number / 10) as u8, b'0' + (number % 10) as u8]
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use jiff::fmt::strtime::BrokenDownTime;

    use super::*;
    use crate::key::options::ValueOptions;
    use crate::key::testing::Subject;

    fn name(key: &str, zone: &str, value: &str) -> String {
        let options = ValueOptions { zone: Some(zone.into()), ..ValueOptions::default() };
        Subject::with(&format!("t:{key}"), &options).bucket_name(value)
    }

    #[test]
    fn buckets_are_named_by_the_zone_s_calendar() {
        for (unit, zone, value, expected) in [
            ("second", "UTC", "2024-03-05T14:02:07.9Z", "2024-03-05T14:02:07Z"),
            ("second", "UTC", "1969-12-31T23:59:59.5Z", "1969-12-31T23:59:59Z"),
            ("minute", "-03:30", "2024-03-05T14:02:07Z", "2024-03-05T10:32-03:30"),
            ("hour", "Asia/Kolkata", "2024-03-05T14:02Z", "2024-03-05T19:00+05:30"),
            ("hour", "Europe/Paris", "2024-10-27T00:30Z", "2024-10-27T02:00+02:00"),
            ("hour", "Europe/Paris", "2024-10-27T01:30Z", "2024-10-27T02:00+01:00"),
            ("hour", "Europe/Paris", "1900-01-01T12:00Z", "1900-01-01T12:00+00:09:21"),
            ("hour", "Europe/London", "2024-01-01 12:30", "2024-01-01T12:00Z"),
            ("day", "America/Sao_Paulo", "2018-11-04T03:00Z", "2018-11-04"),
            ("month", "Asia/Tokyo", "2024-02-29T15:00Z", "2024-03"),
            ("year", "UTC", "0001-06-01", "0001"),
            ("year", "Asia/Tokyo", "9999-12-31T23:59:59Z", "+010000"),
            ("hour", "UTC", "Mar  5 14:02:07", "XXXX-03-05T14:00Z"),
            ("hour", "Europe/Paris", "Jul  5 14:02:07", "XXXX-07-05T14:00"),
            ("day", "UTC", "NA", ""),
        ] {
            assert_eq!(name(unit, zone, value), expected, "{value}");
        }
    }

    /// Around changes of the clocks at odd hours, by odd amounts and by a whole day.
    #[test]
    fn buckets_hold_what_jiff_prints_alike_and_keep_the_order_of_time() {
        let mut rng = fastrand::Rng::with_seed(22);
        let units = [
            ("second", "%FT%T%:z"),
            ("minute", "%FT%R%:z"),
            ("hour", "%FT%H:00%:z"),
            ("day", "%F"),
            ("month", "%Y-%m"),
            ("year", "%Y"),
        ];
        for name in ["Europe/Paris", "Australia/Lord_Howe", "Pacific/Chatham", "Pacific/Apia"] {
            let zone = jiff::tz::TimeZoneDatabase::bundled().get(name).unwrap();
            let changes: Vec<_> = zone.following(Timestamp::MIN).take(300).collect();
            let mut draw = || {
                let step = SignedDuration::from_millis(rng.i64(-1 << 33..1 << 33) >> rng.u8(..33));
                rng.choice(&changes).unwrap().timestamp() + step
            };
            let mut times: Vec<_> = (0..800).map(|_| draw()).collect();
            times.sort();
            let options = ValueOptions { zone: Some(name.into()), ..ValueOptions::default() };
            for (unit, pattern) in units {
                let subject = Subject::with(&format!("t:{unit}"), &options);
                let mut previous = (Vec::new(), String::new());
                for time in &times {
                    let mut fields = BrokenDownTime::from(zone.to_datetime(*time));
                    fields.set_offset(Some(zone.to_offset(*time)));
                    let mut printed = fields.to_string(pattern).unwrap();
                    if let Some(clock) = printed.strip_suffix("+00:00") {
                        printed = format!("{clock}Z");
                    }
                    assert_eq!(subject.bucket_name(&time.to_string()), printed, "{name} {time}");
                    let key = subject.key(time.to_string());
                    assert_eq!(key == previous.0, printed == previous.1, "{name} {time}");
                    assert!(key >= previous.0, "{name} {time}");
                    previous = (key, printed);
                }
            }
        }
    }
}
