//! What a time's text said of its zone and year. Mixing some of these can give a wrong order.

/// A set of facts about one time, or about any of several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TimeFacts(pub u8);

impl TimeFacts {
    pub const NONE: Self = Self(0);
    /// It has an offset, or is an epoch.
    pub const OFFSET: Self = Self(1);
    /// It has a time of day and no offset, and no zone was given.
    pub const NO_OFFSET: Self = Self(2);
    pub const YEAR: Self = Self(4);
    /// It has no year, and none was given.
    pub const NO_YEAR: Self = Self(8);
    /// These two come only with `NO_YEAR`.
    pub const JANUARY: Self = Self(16);
    pub const DECEMBER: Self = Self(32);
    /// It is a time of day or a weekday alone, which no year can place among dates.
    pub const NO_DATE: Self = Self(64);
}
