//! The words that can follow a key's column.

use crate::key::definition::Unit;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyOption {
    Text,
    Num,
    Date,
    Bucket(Unit),
    Size,
    Duration,
    Ip,
    Version,
    Alpha,
    Natural,
    Nocase,
    Class,
    Desc,
    MissingFirst,
}

impl KeyOption {
    pub const ALL: [(Self, &str); 19] = [
        (Self::Text, "text"),
        (Self::Num, "num"),
        (Self::Date, "date"),
        (Self::Bucket(Unit::Second), "second"),
        (Self::Bucket(Unit::Minute), "minute"),
        (Self::Bucket(Unit::Hour), "hour"),
        (Self::Bucket(Unit::Day), "day"),
        (Self::Bucket(Unit::Month), "month"),
        (Self::Bucket(Unit::Year), "year"),
        (Self::Size, "size"),
        (Self::Duration, "duration"),
        (Self::Ip, "ip"),
        (Self::Version, "version"),
        (Self::Alpha, "alpha"),
        (Self::Natural, "natural"),
        (Self::Nocase, "nocase"),
        (Self::Class, "class"),
        (Self::Desc, "desc"),
        (Self::MissingFirst, "missing-first"),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find_map(|(option, own)| (own == name).then_some(option))
    }

    pub fn name(self) -> &'static str {
        Self::ALL.iter().find(|(option, _)| *option == self).expect("every option is listed").1
    }

    /// `k=hi,lo:desc` is refused as a slip, but `k=y,x:size` lists the value `x:size`. A new option
    /// has to say yes here, or it would break keys that scripts already have.
    pub fn may_end_a_tier(self) -> bool {
        match self {
            Self::Num | Self::Date | Self::Natural | Self::Nocase | Self::Class | Self::Desc => {
                false
            }
            Self::Size | Self::Duration | Self::Ip | Self::Version => true,
            Self::Text | Self::Bucket(_) | Self::Alpha | Self::MissingFirst => true,
        }
    }
}
