//! The decimal mark.

use crate::error::Error;
use crate::names::named;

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

named!(Decimal, "decimal mark", { Point => "point", Comma => "comma" });

impl Decimal {
    #[inline(always)]
    pub(crate) fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }

    #[inline(always)]
    pub(super) fn byte(self) -> u8 {
        match self {
            Self::Point => b'.',
            Self::Comma => b',',
        }
    }

    pub(crate) fn either(fits: impl Fn(Self) -> bool) -> bool {
        fits(Self::Point) || fits(Self::Comma)
    }

    /// The mark that fits, if the other does not.
    pub(crate) fn only(fits: impl Fn(Self) -> bool) -> Option<Self> {
        Self::ALL.iter().copied().find(|&mark| fits(mark) && !fits(mark.other()))
    }

    /// The message for a `subject` that would be `noun` if the key had the other mark.
    pub(super) fn mismatch(self, subject: &str, noun: &str) -> Error {
        let other = self.other();
        Error::bad_input(format!("{subject} is not {noun} with a decimal {self}"))
            .note(format!("if the whole column is written this way, it needs --decimal {other}"))
    }
}
