//! Showing how each input would be read.

use std::fmt::Write;
use std::io;

use super::Job;
use crate::doubt::Doubt;
use crate::engine;
use crate::error::Result;
use crate::input::{Input, Source};
use crate::message::Level;
use crate::options::Options;
use crate::output::Output;
use crate::record::Task;
use crate::report::Report;
use crate::table::{Context, Description, Emit, Order, Table};

const LABEL_WIDTH: usize = 10;

impl Job<'_, '_> {
    /// What could be shown is written even if a key then turns out not to fit its file.
    pub fn inspect(mut self, order: &Order, output: Output) -> Result<Report> {
        // The text about each file has this one.
        self.doubts.allow(Doubt::UnusedFlag);
        let table = self.table("inspect", order, Emit::default())?;
        self.found.check_are_text(&self.inputs, &self.tier_file_opener(), &self.monitor)?;
        let mut sink = self.open_output(output)?;
        let mut report = Report::default();
        let mut failure = None;
        for (number, input) in std::mem::take(&mut self.inputs).into_iter().enumerate() {
            let line_ends = |head: &[u8], is_complete| table.line_ends(head, is_complete);
            let mut source = Source::open_with(&self.opener, input, line_ends)?;
            let mut text =
                format!("{}{}\n", if number == 0 { "" } else { "\n" }, source.origin.name);
            let keyed =
                (!order.keys.is_empty()).then(|| self.show(&table, &mut source, true, &mut text));
            if !matches!(keyed, Some(Ok(()))) {
                self.show_by_shape(order, &mut source, &mut text)?;
            }
            failure = failure.or(keyed.and_then(Result::err));
            sink.write(&[text.as_bytes()])?;
        }
        report.messages = self.doubts.messages();
        report.bytes_in = self.opener.bytes_read();
        report.bytes_out = sink.finish()?;
        failure.map_or(Ok(report), Err)
    }

    fn show_by_shape(&self, order: &Order, source: &mut Source, text: &mut String) -> Result<()> {
        let mut order = Order { keys: Vec::new(), extracts: Vec::new(), ..order.clone() };
        order.values.locale = None;
        let table = Table::new(&order, Emit::default(), self.muted())?;
        self.show(&table, source, false, text)
    }

    fn show(
        &self,
        table: &Table,
        source: &mut Source,
        has_keys: bool,
        text: &mut String,
    ) -> Result<()> {
        let description = table.anew(self.muted()).describe(source, has_keys)?;
        let mut lines = description.lines.clone();
        match self.try_sample(table, source, &description) {
            Ok(report) => {
                let warnings = report.messages.iter().filter(|said| said.level == Level::Warning);
                let text: Vec<_> = warnings.map(ToString::to_string).collect();
                let text = if text.is_empty() { "none".into() } else { text.join("\n") };
                lines.extend(text.lines().map(|line| ("warnings", line.into())));
            }
            Err(error) if has_keys || error.doubt().is_some() => {
                lines.extend(format!("{error:#}").lines().map(|line| ("error", line.into())));
            }
            Err(_) => {}
        }
        let skip = (self.options.skip > 0).then(|| format!("--skip {}", self.options.skip));
        lines.push(("flags", Vec::from_iter(skip.into_iter().chain(description.flags)).join(" ")));
        let mut previous = "";
        for (label, line) in lines {
            let shown = if label == previous { String::new() } else { format!("{label}:") };
            let _ = writeln!(text, "  {shown:LABEL_WIDTH$} {line}");
            previous = label;
        }
        Ok(())
    }

    /// Sorts the sample by itself, for the doubts and errors that a run would have.
    fn try_sample(
        &self,
        table: &Table,
        source: &Source,
        description: &Description,
    ) -> Result<Report> {
        // Blank lines in place of the skipped ones keep the line numbers right.
        let skipped = source.origin.line_ends.usual().repeat(source.line as usize - 1);
        let bytes = [&skipped[..], &description.sample].concat();
        let mut options = Options::new().memory(self.opener.budget.plan.budget as u64).threads(1);
        options.skip = source.line - 1;
        options.allowed = self.options.allowed.clone();
        let job = Job::new([Input::reader(source.origin.name.clone(), &bytes[..])], &options)?;
        let table = table.anew(job.context());
        table.check_flags()?;
        job.write(Box::new(table), Output::writer(io::sink()), &engine::arrange)
    }

    /// Lets the file be described whatever may be wrong with it.
    fn muted(&self) -> Context {
        let mut context = self.context();
        Doubt::ALL.iter().for_each(|&doubt| context.doubts.mute(doubt));
        context
    }
}
