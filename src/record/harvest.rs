//! What scanning one chunk yields.

use std::ops::Range;

use super::Items;
use crate::error::Error;
use crate::memory::Buffer;

/// One thread's scratch space, reused from chunk to chunk.
pub struct Harvest {
    /// When the job is a partition: one buffer per tier, by rank, to append the bytes to write to.
    pub lanes: Vec<Buffer>,
    /// When `lanes` is empty: the records, keyed.
    pub items: Items,
    /// False when only the keys will be looked at.
    pub wants_payloads: bool,
    /// Present if the order of the items will be verified: where each one's record starts.
    pub origins: Option<Vec<u32>>,
    pub findings: Findings,
    /// For the scanner to note positions in.
    pub scratch: Vec<u32>,
    /// Whether invalid records are set aside rather than fatal.
    rejecting: bool,
}

#[derive(Default)]
pub struct Findings {
    pub records: u64,
    /// How many of them are in the first tier, from a task that has only two.
    pub first_tier: u64,
    /// Blank lines and rows.
    pub dropped: u64,
    pub rejected: u64,
    pub rejects: Vec<u8>,
    /// Physical lines, from a scanner that counted them anyway.
    pub lines: Option<u64>,
}

/// An error whose file and line are still to be filled in.
#[derive(Debug)]
pub struct Fault {
    /// The offending text in its chunk. An empty range stands for the line that starts there.
    pub text: Range<usize>,
    pub error: Error,
}

impl Fault {
    pub fn new(text: Range<usize>, error: Error) -> Self {
        Self { text, error }
    }
}

/// An invalid record.
pub struct Rejection<'a> {
    pub chunk: &'a [u8],
    pub record: Range<usize>,
    /// The line end that the record lacks, if any.
    pub missing_end: &'a [u8],
}

impl Harvest {
    pub fn new(lanes: usize, rejecting: bool) -> Self {
        let lanes = (0..lanes).map(|_| Buffer::new()).collect();
        Self {
            lanes,
            items: Items::default(),
            wants_payloads: true,
            origins: None,
            findings: Findings::default(),
            scratch: Vec::new(),
            rejecting,
        }
    }

    /// Sets an invalid record aside, or fails with `why`, which is only worked out then.
    #[cold]
    pub fn reject(&mut self, it: Rejection, why: impl FnOnce() -> Error) -> Result<(), Fault> {
        if !self.rejecting {
            let error = why().note("to set such records aside and go on, add --rejects FILE");
            return Err(Fault::new(it.record, error));
        }
        self.findings.rejected += 1;
        self.findings.rejects.extend(&it.chunk[it.record]);
        self.findings.rejects.extend(it.missing_end);
        Ok(())
    }
}
