//! What the text of a time says, and what it leaves open.

use std::fmt;
use std::ops::BitOr;

use super::names::MONTH_NAMES;

/// A set of properties of one time, or of all the times of a key. Some of them cannot be mixed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct TimeShape(u32);

/// The names of the properties that come before the months.
const NAMES: [&str; 6] = ["offset", "no-offset", "year", "no-year", "no-date", "repeated-hour"];

impl TimeShape {
    pub const NONE: Self = Self(0);
    /// The time has an offset, or is a Unix time.
    pub const OFFSET: Self = Self(1);
    /// The time has a time of day and no offset, and no zone was given.
    pub const NO_OFFSET: Self = Self(2);
    pub const YEAR: Self = Self(4);
    /// The time has no year, and none was given.
    pub const NO_YEAR: Self = Self(8);
    /// The time is a time of day or a weekday alone, which no year can place among dates.
    pub const NO_DATE: Self = Self(16);
    /// The zone's clocks show this time twice, and it has no offset to say which is meant.
    pub const REPEATED_HOUR: Self = Self(32);
    pub const JANUARY: Self = Self::month(1);
    pub const DECEMBER: Self = Self::month(12);

    /// The time is in this month, from 1 to 12, and nothing says in which month its log begins.
    pub const fn month(month: u8) -> Self {
        Self(Self::REPEATED_HOUR.0 << month)
    }

    #[inline(always)]
    pub fn has(self, other: Self) -> bool {
        other.without(self) == Self::NONE
    }

    #[inline(always)]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Each property by itself.
    pub fn properties(self) -> impl Iterator<Item = Self> {
        (0..u32::BITS).map(|bit| Self(1 << bit)).filter(move |&one| self.has(one))
    }
}

impl BitOr for TimeShape {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl fmt::Display for TimeShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = NAMES.iter().chain(&MONTH_NAMES).enumerate();
        let own = names.filter(|(bit, _)| self.has(Self(1 << bit)));
        f.write_str(&own.map(|(_, name)| *name).collect::<Vec<_>>().join(" "))
    }
}
