//! The stretch of time that `--since` and `--until` keep.

use std::ops::{Range, RangeInclusive};

use jiff::{SignedDuration, Timestamp};

use super::order::Order;
use crate::error::{Error, Result, quoted};
use crate::key::{Encoder, ValueOptions};
use crate::time::{Instant, TimeSettings, TimeShape};

const EXAMPLE: &str = "write it as a cell would be, such as 2024-03-05 or '2024-03-05 14:02'";

/// No offset moves a time by this much.
const MAX_OFFSET: SignedDuration = SignedDuration::from_hours(26);

#[derive(Clone)]
pub struct TimeWindow {
    times: Range<Instant>,
    /// Of either end: what they say of years and dates is the same.
    shape: TimeShape,
    /// Whether it has no offset and no zone, and so goes by each time as it is written.
    pub is_as_written: bool,
    /// Whether an end has a time of day.
    pub cuts_a_day: bool,
    /// Whether an end is at a time that the clocks of `--zone` show twice.
    pub ends_in_repeated_hour: bool,
}

/// `--since` or `--until`.
#[derive(Clone, Copy)]
struct End {
    instant: Instant,
    shape: TimeShape,
    offset_minutes: Option<i16>,
    is_midnight: bool,
    is_repeated: bool,
}

impl TimeWindow {
    /// `None` if `order` has none.
    pub fn new(order: &Order) -> Result<Option<Self>> {
        let read = |text: &str, flag| {
            let cause = || format!("{flag} {} cannot be read as a time", quoted(text));
            End::read(text, &order.values.times()?)
                .ok_or_else(|| Error::usage(cause()).note(EXAMPLE))
        };
        let end =
            |text: &Option<String>, flag| text.as_deref().map(|text| read(text, flag)).transpose();
        let (since, until) = (end(&order.since, "--since")?, end(&order.until, "--until")?);
        let Some(End { shape, .. }) = since.or(until) else { return Ok(None) };
        if until.is_some_and(|other| left_out(other.shape) != left_out(shape)) {
            return Err(Error::usage("only one of --since and --until has a date or a year")
                .note("write both in the same way"));
        }
        let ends = || since.iter().chain(&until);
        let offset = ends().find_map(|end| end.offset_minutes);
        let has_zone = order.values.zone.is_some();
        // An end that has no offset takes that of the other.
        let instant = |end: End| match offset.filter(|_| !has_zone && end.offset_minutes.is_none())
        {
            Some(minutes) => end.instant - SignedDuration::from_mins(minutes.into()),
            None => end.instant,
        };
        let start = since.map_or(Timestamp::MIN.as_duration() - 4 * MAX_OFFSET, instant);
        let end = until.map_or(Timestamp::MAX.as_duration() + 4 * MAX_OFFSET, instant);
        if end < start {
            return Err(Error::usage("the window ends before it starts")
                .note("--since is the earlier time, and --until the later"));
        }
        if end == start {
            return Err(Error::usage("the window is empty, since --until is not part of it")
                .note("to take in a whole day, give --until the day after"));
        }
        Ok(Some(Self {
            times: start..end,
            shape,
            is_as_written: !has_zone && offset.is_none(),
            cuts_a_day: ends().any(|end| !end.is_midnight),
            ends_in_repeated_hour: ends().any(|end| end.is_repeated),
        }))
    }

    /// The one instant that a comparison names: written as a value of its `column`, or as `--since` is.
    pub fn at(text: &str, column: &TimeSettings, values: &ValueOptions) -> Option<Self> {
        let usual = || TimeSettings::new(None, values.zone.as_deref(), values.year.as_deref()).ok();
        let end = End::read(text, column).or_else(|| End::read(text, &usual()?))?;
        Some(Self {
            times: end.instant..end.instant + SignedDuration::from_nanos(1),
            shape: end.shape,
            is_as_written: values.zone.is_none() && end.offset_minutes.is_none(),
            cuts_a_day: !end.is_midnight,
            ends_in_repeated_hour: end.is_repeated,
        })
    }

    /// The keys that a date key gives to the times in the window, from the first to the last. If only
    /// one of the two goes by times as written, and those have offsets, the range has to be wider.
    pub fn keys(&self, encoder: &Encoder) -> RangeInclusive<Vec<u8>> {
        let differs =
            |it: &TimeSettings| it.has_offsets && it.is_as_written() != self.is_as_written;
        let margin =
            if encoder.times().is_some_and(differs) { MAX_OFFSET } else { SignedDuration::ZERO };
        let last = self.times.end + margin - SignedDuration::from_nanos(1);
        let [start, end] =
            [self.times.start - margin, last].map(|time| encoder.time_key(time, self.shape));
        let (least, mut most) = if encoder.is_descending() { (end, start) } else { (start, end) };
        // A key with no type goes on with its spelling.
        most.push(u8::MAX);
        least..=most
    }

    /// Fails unless a time with this `shape` can be compared with the window's ends.
    pub fn check_comparable(&self, shape: TimeShape) -> Result<()> {
        let (cause, remedy) = match (left_out(shape), left_out(self.shape)) {
            (own, window) if own == window => return Ok(()),
            (Some("year"), None) => (
                "this time has no year, unlike the window".into(),
                "give the month in which the log begins, as in --year 2024-03",
            ),
            (Some(part @ "date"), _) => (
                format!("this time has no {part}, unlike the window"),
                "give times of day alone, as in --since 14:02:00",
            ),
            (_, part) => {
                (format!("the window has no {}, unlike this time", part.unwrap_or("date")), EXAMPLE)
            }
        };
        Err(Error::usage(cause).note(remedy))
    }
}

impl End {
    fn read(text: &str, settings: &TimeSettings) -> Option<Self> {
        let bare = text.trim().as_bytes();
        let time = settings.parse_lone(bare).or(settings.parse_clock(bare))?;
        let (instant, shape) = settings.instant(time)?;
        let zone = settings.zone().rules();
        let is_repeated = Timestamp::from_duration(instant)
            .is_ok_and(|at| zone.to_ambiguous_timestamp(zone.to_datetime(at)).is_ambiguous());
        let (offset_minutes, is_midnight) = (settings.offset_of(time), time.is_midnight());
        Some(Self { instant, shape, offset_minutes, is_midnight, is_repeated })
    }
}

/// What a time lacks that would place it among all others.
fn left_out(shape: TimeShape) -> Option<&'static str> {
    let parts = [(TimeShape::NO_DATE, "date"), (TimeShape::NO_YEAR, "year")];
    parts.into_iter().find(|&(lack, _)| shape.has(lack)).map(|(_, part)| part)
}
