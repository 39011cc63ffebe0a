//! A key as the user asks for it: a column, a type and a direction.

use std::path::{Path, PathBuf};

use crate::format::Column;

/// One key of an [`Order`](crate::Order): parsed from `COLUMN[:OPTION]...[=TIERS]`, or built from
/// [`Key::named`] or [`Key::numbered`].
///
/// | key | meaning |
/// |---|---|
/// | `severity=critical,high,low` | tiers, first to last |
/// | `title=teacher\|doctor,*` | a bar joins values; `*` is every other value |
/// | `1=@genome.fai` | the first column, by the tiers in a file |
/// | `amount`, `seen:desc` | by the column's type, such as numbers, dates or text |
/// | `host:text`, `host:nocase`, `host:natural`, `name:alpha` | text |
/// | `latency:num:desc`, `seen:date`, `grade:class` | numbers, dates, nested levels |
/// | `seen:hour`, `seen:day` | dates cut down to a unit, from `:second` to `:year` |
/// | `used:size`, `took:duration`, `peer:ip`, `tag:version` | `1.5G`, `1h30m`, `10.0.0.9`, `v1.2` |
/// | `score:num:missing-first` | missing values first, not last |
///
/// A backslash makes the next character literal. A key displays as text that parses to the same
/// key, so long as the paths of its tier files are UTF-8.
///
/// ```
/// use tiersort::Key;
///
/// let parsed: Key = "latency:num:desc".parse()?;
/// let built = Key::named("latency")?.number().descending();
/// assert_eq!(built.to_string(), parsed.to_string());
/// assert!("latency:fast".parse::<Key>().is_err());
/// # Ok::<(), tiersort::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Key {
    /// The text that the key was parsed from, unless it has been changed since.
    pub(super) text: Option<String>,
    pub(crate) column: Column,
    pub(super) kind: Kind,
    /// Only text has one, and a version its `nocase`.
    pub(super) style: TextStyle,
    /// The tiers, or the levels of a class. A class with none has the usual levels.
    pub(super) items: Vec<TierItem>,
    pub(crate) descending: bool,
    pub(super) missing_first: bool,
}

/// What is trimmed from names and values, as it is from the cells that they will meet.
pub const SPACES: [char; 2] = [' ', '\t'];

pub const MAX_COLUMN: usize = 1 << 20;

/// The index of the column that users call `number`.
pub fn column_index(number: usize) -> Option<usize> {
    (1..=MAX_COLUMN).contains(&number).then(|| number - 1)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// That of the column's sampled values.
    Inferred,
    Text,
    Alpha,
    Number,
    /// With the unit that it is cut down to.
    Date(Option<Unit>),
    Size,
    Duration,
    Ip,
    Version,
    Class,
    Tiers,
}

/// A unit of the calendar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Second,
    Minute,
    Hour,
    Day,
    Month,
    Year,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TextStyle {
    pub nocase: bool,
    pub natural: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TierItem {
    /// One tier. `None` stands for every value that is not listed.
    Values(Vec<Option<String>>),
    File(PathBuf),
}

impl Kind {
    /// The other types ignore it anyway.
    pub fn has_letter_case(self) -> bool {
        matches!(self, Self::Text | Self::Alpha | Self::Version)
    }

    pub fn has_missing_values(self) -> bool {
        self.has_decimal_mark() || matches!(self, Self::Date(_) | Self::Ip | Self::Version)
    }

    pub fn has_decimal_mark(self) -> bool {
        matches!(self, Self::Inferred | Self::Number | Self::Size | Self::Duration)
    }
}

impl Key {
    pub(super) fn of(column: Column) -> Self {
        Self {
            text: None,
            column,
            kind: Kind::Inferred,
            style: TextStyle::default(),
            items: Vec::new(),
            descending: false,
            missing_first: false,
        }
    }

    /// Whether `--locale` gives it the order of a dictionary. `:text` alone stays in byte order.
    pub(super) fn follows_locale(&self) -> bool {
        self.is_text() && (self.kind, self.style) != (Kind::Text, TextStyle::default())
    }

    pub(crate) fn tier_files(&self) -> impl Iterator<Item = &Path> {
        self.items.iter().filter_map(|item| match item {
            TierItem::File(path) => Some(path.as_path()),
            TierItem::Values(_) => None,
        })
    }

    pub(crate) fn lists_nothing(&self) -> bool {
        self.kind != Kind::Tiers
    }

    /// Whether it lists tiers, none of which is `*`.
    pub(crate) fn lists_some_values(&self) -> bool {
        let has_rest =
            |item: &TierItem| matches!(item, TierItem::Values(values) if values.contains(&None));
        self.kind == Kind::Tiers && !self.items.iter().any(has_rest)
    }

    /// For a date key, the ascending one of the same column that cuts no time down.
    pub(crate) fn whole_times(&self) -> Option<Self> {
        let whole = || Self { kind: Kind::Date(None), ..Self::of(self.column.clone()) };
        matches!(self.kind, Kind::Date(_)).then(whole)
    }

    /// Whether any value fits the key, so that none is evidence of the right column.
    pub(crate) fn is_text(&self) -> bool {
        matches!(self.kind, Kind::Inferred | Kind::Text | Kind::Alpha)
    }

    /// The key for making groups. Values are equal only if their text is, so it needs no type.
    pub(crate) fn for_grouping(&self) -> Self {
        if self.kind != Kind::Inferred {
            return self.clone();
        }
        Self { kind: Kind::Text, missing_first: false, ..self.clone() }
    }

    /// The same key in the other direction. Missing values stay where they were.
    pub(crate) fn reversed(&self) -> Self {
        Self { text: None, descending: !self.descending, ..self.clone() }
    }
}
