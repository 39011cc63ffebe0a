//! Everything that is settled about one file before its records are scanned.

use std::sync::Arc;

use crate::error::{Error, listed, nearest, quoted};
use crate::format::jsonl;
use crate::input::{BYTE_ORDER_MARK, LineEnds};
use crate::key::Encoder;
use crate::table::keys::Keys;
use crate::table::scan::relabel::Labels;
use crate::table::syntax::Syntax;

pub struct FilePlan {
    pub keys: Arc<Keys>,
    /// The keys' encoders, with their decimal marks decided.
    pub encoders: Vec<Encoder>,
    pub reading: Syntax,
    pub ends: LineEnds,
    /// For a record that has no line end.
    pub line_end: &'static [u8],
    /// Each key's cell.
    pub columns: Vec<usize>,
    /// A row may have no filled cell past this many.
    pub widest: usize,
    /// A row with fewer cells than this may be the start of a quoted cell that spans lines.
    pub min_cells: usize,
    /// The header's text, if there is one.
    pub header: Vec<u8>,
    pub labels: Option<Labels>,
}

impl FilePlan {
    #[inline]
    pub fn missing_end(&self, record: &[u8]) -> &'static [u8] {
        if self.ends.ending(record).is_empty() { self.line_end } else { b"" }
    }

    /// Adds what the record as a whole suggests about a value that does not fit `key`.
    pub fn add_hints(
        &self,
        error: Error,
        record: &[u8],
        key: usize,
        cell_is_missing: bool,
    ) -> Error {
        let text = self.ends.text(record);
        if text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text) == self.header {
            error.note("this line repeats the header; pass the files separately rather than joined")
        } else if cell_is_missing && self.reading == Syntax::Jsonl {
            error.note(format!(
                "this record has {}",
                listed_paths(text, &self.keys.order.keys[key].column.name)
            ))
        } else if self.reading == Syntax::Words && self.keys.record_start.is_none() {
            error.note("if this line goes on from the one above, add --record-start REGEX")
        } else {
            error
        }
    }
}

fn listed_paths(line: &[u8], wanted: &str) -> String {
    let paths = jsonl::paths(line);
    let guess = nearest(wanted.as_bytes(), paths.iter())
        .map(|meant| format!("; did you mean {}?", quoted(meant)));
    listed(paths.iter(), paths.len(), 40) + &guess.unwrap_or_default()
}
