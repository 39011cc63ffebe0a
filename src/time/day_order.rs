//! Dates such as `03/04/24`, which have a meaning only once the order of their parts is known.

use super::cursor::{Cursor, value_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DayOrder {
    DayMonthYear,
    MonthDayYear,
    YearMonthDay,
}

impl DayOrder {
    pub const ALL: [Self; 3] = [Self::DayMonthYear, Self::MonthDayYear, Self::YearMonthDay];

    /// The order that all of `dates` fit, if there is exactly one.
    pub(super) fn of(dates: impl Iterator<Item = Parts>) -> Option<Self> {
        let mut orders = Self::ALL.to_vec();
        for date in dates {
            orders.retain(|&order| date.in_order(order).is_some());
        }
        (orders.len() == 1).then(|| orders[0])
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::DayMonthYear => "day-month-year",
            Self::MonthDayYear => "month-day-year",
            Self::YearMonthDay => "year-month-day",
        }
    }
}

#[derive(Clone, Copy)]
struct Part {
    value: i32,
    /// None for a month's name.
    digits: usize,
}

/// Two or three parts of a date, as they are written.
#[derive(Clone, Copy)]
pub struct Parts(Part, Part, Option<Part>);

impl Parts {
    /// `5/3/2024`, `05.03.24`, `5-Mar-24` or `Mar 5, 24`.
    pub fn with_year(cursor: &mut Cursor) -> Option<Self> {
        cursor.skip_weekday();
        let name = |cursor: &mut Cursor| Some(Part { value: cursor.month()?, digits: 0 });
        let named = |cursor: &mut Cursor| {
            let start = cursor.0;
            let first = cursor.attempt(name).or_else(|| day(cursor))?;
            let second = if first.digits == 0 { day(cursor)? } else { name(cursor)? };
            let is_spaced = start[..start.len() - cursor.0.len()].ends_with(b" ");
            let third = number(cursor).filter(|third| third.digits <= 2)?;
            // In `Mar 5 10:00` the hour is no year.
            (!is_spaced || !cursor.0.starts_with(b":")).then_some(Self(first, second, Some(third)))
        };
        cursor.attempt(Self::in_numbers).or_else(|| named(cursor))
    }

    fn in_numbers(cursor: &mut Cursor) -> Option<Self> {
        let first = number(cursor).filter(|first| first.digits <= 2)?;
        let separator =
            [". ", "/", ".", "-", "_", " "].into_iter().find(|mark| cursor.eat(mark))?;
        let second = number(cursor).filter(|second| second.digits <= 2)?;
        cursor.eat(separator).then_some(())?;
        let third = number(cursor)?;
        // Any three numbers may stand side by side.
        let is_date = !matches!(separator, " " | "_") || (1900..2100).contains(&third.value);
        is_date.then_some(Self(first, second, Some(third)))
    }

    /// `10.30`
    pub fn without_year(cursor: &mut Cursor) -> Option<Self> {
        cursor.skip_weekday();
        let first = number(cursor).filter(|first| first.digits <= 2)?;
        cursor.one_of(b"/.-")?;
        let second = number(cursor).filter(|second| second.digits <= 2)?;
        Some(Self(first, second, None))
    }

    /// As `1.2.10` may. A date with a short year has its other numbers padded, or a name.
    pub fn may_be_version(self) -> bool {
        let Self(first, second, third) = self;
        third.is_none_or(|third| {
            third.digits != 4 && [first, second, third].iter().any(|part| part.digits == 1)
        }) && first.digits != 0
            && second.digits != 0
    }

    pub fn has_year(self) -> bool {
        self.2.is_some()
    }

    /// The year, month and day, unless a number is out of range. The calendar may still lack it.
    fn in_order(self, order: DayOrder) -> Option<(Option<Part>, i32, i32)> {
        let Self(first, second, third) = self;
        let (year, month, day) = match order {
            DayOrder::DayMonthYear => (third, second, first),
            DayOrder::MonthDayYear => (third, first, second),
            DayOrder::YearMonthDay => (Some(first), second, third?),
        };
        let fits = year.is_none_or(|year| matches!(year.digits, 2 | 4))
            && (1..=12).contains(&month.value)
            && (1..=2).contains(&day.digits)
            && (1..=31).contains(&day.value);
        fits.then_some((year, month.value, day.value))
    }

    /// The year, month and day, if they fit `order` and the century is known.
    pub fn date(self, order: DayOrder) -> Option<(Option<i32>, i32, i32)> {
        let (year, month, day) = self.in_order(order)?;
        let year = match year {
            Some(Part { value, digits: 2 }) => Some(year_of(value)?),
            year => year.map(|year| year.value),
        };
        Some((year, month, day))
    }

    /// Whether all that stands in the way of `order` is a year that could be in either century.
    pub fn lacks_century(self, order: DayOrder) -> bool {
        self.in_order(order).is_some() && self.date(order).is_none()
    }
}

/// The year that two digits stand for. Those from 40 to 68 may be of a birth or of an expiry.
#[inline(always)]
pub fn year_of(digits: i32) -> Option<i32> {
    match digits {
        ..40 => Some(2000 + digits),
        69.. => Some(1900 + digits),
        _ => None,
    }
}

fn number(cursor: &mut Cursor) -> Option<Part> {
    let digits = Some(cursor.digits()).filter(|digits| (1..=4).contains(&digits.len()))?;
    Some(Part { value: value_of(digits) as i32, digits: digits.len() })
}

fn day(cursor: &mut Cursor) -> Option<Part> {
    let digits = Cursor(cursor.0).digits().len();
    Some(Part { value: cursor.day()?, digits })
}
