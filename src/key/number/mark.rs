//! The decimal mark.

use super::is_number;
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

    /// The mark that `value` must have, if it is a number under only one.
    pub(crate) fn shown_by(value: &[u8]) -> Option<Self> {
        Self::only(|mark| is_number(value, mark))
    }

    pub(crate) fn either(fits: impl Fn(Self) -> bool) -> bool {
        fits(Self::Point) || fits(Self::Comma)
    }

    /// The mark that fits, if the other does not.
    pub(crate) fn only(fits: impl Fn(Self) -> bool) -> Option<Self> {
        Self::ALL.iter().copied().find(|&mark| fits(mark) && !fits(mark.other()))
    }
}
