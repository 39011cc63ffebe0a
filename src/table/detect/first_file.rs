//! The first file that had anything in it, which later files have to agree with.

use super::layout::{Layout, LayoutError};
use super::{header, log};
use crate::error::{Error, listed};
use crate::format::Syntax;
use crate::table::sample::{Names, Sample};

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

    pub fn lay_out_later(&self, sample: &Sample) -> Result<Layout, LayoutError> {
        let mut layout = match self.syntax {
            Syntax::Log(_) => log::lay_out(sample),
            _ => header::lay_out(sample, self.syntax.clone(), Some(self.header.is_some())),
        };
        if log::is_needed_for(&layout, sample) {
            layout = log::lay_out(sample);
        }
        let with_remedy = |LayoutError { start, mut error }| {
            let name = &self.name;
            error = error.note(format!(
                "files that are read together need the separator and columns of {name}"
            ));
            if let Some(remedy) = log::log_remedy(sample.keys, &self.syntax) {
                error = error.note(remedy);
            }
            LayoutError { start, error }
        };
        let mut layout = layout.usable().map_err(with_remedy)?;
        self.check_columns(&layout).map_err(with_remedy)?;
        // This preamble is not written, so lines that belong to no record must not be left in it.
        let has_attached_lines = sample.keys.record_start.is_some() || self.syntax.is_log();
        if layout.header.is_none() && has_attached_lines {
            layout.records_start = layout.records_start.min(sample.comments_end);
        }
        Ok(layout)
    }

    fn check_columns(&self, layout: &Layout) -> Result<(), LayoutError> {
        let differs = |columns: String| {
            let name = &self.name;
            Error::bad_input(format!("the columns are not those of {name}, which has {columns}"))
        };
        if let (Some(expected), Some(found)) = (&self.header, &layout.header)
            && !expected.are_like(&found.names)
        {
            let error = differs(listed(expected.iter(), expected.len(), 40));
            return Err(LayoutError { start: found.span.start, error });
        }
        // Rows may be ragged, but a file in which the separator never occurs has another.
        let lacks_separator = layout.separator().is_some()
            && layout.has_records()
            && layout.profile.all(|width| width.cells == 1);
        if self.header.is_none()
            && lacks_separator
            && let Some(width @ 2..) = self.width
        {
            let error = self.syntax.cited_in(differs(width.to_string()));
            return Err(LayoutError { start: layout.records_start, error });
        }
        Ok(())
    }
}
