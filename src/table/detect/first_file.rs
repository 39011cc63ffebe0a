//! The first file that had anything in it, which later files have to agree with.

use crate::error::{Error, Result, listed};
use crate::format::jsonl;
use crate::format::text::{are_alike, trim};
use crate::input::BYTE_ORDER_MARK;
use crate::memory::{Budget, Reservation};
use crate::record::Preamble;
use crate::table::detect;
use crate::table::detect::layout::{Layout, LayoutError};
use crate::table::detect::sample::Sample;
use crate::table::syntax::Syntax;

pub struct FirstFile {
    pub name: String,
    pub top: Preamble,
    pub line_end: &'static [u8],
    pub reading: Syntax,
    pub header: Option<Vec<Vec<u8>>>,
    width: Option<usize>,
    /// The fields of its first record, in JSON Lines.
    pub fields: Vec<String>,
    _memory: Reservation,
}

impl FirstFile {
    /// `has_bom` says whether the file began with a byte-order mark.
    pub fn new(
        name: &str,
        has_bom: bool,
        sample: &Sample,
        layout: &Layout,
        budget: &Budget,
    ) -> Result<Self> {
        let (text, line_end) = (&sample.bytes[..layout.top_end], sample.line_end());
        let mut memory = budget.reserve("the lines above the header");
        memory.grow_to(text.len()).map_err(|error| error.in_file(name))?;
        let top = Preamble {
            bytes: [if has_bom { BYTE_ORDER_MARK } else { b"" }, text].concat().into(),
            missing_end: if text.is_empty() || !sample.ends.ending(text).is_empty() {
                b""
            } else {
                line_end
            },
            extension: layout.reading.extension(),
        };
        let record = sample
            .records(layout.reading, layout.top_end)
            .next()
            .filter(|_| layout.reading == Syntax::Jsonl);
        Ok(Self {
            name: name.into(),
            top,
            line_end,
            reading: layout.reading,
            header: layout.header.as_ref().map(|header| header.names.clone()),
            width: layout.width(),
            fields: record.map(|row| jsonl::paths(row.text())).unwrap_or_default(),
            _memory: memory,
        })
    }

    /// A file of nothing but comments leaves the reading to a later one.
    pub fn adopt_reading(&mut self, layout: &Layout) {
        (self.reading, self.width) = (layout.reading, layout.width());
        self.top.extension = layout.reading.extension();
    }

    pub fn lay_out_later(&self, sample: &Sample) -> Result<Layout, LayoutError> {
        let from = detect::declaration(sample).map_or(0, |(_, end)| end);
        let remedy =
            format!("files that are read together need the separator and columns of {}", self.name);
        let layout =
            detect::lay_out(sample, self.reading, from, Some(self.header.is_some())).usable();
        let mut layout = layout.map_err(|(at, error)| (at, error.note(&remedy)))?;
        let differs = |it: String| {
            Error::bad_input(format!("the columns are not those of {}, which has {it}", self.name))
                .note(&remedy)
        };
        match (&self.header, &layout.header, self.width) {
            (Some(expected), Some(found), _) if !same_columns(expected, &found.names) => {
                return Err((found.start, differs(listed(expected.iter(), expected.len(), 40))));
            }
            // Rows may be ragged, but a file in which the separator never occurs has another.
            (None, _, Some(width @ 2..)) if layout.is_undivided() => {
                return Err((layout.top_end, self.reading.cited_in(differs(width.to_string()))));
            }
            // This top is not written, so lines that belong to no record must not be left in it.
            (None, ..) if sample.keys.record_start.is_some() => {
                layout.top_end = layout.top_end.min(sample.comments_end)
            }
            _ => {}
        }
        Ok(layout)
    }

    /// Line ends and blank lines aside, whether `top` has anything that is not in ours.
    pub fn top_differs_from(&self, top: &[u8]) -> bool {
        let ours = self.top.bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.top.bytes);
        !top.is_empty() && !filled_lines(top).eq(filled_lines(ours))
    }
}

fn same_columns(a: &[Vec<u8>], b: &[Vec<u8>]) -> bool {
    fn name(names: &[Vec<u8>], at: usize) -> &[u8] {
        let name = names.get(at).map_or(&[][..], Vec::as_slice);
        name.strip_prefix(b"#").filter(|_| at == 0).map_or(name, trim)
    }
    (0..a.len().max(b.len())).all(|at| are_alike(name(a, at), name(b, at)))
}

fn filled_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| matches!(byte, b'\r' | b'\n')).filter(|line| !line.is_empty())
}
