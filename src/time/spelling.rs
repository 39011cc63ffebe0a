//! Spellings beyond RFC 3339 that have one meaning: the year has four digits, and either comes
//! first or goes with a month's name.

use jiff::civil::{Date, DateTime, ISOWeekDate, Time, Weekday};
use jiff::tz::Offset;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

pub fn parse(text: &[u8]) -> Option<(DateTime, Offset)> {
    Spelling(text).whole()
}

/// The text that is still to be read.
#[derive(Clone, Copy)]
struct Spelling<'a>(&'a [u8]);

impl<'a> Spelling<'a> {
    fn whole(mut self) -> Option<(DateTime, Offset)> {
        self.attempt(|it| it.name(&WEEKDAYS));
        let date = (self.attempt(Self::year_first))
            .or_else(|| self.attempt(Self::day_first))
            .or_else(|| self.attempt(Self::month_first));
        let Some(date) = date else { return self.year_last() };
        self.skip(b" ,:T_");
        // ISO 8601 calls the end of a day 24:00.
        let end_of_day = self.eat("24:00:00") || self.eat("24:00");
        let date = if end_of_day { date.tomorrow().ok()? } else { date };
        let time = if end_of_day || self.0.is_empty() { Time::midnight() } else { self.time()? };
        let offset = self.offset()?;
        self.0.is_empty().then(|| (date.to_datetime(time), offset))
    }

    /// As `date` and `ctime` write it: `Mar  5 10:00:00 UTC 2024`.
    fn year_last(mut self) -> Option<(DateTime, Offset)> {
        let (month, day, time, offset) =
            (self.name(&MONTHS)?, self.day()?, self.time()?, self.offset()?);
        self.skip(b" ");
        let date = Date::new(self.number(4..=4)?, month as i8, day).ok()?;
        self.0.is_empty().then(|| (date.to_datetime(time), offset))
    }

    fn year_first(&mut self) -> Option<Date> {
        let year = self.number(4..=4)?;
        let separator = *self.0.first().filter(|it| b"-/. ".contains(it))?;
        self.skip(&[separator]);
        if self.eat("W") {
            let (week, day) =
                (self.number(2..=2)?, if self.eat("-") { self.number(1..=1)? } else { 1 });
            let day = Weekday::from_monday_one_offset(day as i8).ok()?;
            return Some(ISOWeekDate::new(year, week as i8, day).ok()?.date());
        }
        if separator == b'-'
            && let Some(day) = self.attempt(|it| it.number(3..=3))
        {
            return Date::new(year, 1, 1).ok()?.with().day_of_year(day).build().ok();
        }
        let month = self.attempt(|it| it.number(1..=2)).or_else(|| self.name(&MONTHS))?;
        let month_alone = self.0.is_empty() && separator == b'-';
        self.skip(&[separator]);
        Date::new(year, month as i8, if month_alone { 1 } else { self.number(1..=2)? as i8 }).ok()
    }

    fn day_first(&mut self) -> Option<Date> {
        let (day, month) = (self.day()?, self.name(&MONTHS)?);
        Date::new(self.number(4..=4)?, month as i8, day).ok()
    }

    fn month_first(&mut self) -> Option<Date> {
        let (month, day) = (self.name(&MONTHS)?, self.day()?);
        Date::new(self.number(4..=4)?, month as i8, day).ok()
    }

    fn day(&mut self) -> Option<i8> {
        let day = self.number(1..=2)?;
        let _ = ["st", "nd", "rd", "th"].iter().any(|ending| self.eat(ending));
        self.skip(b" ,.-/");
        Some(day as i8)
    }

    fn time(&mut self) -> Option<Time> {
        let mut hour = self.number(1..=2)?;
        let has_minutes = self.eat(":");
        let minute = if has_minutes { self.number(2..=2)? } else { 0 };
        let (mut second, mut nanoseconds) = (0, 0);
        if self.eat(":") {
            second = self.number(2..=2)?;
            if self.eat(".") || self.eat(",") {
                let digits = self.take(u8::is_ascii_digit);
                let (nine, finer) = digits.split_at(digits.len().min(9));
                // Rounding would make different instants equal.
                finer.iter().all(|&digit| digit == b'0').then_some(())?;
                nanoseconds = (0..9).fold(0, |sum, at| {
                    10 * sum + i32::from(nine.get(at).map_or(0, |it| it - b'0'))
                });
            }
        }
        self.skip(b" ");
        let afternoon = self.eat("pm");
        if afternoon || self.eat("am") {
            hour = (1..=12).contains(&hour).then_some(hour % 12 + 12 * i16::from(afternoon))?;
        } else if !has_minutes {
            return None;
        }
        Time::new(hour as i8, minute as i8, second as i8, nanoseconds).ok()
    }

    fn offset(&mut self) -> Option<Offset> {
        self.skip(b" ");
        let _ = ["Z", "UTC", "GMT"].iter().any(|name| self.eat(name));
        let sign = if self.eat("-") { -1 } else { i32::from(self.eat("+")) };
        if sign == 0 {
            return Some(Offset::UTC);
        }
        let (hours, minutes) = match self.attempt(|it| it.number(4..=4)) {
            Some(both) => (both / 100, both % 100),
            None => (self.number(1..=2)?, if self.eat(":") { self.number(2..=2)? } else { 0 }),
        };
        let seconds = sign * (3600 * i32::from(hours) + 60 * i32::from(minutes));
        Offset::from_seconds(seconds).ok().filter(|_| minutes < 60)
    }

    /// The number from 1 of a name, in full or cut to three letters or more.
    fn name(&mut self, names: &[&str]) -> Option<i16> {
        let word = self.take(u8::is_ascii_alphabetic);
        let is_meant = |name: &&str| {
            name.as_bytes().get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word))
        };
        self.skip(b" ,.-/");
        names.iter().position(is_meant).filter(|_| word.len() >= 3).map(|at| at as i16 + 1)
    }

    fn number(&mut self, digits: std::ops::RangeInclusive<usize>) -> Option<i16> {
        let text = self.take(u8::is_ascii_digit);
        digits
            .contains(&text.len())
            .then(|| text.iter().fold(0, |sum, digit| 10 * sum + i16::from(digit - b'0')))
    }

    /// Moves on only if `read` succeeds.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut copy = *self;
        read(&mut copy).inspect(|_| *self = copy)
    }

    fn eat(&mut self, word: &str) -> bool {
        let found = self
            .0
            .split_at_checked(word.len())
            .filter(|(it, _)| it.eq_ignore_ascii_case(word.as_bytes()));
        found.map(|(_, rest)| self.0 = rest).is_some()
    }

    fn skip(&mut self, bytes: &[u8]) {
        self.take(|byte| bytes.contains(byte));
    }

    fn take(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        let taken;
        (taken, self.0) = self.0.split_at(self.0.iter().take_while(|byte| wanted(byte)).count());
        taken
    }
}
