//! The public description of a table's order.

use crate::key::{Decimal, Key, ValueOptions};

/// How records and cells are written down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Cells parted by a comma, semicolon, bar or tab. Quoted cells may span lines.
    Csv,
    /// Cells parted by tabs, one record a line. A quote protects nothing.
    Tsv,
    /// Cells parted by runs of spaces and tabs, as in awk.
    Words,
    /// One JSON object a line.
    Jsonl,
}

/// The keys to order a table or log by, and how to read it. What is not set is detected.
///
/// ```
/// use tiersort::{Format, Order};
///
/// let order = Order::new(["severity=high,low".parse()?, "score:num:desc".parse()?])
///     .format(Format::Csv)
///     .limit_per_tier(10);
/// # Ok::<(), tiersort::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Order {
    pub(crate) keys: Vec<Key>,
    pub(crate) format: Option<Format>,
    pub(crate) delimiter: Option<u8>,
    pub(crate) header: Option<bool>,
    pub(crate) record_start: Option<String>,
    pub(crate) values: ValueOptions,
    pub(crate) labels: Option<Vec<String>>,
    pub(crate) unique: bool,
    pub(crate) limit_per_tier: Option<u64>,
    pub(crate) top: Option<u64>,
}

impl Order {
    /// Orders by the first key, then by the second among equals, and so on.
    pub fn new(keys: impl IntoIterator<Item = Key>) -> Self {
        Self {
            keys: keys.into_iter().collect(),
            format: None,
            delimiter: None,
            header: None,
            record_start: None,
            values: ValueOptions::default(),
            labels: None,
            unique: false,
            limit_per_tier: None,
            top: None,
        }
    }

    /// Reads the input in this format.
    pub fn format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Parts cells at this ASCII character.
    pub fn delimiter(self, delimiter: u8) -> Self {
        Self { delimiter: Some(delimiter), ..self }
    }

    /// With columns by number: whether each input's first record is a header.
    pub fn header(self, header: bool) -> Self {
        Self { header: Some(header), ..self }
    }

    /// A line that does not match this [`regex`](https://docs.rs/regex) pattern belongs to the
    /// record above it. Implies [`Format::Words`].
    pub fn record_start(self, pattern: impl Into<String>) -> Self {
        Self { record_start: Some(pattern.into()), ..self }
    }

    /// The decimal mark of every `num` key.
    pub fn decimal(mut self, mark: Decimal) -> Self {
        self.values.decimal = Some(mark);
        self
    }

    /// A `strptime` pattern, such as `%d/%m/%Y`, for `date` keys.
    pub fn date_format(mut self, pattern: impl Into<String>) -> Self {
        self.values.date_format = Some(pattern.into());
        self
    }

    /// The zone of times that have no offset: an IANA name such as `Europe/Paris`, or an offset
    /// such as `+02:00`. Default: UTC.
    pub fn zone(mut self, zone: impl Into<String>) -> Self {
        self.values.zone = Some(zone.into());
        self
    }

    /// Puts times that have no year into the twelve months from `YYYY` or `YYYY-MM` on.
    pub fn year(mut self, start: impl Into<String>) -> Self {
        self.values.year = Some(start.into());
        self
    }

    /// The language whose alphabet `alpha` keys follow, such as `sv`.
    pub fn locale(mut self, locale: impl Into<String>) -> Self {
        self.values.locale = Some(locale.into());
        self
    }

    /// Adds a mark for a missing value, such as `-`, to the keys that read numbers, dates, sizes,
    /// durations, addresses and versions.
    pub fn missing(mut self, mark: impl Into<String>) -> Self {
        self.values.missing.push(mark.into());
        self
    }

    /// One label per tier of the first key, written in place of that cell's value.
    pub fn relabel(self, labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { labels: Some(labels.into_iter().map(Into::into).collect()), ..self }
    }

    /// Keeps only the first of the records with equal keys. [`check`](crate::check) then takes
    /// equal neighbours to be out of order.
    pub fn unique(self, unique: bool) -> Self {
        Self { unique, ..self }
    }

    /// Keeps only the first `count` records of each tier of the first key.
    pub fn limit_per_tier(self, count: u64) -> Self {
        Self { limit_per_tier: Some(count), ..self }
    }

    /// For [`count`](crate::count): only the `count` most frequent keys, the most frequent first.
    pub fn top(self, count: u64) -> Self {
        Self { top: Some(count), ..self }
    }
}
