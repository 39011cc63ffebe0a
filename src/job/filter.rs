//! Writing the records that the conditions and the sets keep, in input order.

use std::path::{Path, PathBuf};

use super::Job;
use super::folders::FoundFiles;
use crate::doubt::Doubt;
use crate::engine::{self, Accounting, Feed, Footers, Sets};
use crate::error::{Error, Result};
use crate::input::Input;
use crate::output::Output;
use crate::record::Task;
use crate::report::Report;
use crate::table::{Emit, Order, SetTable};

impl Job<'_, '_> {
    pub fn filter(mut self, order: &Order, output: Output) -> Result<Report> {
        if order.included.is_some() || order.excluded.is_some() {
            return self.filter_by_sets(&order.grouping_by(order.keys.len()), output);
        }
        if !order.keys.is_empty() && !order.has_window() {
            let why = Error::usage("filter has a use for -k only with a set or a window of time")
                .note("to keep some values, write --only level=error,warn");
            self.doubts.raise(Doubt::UnusedFlag, None, why)?;
        }
        let mut order = order.clone();
        order.keys.retain(|key| key.lists_nothing());
        let table = self.table("filter", &order, Emit { is_filter: true, ..Emit::default() })?;
        self.write(table, output, &|engine, feed, records| {
            engine::filter(engine, feed, records, None)
        })
    }

    fn filter_by_sets(mut self, order: &Order, output: Output) -> Result<Report> {
        let has_full_keys = !order.keys.is_empty()
            || order.chooses()
            || order.with_filename
            || self.options.encoding.is_some();
        let emit = Emit { is_filter: true, has_full_keys, ..Emit::default() };
        // The place that follows an empty key is in no key of a set.
        let table = self.table("filter", order, Emit { keeps_empty_keys: true, ..emit })?;
        let excluded = order.excluded.as_deref().map(|path| self.set_files(path)).transpose()?;
        let included = order.included.as_deref().map(|path| self.set_files(path)).transpose()?;

        let context = self.context();
        let mut opener = self.tier_file_opener();
        opener.map = self.opener.map;
        self.write(table, output, &|engine, feed, records| {
            feed.inputs.open_first()?;
            let top = feed.preamble().clone();
            let open = |files: &Vec<PathBuf>| {
                let set = SetTable::new(order, emit, top.clone(), &context)?;
                let accounting = Accounting::new(
                    set.tiering(),
                    None,
                    None,
                    context.doubts.clone(),
                    Footers::Ignored,
                );
                let inputs = files.iter().map(|path| input(path)).collect();
                Ok::<_, Error>(Feed::new(Box::new(set), inputs, opener.clone(), accounting))
            };
            let excluded = excluded.as_ref().map(open).transpose()?;
            let included = included.as_ref().map(open).transpose()?;
            engine::filter_by_sets(engine, feed, records, Sets { excluded, included })
        })
    }

    /// The files that `path` stands for. The guards on paths get to know them.
    fn set_files(&mut self, path: &Path) -> Result<Vec<PathBuf>> {
        let mut found = FoundFiles::new(&self.opener.budget);
        found.may_have_nul = self.found.may_have_nul;
        let files = found.expand([input(path)], &self.monitor)?;
        found.check_are_text(&files, &self.tier_file_opener(), &self.monitor)?;
        if files.iter().any(Input::is_stdin) && self.all_inputs().any(Input::is_stdin) {
            return Err(Error::usage("standard input can be read only once")
                .note("name a file for the set, or for the records"));
        }
        let paths = files.iter().map(|file| file.as_path().unwrap_or(path).to_owned()).collect();
        self.sets.extend(files);
        Ok(paths)
    }
}

fn input(path: &Path) -> Input<'static> {
    if path == "-" { Input::stdin() } else { Input::path(path) }
}
