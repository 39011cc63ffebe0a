//! What a finished job has to tell.

use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

/// The counts of a finished job.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// Valid records read, whether or not a limit kept them.
    pub records: u64,
    /// Invalid records sent to the rejects.
    pub rejected: u64,
    /// Blank lines and rows of nothing but separators.
    pub dropped: u64,
    /// Bytes read, before any decompression.
    pub bytes_in: u64,
    /// Bytes of output written, after any compression.
    pub bytes_out: u64,
    /// Bytes written to temporary files.
    pub spilled_bytes: u64,
    /// The tiers of the first key, if it has any.
    pub tiers: TierCounts,
    /// Things that the user should hear of, though the job succeeded.
    pub warnings: Vec<String>,
    /// With [`Options::shard`](crate::Options::shard): key columns that no record here had. That
    /// is an error only if no other shard has them either.
    pub absent_columns: Vec<String>,
}

/// Each tier's label and number of valid records read, in output order.
#[derive(Clone, Default)]
pub struct TierCounts(Option<Arc<dyn Tally>>);

/// A task's own counts, shared rather than copied: there may be millions.
pub trait Tally: Send + Sync + RefUnwindSafe {
    fn len(&self) -> usize;
    fn label(&self, rank: usize) -> String;
    fn count(&self, rank: usize) -> u64;
}

impl TierCounts {
    /// The labels and counts. A tier's label is its new label, else its first value; that of `*`
    /// is `other`.
    pub fn iter(&self) -> impl Iterator<Item = (String, u64)> {
        self.0.iter().flat_map(|it| (0..it.len()).map(|rank| (it.label(rank), it.count(rank))))
    }

    /// Whether the job had no tiers.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub(crate) fn new(tally: Arc<dyn Tally>) -> Self {
        Self(Some(tally))
    }
}

impl fmt::Debug for TierCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
