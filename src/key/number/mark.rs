//! The decimal mark.

use std::fmt;
use std::str::FromStr;

use super::is_number;
use crate::error::{Error, Result, quoted};

/// The mark between a number's whole part and its fraction. It is parsed from, and displays as,
/// `point` or `comma`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

impl Decimal {
    const ALL: [Self; 2] = [Self::Point, Self::Comma];

    #[inline(always)]
    pub(crate) fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Point => "point",
            Self::Comma => "comma",
        }
    }

    #[inline(always)]
    pub(super) fn byte(self) -> u8 {
        match self {
            Self::Point => b'.',
            Self::Comma => b',',
        }
    }

    /// The mark that `value` must have, if it is a number under only one.
    pub(crate) fn shown_by(value: &[u8]) -> Option<Self> {
        Self::only(|mark| is_number(value, mark))
    }

    pub(crate) fn either(fits: impl Fn(Self) -> bool) -> bool {
        Self::ALL.into_iter().any(fits)
    }

    /// The mark that fits, if the other does not.
    pub(crate) fn only(fits: impl Fn(Self) -> bool) -> Option<Self> {
        Self::ALL.into_iter().find(|&mark| fits(mark) && !fits(mark.other()))
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Decimal {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|mark| mark.name() == name).ok_or_else(|| {
            Error::usage(format!("{} is not a decimal mark", quoted(name)))
                .note("the marks are point and comma")
        })
    }
}
