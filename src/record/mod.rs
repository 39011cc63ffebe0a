//! The contract between tasks and the engine.
//!
//! A [`Task`] reads the preamble of each file and returns a [`Scanner`] for the rest. The scanner
//! turns chunks into a [`ScanOutput`]: for each record, a key and the bytes to write. The engine
//! orders those and knows nothing else of the task.
//!
//! A key and its payload make an [`Item`], and [`Items`] holds those of one chunk. Where a few tiers are the
//! whole key, records go straight into [`TierBuffers`] instead.

mod doubts;
mod item;
mod item_list;
mod output;
mod reference;
mod shuffle;
mod tier_buffers;
mod tiers;

use std::ops::RangeInclusive;
use std::sync::Arc;

pub use doubts::{Doubts, Location, allowable};
pub use item::{
    Item, ItemHeader, SHORT_HEADER, append_key, append_to_vec, items, key_header, short_header,
};
pub use item_list::{Items, Outliers};
pub use output::{ChunkError, Deferred, InvalidRecord, RankCounts, ScanCounts, ScanOutput, Target};
pub use reference::{MAX_REFERENCED_LEN, REFERENCE_LEN, Referrer, referenced};
pub use shuffle::{HASH_LEN, Shuffle, ValueHasher, hash_positions};
pub use tier_buffers::{TierBuffers, append_range, ranges};
pub use tiers::{GroupName, RankEncoder, Tiering, group_key};

use crate::error::{Error, Result};
use crate::input::{Boundaries, LineEnds, Source};
use crate::memory::Buffer;
use crate::report::{Report, TierLabels};

/// What the records of a job mean.
///
/// The engine calls it from one thread at a time: [`Self::open`] for each input in order, then
/// [`Self::finish`] once. Any error ends the job, and `finish` is then not called.
pub trait Task: Send {
    /// The tiers that the first key lists, if any.
    fn tiering(&self) -> Option<Tiering>;

    /// The labels of those tiers.
    fn tier_labels(&self) -> Option<Arc<dyn TierLabels>>;

    /// Which bytes end the lines of a file that starts with `head`, or `is_complete` with it.
    fn line_ends(&self, head: &[u8], is_complete: bool) -> LineEnds;

    /// Moves `source` past whatever stands above its records.
    fn open(&mut self, source: &mut Source) -> Result<Arc<dyn Scanner>>;

    /// What goes above the records: that of the first file that had anything in it.
    fn preamble(&self) -> Option<Preamble> {
        None
    }

    /// Whether the files opened so far have settled how all later ones are read.
    fn is_settled(&self) -> bool {
        true
    }

    /// Says in the `error` for a record out of order how its keys were compared.
    fn explain_disorder(&self, error: Error) -> Error {
        error
    }

    /// Tells [`Self::finish`] that the input has not been read to its end.
    fn stop_early(&mut self) {}

    /// Called after the last record: the last checks, and the task's part of the report.
    fn finish(&mut self, _report: &mut Report) -> Result<()> {
        Ok(())
    }
}

/// Reads the records of one file.
///
/// The thread that reads the file calls [`Boundaries::last_end`] to cut it into chunks. Any thread then
/// calls [`Self::scan`], on several chunks at once and in any order. The error of the earliest
/// chunk ends the job, and [`Self::close`] is then not called.
pub trait Scanner: Boundaries + Send + Sync {
    /// Puts the records of `chunk` into `output` in order, up to the first error.
    fn scan(&self, chunk: &[u8], output: &mut ScanOutput) -> Result<(), ChunkError>;

    /// Looks at the next part of the footer, which holds no records.
    fn scan_footer(&self, _part: &[u8], _output: &mut ScanOutput) {}

    /// The most bytes that a record can gain on its way to the output.
    fn growth(&self) -> usize {
        0
    }

    /// How large the records of `chunk` can become, if that is more than `limit`.
    fn swells_past(&self, chunk: &[u8], limit: usize) -> Option<usize> {
        Some(chunk.len()).filter(|&len| len > limit)
    }

    /// Places `error` at the too long record that starts `bytes`, or at the quote that made it so.
    fn explain_length(&self, bytes: &[u8], error: Error) -> ChunkError {
        ChunkError::new(0..bytes.len(), error)
    }

    /// Present if the file is to be in order, and only a range of its first keys is wanted.
    fn window(&self) -> Option<&dyn Window> {
        None
    }

    /// Blank lines that were dropped before the first chunk.
    fn dropped_above(&self) -> u64 {
        0
    }

    /// Called after the file's last chunk with its number of records, rejected ones included.
    fn close(&self, _records: u64) -> Result<()> {
        Ok(())
    }
}

/// What a merge needs to check the order of the records outside its window, or to skip them.
pub trait Window {
    /// The first keys that a wanted record can have.
    fn keys(&self) -> &RangeInclusive<Vec<u8>>;

    /// Whether what is outside the window may be skipped.
    fn may_seek(&self) -> bool;

    /// Adds an item of the first key alone, with its origin, for each of the whole `records` that
    /// has a value there. Nothing is held against the others.
    fn scan_first_keys(&self, records: &[u8], list: &mut Items);
}

/// What `count` shows of its keys. It is asked only once the task has finished.
pub trait KeyColumns: Sync {
    fn names(&self) -> Vec<&[u8]>;

    /// Gives `take` each value of the records with `key`, the first of which had `payload`. For a
    /// listed tier with no records, `key` is its rank alone.
    fn values(
        &self,
        key: &[u8],
        payload: &[u8],
        scratch: &mut Buffer,
        take: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()>;
}

/// The titles, comments and header that stay on top.
#[derive(Clone)]
pub struct Preamble {
    pub bytes: Arc<[u8]>,
    /// The line end that `bytes` lacks, to be written if a record follows.
    pub missing_end: &'static [u8],
    /// The usual file name extension of the format.
    pub extension: &'static str,
}

impl Default for Preamble {
    fn default() -> Self {
        Self { bytes: Arc::default(), missing_end: b"", extension: "txt" }
    }
}
