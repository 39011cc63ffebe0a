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
pub struct TierCounts {
    labels: Option<Arc<dyn TierLabels>>,
    counts: Arc<Vec<u64>>,
}

/// A task's labels by rank. The report and `split` ask for each as they need it: there may be
/// millions.
pub trait TierLabels: Send + Sync + RefUnwindSafe {
    fn len(&self) -> usize;
    fn label(&self, rank: usize) -> String;
}

impl TierCounts {
    /// The labels and counts. A tier's label is its new label, else its first value; that of `*`
    /// is `other`.
    pub fn iter(&self) -> impl Iterator<Item = (String, u64)> {
        let labels = self.labels.iter().flat_map(|all| (0..all.len()).map(|rank| all.label(rank)));
        labels.zip(self.counts.iter().copied())
    }

    /// Whether the job had no tiers.
    pub fn is_empty(&self) -> bool {
        self.labels.is_none()
    }

    pub(crate) fn new(labels: Arc<dyn TierLabels>, counts: Vec<u64>) -> Self {
        Self { labels: Some(labels), counts: Arc::new(counts) }
    }
}

impl fmt::Debug for TierCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
