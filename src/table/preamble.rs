//! The lines that stay on top: those of the first file, which later files' are compared with.

use crate::error::Result;
use crate::input::{BYTE_ORDER_MARK, LineEnds};
use crate::memory::{Budget, Reservation};
use crate::record::Preamble;
use crate::table::scan::prefixed;

/// Past this many, files whose preambles differ are only counted.
const MAX_WARNINGS: usize = 10;

pub struct KeptPreamble {
    pub preamble: Preamble,
    file: String,
    prefix_len: usize,
    /// The later files whose preamble differed.
    differing: Vec<String>,
    _memory: Reservation,
}

/// A file's lines above its records.
pub struct FilePreamble<'a> {
    pub file: &'a str,
    pub text: &'a [u8],
    pub has_bom: bool,
    pub ends: LineEnds,
    /// What goes before each line.
    pub prefix: &'a [u8],
}

impl KeptPreamble {
    /// `line_end` is for a last line that has none.
    pub fn new(lines: &FilePreamble, line_end: &'static [u8], budget: &Budget) -> Result<Self> {
        let FilePreamble { file, text, has_bom, ends, prefix } = *lines;
        let parts = || prefixed(text, prefix, ends);
        let mut memory = budget.reserve("the lines above the records");
        memory.grow_to(parts().map(<[u8]>::len).sum()).map_err(|error| error.in_file(file))?;
        let bom = if has_bom { BYTE_ORDER_MARK } else { b"" };
        let is_ended = text.is_empty() || !ends.ending(text).is_empty();
        let preamble = Preamble {
            bytes: bom.iter().chain(parts().flatten()).copied().collect(),
            missing_end: if is_ended { b"" } else { line_end },
            ..Preamble::default()
        };
        let prefix_len = prefix.len();
        Ok(Self { preamble, file: file.into(), prefix_len, differing: Vec::new(), _memory: memory })
    }

    /// Notes a later file's lines if, line ends and blank lines aside, they are not ours.
    pub fn compare(&mut self, lines: &FilePreamble) {
        let ours =
            self.preamble.bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.preamble.bytes);
        let ours = filled_lines(ours, self.prefix_len);
        if !lines.text.is_empty() && !filled_lines(lines.text, 0).eq(ours) {
            self.differing.push(lines.file.into());
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        let first = &self.file;
        let warning = |name| {
            format!(
                "{name}: the lines above its records differ from those of {first}, which alone are kept"
            )
        };
        let mut warnings: Vec<_> = self.differing.iter().take(MAX_WARNINGS).map(warning).collect();
        if let Some(more @ 1..) = self.differing.len().checked_sub(MAX_WARNINGS) {
            warnings.push(format!("the lines above the records differ in {more} more files"));
        }
        warnings
    }
}

fn filled_lines(text: &[u8], skipped: usize) -> impl Iterator<Item = &[u8]> {
    let lines = text.split(|byte| matches!(byte, b'\r' | b'\n' | 0));
    lines.filter_map(move |line| line.get(skipped..)).filter(|line| !line.is_empty())
}
