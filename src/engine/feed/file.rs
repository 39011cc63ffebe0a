//! One input whose preamble has been read, and the scan of its chunks.

use std::ops::Range;
use std::sync::Arc;

use super::numbering::Turn;
use crate::error::Result;
use crate::input::{Chunk, Cut, Origin, Source, UnreadLines};
use crate::record::{
    ChunkError, Deferred, Items, Location, ScanCounts, ScanOutput, Scanner, Target,
};

pub struct OpenInput<'a> {
    pub source: Source<'a>,
    pub file: Arc<FileInfo>,
}

/// What any thread needs to scan a chunk of one file.
pub struct FileInfo {
    pub origin: Origin,
    pub scanner: Arc<dyn Scanner>,
    first_line: u64,
    is_rejecting: bool,
}

pub struct ScannedChunk {
    pub chunk: Chunk,
    pub is_footer: bool,
    pub lines: u64,
    pub counts: ScanCounts,
    pub rejects: Vec<u8>,
    pub deferred: Vec<Deferred>,
    pub error: Option<ChunkError>,
}

/// How much of one file has been accounted for.
#[derive(Default)]
pub struct Position {
    pub lines: u64,
    /// Further lines, which were jumped over.
    pub unread: Option<Arc<UnreadLines>>,
    pub records: u64,
}

impl<'a> OpenInput<'a> {
    pub fn new(source: Source<'a>, scanner: Arc<dyn Scanner>, is_rejecting: bool) -> Self {
        let origin = source.origin.clone();
        let file = FileInfo { origin, scanner, first_line: source.line, is_rejecting };
        Self { source, file: Arc::new(file) }
    }

    pub fn cut(&mut self, size: usize) -> Result<Cut> {
        let scanner = &self.file.scanner;
        // Records that swell come in smaller chunks, so that they still fit the work space.
        let size = size.div_ceil(1 + scanner.growth() / 32);
        self.source.cut(size, &**scanner)
    }
}

impl FileInfo {
    /// `None` at the end of the file.
    pub fn scan<'t>(
        &self,
        cut: Cut,
        target: impl FnOnce(&Chunk) -> Target<'t>,
        scratch: &'t mut Vec<u32>,
        turn: Option<Turn>,
    ) -> Option<ScannedChunk> {
        let mut output = ScanOutput::new(target(cut.chunk()?), scratch, self.is_rejecting);
        output.offset = cut.chunk()?.offset;
        let is_footer = matches!(cut, Cut::Footer(_));
        let (error, chunk) = match cut {
            Cut::Chunk(chunk) => (self.scanner.scan(&chunk, &mut output).err(), chunk),
            Cut::Footer(chunk) => {
                self.scanner.scan_footer(&chunk, &mut output);
                (None, chunk)
            }
            Cut::TooLong(chunk, error) => (Some(self.scanner.explain_length(&chunk, error)), chunk),
            Cut::End => return None,
        };
        let ScanOutput { target, counts, rejects, deferred, .. } = output;
        if let (Some(turn), Target::Items(items)) = (turn, target) {
            turn.number(items);
        }
        let lines = counts.lines.unwrap_or_else(|| self.origin.line_ends.count(&chunk));
        let rejects = rejects.unwrap_or_default();
        Some(ScannedChunk { chunk, is_footer, lines, counts, rejects, deferred, error })
    }

    /// Makes `scanned` what it would be if the record at `start` ended its chunk.
    pub fn end_with(&self, start: usize, scanned: &mut ScannedChunk) {
        let (mut items, mut scratch) = (Items::default(), Vec::new());
        let mut before =
            ScanOutput::new(Target::Items(&mut items), &mut scratch, self.is_rejecting);
        if start > 0 {
            // The first scan has any error of these records.
            let _ = self.scanner.scan(&scanned.chunk[..start], &mut before);
        }
        scanned.counts = ScanCounts { records: before.counts.records + 1, ..before.counts };
        scanned.rejects = before.rejects.unwrap_or_default();
        scanned.deferred.retain(|it| it.start() <= start);
        scanned.error.take_if(|error| error.text.start > start);
    }

    /// Where `chunk[text]` is, or the line that starts there if `text` is empty. The chunk is at
    /// `position`.
    pub fn locate(&self, text: Range<usize>, chunk: &[u8], position: &Position) -> Location {
        let ends = self.origin.line_ends;
        let line = self.first_line + position.lines + ends.count(&chunk[..text.start]);
        let text =
            if text.is_empty() { ends.first_line(&chunk[text.start..]) } else { &chunk[text] };
        let mut location = Location::new(&self.origin, line, text);
        location.unread.clone_from(&position.unread);
        location
    }
}
