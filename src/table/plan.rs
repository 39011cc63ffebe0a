//! Everything that is settled about one file before its records are scanned.

use std::ops::Range;
use std::sync::Arc;

use super::choice::Requirement;
use super::directives::Directives;
use super::doubts::{LastRows, RowChecks};
use super::emit::{Emit, Payload};
use super::keys::Keys;
use super::labels::Labels;
use super::seen_columns::SeenColumns;
use super::source::KeySource;
use super::widths::Widths;
use crate::error::Error;
use crate::format::{Pattern, Syntax};
use crate::input::{Encoding, LineEnds};
use crate::key::Encoder;
use crate::record::{MAX_REFERENCED_LEN, ScanOutput, Shuffle};

/// Fetching a record from anywhere in a file costs more than moving a shorter one twice in order.
/// Of longer ones, many would have no reference.
const REFERENCED_LENGTHS: Range<usize> = 64..MAX_REFERENCED_LEN / 4;

/// A task that makes its own keys and payloads from two cells of each row.
pub trait RowConsumer: Send + Sync {
    fn columns(&self) -> [usize; 2];

    /// Takes the undecoded values of those cells, and gives the rank of the row's tier. `None` makes
    /// the row invalid.
    fn take(&self, values: [&[u8]; 2], output: &mut ScanOutput) -> Option<usize>;

    /// Why [`Self::take`] has refused these values.
    fn explain(&self, values: [&[u8]; 2]) -> Error;
}

pub struct FilePlan {
    pub keys: Arc<Keys>,
    /// The keys' encoders, with their decimal marks decided.
    pub encoders: Vec<Encoder>,
    pub sources: Vec<KeySource>,
    /// One for each key that orders nothing.
    pub requirements: Vec<Requirement>,
    pub seen: Arc<SeenColumns>,
    /// The file's place among the inputs.
    pub file_number: usize,
    pub syntax: Syntax,
    pub encoding: Encoding,
    pub ends: LineEnds,
    /// For a record that has no line end.
    pub line_end: &'static [u8],
    /// Where the preamble ends.
    pub records_start: usize,
    pub widths: Widths,
    pub checks: RowChecks,
    pub last_rows: Option<LastRows>,
    /// The column of times without dates, which must not pass midnight.
    pub clock_column: Option<usize>,
    pub footer_start: Option<Pattern>,
    pub emit: Emit,
    /// About how long a record is.
    pub mean_len: usize,
    /// Whether the sample has a record whose values fit its keys.
    pub has_valid_record: bool,
    pub labels: Option<Labels>,
    /// If present, it gets the rows in place of the encoders.
    pub consumer: Option<Box<dyn RowConsumer>>,
    /// In GFF3: what becomes of the `#` lines among the records.
    pub directives: Option<Directives>,
    /// What goes before each line.
    pub prefix: Option<Vec<u8>>,
    /// The most bytes that one record may swell to, with its keys.
    pub max_item: usize,
    /// For every error in this file.
    pub remedy: Option<&'static str>,
}

impl FilePlan {
    #[inline]
    pub fn missing_end(&self, record: &[u8]) -> &'static [u8] {
        if self.ends.ending(record).is_empty() { self.line_end } else { b"" }
    }

    /// Whether records go to the output as they stand, but for a prefix, or not at all.
    pub fn is_plain_copy(&self) -> bool {
        matches!(self.emit.payload, Payload::Record | Payload::Nothing)
            && self.labels.is_none()
            && self.consumer.is_none()
    }

    /// Whether `record` is one line, so that it takes the prefix only at its start, or there is none.
    #[inline(always)]
    pub fn has_one_prefix(&self, record: &[u8]) -> bool {
        self.prefix.is_none() || self.ends.first_line(record).len() == record.len()
    }

    /// Whether the one key is the record's bytes in their own order. Then they are stored once.
    pub fn is_record_its_key(&self) -> bool {
        self.sources == [KeySource::Record]
            && self.encoding.is_utf_8()
            && self.encoders[0].is_byte_order()
            && self.is_plain_copy()
            && self.prefix.is_none()
            && self.emit.group_keys == 0
            && !self.emit.shows_keys
            && !self.emit.has_full_keys
            && self.emit.shuffle.is_none()
    }

    /// Whether every record is taken as it stands, with a blank hash for its key.
    pub fn has_blank_keys(&self) -> bool {
        matches!(self.emit.shuffle, Some(Shuffle::ByPosition(_)))
            && !self.keys.order.chooses()
            && self.prefix.is_none()
    }

    /// Whether it pays to order references to the records rather than copies.
    pub fn prefers_references(&self) -> bool {
        self.emit.payload == Payload::Record
            && self.is_plain_copy()
            && !self.is_record_its_key()
            && self.mean_len < REFERENCED_LENGTHS.end
            // Records that keep their order are fetched in order.
            && (self.mean_len >= REFERENCED_LENGTHS.start || !self.emit.reorders)
            // What is not sorted would stay resident among the records that are.
            && !self.keys.order.chooses()
            && self.footer_start.is_none()
    }

    /// How many cells of a record have to be told apart: one more than any key or check looks at.
    pub fn cells_needed(&self) -> usize {
        let consumed = self.consumer.iter().flat_map(|consumer| consumer.columns());
        let by_keys =
            self.sources.iter().filter_map(|source| source.last_column()).chain(consumed).max();
        let widest = by_keys.map_or(0, |last| last + 1).max(self.checks.cells_needed());
        match self.syntax.dialect() {
            Some(_) => 1 + widest.max(self.widths.cells_needed()),
            None => widest,
        }
    }
}
