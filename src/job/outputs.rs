//! Opening what a job writes.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use super::folders::is_among;
use super::{Job, Strategy};
use crate::doubt::Doubt;
use crate::error::{Error, Result};
use crate::options::Options;
use crate::output::{Compression, Compressors, Output, ReplacedInput, Sink, Stream};
use crate::record::Task;
use crate::report::Report;

impl Job<'_, '_> {
    pub(super) fn write(
        self,
        task: Box<dyn Task>,
        output: Output,
        strategy: Strategy,
    ) -> Result<Report> {
        let replaced = output
            .as_path()
            .filter(|_| is_among(&output, &self.inputs))
            .and_then(ReplacedInput::new);
        let sink = self.open_output(output)?.replacing(replaced.clone());
        self.deliver(task, Box::new(Stream::new(sink)), &|engine, feed, records| {
            feed.accounting.replaced_input.clone_from(&replaced);
            strategy(engine, feed, records)
        })
    }

    /// Checks all the job's paths, and opens where its records go.
    pub(super) fn open_output<'s>(&self, output: Output<'s>) -> Result<Sink<'s>> {
        self.guard_paths(Some(&output))?;
        self.found.check_output(&self.inputs, &output)?;
        if let Some(why) = output.false_name() {
            self.doubts.raise(Doubt::OutputName, None, why)?;
        }
        let implied = output.as_path().and_then(Compression::implied_by);
        let compressors = self.compressors(self.options.compression.or(implied))?;
        // A closed pipe counts as success, so it must not cut the job's other files short. The
        // failure of the caller's own writer is the caller's to judge.
        let outlives_reader = self.side_files().next().is_some() && !output.is_writer();
        let sink = Sink::open(output, compressors, &self.monitor)?;
        Ok(sink.outliving_reader(outlives_reader))
    }

    /// The compressors of the records, if they are to be compressed in `format`.
    pub(super) fn compressors(
        &self,
        format: Option<Compression>,
    ) -> Result<Option<Arc<Compressors>>> {
        let level = self.options.compress_level;
        if let Some(format) = format {
            return Compressors::new(format, level, &self.opener.budget).map(Some);
        }
        let Some(level) = level else { return Ok(None) };
        match self.options.rejects.as_deref().and_then(Compression::implied_by) {
            Some(format) => format.check_level(level).map(|()| None),
            None => Err(Error::usage("--compress-level has nothing to compress")
                .note("add --compress gzip or --compress zstd")),
        }
    }

    /// Only its name says whether it is compressed.
    pub(super) fn open_side_file(&self, path: &Option<PathBuf>) -> Result<Option<Sink<'static>>> {
        let Some(path) = path else { return Ok(None) };
        let mut compressors = None;
        if let Some(format) = Compression::implied_by(path) {
            // The level may be one that only the records' format has.
            let level = self.options.compress_level.map(|level| level.min(format.highest_level()));
            compressors = Some(Compressors::new(format, level, &self.opener.budget)?);
        }
        Sink::open(Output::path_or_stdout(path), compressors, &self.monitor).map(Some)
    }
}

impl Output<'_> {
    /// Writes any bytes the way a job writes its records. It serves the command's `generate`,
    /// and is no part of the stable API.
    #[doc(hidden)]
    pub fn write_with(
        self,
        options: &Options,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Report> {
        let mut report = Report::default();
        let job = Job::new([], options)?;
        report.bytes_out = job.open_output(self)?.write_with(write)?;
        report.messages = job.doubts.messages();
        Ok(report)
    }
}
