//! A time as its text gives it, before a zone or a year is applied.

use jiff::civil::{Date, Time};

pub const DAY: i32 = 86_400;

/// Dates without a year are counted in this one, since it has a 29 February.
pub const LEAP_YEAR: i32 = 2000;
/// The first day of `LEAP_YEAR`.
pub const LEAP_YEAR_START: i32 = 10_957;

/// The fields leave no padding, so that the whole moves as two machine words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ParsedTime {
    /// Since 1970.
    pub(super) day: i32,
    /// Since the day's midnight, less the offset if there is one.
    pub(super) second: i32,
    pub(super) nanosecond: i32,
    /// The offset that the text gave, in minutes east of UTC.
    pub(super) offset_minutes: i16,
    pub(super) date: DatePart,
    pub(super) clock: ClockPart,
}

/// How much of a date the text had.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DatePart {
    Full,
    WithoutYear,
    Absent,
}

/// How much of a time of day the text had.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClockPart {
    WithOffset,
    Local,
    Absent,
}

/// How full a time is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// A time of day alone.
    Clock,
    /// A date with its year, and no time of day.
    Day,
    NoYear,
    Full,
}

impl ParsedTime {
    /// What a time of day alone is added to.
    pub(super) const NO_DATE: Self = Self::midnight(LEAP_YEAR_START, DatePart::Absent);

    pub(super) const fn midnight(day: i32, date: DatePart) -> Self {
        Self { day, second: 0, nanosecond: 0, offset_minutes: 0, date, clock: ClockPart::Absent }
    }

    /// The start of a day, if the calendar has it. The year is not negative.
    #[inline(always)]
    pub(super) fn on(year: Option<i32>, month: i32, day: i32) -> Option<Self> {
        let date = if year.is_some() { DatePart::Full } else { DatePart::WithoutYear };
        Some(Self::midnight(days_since_1970(year.unwrap_or(LEAP_YEAR), month, day)?, date))
    }

    pub(super) fn on_date(date: Date) -> Self {
        let hours = date.duration_since(jiff::civil::date(1970, 1, 1)).as_hours();
        Self::midnight((hours / 24) as i32, DatePart::Full)
    }

    pub(super) fn from_epoch(seconds: i64, nanosecond: i32) -> Self {
        let day = seconds.div_euclid(DAY.into()) as i32;
        let second = seconds.rem_euclid(DAY.into()) as i32;
        Self {
            second,
            nanosecond,
            clock: ClockPart::WithOffset,
            ..Self::midnight(day, DatePart::Full)
        }
    }

    /// The same day at a time, if a clock has it. A leap second counts as second 59.
    #[inline(always)]
    pub(super) fn at(self, hour: i32, minute: i32, second: i32, nanosecond: i32) -> Option<Self> {
        if hour > 23 || minute > 59 || second > 60 {
            return None;
        }
        let second = 3600 * hour + 60 * minute + second.min(59);
        Some(Self { second, nanosecond, clock: ClockPart::Local, ..self })
    }

    pub(super) fn at_time(self, time: Time) -> Option<Self> {
        let [hour, minute, second] = [time.hour(), time.minute(), time.second()].map(i32::from);
        self.at(hour, minute, second, time.subsec_nanosecond())
    }

    pub fn detail(self) -> Detail {
        match (self.date, self.clock) {
            (DatePart::Absent, _) => Detail::Clock,
            (DatePart::WithoutYear, _) => Detail::NoYear,
            (DatePart::Full, ClockPart::Absent) => Detail::Day,
            (DatePart::Full, _) => Detail::Full,
        }
    }

    pub fn is_midnight(self) -> bool {
        (self.second, self.nanosecond) == (0, 0)
    }

    /// For a time with no date: the seconds since midnight, or with a weekday since the week began.
    pub fn undated_seconds(self) -> Option<i32> {
        (self.date == DatePart::Absent).then(|| (self.day - LEAP_YEAR_START) * DAY + self.second)
    }

    /// `offset` is in seconds east of UTC.
    #[inline(always)]
    pub(super) fn with_offset(self, offset: Option<i32>) -> Self {
        match offset {
            Some(offset) => Self {
                second: self.second - offset,
                offset_minutes: (offset / 60) as i16,
                clock: ClockPart::WithOffset,
                ..self
            },
            None => self,
        }
    }
}

#[inline(always)]
pub fn days_since_1970(year: i32, month: i32, day: i32) -> Option<i32> {
    // Years are counted from March, so that a leap day ends one, and from 400 years before year 0.
    const SINCE_MARCH: [u32; 12] = [306, 337, 0, 31, 61, 92, 122, 153, 184, 214, 245, 275];
    const LENGTHS: [u32; 12] = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    const START_TO_1970: i32 = 865_565;
    let (year, month, day) = (year as u32, (month - 1) as usize, (day - 1) as u32);
    if day >= *LENGTHS.get(month)? && !(month == 1 && day == 28 && is_leap(year)) {
        return None;
    }
    let years = year + 400 - u32::from(month < 2);
    let centuries = years / 100;
    let leap_days = years / 4 - centuries + centuries / 4;
    Some((365 * years + leap_days + SINCE_MARCH[month] + day) as i32 - START_TO_1970)
}

#[cold]
fn is_leap(year: u32) -> bool {
    year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400))
}
