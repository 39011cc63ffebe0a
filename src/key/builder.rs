//! Building a key without writing its text.

use std::path::PathBuf;

use super::definition::{Key, Kind, MAX_COLUMN, SPACES, TierItem, Unit, column_index};
use crate::error::{Error, Result};
use crate::format::Column;

/// A key starts ascending, with its column's type, and the last type that it is given counts. Names
/// and values are taken as they are, apart from spaces around them: `*`, `|`, `@` and commas mean
/// nothing here. A key that cannot be used, as with a value listed twice, is refused by the job.
///
/// ```
/// use tiersort::Key;
///
/// let from_data = ["*", "@home", "a|b"];
/// let key = Key::named("team")?.tiers(from_data).joined_tier(["qa", "test"]).rest_tier();
/// assert_eq!(key.to_string(), r"team=\*,\@home,a\|b,qa|test,*");
/// # Ok::<(), tiersort::Error>(())
/// ```
impl Key {
    /// The column, field or dotted path with this name, even if the name is a number.
    ///
    /// # Errors
    /// If the name is blank.
    pub fn named(name: impl AsRef<str>) -> Result<Self> {
        let name = trimmed(name);
        if name.is_empty() {
            return Err(Error::usage("the key has no column").note("give it a name or a number"));
        }
        Ok(Self::of(Column { name, index: None }))
    }

    /// The column at this place, counted from 1.
    ///
    /// # Errors
    /// If the number is 0, or above 1,048,576.
    pub fn numbered(number: usize) -> Result<Self> {
        let Some(index) = column_index(number) else {
            return Err(Error::usage(format!("there is no column number {number}"))
                .note(format!("columns count from 1 to {MAX_COLUMN}")));
        };
        Ok(Self::of(Column { name: number.to_string(), index: Some(index) }))
    }

    /// Text in byte order, whatever the column holds, like `:text`.
    #[must_use]
    pub fn text(self) -> Self {
        self.with_kind(Kind::Text)
    }

    /// Ignores letter case in text and versions, like `:nocase`.
    #[must_use]
    pub fn nocase(mut self) -> Self {
        if self.kind == Kind::Inferred {
            self.kind = Kind::Text;
        }
        self.style.nocase = self.kind.has_letter_case();
        Self { text: None, ..self }
    }

    /// Text in which runs of digits compare as numbers, like `:natural`. It goes with
    /// [`alpha`](Self::alpha) too.
    #[must_use]
    pub fn natural(self) -> Self {
        let mut key = if self.kind == Kind::Alpha { self.alpha() } else { self.text() };
        key.style.natural = true;
        key
    }

    /// Text in the order of a dictionary, like `:alpha`.
    #[must_use]
    pub fn alpha(self) -> Self {
        self.with_kind(Kind::Alpha)
    }

    /// Numbers, like `:num`.
    #[must_use]
    pub fn number(self) -> Self {
        self.with_kind(Kind::Number)
    }

    /// Dates and times, like `:date`.
    #[must_use]
    pub fn date(self) -> Self {
        self.with_kind(Kind::Date(None))
    }

    /// Dates and times cut down to the second, like `:second`.
    #[must_use]
    pub fn second(self) -> Self {
        self.with_kind(Kind::Date(Some(Unit::Second)))
    }

    /// Dates and times cut down to the minute, like `:minute`.
    #[must_use]
    pub fn minute(self) -> Self {
        self.with_kind(Kind::Date(Some(Unit::Minute)))
    }

    /// Dates and times cut down to the hour, like `:hour`.
    #[must_use]
    pub fn hour(self) -> Self {
        self.with_kind(Kind::Date(Some(Unit::Hour)))
    }

    /// Dates and times cut down to the day, like `:day`.
    #[must_use]
    pub fn day(self) -> Self {
        self.with_kind(Kind::Date(Some(Unit::Day)))
    }

    /// Dates and times cut down to the month, like `:month`.
    #[must_use]
    pub fn month(self) -> Self {
        self.with_kind(Kind::Date(Some(Unit::Month)))
    }

    /// Dates and times cut down to the year, like `:year`.
    #[must_use]
    pub fn year(self) -> Self {
        self.with_kind(Kind::Date(Some(Unit::Year)))
    }

    /// Sizes such as `1.5G`, like `:size`.
    #[must_use]
    pub fn size(self) -> Self {
        self.with_kind(Kind::Size)
    }

    /// Durations such as `1h30m`, like `:duration`.
    #[must_use]
    pub fn duration(self) -> Self {
        self.with_kind(Kind::Duration)
    }

    /// IP addresses, like `:ip`.
    #[must_use]
    pub fn ip(self) -> Self {
        self.with_kind(Kind::Ip)
    }

    /// Versions such as `v1.2.0-rc1`, like `:version`.
    #[must_use]
    pub fn version(self) -> Self {
        self.with_kind(Kind::Version)
    }

    /// Nested levels, like `:class`. The key's tiers are the levels, from the highest; without any
    /// they are upper, middle and lower.
    #[must_use]
    pub fn class(self) -> Self {
        self.with_kind(Kind::Class)
    }

    /// Adds a tier for each of `values`, first to last.
    #[must_use]
    pub fn tiers(self, values: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let tier = |value| TierItem::Values(vec![Some(trimmed(value))]);
        self.with_items(values.into_iter().map(tier))
    }

    /// Adds one tier that holds all of `values`, like `a|b`.
    #[must_use]
    pub fn joined_tier(self, values: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let values = values.into_iter().map(|value| Some(trimmed(value))).collect();
        self.with_items([TierItem::Values(values)])
    }

    /// Adds the tier of every value that is not listed, like `*`.
    #[must_use]
    pub fn rest_tier(self) -> Self {
        self.with_items([TierItem::Values(vec![None])])
    }

    /// Adds the tiers that a file lists, one a line, like `@FILE`. The job reads the file.
    #[must_use]
    pub fn tier_file(self, path: impl Into<PathBuf>) -> Self {
        self.with_items([TierItem::File(path.into())])
    }

    /// Reverses the order, like `:desc`.
    #[must_use]
    pub fn descending(self) -> Self {
        Self { text: None, descending: true, ..self }
    }

    /// Puts missing values first, like `:missing-first`. Text, tiers and classes have none.
    #[must_use]
    pub fn missing_first(self) -> Self {
        Self { text: None, missing_first: true, ..self }
    }

    /// It keeps of its style and its list what `kind` has a use for.
    pub(super) fn with_kind(mut self, kind: Kind) -> Self {
        self.style.nocase &= kind.has_letter_case();
        self.style.natural &= kind == Kind::Alpha;
        self.items.retain(|_| matches!(kind, Kind::Class | Kind::Tiers));
        Self { text: None, kind, ..self }
    }

    pub(super) fn with_items(self, more: impl IntoIterator<Item = TierItem>) -> Self {
        let mut key =
            if self.kind == Kind::Class { self.class() } else { self.with_kind(Kind::Tiers) };
        key.items.extend(more);
        key
    }
}

/// Cells are trimmed, so a name or value with spaces around it would match none.
fn trimmed(text: impl AsRef<str>) -> String {
    text.as_ref().trim_matches(SPACES).into()
}
