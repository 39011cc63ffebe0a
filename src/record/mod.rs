//! The contract between tasks and the engine.
//!
//! A [`Task`] reads the top of each file and returns a [`Scanner`] for the rest. The scanner turns
//! chunks into a [`Harvest`]: for each record, a key and the bytes to write. The engine orders
//! what was harvested and knows nothing else of the task.

mod harvest;
mod item;

use std::sync::Arc;

pub use harvest::{Fault, Findings, Harvest, Rejection};
pub use item::{Glance, Item, Items, Outliers, SHORT_HEADER, items, short_header};

use crate::error::{Error, Result};
use crate::input::Source;
use crate::report::Report;

pub trait Task: Send {
    /// The tiers of the first key, if it has any.
    fn tiering(&self) -> Option<Tiering>;

    /// Moves `source` past whatever is not records. Files are opened in input order.
    fn open(&mut self, source: &mut Source) -> Result<Arc<dyn Scanner>>;

    /// What goes above the records: that of the first file that had anything in it.
    fn top(&self) -> Option<Top> {
        None
    }

    /// Whether the files opened so far have settled how all later ones are read.
    fn is_settled(&self) -> bool {
        true
    }

    /// Called after the last record: the last checks, and the task's part of the report.
    fn finish(&mut self, report: &mut Report) -> Result<()>;
}

pub trait Scanner: Send + Sync {
    /// Where the last whole record ends in `bytes`, which begin with a record and may go on.
    fn last_end(&self, bytes: &[u8]) -> Option<usize>;

    /// Harvests the records of `chunk` in order, up to the first fault.
    fn scan(&self, chunk: &[u8], harvest: &mut Harvest) -> Result<(), Fault>;

    /// The most bytes that a record can gain on its way to the output.
    fn growth(&self) -> usize {
        0
    }

    /// Blames `error` on the record that starts `bytes` and is too long, or on its true cause.
    fn explain_length(&self, bytes: &[u8], error: Error) -> Fault {
        Fault::new(0..bytes.len(), error)
    }

    /// Blank lines that were dropped before the first chunk.
    fn dropped_on_top(&self) -> u64 {
        0
    }

    /// Called after the file's last chunk with its number of records, rejected ones included.
    fn close(&self, _records: u64) -> Result<()> {
        Ok(())
    }
}

/// How to tell a record's tier. Its rank is the tier's place in the output, from 0.
#[derive(Clone, Copy)]
pub struct Tiering {
    pub count: usize,
    /// Whether the tier is the whole key, so that nothing needs comparing.
    pub decides: bool,
}

impl Tiering {
    /// Keys begin with the rank, big-endian, in this many bytes.
    #[inline(always)]
    fn width(count: usize) -> usize {
        (count.saturating_sub(1).max(1).ilog2() / 8 + 1) as usize
    }

    /// The key of `rank` among `count` tiers, padded, and its length.
    #[inline(always)]
    pub fn key(rank: usize, count: usize) -> ([u8; 4], usize) {
        let width = Self::width(count);
        (((rank as u32) << (32 - 8 * width)).to_be_bytes(), width)
    }

    #[inline]
    pub fn rank(self, key: &[u8]) -> usize {
        key[..Self::width(self.count)].iter().fold(0, |rank, &byte| rank << 8 | usize::from(byte))
    }
}

/// The titles, comments and header that stay on top.
#[derive(Clone)]
pub struct Top {
    pub bytes: Arc<[u8]>,
    /// The line end that `bytes` lacks, to be written if a record follows.
    pub missing_end: &'static [u8],
    /// The usual file name extension of the format.
    pub extension: &'static str,
}

impl Default for Top {
    fn default() -> Self {
        Self { bytes: Arc::default(), missing_end: b"", extension: "txt" }
    }
}
