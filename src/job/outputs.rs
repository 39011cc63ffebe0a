//! Opening what a job writes.

use std::sync::Arc;

use super::{Job, Strategy};
use crate::error::Result;
use crate::output::{Compression, Compressors, Output, Sink, Stream};
use crate::record::Task;
use crate::report::Report;

impl Job<'_, '_> {
    pub(super) fn write(
        self,
        task: Box<dyn Task>,
        output: Output,
        strategy: Strategy,
    ) -> Result<Report> {
        self.guard_rejects(output.as_path(), output.metadata())?;
        self.guard_inputs(&output)?;
        let extension_warning = output.extension_warning();
        let sink = self.open(output, self.options.compression)?.mapping(self.options.map_files);
        let mut report = self.deliver(task, Box::new(Stream::new(sink)), strategy)?;
        report.warnings.extend(extension_warning);
        Ok(report)
    }

    pub(super) fn open_rejects(&self) -> Result<Option<Sink<'static>>> {
        self.options.rejects.as_ref().map(|path| self.open(Output::path(path), None)).transpose()
    }

    pub(super) fn open<'s>(
        &self,
        output: Output<'s>,
        compression: Option<Compression>,
    ) -> Result<Sink<'s>> {
        let compressors =
            self.compressors(compression.or_else(|| Compression::implied_by(output.as_path()?)))?;
        Sink::open(output, compressors, &self.monitor)
    }

    pub(super) fn compressors(
        &self,
        format: Option<Compression>,
    ) -> Result<Option<Arc<Compressors>>> {
        format.map(|format| Compressors::new(format, &self.opener.budget)).transpose()
    }
}
