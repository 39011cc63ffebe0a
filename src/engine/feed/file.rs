//! One input whose preamble has been read, and the scan of its chunks.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::input::{Chunk, Cut, Origin, Source};
use crate::record::{ChunkError, ScanCounts, ScanOutput, Scanner, Target};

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
    pub lines: u64,
    pub counts: ScanCounts,
    pub rejects: Vec<u8>,
    pub error: Option<ChunkError>,
}

/// How much of one file has been accounted for.
#[derive(Default)]
pub struct Position {
    pub lines: u64,
    pub records: u64,
}

impl<'a> OpenInput<'a> {
    pub fn new(source: Source<'a>, scanner: Arc<dyn Scanner>, is_rejecting: bool) -> Self {
        let origin = source.origin.clone();
        let file = FileInfo { origin, scanner, first_line: source.line, is_rejecting };
        Self { source, file: Arc::new(file) }
    }

    pub fn cut(&mut self, size: usize) -> Result<Cut> {
        // Records that swell come in smaller chunks, so that they still fit the work space.
        let size = size.div_ceil(1 + self.file.scanner.growth() / 32);
        self.source.cut(size, |bytes| self.file.scanner.last_end(bytes))
    }
}

impl FileInfo {
    /// `None` at the end of the file.
    pub fn scan(&self, cut: Cut, target: Target, scratch: &mut Vec<u32>) -> Option<ScannedChunk> {
        let rejects = self.is_rejecting.then(Vec::new);
        let mut output = ScanOutput { target, counts: ScanCounts::default(), scratch, rejects };
        let (error, chunk) = match cut {
            Cut::Chunk(chunk) => (self.scanner.scan(&chunk, &mut output).err(), chunk),
            Cut::TooLong(chunk, error) => (Some(self.scanner.explain_length(&chunk, error)), chunk),
            Cut::End => return None,
        };
        let ScanOutput { counts, rejects, .. } = output;
        let lines = counts.lines.unwrap_or_else(|| self.origin.line_ends.count(&chunk));
        Some(ScannedChunk { chunk, lines, counts, rejects: rejects.unwrap_or_default(), error })
    }

    /// Fills in the file, the line and the text of an error in the `chunk` at `position`.
    pub fn locate(&self, error: ChunkError, chunk: &[u8], position: &Position) -> Error {
        let ChunkError { text, error } = error;
        let ends = self.origin.line_ends;
        let line = self.first_line + position.lines + ends.count(&chunk[..text.start]);
        let text =
            if text.is_empty() { ends.first_line(&chunk[text.start..]) } else { &chunk[text] };
        error.showing(text).at(&self.origin.name, line)
    }
}
