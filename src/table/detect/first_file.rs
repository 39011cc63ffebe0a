//! The first file that had anything in it, which later files have to agree with.

use super::keyless::AS_LINES;
use super::layout::Layout;
use super::{header, log};
use crate::error::{Error, Result, listed};
use crate::format::Syntax;
use crate::table::sample::{MAX_TITLES, Names, Sample};

pub struct FirstFile {
    pub name: String,
    pub line_end: &'static [u8],
    pub syntax: Syntax,
    pub header: Option<Names>,
    width: Option<usize>,
    /// Those of its first record, in a format that names its cells.
    pub cell_names: Vec<String>,
}

impl FirstFile {
    pub fn new(sample: &Sample, layout: &Layout) -> Self {
        let first_record = layout.records(sample).next();
        Self {
            name: sample.origin.name.clone(),
            line_end: sample.line_end(),
            syntax: layout.syntax.clone(),
            header: layout.header.as_ref().map(|header| header.names.clone()),
            width: layout.width(),
            cell_names: first_record.map_or(Vec::new(), |row| layout.syntax.cell_names(row.line())),
        }
    }

    /// A file of nothing but comments leaves the syntax to a later one.
    pub fn adopt_syntax(&mut self, layout: &Layout) {
        self.syntax = layout.syntax.clone();
        self.width = layout.width();
    }

    pub fn lay_out_later(&self, sample: &Sample) -> Result<Layout> {
        let mut layout = match self.syntax {
            Syntax::Log(_) => log::lay_out(sample),
            _ => self.below_titles(sample).unwrap_or_else(|| {
                header::lay_out(sample, self.syntax.clone(), Some(self.header.is_some()))
            }),
        };
        if log::is_needed_for(&layout, sample) {
            layout = log::lay_out(sample);
        }
        let with_remedy = |error: Error| {
            let name = &self.name;
            error
                .note(format!(
                    "files that are read together need the separator and columns of {name}"
                ))
                .notes(log::log_remedy(sample.keys, &self.syntax))
        };
        let mut layout = layout.usable().map_err(with_remedy)?;
        self.check_columns(sample, &layout).map_err(with_remedy)?;
        // This preamble is not written, so lines that belong to no record must not be left in it.
        let has_attached_lines = sample.keys.record_start.is_some() || self.syntax.is_log();
        if layout.header.is_none() && has_attached_lines {
            layout.records_start = layout.records_start.min(sample.comments_end);
        }
        Ok(layout)
    }

    /// Where no key names the header, it is the line that has the first file's names.
    fn below_titles(&self, sample: &Sample) -> Option<Layout> {
        let (names, sources) = (self.header.as_ref()?, sample.keys.numbered()?);
        if sample.has_given_preamble() || sample.order.header.is_some() {
            return None;
        }
        let mut rows = sample.rows(&self.syntax, sample.start()).filter(|row| !row.is_comment());
        let row = rows.by_ref().take(MAX_TITLES + 1).find(|row| row.names().are_like(names))?;
        Some(Layout::below(sample, &self.syntax, &row, sources, row.span.end))
    }

    /// Checks the `layout` that a later file has by its own shape, where the first has no header.
    pub fn admit(&self, sample: &Sample, mut layout: Layout) -> Result<Layout> {
        let is_alike = layout.syntax.dialect().is_some() && self.syntax.dialect().is_some();
        let name = &self.name;
        let cause = match (&layout.header, self.width) {
            (Some(_), _) => format!("this file has a header, and {name} was read without one"),
            (None, Some(width)) if is_alike && layout.width() != self.width => {
                format!("the columns are not those of {name}, which has {width}")
            }
            // Its lines on top would not be written, so they become records.
            (None, _)
                if !is_alike
                    && layout.records_start > 0
                    && !sample.has_given_preamble()
                    && !sample.is_raw() =>
            {
                layout.start_records_at(sample, 0);
                return Ok(layout);
            }
            (None, _) => return Ok(layout),
        };
        let header =
            layout.header.as_ref().map(|_| "if each file starts with the header, add --header");
        let error = Error::bad_input(cause).notes(header).note(AS_LINES);
        Err(sample.error_at(layout.start(), error))
    }

    fn check_columns(&self, sample: &Sample, layout: &Layout) -> Result<()> {
        // Rows may be ragged, but a file in which the separator never occurs has another.
        let lacks_separator = layout.separator().is_some()
            && layout.has_records()
            && layout.profile.all(|width| width.cells == 1);
        let columns = match (&self.header, &layout.header, self.width) {
            (Some(names), Some(found), _) if !names.are_like(&found.names) => {
                listed(names.iter(), names.len(), 40)
            }
            (None, _, Some(width @ 2..)) if lacks_separator => {
                format!("{width}, as {}", &*self.syntax)
            }
            _ => return Ok(()),
        };
        let cause = format!("the columns are not those of {}, which has {columns}", self.name);
        Err(sample.error_at(layout.start(), Error::bad_input(cause)))
    }
}
