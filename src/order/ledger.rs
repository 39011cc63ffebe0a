//! The books of a run: chunks are scanned in any order, and accounted for here in input order.

use std::sync::Arc;

use crate::error::{Error, ErrorKind, Result};
use crate::input::{Chunk, Cut, Origin, Source};
use crate::output::Sink;
use crate::record::{Fault, Findings, Harvest, Scanner};
use crate::report::Report;

/// An input whose top has been read.
pub struct OpenInput<'a> {
    pub source: Source<'a>,
    pub file: Arc<FileInfo>,
}

pub struct FileInfo {
    origin: Origin,
    scanner: Arc<dyn Scanner>,
    first_line: u64,
}

impl<'a> OpenInput<'a> {
    pub fn new(source: Source<'a>, scanner: Arc<dyn Scanner>) -> Self {
        let file = FileInfo { origin: source.origin.clone(), scanner, first_line: source.line };
        Self { source, file: Arc::new(file) }
    }

    pub fn cut(&mut self, size: usize) -> Result<Cut> {
        // Records that swell come in smaller chunks, so that a harvest still fits the work space.
        let size = size.div_ceil(1 + self.file.scanner.growth() / 32);
        self.source.cut(size, |bytes| self.file.scanner.last_end(bytes))
    }
}

/// A chunk that has been scanned.
pub struct Scanned {
    chunk: Chunk,
    lines: u64,
    pub findings: Findings,
    pub fault: Option<Fault>,
}

/// How much of one file has been accounted for.
#[derive(Default)]
pub struct Position {
    lines: u64,
    records: u64,
}

impl FileInfo {
    /// `None` at the end of the file.
    pub fn scan(&self, cut: Cut, harvest: &mut Harvest) -> Option<Scanned> {
        let (fault, chunk) = match cut {
            Cut::Chunk(chunk) => (self.scanner.scan(&chunk, harvest).err(), chunk),
            Cut::TooLong(chunk, error) => (Some(self.scanner.explain_length(&chunk, error)), chunk),
            Cut::End => return None,
        };
        let mut findings = std::mem::take(&mut harvest.findings);
        let lines = findings.lines.take().unwrap_or_else(|| self.origin.line_ends.count(&chunk));
        Some(Scanned { chunk, lines, findings, fault })
    }

    fn locate(&self, Fault { text, error }: Fault, chunk: &[u8], position: &Position) -> Error {
        let ends = self.origin.line_ends;
        let line = self.first_line + position.lines + ends.count(&chunk[..text.start]);
        let text =
            if text.is_empty() { ends.first_line(&chunk[text.start..]) } else { &chunk[text] };
        let error = error.showing(text).at(&self.origin.name, line);
        self.origin.check_length().err().unwrap_or(error)
    }
}

pub struct Ledger<'a> {
    pub report: Report,
    rejects: Option<Sink<'a>>,
}

impl<'a> Ledger<'a> {
    pub fn new(rejects: Option<Sink<'a>>) -> Self {
        Self { report: Report::default(), rejects }
    }

    pub fn is_rejecting(&self) -> bool {
        self.rejects.is_some()
    }

    /// Accounts for the chunk of `file` at `position`, or fails with its fault.
    pub fn enter(&mut self, file: &FileInfo, position: &mut Position, it: Scanned) -> Result<()> {
        if let Some(fault) = it.fault {
            return Err(file.locate(fault, &it.chunk, position));
        }
        it.chunk.release();
        position.lines += it.lines;
        position.records += it.findings.records + it.findings.rejected;
        self.report.records += it.findings.records;
        self.report.rejected += it.findings.rejected;
        self.report.dropped += it.findings.dropped;
        self.write_rejects(&it.findings.rejects)
    }

    /// Accounts for the end of `file`.
    pub fn close(&mut self, file: &FileInfo, position: Position) -> Result<()> {
        self.report.dropped += file.scanner.dropped_on_top();
        file.origin.check_length()?;
        file.scanner.close(position.records)
    }

    pub fn write_rejects(&mut self, records: &[u8]) -> Result<()> {
        self.rejects.as_mut().map_or(Ok(()), |sink| sink.write(&[records])).map_err(never_quiet)
    }

    pub fn commit_rejects(&mut self) -> Result<()> {
        self.rejects.take().map_or(Ok(0), Sink::finish).map(drop).map_err(never_quiet)
    }
}

/// When nobody is reading the rejects, records are being lost.
fn never_quiet(error: Error) -> Error {
    error.with_kind(ErrorKind::System)
}
