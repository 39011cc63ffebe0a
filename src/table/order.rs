//! The public description of a table's order.

use std::path::PathBuf;

use crate::format::Format;
use crate::key::{Condition, Decimal, Key, Test, ValueOptions};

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
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Order {
    pub(crate) keys: Vec<Key>,
    pub(crate) reverse: bool,
    pub(crate) extracts: Vec<String>,
    pub(crate) format: Option<Format>,
    pub(crate) delimiter: Option<u8>,
    pub(crate) quote: Option<u8>,
    pub(crate) escape: Option<u8>,
    pub(crate) zero_terminated: bool,
    pub(crate) header: Option<bool>,
    pub(crate) header_lines: Option<u64>,
    pub(crate) comments: Vec<String>,
    pub(crate) footer_start: Option<String>,
    pub(crate) record_start: Option<String>,
    pub(crate) values: ValueOptions,
    pub(crate) labels: Option<Vec<String>>,
    pub(crate) with_filename: bool,
    pub(crate) since: Option<String>,
    pub(crate) until: Option<String>,
    pub(crate) assume_sorted: bool,
    pub(crate) only: Vec<Condition>,
    pub(crate) greps: Vec<String>,
    pub(crate) included: Option<PathBuf>,
    pub(crate) excluded: Option<PathBuf>,
    pub(crate) unique: bool,
    pub(crate) limit_per_tier: Option<u64>,
    pub(crate) group: Option<usize>,
    pub(crate) top: Option<u64>,
}

impl Order {
    /// Orders by the first key, then by the second among equals, and so on.
    ///
    /// With no key it orders by the whole record, and the format is [`Format::Lines`] by default.
    /// Flag: `--key`.
    pub fn new(keys: impl IntoIterator<Item = Key>) -> Self {
        Self { keys: keys.into_iter().collect(), ..Self::default() }
    }

    /// Reverses every key. Records with equal keys still keep their input order. Flag: `--reverse`.
    pub fn reverse(self, reverse: bool) -> Self {
        Self { reverse, ..self }
    }

    /// Makes each named group of this [`regex`](https://docs.rs/regex) pattern a column, taken from
    /// the record's text as it stands. Call it again for more patterns. Flag: `--extract`.
    pub fn extract(mut self, pattern: impl Into<String>) -> Self {
        self.extracts.push(pattern.into());
        self
    }

    /// Reads the input in this format. Flag: `--format`.
    pub fn format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Parts cells at this ASCII character. Flag: `--delimiter`.
    pub fn delimiter(self, delimiter: u8) -> Self {
        Self { delimiter: Some(delimiter), ..self }
    }

    /// The ASCII character that cells are quoted with, in place of `"`. Implies [`Format::Csv`].
    /// Flag: `--quote`.
    pub fn quote(self, quote: u8) -> Self {
        Self { quote: Some(quote), ..self }
    }

    /// In csv and tsv, this ASCII character makes the next byte literal, in or out of quotes.
    /// Flag: `--escape`.
    pub fn escape(self, escape: u8) -> Self {
        Self { escape: Some(escape), ..self }
    }

    /// Records end with a NUL byte, not with a line end. Flag: `--zero-terminated`.
    pub fn zero_terminated(self, zero_terminated: bool) -> Self {
        Self { zero_terminated, ..self }
    }

    /// Whether each input's first record is a header. With columns by name, `true` makes the first
    /// line past the comments the header if it has those names, whatever follows.
    /// Flag: `--header` or `--no-header`.
    pub fn header(self, header: bool) -> Self {
        Self { header: Some(header), ..self }
    }

    /// The first `count` lines of each input stay on top, and the records follow. Named columns are
    /// looked up among them. Flag: `--header-lines`.
    pub fn header_lines(self, count: u64) -> Self {
        Self { header_lines: Some(count), ..self }
    }

    /// Leading lines that start with `prefix` stay on top, as `#` lines do. Call it again for more.
    /// Flag: `--comment`.
    pub fn comment(mut self, prefix: impl Into<String>) -> Self {
        self.comments.push(prefix.into());
        self
    }

    /// The first record whose first line matches this pattern, and all of its file after it, stay
    /// at the bottom as they are. [`split`](crate::split) and the keyed form refuse it.
    /// Flag: `--footer-start`.
    pub fn footer_start(self, pattern: impl Into<String>) -> Self {
        Self { footer_start: Some(pattern.into()), ..self }
    }

    /// A line that does not match this [`regex`](https://docs.rs/regex) pattern belongs to the
    /// record above it. It goes with [`Format::Words`] and [`Format::Log`]. Flag: `--record-start`.
    pub fn record_start(self, pattern: impl Into<String>) -> Self {
        Self { record_start: Some(pattern.into()), ..self }
    }

    /// The decimal mark of every `num`, `size` and `duration` key. Default: told for each key from
    /// its first values. Flag: `--decimal`.
    pub fn decimal(mut self, mark: Decimal) -> Self {
        self.values.decimal = Some(mark);
        self
    }

    /// A `strptime` pattern, such as `%d/%m/%Y`, for `date` keys. Flag: `--date-format`.
    pub fn date_format(mut self, pattern: impl Into<String>) -> Self {
        self.values.date_format = Some(pattern.into());
        self
    }

    /// The zone of times that have no offset: an IANA name such as `Europe/Paris`, or an offset
    /// such as `+02:00`. Default: UTC. Flag: `--zone`.
    pub fn zone(mut self, zone: impl Into<String>) -> Self {
        self.values.zone = Some(zone.into());
        self
    }

    /// Puts times that have no year into the twelve months from `YYYY` or `YYYY-MM` on.
    /// Flag: `--year`.
    pub fn year(mut self, start: impl Into<String>) -> Self {
        self.values.year = Some(start.into());
        self
    }

    /// The language whose alphabet `alpha` keys follow, such as `sv`. Flag: `--locale`.
    pub fn locale(mut self, locale: impl Into<String>) -> Self {
        self.values.locale = Some(locale.into());
        self
    }

    /// Adds a mark for a missing value, such as `-`, to the keys that read numbers, dates, sizes,
    /// durations, addresses and versions. Flag: `--missing`.
    pub fn missing(mut self, mark: impl Into<String>) -> Self {
        self.values.missing.push(mark.into());
        self
    }

    /// One label per tier of the first key, written in place of that cell's value.
    /// Flag: `--relabel`.
    pub fn relabel(self, labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { labels: Some(labels.into_iter().map(Into::into).collect()), ..self }
    }

    /// Puts the input's name and a colon before each line, as grep does. It goes with logs, words
    /// and lines. Flag: `--with-filename`.
    pub fn with_filename(self, with_filename: bool) -> Self {
        Self { with_filename, ..self }
    }

    /// Keeps only the records from this time on, by the first date key or else the column `time`.
    ///
    /// It is read as a cell would be, with [`Self::zone`] and [`Self::year`]. A record with no time
    /// is left out.
    /// Flag: `--since`.
    pub fn since(self, time: impl Into<String>) -> Self {
        Self { since: Some(time.into()), ..self }
    }

    /// Like [`Self::since`], for the records before this time. Flag: `--until`.
    pub fn until(self, time: impl Into<String>) -> Self {
        Self { until: Some(time.into()), ..self }
    }

    /// Keeps only the records that are in one of the tiers that `tiers` lists, such as
    /// `level=fatal,error`. Call it again for more conditions, which all have to hold.
    /// Flag: `--only`.
    pub fn only(self, tiers: Key) -> Self {
        self.condition(Condition { key: tiers, test: Test::Listed })
    }

    /// Like [`Self::only`], for any [`Condition`], such as `ms>2000` or `status!=200`.
    /// Flag: `--only`.
    pub fn condition(mut self, condition: Condition) -> Self {
        self.only.push(condition);
        self
    }

    /// Keeps only the records in which this [`regex`](https://docs.rs/regex) pattern matches
    /// anywhere. `^` and `$` match at each of a record's lines. Call it again for more patterns,
    /// which all have to match. Flag: `--grep`.
    pub fn grep(mut self, pattern: impl Into<String>) -> Self {
        self.greps.push(pattern.into());
        self
    }

    /// For [`filter`](crate::filter): keeps only the records whose keys occur in this file or
    /// folder, or with no key, the records that do. The name `-` is standard input.
    ///
    /// The file has a format and columns of its own, and with one column it needs no header.
    /// Keys are equal as in [`dedupe`](crate::dedupe). Flag: `--in`.
    pub fn is_in(self, set: impl Into<PathBuf>) -> Self {
        Self { included: Some(set.into()), ..self }
    }

    /// Like [`Self::is_in`], for the records whose keys do not occur there. Flag: `--not-in`.
    pub fn not_in(self, set: impl Into<PathBuf>) -> Self {
        Self { excluded: Some(set.into()), ..self }
    }

    /// `--assume-sorted`, for [`merge`](crate::merge): vouches that each input is in order, and that
    /// no cell spans lines. If the window's key is the first, only the window is then read.
    pub fn assume_sorted(self, assume_sorted: bool) -> Self {
        Self { assume_sorted, ..self }
    }

    pub(crate) fn has_window(&self) -> bool {
        self.since.is_some() || self.until.is_some()
    }

    pub(crate) fn chooses(&self) -> bool {
        self.has_window() || !self.only.is_empty() || !self.greps.is_empty()
    }

    /// Keeps only the first of the records with equal keys. [`check`](crate::check) then takes
    /// equal neighbours to be out of order. Flag: `--unique`.
    pub fn unique(self, unique: bool) -> Self {
        Self { unique, ..self }
    }

    /// Keeps only the first `count` records of each tier of the first key. Where that lists no
    /// tiers, each distinct value is one. Flag: `--limit-per-tier`.
    pub fn limit_per_tier(self, count: u64) -> Self {
        Self { limit_per_tier: Some(count), ..self }
    }

    /// Makes the first `count` keys one group, in place of the first alone: for
    /// [`Self::limit_per_tier`], and for [`split`](crate::split), which makes a folder for each of
    /// them but the last. Flag: `--group`.
    pub fn group(self, count: usize) -> Self {
        Self { group: Some(count), ..self }
    }

    pub(crate) fn group_keys(&self) -> usize {
        self.group.unwrap_or(1)
    }

    /// For [`count`](crate::count): only the `count` most frequent keys, the most frequent first.
    /// Flag: `--top`.
    pub fn top(self, count: u64) -> Self {
        Self { top: Some(count), ..self }
    }
}
