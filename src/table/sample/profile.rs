//! The widths of the sampled records under one syntax, and how well their values fit the keys.

use super::Sample;
use crate::format::{Syntax, is_most, is_nearly_all};
use crate::table::source::KeySource;

#[derive(Default)]
pub struct Profile {
    /// One for each record.
    pub widths: Vec<Width>,
    /// How many values are of their keys' types: listed tiers, numbers, dates.
    pub recognised: usize,
}

#[derive(Clone, Copy)]
pub struct Width {
    pub cells: usize,
    /// Without the empty cells at the end.
    pub filled: usize,
}

impl Profile {
    /// Of the records from `start` on, with the keys' values in `sources`.
    pub fn new(sample: &Sample, syntax: &Syntax, start: usize, sources: &[KeySource]) -> Self {
        let mut profile = Self::default();
        for row in sample.records(syntax, start) {
            // How wide a row is that the sample cuts off, nobody knows.
            if row.open_quote.is_some() && !profile.widths.is_empty() {
                break;
            }
            profile.recognised += row.recognised(sources);
            profile.widths.push(Width { cells: row.width(), filled: row.filled_width() });
        }
        profile
    }

    pub fn count(&self, test: impl Fn(Width) -> bool) -> usize {
        self.widths.iter().filter(|&&width| test(width)).count()
    }

    pub fn all(&self, test: impl Fn(Width) -> bool) -> bool {
        self.count(test) == self.widths.len()
    }

    pub fn nearly_all(&self, test: impl Fn(Width) -> bool) -> bool {
        is_nearly_all(self.count(test), self.widths.len())
    }

    /// Whether more than half of the records pass `test`.
    pub fn most(&self, test: impl Fn(Width) -> bool) -> bool {
        is_most(self.count(test), self.widths.len())
    }

    /// The most common width, the larger of equals.
    pub fn usual_width(&self) -> Option<usize> {
        commonest(self.widths.iter().map(|width| width.cells))
    }

    /// Whether most rows have one empty cell more than a header of so many `names`, as in some
    /// banks' statements.
    pub fn ends_in_separator_after(&self, names: usize) -> bool {
        names > 1 && self.most(|width| width.cells == names + 1 && width.filled <= names)
    }

    /// The width of the rows that have most of the cells. Titles may outnumber a short table's rows.
    pub fn main_width(&self) -> Option<usize> {
        let mut widths: Vec<_> =
            self.widths.iter().map(|width| width.cells).filter(|&cells| cells > 1).collect();
        widths.sort_unstable();
        let runs = widths.chunk_by(|a, b| a == b).filter(|run| run.len() > 1);
        runs.max_by_key(|run| run.len() * run[0]).map(|run| run[0])
    }

    /// The width of the regular table that these rows are, titles aside. This needs no header, so
    /// it holds whatever the keys are.
    pub fn width_below_titles(&self) -> Option<usize> {
        let widths = || self.widths.iter().map(|width| width.cells);
        let usual = commonest(widths().filter(|&cells| cells > 1))?;
        let titles = widths().take_while(|&cells| cells != usual).count();
        let agreeing = self.count(|width| width.cells == usual);
        (titles <= agreeing && is_nearly_all(agreeing, self.widths.len() - titles)).then_some(usual)
    }
}

fn commonest(widths: impl Iterator<Item = usize>) -> Option<usize> {
    let mut widths: Vec<_> = widths.collect();
    widths.sort_unstable();
    widths.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map(|run| run[0])
}
