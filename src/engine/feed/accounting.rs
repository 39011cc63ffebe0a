//! Chunks are scanned in any order, and accounted for here in input order.

use super::file::{FileInfo, Position, ScannedChunk};
use super::footers::Footers;
use crate::error::{Error, ErrorKind, Result};
use crate::output::{ReplacedInput, Sink};
use crate::record::{ChunkError, Deferred, Doubts, Task, Tiering};
use crate::report::{Report, TierCounts};

const SEE_FIRST_REJECT: &str = "nothing was written; run without --rejects to see the first";

pub struct Accounting<'a> {
    pub report: Report,
    pub footers: Footers,
    /// The rejects are not committed either if this has changed.
    pub replaced_input: Option<ReplacedInput>,
    /// How many records each tier of the first key has had.
    by_rank: Vec<u64>,
    rejects: Option<Sink<'a>>,
    max_rejects: Option<MaxRejects>,
    pub(super) doubts: Doubts,
}

impl<'a> Accounting<'a> {
    pub fn new(
        tiering: Option<Tiering>,
        rejects: Option<Sink<'a>>,
        max_rejects: Option<MaxRejects>,
        doubts: Doubts,
        footers: Footers,
    ) -> Self {
        let by_rank = vec![0; tiering.map_or(0, |tiering| tiering.count)];
        Self {
            report: Report::default(),
            footers,
            replaced_input: None,
            by_rank,
            rejects,
            max_rejects,
            doubts,
        }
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
        let ScannedChunk { chunk, is_footer, lines, counts, rejects, mut deferred, error } =
            scanned;
        // What comes after an error would depend on where the chunk ends.
        deferred
            .retain(|check| error.as_ref().is_none_or(|error| check.start() <= error.text.start));
        for check in deferred {
            self.run_deferred(check, file, &chunk, position)?;
        }
        if let Some(ChunkError { text, error }) = error {
            file.origin.check_not_truncated()?;
            return Err(file.locate(text, &chunk, position).cite_in(error));
        }
        if is_footer {
            let added = self.footers.add(&file.origin, &chunk);
            added.map_err(|error| match error.kind() {
                ErrorKind::Usage => file.locate(0..0, &chunk, position).cite_in(error),
                _ => error,
            })?;
        }
        chunk.release();
        position.lines += lines;
        position.records += counts.records + counts.rejected;
        self.report.records += counts.records;
        self.report.written += counts.records - counts.left_out;
        self.report.rejected += counts.rejected;
        self.report.dropped += counts.dropped;
        counts.ranks.add_to(&mut self.by_rank);
        if let Some(limit @ MaxRejects::Count(_)) = self.max_rejects {
            limit.check(&self.report)?;
        }
        self.write_rejects(&rejects)
    }

    fn run_deferred(
        &self,
        check: Deferred,
        file: &FileInfo,
        chunk: &[u8],
        at: &Position,
    ) -> Result<()> {
        match check {
            Deferred::Doubt(level, doubt, ChunkError { text, error }) => {
                if self.doubts.wants(doubt) {
                    self.doubts.raise_as(
                        level,
                        doubt,
                        Some(&file.locate(text, chunk, at)),
                        error,
                    )?;
                }
            }
            Deferred::InTurn { start, run } => run(&|| file.locate(start..start, chunk, at))?,
        }
        Ok(())
    }

    /// Accounts for the end of `file`.
    pub fn close(&mut self, file: &FileInfo, position: Position) -> Result<()> {
        self.report.dropped += file.scanner.dropped_above();
        file.origin.check_not_truncated()?;
        file.scanner.close(position.records)
    }

    pub fn write_rejects(&mut self, records: &[u8]) -> Result<()> {
        match &mut self.rejects {
            Some(sink) => sink.write(&[records]).map_err(never_quiet),
            None => Ok(()),
        }
    }

    /// Runs the last checks, completes the report, and commits the rejects.
    pub fn finish(&mut self, task: &mut dyn Task) -> Result<()> {
        if let Some(labels) = task.tier_labels() {
            self.report.tiers = TierCounts::new(labels, std::mem::take(&mut self.by_rank));
        }
        task.finish(&mut self.report)?;
        if let Some(limit) = self.max_rejects {
            limit.check(&self.report)?;
        }
        if self.report.rejected > 0 && self.report.records == 0 {
            return Err(Error::bad_input("no record is valid").note(SEE_FIRST_REJECT));
        }
        self.replaced_input.iter().try_for_each(ReplacedInput::check_unchanged)?;
        if let Some(sink) = self.rejects.take() {
            sink.finish().map_err(never_quiet)?;
        }
        Ok(())
    }
}

/// When nobody is reading the rejects, records are being lost.
fn never_quiet(error: Error) -> Error {
    if error.kind() == ErrorKind::ClosedPipe { error.with_kind(ErrorKind::System) } else { error }
}

/// The limit on invalid records.
#[derive(Clone, Copy, Debug)]
pub enum MaxRejects {
    Count(u64),
    /// Of all records, valid or not.
    Percent(f64),
}

impl MaxRejects {
    fn check(self, report: &Report) -> Result<()> {
        let Report { rejected, records, .. } = *report;
        let all = rejected + records;
        let cause = match self {
            Self::Count(most) if rejected > most => {
                format!("more records are invalid than the {most} that --max-rejects allows")
            }
            Self::Percent(most) if 100.0 * rejected as f64 > most * all as f64 => format!(
                "{rejected} of {all} records are invalid, more than the {most}% that --max-rejects allows"
            ),
            Self::Count(_) | Self::Percent(_) => return Ok(()),
        };
        Err(Error::bad_input(cause).note(SEE_FIRST_REJECT))
    }
}
