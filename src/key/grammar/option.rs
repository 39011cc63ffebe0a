//! The words that can follow a key's column.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyOption {
    Num,
    Date,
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
    pub const ALL: [Self; 12] = [
        Self::Num,
        Self::Date,
        Self::Size,
        Self::Duration,
        Self::Ip,
        Self::Version,
        Self::Alpha,
        Self::Natural,
        Self::Nocase,
        Self::Class,
        Self::Desc,
        Self::MissingFirst,
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|option| option.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Num => "num",
            Self::Date => "date",
            Self::Size => "size",
            Self::Duration => "duration",
            Self::Ip => "ip",
            Self::Version => "version",
            Self::Alpha => "alpha",
            Self::Natural => "natural",
            Self::Nocase => "nocase",
            Self::Class => "class",
            Self::Desc => "desc",
            Self::MissingFirst => "missing-first",
        }
    }

    /// `k=hi,lo:desc` is refused as a slip, but `k=y,x:size` lists the value `x:size`. A new option
    /// has to say yes here, or it would break keys that scripts already have.
    pub fn may_end_a_tier(self) -> bool {
        match self {
            Self::Num | Self::Date | Self::Natural | Self::Nocase | Self::Class | Self::Desc => {
                false
            }
            Self::Size | Self::Duration | Self::Ip | Self::Version => true,
            Self::Alpha | Self::MissingFirst => true,
        }
    }
}
