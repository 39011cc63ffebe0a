//! What scanning one chunk yields.

use std::ops::Range;

use super::doubts::usual_level;
use super::{Items, Location, TierBuffers};
use crate::doubt::Doubt;
use crate::error::{Error, Result};
use crate::message::Level;

/// Where a scanner puts the valid records of a chunk. The engine chooses, once a job.
pub enum Target<'a> {
    /// Each record is appended to the buffer of its tier.
    Tiers(&'a mut TierBuffers),
    /// One item for each record: its key, and the bytes to write.
    Items(&'a mut Items),
}

pub struct ScanOutput<'a> {
    pub target: Target<'a>,
    pub counts: ScanCounts,
    /// Where the chunk starts in its file, counted from the first record.
    pub offset: u64,
    /// For the scanner to note positions in. It is kept from chunk to chunk.
    pub scratch: &'a mut Vec<u32>,
    /// The invalid records, if they are set aside rather than fatal.
    pub rejects: Option<Vec<u8>>,
    /// False if no record is known to be valid, so that to set the invalid ones aside is no remedy.
    pub offers_rejects: bool,
    /// In the order of their records, and no two alike.
    pub deferred: Vec<Deferred>,
}

/// A doubt about a record, or a check of it, that waits until the chunks before have been read.
pub enum Deferred {
    Doubt(Level, Doubt, ChunkError),
    /// See [`ScanOutput::in_turn`].
    InTurn {
        start: usize,
        run: Box<Check>,
    },
}

/// It is given a way to find its record's line, which takes a count of the lines above.
type Check = dyn FnOnce(&dyn Fn() -> Location) -> Result<()> + Send;

impl Deferred {
    pub fn in_turn(
        start: usize,
        check: impl FnOnce(&dyn Fn() -> Location) -> Result<()> + Send + 'static,
    ) -> Self {
        Self::InTurn { start, run: Box::new(check) }
    }

    /// Where its record starts in the chunk.
    pub fn start(&self) -> usize {
        match self {
            Self::Doubt(.., why) => why.text.start,
            Self::InTurn { start, .. } => *start,
        }
    }

    pub fn doubt_mut(&mut self) -> Option<&mut ChunkError> {
        if let Self::Doubt(.., why) = self { Some(why) } else { None }
    }
}

#[derive(Default)]
pub struct ScanCounts {
    pub records: u64,
    /// Those of them that were not chosen.
    pub left_out: u64,
    /// The records by the rank of their tier, if the first key has tiers.
    pub ranks: RankCounts,
    /// Blank lines and rows, and repeated headers.
    pub dropped: u64,
    pub rejected: u64,
    /// Physical lines, from a scanner that counted them anyway.
    pub lines: Option<u64>,
}

const LOW_RANKS: usize = 256;

/// The low ranks are counted and the others listed, since there may be millions of tiers.
pub struct RankCounts {
    low: [u32; LOW_RANKS],
    high: Vec<usize>,
}

impl Default for RankCounts {
    fn default() -> Self {
        Self { low: [0; LOW_RANKS], high: Vec::new() }
    }
}

impl RankCounts {
    #[inline(always)]
    pub fn add(&mut self, rank: usize) {
        match self.low.get_mut(rank) {
            Some(count) => *count += 1,
            None => self.high.push(rank),
        }
    }

    /// Adds the records of the first two ranks at once.
    pub fn add_pair(&mut self, [first, second]: [usize; 2]) {
        self.low[0] += first as u32;
        self.low[1] += second as u32;
    }

    /// `totals` has a place for every tier.
    pub fn add_to(&self, totals: &mut [u64]) {
        for (total, &count) in totals.iter_mut().zip(&self.low) {
            *total += u64::from(count);
        }
        for &rank in &self.high {
            totals[rank] += 1;
        }
    }
}

/// An error whose file and line are still to be filled in.
#[derive(Debug)]
pub struct ChunkError {
    /// The offending text in its chunk. An empty range stands for the line that starts there.
    pub text: Range<usize>,
    pub error: Error,
}

impl ChunkError {
    pub fn new(text: Range<usize>, error: Error) -> Self {
        Self { text, error }
    }
}

pub struct InvalidRecord<'a> {
    pub chunk: &'a [u8],
    pub record: Range<usize>,
    /// The line end that the record lacks, if any.
    pub missing_end: &'a [u8],
}

impl<'a> ScanOutput<'a> {
    pub fn new(target: Target<'a>, scratch: &'a mut Vec<u32>, is_rejecting: bool) -> Self {
        let rejects = is_rejecting.then(Vec::new);
        Self {
            target,
            counts: ScanCounts::default(),
            offset: 0,
            scratch,
            rejects,
            offers_rejects: true,
            deferred: Vec::new(),
        }
    }

    pub fn has_doubt(&self, doubt: Doubt) -> bool {
        self.deferred
            .iter()
            .any(|check| matches!(check, Deferred::Doubt(_, raised, _) if *raised == doubt))
    }

    /// Raises a doubt about `text`, unless the chunk has one of its kind.
    #[cold]
    pub fn doubt(&mut self, doubt: Doubt, text: Range<usize>, why: impl FnOnce() -> Error) {
        self.doubt_as(usual_level(doubt), doubt, text, why);
    }

    /// The same, for a kind whose level depends on the case.
    #[cold]
    pub fn doubt_as(
        &mut self,
        level: Level,
        doubt: Doubt,
        text: Range<usize>,
        why: impl FnOnce() -> Error,
    ) {
        let is_alike = |check: &Deferred| matches!(*check, Deferred::Doubt(a, b, _) if (a, b) == (level, doubt));
        if !self.deferred.iter().any(is_alike) {
            self.deferred.push(Deferred::Doubt(level, doubt, ChunkError::new(text, why())));
        }
    }

    /// Has `check` called once all that stands before the record at `start` has been accounted
    /// for. This is how a scanner compares a record with those of earlier chunks.
    pub fn in_turn(
        &mut self,
        start: usize,
        check: impl FnOnce(&dyn Fn() -> Location) -> Result<()> + Send + 'static,
    ) {
        self.deferred.push(Deferred::in_turn(start, check));
    }

    /// Sets an invalid record aside, or fails with `why`, which is only worked out then.
    #[cold]
    pub fn reject(
        &mut self,
        invalid: InvalidRecord,
        why: impl FnOnce() -> Error,
    ) -> Result<(), ChunkError> {
        let Some(rejects) = &mut self.rejects else {
            let remedy = "to set such records aside and go on, add --rejects FILE";
            let error = why().notes(self.offers_rejects.then_some(remedy));
            return Err(ChunkError::new(invalid.record, error));
        };
        self.counts.rejected += 1;
        rejects.extend(&invalid.chunk[invalid.record]);
        rejects.extend(invalid.missing_end);
        Ok(())
    }
}
