//! Chunks are scanned in any order, and accounted for here in input order.

use super::file::{FileInfo, Position, ScannedChunk};
use crate::error::{Error, ErrorKind, Result};
use crate::output::Sink;
use crate::record::{Task, Tiering};
use crate::report::{Report, TierCounts};

pub struct Accounting<'a> {
    pub report: Report,
    /// How many records each tier of the first key has had.
    by_rank: Vec<u64>,
    rejects: Option<Sink<'a>>,
}

impl<'a> Accounting<'a> {
    pub fn new(tiering: Option<Tiering>, rejects: Option<Sink<'a>>) -> Self {
        let by_rank = vec![0; tiering.map_or(0, |tiering| tiering.count)];
        Self { report: Report::default(), by_rank, rejects }
    }

    pub fn is_rejecting(&self) -> bool {
        self.rejects.is_some()
    }

    /// Accounts for the chunk of `file` at `position`, or fails with its error.
    pub fn enter(
        &mut self,
        file: &FileInfo,
        position: &mut Position,
        scanned: ScannedChunk,
    ) -> Result<()> {
        let ScannedChunk { chunk, lines, counts, rejects, error } = scanned;
        if let Some(error) = error {
            let error = file.locate(error, &chunk, position);
            return file.origin.check_length().and(Err(error));
        }
        chunk.release();
        position.lines += lines;
        position.records += counts.records + counts.rejected;
        self.report.records += counts.records;
        self.report.rejected += counts.rejected;
        self.report.dropped += counts.dropped;
        counts.ranks.add_to(&mut self.by_rank);
        self.write_rejects(&rejects)
    }

    /// Accounts for the end of `file`.
    pub fn close(&mut self, file: &FileInfo, position: Position) -> Result<()> {
        self.report.dropped += file.scanner.dropped_above();
        file.origin.check_length()?;
        file.scanner.close(position.records)
    }

    pub fn write_rejects(&mut self, records: &[u8]) -> Result<()> {
        match &mut self.rejects {
            Some(sink) => sink.write(&[records]).map_err(never_quiet),
            None => Ok(()),
        }
    }

    /// Runs the task's last checks, completes the report, and commits the rejects.
    pub fn finish(&mut self, task: &mut dyn Task) -> Result<()> {
        if let Some(labels) = task.tier_labels() {
            self.report.tiers = TierCounts::new(labels, std::mem::take(&mut self.by_rank));
        }
        task.finish(&mut self.report)?;
        if let Some(sink) = self.rejects.take() {
            sink.finish().map_err(never_quiet)?;
        }
        Ok(())
    }
}

/// When nobody is reading the rejects, records are being lost.
fn never_quiet(error: Error) -> Error {
    error.with_kind(ErrorKind::System)
}
